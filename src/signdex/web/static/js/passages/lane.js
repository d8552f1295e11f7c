// A passage's signs on a timeline that scrolls and zooms.

import { button } from "../controls.js";
import { clamp, fill, h, place } from "../dom.js";
import { timeline } from "../editor/timeline.js";
import { icon } from "../icons.js";
import { clock, moment, t } from "../text.js";
import { secondOf } from "./player.js";

const STEPS_A_SECOND = 30;
/** Pixels for a second. */
const [LEAST_ZOOM, USUAL_ZOOM, MOST_ZOOM] = [10, 130, 1200];
const RULED_EVERY = [1, 2, 5, 10];
const MOVES = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

export function signLane(passage, { onseek, onspan, onchoose, onremove }) {
  const { whole: [first, last], timed } = passage;
  const seconds = (last - first) / secondOf(passage);
  const steps = Math.max(1, Math.round(seconds * STEPS_A_SECOND));
  const times = Array.from({ length: steps + 1 }, (_, step) => first + ((last - first) * step) / steps);
  const line = timeline({ times, timed }, { onseek: (index) => onseek(times[index]), onspan });
  const over = (element, start, end) => place(element, { left: line.share(start), width: line.share(end) - line.share(start) });
  const told = (start, end) => ({ start: moment(start, timed), end: moment(end, timed) });
  const failures = passage.untracked.map(([start, end]) => {
    const label = t("passage.untracked.at", told(start, end));
    return over(h("div.untracked", { role: "img", title: label, "aria-label": label }, h("span", {}, t("passage.untracked"))), start, end);
  });
  const lane = h("div.lane", { onkeydown });
  line.element.prepend(...failures, lane);
  const element = h("div.reel", { role: "group", "aria-label": t("passage.timeline") }, line.element);
  const blocks = new Map();
  let [zoom, shownStep, shownSigns] = [USUAL_ZOOM, null, []];

  function onkeydown(event) {
    const at = shownSigns.findIndex(({ id }) => blocks.get(id) === event.target);
    if (event.key in MOVES) onchoose(shownSigns[clamp(at + MOVES[event.key], 0, shownSigns.length - 1)].id);
    else if (["Delete", "Backspace"].includes(event.key)) onremove(shownSigns[at].id);
    else return;
    event.preventDefault();
    focus();
  }

  const focus = () => (lane.querySelector('[tabindex="0"]') ?? element.querySelector(".playhead")).focus();

  function setZoom(pixels) {
    zoom = clamp(pixels, LEAST_ZOOM, MOST_ZOOM);
    line.element.style.minWidth = `${seconds * zoom}px`;
    const every = (RULED_EVERY.find((step) => step * zoom >= 70) ?? RULED_EVERY.at(-1)) * secondOf(passage);
    const marks = [];
    for (let time = Math.ceil(first / every) * every; time < last; time += every) {
      marks.push(place(h("span", {}, timed ? clock(time) : String(time)), { left: line.share(time) }));
    }
    fill(line.backdrop, marks).ariaHidden = "true";
    if (shownStep !== null) reveal(times[shownStep], times[shownStep]);
  }

  function reveal(start, end) {
    const { offsetLeft, offsetWidth } = line.element;
    const [left, right] = [start, end].map((time) => offsetLeft + offsetWidth * line.share(time));
    const { scrollLeft, clientWidth } = element;
    if (left < scrollLeft + 20 || right > scrollLeft + clientWidth - 20) element.scrollLeft = Math.min(left - 20, (left + right - clientWidth) / 2);
  }

  /** Blocks outlast a change, and so does the focus on one. Tab stops at one of them only. */
  function show(signs, chosen, room) {
    shownSigns = signs;
    const ids = new Set(signs.map(({ id }) => id));
    for (const [id, block] of blocks) if (!ids.has(id)) (block.remove(), blocks.delete(id));
    let before = null;
    for (const sign of signs) {
      if (!blocks.has(sign.id)) {
        blocks.set(sign.id, h("button.sign", { onclick: () => onchoose(sign.id) }));
        lane.insertBefore(blocks.get(sign.id), before ? before.nextSibling : lane.firstChild);
      }
      const block = (before = blocks.get(sign.id));
      const label = t(sign.confirmed ? "passage.sign.confirmed" : "passage.sign", { gloss: sign.gloss ?? t("passage.unknown"), ...told(sign.start, sign.end) });
      block.tabIndex = sign === (chosen ?? signs[0]) ? 0 : -1;
      block.ariaPressed = String(sign === chosen);
      over(block, sign.start, sign.end);
      const guess = sign.candidates[0] && !sign.confirmed ? t("passage.guess", sign.candidates[0]) : "?";
      if (block.dataset.look === (block.dataset.look = label + guess)) continue;
      block.title = block.ariaLabel = label;
      block.dataset.kind = sign.confirmed ? "confirmed" : sign.gloss ? "found" : "unknown";
      fill(block, sign.confirmed && icon("check"), h("bdi", {}, sign.gloss ?? guess));
    }
    line.element.classList.toggle("choosing", Boolean(chosen));
    if (chosen) line.showSpan([chosen.start, chosen.end], room);
  }

  function showTime(time, follow) {
    const step = Math.round(line.share(time) * steps);
    if (step === shownStep) return;
    line.showPlayhead((shownStep = step));
    if (follow || element.querySelector("[role=slider]:focus-visible")) reveal(time, time);
  }

  setZoom(zoom);
  const zoomer = (name, by) => button(t(`passage.${name}`), name, () => setZoom((line.element.offsetWidth / seconds) * by), ".quiet.bare");
  return { element, zoomers: [zoomer("zoomOut", 1 / 1.6), zoomer("zoomIn", 1.6)], show, showTime, reveal, focus, flush: line.flush };
}
