// Sending a recording to be spotted, and showing how far that has come.

import { call } from "../api.js";
import { blank, button } from "../controls.js";
import { openErasing } from "../dialog.js";
import { fill, h, say } from "../dom.js";
import { icon } from "../icons.js";
import { checkFile } from "../lookup/files.js";
import { clearErrors, notify } from "../notices.js";
import { state } from "../state.js";
import { t } from "../text.js";

const ASK_EVERY = 500;

/** Its element is empty unless it is busy. */
export function adding(onadded) {
  const element = h("section.adding");
  const clear = () => fill(element);

  function show(...content) {
    fill(element, content).querySelector("button").focus();
  }

  /** What was `filmed` exists nowhere else, so it is held for another try. */
  async function add(file, filmed) {
    const { key } = state.dictionary;
    const control = new AbortController();
    const job = Math.random().toString(36).slice(2);
    const [bar, stage] = [h("progress", { "aria-label": file.name }), h("p", { role: "status" }, t("passages.stage.receiving"))];
    clearErrors();
    show(blank(null, file.name, null, bar, stage, button(t("cancel"), null, () => control.abort())));
    const asking = setInterval(async () => {
      const progress = await call("GET", ["passages", "jobs", job]).catch(() => null); // the upload fails too
      if (!progress) return;
      say(stage, t(`passages.stage.${progress.stage}`));
      if (progress.share) bar.value = progress.share;
      else bar.removeAttribute("value");
    }, ASK_EVERY);
    try {
      await checkFile(file);
      const passage = await call("POST", ["dictionaries", key, "passages"], { search: { name: file.name, job }, body: file, signal: control.signal });
      clear();
      onadded(passage);
    } catch (error) {
      clear();
      const cancelled = control.signal.aborted;
      if (!filmed) return cancelled || notify(error.message, { error: true });
      const discard = () => openErasing(t("passages.discard"), t("passages.discard.help"), clear);
      const choices = [button(t("passages.retry"), null, () => add(file, true), ".primary"), button(t("passages.discard"), null, discard)];
      show(blank(icon("alert"), t("passages.failed"), cancelled ? t("passages.cancelled") : error.message, h("div.row", {}, choices)));
      element.querySelector("p").role = "alert";
    } finally {
      clearInterval(asking);
    }
  }

  return { element, add, isBusy: () => element.hasChildNodes() };
}
