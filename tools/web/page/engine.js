// The page's end of a worker.

/** @import { FromWorker, ToWorker } from "./messages.js" */

export class Engine {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** The last message that was asked for. The module takes one at a time, since it is suspended while it waits. */
  #last = Promise.resolve();
  /** @type {{ resolve: () => void, reject: (error: Error) => void } | undefined} */
  #awaited;

  /** @param {(message: FromWorker) => void} listen Gets the messages that are not answers. */
  constructor(listen) {
    this.#worker.onerror = (event) => this.#awaited?.reject(new Error(event.message ?? "the engine could not be loaded"));
    this.#worker.onmessage = (/** @type {MessageEvent<string>} */ { data }) => {
      /** @type {FromWorker} */
      const message = JSON.parse(data);
      if (message.kind === "done") {
        this.#awaited?.resolve();
      } else if (message.kind === "failure") {
        this.#awaited?.reject(new Error(message.text));
      } else {
        listen(message);
      }
    };
  }

  /**
   * Resolves when the worker has carried it out. After one failure, all later ones fail in the same way.
   * @param {ToWorker} message
   * @param {Transferable[]} transfer
   */
  send(message, transfer = []) {
    /** @returns {Promise<void>} */
    const start = () =>
      new Promise((resolve, reject) => {
        this.#awaited = { resolve, reject };
        this.#worker.postMessage(message, transfer);
      });
    this.#last = this.#last.then(start);
    return this.#last;
  }

  /** Ends the worker at once. What it was doing is never answered. */
  stop() {
    this.#worker.terminate();
  }
}
