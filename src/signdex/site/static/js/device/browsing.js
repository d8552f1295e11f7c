// Browsing and word search from a small list, so that they need not wait for Python.

const plain = (text) => text.trim().toLowerCase().normalize("NFKD").replace(/\p{Mn}/gu, "");

/** As `containing` in signdex.dictionary.records: whole words, then beginnings; a gloss before an `also`. */
function closeness(words, wanted) {
  const hits = words.map((word, place) => (word.includes(wanted) ? 4 * (word !== wanted) + 2 * !word.startsWith(wanted) + (place > 0) : Infinity));
  return Math.min(...hits);
}

/** `signs` are `[sign, its words]` in alphabetical order. Null if the parameters ask for more than a word. */
export function pageByWord(signs, { word = "", offset = 0, limit, ...others }) {
  if (Object.keys(others).length) return null;
  const wanted = plain(word);
  const ranked = signs.map(([sign, words]) => ({ sign, rank: wanted ? closeness(words, wanted) : 0 }));
  const found = ranked.filter(({ rank }) => rank < Infinity).sort((one, other) => one.rank - other.rank);
  const shown = found.slice(Number(offset), Number(offset) + Number(limit));
  return { signs: shown.map(({ sign }) => sign), total: found.length, confident: null, parts: [], warnings: [] };
}
