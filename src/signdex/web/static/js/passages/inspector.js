// The chosen sign: its candidates, and its gloss to confirm or change.

import { call } from "../api.js";
import { blank, button, failed, loading, relabel, textInput } from "../controls.js";
import { debounced, fill, h, say } from "../dom.js";
import { signCard } from "../signs/card.js";
import { moment, t } from "../text.js";

export function signInspector(passage, edits, { onchoose, onremove, speed }) {
  const dictionary = passage.dictionary_key;
  let [sign, listed, entries] = [null, null, []];
  const [heading, times, instead] = [h("h3", { tabindex: -1 }), h("span.note"), h("div")];
  const cards = h("ol.cards.small", { "aria-label": t("passage.candidates") });
  const words = h("datalist", { id: "glosses" });
  const gloss = textInput("", { maxlength: 200, list: words.id, "aria-label": t("own.gloss"), placeholder: t("passage.gloss.hint") });
  const confirm = h("button.button");
  const neighbour = (by) => edits.signs[edits.signs.indexOf(sign) + by];
  const steps = [-1, 1].map((by) => {
    const name = by < 0 ? "previous" : "next";
    return button(t(`passage.${name}`), name, () => neighbour(by) && onchoose(neighbour(by).id), ".bare");
  });
  const chosen = h(
    "div.chosen-sign",
    {},
    h("div.row", {}, h("div.which", {}, heading, times), button(t("passage.remove"), "remove", () => onremove(sign.id), ".quiet.bare.danger"), steps),
    h("form.row", { onsubmit }, gloss, words, confirm),
    cards,
    instead,
  );
  const element = h("section.inspector");
  const typed = () => gloss.value.trim() || null;

  /** Also on leaving the field, so that what was typed is never lost. */
  function keepTyped() {
    if (sign && typed() !== sign.gloss) edits.put(sign.id, { gloss: typed(), confirmed: true });
  }

  function onsubmit(event) {
    event.preventDefault();
    keepTyped();
    if (!sign.confirmed) edits.put(sign.id, { confirmed: true });
  }

  const suggest = debounced(async () => {
    const search = { word: gloss.value, limit: 12 };
    const page = await call("GET", ["dictionaries", dictionary, "signs"], { search }).catch(() => null); // typing needs no help
    fill(words, [...new Set(page?.signs.map((entry) => entry.gloss))].map((value) => h("option", { value })));
  }, 150);
  gloss.onblur = keepTyped;
  gloss.oninput = () => {
    showConfirmed();
    if (dictionary) suggest();
  };

  function showConfirmed() {
    const done = sign.confirmed && typed() === sign.gloss;
    relabel(confirm, t(done ? "passage.confirmed" : "passage.confirm"), "check").classList.toggle("primary", !done);
    cards.querySelectorAll(".open").forEach((open, index) => (open.ariaPressed = String(entries[index].gloss === sign.gloss)));
  }

  async function listCandidates(mine) {
    const { id } = sign;
    fill(cards);
    fill(instead, loading());
    await edits.settled();
    if (listed !== mine) return;
    try {
      const found = await call("GET", ["passages", passage.id, "signs", id, "candidates"]);
      if (listed !== mine) return;
      entries = found;
    } catch (error) {
      return listed === mine && fill(instead, failed(error, () => listCandidates(mine)));
    }
    const take = (entry) => edits.put(id, { gloss: entry.gloss, confirmed: true });
    fill(cards, entries.map((entry) => signCard(entry, take, { dictionary, speed })));
    fill(instead, !entries.length && h("p.note", {}, t("passage.candidates.none")));
    showConfirmed();
  }

  function invitation() {
    const [first] = edits.signs;
    if (!first) return blank(null, t("passage.empty"), t("passage.empty.help"));
    return blank(null, t("passage.choose"), t("passage.choose.help"), button(t("passage.choose.first"), null, () => (onchoose(first.id), heading.focus())));
  }

  function show(shown) {
    const before = sign;
    sign = shown;
    if (!sign) return (listed = null), fill(element, invitation());
    if (!chosen.isConnected) fill(element, chosen);
    if (before?.id !== sign.id || before.gloss !== sign.gloss) gloss.value = sign.gloss ?? "";
    say(heading, t("passage.position", { number: edits.signs.indexOf(sign) + 1, count: edits.signs.length }));
    say(times, t("passage.times", { start: moment(sign.start, passage.timed), end: moment(sign.end, passage.timed) }));
    [-1, 1].forEach((by, which) => (steps[which].ariaDisabled = String(!neighbour(by))));
    showConfirmed();
    const look = JSON.stringify([sign.id, sign.candidates]);
    if (look !== listed) listCandidates((listed = look));
  }

  return { element, show, flush: keepTyped, focus: () => gloss.focus() };
}
