// Buttons, choices, fields and messages.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./text.js";

/** `kind` is any of ".primary", ".quiet", ".danger" and ".bare", which shows the icon alone. */
export function button(label, iconName, onclick, kind = "") {
  return relabel(h(`button.button${kind}`, { type: "button", onclick }), label, iconName);
}

/** For an action that a double click must not do twice. */
export const once = (action) => (event) => event.detail > 1 || action();

export function relabel(element, label, iconName) {
  if (element.textContent === label) return element;
  if (element.classList.contains("bare")) element.title = label;
  return fill(element, iconName && icon(iconName), h("span", {}, label));
}

let groups = 0;

/** Radio buttons in one strip. `choices` are [value, label] pairs; `.choose(value)` sets it. */
export function segmented(label, choices, onchoose) {
  const name = `group-${++groups}`;
  const inputs = choices.map(([value]) => h("input", { type: "radio", name, onchange: () => onchoose(value) }));
  const options = choices.map(([, text], index) => h("label", {}, inputs[index], h("span", {}, text)));
  const element = h("div.segmented", { role: "radiogroup", "aria-label": label }, options);
  element.choose = (chosen) => {
    choices.forEach(([value], index) => (inputs[index].checked = value === chosen));
    return element;
  };
  return element;
}

export const options = (choices) => choices.map(([value, text]) => h("option", { value }, text));

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const textInput = (value, attributes = {}) =>
  h("input", { type: "text", value, maxlength: 100, autocomplete: "off", dir: "auto", ...attributes });

/** What fills a space that has nothing else to show. */
export const blank = (mark, title, help, ...actions) =>
  h("div.blank", {}, mark, h("h2", {}, title), help && h("p", {}, help), actions);

export const spinner = () => h("span.spinner");

/** Stands in for content that is on its way, so that nothing stale can be acted on. */
export const loading = () => h("div.loading", {}, spinner(), t("loading"));

/** Stands in for content that did not come. */
export const failed = (error, retry) => h("div.failed", {}, h("p", { role: "alert" }, error.code === "offline" ? t("failed") : error.message), button(t("retry"), null, retry));

export const outsideLink = (href, text) =>
  h("a.outside", { href, target: "_blank", rel: "noreferrer" }, text, icon("link"));
