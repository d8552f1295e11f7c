// Making, changing and forgetting the current query.

import { call, hooks } from "../api.js";
import { attempt, clearErrors } from "../notices.js";
import { state, update } from "../state.js";
import { checkFile } from "./files.js";

/** By id, how to send a recording again. Each gives a new query. */
const sources = new Map();
const restoring = new Map();

export function keepSource(query, send) {
  sources.set(query.id, send);
  return query;
}

// The server forgets a recording when it stops or after a while, but this page still has it.
hooks.expired = async (sent) => {
  const { query } = state;
  if (!sources.has(query?.id) || !sent.includes(query.id)) return false;
  if (!restoring.has(query.id)) restoring.set(query.id, restore(query).finally(() => restoring.delete(query.id)));
  await restoring.get(query.id);
  return true;
};

/** It takes the old id last, so that nothing is ever done with it half restored. */
async function restore(lost) {
  let query = await sources.get(lost.id)();
  const put = async (part, json) => (query = await call("PUT", ["queries", query.id, part], { json }));
  if (lost.person) await put("signer", { person: lost.person });
  if (lost.corrections.length) await put("corrections", lost.corrections);
  await put("marks", lost.marks);
  const found = ({ span, hands, dominant }) => ({ start: span?.[0], end: span?.[1], hands, dominant });
  // A live camera's tracker had seen earlier frames, so it may have found a slightly different sign.
  if (lost.span && JSON.stringify(found(query)) !== JSON.stringify(found(lost))) await put("marks", found(lost));
  await put("id", { id: lost.id });
  if (state.query?.id !== lost.id) forgetQuery(lost);
}

export function setQuery(query) {
  const earlier = state.query;
  state.reading?.cancel();
  clearErrors();
  update({ query, reading: null });
  if (earlier) forgetQuery(earlier);
}

export function forgetQuery({ id }) {
  sources.delete(id);
  call("DELETE", ["queries", id], { keepalive: true }).catch(() => {}); // it expires anyway
}

addEventListener("pagehide", () => setQuery(null));

let changes = Promise.resolve();

/** Changes are made one after another, each from the query as the last one left it. */
export function changeQuery(part, makeJson) {
  const id = state.query?.id;
  const change = async () => {
    if (!id || state.query?.id !== id) return false;
    try {
      const query = await call("PUT", ["queries", id, part], { json: makeJson(state.query) });
      clearErrors();
      if (state.query?.id === id) update({ query });
      return true;
    } catch (error) {
      // Controls go back to what the server holds.
      if (state.query?.id === id) update({ query: error.code === "expired" ? null : { ...state.query } });
      throw error;
    }
  };
  return (changes = changes.then(() => attempt(change)));
}

export const mark = (marks) => changeQuery("marks", (query) => ({ ...query.marks, ...marks }));

export async function sampleQuery(word) {
  const send = () => call("POST", ["samples", word]);
  return keepSource(await send(), send);
}

export async function fileQuery(file) {
  const { name } = file;
  await checkFile(file);
  state.reading?.cancel();
  clearErrors();
  const control = new AbortController();
  const reading = { name, cancel: () => control.abort() };
  update({ reading });
  const send = (signal) => call("POST", ["queries"], { search: { name }, body: file, signal });
  try {
    return keepSource(await send(control.signal), () => checkFile(file).then(() => send()));
  } finally {
    if (state.reading === reading) update({ reading: null });
  }
}
