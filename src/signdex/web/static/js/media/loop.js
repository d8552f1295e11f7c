// One clock for everything that moves.

import { clamp, fill, h } from "../dom.js";
import { state } from "../state.js";

/** Seconds for which a sign holds still before it and after it, so that its ends can be told. */
export const HOLDS = [0.25, 0.45];

export const phaseAt = (time, seconds) =>
  clamp(((time % (HOLDS[0] + seconds + HOLDS[1])) - HOLDS[0]) / (seconds || 1), 0, 1);
export const timeAt = (phase, seconds) => HOLDS[0] + phase * seconds;

const ticking = new Map();
const inView = new WeakSet();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
});
/** Milliseconds between looks at whether anything should move, while nothing does. */
const DOZE = 150;
let [before, frame, dozing] = [0, null, null];

/**
 * Calls `tick(seconds since the last)` until `element` leaves the page; with 0 while it is unseen.
 * A tick returns false if it is at rest. While all are, the browser is asked for no frames.
 */
export function animate(element, tick) {
  ticking.set(element, tick);
  observer.observe(element);
  wake();
}

function wake() {
  clearTimeout(dozing);
  frame ??= requestAnimationFrame((now) => {
    frame = null;
    advance(now);
  });
}

function advance(now) {
  const elapsed = clamp((now - before) / 1000, 0, 0.1);
  before = now;
  let moving = false;
  for (const [element, tick] of ticking) {
    if (element.isConnected) {
      if (tick(inView.has(element) && (!state.covered || element.closest("dialog")) ? elapsed : 0) !== false) moving = true;
    } else {
      ticking.delete(element);
      observer.unobserve(element);
    }
  }
  if (moving) wake();
  else if (ticking.size) dozing = setTimeout(() => advance(performance.now()), DOZE);
}

/** A box in which a Player, or the promise of one, loops. `otherwise()` is shown if it fails. */
export function looping(promised, otherwise = () => null, speed = () => (state.paused ? 0 : 1)) {
  const screen = h("div.screen");
  Promise.resolve(promised).then(
    (player) => {
      let time = timeAt(speed() ? 0 : 0.5, player.seconds);
      fill(screen, player.element);
      animate(screen, (elapsed) => {
        const step = elapsed * speed();
        if (player.video && step) player.video.playbackRate = speed();
        if (!player.video) player.show(phaseAt((time += step), player.seconds));
        else if (!step) player.video.pause();
        else if (player.video.paused) player.video.play().catch(() => {}); // paused again meanwhile
        return step > 0;
      });
    },
    () => fill(screen, otherwise()),
  );
  return screen;
}
