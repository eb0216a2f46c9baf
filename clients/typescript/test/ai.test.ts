// The middleware, between the real `ai` package and the real `stillso serve`. Only the model is scripted.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import {
  APICallError,
  generateText,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  simulateReadableStream,
  stepCountIs,
  streamText,
  tool,
  wrapLanguageModel,
} from "ai";
import { MockLanguageModelV4 } from "ai/test";

import { memoryMiddleware, type MiddlewareOptions } from "../src/ai.js";
import { Memory } from "../src/index.js";
import { key, serve } from "./running.js";

const url = await serve();
const writer = key("writer");
const newUser = () => new Memory(url, { key: writer, user: randomUUID() });

/** A text, a text that comes with a call of the tool, or a failure. */
type Reply = string | { calling: string } | Error;

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const weather = tool({ inputSchema: jsonSchema({ type: "object" }), execute: async () => "I live in Rome." });

function scripted(...replies: Reply[]) {
  function next() {
    const reply = replies.shift() ?? new Error("no reply is left");
    if (reply instanceof Error) throw reply;
    const call = { type: "tool-call", toolCallId: `c${replies.length}`, toolName: "weather", input: "{}" } as const;
    const [text, calls] = typeof reply === "string" ? [reply, []] : [reply.calling, [call]];
    return { text, calls, finishReason: { unified: calls.length ? "tool-calls" : "stop", raw: undefined } as const };
  }
  return new MockLanguageModelV4({
    async doGenerate() {
      const { text, calls, finishReason } = next();
      const content = [{ type: "reasoning", text: "Hm." } as const, { type: "text", text } as const, ...calls];
      return { content, finishReason, usage, warnings: [] };
    },
    async doStream() {
      const { text, calls, finishReason } = next();
      const chunks = [
        { type: "text-start", id: "t" } as const,
        ...[...text].map((delta) => ({ type: "text-delta", id: "t", delta }) as const),
        { type: "text-end", id: "t" } as const,
        ...calls,
        { type: "finish", finishReason, usage } as const,
      ];
      return { stream: simulateReadableStream({ chunks }) };
    },
  });
}

const calls = (model: MockLanguageModelV4) => [...model.doGenerateCalls, ...model.doStreamCalls];

function remembering(model: MockLanguageModelV4, memory: Memory, options?: MiddlewareOptions) {
  return wrapLanguageModel({ model, middleware: memoryMiddleware(memory, options) });
}

async function stored(memory: Memory, session = "ai-sdk") {
  const { results } = await memory.messages({ session });
  return (results as { role?: string; content?: string }[]).map(({ role, content }) => `${role}: ${content}`);
}

const values = async (memory: Memory) => (await memory.facts()).results.map((fact) => fact.value);
const user = (content: string): ModelMessage => ({ role: "user", content });

for (const run of [generateText, streamText]) {
  /** The history with the replies added, as an app keeps it. */
  async function ask(model: LanguageModel, ...messages: ModelMessage[]): Promise<ModelMessage[]> {
    const result = await run({
      model,
      instructions: "Be brief.",
      messages,
      tools: { weather },
      stopWhen: stepCountIs(5),
    });
    return [...messages, ...(await result.responseMessages)];
  }

  test(`${run.name}: each turn is stored once, and a new conversation gets the current fact`, async () => {
    const memory = newUser();
    const model = scripted({ calling: "Looking." }, { calling: "" }, "Sunny.", "Noted.", "There.", "No idea.");
    // A web app makes its middleware anew for each request.
    const history = await ask(remembering(model, memory, { session: "s" }), user("I live in Berlin."));
    await ask(remembering(model, memory, { session: "s" }), ...history.slice(1), user("I moved to Lisbon."));
    assert.deepEqual(await stored(memory, "s"), [
      "user: I live in Berlin.",
      "assistant: Looking.",
      "assistant: Sunny.",
      "user: I moved to Lisbon.",
      "assistant: Noted.",
    ]);
    await ask(remembering(model, memory), user("Where do I live?"));
    await ask(remembering(model, newUser()), user("Where do I live?"));
    const [own, other] = calls(model)
      .slice(-2)
      .map(({ prompt }) => JSON.stringify(prompt));
    assert.match(own!, /lives in: Lisbon/);
    assert.doesNotMatch(own!, /Berlin|Rome/);
    assert.doesNotMatch(other!, /<memory>/);
  });

  test(`${run.name}: the block is all that changes, and it is the same through a tool loop`, async () => {
    const memory = newUser();
    await memory.remember({ text: "I am allergic to peanuts." });
    const turn: ModelMessage = {
      role: "user",
      content: [
        { type: "text", text: "I moved to Lisbon.", providerOptions: { any: { cache: true } } },
        { type: "file", mediaType: "image/png", data: new Uint8Array([1, 2, 3]) },
      ],
    };
    const [plain, wrapped] = [scripted({ calling: "" }, "Sunny."), scripted({ calling: "" }, "Sunny.")];
    assert.deepEqual(await ask(remembering(wrapped, memory), turn), await ask(plain, turn));
    const [first, second] = calls(wrapped).map(({ prompt }) => prompt.splice(1, 1)[0]);
    assert.match(String(first?.content), /^<memory>.*peanuts/s);
    assert.deepEqual(second, first);
    assert.deepEqual(calls(wrapped), calls(plain));
    assert.deepEqual(await stored(memory), ["user: I moved to Lisbon.", "assistant: Sunny."]);
  });

  test(`${run.name}: a retry or a regenerated reply repeats no turn, but words said again are news`, async () => {
    const memory = newUser();
    const responseHeaders = { "retry-after-ms": "1" };
    const busy = new APICallError({ message: "busy", url, requestBodyValues: {}, statusCode: 503, responseHeaders });
    const model = scripted(busy, "Noted.", "Noted.", "Fine.", "Noted.", "Noted.");
    for (let n = 0; n < 3; n++) await ask(remembering(model, memory), user("I live in Berlin."));
    assert.deepEqual(await stored(memory), ["user: I live in Berlin.", "assistant: Noted.", "assistant: Fine."]);
    for (const turn of ["I moved to Lisbon.", "I live in Berlin."]) await ask(remembering(model, memory), user(turn));
    assert.deepEqual(await values(memory), ["Berlin"]);
  });

  test(`${run.name}: a turn that cannot be stored is a notice, and the reply still comes`, async () => {
    const notices: string[] = [];
    const reader = new Memory(url, { key: key("reader"), user: "ana" });
    const model = remembering(scripted("Noted."), reader, { onNotice: (notice) => notices.push(notice) });
    assert.match(JSON.stringify(await ask(model, user("Hello."))), /Noted/);
    assert.equal(notices.filter((notice) => notice.startsWith("A turn was not stored")).length, 2);
  });
}

test("a turn that got no reply is not stored again with the next", async () => {
  const memory = newUser();
  const model = remembering(scripted(new Error("down"), "Noted."), memory);
  await assert.rejects(generateText({ model, messages: [user("Hello.")] }), /down/);
  await generateText({ model, messages: [user("Hello."), user("Anybody?")] });
  assert.deepEqual(await stored(memory), ["user: Hello.", "user: Anybody?", "assistant: Noted."]);
});

test("a stream that breaks off leaves no half of a reply", async () => {
  const memory = newUser();
  const chunks = [
    { type: "text-start", id: "t" } as const,
    { type: "text-delta", id: "t", delta: "It is" } as const,
    { type: "error", error: new Error("cut") } as const,
    { type: "finish", finishReason: { unified: "other", raw: undefined }, usage } as const,
  ];
  const model = new MockLanguageModelV4({ doStream: async () => ({ stream: simulateReadableStream({ chunks }) }) });
  await streamText({ model: remembering(model, memory), prompt: "Hello.", onError() {} }).consumeStream();
  assert.deepEqual(await stored(memory), ["user: Hello."]);
});

test("a long turn is recalled by its end, even where that cuts a character", async () => {
  const memory = newUser();
  await generateText({ model: remembering(scripted("Noted."), memory), prompt: `${"🙂".repeat(20_000)}?` });
  assert.equal((await stored(memory)).length, 2);
});

test("a memory that cannot be read fails the call, and does not pass for an empty one", async () => {
  const model = remembering(scripted("Noted."), new Memory(url, { key: "wrong", user: "ana" }));
  await assert.rejects(generateText({ model, prompt: "Hello." }), { code: "unauthorized" });
});
