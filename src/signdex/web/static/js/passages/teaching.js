// Teaching a dictionary from a passage's confirmed signs.

import { call } from "../api.js";
import { field, textInput } from "../controls.js";
import { openDialog, openForm } from "../dialog.js";
import { refreshDictionaries } from "../dictionaries.js";
import { h } from "../dom.js";
import { attempt, notify } from "../notices.js";
import { createDictionary } from "../own/create.js";
import { dictionaryOptions } from "../own/picker.js";
import { state } from "../state.js";
import { t } from "../text.js";
import { jobProgress } from "./adding.js";

/** At once, if the passage's own dictionary can be changed. Otherwise it asks which to teach. */
export function teach(passage, edits) {
  const writable = state.overview.dictionaries.filter((dictionary) => dictionary.writable);
  const own = writable.find(({ key }) => key === passage.dictionary_key);
  if (own) return give(own, passage, edits);
  if (!edits.signs.some(({ confirmed }) => confirmed)) return notify(t("teach.nothing"), { error: true });
  const target = h("select", { onchange: () => (naming.hidden = Boolean(target.value)) }, dictionaryOptions(writable));
  const name = textInput(t("own.defaultName"));
  const naming = Object.assign(field(t("own.newName"), name), { hidden: Boolean(target.value) });
  const fields = [h("p", {}, t("teach.help", { name: passage.dictionary })), field(t("own.choose"), target), naming];
  const dialog = openForm(t("teach.title"), fields, t("passage.teach"), async () => {
    const dictionary = writable.find(({ key }) => key === target.value) ?? (await createDictionary({ name: name.value }));
    dialog.addEventListener("close", () => give(dictionary, passage, edits));
  });
  if (naming.hidden) target.focus();
}

/** The dialog can be closed, and the work goes on. */
async function give({ key, name, folder }, passage, edits) {
  const { job, elements, stop } = jobProgress(t("teach.title"), "teaching");
  const dialog = openDialog("form", t("teach.title"), h("div.working", {}, elements));
  let outcome;
  try {
    const { added, removed, unseen, ranked } = await call("POST", ["dictionaries", key, "passages", passage.id], { search: { folder, job } });
    const counts = Object.entries({ removed, unseen, ranked }).filter(([, count]) => count);
    const lines = [t(added ? "teach.added" : "teach.known", { count: added, name }), ...counts.map(([what, count]) => t(`teach.${what}`, { count }))];
    outcome = [lines.join(" ")];
    await attempt(edits.refresh);
  } catch (error) {
    outcome = [error.message, { error: true, lasting: true }];
  }
  stop();
  attempt(refreshDictionaries);
  if (dialog.open) await new Promise((resolve) => (dialog.addEventListener("close", resolve), dialog.close()));
  notify(...outcome);
}
