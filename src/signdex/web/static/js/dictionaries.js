// Which dictionary is chosen.

import { call } from "./api.js";
import { onDevice, state, update } from "./state.js";

/** The choice outlasts a reload, but a server that was started on another dictionary wins. */
const memory = (overview) => `dictionary:${overview.dictionaries[0].name}`;

/** A static site has one dictionary, and in another site's frame it may be denied any storage. */
const storage = onDevice ? null : localStorage;

let [asked, answered] = [0, 0];

/** Reads the dictionaries again, after a change. A late answer never replaces a newer one. */
export async function refreshDictionaries() {
  const mine = ++asked;
  const overview = await call("GET", ["dictionaries"]);
  if (mine < answered) return;
  answered = mine;
  chooseDictionary(state.dictionary?.key ?? storage?.getItem(memory(overview)), { overview, undos: overview.undos });
}

/** It takes effect at once, so that nothing of the last one stays under the new name. */
export function chooseDictionary(key, news = {}) {
  const overview = news.overview ?? state.overview;
  const dictionary = overview.dictionaries.find((one) => one.key === key) ?? overview.dictionaries[0];
  storage?.setItem(memory(overview), dictionary.key);
  update({ ...news, dictionary, adding: dictionary.writable ? state.adding : null });
}
