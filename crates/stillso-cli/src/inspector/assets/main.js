// Which page is shown? The one that the address names, once a key is known to be good.

import { callerOf, dropKey, isUnauthorized, spendLink, storedKey } from "./api.js";
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { closeDialogs, toasts } from "./overlays.js";
import { audit } from "./pages/audit.js";
import { documentPage } from "./pages/document.js";
import { documents } from "./pages/documents.js";
import { facts } from "./pages/facts.js";
import { graph } from "./pages/graph.js";
import { item } from "./pages/item.js";
import { notes } from "./pages/notes.js";
import { overview } from "./pages/overview.js";
import { prompt } from "./pages/prompt.js";
import { review } from "./pages/review.js";
import { session } from "./pages/session.js";
import { sessions } from "./pages/sessions.js";
import { signInPage } from "./pages/sign-in.js";
import { slot } from "./pages/slot.js";
import { onlySpace, spaces } from "./pages/spaces.js";
import { timeline } from "./pages/timeline.js";
import { here, href, spaceName } from "./place.js";
import { applyTheme, countFlags, sidebar } from "./shell.js";

const PAGES = new Map([
  ...Object.entries({ spaces, overview, facts, timeline, slot, review, graph, sessions, session }),
  ...Object.entries({ notes, documents, document: documentPage, item, prompt, audit }),
]);

const root = h("div", "app");

/** @type {Caller | undefined} */
let caller;

function draw() {
  if (!caller) return;
  const place = here(caller);
  if (!spaceName(place.scope)) place.page = "spaces";
  else if (!PAGES.has(place.page)) place.page = "overview";
  closeDialogs();
  const main = h("main", {}, PAGES.get(place.page)?.(place));
  const enter = () => main.querySelector("h1")?.focus({ preventScroll: true });
  fill(root, h("button", { class: "button skip", click: enter }, "Skip to the content"), sidebar(place, signOut), main);
  document.title = `${capital(place.page)} · Stillso`;
  root.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  scrollTo(0, 0);
  enter();
  if (place.page !== "spaces") countFlags(place.scope);
}

/** @param {unknown} [error] */
function showSignIn(error) {
  caller = undefined;
  document.title = "Sign in · Stillso";
  closeDialogs();
  fill(toasts);
  fill(root, signInPage(start, error)).querySelector("input")?.focus();
}

function signOut() {
  dropKey();
  history.replaceState(null, "", location.pathname);
  showSignIn();
}

/** Spends the link in the address, if there is one. A browser that is signed in already has no need of it. */
async function followLink() {
  const secret = location.hash.match(/^#link=(.*)$/)?.[1];
  if (secret === undefined) return;
  history.replaceState(null, "", location.pathname);
  try {
    const scope = await spendLink(secret);
    history.replaceState(null, "", href(scope, ""));
  } catch (error) {
    if (!storedKey()) throw error;
  }
}

/** One who arrives with no page in mind is not asked to choose among one space. @param {Caller} caller */
async function skipSpaces(caller) {
  const { page, scope } = here(caller);
  if (page || spaceName(scope)) return;
  // If they cannot be listed, their page says why.
  const only = await onlySpace().catch(() => undefined);
  if (only) history.replaceState(null, "", href(only, "overview"));
}

async function start() {
  try {
    await followLink();
    const key = storedKey();
    if (!key) return showSignIn();
    caller = await callerOf(key);
    await skipSpaces(caller);
    draw();
  } catch (error) {
    if (isUnauthorized(error)) dropKey();
    showSignIn(error);
  }
}

addEventListener("hashchange", () => (location.hash.startsWith("#link=") ? start() : draw()));
addEventListener("stillso:changed", () => caller && countFlags(here(caller).scope));
addEventListener("stillso:signed-out", (event) => {
  dropKey();
  showSignIn(/** @type {CustomEvent} */ (event).detail);
});
applyTheme();
document.body.append(root, toasts);
start();
