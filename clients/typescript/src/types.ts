// Generated from the table of operations by `python3 clients/generate`. Do not edit.

/** Whose memory a call reaches. */
export interface Scope {
  /** The organisation or application. A key fixes it. */
  tenant?: string;
  /** Whose memory it is. */
  user?: string;
  /** Gives one agent a memory apart from the user's own. */
  agent?: string;
  /** Gives one run a memory apart from the user's own. */
  run?: string;
  /** Labels what is written, and hides other projects' items from what is read. */
  project?: string;
  /** Use this team's space. A key's `groups` are its teams. */
  team?: string;
  /** Use the tenant's shared space, which every user reads and only an admin writes. */
  shared?: boolean;
  /** What is internal is for staff, and a key for one user never reads it. With true, a write is internal, and
   * `context` and `answer` may use what is. With false, any read leaves it out. */
  internal?: boolean;
}

/** The stable, machine-readable class of an [`Error`]. */
export type ErrorCode = "invalid_request" | "unknown_operation" | "invalid_filter" | "too_large" | "unauthorized" |
  "forbidden" | "not_found" | "conflict" | "budget_too_small" | "rate_limited" | "invalid_config" | "wrong_key" |
  "not_a_store" | "newer_format" | "damaged" | "disk_full" | "unavailable" | "io" | "model_unavailable" |
  "provider_failed" | "internal";

/** How many values a slot holds at once. */
export type Cardinality = "one" | "many";

/** What a statement does to its slot. */
export type Act = "assert" | "change" | "correct" | "retract" | "void" | "past" | "future" | "hedged";

/** A fact given field by field, so that no text has to be read. */
export interface NewFact {
  /** Who or what it is about. By default, the user. */
  subject?: string | null;
  /** What is said of the subject, such as "lives in" or "package manager". */
  attribute: string;
  /** A qualifier under which the slot has a value of its own, such as "staging". */
  scope?: string | null;
  /** Any JSON but null. */
  value: unknown;
  /** `one` replaces the slot's value, and `many` adds to its values. */
  cardinality?: Cardinality | null;
  /** `retract` ends the value, `past` files it in history, and `hedged` only flags a conflict. */
  act?: Act | null;
  /** The value that this one replaces in a many-valued slot. */
  replaces?: unknown;
  /** The fact is that the value does not hold. */
  negated?: boolean;
  /** Put it in every context. */
  critical?: boolean;
  /** It is about the user as a person, so it holds in every project. */
  personal?: boolean | null;
  /** When it became or becomes true. */
  valid_from?: string | null;
  /** When it was said, if not at the request's `at`. */
  at?: string | null;
  /** Labels for filters. */
  tags?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** A fact with a key that was seen before is skipped. */
  key?: string | null;
}

/** How a fact came in. */
export type Origin = "stated" | "extracted" | "agent" | "imported";

export interface RememberRequest extends Scope {
  /** Plain words to read facts from. */
  text?: string | null;
  /** Facts given field by field, in place of `text`. */
  facts?: NewFact[] | null;
  /** When it was said, if not now. */
  at?: string | null;
  /** Whether each slot holds one value or many. */
  cardinality?: Cardinality | null;
  /** Whom a claim is about when it names nobody. By default, the user. */
  subject?: string | null;
  /** Labels for filters. */
  tags?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** When the facts stop being served. */
  expires_at?: string | null;
  /** The same, in seconds from now. */
  ttl?: number | null;
  /** It holds only on the request's `branch`. */
  this_branch?: boolean;
  /** The file that it is about, from the project's root. The hook flags it when that is gone. */
  file?: string | null;
  /** It comes from a tool or another untrusted source, so it may only raise flags. */
  propose?: boolean;
  /** With false, reply once the text is stored, and read it later. */
  wait?: boolean | null;
  /** Also list the nearest other slots, so that their names can be reused. */
  near?: boolean;
  /** `agent` or `imported`. */
  origin?: Origin | null;
  /** The import that it belongs to. */
  batch?: string | null;
  /** A text with a key that was seen before is skipped. */
  key?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** The kinds of item that `recall` searches. */
export type HitKind = "fact" | "message" | "note" | "document";

export interface RecallRequest extends Scope {
  /** A question, or some words. */
  query: string;
  /** What to search. By default, everything. */
  kinds?: HitKind[] | null;
  /** The most results. By default, 10. */
  limit?: number | null;
  /** A SQL-like condition, such as "'work' IN tags AND priority > 2". */
  filter?: string | null;
  /** Give what was true at this time. */
  as_of?: string | null;
  /** Give what was believed at this time. */
  known_at?: string | null;
  /** Say why each result ranked. */
  explain?: boolean;
  /** Give each fact's source sentence. */
  quotes?: boolean;
  /** Search the user's other projects too. */
  all_projects?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface AnswerRequest extends Scope {
  /** The question, in plain words. */
  query: string;
  /** Also use earlier values. */
  history?: boolean;
  /** Answer from what was true at this time. */
  as_of?: string | null;
  /** A SQL-like condition on what may be used. */
  filter?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface FactsRequest extends Scope {
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** A SQL-like condition, such as "subject = 'Ines'". */
  filter?: string | null;
  /** List what was true at this time. */
  as_of?: string | null;
  /** List what was believed at this time. */
  known_at?: string | null;
  /** Also list disabled and scheduled facts. */
  all?: boolean;
  /** Reverse the order. */
  newest_first?: boolean;
  /** Give each fact's source sentence. */
  quotes?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface HistoryRequest extends Scope {
  /** Only facts about this. */
  subject?: string | null;
  /** Only this attribute, such as "lives in". */
  attribute?: string | null;
  /** Only slots with this qualifier. */
  scope?: string | null;
  /** The slot of this fact. */
  id?: string | null;
  /** The slot of this key. */
  key?: string | null;
  /** A SQL-like condition. */
  filter?: string | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** Give each fact's source sentence. */
  quotes?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** Which way a fact is followed. */
export type Direction = "out" | "in" | "both";

export interface RelatedRequest extends Scope {
  /** The subject or value to start from. */
  entity: string;
  /** Follow only this attribute, such as "depends on". */
  attribute?: string | null;
  /** `out` follows facts about the entity, and `in` facts whose value it is. By default, both. */
  direction?: Direction | null;
  /** How many hops, up to 16. By default, 1. */
  depth?: number | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** What sort of thing a fact says. */
export type Category = "instruction" | "constraint" | "profile" | "preference" | "project" | "todo" | "event";

export interface EditRequest extends Scope {
  /** The fact. */
  id: string;
  /** The right value. */
  value?: unknown;
  /** Whom or what it is really about. `user` is the user. */
  subject?: string | null;
  /** The right attribute. A statement that is given one becomes a value of that slot. */
  attribute?: string | null;
  /** The right qualifier, or with an empty text none. */
  scope?: string | null;
  /** The right category, unless its attribute settles that. */
  category?: Category | null;
  /** Whether the fact is that the value does not hold. */
  negated?: boolean | null;
  /** These replace the fact's own. */
  tags?: string[] | null;
  /** This replaces the fact's own. */
  metadata?: Record<string, unknown> | null;
  /** Whether it is in every context. */
  critical?: boolean | null;
  /** When it stops being served. */
  expires_at?: string | null;
  /** Seconds from now until it expires. With 0, it never does. */
  ttl?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface AliasRequest extends Scope {
  /** The name that gives way. */
  entity: string;
  /** The name that facts are filed under. `user` is the user. */
  same_as: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface MergeRequest extends Scope {
  /** The user whose memory moves into `user`'s. They are left with none. */
  from: string;
  /** Move nothing, and say what would become of their facts. */
  dry_run?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ForgetRequest extends Scope {
  /** One item. */
  id?: string | null;
  /** Words that name exactly one fact. If they do not, nothing is removed and near matches are listed. */
  query?: string | null;
  /** Everything that meets a SQL-like condition. */
  filter?: string | null;
  /** What `filter` applies to. By default, facts and notes. */
  kinds?: HitKind[] | null;
  /** The facts were never true. What they displaced comes back. */
  void?: boolean;
  /** Only list what would be forgotten. */
  dry_run?: boolean;
  /** Only raise a flag against each fact, for somebody to accept or reject. */
  propose?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DisableRequest extends Scope {
  /** One fact. */
  id?: string | null;
  /** The user's whole memory, or with `project` that project's part. */
  all?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface EnableRequest extends Scope {
  /** One fact. */
  id?: string | null;
  /** The user's whole memory, or with `project` that project's part. */
  all?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface UndoRequest extends Scope {
  /** The latest change to this fact. */
  id?: string | null;
  /** The change that this event of the log made. */
  event?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface RereadRequest extends Scope {
  /** Only list what would change. */
  dry_run?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ShareRequest extends Scope {
  /** The fact. */
  id: string;
  /** Mark the copy critical, so that it outranks each member's own. */
  critical?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface PendingRequest extends Scope {
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface ResolveRequest extends Scope {
  /** The flag. */
  id: string;
  /** True to do what it proposes, and false to reject it. */
  accept: boolean;
  /** The new value, for a flag whose value could not be read. */
  value?: unknown;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface SettingsRequest extends Scope {
  /** An IANA name. "Yesterday" and "next Monday" are read in this zone. */
  time_zone?: string | null;
  /** What `project` was called before. Its memory follows it, and either name finds that. */
  renamed_from?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface PutRequest extends Scope {
  /** An exact name: case matters. */
  key: string;
  /** Any JSON, null included. */
  value: unknown;
  /** Labels for filters. */
  tags?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** When it stops being served. */
  expires_at?: string | null;
  /** Seconds from now until it expires. */
  ttl?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface GetRequest extends Scope {
  /** As given to `put`. */
  key: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface DeleteRequest extends Scope {
  /** As given to `put`. */
  key: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface KeysRequest extends Scope {
  /** Only keys that start with this. */
  prefix?: string | null;
  /** A SQL-like condition, such as "value.size > 15". */
  filter?: string | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** How much of a session its prompts hold. */
export type HistoryMode = "full" | "stateless";

export interface AppendRequest extends Scope {
  /** The conversation's name. A new name starts one. */
  session: string;
  /** In the shape of OpenAI's chat or Responses, Anthropic's Messages or the Vercel AI SDK, each with an optional
   * `at`, `metadata`, and a `key`, or a list of keys, under which it is taken only once. A reply may have the
   * `used` that `context` gave. A message with `internal` is for staff alone. */
  messages: Record<string, unknown>[];
  /** With false, no facts are drawn. */
  extract?: boolean | null;
  /** With false, reply once the messages are stored, and draw their facts later. */
  wait?: boolean | null;
  /** `agent` or `imported`. */
  origin?: Origin | null;
  /** The import that they belong to. */
  batch?: string | null;
  /** A JSON merge patch for the session's state, committed with the messages. */
  state?: Record<string, unknown> | null;
  /** Refuse unless this is the state's current version. */
  expected_version?: number | null;
  /** From now on, prompts hold the `full` history (the default), or none if it is `stateless`. */
  history?: HistoryMode | null;
  /** From now on, prompts hold at most this many of the last messages. */
  window?: number | null;
  /** A longer tool result moves to an artifact, and leaves a preview. By default, 16,384. */
  max_tool_bytes?: number | null;
  /** These messages replace the session's from this position on. The facts that only those stated go, and what they
   * displaced comes back. */
  rewind_to?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface MessagesRequest extends Scope {
  /** The conversation's name. */
  session: string;
  /** Only the latest so many. The cursor then leads to those before them. */
  last?: number | null;
  /** Start at this position. */
  from?: number | null;
  /** Also give the `facts` that each stated, and the `used` that it was appended with. */
  details?: boolean;
  /** The most results. By default, 10,000. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface SessionsRequest extends Scope {
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface HandoverRequest extends Scope {
  /** The conversation's name. */
  session: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface NoteRequest extends Scope {
  /** What to keep, word for word. */
  text: string;
  /** Labels for filters. */
  tags?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** The session that it came from. */
  session?: string | null;
  /** When it was written, if not now. */
  at?: string | null;
  /** When it stops being served. */
  expires_at?: string | null;
  /** Seconds from now until it expires. */
  ttl?: number | null;
  /** A note that this one takes the place of. Its tags and metadata stay, unless they are given. */
  replaces?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface NotesRequest extends Scope {
  /** A SQL-like condition, such as "'todo' IN tags". */
  filter?: string | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** What came of trying something. */
export type Outcome = "worked" | "failed";

export interface LearnRequest extends Scope {
  /** What was being done, in the words in which it may come up again. */
  task: string;
  /** What was tried. */
  text: string;
  /** `worked` or `failed`. */
  outcome: Outcome;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface FeedbackRequest extends Scope {
  /** The lesson. */
  id: string;
  /** False if it misled. */
  helped: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface RollupRequest extends Scope {
  /** The notes that were written before this time. */
  before?: string | null;
  /** The notes that meet a SQL-like condition. */
  filter?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** Who may read a document: these users, and keys in these groups. */
export interface Access {
  /** Exact names, as in a request's `user`. */
  users?: string[];
  /** As given to `create_access_key`. */
  groups?: string[];
}

export interface IngestRequest extends Scope {
  /** What citations call it. */
  name: string;
  /** Plain text or Markdown. A form feed starts a new page. */
  text: string;
  /** Who may read it. By default, everyone who reads its space. */
  access?: Access | null;
  /** Labels for filters. */
  tags?: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** Drop the earlier version's access list, tags and metadata. With no `access`, everyone then reads it. */
  reset?: boolean;
  /** The file or address that it was read from. Only its writer and an admin are shown it. */
  source?: string | null;
  /** When it comes into force, if not now. Until then the earlier version is served. */
  valid_from?: string | null;
  /** When it stops being served. */
  expires_at?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DocumentsRequest extends Scope {
  /** Also list earlier versions, expired ones, and those that are still to come. */
  all?: boolean;
  /** A SQL-like condition. */
  filter?: string | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface DocumentRequest extends Scope {
  /** As given to `ingest`. */
  name: string;
  /** The id of one of its versions, from `documents` with `all`. By default, the one in force. */
  version?: string | null;
  /** Give the version that was, or will be, in force at this time. */
  as_of?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface DrainRequest extends Scope {
  /** Stop after about this many messages. */
  limit?: number | null;
  /** Every tenant's queues. For the store's owner. */
  all?: boolean;
  /** Try failed messages now, and not after their pause. */
  retry?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ReembedRequest extends Scope {
  /** Every tenant. For the store's owner. */
  all?: boolean;
  /** Stop after about this many items. */
  limit?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface MaintainRequest extends Scope {
  /** Every tenant. For the store's owner. */
  all?: boolean;
  /** Also the spaces that are not due. */
  force?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** Whose message shape to use. */
export type PromptFormat = "openai" | "anthropic" | "responses" | "ai_sdk";

/** A text that is in the prompt whole or not at all. */
export interface CustomSection {
  /** Letters, digits, spaces, `_` and `-`. */
  name: string;
  /** What goes into the memory block. */
  text: string;
  /** Higher goes first. Instructions and constraints have 80, matching facts 70, recent turns 60, and so on down to
   * 10 for artifacts. */
  priority?: number;
}

/** Which message holds the memory block. */
export type MemoryIn = "system" | "user";

/** The kinds of remembered item that a prompt may hold. */
export type PromptKind = "fact" | "message" | "note" | "document" | "key" | "tool_result";

export interface ContextRequest extends Scope {
  /** What to recall for. It is not appended. The default is the user's latest message. */
  query?: string | null;
  /** The session whose turns, state and artifacts to include. */
  session?: string | null;
  /** The system prompt. */
  system?: string | null;
  /** The most tokens of the prompt. */
  budget?: number | null;
  /** The model, which sets the tokenizer, and the budget if none is given. */
  model?: string | null;
  /** Tokens of the model's context to keep for its reply. */
  reserve?: number | null;
  /** `openai` (the default), `responses`, `anthropic` or `ai_sdk`. */
  format?: PromptFormat;
  /** Messages that follow the session's, in any shape that `append` takes. They are not stored. */
  messages?: Record<string, unknown>[];
  /** Leave out the session's messages from this position on, as when a reply is regenerated. */
  rewind_to?: number | null;
  /** Tool definitions that will be sent with the prompt. They are only counted. */
  tools?: unknown[];
  /** More sections of the memory block. */
  sections?: CustomSection[];
  /** How many of the last turns are protected. The default is 1. */
  last_turns?: number | null;
  /** The share of the free tokens that earlier turns may take, from 0 to 1. The default is 0.7. */
  history_share?: number | null;
  /** How many messages leave the prompt for the summary at a time. The default is 20. */
  flush?: number | null;
  /** The most recalled turns and notes, and the most passages of documents. The default is 5. */
  recalled?: number | null;
  /** The most facts that are not critical, no instruction or constraint, and do not match the query. The default is
   * 50. */
  max_entries?: number | null;
  /** `system` (the default), or `user` for the last user message, which keeps the history cacheable. */
  memory_in?: MemoryIn;
  /** A SQL-like condition that every remembered item in the prompt must meet, critical facts too. */
  filter?: string | null;
  /** What may be remembered in it. By default, `fact`, `message`, `note` and `document`, but not `key` or
   * `tool_result`. */
  kinds?: PromptKind[] | null;
  /** Also list what there was no room for. */
  explain?: boolean;
  /** Keep every field of a chat message, and not only those that providers are known to take. */
  verbatim?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface BriefRequest extends Scope {
  /** The session that is starting, which is not the last one. */
  session?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface SummariesRequest extends Scope {
  /** The conversation's name. */
  session: string;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface StateRequest extends Scope {
  /** The conversation's name. */
  session: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface SetStateRequest extends Scope {
  /** The conversation's name. A new name starts one. */
  session: string;
  /** Objects are merged, null removes a field, and anything else replaces it. */
  patch: Record<string, unknown>;
  /** Refuse unless this is the current version. A new session's is 0. */
  expected_version?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ArtifactsRequest extends Scope {
  /** The conversation that holds them. */
  session: string;
  /** The most results. The default is 100. */
  limit?: number | null;
  /** The `cursor` of the previous page. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface CreateArtifactRequest extends Scope {
  /** The conversation that holds it. */
  session: string;
  /** Such as `plan.md` or `data/orders.json`. */
  name: string;
  /** Its whole content. */
  text: string;
  /** Replace an artifact that has this name. */
  overwrite?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ReadArtifactRequest extends Scope {
  /** The conversation that holds it. */
  session: string;
  /** Which artifact. */
  name: string;
  /** The first line, counted from 1. */
  from_line?: number | null;
  /** The last line. */
  to_line?: number | null;
  /** Bytes of those lines to skip: the `next_offset` of a read that was cut. */
  offset?: number | null;
  /** The most bytes to give. The default is 12,000. */
  max_bytes?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface EditArtifactRequest extends Scope {
  /** The conversation that holds it. */
  session: string;
  /** Which artifact. */
  name: string;
  /** The new text. */
  text: string;
  /** The exact text to replace. It must occur once, unless `all` is set. */
  old?: string | null;
  /** Replace every occurrence of `old`. */
  all?: boolean;
  /** The line to insert after. 0 is the start. */
  after_line?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface RenameArtifactRequest extends Scope {
  /** The conversation that holds it. */
  session: string;
  /** Its present name. */
  name: string;
  /** A name that is not in use. */
  to: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DeleteArtifactRequest extends Scope {
  /** The conversation that holds it. */
  session: string;
  /** Which artifact. */
  name: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface GrepArtifactsRequest extends Scope {
  /** The conversation that holds them. */
  session: string;
  /** A regular expression, without look-around or backreferences. `(?i)` ignores case. */
  pattern: string;
  /** Search only this artifact. */
  name?: string | null;
  /** The most lines. The default is 30. */
  limit?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface JqArtifactRequest extends Scope {
  /** The conversation that holds it. */
  session: string;
  /** Which artifact. */
  name: string;
  /** Such as `.orders[] | select(.late) | .id`. */
  program: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface IndexArtifactRequest extends Scope {
  /** The conversation that holds it. */
  session: string;
  /** Which artifact. */
  name: string;
  /** Tags for the note. */
  tags?: string[];
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ToolsRequest extends Scope {
  /** `openai` (the default), `responses`, `anthropic` or `ai_sdk`. */
  format?: PromptFormat;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface CallToolRequest extends Scope {
  /** The session whose artifacts the model may use. */
  session: string;
  /** The tool that the model called. */
  name: string;
  /** As the model gave them: an object, or a string that holds one. */
  arguments?: unknown;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface InstructionsRequest extends Scope {
  /** An earlier version to show. */
  version?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface SetInstructionsRequest extends Scope {
  /** Up to 16 KiB. An empty text clears them. */
  text: string;
  /** Refuse unless this is the current version. */
  expected_version?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** What becomes of the things that an erased user shared with teams. */
export type Contributions = "erase" | "hand_over";

export interface EraseRequest extends Scope {
  /** One item. */
  id?: string | null;
  /** The facts, messages, notes and documents, history included, that meet a SQL-like condition. Those of the
   * user's agents and runs count too. */
  filter?: string | null;
  /** What `filter` applies to. By default, all four. */
  kinds?: HitKind[] | null;
  /** A session, with its messages, state, artifacts and the facts that only it stated. */
  session?: string | null;
  /** The user's whole memory, with that of their agents and runs. Their access keys are revoked. */
  all?: boolean;
  /** With `all`, what becomes of what they shared with teams: `erase` (the default), or `hand_over` without their
   * name. */
  contributions?: Contributions | null;
  /** With false, a SQLite file is not rewritten, which is quicker but can leave the ciphertext in it. */
  scrub?: boolean | null;
  /** Erase nothing, and say what would go. */
  dry_run?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface WithheldRequest extends Scope {
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface ReleaseRequest extends Scope {
  /** From `withheld`, or from a receipt's `review`. */
  ids: string[];
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface EraseTenantRequest extends Scope {
  /** Must be true. */
  confirm?: boolean;
  /** With false, a SQLite file is not rewritten. */
  scrub?: boolean | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface UndoImportRequest extends Scope {
  /** The `batch` that the import was given. */
  batch: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DecideRequest extends Scope {
  /** What is being done. */
  action: string;
  /** The ids of the facts that it rests on. */
  facts: string[];
  /** Any JSON to keep with it. */
  metadata?: Record<string, unknown>;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DecisionsRequest extends Scope {
  /** Only this decision, or those that rested on this fact. */
  id?: string | null;
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface WhyRequest extends Scope {
  /** A message that was appended with the `used` of its prompt. */
  id: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface ItemRequest extends Scope {
  /** From any reply, such as an event of `audit`. */
  id: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface AuditRequest extends Scope {
  /** Only the events that changed this item. */
  id?: string | null;
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface ChangesRequest extends Scope {
  /** From the last reply. With none, the feed starts at the first change. */
  cursor?: string | null;
  /** Give no change, and a cursor for those from now on. */
  from_now?: boolean;
  /** Only the changes that raised a flag. */
  flags?: boolean;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface AuditTenantRequest extends Scope {
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface ChainRequest extends Scope {
  /** A space's id, from `spaces`, a checkpoint or a receipt, in place of its names. It may be an erased space. */
  space?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface CheckpointRequest extends Scope {
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** The end of a space's log, as the store signed it. */
export interface SignedHead {
  /** The space's id. */
  space: string;
  /** The number of its last event. */
  seq: number;
  /** The last link of the log's BLAKE3 chain, in hex. */
  hash: string;
  /** The highest item number given out. */
  items: number;
  /** When its last event was written. */
  at: string;
  /** Ed25519 over the other fields, in hex. */
  signature: string;
}

/** Where each space's log stood at one time. It holds no content and no name. */
export interface Checkpoint {
  /** When it was taken. */
  at: string;
  /** `store`, or a keyed hash of the tenant or the user. */
  covers: string;
  /** One for each space, erased ones included if it covers a tenant or the store. */
  heads: SignedHead[];
  /** The store's Ed25519 key, in hex. */
  public_key: string;
  /** Covers the whole list, so that no head can be taken off it. */
  signature: string;
}

export interface VerifyRequest extends Scope {
  /** An earlier reply of `checkpoint`. With it, a log that was rolled back or dropped is found too. */
  checkpoint?: Checkpoint | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface CheckRequest extends Scope {
  /** The fact's id. */
  id?: string | null;
  /** Whom or what the fact is about. The default is the user. */
  subject?: string | null;
  /** The attribute. Every current value of its slot is checked. */
  attribute?: string | null;
  /** The slot's scope, if it has one. */
  scope?: string | null;
  /** It is too old if it was last confirmed more than this many seconds ago. */
  max_age?: number | null;
  /** It has just changed if it became current less than this many seconds ago. */
  min_age?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** What a caller may do. Each role includes those before it. */
export type Role = "reader" | "writer" | "approver" | "admin";

export interface CreateAccessKeyRequest extends Scope {
  /** What the key may do. */
  role: Role;
  /** The name that the log records for it. The default is made from the key's id. */
  actor?: string | null;
  /** The groups that documents' access lists may name. */
  groups?: string[];
  /** When it stops letting anyone in. */
  expires_at?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface AccessKeysRequest extends Scope {
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface RevokeAccessKeyRequest extends Scope {
  /** The key's id, from `create_access_key` or `access_keys`. */
  id: string;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface SpacesRequest extends Scope {
  /** Only those whose tenant, user, agent, run or team has this in its name, in any letter case. */
  named?: string | null;
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface StatsRequest extends Scope {
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface DeskSessionsRequest extends Scope {
  /** Only those with a message from this time on. */
  since?: string | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface DeskSearchRequest extends Scope {
  /** Words that must all be in an item, in any form or order. */
  query: string;
  /** Look for the query as one phrase, such as a name or an address, and in history too. */
  exact?: boolean;
  /** Leave this user's own spaces out, to find where others speak of them. */
  except?: string | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface PolicyRequest extends Scope {
  /** An earlier version, in place of the current one. */
  version?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** How the facts of one attribute are treated. */
export interface AttributeRule {
  /** The attribute, in any letter case. */
  name: string;
  /** Other names of the same slot. */
  aliases?: string[];
  /** Whether its slot holds one value or many. */
  cardinality?: Cardinality | null;
  /** Its facts are in every context. */
  critical?: boolean;
  /** Every change waits for an approver who did not propose it. */
  gated?: boolean;
  /** Only the application writes it, field by field: no text, no model and no key for one user. */
  application_only?: boolean;
}

/** A source is an origin (`stated`, `extracted`, `agent`, `imported`) or `actor:NAME`. */
export interface Sources {
  /** The most trusted first, and unlisted sources last. A source only flags the facts of those above it. */
  rank?: string[];
  /** Whatever these say is only flagged. */
  propose_only?: string[];
}

/** What `maintain` does. Ages are in days, and what has no age here is kept. */
export interface Retention {
  /** Erase messages older than this. */
  message_days?: number | null;
  /** Erase facts and notes that stopped being current longer ago than this. */
  history_days?: number | null;
  /** Roll up notes older than this. */
  rollup_days?: number | null;
  /** Erase a user for whom nothing has been written in so long. */
  idle_days?: number | null;
}

/** A tenant's rules for its facts. The default has none. */
export interface Policy {
  /** Rules for particular attributes. Others need no declaring. */
  attributes?: AttributeRule[];
  /** Who may change whose facts. */
  sources?: Sources;
  /** How long things are kept. */
  retention?: Retention;
  /** No fact of these categories is stored, and a turn that states one is never recalled. */
  never_keep?: Category[];
}

export interface SetPolicyRequest extends Scope {
  /** The whole policy. */
  policy: Policy;
  /** Refuse unless this is the current version. */
  expected_version?: number | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface TakeoutRequest extends Scope {
  /** Give one Markdown document in place of the lists. */
  markdown?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

export interface ExportRequest extends Scope {
  /** The most spaces in a page. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
}

/** Whom a space serves. */
export type SpaceKind = "user" | "shared" | "team" | "control";

/** The exact names of a space. */
export interface SpaceName {
  /** The organisation or application that it belongs to. */
  tenant: string;
  /** Whether it is a user's or the tenant's own. */
  kind: SpaceKind;
  /** Whose it is. The tenant's own spaces have none. */
  user?: string | null;
  /** The agent, if it is one agent's memory apart from the user's. */
  agent?: string | null;
  /** The run, if it is one run's memory apart from the user's. */
  run?: string | null;
  /** The team, if it is a team's. */
  team?: string | null;
  /** It holds what staff keep beside the space of the same names. */
  internal?: boolean;
}

/** What sort of thing an item is. */
export type Kind = "fact" | "message" | "session" | "artifact" | "note" | "document" | "chunk" | "summary" |
  "decision" | "settings" | "actor" | "marker" | "reply" | "policy" | "instructions" | "key";

/** Where an item is in its life. */
export type State = "active" | "flagged" | "scheduled" | "queued" | "superseded" | "retracted" | "expired" |
  "source" | "withheld" | "erased";

/** One item in the clear, with all that is needed to check it against the log. */
export interface ExportedItem {
  /** It keeps this id when it is restored. */
  id: string;
  /** Goes up with each write to the item. */
  version: number;
  /** Says which shape `record` has. */
  kind: Kind;
  /** Whether it is current, waiting or history, as last written. */
  state: State;
  /** The stored record. It is a string of JSON where a JSON library might change it in passing. */
  record: unknown;
  /** The random bytes in the log's commitment to the record, in hex. */
  salt: string;
  /** Its embeddings, in base64. */
  vectors?: string;
}

/** A space's whole log. It holds no content and no name. */
export interface Chain {
  /** The key that the store says it signs with. An auditor uses their own copy. */
  public_key: string;
  /** Where the events must lead. */
  head: SignedHead;
  /** The exact JSON of each event, oldest first. */
  events: string[];
}

/** One space in the clear. */
export interface ExportedSpace {
  /** Null for an erased space, which has only its log. */
  name?: SpaceName | null;
  /** Every item that has not been erased, history included. */
  items: ExportedItem[];
  /** Its log, against which `restore` checks the items. */
  chain: Chain;
}

/** One page of an export. */
export interface Exported {
  /** The stored format of its records. */
  format: number;
  /** Whose spaces these are. They are restored under the same name. */
  tenant: string;
  /** Each is whole, as it stood at one moment. */
  spaces: ExportedSpace[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

export interface RestoreRequest extends Scope {
  /** A reply of `export`, unchanged. */
  page: Exported;
  /** Let its access keys work again. By default they arrive revoked, as some may have been revoked since. */
  keys?: boolean;
  /** The branch that is checked out. Facts that are tied to another are hidden. */
  branch?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** What a write did about one claim. */
export type Action = "added" | "duplicate" | "superseded" | "retracted" | "flagged" | "backfilled" | "scheduled" |
  "amended" | "disabled" | "enabled" | "restored" | "rejected" | "erased";

/** Whether a fact is true now, and if not, why not. */
export type Status = "active" | "flagged" | "scheduled" | "superseded" | "retracted" | "expired";

/** Why a fact is no longer current. */
export type Ending = "ended" | "void";

/** What accepting a flag would do. */
export type Proposal = "set" | "backfill" | "retract" | "void" | "forget" | "amend" | "disable" | "enable" | "undo"
  | "erase";

/** Why a claim was flagged, and not applied. */
export type Doubt = "hedged" | "unclear" | "source" | "gated";

/** One value of one slot: a subject, an attribute and perhaps a scope. A statement has no slot of its own: its
 * attribute is its category, and its value is the speaker's words. */
export interface Fact {
  /** What `edit`, `forget`, `erase` and `check` take. */
  id: string;
  /** The slot and its value, or the speaker's own words where those say more. */
  text: string;
  /** What sort of thing it says, which decides its place in a prompt. */
  category: Category;
  /** Whom or what it is about: `user` if it names nobody else. */
  subject: string;
  /** What is said of the subject, such as "lives in". */
  attribute: string;
  /** A qualifier under which the slot has a value of its own, such as "staging". */
  scope?: string | null;
  /** As it was written. It is null in a flag whose value could not be read. */
  value: unknown;
  /** The fact is that the value does not hold. */
  negated: boolean;
  /** The value as a date or a number, if it is one. */
  normalized?: unknown;
  /** The key, if `put` wrote it. */
  key?: string | null;
  /** Whether it is true at the time asked about, which is usually now. */
  status: Status;
  /** Whether its slot holds one value or many. */
  cardinality: Cardinality;
  /** How it came in, which a policy may rank. */
  origin: Origin;
  /** The caller who wrote it. */
  actor: string;
  /** The project that it holds in. With none, it holds in all. */
  project?: string | null;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  /** It is for staff alone. */
  internal?: boolean;
  /** The team whose it is. `actor` is then the member who shared it. */
  team?: string | null;
  /** The file that it is about. */
  file?: string | null;
  /** The writer's labels, which filters can test. */
  tags: string[];
  /** The writer's own JSON, which filters can test. */
  metadata: Record<string, unknown>;
  /** It is in every context. */
  critical: boolean;
  /** It keeps its slot, but is not served. */
  disabled: boolean;
  /** When it became, or becomes, true. */
  valid_from: string;
  /** When it stopped, or stops, being true. */
  valid_to?: string | null;
  /** When the store first held it. */
  recorded_at: string;
  /** When it was last stated. */
  confirmed_at: string;
  /** When it stops being served. */
  expires_at?: string | null;
  /** Whether it stopped being true, or never was. */
  ending?: Ending | null;
  /** The fact whose place it took. */
  supersedes?: string | null;
  /** The fact that took its place. */
  superseded_by?: string | null;
  /** The message that stated it. */
  source?: string | null;
  /** The words that stated it, if `quotes` is asked for, or if they were recalled too and say more. */
  quote?: string | null;
  /** In a flag, the fact that it challenges. */
  conflicts_with?: string | null;
  /** In a flag, what accepting it would do. */
  proposal?: Proposal | null;
  /** In a flag, why it was raised. */
  doubt?: Doubt | null;
}

/** What a write did to one fact. */
export interface Change {
  /** What became of the claim or the request. */
  action: Action;
  /** The new fact or flag, or the fact that was confirmed or ended. */
  fact: Fact;
  /** The fact that it replaced or challenges. */
  previous?: Fact | null;
}

/** How a write's text was read. */
export interface Extraction {
  /** Texts that the built-in reader read alone. */
  local: number;
  /** Texts that went to the LLM, and the calls that took. */
  llm: number;
  /** How many calls those took. */
  llm_calls: number;
}

/** What a text or some facts changed. */
export interface Remembered {
  /** One for each claim. */
  changes: Change[];
  /** The sentences that gave no fact. They are kept, and `recall` finds them. */
  unread: string[];
  /** The stored text. */
  message?: string | null;
  /** How many texts wait to be read. */
  queued?: number;
  /** How many inputs had a key that was seen before. */
  skipped?: number;
  /** What read the text, if it was read in this call. */
  extraction?: Extraction | null;
  /** With `near`, the closest other facts, whose names can be reused. */
  near?: Fact[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What makes a note a lesson. */
export interface Lesson {
  /** What came of it. */
  outcome: Outcome;
  /** How often it was said to have helped. */
  helped: number;
  /** How often it was said to have misled. */
  misled: number;
}

/** A value that a text holds, and that is no longer so. */
export interface Outdated {
  /** The retired fact. Or the passage or note that a reply was based on, and that has changed. */
  fact: string;
  /** The retired fact's text. */
  was: string;
  /** What its slot holds now, if anything. */
  current?: unknown;
}

/** A fact, or a passage of a message, a note or a document. A fact's own fields stand beside these. */
export interface Hit {
  /** Says which of the other fields it has. */
  kind: HitKind;
  /** What `edit`, `forget`, `erase` and `check` take. */
  id: string;
  /** The slot and its value, or the speaker's own words where those say more. */
  text: string;
  /** Comparable within one reply only. */
  score: number;
  /** The writer's own JSON, which filters can test. */
  metadata: Record<string, unknown>;
  /** The writer's labels, which filters can test. */
  tags: string[];
  /** The project that it holds in. With none, it holds in all. */
  project?: string | null;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  /** It is for staff alone. */
  internal?: boolean;
  /** The team whose it is. `actor` is then the member who shared it. */
  team?: string | null;
  /** If it is a lesson, its outcome and its feedback. */
  lesson?: Lesson | null;
  /** What sort of thing it says, which decides its place in a prompt. */
  category: Category;
  /** Whom or what it is about: `user` if it names nobody else. */
  subject?: string;
  /** What is said of the subject, such as "lives in". */
  attribute?: string;
  /** A qualifier under which the slot has a value of its own, such as "staging". */
  scope?: string | null;
  /** As it was written. It is null in a flag whose value could not be read. */
  value?: unknown;
  /** The fact is that the value does not hold. */
  negated?: boolean;
  /** The value as a date or a number, if it is one. */
  normalized?: unknown;
  /** The key, if `put` wrote it. */
  key?: string | null;
  /** Whether it is true at the time asked about, which is usually now. */
  status?: Status;
  /** Whether its slot holds one value or many. */
  cardinality?: Cardinality;
  /** How it came in, which a policy may rank. */
  origin?: Origin;
  /** The caller who wrote it. */
  actor?: string;
  /** The file that it is about. */
  file?: string | null;
  /** It is in every context. */
  critical?: boolean;
  /** It keeps its slot, but is not served. */
  disabled?: boolean;
  /** When it became, or becomes, true. */
  valid_from?: string;
  /** When it stopped, or stops, being true. */
  valid_to?: string | null;
  /** When the store first held it. */
  recorded_at?: string;
  /** When it was last stated. */
  confirmed_at?: string;
  /** When it stops being served. */
  expires_at?: string | null;
  /** Whether it stopped being true, or never was. */
  ending?: Ending | null;
  /** The fact whose place it took. */
  supersedes?: string | null;
  /** The fact that took its place. */
  superseded_by?: string | null;
  /** The message that stated it. */
  source?: string | null;
  /** The words that stated it, if `quotes` is asked for, or if they were recalled too and say more. */
  quote?: string | null;
  /** In a flag, the fact that it challenges. */
  conflicts_with?: string | null;
  /** In a flag, what accepting it would do. */
  proposal?: Proposal | null;
  /** In a flag, why it was raised. */
  doubt?: Doubt | null;
  /** The chain of facts that leads to this one, which is its last. */
  path?: Fact[];
  /** When a message was said, or a note written. */
  at?: string | null;
  /** The conversation that a message or a note came from. */
  session?: string | null;
  /** A message's place in its session, from 0. */
  position?: number | null;
  /** A message's role, such as `user` or `assistant`. */
  role?: string | null;
  /** The speaker. */
  name?: string | null;
  /** Whose note it is. */
  user?: string | null;
  /** The document's name, and the headings and page or line in it. */
  document?: string | null;
  /** The headings above a document's passage, and its page or line. */
  place?: string | null;
  /** Values in the text that are no longer so. */
  outdated?: Outdated[];
  /** With `explain`, the parts of its score. */
  explain?: Record<string, number>;
}

/** What memory holds that bears on a question. */
export interface Recalled {
  /** Best first. */
  results: Hit[];
  /** The question follows a chain of facts, and a link of it is not known. */
  broken_chain?: boolean;
  /** How many stored messages have not been read into facts yet. */
  queued?: number;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** An answer from memory, with what supports it. */
export interface Answered {
  /** "I don't know." unless `known`. */
  answer: string;
  /** Memory held an answer. */
  known: boolean;
  /** The items that support it. */
  citations: string[];
  /** The flags against the facts that it cites. */
  disputed?: Fact[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One part of a list. */
export interface FactPage {
  /** In the order that the operation states. */
  results: Fact[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One fact on the way out from an entity. */
export interface Link {
  /** The entity or value at the far end of the fact. */
  entity: string;
  /** How many facts from the start it is, counting this one. */
  hops: number;
  /** Which way the fact was followed: `out` or `in`. */
  direction: Direction;
  /** The last step to `entity`. */
  fact: Fact;
}

/** The facts that can be reached from an entity. */
export interface Links {
  /** Nearest first. */
  results: Link[];
  /** There are more than `limit`. */
  truncated: boolean;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** How far an erasure went. */
export type Reached = "removed" | "scrubbed";

/** What an erasure reached. It holds no content. */
export interface Receipt {
  /** When it was signed, after the erasure. */
  at: string;
  /** How many items were destroyed. */
  erased: number;
  /** The items that stay, with the erased words taken out. */
  redacted: number;
  /** Whether the file's bytes were rewritten too. */
  reached: Reached;
  /** Where copies may remain. */
  not_reached: string[];
  /** Items that may still tell what was erased. The texts among them are withheld until somebody releases them. */
  review: string[];
  /** The log's event for each space that was changed, as `space:event`. */
  events: string[];
  /** The store's Ed25519 key, in hex. An auditor uses their own copy. */
  public_key: string;
  /** Ed25519, over "stillso 1 receipt" and then the fields above, in order, as a compact JSON array. */
  signature: string;
}

/** What a request did to facts. */
export interface Changed {
  /** One for each fact that was touched. */
  changes: Change[];
  /** For an erasure that was approved. */
  receipt?: Receipt | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What was taken out of recall, or would be. */
export interface Forgotten {
  /** How many items were forgotten. A gated fact is only flagged. */
  forgotten: number;
  /** What was named. */
  results: Hit[];
  /** What became of the facts among them. */
  changes: Change[];
  /** When `query` named no one fact, the nearest. */
  near?: Hit[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A flag that waits, with what is needed to judge it. */
export interface PendingFlag {
  /** What `edit`, `forget`, `erase` and `check` take. */
  id: string;
  /** The slot and its value, or the speaker's own words where those say more. */
  text: string;
  /** What sort of thing it says, which decides its place in a prompt. */
  category: Category;
  /** Whom or what it is about: `user` if it names nobody else. */
  subject: string;
  /** What is said of the subject, such as "lives in". */
  attribute: string;
  /** A qualifier under which the slot has a value of its own, such as "staging". */
  scope?: string | null;
  /** As it was written. It is null in a flag whose value could not be read. */
  value: unknown;
  /** The fact is that the value does not hold. */
  negated: boolean;
  /** The value as a date or a number, if it is one. */
  normalized?: unknown;
  /** The key, if `put` wrote it. */
  key?: string | null;
  /** Whether it is true at the time asked about, which is usually now. */
  status: Status;
  /** Whether its slot holds one value or many. */
  cardinality: Cardinality;
  /** How it came in, which a policy may rank. */
  origin: Origin;
  /** The caller who wrote it. */
  actor: string;
  /** The project that it holds in. With none, it holds in all. */
  project?: string | null;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  /** It is for staff alone. */
  internal?: boolean;
  /** The team whose it is. `actor` is then the member who shared it. */
  team?: string | null;
  /** The file that it is about. */
  file?: string | null;
  /** The writer's labels, which filters can test. */
  tags: string[];
  /** The writer's own JSON, which filters can test. */
  metadata: Record<string, unknown>;
  /** It is in every context. */
  critical: boolean;
  /** It keeps its slot, but is not served. */
  disabled: boolean;
  /** When it became, or becomes, true. */
  valid_from: string;
  /** When it stopped, or stops, being true. */
  valid_to?: string | null;
  /** When the store first held it. */
  recorded_at: string;
  /** When it was last stated. */
  confirmed_at: string;
  /** When it stops being served. */
  expires_at?: string | null;
  /** Whether it stopped being true, or never was. */
  ending?: Ending | null;
  /** The fact whose place it took. */
  supersedes?: string | null;
  /** The fact that took its place. */
  superseded_by?: string | null;
  /** The message that stated it. */
  source?: string | null;
  /** The words that stated it, if `quotes` is asked for, or if they were recalled too and say more. */
  quote?: string | null;
  /** In a flag, the fact that it challenges. */
  conflicts_with?: string | null;
  /** In a flag, what accepting it would do. */
  proposal?: Proposal | null;
  /** In a flag, why it was raised. */
  doubt?: Doubt | null;
  /** The fact that it challenges. */
  current?: Fact | null;
  /** Where it is. `resolve` must name the same space. */
  space: SpaceName;
}

/** One part of a list. */
export interface PendingFlagPage {
  /** In the order that the operation states. */
  results: PendingFlag[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A user's settings, as they now stand. */
export interface SpaceSettings {
  /** The user's IANA zone, or else the engine's. */
  time_zone: string;
  /** Capture and recall are off. */
  disabled: boolean;
}

/** A key's current value, if it has one. */
export interface Got {
  /** Tells a missing key from a stored null. */
  found: boolean;
  /** Null if it was not found. */
  value: unknown;
  /** The fact that holds the value, with its id, labels and times. */
  fact?: Fact | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What was stored of some messages, and what they changed. */
export interface Appended {
  /** The stored messages. */
  ids: string[];
  /** One for each claim in the user's turns. */
  changes: Change[];
  /** How many messages wait to be read. */
  queued?: number;
  /** How many messages had a key that was seen before. */
  skipped?: number;
  /** What read the turns, if they were read in this call. */
  extraction?: Extraction | null;
  /** The state's new version, if `state` was given. */
  state_version?: number | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A remembered item that a prompt held. */
export interface Used {
  /** Of a document, the id of the passage. */
  id: string;
  /** `fact`, `message`, `note` or `document`. */
  kind: Kind;
}

/** A message's own fields, with these beside them. */
export interface Message {
  /** Its id in the store. A field `id` of its own stays as it was given. */
  item: string;
  /** Its place in the session, from 0. */
  position: number;
  /** When it was said. */
  at: string;
  /** The JSON that the caller kept with it. */
  metadata: Record<string, unknown>;
  /** It is for staff alone. It has the position of the message that it came before. */
  internal?: boolean;
  /** With `details`, the facts that it stated or ended, as they stand now. */
  facts?: Fact[];
  /** With `details`, what the prompt held from which it was written. */
  used?: Used[];
  [field: string]: unknown;
}

/** One part of a list. */
export interface MessagePage {
  /** In the order that the operation states. */
  results: Message[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A conversation, without its messages. */
export interface Session {
  /** The name that it was given. */
  id: string;
  /** The project that it is labelled with. With none, every project sees it. */
  project?: string | null;
  /** How many it holds. */
  messages: number;
  /** When it was opened, or its earliest message was said. */
  created_at: string;
  /** When its latest message was said, or its state was set. */
  updated_at: string;
}

/** One part of a list. */
export interface SessionPage {
  /** In the order that the operation states. */
  results: Session[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** Some words of a turn. */
export interface Quoted {
  /** The turn. */
  id: string;
  /** When it was said. */
  at: string;
  /** Word for word. */
  text: string;
}

/** Where a conversation stands. */
export interface HandedOver {
  /** Written by the LLM if there is one, and else of the turns' own sentences. */
  summary: string;
  /** The user's last turns, if no reply has followed them. */
  unanswered: Quoted[];
  /** The user's open tasks, and the flags that wait. */
  open: Fact[];
  /** What the assistant said would be done. Nothing here knows whether it was. */
  promises: Quoted[];
  /** What staff wrote in the session, for a caller who may read that. */
  internal?: Quoted[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A text that is searched, and never read into facts. */
export interface Note {
  /** What `forget` and `erase` take. */
  id: string;
  /** The words that were kept. */
  text: string;
  /** The writer's labels, which filters can test. */
  tags: string[];
  /** The writer's own JSON, which filters can test. */
  metadata: Record<string, unknown>;
  /** Whose space it was written in. A shared note has none. */
  user?: string | null;
  /** The session that it came from. */
  session?: string | null;
  /** The project that it is labelled with. With none, every project sees it. */
  project?: string | null;
  /** The caller who wrote it. */
  actor: string;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  /** It is for staff alone. */
  internal?: boolean;
  /** The team whose it is. */
  team?: string | null;
  /** When it was written. A rollup has the time of its newest note. */
  created_at: string;
  /** When it stops being served. */
  expires_at?: string | null;
  /** If `learn` wrote it, its outcome and its feedback. */
  lesson?: Lesson | null;
}

/** The note that was written, or that others were merged into. */
export interface Noted {
  /** Null if nothing was written. */
  note?: Note | null;
  /** The notes that were rolled up into it. */
  merged?: string[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One part of a list. */
export interface NotePage {
  /** In the order that the operation states. */
  results: Note[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A filed text. Only `document` gives the text itself. */
export interface Document {
  /** This version's id, for `forget` and `erase`. */
  id: string;
  /** What `document` takes, and citations show. */
  name: string;
  /** The project that it is labelled with. With none, every project sees it. */
  project?: string | null;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  /** It is for staff alone. */
  internal?: boolean;
  /** The team whose it is. */
  team?: string | null;
  /** Who may read it. Null is every reader of its space. */
  access?: Access | null;
  /** The writer's labels, which filters can test. */
  tags: string[];
  /** The writer's own JSON, which filters can test. */
  metadata: Record<string, unknown>;
  /** How many passages it was cut into. */
  chunks: number;
  /** The size of its text, in UTF-8. */
  bytes: number;
  /** When this version was ingested. */
  created_at: string;
  /** When it came or comes into force, if that was given. */
  valid_from?: string | null;
  /** When it stops being served. */
  expires_at?: string | null;
  /** Given only if this version is not the one in force: `scheduled`, `superseded`, `retracted` or `expired`. */
  status?: Status;
  /** Where it was read from, for its writer or an admin. */
  source?: string | null;
  /** Its whole text, from `document`. */
  text?: string | null;
}

/** What became of a document that was sent in. */
export interface Ingested {
  /** Null if nothing was stored. */
  document?: Document | null;
  /** It took the place of an earlier version. */
  replaced: boolean;
  /** It was there already, just as given. */
  unchanged: boolean;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One part of a list. */
export interface DocumentPage {
  /** In the order that the operation states. */
  results: Document[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** How far the queues have been read. */
export interface Drained {
  /** Messages that were read, and those that still wait. */
  processed: number;
  /** Messages that still wait. */
  remaining: number;
  /** The first thousand changes. */
  changes: Change[];
  /** How many changes there were of each action. */
  actions: Record<string, number>;
  /** How many calls to the LLM it took. */
  llm_calls: number;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** How far the change of embedding model has come. */
export interface Reembedded {
  /** The embedder that is now in use. */
  model: string;
  /** How many items this call gave new vectors. */
  reembedded: number;
  /** False if it stopped at `limit`. */
  finished: boolean;
}

/** What one round of maintenance did. */
export interface Maintained {
  /** How many spaces it went through. */
  spaces: number;
  /** Facts and notes whose end the clock had already brought, now moved into history. */
  expired: number;
  /** Notes that were merged. */
  rolled_up: number;
  /** Items that were destroyed for their age. */
  erased: number;
  /** Users who were erased for being idle. */
  idle_users?: number;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What one part of a prompt took, and what became of its entries or messages. */
export interface Section {
  /** A built-in section, such as `history` or `matching_facts`, or one of the request's own. */
  name: string;
  /** Its share of the prompt's count. */
  tokens: number;
  /** How many are in the prompt. */
  kept: number;
  /** How many of those lost reasoning or tool detail. */
  pruned: number;
  /** How many are not in the prompt, but are covered by its summary. */
  summarised: number;
  /** How many are neither in the prompt nor covered by its summary. */
  left_out: number;
}

/** A remembered item for which a prompt had no room. */
export interface LeftOut {
  /** The section that it was offered to. */
  section: string;
  /** What `item` takes. */
  id: string;
  /** `fact`, `message`, `note` or `document`. */
  kind: Kind;
  /** As it would have stood there. */
  text: string;
}

/** A prompt that is ready to send, and where its tokens went. */
export interface BuiltContext {
  /** The system prompt, in each shape but `openai`, whose first message it is. */
  system?: string | null;
  /** In the shape that `format` asked for. */
  messages: unknown[];
  /** The sum of the sections' tokens. It is at most `budget`. */
  tokens: number;
  /** As given, or as the model allows. */
  budget: number;
  /** What each part took, and what it had to leave out. */
  sections: Section[];
  /** Each remembered item in the prompt. Give it to `append` as the `used` of the reply, so that `why` can show
   * them. */
  used: Used[];
  /** With `explain`, the items that were offered and did not fit. */
  left_out?: LeftOut[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What an agent should know as it starts. */
export interface Briefed {
  /** Every standing rule: the user's, their teams' and the tenant's critical ones. */
  rules: Fact[];
  /** Every critical fact, and the newest that are known of the project. */
  decisions: Fact[];
  /** The newest open tasks. */
  tasks: Fact[];
  /** A few facts about the user, constraints first. */
  user: Fact[];
  /** The flags against any of those. */
  flags: Fact[];
  /** The last turns of the project's last session, in order. */
  last_session: Hit[];
  /** How many more facts there are. */
  left_out: number;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What stands in a prompt for some earlier turns. */
export interface Summary {
  /** The words that take their place. */
  text: string;
  /** The position of the first message that it covers. */
  position: number;
  /** How many messages it covers. */
  messages: number;
  /** An LLM wrote it. Otherwise it is made of the messages' own sentences. */
  by_llm: boolean;
}

/** One part of a list. */
export interface SummaryPage {
  /** In the order that the operation states. */
  results: Summary[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What a session carries from turn to turn. */
export interface SessionState {
  /** The whole object, with every patch applied. */
  state: Record<string, unknown>;
  /** How many patches it has had. Pass it as `expected_version`. */
  version: number;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A session's named working text, without the text. */
export interface Artifact {
  /** What `erase` takes. Other operations take the name. */
  id: string;
  /** Unique within its session. */
  name: string;
  /** The size of its text, in UTF-8. */
  bytes: number;
  /** The last line that `read_artifact` can give. */
  lines: number;
  /** When it was last written or renamed. */
  updated_at: string;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One part of a list. */
export interface ArtifactPage {
  /** In the order that the operation states. */
  results: Artifact[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** The part of an artifact that was read. */
export interface ArtifactText {
  /** The lines that were asked for, up to `max_bytes`. */
  text: string;
  /** How many lines the whole artifact has. */
  lines: number;
  /** Present when the text was cut: ask again with this as `offset`. */
  next_offset?: number | null;
}

/** A line that matches a pattern. */
export interface ArtifactLine {
  /** The artifact that it is in. */
  name: string;
  /** Its number, from 1. */
  line: number;
  /** The line, or of a long one the part around the match, between ellipses. */
  text: string;
}

/** What a search of artifacts found. */
export interface ArtifactLines {
  /** The first matches, up to `limit`. */
  results: ArtifactLine[];
  /** How many more lines match. */
  left_out: number;
}

/** What a jq program gave. */
export interface JqOutputs {
  /** Each value that it put out, in order. */
  results: unknown[];
}

/** Where an artifact's text was filed. */
export interface ArtifactIndexed {
  /** The note. */
  id: string;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** Tools in a provider's shape, ready to send with a prompt. */
export interface ToolDefinitions {
  /** Those that the caller's role allows. */
  tools: unknown[];
}

/** What came of a model's call to a tool. */
export interface ToolResult {
  /** The text to give back to the model. */
  content: string;
  /** The model's call was wrong, and `content` tells it why. */
  is_error: boolean;
}

/** One version of what a tenant tells all of its agents. */
export interface Instructions {
  /** Empty if there are none. */
  text: string;
  /** 0 until they are first set. */
  version: number;
  /** Who set this version. */
  actor?: string | null;
  /** When this version was set. */
  at?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What an erasure destroyed, and the proof of it. */
export interface Erased {
  /** How many items were destroyed, or in a dry run would be. */
  erased: number;
  /** Signed, and safe to keep: it holds no content. A dry run's has the counts, and no signature. */
  receipt: Receipt;
  /** In a dry run, the first thousand facts, messages, notes and documents that would go. */
  results?: Hit[];
  /** The flags that were raised for gated facts, which are not erased until an approver accepts. */
  changes?: Change[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** A text that is kept, and not served. */
export interface WithheldText {
  /** What `release` and `erase` take. */
  id: string;
  /** A message, a note, an artifact, a decision, or a chunk of a document. */
  kind: Kind;
  /** Its words, without what was redacted. */
  text: string;
}

/** One part of a list. */
export interface WithheldTextPage {
  /** In the order that the operation states. */
  results: WithheldText[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What was released. */
export interface Released {
  /** How many of the items had been withheld. */
  released: number;
}

/** What taking an import back did. */
export interface ImportUndone {
  /** How many items were destroyed. */
  erased: number;
  /** The facts that are current again, and the flags raised for gated ones. */
  changes: Change[];
}

/** An action on record, with what was known when it was taken. */
export interface Decision {
  /** What `decisions` and `erase` take. */
  id: string;
  /** What was done, in the caller's words. */
  action: string;
  /** As they stood then. */
  facts: Fact[];
  /** How many of its facts have been erased since. */
  erased: number;
  /** The JSON that the caller kept with it. */
  metadata: Record<string, unknown>;
  /** The project that it is labelled with. With none, every project sees it. */
  project?: string | null;
  /** The caller who recorded it. */
  actor: string;
  /** When it was recorded. */
  at: string;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One part of a list. */
export interface DecisionPage {
  /** In the order that the operation states. */
  results: Decision[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** What has become of an item. */
export type Fate = "current" | "outdated" | "erased" | "hidden";

/** What an id leads to. */
export interface Found {
  /** The id that was looked up. */
  id: string;
  /** What sort of item it is, or was. */
  kind: Kind;
  /** What has become of it since. */
  fate: Fate;
  /** A fact, a message, a note or a passage, as `recall` would give it. Other kinds have no words to show. */
  item?: Hit | null;
  /** Of a passage, its document's version, which `document` takes. */
  version?: string | null;
}

/** What one reply was based on. */
export interface Basis {
  /** When the reply was given. */
  at: string;
  /** What its prompt held. */
  results: Found[];
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** An item as a write left it. */
export interface AuditItem {
  /** Give it to `audit` for all of the item's events. */
  id: string;
  /** Goes up with each write to the item. */
  version: number;
  /** What sort of thing was written. */
  kind: Kind;
  /** As it was then, whatever has happened since. */
  state: State;
}

/** One write. */
export interface AuditEvent {
  /** Its number in the space's log, from 1. */
  seq: number;
  /** When it was committed. */
  at: string;
  /** The operation that made it, such as `remember`. */
  op: string;
  /** Null if the name has been erased. */
  actor?: string | null;
  /** What it wrote or erased, without the content. */
  items: AuditItem[];
}

/** One part of a list. */
export interface AuditEventPage {
  /** In the order that the operation states. */
  results: AuditEvent[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One write to one space. */
export interface FeedEvent {
  /** Null if the space has been erased. */
  space?: SpaceName | null;
  /** Its number in the space's log, from 1. */
  seq: number;
  /** When it was committed. */
  at: string;
  /** The operation that made it, such as `remember`. */
  op: string;
  /** Null if the name has been erased. */
  actor?: string | null;
  /** What it wrote or erased, without the content. */
  items: AuditItem[];
  /** The facts and flags that it wrote, as they stand now. */
  facts?: Fact[];
}

/** The next changes. */
export interface Feed {
  /** Oldest first. */
  results: FeedEvent[];
  /** Keep it, and pass it to the next call. */
  cursor: string;
  /** There may be more already. */
  more: boolean;
}

/** Something that `verify` found wrong. */
export interface Problem {
  /** The space's id, unless the problem is not one space's. */
  space?: string | null;
  /** The space's names, if they can be read. */
  name?: SpaceName | null;
  /** The item at fault, if it is one item. */
  item?: string | null;
  /** What is wrong. It quotes no content. */
  message: string;
}

/** Whether the store is what its logs say. */
export interface Verified {
  /** No problem was found. */
  ok: boolean;
  /** The first thousand things that are wrong. */
  problems: Problem[];
  /** Whether the logs were checked against a checkpoint. */
  anchored: boolean;
  /** How many spaces, events and items were checked. */
  spaces: number;
  /** How many events their logs hold. */
  events: number;
  /** How many items with content were checked. */
  items: number;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** Why a fact is not safe to act on. */
export type Concern = "missing" | "not_current" | "flagged" | "disabled" | "too_old" | "just_changed" | "queued";

/** Whether to act on a fact, with the evidence. */
export interface Checked {
  /** True only if `reasons` is empty. */
  safe: boolean;
  /** Each thing that speaks against acting. */
  reasons: Concern[];
  /** The facts that were checked. A disabled one is not shown. */
  facts: Fact[];
  /** The flags that challenge them. */
  flags: Fact[];
}

/** A new access key, with the only copy of its secret. */
export interface CreatedAccessKey {
  /** The bearer token. It is not stored, and cannot be shown again. */
  key: string;
  /** What `revoke_access_key` takes. */
  id: string;
  /** The one tenant that it reaches. */
  tenant: string;
  /** The one user that it reaches. */
  user?: string | null;
  /** The name that the log records for its calls. */
  actor: string;
  /** What it may do. */
  role: Role;
  /** The groups through which it may read documents. */
  groups: string[];
  /** When it was issued. */
  created_at: string;
  /** When it stops letting anyone in. */
  expires_at?: string | null;
  /** It no longer lets anyone in. */
  revoked: boolean;
}

/** An access key, without its secret. */
export interface AccessKey {
  /** What `revoke_access_key` takes. */
  id: string;
  /** The one tenant that it reaches. */
  tenant: string;
  /** The one user that it reaches. */
  user?: string | null;
  /** The name that the log records for its calls. */
  actor: string;
  /** What it may do. */
  role: Role;
  /** The groups through which it may read documents. */
  groups: string[];
  /** When it was issued. */
  created_at: string;
  /** When it stops letting anyone in. */
  expires_at?: string | null;
  /** It no longer lets anyone in. */
  revoked: boolean;
}

/** One part of a list. */
export interface AccessKeyPage {
  /** In the order that the operation states. */
  results: AccessKey[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One space, and how much it holds. */
export interface SpaceInfo {
  /** What `chain` takes, and what checkpoints and receipts call it. */
  id: string;
  /** The organisation or application that it belongs to. */
  tenant: string;
  /** Whether it is a user's or the tenant's own. */
  kind: SpaceKind;
  /** Whose it is. The tenant's own spaces have none. */
  user?: string | null;
  /** The agent, if it is one agent's memory apart from the user's. */
  agent?: string | null;
  /** The run, if it is one run's memory apart from the user's. */
  run?: string | null;
  /** The team, if it is a team's. */
  team?: string | null;
  /** It holds what staff keep beside the space of the same names. */
  internal?: boolean;
  /** Active and scheduled facts. */
  facts: number;
  /** Proposals that wait for `resolve`. */
  flags: number;
  /** Facts that are no longer current. */
  history: number;
  /** Conversations, however many messages each has. */
  sessions: number;
  /** Turns and remembered texts that can be recalled. */
  messages: number;
  /** Messages whose facts have not been drawn yet. */
  queued: number;
  /** Notes that have not been forgotten, rolled up or moved into history. */
  notes: number;
  /** Documents, without their earlier versions. */
  documents: number;
  /** Actions that `decide` recorded. */
  decisions: number;
  /** How many writes its log records. */
  events: number;
  /** When it was last written. */
  updated_at: string;
}

/** One part of a list. */
export interface SpaceInfoPage {
  /** In the order that the operation states. */
  results: SpaceInfo[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** Totals over the spaces that the call covers. */
export interface Stats {
  /** The spaces that `spaces` lists. */
  spaces: number;
  /** Active and scheduled facts. */
  facts: number;
  /** Proposals that wait for `resolve`. */
  flags: number;
  /** Facts that are no longer current. */
  history: number;
  /** Conversations, however many messages each has. */
  sessions: number;
  /** Turns and remembered texts that can be recalled. */
  messages: number;
  /** Messages whose facts have not been drawn yet. */
  queued: number;
  /** Notes that have not been forgotten, rolled up or moved into history. */
  notes: number;
  /** Documents, without their earlier versions. */
  documents: number;
  /** Actions that `decide` recorded. */
  decisions: number;
  /** How many writes their logs record. With no user, that includes the tenant's control log. */
  events: number;
}

/** A session, and whose it is. */
export interface DeskSession {
  /** What `messages` and `handover` must name. */
  space: SpaceName;
  /** The name that it was given. */
  id: string;
  /** The project that it is labelled with. With none, every project sees it. */
  project?: string | null;
  /** How many it holds. */
  messages: number;
  /** When it was opened, or its earliest message was said. */
  created_at: string;
  /** When its latest message was said, or its state was set. */
  updated_at: string;
}

/** One part of a list. */
export interface DeskSessionPage {
  /** In the order that the operation states. */
  results: DeskSession[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** An item, and whose it is. */
export interface DeskHit {
  /** What `erase` and `forget` must name. */
  space: SpaceName;
  /** The whole item, or a document's passage. */
  item: Hit;
}

/** One part of a list. */
export interface DeskHitPage {
  /** In the order that the operation states. */
  results: DeskHit[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}

/** One version of the tenant's policy. */
export interface PolicyVersion {
  /** The whole of it, as `set_policy` takes it. */
  policy: Policy;
  /** 0 until a policy is set. */
  version: number;
}

/** One thing that is held. */
export interface Kept {
  /** Since when it has held, or when it was said or filed. */
  at: string;
  /** Its speaker, its document's name, its category, or what has become of it. */
  label: string;
  /** Its words. */
  text: string;
}

/** A user's memory, for them to read. */
export interface TakenOut {
  /** What is held to be true now. */
  facts: Kept[];
  /** What was true earlier, or is only planned or proposed. */
  other_facts: Kept[];
  /** Their notes. */
  notes: Kept[];
  /** Their own documents, each whole. */
  documents: Kept[];
  /** What they and the assistant said, by session. Texts given to `remember` are under the empty name. */
  conversations: Record<string, Kept[]>;
  /** All of that as one document, if it was asked for. */
  markdown?: string | null;
}

/** What became of the spaces in a page of an export. */
export interface Restored {
  /** How many spaces were written. */
  restored: number;
  /** How many an earlier restore had already brought in. */
  already_restored: number;
  /** What the caller should know, such as anything that was skipped or put off. */
  notices?: string[];
}
