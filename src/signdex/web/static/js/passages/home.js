// Recording or opening a passage, beside those that are kept.

import { call } from "../api.js";
import { cameraPanel } from "../camera/panel.js";
import { button, failed, loading } from "../controls.js";
import { fill, h, say } from "../dom.js";
import { filePicker } from "../lookup/files.js";
import { notify } from "../notices.js";
import { state, watch } from "../state.js";
import { language, t } from "../text.js";
import { openDelete, tallyOf } from "./actions.js";
import { adding } from "./adding.js";

const dated = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });

export function passagesHome() {
  let [longest, latest] = [Infinity, null];
  const camera = cameraPanel({ onfilm: (blob) => add(new File([blob], recordingName()), true), longest: () => longest });
  const side = h("section.side", { "aria-label": t("camera.title") }, camera.stage, h("div.sources.row", {}, camera.buttons, filePicker(add)));
  const [limits, list, below] = [h("p.note"), h("ul.kept"), h("div")];
  const added = adding(({ id, name }) => {
    if (element.isConnected) location.hash = `passages/${id}`;
    else notify(t("passages.added", { name }));
  });
  const about = [h("h2", {}, t("passages.title")), h("p.lead", {}, t("passages.lead")), h("p", {}, t("passages.kept")), limits];
  const pane = h("section.welcome", {}, about, h("h3", { tabindex: -1 }, t("passages.list")), list, below);
  const element = h("div.lookup.passages", {}, side, added.element, pane);

  function add(file, filmed = false) {
    if (!filmed && (added.isBusy() || camera.isFilming())) return;
    camera.device.stop();
    added.add(file, filmed);
  }

  function row(passage) {
    const name = passage.name ?? t("passages.damaged");
    const facts = passage.name && `${tallyOf(passage.signs, passage.confirmed)} · ${dated.format(new Date(passage.made))}`;
    const ondeleted = () => refresh().then(() => pane.querySelector("h3").focus());
    const remove = button(t("passage.delete.named", { name }), "remove", () => openDelete({ ...passage, name }, ondeleted), ".quiet.bare");
    return h("li", {}, h("a", { href: `#passages/${passage.id}` }, h("bdi", {}, name), h("span.note", {}, facts)), remove);
  }

  async function refresh() {
    if (!element.isConnected) return;
    const mine = (latest = {});
    fill(limits);
    fill(list);
    fill(below, loading());
    try {
      const answer = await call("GET", ["passages"]);
      if (latest !== mine) return;
      ({ longest } = answer);
      say(limits, t("passages.limits", { length: longest / 60, size: state.overview.upload_bytes / 1e6, name: state.dictionary.name }));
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
