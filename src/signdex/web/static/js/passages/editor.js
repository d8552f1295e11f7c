// One passage: its player, its signs on a timeline, and the chosen sign beside its candidates.

import { button, relabel } from "../controls.js";
import { h, say } from "../dom.js";
import { icon } from "../icons.js";
import { announce, notify } from "../notices.js";
import { speedChoice } from "../signs/compare.js";
import { state } from "../state.js";
import { moment, sentence, t } from "../text.js";
import { openDelete, openExport, tallyOf } from "./actions.js";
import { signEdits } from "./edits.js";
import { signInspector } from "./inspector.js";
import { signLane } from "./lane.js";
import { passagePlayer, secondOf } from "./player.js";

/** Seconds by which playing can overshoot the end of a sign. */
const NEAR = 0.2;

export function passageEditor(passage) {
  let chosen = null; // an id
  const speeds = { sign: 0.5, passage: 1 };
  const mode = () => (chosen ? "sign" : "passage");
  const edits = signEdits(passage, show);
  const player = passagePlayer(passage, showTime);
  const onspan = ([start, end]) => edits.put(chosen, { start, end });
  const lane = signLane(passage, { onseek, onspan, onchoose: choose, onremove: remove });
  const inspector = signInspector(passage, edits, { onchoose: choose, onremove: (id) => (remove(id), lane.focus()), speed: () => (player.playing ? speeds.sign : 0) });

  const [heading, facts, time] = [h("h2", { tabindex: -1, dir: "auto" }, passage.name), h("p.note"), h("span.clock")];
  const toggle = button("", null, togglePlaying, ".bare");
  const speed = speedChoice((one) => (player.speed = speeds[mode()] = one));
  const playAll = button(t("passage.play"), null, () => (choose(null), player.seek(passage.whole[0]), player.play()), ".all");
  const undo = button(t("undo"), "undo", () => (flush(), edits.mayUndo() && choose(edits.undo())), ".quiet.brief");
  const key = (kind, label) => h("span.key", {}, h("span.swatch", { "data-kind": kind }), t(label));
  const element = h(
    "div.passage",
    {},
    h(
      "div.heading",
      {},
      h("a.button.quiet.bare", { href: "#passages", title: t("passage.back") }, icon("previous"), h("span", {}, t("passage.back"))),
      h("div.which", {}, heading, facts),
      undo,
      button(t("passage.export"), "download", () => (flush(), edits.settled().then(() => openExport(passage))), ".brief"),
      button(t("passage.delete"), "remove", () => openDelete(passage, () => (location.hash = "passages")), ".quiet.bare.danger"),
    ),
    passage.warnings.length > 0 && h("p.remarks", {}, passage.warnings.map(sentence).join(" ")),
    player.element,
    h("div.row.playing", {}, toggle, speed, playAll, time, h("div.row.arranging", {}, button(t("passage.add"), "plus", add, ".brief"), lane.zoomers)),
    lane.element,
    inspector.element,
    h(
      "div.row.legend.note",
      {},
      key("found", "passage.key.found"),
      key("confirmed", "passage.key.confirmed"),
      key("unknown", "passage.unknown"),
      passage.untracked.length > 0 && key("untracked", "passage.untracked"),
      h("p", {}, t("passages.kept")),
    ),
  );

  function flush() {
    lane.flush();
    inspector.flush();
  }

  function choose(id) {
    flush();
    chosen = id;
    show();
    const sign = edits.find(chosen);
    if (!sign) return;
    player.seek(sign.start);
    player.playing = !state.paused;
    lane.reveal(sign.start, sign.end);
  }

  /** With the playhead moved away from the chosen sign, the passage plays on from there. */
  function togglePlaying() {
    if (player.playing) return (player.playing = false);
    const [sign, near] = [edits.find(chosen), NEAR * secondOf(passage)];
    if (sign && (player.time() < sign.start - near || player.time() > sign.end + near)) choose(null);
    player.play();
  }

  function onseek(to) {
    player.playing = false;
    player.seek(to);
  }

  function add() {
    flush();
    const id = edits.add(player.time(), secondOf(passage));
    if (!id) return notify(t("passage.add.full"), { error: true });
    choose(id);
    inspector.focus();
  }

  function remove(id) {
    flush();
    const at = edits.signs.indexOf(edits.find(id));
    const neighbour = edits.signs[at + 1] ?? edits.signs[at - 1];
    player.playing = false;
    edits.remove(id);
    choose(neighbour?.id);
    announce(t("passage.removed"));
  }

  function show() {
    const sign = edits.find(chosen);
    chosen = sign?.id;
    player.loop = sign && [sign.start, sign.end];
    speed.choose((player.speed = speeds[mode()]));
    lane.show(edits.signs, sign, sign && edits.roomOf(sign));
    inspector.show(sign);
    undo.ariaDisabled = String(!edits.mayUndo());
    element.ariaBusy = String(edits.isSaving());
    const source = t(passage.dictionary_key ? "passage.source" : "passage.source.gone", { name: passage.dictionary });
    say(facts, `${tallyOf(edits.signs.length, edits.signs.filter(({ confirmed }) => confirmed).length)} · ${source}`);
  }

  function showTime() {
    const name = player.playing ? "pause" : "play";
    relabel(toggle, t(name), name);
    say(time, moment(player.time(), passage.timed));
    lane.showTime(player.time(), player.playing && !chosen);
  }

  function onunload(event) {
    flush();
    if (edits.isSaving()) event.preventDefault();
  }

  return {
    element,
    enter() {
      show();
      player.start();
      heading.focus();
      addEventListener("beforeunload", onunload);
    },
    leave() {
      flush();
      removeEventListener("beforeunload", onunload);
    },
  };
}
