// The signs of a recording that holds several, as buttons that each look one up.

import { button } from "../controls.js";
import { fill, h } from "../dom.js";
import { t } from "../text.js";
import { mark } from "./query.js";

/** The buttons outlast a choice, after which the server sees only the chosen sign. */
export function partPicker() {
  const element = h("div.row.parts", { role: "group", "aria-label": t("results.several"), hidden: true });
  let [owner, parts] = [null, []];

  function choice({ start, end, gloss }, index) {
    const number = index + 1;
    const label = gloss ? t("results.part", { number, gloss }) : t("editor.sign", { number });
    return button(label, null, () => mark({ start, end }));
  }

  function show(query, found = []) {
    const key = query && String([query.id, query.person]);
    if (key !== owner || (found.length && JSON.stringify(found) !== JSON.stringify(parts))) {
      [owner, parts] = [key, found];
      fill(element, parts.map(choice));
    }
    element.hidden = !parts.length;
    parts.forEach(({ start, end }, index) => {
      element.children[index].ariaPressed = String(query.marks.start === start && query.marks.end === end);
    });
  }

  return { element, show };
}
