// Turning a video file into timed JPEGs, with the browser's own decoder.

import { ApiError } from "../api.js";
import { h } from "../dom.js";
import { jpegOf } from "../media/frames.js";
import { t } from "../text.js";

const RATE = 15;
const LONGER_SIDE = 1280;
const QUALITY = 0.9;
const MOST_MINUTES = 2;
/** Milliseconds. A decoder that has said nothing for this long never will. */
const PATIENCE = 30_000;

/** A list of `[time, bytes]`. */
export async function decodeVideo(file, signal) {
  const refusal = (key) => new ApiError({ code: "refused", error: t(key, { name: file.name, limit: MOST_MINUTES }) });
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "auto" });
  const until = (event, cause) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout((video.onerror = () => reject(refusal("device.undecodable"))), PATIENCE);
      video[`on${event}`] = () => resolve(clearTimeout(timer));
      cause();
    });
  const seek = (time) => until("seeked", () => (video.currentTime = time));
  const url = URL.createObjectURL(file);
  try {
    await until("loadedmetadata", () => (video.src = url));
    if (!video.videoWidth) throw refusal("device.undecodable");
    // A browser's own recording does not give its length until its end has been seen.
    if (!Number.isFinite(video.duration)) await seek(Number.MAX_SAFE_INTEGER);
    if (!(video.duration <= 60 * MOST_MINUTES)) throw refusal("device.tooLong");

    const scale = Math.min(1, LONGER_SIDE / Math.max(video.videoWidth, video.videoHeight));
    const canvas = h("canvas", { width: Math.round(video.videoWidth * scale), height: Math.round(video.videoHeight * scale) });
    const frames = [];
    // Each is sought, since playing drops frames on a slow device. At 25 or 30 a second, these are the command's frames.
    for (let tick = 0; tick < video.duration * RATE; tick++) {
      signal?.throwIfAborted();
      await seek((tick + 0.39) / RATE);
      const time = timeShown(video);
      if (time <= frames.at(-1)?.[0]) continue;
      frames.push([time, await jpegOf(video, canvas, QUALITY)]);
    }
    if (!frames.length) throw refusal("device.undecodable");
    return frames;
  } finally {
    video.removeAttribute("src");
    video.load();
    URL.revokeObjectURL(url);
  }
}

/** The time of the frame itself where the browser tells it, or else the time that was sought. */
function timeShown(video) {
  try {
    const frame = new VideoFrame(video);
    const time = frame.timestamp / 1e6;
    frame.close();
    return Math.abs(time - video.currentTime) < 0.5 ? Math.max(0, time) : video.currentTime;
  } catch {
    return video.currentTime;
  }
}
