// One passage: its player, its signs on a timeline, and the chosen sign beside its candidates.

import { button, once, relabel } from "../controls.js";
import { fill, h, say } from "../dom.js";
import { icon } from "../icons.js";
import { announce, attempt, notify } from "../notices.js";
import { speedChoice } from "../signs/compare.js";
import { state, watch } from "../state.js";
import { sentence, t } from "../text.js";
import { backLink, openDelete, openExport, placeIn, rememberPlace, tallyOf } from "./actions.js";
import { signEdits } from "./edits.js";
import { signInspector } from "./inspector.js";
import { keyList, listenForKeys } from "./keys.js";
import { signLane } from "./lane.js";
import { passagePlayer, secondOf, stamp } from "./player.js";
import { teach } from "./teaching.js";

/** Seconds by which playing can overshoot the end of a sign. */
const NEAR = 0.2;
const SHOWN_KEYS = ["confirm", "pick", "type", "play", "step", "unconfirmed", "unconfirm", "split", "join", "remove", "undo"];

export function passageEditor(passage) {
  let chosen = null; // an id
  const speeds = { sign: 0.5, passage: 1 };
  const mode = () => (chosen ? "sign" : "passage");
  const edits = signEdits(passage, show);
  const player = passagePlayer(passage, showTime);
  const lane = signLane(passage, { onseek, onspan: (span) => chosen && edits.move(chosen, ...span), onchoose: choose });

  /** A command for the chosen sign, once what is half done to it has been kept. */
  const onChosen = (action) => (...values) => (flush(), chosen && action(edits.find(chosen), ...values));
  const step = (by) => () => go(chosen ? edits.beside(edits.find(chosen), by) : signFromPlayhead());
  const commands = {
    refocus: lane.focus,
    previous: step(-1),
    next: step(1),
    start: () => go(edits.signs.find(({ confirmed }) => !confirmed) ?? edits.signs[0]),
    confirm: () => (chosen ? (lane.flush(), inspector.confirm() && commands.next()) : commands.start()),
    take: onChosen(({ id, candidates }, index) => {
      const { gloss, variant } = candidates[index] ?? {};
      if (gloss) edits.put(id, { gloss, variant, confirmed: true });
      return Boolean(gloss);
    }),
    unconfirm: onChosen(({ id }) => edits.put(id, { confirmed: false })),
    split: onChosen((sign) => {
      if (edits.split(sign, player.playing ? sign.start : player.time(), secondOf(passage))) choose(sign.id);
      else notify(t("passage.split.short"), { error: true });
    }),
    join: onChosen((sign) => edits.beside(sign, 1) && (edits.join(sign, edits.beside(sign, 1)), choose(sign.id))),
    remove: onChosen((sign) => {
      const neighbour = edits.beside(sign, 1) ?? edits.beside(sign, -1);
      player.playing = false;
      edits.remove(sign.id);
      go(neighbour);
      announce(t("passage.removed"));
    }),
    undo: () => (flush(), edits.mayUndo() && choose(edits.undo())),
  };
  const inspector = signInspector(passage, edits, commands, () => (player.playing ? speeds.sign : 0));
  const keys = {
    ...Object.fromEntries([1, 2, 3, 4, 5].map((digit) => [digit, () => commands.take(digit - 1) && commands.next()])),
    Enter: commands.confirm,
    Text: () => chosen && inspector.focus(),
    " ": togglePlaying,
    ArrowLeft: commands.previous,
    ArrowRight: commands.next,
    Home: () => go(edits.signs[0]),
    End: () => go(edits.signs.at(-1)),
    ".": nextUnconfirmed,
    "-": commands.unconfirm,
    "/": commands.split,
    "+": commands.join,
    "=": commands.join,
    Delete: commands.remove,
    Backspace: commands.remove,
    Undo: commands.undo,
  };

  const [heading, facts, time] = [h("h2", { tabindex: -1, dir: "auto" }, passage.name), h("p.note"), h("span.clock")];
  const waiting = h("p.waiting", { role: "status" });
  const toggle = button("", null, togglePlaying, ".bare");
  const speed = speedChoice((one) => (player.speed = speeds[mode()] = one));
  const playAll = button(t("passage.play"), null, () => (choose(null), player.seek(passage.whole[0]), player.play()), ".all");
  const undo = button(t("undo"), "undo", commands.undo, ".quiet.brief");
  /** An action on the passage as the server has it. */
  const whenSaved = (action) => once(() => (flush(), edits.settled().then(() => element.isConnected && action())));
  const key = (kind, label) => h("span.key", {}, h("span.swatch", { "data-kind": kind }), t(label));
  const legend = [key("found", "passage.key.found"), key("confirmed", "passage.key.confirmed"), key("unknown", "passage.unknown")];
  const element = h(
    "div.passage",
    {},
    h(
      "div.heading",
      {},
      backLink(),
      h("div.which", {}, heading, facts),
      undo,
      button(t("passage.teach"), "save", whenSaved(() => teach(passage, edits)), ".brief"),
      button(t("passage.export"), "download", whenSaved(() => openExport(passage)), ".brief"),
      button(t("passage.delete"), "remove", whenSaved(() => openDelete(passage, () => (location.hash = "passages"))), ".quiet.bare.danger"),
    ),
    h("div.cautions", {}, waiting, passage.warnings.length > 0 && h("p.remarks", {}, passage.warnings.map(sentence).join(" "))),
    player.element,
    h(
      "div.row.playing",
      {},
      [toggle, speed, playAll, time],
      h("div.row.legend.note", {}, legend, passage.untracked.length > 0 && key("untracked", "passage.untracked")),
      h("div.row.arranging", {}, button(t("passage.add"), "plus", once(add), ".brief"), lane.zoomers),
    ),
    lane.element,
    inspector.element,
    keyList(SHOWN_KEYS),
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
    keepPlace();
  }

  /** With no sign it stays where it is. Previous and Next keep the focus, to be pressed again. */
  function go(sign) {
    if (sign) choose(sign.id);
    if (!document.activeElement.matches(".chosen-sign .bare:not(.quiet)")) lane.focus();
  }

  const signFromPlayhead = () => edits.signs.find(({ end }) => end > player.time());

  function nextUnconfirmed() {
    flush();
    const after = edits.find(chosen)?.start ?? -Infinity;
    const left = edits.signs.filter(({ confirmed }) => !confirmed);
    if (left.length) go(left.find(({ start }) => start > after) ?? left[0]);
    else notify(t("passage.done"));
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

  function show() {
    const sign = edits.find(chosen);
    chosen = sign?.id;
    player.loop = sign && [sign.start, sign.end];
    speed.choose((player.speed = speeds[mode()]));
    lane.show(edits.signs, sign, sign && edits.roomOf(sign));
    inspector.show(sign);
    undo.ariaDisabled = String(!edits.mayUndo());
    element.ariaBusy = String(edits.unsaved() > 0);
    fill(waiting, !state.online && edits.unsaved() > 0 && [icon("alert"), t("passage.waiting", { count: edits.unsaved() })]);
    const source = t(passage.dictionary_key ? "passage.source" : "passage.source.gone", { name: passage.dictionary });
    const tier = passage.elan && t("passage.tier", passage.elan);
    const tally = tallyOf(edits.signs.length, edits.signs.filter(({ confirmed }) => confirmed).length);
    say(facts, [tally, tier, source].filter(Boolean).join(" · "));
  }

  function showTime() {
    const name = player.playing ? "pause" : "play";
    relabel(toggle, t(name), name);
    say(time, stamp(player.time(), passage.timed));
    lane.showTime(player.time(), player.playing && !chosen);
  }

  const keepPlace = () => rememberPlace(passage.id, { sign: chosen, time: player.time(), zoom: lane.zoom() });

  function onunload(event) {
    flush();
    keepPlace();
    if (edits.unsaved()) event.preventDefault();
  }

  let stops = [];
  return {
    element,
    enter() {
      const { sign, time = passage.whole[0], zoom } = placeIn(passage.id);
      const control = new AbortController();
      stops = [watch(["online"], show), listenForKeys(element, keys, lane.focus), edits.stop, () => control.abort()];
      addEventListener("beforeunload", onunload, control);
      // Another tab may have changed it meanwhile.
      document.addEventListener("visibilitychange", () => (document.hidden ? keepPlace() : attempt(edits.refresh)), control);
      lane.setZoom(zoom);
      player.seek(time);
      lane.reveal(time, time);
      player.start();
      if (edits.find(sign)) go(edits.find(sign));
      else heading.focus();
    },
    leave() {
      flush();
      if (!passage.deleted) keepPlace();
      for (const stop of stops) stop();
    },
  };
}
