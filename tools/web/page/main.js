// Finds what the browser can do, and hands the user's files to the viewer and the benchmark.

import { describeClock, runBenchmark } from "./benchmark.js";
import { addNotice, clearNotices, element, setText, show } from "./elements.js";
import { Viewer } from "./viewer.js";

const MODEL = /\.(glb|gltf|vrm|fbx)$/i;
/** What else can be opened. Any other file is there for one of these to name. */
const MOTION_OR_TOML = /\.(bvh|vrma|toml)$/i;
/** The engine has 2 GB in a browser, and a model takes several times its file's size. */
const MOST_BYTES = 500e6;

/** @type {Map<string, File>} */
const files = new Map();
/** @type {string | undefined} */
let model;

/** @param {string | undefined} name */
function useModel(name) {
  model = name;
  setText("model", name ?? "built in");
  show("built-in", name !== undefined);
}

/**
 * The names of the files that no effect or scenario among them refers to.
 * @param {File[]} chosen
 */
async function namedByNoOther(chosen) {
  const named = new Set();
  for (const file of chosen.filter((file) => /\.toml$/i.test(file.name))) {
    const parts = (await file.text()).toLowerCase().split(/["'/\\]/);
    parts.filter((part) => part !== file.name.toLowerCase()).forEach((part) => named.add(part));
  }
  return chosen.map((file) => file.name).filter((name) => !named.has(name.toLowerCase()));
}

/**
 * @param {File[]} chosen
 * @param {Viewer | undefined} viewer
 */
async function open(chosen, viewer) {
  clearNotices();
  if (element("run", HTMLButtonElement).disabled) {
    addNotice("Files cannot be opened while the benchmark runs.");
    return;
  }
  const all = new Map([...files, ...chosen.map((file) => /** @type {const} */ ([file.name, file]))]);
  if ([...all.values()].reduce((bytes, file) => bytes + file.size, 0) > MOST_BYTES) {
    addNotice(new Error(`this page holds at most ${MOST_BYTES / 1e6} MB of files; load it again to forget the earlier ones`));
    return;
  }
  /** @type {File[]} */
  const copies = [];
  for (const file of chosen) {
    try {
      // A browser cannot read a file again once it has been changed.
      copies.push(new File([await file.arrayBuffer()], file.name));
    } catch {
      addNotice(new Error(`${file.name}: it cannot be read; of a folder, drop its files`));
    }
  }
  copies.forEach((file) => files.set(file.name, file));
  const names = await namedByNoOther(copies);
  const models = names.filter((name) => MODEL.test(name));
  const known = [...models, ...names.filter((name) => MOTION_OR_TOML.test(name))];
  if (viewer !== undefined) {
    viewer.addFiles(copies);
    (known.length > 0 ? known : names).forEach((name) => viewer.change({ kind: "file", name }));
  } else if (models.length > 0) {
    useModel(models[0]);
  } else {
    addNotice("Without WebGPU, only a model can be used, and only by the benchmark.");
  }
}

/** @param {Viewer | undefined} viewer */
function takeFiles(viewer) {
  const chooser = element("files", HTMLInputElement);
  chooser.onchange = async () => {
    await open([...(chooser.files ?? [])], viewer);
    // So that the same file can be chosen again.
    chooser.value = "";
  };
  element("built-in", HTMLButtonElement).onclick = () => viewer?.change({ kind: "builtInModel" }) ?? useModel(undefined);
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    open([...(event.dataTransfer?.files ?? [])], viewer);
  };
}

async function start() {
  if (!("Suspending" in WebAssembly)) {
    setText("status", "This browser lacks WebAssembly's JavaScript Promise Integration, which the page needs. Chrome has it from version 137.");
    return;
  }
  describeClock();
  const info = (await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }))?.info;
  const adapter = info?.description || `${info?.vendor ?? ""} ${info?.architecture ?? ""}`.trim() || "unnamed adapter";
  const viewer = info && new Viewer(adapter, useModel);
  if (viewer === undefined) {
    setText("status", "This browser has no WebGPU, so nothing is drawn. The benchmark still times the CPU paths.");
  }
  takeFiles(viewer);
  const run = element("run", HTMLButtonElement);
  run.disabled = false;
  run.onclick = async () => {
    const builtIn = element("built-in", HTMLButtonElement);
    run.disabled = builtIn.disabled = true;
    clearNotices();
    await viewer?.pause(true);
    await runBenchmark([...files.values()], model, adapter);
    builtIn.disabled = false;
    await viewer?.pause(false);
  };
}

start().catch(addNotice);
