import js from "@eslint/js";

export default [
  js.configs.recommended,
  // The type checker finds names that are not defined.
  { rules: { "no-undef": "off" } },
];
