// A passage's signs. A change shows at once, is saved in its turn, and can be undone.

import { call } from "../api.js";
import { notify } from "../notices.js";
import { t } from "../text.js";

/** Seconds. A narrower gap is no place for a sign. */
const NARROWEST = 0.08;
const USUAL = 0.4;

/** What Undo needs is kept with the tab, so it outlasts a reload and a visit to another view. */
const historyKey = (id) => `undo:${id}`;
export const forgetHistory = (id) => sessionStorage.removeItem(historyKey(id));

/** Calls `onchange()` whenever `.signs` has changed, or `.isSaving()`. */
export function signEdits(passage, onchange) {
  let history = JSON.parse(sessionStorage.getItem(historyKey(passage.id))) ?? [];
  let [saved, saving, waiting] = [passage.signs, Promise.resolve(), 0];
  const find = (id) => edits.signs.find((sign) => sign.id === id);

  function setHistory(steps) {
    history = steps;
    sessionStorage.setItem(historyKey(passage.id), JSON.stringify(steps));
  }

  /** With no `sign`, the one with this id is deleted. */
  function set(id, sign, onfailure) {
    edits.signs = [...edits.signs.filter((other) => other.id !== id), ...(sign ? [sign] : [])].sort((a, b) => a.start - b.start);
    const json = sign && { start: sign.start, end: sign.end, gloss: sign.gloss, confirmed: sign.confirmed };
    waiting++;
    saving = saving.then(async () => {
      try {
        saved = await call(sign ? "PUT" : "DELETE", ["passages", passage.id, "signs", id], { json, keepalive: true });
      } catch (error) {
        onfailure(error);
        notify(`${t("passage.unsaved")} ${error.message}`, { error: true });
      }
      if (--waiting) return;
      edits.signs = saved;
      onchange();
    });
    onchange();
  }

  /** A change whose answer was lost may have been saved, so only a refused one loses its Undo. */
  function change(id, sign) {
    const step = [id, find(id)];
    setHistory([...history, step]);
    set(id, sign, ({ code }) => code !== "offline" && setHistory(history.filter((other) => other !== step)));
  }

  /** Between the signs, in order. Some have no width. */
  function gaps() {
    const [first, last] = passage.whole;
    const starts = [first, ...edits.signs.map(({ end }) => end)];
    return starts.map((start, index) => [start, edits.signs[index]?.start ?? last]);
  }

  const edits = {
    signs: saved,
    find,
    isSaving: () => waiting > 0,
    settled: () => saving,
    put: (id, changes) => change(id, { ...find(id), ...changes }),
    remove: (id) => change(id, null),
    mayUndo: () => history.length > 0,
    /** Returns the id of the sign concerned. */
    undo() {
      const [id, sign] = history.at(-1);
      const place = history.length - 1;
      setHistory(history.slice(0, place));
      set(id, sign, ({ code }) => code === "offline" && setHistory(history.toSpliced(place, 0, [id, sign])));
      return id;
    },
    /** How far a sign's ends can go. */
    roomOf(sign) {
      const [index, all] = [edits.signs.indexOf(sign), gaps()];
      return [all[index][0], all[index + 1][1]];
    },
    /** In the gap nearest to `time`, where a second is `second` long. Returns its id, if there is room. */
    add(time, second) {
      const away = ([from, to]) => Math.max(from - time, time - to, 0);
      const [gap] = gaps().filter(([from, to]) => to - from >= NARROWEST * second).sort((a, b) => away(a) - away(b));
      if (!gap) return null;
      const start = Math.max(gap[0], Math.min(time, gap[1] - USUAL * second));
      const id = Math.random().toString(36).slice(2);
      change(id, { id, start, end: Math.min(start + USUAL * second, gap[1]), gloss: null, confirmed: false, candidates: [] });
      return id;
    },
  };
  return edits;
}
