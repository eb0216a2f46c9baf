// How does an app on the Vercel AI SDK get a memory?
//
// The app keeps its own history and sends all of it on every call, so only the end of a prompt can be new. The
// middleware stores the user's turns there, and the text of the reply. It adds one system message, with what is
// remembered, and changes nothing else.
//
// One turn reaches the model many times: in each step of a tool loop, in a retry, and when a reply is regenerated. A
// step is known by the tool calls after the turn. For the rest, a stored turn carries a mark of the conversation that
// led to it, and is not stored again while it is the session's latest.

import type { LanguageModelMiddleware } from "ai";

import type { Memory } from "./index.js";

type Call = Parameters<NonNullable<LanguageModelMiddleware["wrapStream"]>>[0];
type Prompt = Call["params"]["prompt"];
type Stream = Awaited<ReturnType<Call["doStream"]>>["stream"];
type StreamPart = Stream extends ReadableStream<infer Part> ? Part : never;

/** A message in OpenAI's chat shape. */
type Turn = { role: "user" | "assistant"; content: string; metadata: { ai_sdk: string } };

export interface MiddlewareOptions {
  /** Where the turns are stored. Give each conversation its own. By default, a user's all share `ai-sdk`. */
  session?: string;
  /** The most tokens of the memory block. By default, 2,000. */
  budget?: number;
  /** Gets the server's notices, and word of a turn that could not be stored. By default, `console.warn`. */
  onNotice?: (notice: string) => void;
}

/** A pasted file can pass the limit on a query. Its end is enough to recall with. */
const QUERY_LENGTH = 8000;
/** How far back the latest user's turn is sought. Only its own replies come after it. */
const RECENT_MESSAGES = 50;
/** A tool loop that is given up never releases its block, so the oldest make room. */
const OPEN_LOOPS = 256;

/** Gives a model the memory of the user whom `memory` is scoped to: `wrapLanguageModel({ model, middleware })`. */
export function memoryMiddleware(memory: Memory, options: MiddlewareOptions = {}): LanguageModelMiddleware {
  const { session = "ai-sdk", budget = 2000, onNotice = (notice) => console.warn(`stillso: ${notice}`) } = options;
  const transcript = new Transcript(memory, session, onNotice);
  // A provider refuses signed reasoning under a system prompt that has changed, so a tool loop keeps its first block.
  const blocks = new Map<string, string>();

  async function blockFor(prompt: Prompt, signal?: AbortSignal): Promise<string> {
    const asked = prompt.slice(0, afterLastUser(prompt));
    const loop = await mark(asked);
    const held = isToolStep(prompt) ? blocks.get(loop) : undefined;
    if (held !== undefined) return held;
    const query = wellFormed(textOf(asked.at(-1)?.content ?? "").slice(-QUERY_LENGTH)).trim() || undefined;
    const { messages, notices } = await memory.context({ query, budget }, { signal });
    notices?.forEach((notice) => onNotice(notice));
    const block = (messages as { content: string }[]).map((message) => message.content).join("\n\n");
    blocks.delete(loop);
    blocks.set(loop, block);
    if (blocks.size > OPEN_LOOPS) blocks.delete(blocks.keys().next().value!);
    return block;
  }

  /** Calls the model while the user's turn is read. The turn is stored even if the model fails. */
  async function withTurnStored<Result>(prompt: Prompt, call: () => PromiseLike<Result>) {
    const stored = transcript.addQuestion(prompt);
    try {
      return { result: await call(), stored };
    } catch (error) {
      await stored;
      throw error;
    }
  }

  return {
    specificationVersion: "v4",

    async transformParams({ params }) {
      const content = await blockFor(params.prompt, params.abortSignal);
      if (!content) return params;
      // Some providers take system messages only at the start. After the app's own, it leaves their cache valid.
      const prompt = [...params.prompt];
      const firstTurn = prompt.findIndex((message) => message.role !== "system");
      prompt.splice(firstTurn < 0 ? prompt.length : firstTurn, 0, { role: "system", content });
      return { ...params, prompt };
    },

    async wrapGenerate({ doGenerate, params: { prompt } }) {
      const { result, stored } = await withTurnStored(prompt, doGenerate);
      await stored;
      if (isWhole(result.finishReason)) await transcript.addReply(prompt, textOf(result.content));
      return result;
    },

    async wrapStream({ doStream, params: { prompt } }) {
      const { result, stored } = await withTurnStored(prompt, doStream);
      const texts = new Map<string, string>();
      let broken = false;
      const recorder = new TransformStream<StreamPart, StreamPart>({
        async transform(part, next) {
          if (part.type === "text-delta") texts.set(part.id, (texts.get(part.id) ?? "") + part.delta);
          broken ||= part.type === "error";
          // The last part waits for the write, as a serverless function may be frozen once its reply ends.
          if (part.type === "finish") {
            await stored;
            if (!broken && isWhole(part.finishReason)) await transcript.addReply(prompt, joined([...texts.values()]));
          }
          next.enqueue(part);
        },
        flush: () => stored,
      });
      return { ...result, stream: result.stream.pipeThrough(recorder) };
    },
  };
}

/** A session, which takes each turn once. A write that fails is a notice: it must not cost the app its reply. */
class Transcript {
  /** The SDK retries with the same objects, so these are known even if another call has written since. */
  readonly #stored = new WeakSet<object>();

  constructor(
    private readonly memory: Memory,
    private readonly session: string,
    private readonly onNotice: (notice: string) => void,
  ) {}

  /** Stores the user's turns that the prompt ends with. */
  async addQuestion(prompt: Prompt): Promise<void> {
    const end = afterLastUser(prompt);
    const last = prompt[end - 1];
    if (!last || isToolStep(prompt) || this.#stored.has(last)) return;
    const turns: Turn[] = [];
    for (let n = end; prompt[n - 1]?.role === "user"; n--) {
      const content = textOf(prompt[n - 1]!.content);
      if (content.trim())
        turns.unshift({ role: "user", content, metadata: { ai_sdk: await mark(prompt.slice(0, n)) } });
    }
    if (await this.#add(turns)) this.#stored.add(last);
  }

  async addReply(prompt: Prompt, content: string): Promise<void> {
    if (!content.trim()) return;
    await this.#add([{ role: "assistant", content, metadata: { ai_sdk: await mark(prompt, content) } }]);
  }

  async #add(turns: Turn[]): Promise<boolean> {
    if (turns.length === 0) return true;
    const { memory, session } = this;
    try {
      const { results } = await memory.messages({ session, last: RECENT_MESSAGES });
      const latest = results.slice(Math.max(afterLastUser(results) - 1, 0)).map((held) => held.metadata.ai_sdk);
      const known = turns.map((turn) => latest.includes(turn.metadata.ai_sdk)).lastIndexOf(true) + 1;
      if (known === turns.length) return true;
      const { notices } = await memory.append({ session, messages: turns.slice(known) });
      notices?.forEach((notice) => this.onNotice(notice));
      return true;
    } catch (error) {
      this.onNotice(`A turn was not stored: ${error}`);
      return false;
    }
  }
}

function afterLastUser(messages: readonly object[]): number {
  return messages.map((message) => "role" in message && message.role).lastIndexOf("user") + 1;
}

/** Whether a tool has been called since the user last spoke. */
function isToolStep(prompt: Prompt): boolean {
  return prompt
    .slice(afterLastUser(prompt))
    .some(({ role, content }) => role === "tool" || (role === "assistant" && content.some(isToolCall)));
}

function isToolCall(part: { type: string }): boolean {
  return part.type === "tool-call";
}

function isWhole({ unified }: { unified: string }): boolean {
  return unified !== "error" && unified !== "interrupted";
}

/** The words that were said: no reasoning, files, tool calls or results. */
function textOf(content: string | readonly { type: string; text?: string }[]): string {
  if (typeof content === "string") return wellFormed(content);
  return joined(content.map((part) => (part.type === "text" ? (part.text ?? "") : "")));
}

function joined(texts: string[]): string {
  return wellFormed(texts.filter(Boolean).join("\n"));
}

/** The server refuses half of a surrogate pair, which cutting a text can leave. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}

/** Stands for a conversation's words. System messages are left out, as they change from call to call. */
async function mark(prompt: Prompt, reply = ""): Promise<string> {
  const said = prompt.filter(({ role }) => role !== "system").map(({ role, content }) => [role, textOf(content)]);
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify([said, reply])));
  return Array.from(new Uint8Array(digest, 0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
