// Making a dictionary.

import { call } from "../api.js";
import { field, textInput } from "../controls.js";
import { openForm } from "../dialog.js";
import { chooseDictionary, refreshDictionaries } from "../dictionaries.js";
import { t } from "../text.js";

export const createDictionary = (json) => call("POST", ["dictionaries"], { json });

export function openCreate() {
  const [name, language] = [textInput(t("own.defaultName"), { required: true }), textInput("")];
  openForm(t("own.new"), [field(t("own.name"), name), field(t("own.language"), language)], t("own.create"), async () => {
    const { key } = await createDictionary({ name: name.value, language: language.value });
    await refreshDictionaries();
    chooseDictionary(key);
    location.hash = "dictionary";
  });
}
