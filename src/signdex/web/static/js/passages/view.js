// The view for continuous signing: the list of passages, or one of them at `#passages/ID`.

import { call } from "../api.js";
import { blank, spinner } from "../controls.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../text.js";
import { passageEditor } from "./editor.js";
import { passagesHome } from "./home.js";

export function passagesView() {
  const element = h("div");
  const home = passagesHome();
  let [editor, opening] = [null, null];

  async function open(id) {
    const { signal } = (opening = new AbortController());
    fill(element, h("div.blank", {}, spinner()));
    try {
      editor = passageEditor(await call("GET", ["passages", id], { signal }));
      fill(element, editor.element);
      editor.enter();
    } catch (error) {
      if (signal.aborted) return;
      fill(element, blank(icon("alert"), t("passage.unopened"), error.message, h("a", { href: "#passages" }, t("passage.back"))));
      if (!error.code) reportError(error);
    }
  }

  return {
    element,
    enter(id) {
      if (id) return open(id);
      fill(element, home.element);
      home.enter();
    },
    leave() {
      opening?.abort();
      (editor ?? home).leave();
      editor = null;
    },
  };
}
