// Every likely token of one sign in the passages, looping side by side, to accept or reject.

import { call } from "../api.js";
import { blank, button, failed, loading, once, relabel, textInput } from "../controls.js";
import { clamp, fill, h, say } from "../dom.js";
import { icon } from "../icons.js";
import { announce } from "../notices.js";
import { speedChoice } from "../signs/compare.js";
import { state } from "../state.js";
import { labelOf, percent, t } from "../text.js";
import { backLink, rememberPlace } from "./actions.js";
import { changeOf, reversed } from "./edits.js";
import { keyList, listenForKeys } from "./keys.js";
import { onSent, send, sent } from "./outbox.js";
import { passagePlayer, stamp } from "./player.js";

/** How many play at once. */
const PAGE = 12;
export const CONCORDANCE = "sign=";
export const concordanceOf = (word) => `#passages/${CONCORDANCE}${encodeURIComponent(word)}`;

function verdictOn({ sign, reading }) {
  if (sign.rejected.includes(labelOf(reading))) return "rejected";
  return sign.confirmed ? "accepted" : "open";
}

/** The sign as it is once someone has said that it is `reading`, or that it is not. */
function judged({ sign, reading }, accepts) {
  const label = labelOf(reading);
  const others = sign.rejected.filter((one) => one !== label);
  if (accepts) return { ...sign, gloss: reading.gloss, variant: reading.variant, confirmed: true, rejected: others };
  return { ...sign, ...(labelOf(sign) === label && { gloss: null, variant: "", confirmed: false }), rejected: [...others, label] };
}

export function concordanceView(word) {
  let [tokens, at, page, cards, playing, speed] = [[], 0, null, [], !state.paused, 0.5];
  const history = [];
  const input = textInput(word, { type: "search", maxlength: 200, "aria-label": t("own.gloss"), placeholder: t("own.gloss") });
  const onsubmit = (event) => (event.preventDefault(), (location.hash = concordanceOf(input.value.trim())));
  const [facts, below, grid] = [h("p.note"), h("div"), h("ol.tokens")];
  const pagers = [-1, 1].map((by) => button(t(by < 0 ? "concordance.previous" : "concordance.next"), by < 0 ? "previous" : "next", () => go((page + by) * PAGE), ".bare"));
  const undoer = button(t("undo"), "undo", undo, ".quiet.brief");
  const speeds = speedChoice((one) => ((speed = one), play())).choose(speed);
  const toggle = button("", null, togglePlaying, ".bare");
  const tools = h("div.row.playing", { hidden: true }, toggle, speeds, h("div.row.arranging", {}, undoer, pagers));
  const keys = Object.assign(keyList(["accept", "reject", "step", "play", "undo"]), { hidden: true });
  const finder = h("form.row", { onsubmit, role: "search" }, input, h("button.button", {}, icon("search"), t("concordance.find")));
  const heading = h("div.heading", {}, backLink(), h("div.which", {}, h("h2", {}, t("concordance.title")), facts), finder);
  const element = h("div.concordance", {}, heading, tools, grid, below, keys);

  function card(token, index) {
    const { passage: id, sign, reading } = token;
    const player = passagePlayer({ ...token, id, whole: [sign.start, sign.end] }, () => {});
    player.loop = [sign.start, sign.end];
    player.seek(state.paused ? (sign.start + sign.end) / 2 : sign.start);
    const where = t("concordance.where", { name: token.name, time: stamp(sign.start, token.timed) });
    const link = h("a.note", { href: `#passages/${id}`, dir: "auto", title: where, onclick: () => rememberPlace(id, { sign: sign.id }) }, where);
    const choices = [true, false].map((accepts) =>
      button(t(accepts ? "concordance.accept" : "concordance.reject"), accepts ? "check" : "close", once(() => ((at = index), judge(accepts))), ".bare"),
    );
    const [name, score] = [h("bdi.gloss", {}, labelOf(reading)), h("span.score.which", {}, reading.score > 0 && percent(reading.score))];
    const item = h("li.token", { "aria-label": `${labelOf(reading)}, ${where}` }, player.element, name, h("div.row", {}, score, choices), link);
    item.onfocus = () => ((at = index), show());
    return { token, item, player, choices };
  }

  function show() {
    if (page !== Math.floor(at / PAGE)) {
      page = Math.floor(at / PAGE);
      cards = tokens.slice(page * PAGE, (page + 1) * PAGE).map((token, index) => card(token, page * PAGE + index));
      fill(grid, cards.map(({ item }) => item));
      for (const { player } of cards) player.start();
      play();
    }
    for (const { token, item, choices } of cards) {
      const verdict = (item.dataset.verdict = verdictOn(token));
      item.tabIndex = token === tokens[at] ? 0 : -1;
      ["accepted", "rejected"].forEach((one, which) => (choices[which].ariaPressed = String(verdict === one)));
    }
    [page === 0, (page + 1) * PAGE >= tokens.length].forEach((ends, which) => (pagers[which].ariaDisabled = String(ends)));
    undoer.ariaDisabled = String(!history.length);
    const tally = (verdict) => tokens.filter((token) => verdictOn(token) === verdict).length;
    say(facts, t("concordance.tally", { count: tokens.length, accepted: tally("accepted"), rejected: tally("rejected") }));
  }

  function play() {
    for (const { player } of cards) Object.assign(player, { playing, speed });
    const name = playing ? "pause" : "play";
    relabel(toggle, t(name), name);
  }

  function togglePlaying() {
    playing = !playing;
    play();
  }

  const focus = () => cards[at % PAGE]?.item.focus();

  function go(index) {
    if (!tokens.length) return;
    at = clamp(index, 0, tokens.length - 1);
    show();
    focus();
  }

  function judge(accepts) {
    const token = tokens[at];
    if (!token) return;
    const before = token.sign;
    token.sign = judged(token, accepts);
    const changes = [changeOf(before, token.sign)];
    history.push({ token, before, changes });
    send(token.passage, changes);
    announce(t(accepts ? "concordance.accepted" : "concordance.rejected", { number: at + 1 }));
    go(at + 1);
  }

  function undo() {
    if (!history.length) return;
    const { token, before, changes } = history.pop();
    token.sign = before;
    send(token.passage, reversed(changes));
    go(tokens.indexOf(token));
  }

  async function load() {
    fill(below, loading());
    try {
      await sent();
      const answer = await call("GET", ["passages", "concordance"], { search: { word } });
      [tokens, page, history.length] = [answer.tokens, null, 0];
      tools.hidden = keys.hidden = !tokens.length;
      const words = answer.frequent.map(([label, count]) => h("a.button", { href: concordanceOf(label) }, h("bdi", {}, label), h("span.note", {}, String(count))));
      const title = word ? t("concordance.none", { word }) : t("concordance.choose");
      fill(below, !tokens.length && blank(null, title, t("concordance.help"), h("div.row.words", {}, words)));
      fill(grid);
      if (tokens.length) go(at);
      else input.focus();
    } catch (error) {
      fill(below, failed(error, load));
      if (!error.code) reportError(error);
    }
  }

  const columns = () => getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const actions = {
    Enter: () => judge(true),
    Delete: () => judge(false),
    Backspace: () => judge(false),
    ArrowLeft: () => go(at - 1),
    ArrowRight: () => go(at + 1),
    ArrowUp: () => go(at - columns()),
    ArrowDown: () => go(at + columns()),
    " ": togglePlaying,
    Undo: undo,
  };
  let stops = [];
  return {
    element,
    enter() {
      // After a refusal, what is shown is no longer what is kept.
      stops = [listenForKeys(element, actions, focus), onSent((edit, answer) => answer || load())];
      load();
    },
    leave: () => stops.forEach((stop) => stop()),
  };
}
