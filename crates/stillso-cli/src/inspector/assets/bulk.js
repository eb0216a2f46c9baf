// How are many facts forgotten or erased together?
//
// By their ids, and never by the search that found them: what goes is then what was previewed, and an erasure does
// not spread to history, or to the user's agents, where the same words may match.

import { FOR_GOOD } from "./actions.js";
import { call, write } from "./api.js";
import { h } from "./dom.js";
import { amongIds } from "./filter.js";
import { count } from "./format.js";
import { reportErasure, undoButton, undoing } from "./outcome.js";
import { previewed, toast } from "./overlays.js";
import { homeOf } from "./place.js";
import { banner, sample } from "./widgets.js";

/** So many ids fit well within a filter's 64 KiB. */
const BATCH = 1000;

/** @typedef {{scope: Scope, request: object}} Batch */

/** Internal facts are in a space of their own. @param {Place} place @param {Fact[]} facts @returns {Batch[]} */
function batchesOf(place, facts) {
  return [false, true].flatMap((internal) => {
    const some = facts.filter((fact) => Boolean(fact.internal) === internal);
    return Array.from({ length: Math.ceil(some.length / BATCH) }, (_, n) => {
      const ids = some.slice(n * BATCH, (n + 1) * BATCH).map(({ id }) => id);
      const scope = homeOf(place, some[0]);
      return { scope, request: { ...scope, filter: amongIds(ids), kinds: ["fact"] } };
    });
  });
}

/**
 * Sends one batch after another. If one fails, those before it are still reported.
 * @template T @param {Batch[]} batches @param {(batch: Batch) => Promise<T>} send @param {(replies: T[]) => void} tell
 */
async function inTurn(batches, send, tell) {
  const replies = [];
  try {
    for (const batch of batches) replies.push(await send(batch));
  } finally {
    if (replies.length) tell(replies);
  }
}

/** @param {{text: string}[]} facts */
const listed = (facts) => sample(facts, ({ text }) => h("p", { dir: "auto" }, text));

const GONE = { body: h("p", "muted", "None of these facts is left. They have changed since they were selected.") };

/** @param {Place} place @param {Fact[]} facts @param {Done} done */
export function forgetMany(place, facts, done) {
  const batches = batchesOf(place, facts);
  /** @param {Batch} batch */
  const send = async ({ scope, request }) => ({ scope, reply: await write("forget", request) });
  /** @param {{scope: Scope, reply: Replies["forget"]}[]} sent */
  const tell = (sent) => {
    const forgotten = sent.reduce((sum, { reply }) => sum + reply.forgotten, 0);
    const flags = sent.flatMap(({ reply }) => reply.changes).filter(({ action }) => action === "flagged").length;
    const gated = flags > 0 && ` ${count(flags, "fact")} must be approved first: see Review.`;
    const undos = sent.flatMap(({ scope, reply }) => undoing(scope, reply));
    toast([h("b", {}, "Forgot"), ` ${count(forgotten, "fact")}.`, gated], undoButton(undos, done));
    done();
  };
  previewed("Forget these facts?", async () => {
    const plans = await Promise.all(batches.map(({ request }) => call("forget", { ...request, dry_run: true })));
    const hits = plans.flatMap(({ results }) => results);
    if (!hits.length) return GONE;
    const body = [listed(hits), h("p", "muted", "They stay on the timeline, and this can be undone.")];
    return { body, confirm: { words: `Forget ${count(hits.length, "fact")}`, run: () => inTurn(batches, send, tell) } };
  });
}

/** @param {Place} place @param {Fact[]} facts @param {Done} done */
export function eraseMany(place, facts, done) {
  const batches = batchesOf(place, facts);
  /** @param {Batch} batch */
  const send = ({ request }) => write("erase", request);
  const run = () => inTurn(batches, send, (replies) => reportErasure(replies, done));
  previewed("Erase these facts for good?", async () => {
    const plans = await Promise.all(batches.map(({ request }) => call("erase", { ...request, dry_run: true })));
    /** @param {"erased" | "redacted"} name */
    const total = (name) => plans.reduce((sum, { receipt }) => sum + receipt[name], 0);
    const gated = plans.flatMap(({ changes = [] }) => changes).length;
    if (!total("erased") && !gated) return GONE;
    const reach = [
      `${count(total("erased"), "item")} will be destroyed.`,
      total("redacted") > 0 && ` The words will be taken out of ${count(total("redacted"), "other item")}.`,
      gated > 0 && ` ${count(gated, "fact")} will wait for an approver.`,
    ];
    const body = [listed(facts), h("p", {}, reach), banner("warn", FOR_GOOD)];
    return { body, confirm: { words: `Erase ${count(facts.length, "fact")}`, tone: "danger", run } };
  });
}
