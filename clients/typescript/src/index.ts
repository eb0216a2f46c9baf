// Where does a call go, and whose memory does it reach?
//
// A client's scope is fixed when it is made. No request is sent twice, and no redirect is followed.

import { type CallOptions, Operations } from "./operations.js";
import type { ErrorCode, Scope } from "./types.js";

export type { CallOptions } from "./operations.js";
export type * from "./types.js";

/** A failure, with a stable `code`, a `hint` at the next step, and for some codes `details`. */
export class StillsoError extends Error {
  override name = "StillsoError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
    readonly details?: unknown,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The key, and the defaults of every call. */
export interface Options extends Scope {
  /** From `stillso key create`. By default, STILLSO_KEY. */
  key?: string;
  /** Used in place of the global `fetch`. */
  fetch?: typeof fetch;
}

/** A client of `stillso serve`. With no URL, it calls the one in STILLSO_STORE. */
export class Memory extends Operations {
  readonly #url: string;
  readonly #key: string;
  readonly #fetch: typeof fetch;
  readonly #scope: Scope;

  constructor(options?: Options);
  constructor(url: string, options?: Options);
  constructor(first?: string | Options, second?: Options) {
    super();
    const url = typeof first === "string" ? first : (variable("STILLSO_STORE") ?? "");
    const options = (typeof first === "object" ? first : second) ?? {};
    // `key: undefined` is one that failed to load, and must not become the environment's, which may reach further.
    const given = "key" in options ? options : { ...options, key: variable("STILLSO_KEY") };
    const { key, fetch = globalThis.fetch, ...scope }: Options = given;
    if (!/^https?:\/\/[^/@?#\s]+(\/[^?#\s]*)?$/i.test(url)) {
      const hint = "Give an address such as http://127.0.0.1:8080, or set STILLSO_STORE to one.";
      throw new StillsoError("invalid_config", "the URL is not a server's plain http or https address", hint);
    }
    if (typeof key !== "string" || !/^[!-~]+$/.test(key.trim())) {
      const hint = "Pass `key`, or set STILLSO_KEY, with a key from `stillso key create`.";
      throw new StillsoError("invalid_config", "the key is missing or malformed", hint);
    }
    this.#url = url.replace(/\/$/, "");
    this.#key = key.trim();
    this.#fetch = fetch;
    this.#scope = named(scope);
  }

  /** A client with other defaults, such as one user's. This one stays as it is. */
  scoped(scope: Scope): Memory {
    return new Memory(this.#url, { ...this.#scope, ...named(scope), key: this.#key, fetch: this.#fetch });
  }

  /** Runs any operation by name. */
  async call<Reply>(op: string, request: object, { signal }: CallOptions = {}): Promise<Reply> {
    const body = JSON.stringify({ ...this.#scope, ...named(request) }, finite);
    const headers = { Authorization: `Bearer ${this.#key}`, "Content-Type": "application/json" };
    const [send, url] = [this.#fetch, `${this.#url}/v1/${encodeURIComponent(op)}`];
    let status: number, text: string;
    try {
      const response = await send(url, { method: "POST", headers, body, signal, redirect: "manual" });
      [status, text] = [response.status, await response.text()];
    } catch (cause) {
      signal?.throwIfAborted();
      const hint = "Check the URL and the server. A write may have been done: repeat one with its `idempotency_key`.";
      throw new StillsoError("unavailable", "the server gave no reply", hint, undefined, { cause });
    }
    return read(status, text) as Reply;
  }
}

/** The results on all pages of a list: `every((cursor) => memory.facts({ cursor }))`. */
export async function* every<Result>(
  list: (cursor?: string) => Promise<{ results: Result[]; cursor?: string | null }>,
): AsyncGenerator<Result> {
  let cursor: string | undefined;
  do {
    const page = await list(cursor);
    yield* page.results;
    cursor = page.cursor ?? undefined;
  } while (cursor);
}

/** A browser has no environment. */
function variable(name: string): string | undefined {
  return globalThis.process?.env[name]?.trim();
}

/** The fields that are given. An id that failed to load must not fall back on somebody else's memory. */
function named(request: object): object {
  for (const name of ["tenant", "user"] as const) {
    if (name in request && (request as Scope)[name] == null) {
      const hint = "Give a name, or leave it out to use the default.";
      throw new StillsoError("invalid_request", `\`${name}\` is null or undefined`, hint);
    }
  }
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
}

/** JSON would write these numbers as null. */
function finite(_: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new StillsoError("invalid_request", "a number is not finite", "Pass plain, finite values.");
  }
  return value;
}

function read(status: number, text: string): object {
  let reply: { error?: Partial<Pick<StillsoError, "code" | "message" | "hint" | "details">> } | null;
  try {
    reply = JSON.parse(text);
  } catch {
    reply = null;
  }
  if (status === 200 && reply && typeof reply === "object") return reply;
  const { code, message, hint = "", details } = reply?.error ?? {};
  if (code && message) throw new StillsoError(code, message, hint, details);
  const next = "Check the URL, and any proxy in front of the server.";
  throw new StillsoError("unavailable", `status ${status} came with a reply that is not Stillso's`, next, { status });
}
