// Sending a recording to be spotted, and showing how far a long job has come.

import { call } from "../api.js";
import { blank, button, once } from "../controls.js";
import { openErasing } from "../dialog.js";
import { fill, h, say } from "../dom.js";
import { icon } from "../icons.js";
import { checkFile } from "../lookup/files.js";
import { clearErrors, notify } from "../notices.js";
import { state } from "../state.js";
import { t } from "../text.js";

const ASK_EVERY = 500;

/** Give the server its `job`, show its `elements`, and `stop` it at the end. */
export function jobProgress(label, firstStage) {
  const job = Math.random().toString(36).slice(2);
  const [bar, stage] = [h("progress", { "aria-label": label }), h("p", { role: "status" }, t(`passages.stage.${firstStage}`))];
  const asking = setInterval(async () => {
    const progress = await call("GET", ["passages", "jobs", job]).catch(() => null); // the job fails too
    if (!progress || progress.stage === "receiving") return;
    say(stage, t(`passages.stage.${progress.stage}`));
    if (progress.share) bar.value = progress.share;
    else bar.removeAttribute("value");
  }, ASK_EVERY);
  return { job, elements: [bar, stage], stop: () => clearInterval(asking) };
}

/** Its element is empty unless it is busy. `limit()` is in bytes. */
export function adding(onadded, limit) {
  const element = h("section.adding", { tabindex: -1 });
  const clear = () => fill(element);
  /** No button gets the focus, or a key that is pressed twice would cancel. */
  const show = (...content) => fill(element, content).focus();

  /** What was `filmed` exists nowhere else, so it is held for another try. `tier` is `{elan, tier}`. */
  async function add(file, { filmed, tier } = {}) {
    const { key } = state.dictionary;
    const control = new AbortController();
    const { job, elements, stop } = jobProgress(file.name, "receiving");
    show(blank(null, file.name, null, elements, button(t("cancel"), null, once(() => control.abort()))));
    try {
      await checkFile(file, limit());
      const search = { name: file.name, job, ...tier };
      const passage = await call("POST", ["dictionaries", key, "passages"], { search, body: file, signal: control.signal });
      clear();
      onadded(passage);
    } catch (error) {
      clear();
      const cancelled = control.signal.aborted;
      if (!filmed) return cancelled || notify(`${t("passages.failed")}. ${error.message}`, { error: true, lasting: true });
      const discard = () => openErasing(t("passages.discard"), t("passages.discard.help"), clear);
      const retry = () => (clearErrors(), add(file, { filmed }));
      const choices = [button(t("passages.retry"), null, once(retry), ".primary"), button(t("passages.discard"), null, discard)];
      show(blank(icon("alert"), t("passages.failed"), cancelled ? t("passages.cancelled") : error.message, h("div.row", {}, choices)));
      element.querySelector("p").role = "alert";
      if (!element.isConnected) notify(t("passages.held"), { error: true, lasting: true });
    } finally {
      stop();
    }
  }

  return { element, add, isBusy: () => element.hasChildNodes() };
}
