// The frame of the page, and which view is in it.

import { connectionBanner } from "./connection.js";
import { refreshDictionaries } from "./dictionaries.js";
import { h } from "./dom.js";
import { lookupView } from "./lookup/view.js";
import { announcer, attempt, clearErrors, notices } from "./notices.js";
import { dictionaryPicker } from "./own/picker.js";
import { dictionaryView } from "./own/view.js";
import { state, watch } from "./state.js";
import { language, t } from "./text.js";

/** By the address's fragment. Each makes `{element, enter?, leave?}`, when it is first shown. */
const VIEWS = { lookup: lookupView, dictionary: dictionaryView };

const links = Object.keys(VIEWS).map((name) => h("a", { href: `#${name}` }, t(`view.${name}`)));
const brand = h("h1.brand", {}, h("img", { src: "icon.svg", alt: "" }), h("span", {}, t("title")));
const main = h("main");
const made = {};
let shown = null;

function showView() {
  if (!state.dictionary) return;
  const asked = location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, asked) ? asked : "lookup";
  const view = (made[name] ??= VIEWS[name]());
  if (view === shown) return;
  clearErrors();
  shown?.leave?.();
  shown = view;
  main.replaceChildren(view.element);
  for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.title = `${t(`view.${name}`)} · ${t("title")}`;
  view.enter?.();
}

document.documentElement.lang = language;
document.body.append(
  h("header.bar", {}, brand, h("nav", { "aria-label": t("views") }, links), dictionaryPicker()),
  connectionBanner(),
  main,
  notices,
  announcer,
);
addEventListener("hashchange", showView);
watch(["dictionary"], showView);
attempt(refreshDictionaries);
