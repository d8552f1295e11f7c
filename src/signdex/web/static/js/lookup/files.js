// Choosing a file, or dropping one anywhere on the page.

import { ApiError } from "../api.js";
import { button } from "../controls.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { state } from "../state.js";
import { t } from "../text.js";

/** Refuses at once what the server would refuse only after the upload. */
export async function checkFile(file) {
  const limit = state.overview.upload_bytes;
  const refusal = (key) => new ApiError({ code: "refused", error: t(key, { name: file.name, limit: limit / 1e6 }) });
  if (file.size > limit) throw refusal("error.tooLarge");
  await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(refusal("error.unreadable")));
}

/** Drops count while the returned element is in the page. */
export function filePicker(onfile) {
  const input = h("input", { type: "file", hidden: true });
  input.onchange = () => {
    if (input.files.length) onfile(input.files[0]);
    input.value = "";
  };
  const target = h("div.drop", { hidden: true }, icon("file"), h("p", {}, t("file.drop")));
  const accepts = () => target.isConnected && !state.covered;
  const onFiles = (type, action) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      target.hidden = !(accepts() && type === "dragover");
      if (accepts()) action?.(event.dataTransfer.files[0]);
    });
  onFiles("dragover");
  onFiles("dragleave");
  onFiles("drop", (file) => file && onfile(file));
  return h("div.picker", {}, button(t("file.open"), "file", () => input.click()), input, target);
}
