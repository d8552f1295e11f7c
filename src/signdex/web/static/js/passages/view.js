// The view for continuous signing: the list of passages, one of them at `#passages/ID`, or a concordance.

import { call } from "../api.js";
import { blank, spinner } from "../controls.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../text.js";
import { CONCORDANCE, concordanceView } from "./concordance.js";
import { passageEditor } from "./editor.js";
import { passagesHome } from "./home.js";
import { sent } from "./outbox.js";

export function passagesView() {
  const element = h("div");
  const home = passagesHome();
  let [shown, opening] = [null, null];

  function show(view) {
    fill(element, (shown = view).element);
    view.enter();
  }

  async function open(id) {
    const { signal } = (opening = new AbortController());
    fill(element, h("div.blank", {}, spinner()));
    try {
      await sent();
      show(passageEditor(await call("GET", ["passages", id], { signal })));
    } catch (error) {
      if (signal.aborted) return;
      fill(element, blank(icon("alert"), t("passage.unopened"), error.message, h("a", { href: "#passages" }, t("passage.back"))));
      if (!error.code) reportError(error);
    }
  }

  return {
    element,
    enter(part) {
      if (!part) show(home);
      else if (part.startsWith(CONCORDANCE)) show(concordanceView(new URLSearchParams(part).get("sign")));
      else open(part);
    },
    leave() {
      opening?.abort();
      shown?.leave();
      shown = null;
    },
  };
}
