// The view in which a dictionary is browsed by word, and one's own is kept.

import { call } from "../api.js";
import { button } from "../controls.js";
import { fill, h } from "../dom.js";
import { attempt } from "../notices.js";
import { openEntry } from "../signs/entry.js";
import { signList } from "../signs/list.js";
import { state, watch } from "../state.js";
import { t } from "../text.js";
import { addButton } from "./actions.js";
import { openCreate } from "./create.js";

export function dictionaryView() {
  const list = signList({ ranked: false });
  const about = h("div.about");
  watch(["dictionary"], () => {
    const { name, language, credit, examples, folder } = state.dictionary;
    const facts = [language, t("own.examples", { count: examples }), credit, folder && t("own.folder", { folder })];
    fill(
      about,
      h("div", {}, h("h2", {}, name), h("p.note", {}, facts.filter(Boolean).join(" · "))),
      h("div.row", {}, state.overview.may_create && button(t("own.new"), null, openCreate), addButton()),
    );
    list.refresh();
  });
  function enter(sign) {
    list.refresh();
    if (sign) attempt(() => openLinked(sign));
  }
  return { element: h("div.dictionary", {}, about, list.element), enter };
}

/** The address names the sign for as long as it is open. */
async function openLinked(id) {
  const [{ dictionary }, { hash }] = [state, location];
  const { sign } = await call("GET", ["dictionaries", dictionary.key, "signs", id]);
  if (location.hash !== hash) return;
  openEntry(dictionary, sign, null).addEventListener("close", () => location.hash === hash && location.replace("#dictionary"));
}
