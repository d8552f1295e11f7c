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
  let span = [times[0], times[last]]; // an end that is not moved keeps its exact time
  let room = span;
  let dragging = false;
  const commit = debounced(() => dragging || onspan(span), 350);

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
    let grip = 0; // a handle lies beside its end, which must not jump to the pointer
    element.addEventListener("pointerdown", ({ clientX }) => {
      const { left, width } = strip.getBoundingClientRect();
      grip = clientX - left - width * share(times[element.ariaValueNow]);
    });
    const drag = ({ clientX }) => {
      dragging = kind !== "playhead";
      move(indexAt({ clientX: clientX - grip }));
    };
    onDrag(element, drag, () => {
      if (dragging) commit();
      dragging = false;
      commit.flush();
    });
    return element;
  }

  function put(element, index, time = times[index]) {
    Object.assign(place(element, { left: share(time) }), { ariaValueNow: index, ariaValueText: moment(time, timed) });
  }

  function showEnds() {
    handles.forEach((handle, which) => put(handle, ends[which], span[which]));
    place(frame, { left: share(span[0]), right: 1 - share(span[1]) });
  }

  const moveEnd = (which) => (index) => {
    const wanted = clamp(which ? Math.max(index, ends[0] + 1) : Math.min(index, ends[1] - 1), 0, last);
    span = span.with(which, clamp(times[wanted], ...room));
    ends[which] = nearest(times, span[which]);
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
    share,
    /** The ends cannot be moved out of `within`. */
    showSpan(shown, within = room) {
      // An end that is still being moved is ahead of what the server has answered.
      if (dragging || commit.waiting()) return;
      [span, room] = [shown ?? [times[0], times[last]], within];
      ends = span.map((time) => nearest(times, time));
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
