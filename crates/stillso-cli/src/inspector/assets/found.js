// How does an item read that was looked up by its id, and where is its own page?

import { h } from "./dom.js";
import { endOf } from "./fact.js";
import { asText, day } from "./format.js";
import { href } from "./place.js";
import { badge, labels } from "./widgets.js";

/** @type {Record<string, string>} */
const KINDS = { chunk: "passage" };

/** @param {Scope} scope @param {Hit} hit */
export function turnLink(scope, { id, session, position }) {
  return href(scope, "session", { id: session, at: String(position ?? 0), turn: id });
}

/** @param {Scope} scope @param {Found} found @returns {{to: string, words: string} | undefined} */
export function pageOf(scope, { id, item, version }) {
  if (item?.kind === "fact") return { to: href(scope, "slot", { id }), words: "History" };
  if (item?.kind === "message" && item.session) return { to: turnLink(scope, item), words: "Open the turn" };
  if (item?.kind !== "document") return undefined;
  const params = { name: item.document, version: version ?? id, project: item.project ?? undefined };
  return { to: href(scope, "document", params), words: "Open this version" };
}

/** The values in a text that are no longer so. @param {Hit} hit */
export function outdated({ outdated = [] }) {
  return outdated.map(({ was, current }) =>
    h("small", "stale", `No longer so: ${was}`, current != null && `. Now: ${asText(current)}`),
  );
}

/** @param {Hit & Partial<Fact>} item */
function ending(item) {
  if (item.kind !== "fact") return outdated(item);
  const end = endOf(/** @type {Fact} */ (item));
  if (item.ending === "void") return h("small", "stale", "It was never true.");
  return item.status !== "active" && end && h("small", "stale", `It held until ${day(end)}.`);
}

/** @param {Scope} scope @param {Found} found */
export function foundRow(scope, found) {
  const { kind, fate, item } = found;
  const page = pageOf(scope, found);
  const mark = fate !== "current" && badge(fate, { outdated: "warn", erased: "bad", hidden: "" }[fate]);
  const from = [item?.document ?? item?.session, item?.place, item?.at && day(item.at)].filter(Boolean).join(" · ");
  const about = h("span", "inline", badge(KINDS[kind] ?? kind), mark, item && labels(item), h("small", {}, from));
  const silence = {
    erased: "It has been erased, so its words are gone.",
    hidden: "It is withheld, or not for this key.",
  }[String(fate)];
  return h(
    "li",
    `hit inset ${fate}`,
    h("div", "spread", about, page && h("a", { class: "link", href: page.to }, page.words)),
    item
      ? h("p", { class: "text clamp", dir: "auto" }, item.text)
      : h("p", "muted", silence ?? "It has no words to show."),
    item && ending(item),
  );
}
