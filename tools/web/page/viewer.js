// The picture, its controls and its figures.

/** @import { Request, State } from "./messages.js" */
import { addNotice, clearNotices, create, element, fillTable, setText, show } from "./elements.js";
import { Engine } from "./engine.js";

/** A larger picture would mostly time the filling of pixels. */
const MOST_WIDTH = 1920;
/** The picture keeps its size until the window has kept its own for so long. */
const RESIZE_DELAY_MS = 250;
const PIXELS_A_NOTCH = 100;

const canvas = element("picture", HTMLCanvasElement);
const controls = element("controls", HTMLFieldSetElement);
const scene = element("scene", HTMLSelectElement);
const path = element("path", HTMLSelectElement);
const agents = element("agents", HTMLInputElement);
const particles = element("particles", HTMLInputElement);
const parameters = element("parameters", HTMLElement);

/** @returns {[number, number]} */
function pictureSize() {
  const width = Math.max(16, Math.min(MOST_WIDTH, Math.round(canvas.clientWidth * devicePixelRatio)));
  return [width, Math.round((width * 9) / 16)];
}

export class Viewer {
  #engine = new Engine((message) => message.kind === "state" && this.#show(message.state));
  #adapter;
  #onModel;
  #isPaused = false;
  #hasEnded = false;
  /** How many changes the worker has yet to make. Until it has, the controls keep what the user chose. */
  #changes = 0;
  /** @type {State | undefined} */
  #state;
  /** The drags and the scrolling since the last frame. */
  #motion = { x: 0, y: 0, notches: 0 };

  /**
   * @param {string} adapter The adapter's name.
   * @param {(model: string | undefined) => void} onModel Is told the file of the model that is in use.
   */
  constructor(adapter, onModel) {
    this.#adapter = adapter;
    this.#onModel = onModel;
    scene.onchange = () => this.change({ kind: "scene", name: scene.value });
    path.onchange = () => this.change({ kind: "path", name: path.value });
    agents.onchange = () => this.change({ kind: "agents", count: agents.value });
    particles.onchange = () => this.change({ kind: "particles", count: particles.value });
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) {
        this.#motion.x += event.movementX / canvas.clientHeight;
        this.#motion.y += event.movementY / canvas.clientHeight;
      }
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#motion.notches -= event.deltaY / PIXELS_A_NOTCH;
    };
    document.onvisibilitychange = () => this.#ask({ kind: "resume" });
    this.#run().catch((error) => this.#end(error));
  }

  async #run() {
    let size = pictureSize();
    let resized = -Infinity;
    addEventListener("resize", () => (resized = performance.now()));
    const offscreen = canvas.transferControlToOffscreen();
    await this.#engine.send({ kind: "view", canvas: offscreen, size }, [offscreen]);
    for (;;) {
      await new Promise(requestAnimationFrame);
      if (this.#isPaused) {
        continue;
      }
      if (pictureSize()[0] !== size[0] && performance.now() - resized > RESIZE_DELAY_MS) {
        size = pictureSize();
        await this.#ask({ kind: "resize", size });
      }
      const { x, y, notches } = this.#motion;
      this.#motion = { x: 0, y: 0, notches: 0 };
      if (x !== 0 || y !== 0) {
        await this.#ask({ kind: "turn", x, y });
      }
      if (notches !== 0) {
        await this.#ask({ kind: "zoom", notches });
      }
      await this.#engine.send({ kind: "frame" });
    }
  }

  /** @param {unknown} error */
  #end(error) {
    if (!this.#hasEnded) {
      this.#hasEnded = true;
      addNotice(error);
      this.#showControls();
    }
  }

  /** @param {Request} request */
  #ask(request) {
    return this.#engine.send({ kind: "request", request }).catch((error) => this.#end(error));
  }

  /** @param {Request} request */
  async change(request) {
    this.#changes += 1;
    if (request.kind !== "file") {
      clearNotices();
    }
    this.#showControls();
    await this.#ask(request);
    this.#changes -= 1;
    this.#showControls();
  }

  /** @param {File[]} files */
  addFiles(files) {
    this.#engine.send({ kind: "files", files }).catch((error) => this.#end(error));
  }

  /**
   * Resolves when no frame is under way.
   * @param {boolean} isPaused
   */
  async pause(isPaused) {
    this.#isPaused = isPaused;
    this.#showControls();
    await this.#ask({ kind: "resume" });
  }

  /** @param {State} state */
  #show(state) {
    const before = this.#state;
    this.#state = state;
    state.notices.forEach(addNotice);
    this.#onModel(state.model ?? undefined);
    show("readings", true);
    setText("clips", state.clips.length > 0 ? `Clips: ${state.clips.join(", ")}` : "");
    setText("adapter", this.#adapter + (state.software ? ". It is a software adapter, so these are no GPU's times." : ""));
    fillTable("figures", state.figures);
    fillTable("stages", state.stages);
    const settings = (/** @type {State | undefined} */ of) => JSON.stringify([of?.scene, of?.agents, of?.particles]);
    if (settings(state) !== settings(before)) {
      this.#showControls();
    }
  }

  #showControls() {
    const state = this.#state;
    const isBusy = state === undefined || this.#changes > 0;
    controls.disabled = state === undefined || this.#isPaused || this.#hasEnded;
    if (this.#hasEnded) {
      setText("status", "The viewer has stopped. Load the page again to restart it.");
    } else if (this.#isPaused) {
      setText("status", "The scene is paused while the benchmark runs.");
    } else {
      setText("status", isBusy ? "Loading…" : "");
    }
    if (isBusy) {
      return;
    }
    const scenes = new Map([[state.scene, ""], ...state.scenes]);
    const names = [...new Set([...state.scenes.map(([name]) => name), state.scene])];
    scene.replaceChildren(...names.map((name) => Object.assign(new Option(name), { title: scenes.get(name) })));
    scene.value = state.scene;
    path.value = state.path;
    agents.value = String(state.agents ?? "");
    agents.disabled = state.agents === null;
    particles.value = String(state.particles ?? "");
    particles.disabled = state.particles === null;
    parameters.replaceChildren(...state.parameters.map((parameter) => this.#slider(...parameter)));
  }

  /**
   * @param {string} name
   * @param {number} min
   * @param {number} max
   * @param {number} value
   */
  #slider(name, min, max, value) {
    const input = Object.assign(document.createElement("input"), { type: "range", step: "any", min, max, value });
    input.oninput = () => this.#ask({ kind: "parameter", name, value: input.valueAsNumber });
    return create("label", name, input);
  }
}
