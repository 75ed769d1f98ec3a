// What the page and its workers send each other.

/** The twin of `throng_demos::page::Request`. */
export type Request =
  | { kind: "scene" | "file" | "path"; name: string }
  | { kind: "agents" | "particles"; count: string }
  | { kind: "parameter"; name: string; value: number }
  | { kind: "turn"; x: number; y: number }
  | { kind: "zoom"; notches: number }
  | { kind: "resize"; size: [number, number] }
  | { kind: "builtInModel" | "resume" };

/** The twin of `throng_demos::page::State`. */
export interface State {
  scenes: [name: string, about: string][];
  scene: string;
  agents: number | null;
  particles: number | null;
  path: string;
  model: string | null;
  clips: string[];
  parameters: [name: string, least: number, most: number, value: number][];
  software: boolean;
  figures: string[][];
  stages: string[][];
  notices: string[];
}

export type ToWorker =
  | { kind: "files"; files: File[] }
  | { kind: "view"; canvas: OffscreenCanvas; size: [number, number] }
  | { kind: "request"; request: Request }
  | { kind: "frame" }
  | { kind: "benchmark"; model: string | undefined; adapter: string };

/** It is sent as JSON. Each message to a worker is answered by `done` or `failure`, after any others. */
export type FromWorker =
  | { kind: "state"; state: State }
  | { kind: "progress"; share: number; label: string }
  | { kind: "results"; json: string; report: string; failure: string | null }
  | { kind: "failure"; text: string }
  | { kind: "done" };
