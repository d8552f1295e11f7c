// What is shown before there is a query: how it works, and examples to try.

import { h } from "../dom.js";
import { looping } from "../media/loop.js";
import { fetchFigure } from "../media/players.js";
import { state } from "../state.js";
import { t } from "../text.js";

export const steps = () => h("ol.steps", {}, [1, 2, 3].map((step) => h("li", {}, t(`welcome.step${step}`))));

export function welcome(onsample) {
  const sample = (word) => {
    const open = h("button.open", { "aria-label": t("welcome.sample", { word }), onclick: () => onsample(word) }, word);
    return h("li.card", {}, looping(fetchFigure(["samples", word])), h("div.caption", {}, open));
  };
  return h(
    "div.welcome",
    {},
    h("h2", {}, t("welcome.title")),
    h("p.lead", {}, t("welcome.lead")),
    steps(),
    state.overview.samples.length > 0 && [
      h("h3", {}, t("welcome.samples")),
      h("ul.cards.small", {}, state.overview.samples.map(sample)),
      h("p.note", {}, t("welcome.samplesNote")),
    ],
  );
}
