// What was said in one session, and what is kept beside it?

import { erase } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { asText, moment, said, size } from "../format.js";
import { href, mayWrite } from "../place.js";
import { backTo, button, disclosure, empty, heading, paged, region, section } from "../widgets.js";

/** @typedef {Scope & {session: string}} Named */

/** @param {Place} place */
export function session({ scope, params, caller }) {
  const [named, all] = [{ ...scope, session: params.id ?? "" }, href(scope, "sessions")];
  const turns = paged(
    (page) => call("messages", { ...named, ...page }),
    (results) => h("ol", "card rows", results.map(turn)),
    () => empty("sessions", "No messages", "This session has none, or has been erased."),
  );
  const what = `The session ${named.session}, with its messages, state and artifacts, and the facts that only it stated.`;
  const erasing = button("Erase session", () => erase(scope, named, what, () => location.assign(all)), "quiet-danger");
  const beside = [
    section("Summary", summaries(named)),
    section("State", state(named)),
    section("Artifacts", artifacts(named)),
  ];
  return [
    backTo(all, "Sessions"),
    heading(named.session, "Its turns as they were said, oldest first.", mayWrite(caller, scope) && erasing),
    h("div", "columns", section("Turns", turns.element), h("div", "stack", beside)),
  ];
}

/** @param {Message} message */
function turn(message) {
  const speaker = h("b", {}, message.role, Boolean(message.name) && ` · ${asText(message.name)}`);
  const calls = Boolean(message.tool_calls) && h("pre", "well", asText(message.tool_calls, 2));
  const text = h(message.role === "tool" ? "pre" : "p", { class: "text", dir: "auto" }, said(message));
  const top = h("div", "spread", speaker, h("small", {}, moment(message.at)));
  return h("li", `turn ${message.role === "user" ? "own" : ""}`, top, text, calls);
}

/** @param {string} words */
const none = (words) => h("p", "card inset muted", words);

/** @param {Named} named */
function summaries(named) {
  /** @param {Summary} summary */
  const row = ({ text, position, messages, by_llm }) => {
    const covers = `Turns ${position + 1} to ${position + messages} · ${by_llm ? "written by an LLM" : "in their own words"}`;
    return h("li", "inset", h("p", "text", text), h("small", {}, covers));
  };
  return paged(
    (page) => call("summaries", { ...named, ...page }),
    (results) => h("ul", "card rows", results.map(row)),
    () => none("None yet. Turns are summarised once they no longer fit a prompt."),
  ).element;
}

/** @param {Named} named */
function state(named) {
  return region(async () => {
    const { state, version } = await call("state", named);
    if (!version) return none("No state has been set.");
    return h("div", "card inset", h("pre", {}, asText(state, 2)), h("small", {}, `Version ${version}`));
  }).element;
}

/** @param {Named} named */
function artifacts(named) {
  /** @param {string} name @param {number} [offset] @returns {Promise<Child>} */
  const read = async (name, offset) => {
    const { text, next_offset } = await call("read_artifact", { ...named, name, offset });
    const more = button("Show more", () => more.replaceWith(region(() => read(name, next_offset)).element));
    return [h("pre", "well", text), Boolean(next_offset) && more];
  };
  /** @param {Artifact} artifact */
  const row = ({ name, bytes }) =>
    h(
      "li",
      {},
      disclosure([h("b", {}, name), h("small", {}, size(bytes))], () => read(name)),
    );
  return paged(
    (page) => call("artifacts", { ...named, ...page }),
    (results) => h("ul", "card rows", results.map(row)),
    () => none("No files are kept with this session."),
  ).element;
}
