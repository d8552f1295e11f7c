// Choosing between the built-in dictionary and one's own.

import { options } from "../controls.js";
import { chooseDictionary } from "../dictionaries.js";
import { fill, h } from "../dom.js";
import { state, watch } from "../state.js";
import { t } from "../text.js";
import { openCreate } from "./create.js";

/** For a <select>, in which the empty value stands for a new dictionary. */
export const dictionaryOptions = (dictionaries) =>
  options([...dictionaries.map(({ key, name }) => [key, name]), ...(state.overview.may_create ? [["", t("own.newOption")]] : [])]);

export function dictionaryPicker() {
  const select = h("select", { "aria-label": t("own.choose") });
  select.onchange = () => {
    const key = select.value;
    if (key) return chooseDictionary(key);
    select.value = state.dictionary.key;
    openCreate();
  };
  watch(["dictionary"], () => {
    select.hidden = !state.dictionary;
    if (state.dictionary) fill(select, dictionaryOptions(state.overview.dictionaries)).value = state.dictionary.key;
  });
  return select;
}
