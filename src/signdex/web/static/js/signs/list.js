// A grid of signs with its filters: ranked by the current query, or browsed by word.

import { call } from "../api.js";
import { blank, button, failed, loading, relabel } from "../controls.js";
import { fill, h, narrow, say } from "../dom.js";
import { icon } from "../icons.js";
import { partPicker } from "../lookup/parts.js";
import { announce } from "../notices.js";
import { addButton } from "../own/actions.js";
import { state, update, watch } from "../state.js";
import { labelOf, sentence, t } from "../text.js";
import { signCard } from "./card.js";
import { openEntry } from "./entry.js";
import { filterBar } from "./filters.js";

/** Its owner calls `refresh` whenever it is shown, or what it shows has changed. */
export function signList({ ranked }) {
  const filters = filterBar(refresh);
  const heading = h("h2");
  const remarks = h("p.remarks");
  const parts = partPicker();
  const cards = h(`ol.cards${ranked ? ".ranked" : ""}`);
  const empty = h("div");
  const more = button(t("list.more"), null, () => load(cards.children.length), ".more");
  const pause = button("", null, () => update({ paused: !state.paused }), ".quiet.bare");
  const head = h("div.head", {}, h("div.title", {}, heading, pause), filters.element);
  const element = h("div.list", {}, head, remarks, parts.element, cards, empty, more);
  more.hidden = true;
  watch(["paused"], () => relabel(pause, t(state.paused ? "list.play" : "list.pause"), state.paused ? "play" : "pause"));
  let [asking, asked] = [null, null];

  function refresh() {
    asking?.abort();
    if (ranked && asked !== (asked = state.query?.id)) filters.forgetSign();
    element.classList.remove("unsure");
    say(heading, t(ranked ? "results.title" : "list.title"));
    fill(remarks);
    parts.show(ranked ? state.query : null);
    fill(cards);
    if (element.isConnected) load(0);
  }

  async function load(offset) {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    const [{ dictionary }, query] = [state, ranked ? state.query : null];
    const limit = ranked ? (narrow.matches ? 6 : 8) : 18;
    const search = { ...filters.values(), ...(query && { query: query.id }), offset, limit };
    more.hidden = true;
    fill(empty, loading());
    try {
      const page = await call("GET", ["dictionaries", dictionary.key, "signs"], { search, signal });
      if (!signal.aborted) show(page, offset, dictionary, query);
    } catch (error) {
      if (signal.aborted) return;
      fill(empty, failed(error, () => load(offset)));
      if (!error.code) reportError(error);
    }
  }

  function show(page, offset, dictionary, query) {
    const added = page.signs.map((sign) => signCard(sign, (chosen) => openEntry(dictionary, chosen, query), { dictionary: dictionary.key }));
    if (offset) cards.append(...added);
    else fill(cards, added);
    if (offset) added[0]?.querySelector(".open").focus();
    head.hidden = !state.dictionary.signs;
    more.hidden = cards.children.length >= page.total;
    fill(empty, !page.total && nothing());
    const unsure = ranked && page.total > 0 && !page.confident;
    element.classList.toggle("unsure", unsure);
    const several = page.parts.length > 0;
    const title = several ? "results.several" : unsure ? "results.unsure" : "results.title";
    say(heading, ranked ? t(title) : t("list.count", { count: page.total }));
    parts.show(query, page.parts);
    const warnings = [...(query?.warnings ?? []), ...page.warnings];
    const help = several ? t("results.several.help") : unsure && t("results.unsure.help");
    say(remarks, [...(help ? [help] : []), ...new Set(warnings.map(sentence))].join(" "));
    const best = ranked && page.signs[0] && !unsure && t("results.announce", { gloss: labelOf(page.signs[0]) });
    if (!offset) announce(best || heading.textContent);
  }

  const nothing = () =>
    state.dictionary.signs
      ? blank(icon("search"), t("list.none"), t("list.none.help"), button(t("list.clear"), null, filters.clear))
      : blank(icon("camera"), t("list.empty"), t("list.empty.help"), addButton());

  return { element, refresh };
}
