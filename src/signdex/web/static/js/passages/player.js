// Playing a passage, or one stretch of it again and again. Times are the passage's own.

import { address, call } from "../api.js";
import { clamp, fill, h } from "../dom.js";
import { figurePlayer } from "../media/figure.js";
import { animate, HOLDS } from "../media/loop.js";
import { clock, moment } from "../text.js";

/** Seconds of a figure that are drawn at a time. */
const PIECE = 10;

/** A recording that has only frame numbers is played at the usual rate. */
export const secondOf = ({ timed }) => (timed ? 1 : 30);

/** Such as 1:05.20, on the ruler, the clock and each sign alike. */
export function stamp(time, timed) {
  const hundredths = Math.round(time * 100);
  return timed ? `${clock(hundredths / 100)}.${String(hundredths % 100).padStart(2, "0")}` : moment(time, false);
}

export const told = ({ start, end }, timed) => ({ start: stamp(start, timed), end: stamp(end, timed) });

/** Calls `ontick()` for each frame of the display. */
export function passagePlayer(passage, ontick) {
  const element = h("div.screen");
  const medium = (passage.video ? videoMedium : figureMedium)(passage, element);
  let resting = 0;

  function advance(elapsed) {
    const [start, end] = player.loop ?? passage.whole;
    if (!player.playing || !elapsed) return medium.pause();
    if (resting > 0) {
      resting -= elapsed;
      if (resting <= 0) medium.seek(start);
    } else if (medium.time() < end && !medium.ended()) medium.play(player.speed, elapsed);
    else {
      medium.pause();
      if (player.loop) resting = HOLDS[1];
      else player.playing = false;
    }
  }

  const player = {
    element,
    playing: false,
    speed: 1,
    loop: null,
    time: () => clamp(medium.time(), ...passage.whole),
    seek(time) {
      resting = 0;
      medium.seek(time);
    },
    play() {
      const [start, end] = player.loop ?? passage.whole;
      if (medium.time() >= end || medium.time() < start || medium.ended()) player.seek(start);
      player.playing = true;
    },
    start: () => animate(element.parentElement, (elapsed) => (advance(elapsed), ontick())),
  };
  return player;
}

function videoMedium({ id, video_start: zero }, screen) {
  const video = h("video", { src: address("passages", id, "video"), playsinline: true, disablepictureinpicture: true, preload: "auto" });
  video.muted = true;
  fill(screen, video);
  let wanted = null; // one seek at a time, or a drag would show nothing until it ends
  const catchUp = () => {
    if (wanted === null || !video.readyState || video.seeking) return;
    video.currentTime = wanted - zero;
    wanted = null;
  };
  video.onseeked = video.onloadedmetadata = catchUp;
  return {
    time: () => wanted ?? zero + video.currentTime,
    ended: () => wanted === null && video.ended,
    seek(time) {
      wanted = time;
      if (video.error) video.load(); // the server may be back
      catchUp();
    },
    play(speed) {
      video.playbackRate = speed;
      if (video.paused && wanted === null) video.play().catch(() => {}); // paused again meanwhile
    },
    pause: () => video.paused || video.pause(),
  };
}

function figureMedium(passage, screen) {
  const { id, whole: [first, last] } = passage;
  const length = PIECE * secondOf(passage);
  const pieces = new Map();
  let now = first;

  function piece(number) {
    const [start, end] = [first + number * length, Math.min(last, first + (number + 1) * length)];
    if (!pieces.has(number) && start < last) {
      pieces.set(number, null);
      call("GET", ["passages", id, "figure"], { search: { start, end } }).then(
        (drawing) => (pieces.set(number, { figure: figurePlayer(drawing), start, end }), seek(now)),
        ({ code }) => code === "offline" && pieces.delete(number), // otherwise there is no hand to draw
      );
    }
    return pieces.get(number);
  }

  function seek(time) {
    now = clamp(time, first, last);
    const number = Math.max(0, Math.ceil((now - first) / length) - 1);
    const { figure, start, end } = piece(number) ?? {};
    piece(number + 1);
    if (screen.firstChild !== figure?.element) fill(screen, figure?.element);
    figure?.show((now - start) / (end - start));
  }

  seek(first);
  return { time: () => now, ended: () => false, seek, play: (speed, elapsed) => seek(now + speed * elapsed * secondOf(passage)), pause() {} };
}
