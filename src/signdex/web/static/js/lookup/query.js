// Making, changing and forgetting the current query.

import { call } from "../api.js";
import { attempt, clearErrors } from "../notices.js";
import { state, update } from "../state.js";
import { checkFile } from "./files.js";

export function setQuery(query) {
  const earlier = state.query;
  state.reading?.cancel();
  clearErrors();
  update({ query, reading: null });
  if (earlier) forgetQuery(earlier);
}

export const forgetQuery = ({ id }) => call("DELETE", ["queries", id], { keepalive: true }).catch(() => {}); // it expires anyway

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

export const sampleQuery = (word) => call("POST", ["samples", word]);

export async function fileQuery(file) {
  const { name } = file;
  await checkFile(file);
  state.reading?.cancel();
  clearErrors();
  const control = new AbortController();
  const reading = { name, cancel: () => control.abort() };
  update({ reading });
  try {
    return await call("POST", ["queries"], { search: { name }, body: file, signal: control.signal });
  } finally {
    if (state.reading === reading) update({ reading: null });
  }
}
