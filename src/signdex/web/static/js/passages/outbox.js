// Edits on their way to the server. They wait out a lost connection, a reload and a change of view.

import { call } from "../api.js";
import { notify } from "../notices.js";
import { state, watch } from "../state.js";
import { t } from "../text.js";

/** Each is `{passage, changes}`. The server takes a repeat as done, so any can be sent again. */
const waiting = JSON.parse(sessionStorage.getItem("outbox")) ?? [];
const listeners = new Set();
let sending = false;

const remember = () => sessionStorage.setItem("outbox", JSON.stringify(waiting));

async function sendAll() {
  if (sending) return;
  sending = true;
  while (waiting.length && state.online) {
    const [edit] = waiting;
    let answer = null;
    try {
      answer = await call("PATCH", ["passages", edit.passage, "signs"], { json: { changes: edit.changes }, keepalive: true });
    } catch (error) {
      if (error.code === "offline") continue;
      notify(`${t("passage.unsaved")} ${error.message}`, { error: true, lasting: true });
    }
    waiting.shift();
    remember();
    for (const listener of [...listeners]) listener(edit, answer);
  }
  sending = false;
}

/** Each change is `{id, before, after}`, with null for a sign that is not there. */
export function send(passage, changes) {
  waiting.push({ passage, changes });
  remember();
  sendAll();
}

export const unsent = (passage) => waiting.filter((edit) => edit.passage === passage).flatMap(({ changes }) => changes);

/** Calls `listener(edit, answer)` after each, with no answer if it was refused. Returns what stops it. */
export function onSent(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Resolves once `isDone()`, or by default once nothing waits. */
export function sent(isDone = () => !waiting.length) {
  return new Promise((resolve) => {
    const check = () => isDone() && (stop(), resolve());
    const stop = onSent(check);
    check();
  });
}

watch(["online"], sendAll);
addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
