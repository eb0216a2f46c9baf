// Which changes wait for a person?

import { call, write } from "../api.js";
import { h } from "../dom.js";
import { period, quote, slotName, source, valueOf } from "../fact.js";
import { icon } from "../icons.js";
import { change, report } from "../outcome.js";
import { dialog } from "../overlays.js";
import { scopeOf, spaceName } from "../place.js";
import { may } from "../rights.js";
import { badge, button, empty, field, heading, labels, paged } from "../widgets.js";

/** @type {Record<string, string>} */
const DOUBTS = {
  hedged: "The speaker was unsure.",
  unclear: "It is not clear what the words change.",
  source: "Its source may only propose changes.",
  gated: "The policy wants an approver who did not propose it.",
};

/** What accepting does, where that is not to set a value. @type {Record<string, string>} */
const PROPOSALS = {
  retract: "No longer true",
  void: "Never was true",
  forget: "Forget it",
  amend: "Change its labels",
  disable: "Disable it",
  enable: "Enable it",
  undo: "Undo its latest change",
  erase: "Erase it for good",
};

/** @param {Place} place */
export function review(place) {
  /** @type {List} */
  const list = paged(
    (page) => call("pending", { ...place.scope, ...page }),
    (results) => results.map((flag) => card(place, flag, () => list.refresh())),
    () =>
      empty("check", "Nothing to review", "When a statement conflicts with a fact and may be wrong, it waits here."),
  );
  return [
    heading("Review", "Changes that were in doubt. The current value stands until you accept one."),
    list.element,
  ];
}

/** @param {Place} place @param {Flag} flag @param {() => unknown} done */
function card(place, flag, done) {
  const [scope, { current }] = [scopeOf(flag.space), flag];
  const elsewhere = scope.user && spaceName(scope) !== spaceName(place.scope) && badge(spaceName(scope), "info");
  const old = current ? side("Current", valueOf(current), current) : side("Current", "Nothing");
  const proposed = side(flag.proposal === "backfill" ? "Proposed as past" : "Proposed", proposal(flag), flag);
  const reject = button("Reject", () => change("resolve", scope, { id: flag.id, accept: false }, done));
  const buttons = h(
    "div",
    "buttons",
    reject,
    button("Accept", () => accept(scope, flag, done), "primary"),
  );
  return h(
    "article",
    { class: "card flag", "aria-label": slotName(flag) },
    h("h2", "inline", slotName(flag), labels({ ...flag, tags: [] }), elsewhere),
    h("div", "sides", old, icon("arrow"), proposed),
    h("footer", {}, h("p", "muted", DOUBTS[flag.doubt ?? ""]), may(place.caller, scope, "resolve") && buttons),
  );
}

/** @param {Flag} flag */
function proposal(flag) {
  const words = PROPOSALS[flag.proposal ?? ""] ?? valueOf(flag);
  if (flag.proposal !== "amend") return words;
  const labels = [
    flag.critical ? "critical" : "not critical",
    ...flag.tags,
    flag.expires_at && `expires ${flag.expires_at}`,
  ];
  return `${words}: ${labels.filter(Boolean).join(", ")}`;
}

/** @param {string} title @param {string} value @param {Fact} [fact] */
function side(title, value, fact) {
  const origin = fact && [quote(fact), h("small", {}, `${source(fact)} · ${period(fact)}`)];
  return h(
    "div",
    `side ${title === "Current" ? "" : "proposed"}`,
    h("h3", {}, title),
    h("bdi", "value", value),
    origin,
  );
}

/** @param {Scope} scope @param {Flag} flag @param {() => unknown} done */
function accept(scope, flag, done) {
  const request = { id: flag.id, accept: true };
  /** @param {object} more */
  const send = async (more) => report(scope, await write("resolve", { ...scope, ...request, ...more }), done);
  if (flag.proposal === "erase") {
    const body = [h("p", "well", flag.current?.text), h("p", "muted", "This cannot be undone.")];
    return dialog("Erase for good?", body, { words: "Erase", tone: "danger", run: () => send({}) });
  }
  if (flag.proposal !== "set" || flag.value !== null || flag.key) return change("resolve", scope, request, done);
  const value = h("input", { required: true });
  const body = [h("p", "muted", "The new value could not be read from the words."), quote(flag), field("Value", value)];
  dialog(`Set ${slotName(flag)}`, body, { words: "Accept", run: () => send({ value: value.value }) });
}
