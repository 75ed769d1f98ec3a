// Runs the engine away from the page's own thread, so that the page answers while it bakes or measures.

/** @import { ToWorker } from "./messages.js" */
import init, * as throng from "./throng_web.js";

/** How often the figures are sent. */
const STATE_PERIOD_MS = 500;

const ready = init();
let stateSent = 0;

/** @param {ToWorker} message */
async function carryOut(message) {
  await ready;
  switch (message.kind) {
    case "files":
      for (const file of message.files) {
        throng.addFile(file.name, new Uint8Array(await file.arrayBuffer()));
      }
      break;
    case "view":
      await throng.openViewer(message.canvas, ...message.size);
      throng.tellState();
      break;
    case "request":
      await throng.handle(JSON.stringify(message.request));
      throng.tellState();
      break;
    case "frame":
      await throng.frame();
      if (performance.now() - stateSent >= STATE_PERIOD_MS) {
        stateSent = performance.now();
        throng.tellState();
      }
      break;
    case "benchmark":
      await throng.benchmark(message.model, navigator.userAgent, message.adapter);
      break;
  }
}

self.onmessage = async (/** @type {MessageEvent<ToWorker>} */ { data }) => {
  try {
    await carryOut(data);
    postMessage(JSON.stringify({ kind: "done" }));
  } catch (error) {
    postMessage(JSON.stringify({ kind: "failure", text: error instanceof Error ? error.message : String(error) }));
  }
};
