// What the page adds on a public site: whose it is, where pictures go, and the keeper's way in.

import { call } from "./api.js";
import { button, field } from "./controls.js";
import { openDialog, openForm } from "./dialog.js";
import { refreshDictionaries } from "./dictionaries.js";
import { fill, h, say } from "./dom.js";
import { attempt } from "./notices.js";
import { state, watch } from "./state.js";
import { t } from "./text.js";

let agreed = false;

/** Calls `start` once the visitor has read where the camera's pictures go, and agreed. */
export function afterNotice(start) {
  if (agreed || !state.overview.site) return start();
  function agree() {
    agreed = true;
    dialog.close();
    start();
  }
  const choices = [button(t("cancel"), null, () => dialog.close()), button(t("camera.start"), "camera", agree, ".primary")];
  const lines = ["where", "kept"].map((part) => h("p", {}, t(`site.notice.${part}`)));
  const dialog = openDialog("form", t("site.notice"), h("div.told", {}, lines, h("div.row.end", {}, choices)));
}

/** For the keeper, on the picture of a sign that visitors do not get. */
export const privateMark = (sign) => state.overview.site && !sign.public && h("span.private", {}, t("site.private"));

/** Also writes the dictionary's title into `heading`. */
export function siteFooter(heading) {
  const footer = h("footer.site");
  watch(["overview"], () => {
    const site = state.overview?.site;
    footer.hidden = !site;
    if (!site) return;
    document.body.classList.add("published");
    say(heading, t("title"));
    const { name, language, credit } = state.dictionary;
    const facts = [name, language, credit].filter(Boolean).join(" · ");
    const keeper = site.keeper
      ? [h("p.keeper", {}, t("site.keeper")), button(t("site.signOut"), null, () => attempt(signOut), ".quiet")]
      : button(t("site.signIn"), null, openSignIn, ".quiet");
    fill(footer, h("p.note", { dir: "auto" }, facts), h("div.row", {}, keeper));
  });
  return footer;
}

function openSignIn() {
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  openForm(t("site.signIn"), field(t("site.token"), token), t("site.signIn"), async () => {
    await call("POST", ["keeper"], { json: { token: token.value } });
    await refreshDictionaries();
  });
}

/** A fresh page holds nothing private. */
async function signOut() {
  await call("DELETE", ["keeper"]);
  location.reload();
}
