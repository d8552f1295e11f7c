// The site's large files. They are named by their content, so a kept one is never stale.

const SITE = new URL("../../", import.meta.url);

/** Null where the browser keeps nothing, as in some private windows and frames. */
const store = (async () => caches.open(`signdex files ${SITE.pathname}`))().catch(() => null);

export class DownloadError extends Error {}

/** What `read` makes of a file's Blob. It is kept only if that worked, so a cut download never is. */
export async function download(path, read, onbytes = () => {}) {
  const [url, cache] = [new URL(path, SITE), await store];
  try {
    const kept = await cache?.match(url);
    // The browser's own cache is not used, since what is withdrawn could not be taken out of it.
    const response = kept ?? (await fetch(url, { cache: "no-store" }));
    if (!response.ok) throw new Error(`status ${response.status}`);
    const counting = new TransformStream({ transform: (chunk, out) => (onbytes(chunk.length), out.enqueue(chunk)) });
    const blob = await new Response(response.body.pipeThrough(counting)).blob();
    const value = await read(blob);
    if (!kept) await keep(path, blob);
    return value;
  } catch (cause) {
    await cache?.delete(url);
    throw new DownloadError(`${path}: ${cause}`, { cause });
  }
}

async function inflate(blob) {
  return new Uint8Array(await new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

export const loadPack = ({ path }, onbytes) => download(path, inflate, onbytes);

/** The names under which Python's bytecode is kept. They change with the packs that it was made from. */
export const bytecodePaths = (packs) =>
  ["standard", "library"].map((part) => `bytecode/${part}/${["python", "standard", "numpy", "signdex"].map((name) => packs[name].path).join("/")}`);

export async function findKept(path) {
  const response = await (await store)?.match(new URL(path, SITE));
  return response && new Uint8Array(await response.arrayBuffer());
}

/** A browser that has no room goes without. */
export const keep = async (path, content) => (await store)?.put(new URL(path, SITE), new Response(content)).catch(() => {});

/** Deletes whatever the site no longer has. */
export async function keepOnly(paths) {
  const [cache, wanted] = [await store, new Set(paths.map((path) => new URL(path, SITE).href))];
  for (const request of (await cache?.keys()) ?? []) if (!wanted.has(request.url)) await cache.delete(request);
}
