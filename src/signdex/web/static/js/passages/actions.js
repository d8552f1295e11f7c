// What can be done to a whole passage, and where someone was in it.

import { address, call, request, unlessGone } from "../api.js";
import { openDialog, openErasing } from "../dialog.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { attempt, notify } from "../notices.js";
import { t } from "../text.js";
import { forgetHistory } from "./edits.js";

export const tallyOf = (count, confirmed) => t("passages.tally", { count, confirmed });

export const backLink = () => h("a.button.quiet.bare", { href: "#passages", title: t("passage.back") }, icon("previous"), h("span", {}, t("passage.back")));

/** A place is `{sign, time, zoom}`. It is kept by the browser, so it is there the next day too. */
const placeKey = (id) => `place:${id}`;
export const placeIn = (id) => JSON.parse(localStorage.getItem(placeKey(id))) ?? {};
export const rememberPlace = (id, place) => localStorage.setItem(placeKey(id), JSON.stringify({ ...placeIn(id), ...place }));

export function openDelete(passage, ondeleted) {
  const { id, name } = passage;
  const dialog = openErasing(t("passage.delete"), t("passage.delete.help", { name }), async () => {
    await call("DELETE", ["passages", id]).catch(unlessGone);
    passage.deleted = true;
    forgetHistory(id);
    localStorage.removeItem(placeKey(id));
    notify(t("passage.deleted", { name }));
    dialog.addEventListener("close", ondeleted);
  });
}

export function openExport({ id, name, timed, video, elan }) {
  const link = (label, parts, download = true) => h("a.button", { href: address("passages", id, parts), download }, icon("download"), label);
  const format = (suffix) => link(t(`passage.export.${suffix}`), ["export", suffix]);
  const copy = elan && link(t("passage.export.copy", elan), ["export", "eaf"]);
  const film = `${name.replace(/\.[^.]*$/, "")}.mp4`;
  const help = elan ? t("passage.export.copy.help", elan) : video && t("passage.export.help", { name: film });
  // ELAN and subtitles need seconds.
  const formats = [timed && [copy || format("eaf"), format("vtt")], format("csv"), format("json")];
  openDialog("form", t("passage.export"), h("div.exports", {}, formats, video && link(t("passage.export.video"), "video", film), help && h("p.note", {}, help)));
  // A browser does not say why a download has failed.
  if (elan) attempt(() => request("GET", ["passages", id, "export", "eaf"]));
}
