// Messages at the foot of the page, or of the open dialog.

import { button } from "./controls.js";
import { fill, h, say } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./text.js";

const FADES_AFTER = 6000;

export const notices = h("div.notices", { role: "status" });
export const announcer = h("div.unseen", { role: "status" });

/** Errors stay until they are dismissed or replaced. Only another `lasting` notice replaces one of those. */
export function notify(text, { error = false, lasting = false } = {}) {
  const dismiss = () => notice.remove();
  const notice = h(
    `div.notice${error ? ".error" : ""}${lasting ? ".lasting" : ""}`,
    { role: error && "alert" },
    icon(error ? "alert" : "check"),
    h("p", {}, text),
    button(t("dismiss"), "close", dismiss, ".quiet.bare"),
  );
  fill(notices, !lasting && notices.querySelector(".lasting"), notice);
  if (!error && !lasting) setTimeout(dismiss, FADES_AFTER);
}

export const clearErrors = () => notices.querySelectorAll(".error").forEach((notice) => notice.remove());

/** For screen readers: what the eye has been shown some other way. */
export const announce = (text) => say(announcer, text);

/** Runs `action`, and says so if it fails. A lost server has a banner of its own. */
export async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    if (error.name === "AbortError" || (error.code === "offline" && !notices.closest("dialog"))) return;
    notify(error.message, { error: true });
    if (!error.code) reportError(error);
  }
}
