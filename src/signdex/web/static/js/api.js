// Talking to the server. Every address is relative, so the page works under any path.

import { update } from "./state.js";
import { sentence, t } from "./text.js";

const TRANSLATED = ["offline", "busy", "expired"];

export class ApiError extends Error {
  constructor({ code, error }) {
    super(TRANSLATED.includes(code) ? t(`error.${code}`) : sentence(error));
    this.code = code;
  }
}

export const address = (...parts) => ["api", ...parts.flat().map(encodeURIComponent)].join("/");

/** The Response, or an ApiError. `search` holds the address's parameters, and `json` the body. */
export async function request(method, parts, { search, json, ...options } = {}) {
  const url = address(parts) + (search ? `?${new URLSearchParams(search)}` : "");
  if (json) Object.assign(options, { body: JSON.stringify(json), headers: { "content-type": "application/json" } });
  const response = await fetch(url, { method, ...options }).catch((error) => {
    if (error.name === "AbortError") throw error;
    return null;
  });
  if (response?.ok) return response;
  const refusal = await response?.json().catch(() => null);
  if (refusal?.code) throw new ApiError(refusal);
  update({ online: false });
  throw new ApiError({ code: "offline" });
}

export async function call(method, parts, options) {
  const response = await request(method, parts, options);
  return response.status === 204 ? null : response.json();
}
