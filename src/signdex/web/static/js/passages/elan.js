// Opening an ELAN file: choosing the tier to work on, and the recording that goes with it.

import { ApiError, call } from "../api.js";
import { button, field, options } from "../controls.js";
import { openForm } from "../dialog.js";
import { h, say } from "../dom.js";
import { checkFile } from "../lookup/files.js";
import { t } from "../text.js";

export const isElan = ({ name }) => /\.eaf$/i.test(name);

/** `recordings` are the files that came with it. Calls `onchosen(recording, {elan, tier})`. */
export async function openElan(file, recordings, onchosen) {
  await checkFile(file);
  const { id, tiers, media } = await call("POST", ["passages", "elan"], { search: { name: file.name }, body: file });
  let recording = recordings.find(({ name }) => media.includes(name)) ?? recordings[0];
  const tier = h("select", {}, options(tiers.map(({ name, annotations }) => [name, t("elan.tier.option", { name, count: annotations })])));
  const input = h("input", { type: "file", hidden: true, onchange: () => ((recording = input.files[0] ?? recording), showRecording()) });
  const which = h("p.which", { role: "status", dir: "auto" });
  const showRecording = () => say(which, recording?.name ?? (media.length ? t("elan.links", { names: media.join(", ") }) : t("elan.links.none")));
  showRecording();
  const fields = [field(t("elan.tier"), tier), h("div.row", {}, button(t("elan.video"), "file", () => input.click()), which, input), h("p.note", {}, t("elan.help"))];
  openForm(file.name, fields, t("elan.open"), () => {
    if (!recording) throw new ApiError({ code: "refused", error: t("elan.video.missing") });
    onchosen(recording, { elan: id, tier: tier.value });
  });
  tier.focus();
}
