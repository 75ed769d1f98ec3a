// Runs the benchmark in a worker of its own, and shows its report.

/** @import { FromWorker } from "./messages.js" */
import { addNotice, element, setText, show } from "./elements.js";
import { Engine } from "./engine.js";

const CLOCK_TICKS = 5;

const run = element("run", HTMLButtonElement);
const save = element("save", HTMLAnchorElement);
const progress = element("progress", HTMLProgressElement);
const report = element("report", HTMLIFrameElement);

/** Says how coarse the browser makes its clock. */
export function describeClock() {
  let smallest = Infinity;
  for (let tick = 0; tick < CLOCK_TICKS; tick += 1) {
    const start = performance.now();
    let now = start;
    while (now === start) {
      now = performance.now();
    }
    smallest = Math.min(smallest, now - start);
  }
  const step = `This browser's clock moves in steps of ${Math.round(smallest * 1000)} µs.`;
  setText("clock", `${step} It may round the GPU's timestamps too, by up to 100 µs.`);
}

/**
 * @param {File[]} files
 * @param {string | undefined} model The name of one of them.
 * @param {string} adapter The adapter's name.
 */
export async function runBenchmark(files, model, adapter) {
  const engine = new Engine(showMessage);
  /** @type {Promise<void>} */
  const stopped = new Promise((resolve) => (element("stop", HTMLButtonElement).onclick = () => resolve()));
  save.hidden = report.hidden = true;
  progress.removeAttribute("value");
  setText("case", "Baking");
  showRunning(true);
  const measure = async () => {
    await engine.send({ kind: "files", files });
    await engine.send({ kind: "benchmark", model, adapter });
  };
  await Promise.race([measure(), stopped]).catch(addNotice);
  engine.stop();
  showRunning(false);
}

/** @param {boolean} isRunning */
function showRunning(isRunning) {
  run.disabled = isRunning;
  show("stop", isRunning);
  show("running", isRunning);
}

/** @param {FromWorker} message */
function showMessage(message) {
  if (message.kind === "progress") {
    progress.value = message.share;
    setText("case", message.label);
  } else if (message.kind === "results") {
    if (message.failure !== null) {
      addNotice(new Error(message.failure));
    }
    URL.revokeObjectURL(save.href);
    save.href = URL.createObjectURL(new Blob([message.json], { type: "application/json" }));
    save.hidden = false;
    report.srcdoc = message.report;
    report.hidden = false;
  }
}

function fitReport() {
  report.style.height = `${report.contentDocument?.documentElement.offsetHeight ?? 0}px`;
}

report.onload = fitReport;
addEventListener("resize", fitReport);
