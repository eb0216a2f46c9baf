// How do the pages reach the server, and where is the key kept?
//
// An access key lasts as long as the tab. The key of `stillso ui` dies with its process, so every tab may have it.

const KEY = "stillso.key";

export class Refusal extends Error {
  /** @param {{code: string, message: string, hint: string}} error */
  constructor({ code, message, hint }) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

export const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export function dropKey() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/** @param {string} path @param {string} body @param {string | null} key @returns {Promise<any>} */
async function post(path, body, key) {
  const headers = key ? { Authorization: `Bearer ${key}` } : undefined;
  const response = await fetch(path, { method: "POST", headers, body }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  const message = response ? `the server's reply (${response.status}) cannot be read` : "the server does not answer";
  throw new Refusal(
    reply?.error?.code ? reply.error : { code: "unavailable", message, hint: "Check that it is running." },
  );
}

/** @template {keyof Replies} Op @param {Op} op @param {object} request @returns {Promise<Replies[Op]>} */
export async function call(op, request) {
  try {
    return await post(`../v1/${op}`, JSON.stringify(request), storedKey());
  } catch (error) {
    if (isUnauthorized(error)) dispatchEvent(new CustomEvent("stillso:signed-out", { detail: error }));
    throw error;
  }
}

/**
 * A call that may change the memory.
 * @template {keyof Replies} Op @param {Op} op @param {object} request
 */
export async function write(op, request) {
  const reply = await call(op, request);
  dispatchEvent(new Event("stillso:changed"));
  return reply;
}

/** @param {unknown} error */
export const isUnauthorized = (error) => error instanceof Refusal && error.code === "unauthorized";

/** @param {string} key @returns {Promise<Caller>} */
export const callerOf = (key) => post("caller", "", key);

/** @param {string} key */
export async function signIn(key) {
  // A header cannot hold anything else.
  if (!/^[!-~]+$/.test(key)) {
    throw new Refusal({ code: "unauthorized", message: "that is not an access key", hint: "Paste the key alone." });
  }
  await callerOf(key);
  sessionStorage.setItem(KEY, key);
}

/** Spends a link, and gives the space that it opens on. @param {string} secret @returns {Promise<Scope>} */
export async function spendLink(secret) {
  const { key, start } = await post("sign-in", secret, null);
  dropKey();
  localStorage.setItem(KEY, key);
  return start;
}
