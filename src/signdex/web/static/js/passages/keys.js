// Working by keyboard, wherever the focus is in a view, and telling people how.

import { h } from "../dom.js";
import { state } from "../state.js";
import { t } from "../text.js";

/** Only these go on acting while they are held down. */
const REPEATING = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

/** Whether the control that has the focus has a use of its own for this key. */
function isTaken({ target, key }) {
  if (target.matches("input:not([type=radio]), select")) return true;
  if (target.matches("input")) return REPEATING.includes(key);
  return ["Enter", " "].includes(key) && target.matches("a, button:not(.sign)");
}

/**
 * `actions` go by `event.key`, with "Undo" for Ctrl+Z and "Text" for any other character.
 * After a click in `element`, `refocus()` takes the focus off the button, so that Enter is ours again.
 * Returns a function that stops it.
 */
export function listenForKeys(element, actions, refocus) {
  function onkeydown(event) {
    const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
    if (event.defaultPrevented || state.covered || isTaken(event)) return;
    const commands = (ctrlKey || metaKey || altKey) && !event.getModifierState("AltGraph");
    const isZ = /^[a-z]$/i.test(key) ? key.toLowerCase() === "z" : event.code === "KeyZ";
    const action = commands ? isZ && !shiftKey && !altKey && actions.Undo : actions[key];
    if (action) {
      event.preventDefault();
      if (!event.repeat || REPEATING.includes(key)) action();
    } else if (!commands && ([...key].length === 1 || ["Dead", "Process"].includes(key))) actions.Text?.();
  }
  const control = new AbortController();
  const onclick = ({ detail }) => detail && document.activeElement.matches("button") && !state.covered && refocus();
  addEventListener("keydown", onkeydown, control);
  element.addEventListener("click", onclick, control);
  return () => control.abort();
}

/** Each of `names` has its key in `keys.NAME`, and what that does in `keys.NAME.does`. */
export const keyList = (names) =>
  h("ul.keys.note", { "aria-label": t("keys") }, names.map((name) => h("li", {}, h("kbd", {}, t(`keys.${name}`)), t(`keys.${name}.does`))));
