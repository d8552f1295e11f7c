// Modal dialogs.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { clearErrors, notices, notify } from "./notices.js";
import { update } from "./state.js";
import { t } from "./text.js";

let opened = 0;

/** Returns the open <dialog>, whose `.heading` can be refilled. */
export function openDialog(kind, title, ...content) {
  const heading = h("h2", { id: `dialog-${++opened}`, tabindex: -1, autofocus: true }, title);
  const dialog = h(`dialog.${kind}`, { "aria-labelledby": heading.id, closedby: "any" });
  dialog.append(h("div.top", {}, heading, button(t("close"), "close", () => dialog.close(), ".quiet.bare")), ...content);
  dialog.heading = heading;
  dialog.addEventListener("close", () => {
    dialog.remove();
    settle();
  });
  document.body.append(dialog);
  notices.replaceChildren();
  dialog.showModal();
  settle();
  return dialog;
}

/** Everything outside the top dialog is inert, so notices move into it. */
function settle() {
  const top = [...document.querySelectorAll("dialog[open]")].at(-1);
  if (notices.parentElement !== document.body) clearErrors();
  (top ?? document.body).append(notices);
  update({ covered: Boolean(top) });
}

/** A dialog that closes once `submit` has succeeded, and otherwise says what was wrong. */
export function openForm(title, fields, action, submit) {
  const fault = h("p.fault", { role: "alert" });
  const confirm = h("button.button.primary", {}, action);
  const cancel = button(t("cancel"), null, () => dialog.close());
  async function onsubmit(event) {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    fault.textContent = "";
    try {
      await submit();
      dialog.close();
    } catch (error) {
      if (dialog.open) fault.textContent = error.message;
      else notify(error.message, { error: true });
    }
    form.ariaBusy = "false";
  }
  const form = h("form", { onsubmit }, fields, fault, h("div.row.end", {}, cancel, confirm));
  const dialog = openDialog("form", title, form);
  (form.querySelector("input") ?? cancel).focus();
  form.querySelector("input")?.select();
  return dialog;
}

/** Asks before something is erased. Cancel has the focus. */
export function openErasing(action, help, erase) {
  const dialog = openForm(action, h("p", {}, help), action, erase);
  dialog.classList.add("erasing");
  return dialog;
}
