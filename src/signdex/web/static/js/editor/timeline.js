// A strip of a recording, with a playhead and a span whose ends can be dragged.

import { clamp, debounced, fill, h, onDrag, place } from "../dom.js";
import { nearest } from "../media/frames.js";
import { moment, t } from "../text.js";

const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };

/** Positions are indices into `times`. `onspan([start, end])` gets times, once an end is let go. */
export function timeline({ times, timed }, { onseek, onspan }) {
  const last = times.length - 1;
  const length = times[last] - times[0] || 1;
  const share = (time) => (time - times[0]) / length;
  const [backdrop, marks, frame] = [h("div.backdrop"), h("div.ticks"), h("div.chosen")];
  const strip = h("div.strip", {}, backdrop, frame, marks);
  let ends = [0, last];
  const commit = debounced(() => onspan(ends.map((index) => times[index])), 350);

  function indexAt({ clientX }) {
    const { left, width } = strip.getBoundingClientRect();
    return nearest(times, times[0] + ((clientX - left) / width) * length);
  }

  function slider(kind, label, move) {
    const element = h(`div.${kind}`, { role: "slider", tabindex: 0, "aria-label": label, "aria-valuemin": 0, "aria-valuemax": last });
    element.onkeydown = (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      move(clamp(Number(element.ariaValueNow) + STEPS[event.key], 0, last));
    };
    onDrag(element, (event) => move(indexAt(event)), commit.flush);
    return element;
  }

  function put(element, index) {
    Object.assign(place(element, { left: share(times[index]) }), { ariaValueNow: index, ariaValueText: moment(times[index], timed) });
  }

  function showEnds() {
    handles.forEach((handle, which) => put(handle, ends[which]));
    place(frame, { left: share(times[ends[0]]), right: 1 - share(times[ends[1]]) });
  }

  const moveEnd = (which) => (index) => {
    ends[which] = clamp(which ? Math.max(index, ends[0] + 1) : Math.min(index, ends[1] - 1), 0, last);
    showEnds();
    onseek(ends[which]);
    commit();
  };
  const handles = [slider("handle.start", t("editor.start"), moveEnd(0)), slider("handle.end", t("editor.end"), moveEnd(1))];
  const playhead = slider("playhead", t("editor.frame"), onseek);
  strip.addEventListener("pointerdown", (event) => onseek(indexAt(event)));
  onDrag(strip, (event) => onseek(indexAt(event)));

  return {
    element: h("div.timeline", {}, strip, playhead, handles),
    backdrop,
    flush: commit.flush,
    showPlayhead: (index) => put(playhead, index),
    showSpan(span) {
      // An end that is still being moved is ahead of what the server has answered.
      if (commit.waiting()) return;
      ends = span ? span.map((time) => nearest(times, time)) : [0, last];
      showEnds();
    },
    showMarks(stretches, moments) {
      fill(
        marks,
        stretches.map(([start, end]) => place(h("div.stretch"), { left: share(start), right: 1 - share(end) })),
        moments.map((time) => place(h("div.dot"), { left: share(time) })),
      );
    },
  };
}
