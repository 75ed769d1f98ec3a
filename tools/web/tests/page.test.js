// Drives the built page in Chromium. `THRONG` names the program that must open the saved results.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

import { chromium } from "playwright-core";

import { SITE, serve } from "../server.js";

/** Screenshots and results are left here, to be looked at. */
const OUTPUT = join(SITE, "..", "tests");
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];
const MARKUP = "<img src=x onerror=alert(1)>";

const { server, url } = await serve(0);
after(() => server.close());

/**
 * Runs `work` on the loaded page. It fails if the console has an error or a warning, or the page asks another host.
 * @param {string[]} args
 * @param {(page: Page) => Promise<void>} work
 */
async function onPage(args, work) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.setDefaultTimeout(300_000);
    /** @type {string[]} */
    const faults = [];
    // Without WebGPU, Chromium itself warns that it has no adapter.
    const levels = args === SOFTWARE_WEBGPU ? ["error", "warning"] : ["error"];
    page.on("console", (message) => levels.includes(message.type()) && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().includes(new URL(url).host) || faults.push(request.url()));
    await page.goto(url);
    await work(page).finally(() => assert.deepEqual(faults, []));
  } finally {
    await browser.close();
  }
}

/**
 * Waits until an element's text matches. A notice that comes first is a failure.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
async function expectText(page, selector, hasText) {
  const errors = page.locator("#notices li", { hasText: /^error/ });
  await page.locator(selector, { hasText }).filter({ visible: true }).or(errors).first().waitFor();
  assert.deepEqual(await errors.allTextContents(), []);
}

/**
 * Waits until the last change is done, and a frame after it has been drawn.
 * @param {Page} page
 */
async function settle(page) {
  await page.locator("#status").waitFor({ state: "hidden" });
  const before = await page.locator("#readings").textContent();
  await page.waitForFunction((text) => document.getElementById("readings")?.textContent !== text, before);
  assert.deepEqual(await page.locator("#notices li", { hasText: /^error/ }).allTextContents(), []);
}

/**
 * @param {Page} page
 * @param {Record<string, Buffer | string>} files The contents by name.
 */
async function drop(page, files) {
  const bytes = Object.entries(files).map(([name, contents]) => ({ name, base64: Buffer.from(contents).toString("base64") }));
  await page.evaluate((all) => {
    const dataTransfer = new DataTransfer();
    for (const { name, base64 } of all) {
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, bytes);
}

/**
 * How many colours the picture has, at 16 levels a channel.
 * @param {Page} page
 */
async function colors(page) {
  const png = await page.locator("#picture").screenshot();
  return page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const pixels = new Uint32Array(context?.getImageData(0, 0, image.width, image.height).data.buffer ?? new ArrayBuffer());
    return new Set(pixels.map((pixel) => pixel & 0xf0f0f0)).size;
  }, png.toString("base64"));
}

/**
 * Runs the benchmark, saves its file, and has `throng report` open that. Returns its rows.
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<{ workload: string, path: string, flags: string[], settings: { model?: string } }[]>}
 */
async function benchmark(page, name) {
  await page.click("#run");
  await expectText(page, "#case", / on .*, repeat 1 of /);
  await expectText(page, "#save", "Save");
  await page.frameLocator("#report").locator("svg").first().waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  const file = join(OUTPUT, name);
  await download.saveAs(file);
  console.log(execFileSync(process.env.THRONG ?? "throng", ["report", file], { encoding: "utf8" }));
  const rows = JSON.parse(readFileSync(file, "utf8")).results;
  assert.deepEqual(rows.filter((/** @type {{ flags: string[] }} */ row) => row.flags.includes("wrong")), []);
  return rows;
}

/** A triangle that one clip moves, whose buffer is a file of its own. */
function triangle() {
  const floats = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1];
  const gltf = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    animations: [{ name: `clip ${MARKUP}`, samplers: [{ input: 1, output: 2 }], channels: [{ sampler: 0, target: { node: 0, path: "translation" } }] }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 1, 0] },
      { bufferView: 0, byteOffset: 36, componentType: 5126, count: 2, type: "SCALAR", min: [0], max: [1] },
      { bufferView: 0, byteOffset: 44, componentType: 5126, count: 2, type: "VEC3" },
    ],
    bufferViews: [{ buffer: 0, byteLength: 68 }],
    buffers: [{ uri: "data/Triangle.bin", byteLength: 68 }],
  };
  return { [`${MARKUP}.gltf`]: JSON.stringify(gltf), "triangle.bin": Buffer.from(new Float32Array(floats).buffer) };
}

test("the page is at most 5 MB compressed", () => {
  const bytes = readdirSync(SITE).reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0);
  console.log(`${bytes} bytes with gzip`);
  assert.ok(bytes <= 5e6);
});

test("the browser compiles every shader", () =>
  onPage(SOFTWARE_WEBGPU, async (page) => {
    const folder = join(OUTPUT, "shaders");
    execFileSync("cargo", ["run", "--quiet", "--locked", "-p", "throng-shaders", "--example", "print", folder]);
    const all = readdirSync(folder).map((name) => ({ name, code: readFileSync(join(folder, name), "utf8") }));
    // No browser has these.
    const shaders = all.filter(({ code }) => !code.includes("atomic<u64>"));
    assert.ok(shaders.length > 20);
    // Any document of the server will do, and this one runs no scene.
    await page.route("**/main.js", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
    await page.reload();
    const messages = await page.evaluate(async (shaders) => {
      const device = await (await navigator.gpu.requestAdapter())?.requestDevice();
      device?.pushErrorScope("validation");
      const lists = shaders.map(async ({ name, code }) => {
        const info = await device?.createShaderModule({ code }).getCompilationInfo();
        return info?.messages.map(({ lineNum, message }) => `${name}:${lineNum}: ${message}`) ?? ["no device"];
      });
      return (await Promise.all(lists)).flat();
    }, shaders);
    assert.deepEqual(messages, []);
  }));

test("it draws the festival, takes a model, and times three paths", () =>
  onPage(SOFTWARE_WEBGPU, async (page) => {
    await expectText(page, "#figures", /agents drawn[1-9]/);
    await settle(page);
    assert.equal(await page.inputValue("#scene"), "festival");
    assert.ok((await colors(page)) > 100);
    await page.screenshot({ path: join(OUTPUT, "festival.png") });

    const corpus = process.env.THRONG_CORPUS;
    if (!corpus) {
      console.log("SKIPPED: a triangle stands in for Fox.glb, since THRONG_CORPUS is not set");
    }
    const files = corpus ? { "Fox.glb": readFileSync(join(corpus, "gltf/khronos/Fox.glb")) } : triangle();
    const model = Object.keys(files)[0];
    await drop(page, files);
    await expectText(page, "#model", model);
    const rows = await benchmark(page, "webgpu.json");
    assert.equal(rows.length, 4 * 3);
    const poses = rows.filter((row) => row.workload === "pose").map((row) => [row.path, row.settings.model]);
    assert.deepEqual(poses.sort(), [["gpu", model], ["scalar", model], ["simd", model]]);

    await settle(page);
    await page.screenshot({ path: join(OUTPUT, "desktop.png"), fullPage: true });
    await page.setViewportSize({ width: 390, height: 800 });
    await settle(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    await page.screenshot({ path: join(OUTPUT, "phone.png"), fullPage: true });
  }));

test("it changes paths and counts, plays an effect, and shows names and mistakes as text", () =>
  onPage(SOFTWARE_WEBGPU, async (page) => {
    await page.setViewportSize({ width: 390, height: 800 });
    await expectText(page, "#figures", /agents drawn[1-9]/);
    for (const path of ["gpu", "scalar"]) {
      await page.selectOption("#path", path);
      await settle(page);
    }
    await page.selectOption("#scene", "grid");
    await settle(page);
    await page.fill("#agents", "0.025k");
    await page.press("#agents", "Enter");
    await expectText(page, "#figures", /agents simulated25agents/);

    await drop(page, triangle());
    await expectText(page, "#clips", `clip ${MARKUP}`);
    await expectText(page, "#model", `${MARKUP}.gltf`);
    await drop(page, { "seven.toml": "[[emitter]]\ncapacity = 7\nbursts = [{ count = 7 }]\nlifetime = 999" });
    await expectText(page, "#figures", /particles alive7$/);

    // A file that another names is not opened by itself.
    const burst = (/** @type {number} */ count) => `[[emitter]]\ncapacity = 9\nbursts = [{ count = ${count} }]\nlifetime = 999`;
    const scenario = "[[effect]]\neffect = 'parts/two.toml'\n[[effect]]\neffect = 'three.toml'\nposition = [1, 0, 0]";
    await drop(page, { "two.toml": burst(2), "both.toml": scenario, "three.toml": burst(3) });
    await expectText(page, "#figures", /particles alive5$/);
    await page.selectOption("#scene", "particles");
    await settle(page);

    await drop(page, { [`${MARKUP}.glb`]: "no model" });
    await page.locator("#notices li", { hasText: `error: ${MARKUP}.glb: ` }).waitFor();
    assert.equal(await page.locator("img").count(), 0);
    await page.fill("#particles", "1G");
    await page.press("#particles", "Enter");
    await page.locator("#notices li", { hasText: "do not fit in memory" }).waitFor();
  }));

test("without WebGPU it says so, and times the CPU paths", () =>
  onPage(["--disable-gpu"], async (page) => {
    await expectText(page, "#status", "has no WebGPU");
    await expectText(page, "#clock", /steps of [1-9]\d* µs/);
    await drop(page, triangle());
    await expectText(page, "#model", MARKUP);
    const rows = await benchmark(page, "cpu.json");
    assert.deepEqual([rows.length, ...new Set(rows.map((row) => row.path))], [4 * 2, "scalar", "simd"]);
    assert.equal(await page.frameLocator("#report").locator("img").count(), 0);
  }));
