// Recording or opening a passage, beside those that are kept.

import { call } from "../api.js";
import { cameraPanel } from "../camera/panel.js";
import { button, failed, loading } from "../controls.js";
import { fill, h, say } from "../dom.js";
import { icon } from "../icons.js";
import { filePicker } from "../lookup/files.js";
import { attempt, clearErrors, notify } from "../notices.js";
import { state, watch } from "../state.js";
import { language, t } from "../text.js";
import { openDelete, tallyOf } from "./actions.js";
import { adding } from "./adding.js";
import { concordanceOf } from "./concordance.js";
import { isElan, openElan } from "./elan.js";
import { sent } from "./outbox.js";

/** Seconds. A take is held in memory until it is added. */
const LONGEST_TAKE = 600;
const dated = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });

export function passagesHome() {
  let [mostBytes, latest] = [Infinity, null];
  const camera = cameraPanel({ onfilm, longest: () => LONGEST_TAKE });
  const side = h("section.side", { "aria-label": t("camera.title") }, camera.stage, h("div.sources.row", {}, camera.buttons, filePicker(onfiles, { multiple: true })));
  const [limits, list, below] = [h("p.note"), h("ul.kept"), h("div")];
  const added = adding(({ id, name }) => {
    if (element.isConnected) location.hash = `passages/${id}`;
    else notify(t("passages.added", { name }), { lasting: true });
  }, () => mostBytes);
  const about = [h("h2", {}, t("passages.title")), h("p.lead", {}, t("passages.lead")), h("p", {}, t("passages.kept")), limits];
  const concordance = h("a.button", { href: concordanceOf(""), hidden: true }, icon("search"), t("concordance.title"));
  const pane = h("section.welcome", {}, about, h("div.row.listing", {}, h("h3", { tabindex: -1 }, t("passages.list")), concordance), list, below);
  const element = h("div.lookup.passages", {}, side, added.element, pane);

  function onfilm(blob, wasFinished) {
    camera.device.stop();
    if (!wasFinished) notify(t("passages.stopped"), { lasting: true });
    added.add(new File([blob], recordingName()), { filmed: true });
  }

  function onfiles(files) {
    if (added.isBusy() || camera.isFilming()) return;
    camera.device.stop();
    clearErrors();
    const [elan, recordings] = [files.filter(isElan), files.filter((file) => !isElan(file))];
    if (elan.length === 1) attempt(() => openElan(elan[0], recordings, (recording, tier) => added.add(recording, { tier })));
    else if (files.length === 1) added.add(files[0]);
    else notify(t("passages.several"), { error: true });
  }

  function row(passage) {
    const name = passage.name ?? t("passages.damaged");
    const facts = passage.name && [tallyOf(passage.signs, passage.confirmed), passage.tier && t("passage.tier", passage), dated.format(new Date(passage.made))];
    const ondeleted = () => refresh().then(() => pane.querySelector("h3").focus());
    const remove = button(t("passage.delete.named", { name }), "remove", () => openDelete({ ...passage, name }, ondeleted), ".quiet.bare");
    return h("li", {}, h("a", { href: `#passages/${passage.id}` }, h("bdi", {}, name), h("span.note", {}, facts?.filter(Boolean).join(" · "))), remove);
  }

  async function refresh() {
    if (!element.isConnected) return;
    const mine = (latest = {});
    fill(limits);
    fill(list);
    fill(below, loading());
    try {
      await sent();
      const answer = await call("GET", ["passages"]);
      if (latest !== mine) return;
      mostBytes = answer.upload_bytes;
      concordance.hidden = !answer.passages.length;
      say(limits, t("passages.limits", { length: answer.longest / 60, size: mostBytes / 1e9, name: state.dictionary.name }));
      fill(list, answer.passages.map(row));
      fill(below, h("p.note", {}, answer.passages.length ? t("own.folder", answer) : t("passages.none")));
    } catch (error) {
      if (latest === mine) fill(below, failed(error, refresh));
      if (!error.code) reportError(error);
    }
  }

  watch(["dictionary"], refresh);
  addEventListener("beforeunload", (event) => (added.isBusy() || camera.isFilming()) && event.preventDefault());
  return { element, enter: refresh, leave: () => camera.device.stop() };
}

/** It ends in .mp4 whatever the browser films in, since that is how its video is exported. */
function recordingName() {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return `${t("passages.recording", { time: local.toISOString().slice(0, 19).replace("T", " ").replaceAll(":", ".") })}.mp4`;
}
