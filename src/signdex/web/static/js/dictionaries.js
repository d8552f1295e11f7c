// Which dictionary is chosen.

import { call } from "./api.js";
import { state, update } from "./state.js";

/** The choice outlasts a reload, but a server that was started on another dictionary wins. */
const memory = (overview) => `dictionary:${overview.dictionaries[0].name}`;

/** Reads the dictionaries again, after a change, and chooses the one with `key` if given. */
export async function refreshDictionaries(key = state.dictionary?.key) {
  const overview = await call("GET", ["dictionaries"]);
  key ??= localStorage.getItem(memory(overview));
  const dictionary = overview.dictionaries.find((one) => one.key === key) ?? overview.dictionaries[0];
  localStorage.setItem(memory(overview), dictionary.key);
  update({ overview, dictionary, adding: dictionary.writable ? state.adding : null });
}

export const inDictionary = (...parts) => ["dictionaries", state.dictionary.key, ...parts];
