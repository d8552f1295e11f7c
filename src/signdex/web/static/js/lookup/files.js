// Choosing a file, or dropping one anywhere on the page.

import { ApiError } from "../api.js";
import { button } from "../controls.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { state } from "../state.js";
import { t } from "../text.js";

/** Refuses at once what the server would refuse only after the upload. */
export async function checkFile(file, limit = state.overview.upload_bytes) {
  const refusal = (key) => new ApiError({ code: "refused", error: t(key, { name: file.name, limit: limit / 1e6 }) });
  if (file.size > limit) throw refusal("error.tooLarge");
  await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(refusal("error.unreadable")));
}

/** Drops count while the returned element is in the page. With `multiple`, `onfile` gets them all. */
export function filePicker(onfile, { multiple = false } = {}) {
  const input = h("input", { type: "file", hidden: true, multiple });
  const take = (files) => files.length && onfile(multiple ? [...files] : files[0]);
  input.onchange = () => {
    take(input.files);
    input.value = "";
  };
  const target = h("div.drop", { hidden: true }, icon("file"), h("p", {}, t("file.drop")));
  const accepts = () => target.isConnected && !state.covered;
  const onFiles = (type, action) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      target.hidden = !(accepts() && type === "dragover");
      if (accepts()) action?.(event.dataTransfer.files);
    });
  onFiles("dragover");
  onFiles("dragleave");
  onFiles("drop", take);
  return h("div.picker", {}, button(t("file.open"), "file", () => input.click()), input, target);
}
