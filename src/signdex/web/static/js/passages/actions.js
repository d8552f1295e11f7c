// What can be done to a whole passage.

import { address, call, unlessGone } from "../api.js";
import { openDialog, openErasing } from "../dialog.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { notify } from "../notices.js";
import { t } from "../text.js";
import { forgetHistory } from "./edits.js";

export const tallyOf = (count, confirmed) => t("passages.tally", { count, confirmed });

export function openDelete({ id, name }, ondeleted) {
  const dialog = openErasing(t("passage.delete"), t("passage.delete.help", { name }), async () => {
    await call("DELETE", ["passages", id]).catch(unlessGone);
    forgetHistory(id);
    notify(t("passage.deleted", { name }));
    dialog.addEventListener("close", ondeleted);
  });
}

export function openExport({ id, name, timed, video }) {
  const stem = name.replace(/\.[^.]*$/, "");
  const link = (kind, parts, suffix = kind) =>
    h("a.button", { href: address("passages", id, parts), download: `${stem}.${suffix}` }, icon("download"), t(`passage.export.${kind}`));
  // ELAN and subtitles need seconds.
  const formats = [...(timed ? ["eaf", "vtt"] : []), "csv", "json"].map((format) => link(format, ["export", format]));
  const help = video && h("p.note", {}, t("passage.export.help", { name }));
  openDialog("form", t("passage.export"), h("div.exports", {}, formats, video && link("video", "video", "mp4"), help));
}
