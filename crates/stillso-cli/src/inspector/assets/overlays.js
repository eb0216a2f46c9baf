// What appears above a page? Dialogs and menus are the browser's own, so focus and Escape work as people expect.

import { fill, h, styled } from "./dom.js";
import { icon } from "./icons.js";
import { button, failure, form, iconButton, submit } from "./widgets.js";

const TOAST_MS = 12_000;

/** It stays in the page, so that screen readers announce what enters it. */
export const toasts = h("div", { class: "toasts", "aria-live": "polite" });

/** @param {Child} words @param {Child} [action] */
export function toast(words, action) {
  const element = h(
    "div",
    "toast",
    h("div", {}, words),
    action,
    iconButton("close", "Dismiss", () => fill(toasts)),
  );
  fill(toasts, element);
  setTimeout(() => element.matches(":hover, :focus-within") || element.remove(), TOAST_MS);
}

/** Runs what a click asked for. A refusal stays in sight until it is closed. @param {() => Promise<unknown>} work */
export function attempt(work) {
  return work().catch((error) => dialog("That did not work", failure(error)));
}

/** `other` is a further button. @typedef {{words: string, tone?: string, other?: Child, run: () => Promise<unknown>}} Confirm */

/**
 * With `confirm` it asks, and stays open with the reason if `run` fails.
 * @param {string} title @param {Child} body @param {Confirm} [confirm]
 */
export function dialog(title, body, confirm) {
  const element = h("dialog", { "aria-label": title });
  element.addEventListener("close", () => element.remove());
  document.body.append(furnish(element, title, body, confirm));
  element.showModal();
  return element;
}

/**
 * A dialog that can be confirmed only once `plan` has said what would happen.
 * @param {string} title @param {() => Promise<{body: Child, confirm?: Confirm}>} plan
 */
export async function previewed(title, plan) {
  const element = dialog(title, h("div", { class: "region", "aria-busy": "true" }));
  const { body, confirm } = await plan().catch((error) => ({ body: failure(error), confirm: undefined }));
  furnish(element, title, body, confirm).querySelector("button")?.focus();
}

/** @param {HTMLDialogElement} element @param {string} title @param {Child} body @param {Confirm} [confirm] */
function furnish(element, title, body, confirm) {
  const problem = h("div", "problem");
  const send = () =>
    confirm?.run().then(
      () => element.close(),
      // It may have been closed while it worked.
      (error) => (element.open ? fill(problem, failure(error)) : dialog("That did not work", failure(error))),
    );
  const cancel = button(confirm ? "Cancel" : "Close", () => element.close());
  const buttons = h("div", "buttons", confirm?.other, cancel, confirm && submit(confirm.words, confirm.tone));
  return fill(element, form("stack", send, h("h2", {}, title), body, problem, buttons));
}

export function closeDialogs() {
  for (const element of document.querySelectorAll("dialog")) element.close();
}

/** @typedef {{words: string, help: string, tone?: string, run: () => unknown}} Choice */

/** A button that opens a menu. @param {string} label @param {Choice[]} choices */
export function menu(label, choices) {
  const opener = iconButton("more", label, () => openMenu(opener, choices));
  opener.ariaHasPopup = "menu";
  return opener;
}

/** The same, with its words in sight. @param {string} words @param {Choice[]} choices */
export function menuButton(words, choices) {
  const opener = button([words, icon("down")], () => openMenu(opener, choices), "opener");
  opener.ariaHasPopup = "menu";
  return opener;
}

/** @param {HTMLElement} opener @param {Choice[]} choices */
function openMenu(opener, choices) {
  const items = choices.map(({ words, help, tone, run }) => {
    const click = () => {
      list.hidePopover();
      opener.focus();
      run();
    };
    return h("button", { role: "menuitem", class: tone, click }, h("span", {}, words), h("small", {}, help));
  });
  /** @param {KeyboardEvent} event @returns {void} */
  const keydown = (event) => {
    if (event.key === "Tab") return list.hidePopover();
    const at = items.findIndex((item) => item === document.activeElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    items.at(to % items.length)?.focus();
  };
  const list = h("div", { class: "menu", role: "menu", popover: "auto", keydown }, items);
  list.addEventListener("toggle", () => list.matches(":popover-open") || list.remove());
  opener.after(list);
  list.showPopover();
  const { top, bottom, right } = opener.getBoundingClientRect();
  const y = bottom + list.offsetHeight + 12 < innerHeight ? bottom + 4 : Math.max(8, top - list.offsetHeight - 4);
  styled(list, { top: `${y + scrollY}px`, left: `${Math.max(8, right - list.offsetWidth)}px` });
  items[0]?.focus();
}
