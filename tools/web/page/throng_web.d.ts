// The exports of the Rust module, for checking types without building it.

export default function init(): Promise<unknown>;
export function addFile(name: string, bytes: Uint8Array): void;
export function openViewer(canvas: OffscreenCanvas, width: number, height: number): Promise<void>;
export function handle(request: string): Promise<void>;
export function frame(): Promise<void>;
export function tellState(): void;
export function benchmark(model: string | undefined, browser: string, adapter: string): Promise<void>;
