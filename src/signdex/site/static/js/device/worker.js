// Runs signdex.site.visit in Python, away from the page's thread.

import { loadPyodide } from "../../runtime/pyodide.js";
import createPyodideModule from "../../runtime/python.js";
import { host, startHost } from "./host.js";
import { bytecodePaths, DownloadError, findKept, keep, loadPack } from "./packs.js";

const LIBRARY = "/library";
/** Milliseconds behind the camera from which frames without a sign are passed over. */
const LAGGING = 200;
/** Seconds. Even then one is looked at this often, or a sign's start would be missed. */
const LONGEST_GAP = 0.27;

let [python, tracking, figures] = [null, null, null];
let hasFigures = false;
let [camera, lastFrame] = [null, Promise.resolve()];
const [waker, pauses] = [new MessageChannel(), []];
waker.port1.onmessage = () => pauses.shift()();

/** In three stages, each downloading while the last one starts up. */
function start({ packs, models }) {
  let [done, told] = [0, 0];
  const total = Object.entries(packs).reduce((sum, [name, { bytes }]) => sum + (["signs", "tracks", "litert-compat"].includes(name) ? 0 : bytes), 0);
  const load = (name) =>
    loadPack(packs[name], (bytes) => {
      done += bytes;
      if (done - told > total / 100) postMessage({ share: Math.min(1, (told = done) / total) });
    });
  const first = ["python", "lock", "standard", "numpy", "signdex", "dictionary"].map(load);
  const bytecode = Promise.all(bytecodePaths(packs).map((path) => findKept(path).catch(() => null))).then((parts) => parts.every(Boolean) && parts);
  python = startPython(bytecode, ...first);
  tracking = Promise.all(first.splice(0)).then(() => Promise.all([startHost(load, models), python]));
  const ready = tracking.then(() => postMessage({ ready: true }));
  figures = python.then(async ({ visit, pyodide }) => {
    pyodide.FS.writeFile("/tmp/tracks.zip", await loadPack(packs.tracks));
    visit.add_tracks("/tmp/tracks.zip");
    hasFigures = true;
  });
  Promise.all([ready, figures])
    .then(async () => (await bytecode) || keepBytecode((await python).pyodide, bytecodePaths(packs)))
    .then(() => postMessage({ complete: true }), (error) => postMessage({ fault: faultOf(error) }));
  python.catch(() => {}); // it is told through the later stages
}

async function keepBytecode({ pyimport, FS }, paths) {
  const files = ["/tmp/standard.zip", "/tmp/library.zip"];
  for (const _ of pyimport("signdex.site.bytecode").compile_loaded(...files)) await pause();
  for (const [index, file] of files.entries()) {
    await keep(paths[index], FS.readFile(file));
    FS.unlink(file);
  }
}

function faultOf(error) {
  console.error(error);
  return error instanceof DownloadError ? "download" : "failed";
}

async function startPython(bytecode, wasm, lock, standard, numpy, signdex, dictionary) {
  const [compiledStandard, compiledLibrary] = (await bytecode) || [];
  // Pyodide fetches these two by name, and cannot be handed them.
  const held = { "pyodide.asm.wasm": await wasm, "python_stdlib.zip": compiledStandard ?? (await standard) };
  const fetchOthers = fetch;
  self.fetch = async (url, options) => {
    const bytes = held[String(url).split("/").pop()];
    return bytes ? new Response(bytes, { headers: { "content-type": "application/wasm" } }) : fetchOthers(url, options);
  };
  const indexURL = new URL("../../runtime/", import.meta.url).href;
  const lockFileContents = JSON.parse(new TextDecoder().decode(await lock));
  const pyodide = await loadPyodide({ indexURL, packageBaseUrl: indexURL, lockFileContents, createPyodideModule, env: { PYTHONPATH: LIBRARY } });
  self.fetch = fetchOthers;
  for (const name in held) delete held[name];
  pyodide.registerJsModule("signdex_host", host);
  for (const [pack, extractDir] of [[numpy, LIBRARY], [signdex, LIBRARY], [dictionary, `${LIBRARY}/signdex/data/asl`]]) {
    pyodide.unpackArchive(await pack, "zip", { extractDir });
  }
  if (compiledLibrary) pyodide.unpackArchive(compiledLibrary, "zip", { extractDir: "/" });
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  const visit = pyodide.pyimport("signdex.site.visit").Visit();
  visit.warm_up();
  return { visit, pyodide };
}

async function ask({ method, parts, search = {}, body = new Uint8Array(), frames = [] }) {
  const { visit, pyodide } = await python;
  const given = [pyodide.toPy(body), pyodide.toPy(frames)];
  const result = visit.answer(JSON.stringify([method, parts, search]), ...given);
  const answer = result.toJs();
  for (const proxy of [result, ...given]) proxy.destroy();
  return answer;
}

/** A slow device works through every frame of a sign, however late, and catches up between signs. */
async function glance(request) {
  const view = new DataView(request.body.buffer);
  const [time, recording] = [view.getFloat64(0, true), view.getUint8(8)];
  const lag = Date.now() - request.sent;
  const isIdle = !recording && !["signing", "recording"].includes(camera.phase);
  const isPassedOver = isIdle && lag > LAGGING && time - camera.time < Math.max(LONGEST_GAP, lag / 10_000);
  if (isPassedOver || request.id < camera.since) return [true, JSON.stringify({ time })];
  const [ok, answer] = await ask(request);
  Object.assign(camera, { phase: JSON.parse(answer).phase ?? camera.phase, time });
  return [ok, answer];
}

/** Frames take turns, and let any other call go first. */
function inTurn(request) {
  const turn = lastFrame.then(pause).then(() => glance(request));
  lastFrame = turn.catch(() => {});
  return turn;
}

/** Lets waiting messages in. A timer would add 4 ms. */
function pause() {
  return new Promise((resolve) => {
    pauses.push(resolve);
    waker.port2.postMessage(null);
  });
}

async function answer(request) {
  const { id, method, parts, frames } = request;
  if (parts[0] === "camera" || frames) await tracking;
  if (parts[0] === "camera") {
    if (method === "POST") return inTurn(request);
    camera = { phase: "ready", time: -Infinity, since: id }; // Frames from before are not wanted.
    return ask(request);
  }
  await python;
  const hadFigures = hasFigures;
  const first = await ask(request);
  if (first[0] || hadFigures) return first;
  await figures; // It may have needed them.
  return ask(request);
}

onmessage = async ({ data: request }) => {
  const { manifest, id } = request;
  if (manifest) return start(manifest);
  try {
    const [ok, content] = await answer(request);
    postMessage({ id, ok, content });
  } catch (error) {
    postMessage({ id, fault: faultOf(error) });
  }
};
