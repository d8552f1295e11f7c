// What the keeper of a dictionary can do to its signs.

import { call, unlessGone } from "../api.js";
import { button } from "../controls.js";
import { openErasing, openForm } from "../dialog.js";
import { refreshDictionaries } from "../dictionaries.js";
import { setQuery } from "../lookup/query.js";
import { attempt } from "../notices.js";
import { asKeeper } from "../site.js";
import { state, update } from "../state.js";
import { labelOf, t } from "../text.js";
import { nameFields } from "./save.js";

function startAdding({ gloss, variant } = {}) {
  setQuery(null);
  update({ adding: { gloss, variant } });
  location.hash = "lookup";
}

export const addButton = () => state.dictionary.writable && button(t("own.add"), "plus", () => startAdding(), ".primary");

/** `leave()` is called before each action, and `shownExample()` gives the one being watched. */
export function keeperButtons(dictionary, sign, shownExample, leave) {
  const action = (key, iconName, act, kind) => button(t(key), iconName, () => (leave(), attempt(act)), kind);
  return [
    action("own.addExample", "plus", () => startAdding(sign)),
    action("own.rename", "rename", () => openRename(dictionary, sign)),
    sign.examples.length > 1 && action("own.removeExample", "remove", () => openRemove(dictionary, sign, shownExample()), ".danger"),
    action("own.remove", "remove", () => openRemove(dictionary, sign), ".danger"),
  ];
}

/** The request says what was on screen, and the server refuses it if that is no longer so. */
function changeSign(method, { key, folder }, { id, gloss, variant }, { parts = [], search, json }) {
  const options = { search: { folder, gloss, variant, ...search }, json };
  return asKeeper(() => call(method, ["dictionaries", key, "signs", id, ...parts], options)).finally(() => attempt(refreshDictionaries));
}

function openRename(dictionary, sign) {
  const [fields, readName] = nameFields(sign);
  openForm(t("own.rename"), fields, t("own.rename"), () => changeSign("PATCH", dictionary, sign, { search: { undoable: true }, json: readName() }));
}

function openRemove(dictionary, sign, example) {
  const key = example ? "own.removeExample" : "own.remove";
  const help = t(`${key}.help`, { gloss: labelOf(sign), name: dictionary.name, number: sign.examples.indexOf(example) + 1 });
  const parts = example ? ["examples", example.id] : [];
  openErasing(t(key), `${help} ${t("own.remove.undo")}`, () => changeSign("DELETE", dictionary, sign, { parts }).catch(unlessGone));
}
