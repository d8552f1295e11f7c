// Runs signdex.site.visit in Python, away from the page's thread.

import { loadPyodide } from "../../runtime/pyodide.js";
import createPyodideModule from "../../runtime/python.js";
import { host, startHost } from "./host.js";
import { DownloadError, loadPack } from "./packs.js";

const LIBRARY = "/library";
/** Milliseconds behind the camera from which frames without a sign are passed over. */
const LAGGING = 200;
/** Seconds. Even then one is looked at this often, or a sign's start would be missed. */
const LONGEST_GAP = 0.27;

let [python, tracking, figures] = [null, null, null];
let hasFigures = false;
let camera = { phase: "ready", time: -Infinity };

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
  python = startPython(...first);
  tracking = Promise.all(first).then(() => Promise.all([startHost(load, models), python]));
  figures = tracking.then(async ([, { visit, FS }]) => {
    visit.warm_up();
    postMessage({ ready: true });
    FS.writeFile("/tmp/tracks.zip", await loadPack(packs.tracks));
    visit.add_tracks("/tmp/tracks.zip");
    hasFigures = true;
    postMessage({ complete: true });
  });
  python.catch(() => {}); // told below
  figures.catch((error) => postMessage({ fault: faultOf(error) }));
}

function faultOf(error) {
  console.error(error);
  return error instanceof DownloadError ? "download" : "failed";
}

async function startPython(wasm, lock, standard, numpy, signdex, dictionary) {
  // Pyodide fetches these two by name, and cannot be handed them.
  const held = { "pyodide.asm.wasm": await wasm, "python_stdlib.zip": await standard };
  const fetchOthers = fetch;
  self.fetch = async (url, options) => {
    const bytes = held[String(url).split("/").pop()];
    return bytes ? new Response(bytes, { headers: { "content-type": "application/wasm" } }) : fetchOthers(url, options);
  };
  const indexURL = new URL("../../runtime/", import.meta.url).href;
  const lockFileContents = JSON.parse(new TextDecoder().decode(await lock));
  const pyodide = await loadPyodide({ indexURL, packageBaseUrl: indexURL, lockFileContents, createPyodideModule, env: { PYTHONPATH: LIBRARY } });
  self.fetch = fetchOthers;
  pyodide.registerJsModule("signdex_host", host);
  for (const [pack, extractDir] of [[numpy, LIBRARY], [signdex, LIBRARY], [dictionary, `${LIBRARY}/signdex/data/asl`]]) {
    pyodide.unpackArchive(await pack, "zip", { extractDir });
  }
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  return { visit: pyodide.pyimport("signdex.site.visit").Visit(), FS: pyodide.FS, toPy: pyodide.toPy };
}

async function ask({ method, parts, search = {}, body = new Uint8Array(), frames = [] }) {
  const { visit, toPy } = await python;
  const given = [toPy(body), toPy(frames)];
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
  if (isIdle && lag > LAGGING && time - camera.time < Math.max(LONGEST_GAP, lag / 10_000)) return [true, JSON.stringify({ time })];
  const [ok, answer] = await ask(request);
  camera = { phase: JSON.parse(answer).phase ?? camera.phase, time };
  return [ok, answer];
}

async function answer(request) {
  const { method, parts, frames } = request;
  if (parts[0] === "camera" || frames) await tracking;
  if (parts[0] === "camera") return method === "POST" ? glance(request) : ((camera = { phase: "ready", time: -Infinity }), ask(request));
  await python;
  const hadFigures = hasFigures;
  const first = await ask(request);
  if (first[0] || hadFigures) return first;
  await figures; // It may have needed them.
  return ask(request);
}

onmessage = async ({ data: { manifest, id, ...request } }) => {
  if (manifest) return start(manifest);
  try {
    const [ok, content] = await answer(request);
    postMessage({ id, ok, content });
  } catch (error) {
    postMessage({ id, fault: faultOf(error) });
  }
};
