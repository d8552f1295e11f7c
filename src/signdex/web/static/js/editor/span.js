// The editor's first step: which stretch of the recording is the sign.

import { button } from "../controls.js";
import { fill, h } from "../dom.js";
import { mark } from "../lookup/query.js";
import { nearest } from "../media/frames.js";
import { t } from "../text.js";

export function spanTool({ seek }) {
  const choices = h("div.row");
  const auto = button(t("editor.auto"), "undo", () => mark({ start: null, end: null }), ".quiet");
  let listed = null;
  return {
    controls: [choices, auto],
    overlays: [],
    help: ({ signs }) => (signs.length > 1 ? t("editor.span.several", { count: signs.length }) : t("editor.span.help")),
    show({ signs, span, marks, times }) {
      const choice = ([start, end], index) =>
        button(t("editor.sign", { number: index + 1 }), null, () => {
          mark({ start, end });
          seek(nearest(times, (start + end) / 2));
        });
      if (listed !== (listed = String(signs))) fill(choices, signs.length > 1 && signs.map(choice));
      [...choices.children].forEach((element, index) => {
        element.ariaPressed = String(Boolean(span) && span[0] < signs[index][1] && signs[index][0] < span[1]);
      });
      auto.ariaDisabled = String(marks.start === null && marks.end === null);
    },
  };
}
