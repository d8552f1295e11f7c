// Narrowing a list by word, hands, place and the dictionary's own notes.

import { button, options } from "../controls.js";
import { debounced, fill, h, narrow } from "../dom.js";
import { icon } from "../icons.js";
import { state, watch } from "../state.js";
import { t } from "../text.js";

const PLACES = ["forehead", "face", "chest", "waist"];

const select = (name, label, any, choices) => h("select", { name, "aria-label": label }, options([["", any], ...choices]));
const search = (name, label, placeholder = label) =>
  h("input", { type: "search", name, "aria-label": label, placeholder, maxlength: 200, autocomplete: "off" });

export function filterBar(onchange) {
  const notes = h("div.notes.row", { hidden: true });
  const more = button(t("filter.notes"), "filter", () => showNotes(notes.hidden), ".bare");
  const changed = debounced(onchange, 120);
  const element = h(
    "form.filters",
    { role: "search", oninput: changed, onsubmit: (event) => event.preventDefault() },
    h("div.word", {}, icon("search"), search("word", t("filter.word"), t(narrow.matches ? "filter.word.brief" : "filter.word"))),
    select("hands", t("filter.hands"), t("filter.hands.any"), [1, 2].map((count) => [count, t(`filter.hands.${count}`)])),
    select("place", t("filter.place"), t("filter.place.any"), PLACES.map((place) => [place, t(`place.${place}`)])),
    more,
    notes,
  );
  let columns = null;

  /** Hiding them clears them, so that no filter works unseen. */
  function showNotes(shown) {
    notes.hidden = !shown;
    more.ariaExpanded = String(shown);
    for (const control of shown ? [] : notes.children) {
      if (control.value) changed();
      control.value = "";
    }
  }

  watch(["dictionary"], () => {
    if (columns === (columns = JSON.stringify(state.dictionary.notes))) return;
    const controls = Object.entries(state.dictionary.notes).map(([column, values]) =>
      values.length
        ? select(`note.${column}`, column, t("filter.note.any", { column }), values.map((value) => [value, value]))
        : search(`note.${column}`, column),
    );
    fill(notes, controls);
    more.hidden = !controls.length;
    showNotes(false);
  });

  return {
    element,
    values: () => Object.fromEntries([...new FormData(element)].filter(([, value]) => value)),
    /** What was asked about one sign would hide the next. The notes describe no one sign, and stay. */
    forgetSign() {
      for (const name of ["word", "hands", "place"]) element.elements[name].value = "";
    },
    clear() {
      element.reset();
      element.elements.word.focus();
      onchange();
    },
  };
}
