// How are things linked, and which links answer a question?

import { call } from "../api.js";
import { h } from "../dom.js";
import { valueOf } from "../fact.js";
import { href, keep } from "../place.js";
import { tree } from "../tree.js";
import { backTo, banner, empty, field, form, heading, notices, region, submit } from "../widgets.js";

/** The most facts that are drawn at once. */
const DRAWN = 60;

/** @param {Place} place */
export function graph(place) {
  const { params, scope } = place;
  const question = h("input", { type: "search", value: params.q, placeholder: "Where does my manager live?" });
  const drawing = region(() => draw(place));
  const ask = () => {
    keep(place, { q: question.value.trim(), entity: undefined });
    return drawing.refresh();
  };
  return [
    params.entity && backTo(href(scope, "graph"), "Whole graph"),
    heading("Graph", "Current facts as links. Ask a question to light its path, or pick an entity to start from."),
    form("toolbar", ask, field("Question", question, "wide"), submit("Trace")),
    drawing.element,
  ];
}

/** @param {Place} place */
async function draw({ scope, params: { q, entity } }) {
  const found = q ? await call("recall", { ...scope, query: q, kinds: ["fact"], limit: 1 }) : undefined;
  const hit = /** @type {(Hit & Fact) | undefined} */ (found?.results[0]);
  const path = hit ? (hit.path?.length ? hit.path : [hit]) : [];
  const centre = path.length ? startOf(path) : entity;
  const around = await (centre ? near(scope, centre, Math.max(2, path.length + 1)) : latest(scope));
  if (!around.facts.length && !path.length) {
    return [notices(around), empty("graph", "Nothing to draw", "No current fact links anything here.")];
  }
  const picture = tree({ ...around, path, centre: centre ?? "user" }, (entity) => href(scope, "graph", { entity }));
  const cut =
    around.cut && `Only the ${DRAWN} ${centre ? "nearest" : "newest"} facts are drawn. Pick an entity for its own.`;
  return [
    found && verdict(found, path),
    notices(around),
    h("div", "card scroll canvas", picture),
    cut && h("p", "muted", cut),
  ];
}

/** A path may follow its first fact backwards. @param {Fact[]} path */
function startOf([first, second]) {
  const backwards = second && [second.subject, valueOf(second)].includes(first.subject);
  return backwards ? valueOf(first) : first.subject;
}

/** @param {Replies["recall"]} found @param {Fact[]} path */
function verdict(found, path) {
  if (found.broken_chain)
    return banner("warn", "The question follows a chain of facts, and one of its links is not known.");
  if (!path.length) return banner("info", "No fact answers that.");
  const title = path.length > 1 ? `A path of ${path.length} facts` : "The best match is one fact";
  return banner("good", [
    h("strong", {}, title),
    h(
      "ol",
      "path",
      path.map((fact) => h("li", {}, fact.text)),
    ),
  ]);
}

/** @param {Scope} scope @param {string} entity @param {number} depth */
async function near(scope, entity, depth) {
  const { results, truncated, notices } = await call("related", { ...scope, entity, depth, limit: DRAWN });
  return { facts: results.map((link) => link.fact), cut: truncated, notices };
}

/** @param {Scope} scope */
async function latest(scope) {
  const request = { ...scope, filter: "status = 'active'", newest_first: true, limit: DRAWN };
  const { results, cursor, notices } = await call("facts", request);
  return { facts: results.toReversed(), cut: Boolean(cursor), notices };
}
