// How does a person with an access key come in?

import { signIn } from "../api.js";
import { fill, h } from "../dom.js";
import { brand } from "../shell.js";
import { code, failure, field, form, submit } from "../widgets.js";

/** @param {() => unknown} enter @param {unknown} error Why they are not signed in, if they tried. */
export function signInPage(enter, error) {
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  const problem = h("div", "problem", error ? failure(error) : null);
  const send = () => signIn(key.value.trim()).then(enter, (error) => fill(problem, failure(error)));
  const words = h("div", {}, h("h1", {}, "Sign in"), h("p", "lead", "See what the agent believes, and correct it."));
  const card = form("card stack", send, words, problem, field("Access key", key), submit("Sign in"));
  const help = [code("stillso key create"), " makes a key. On your own machine, ", code("stillso ui"), " needs none."];
  return h("main", "sign-in", brand(), card, h("p", "muted", help));
}
