// Serves the built page to this machine only.

import { createServer } from "node:http";
import { fileURLToPath } from "node:url";

import sirv from "sirv";

export const SITE = fileURLToPath(new URL("../../target/web/site", import.meta.url));

/**
 * Resolves to the server and its address.
 * @param {number} port Zero for any that is free.
 * @returns {Promise<{ server: import("node:http").Server, url: string }>}
 */
export function serve(port) {
  const files = sirv(SITE, {
    dev: true,
    // With these a browser gives the page a finer clock.
    setHeaders(response) {
      response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
      response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
    },
  });
  const server = createServer(files);
  return new Promise((resolve, reject) => {
    server.once("error", reject).listen(port, "127.0.0.1", () => {
      const address = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({ server, url: `http://127.0.0.1:${address.port}/` });
    });
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    const { url } = await serve(Number(process.argv[2]));
    console.log(`Throng is at ${url} until Ctrl-C.`);
  } catch (error) {
    console.error(`error: the page cannot be served: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 2;
  }
}
