// The main view: the camera and the query on one side, the results on the other.

import { cameraIsAllowed } from "../camera/device.js";
import { cameraPanel } from "../camera/panel.js";
import { blank, button, spinner } from "../controls.js";
import { fill, h } from "../dom.js";
import { openEditor, questionAbout } from "../editor/editor.js";
import { icon } from "../icons.js";
import { attempt } from "../notices.js";
import { openSave } from "../own/save.js";
import { signList } from "../signs/list.js";
import { state, update, watch } from "../state.js";
import { sentence, t } from "../text.js";
import { filePicker } from "./files.js";
import { fileQuery, sampleQuery, setQuery } from "./query.js";
import { querySummary } from "./summary.js";
import { steps, welcome } from "./welcome.js";

export function lookupView() {
  const camera = cameraPanel({ onquery: adopt });
  const summary = querySummary();
  const results = signList({ ranked: true });
  const pane = h("section.results", { "aria-label": t("results.title") });
  const sources = h("div.sources.row", {}, camera.buttons, filePicker((file) => open(fileQuery(file))));
  const side = h("section.side", { "aria-label": t("camera.title") }, camera.stage, sources, summary.elements);
  const element = h("div.lookup", {}, side, pane);

  /** With the camera left on, the next movement would replace what was opened. */
  function open(promised) {
    camera.device.stop();
    attempt(async () => adopt(await promised));
  }

  function adopt(query) {
    setQuery(query);
    if (!element.isConnected) return;
    const offerToSave = () => state.adding && state.query?.span && openSave(state.adding);
    if (query.name && questionAbout(query)) openEditor().addEventListener("close", offerToSave);
    else offerToSave();
  }

  function content() {
    const { query, reading, adding } = state;
    if (reading) return blank(spinner(), t("file.reading", reading), null, button(t("cancel"), null, reading.cancel));
    if (query?.problem) {
      return blank(icon("alert"), t("query.problem"), `${sentence(query.problem)} ${t("query.problem.help")}`);
    }
    if (adding) {
      const title = t(adding.gloss ? "own.adding.gloss" : "own.adding", adding);
      const cancel = button(t("cancel"), null, () => update({ adding: null }));
      return blank(icon("plus"), title, t("own.adding.help", state.dictionary), steps(), cancel);
    }
    if (query) return results.element;
    return pane.querySelector(".welcome") ?? welcome((word) => open(sampleQuery(word)));
  }

  function show() {
    if (!element.isConnected) return;
    element.classList.toggle("asked", Boolean(state.query?.span));
    const next = content();
    const hadFocus = pane.contains(document.activeElement);
    if (next !== pane.firstChild) {
      fill(pane, next);
      if (hadFocus) Object.assign(pane, { tabIndex: -1 }).focus();
    }
    results.refresh();
  }

  watch(["query", "reading", "adding", "dictionary"], show);
  if (!state.overview.site) cameraIsAllowed().then((allowed) => allowed && element.isConnected && !document.hidden && camera.device.start());
  return {
    element,
    enter() {
      fill(pane); // its animations stopped when it left the page
      show();
      summary.refresh();
      camera.device.resume();
    },
    leave() {
      camera.device.suspend();
      update({ adding: null });
    },
  };
}
