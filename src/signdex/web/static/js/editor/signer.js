// Choosing whom to follow, by a click on them.

import { button } from "../controls.js";
import { h } from "../dom.js";
import { t } from "../text.js";

export function signerTool({ query, view, retrack, next }) {
  const follow = async (person) => (await retrack("signer", () => ({ person }))) && next();
  const anywhere = h("div.anywhere", { onclick: (event) => follow(view.pointAt(event)) });
  const people = query.people.map(([left, top, right, bottom], index) => {
    const face = [(left + right) / 2, top + (bottom - top) / 4];
    return h("button.box.person", { onclick: () => follow(face) }, h("span.tag", {}, t("editor.person", { number: index + 1 })));
  });
  const count = people.length;
  return {
    controls: ["left", "right"].map((side) => button(t(`editor.person.${side}`), null, () => follow(side))),
    overlays: [anywhere, people],
    wholePicture: true,
    help: () => t(query.boxes ? (count > 1 ? "editor.signer.several" : "editor.signer.help") : "editor.signer.sides", { count }),
    show(_, index) {
      people.forEach((person, number) => {
        view.cover(person, query.people[number]).hidden = index !== query.people_frame;
      });
    },
  };
}
