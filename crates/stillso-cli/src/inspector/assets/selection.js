// Which facts has the person picked? A selection outlives the turning of a page. It holds only this space's own
// facts, so that tidying one user's memory never reaches what a team or the whole tenant shares.

import { eraseMany, forgetMany } from "./bulk.js";
import { fill, h } from "./dom.js";
import { attempt } from "./overlays.js";
import { may } from "./rights.js";
import { button, check } from "./widgets.js";

/** @param {Place} place @param {Done} done */
export function selection(place, done) {
  const { scope, caller } = place;
  /** @type {Map<string, Fact>} */
  const picked = new Map();
  /** The boxes of the page in sight. @type {Map<Fact, HTMLInputElement>} */
  const boxes = new Map();
  /** Goes up when the selection is dropped, so that a late answer does not fill it again. */
  let round = 0;
  const whole = h("input", { type: "checkbox" });
  whole.addEventListener("change", () => pick([...boxes.keys()], whole.checked));
  const [total, buttons] = [h("b", { role: "status" }), h("div", "buttons")];

  /** @param {Fact} fact */
  const isOwn = ({ status, shared, team }) => status !== "flagged" && shared === !!scope.shared && team === scope.team;
  const clear = () => {
    round++;
    pick([...picked.values()], false);
  };
  const actions = [
    button("Clear", clear, "plain"),
    button("Forget", () => forgetMany(place, [...picked.values()], done)),
    may(caller, scope, "erase") && button("Erase", () => eraseMany(place, [...picked.values()], done), "quiet-danger"),
  ];

  /** @param {Fact[]} facts @param {boolean} on */
  function pick(facts, on) {
    for (const fact of facts) on ? picked.set(fact.id, fact) : picked.delete(fact.id);
    for (const [fact, box] of boxes) box.checked = picked.has(fact.id);
    const ticked = [...boxes.values()].filter((box) => box.checked).length;
    whole.checked = ticked > 0 && ticked === boxes.size;
    whole.indeterminate = ticked > 0 && ticked < boxes.size;
    fill(total, picked.size > 0 && `${picked.size.toLocaleString()} selected`);
    fill(buttons, picked.size > 0 && actions);
  }

  /** @param {() => Promise<Fact[]>} matches */
  function everything(matches) {
    const element = button("Select all that match", () => attempt(load), "plain");
    const load = async () => {
      const mine = round;
      element.disabled = true;
      const facts = await matches().finally(() => (element.disabled = false));
      if (mine === round) pick(facts.filter(isOwn), true);
    };
    return element;
  }

  /**
   * The bar above a page of facts, and each one's box.
   * @param {Fact[]} facts @param {() => Promise<Fact[]>} [matches] Gives those of every page.
   */
  function offer(facts, matches) {
    boxes.clear();
    for (const fact of facts.filter(isOwn)) {
      const box = h("input", { type: "checkbox", "aria-label": `Select ${fact.text}` });
      box.addEventListener("change", () => pick([fact], box.checked));
      boxes.set(fact, box);
    }
    pick([], true);
    const bar = h("div", "selection", check(whole, "Select this page"), matches && everything(matches), total, buttons);
    return { bar, boxOf: (/** @type {Fact} */ fact) => boxes.get(fact) ?? h("span") };
  }

  return { offer, clear };
}
