// What the keeper of a dictionary can do to its signs.

import { call } from "../api.js";
import { button } from "../controls.js";
import { openForm } from "../dialog.js";
import { inDictionary, refreshDictionaries } from "../dictionaries.js";
import { setQuery } from "../lookup/query.js";
import { attempt, notify } from "../notices.js";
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
export function keeperButtons(sign, shownExample, leave) {
  const action = (key, iconName, act, kind) => button(t(key), iconName, () => (leave(), attempt(act)), kind);
  const gloss = labelOf(sign);
  return [
    action("own.addExample", "plus", () => startAdding(sign)),
    action("own.rename", "rename", () => openRename(sign)),
    sign.examples.length > 1 &&
      action("own.removeExample", "remove", () => remove([sign.id, "examples", shownExample().id], t("own.removedExample", { gloss })), ".danger"),
    action("own.remove", "remove", () => remove([sign.id], t("own.removed", { gloss })), ".danger"),
  ];
}

function openRename(sign) {
  const [fields, readName] = nameFields(sign);
  const parts = inDictionary("signs", sign.id);
  openForm(t("own.rename"), fields, t("own.rename"), async () => {
    const renamed = await call("PATCH", parts, { json: readName() });
    const undo = () => call("PATCH", parts, { json: { gloss: sign.gloss, variant: sign.variant } });
    await changed(t("own.renamed", { gloss: labelOf(renamed) }), undo);
  });
}

async function remove(parts, message) {
  const dictionary = inDictionary();
  const { undo } = await call("DELETE", [...dictionary, "signs", ...parts]);
  await changed(message, () => call("POST", [...dictionary, "undo", undo]));
}

async function changed(message, undo) {
  await refreshDictionaries();
  notify(message, { undo: () => undo().then(() => refreshDictionaries()) });
}
