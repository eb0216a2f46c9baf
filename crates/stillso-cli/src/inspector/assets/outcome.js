// What did a write do, and how is it taken back? `undo` by a fact's id takes back the whole write that last
// changed that fact, so one id stands for a reply.

import { write } from "./api.js";
import { h } from "./dom.js";
import { slotName, valueOf } from "./fact.js";
import { asText, capital, count } from "./format.js";
import { attempt, dialog, toast } from "./overlays.js";
import { button } from "./widgets.js";

/** The most changes that a toast lists. */
const LISTED = 4;

/** @param {Change} change */
export function changeLine({ action, fact, previous }) {
  const replaced = action === "superseded" && previous;
  const text = replaced ? `${slotName(fact)}: ${valueOf(previous)} → ${valueOf(fact)}` : fact.text;
  const known = { restored: "Came back", duplicate: "Already known", flagged: "Sent to review" }[action];
  const verb = action === "retracted" && fact.ending === "void" ? "Never true" : (known ?? capital(action));
  return h("p", {}, h("b", {}, verb), " ", text);
}

/** The request that takes a write back, unless it changed nothing. @param {Scope} scope @param {Changed} reply */
export function undoing(scope, { changes }) {
  const changed = changes.find(({ action }) => !["duplicate", "erased"].includes(action));
  return changed ? [{ ...scope, id: changed.fact.id }] : [];
}

/** Takes back some writes, the latest first. @param {object[]} requests @param {Done} done */
export function undoButton(requests, done) {
  const undo = async () => {
    const replies = [];
    try {
      for (const request of requests.toReversed()) replies.push(await write("undo", request));
      const changes = replies.flatMap((reply) => reply.changes);
      toast(summary({ changes, notices: replies.flatMap((reply) => reply.notices ?? []) }));
    } finally {
      done();
    }
  };
  const element = button("Undo", () => {
    // A second click would undo the undoing.
    element.disabled = true;
    attempt(undo);
  });
  return requests.length > 0 && element;
}

/** @param {Changed} reply @param {string} [otherwise] */
function summary({ changes, notices = [] }, otherwise = "Nothing changed.") {
  const more = changes.length > LISTED && h("p", {}, `and ${(changes.length - LISTED).toLocaleString()} more`);
  const lines = changes.length ? changes.slice(0, LISTED).map(changeLine) : h("p", {}, otherwise);
  return [lines, more, notices.map((notice) => h("p", {}, notice))];
}

/**
 * Says what a write did, and offers to take it back.
 * @param {Scope} scope @param {Changed} reply @param {Done} done @param {string} [otherwise]
 */
export function report(scope, reply, done, otherwise) {
  toast(summary(reply, otherwise), undoButton(undoing(scope, reply), done));
  done();
}

/** @param {Replies["erase"][]} replies @param {Done} done */
export function reportErasure(replies, done) {
  const receipts = replies.map(({ receipt }) => receipt);
  const erased = receipts.reduce((sum, receipt) => sum + receipt.erased, 0);
  const flags = replies.flatMap(({ changes = [] }) => changes).length;
  const alike = receipts.flatMap(({ review }) => review).length;
  const gated = flags > 0 && ` ${count(flags, "fact")} must be approved first: see Review.`;
  const review = alike > 0 && ` ${count(alike, "other item")} may say the same.`;
  const signed = () => receipts.map((receipt) => h("pre", "well", asText(receipt, 2)));
  const show = button("Receipt", () => dialog("Signed receipt", signed()));
  toast([h("b", {}, "Erased"), ` ${count(erased, "item")}.`, gated, review], show);
  done();
}

/**
 * @param {"forget" | "disable" | "enable" | "undo" | "resolve"} op
 * @param {Scope} scope @param {object} request @param {Done} done
 */
export function change(op, scope, request, done) {
  return attempt(async () => report(scope, await write(op, { ...scope, ...request }), done));
}

/** @param {Scope} scope @param {Fact} fact @param {Done} done */
export function neverTrue(scope, { id }, done) {
  return attempt(async () => {
    const { changes, notices = [] } = await write("forget", { ...scope, id, void: true });
    const alone = changes.every(({ action }) => action === "retracted") ? ["No earlier value came back."] : [];
    report(scope, { changes, notices: [...alone, ...notices] }, done);
  });
}
