// Every word of the interface is in strings.json.

import { onDevice, state } from "./state.js";

const strings = await (await fetch("strings.json")).json();
export const language = strings.language;
const plurals = new Intl.PluralRules(language);

/** The string for `key`, with each {name} filled in. `count` also chooses among plural forms. */
export function t(key, values = {}) {
  // A public site has its own wording for whatever speaks of this computer.
  const site = state.overview?.site;
  const entry = (onDevice && strings[`${key}.device`]) || (site && strings[`${key}.public`]) || strings[key];
  const text = typeof entry === "string" ? entry : (entry[plurals.select(values.count)] ?? entry.other);
  return text.replace(/\{(\w+)\}/g, (_, name) => (values[name] ?? site[name]).toLocaleString(language));
}

export const percent = new Intl.NumberFormat(language, { style: "percent" }).format;

const hundredths = new Intl.NumberFormat(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** Such as 1:05. */
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const moment = (time, timed = true) =>
  timed ? t("seconds", { value: hundredths.format(time) }) : t("frameNumber", { value: Math.round(time) });

export const labelOf = (sign) => (sign.variant ? t("sign.label", sign) : sign.gloss);

/** The library's messages are lower-case clauses, or begin with a file's name. */
export const sentence = (line) =>
  (/^[^:]*\.\w+: /.test(line) ? line : line[0].toUpperCase() + line.slice(1)).replace(/(?<![.?])$/, ".");
