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
  /** Use the tenant's shared space, which every user reads and only an admin writes. */
  shared?: boolean;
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

export interface NewFact {
  /** Who or what it is about. By default, the user. */
  subject?: string | null;
  /** What is said of the subject, such as "lives in" or "package manager". */
  attribute: string;
  /** A qualifier under which the slot has a value of its own, such as "staging". */
  scope?: string | null;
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
  tags?: string[];
  metadata?: Record<string, unknown>;
  /** A fact with a key that was seen before is skipped. */
  key?: string | null;
}

/** How a fact came in. */
export type Origin = "imported" | "stated" | "extracted" | "agent";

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
  tags?: string[];
  metadata?: Record<string, unknown>;
  /** When the facts stop being served. */
  expires_at?: string | null;
  /** The same, in seconds from now. */
  ttl?: number | null;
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
}

export interface AnswerRequest extends Scope {
  query: string;
  /** Also use earlier values. */
  history?: boolean;
  /** Answer from what was true at this time. */
  as_of?: string | null;
  /** A SQL-like condition on what may be used. */
  filter?: string | null;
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
  newest_first?: boolean;
  /** Give each fact's source sentence. */
  quotes?: boolean;
}

export interface HistoryRequest extends Scope {
  subject?: string | null;
  attribute?: string | null;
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
}

export type Direction = "both" | "out" | "in";

export interface RelatedRequest extends Scope {
  entity: string;
  /** Follow only this attribute, such as "depends on". */
  attribute?: string | null;
  /** `out` follows facts about the entity, and `in` facts whose value it is. By default, both. */
  direction?: Direction | null;
  /** How many hops, up to 16. By default, 1. */
  depth?: number | null;
  /** The most results. By default, 100. */
  limit?: number | null;
}

export interface EditRequest extends Scope {
  /** The fact. */
  id: string;
  /** The right value. */
  value?: unknown;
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
  /** The facts were never true. */
  void?: boolean;
  /** Only list what would be forgotten. */
  dry_run?: boolean;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DisableRequest extends Scope {
  /** One fact. */
  id?: string | null;
  /** The user's whole memory. */
  all?: boolean;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface EnableRequest extends Scope {
  /** One fact. */
  id?: string | null;
  /** The user's whole memory. */
  all?: boolean;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface UndoRequest extends Scope {
  /** The latest change to this fact. */
  id?: string | null;
  /** The change that this event of the log made. */
  event?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface PendingRequest extends Scope {
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
}

export interface ResolveRequest extends Scope {
  /** The flag. */
  id: string;
  /** True to do what it proposes, and false to reject it. */
  accept: boolean;
  /** The new value, for a flag whose value could not be read. */
  value?: unknown;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface SettingsRequest extends Scope {
  /** An IANA name. "Yesterday" and "next Monday" are read in this zone. */
  time_zone?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface PutRequest extends Scope {
  key: string;
  value: unknown;
  tags?: string[];
  metadata?: Record<string, unknown>;
  expires_at?: string | null;
  /** Seconds from now until it expires. */
  ttl?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface GetRequest extends Scope {
  key: string;
}

export interface DeleteRequest extends Scope {
  key: string;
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
}

/** How much of a session its prompts hold. */
export type HistoryMode = "full" | "stateless";

export interface AppendRequest extends Scope {
  session: string;
  /** In OpenAI's chat shape, each with an optional `at`, `metadata`, and a `key` under which it is taken only once.
   * */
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
  /** These messages replace the session's from this position on. */
  rewind_to?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface MessagesRequest extends Scope {
  session: string;
  /** Only the latest so many. The cursor then leads to those before them. */
  last?: number | null;
  /** The most results. By default, 10,000. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
}

export interface SessionsRequest extends Scope {
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
}

export interface NoteRequest extends Scope {
  text: string;
  tags?: string[];
  metadata?: Record<string, unknown>;
  /** The session that it came from. */
  session?: string | null;
  /** When it was written, if not now. */
  at?: string | null;
  expires_at?: string | null;
  /** Seconds from now until it expires. */
  ttl?: number | null;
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
}

export interface RollupRequest extends Scope {
  /** The notes that were written before this time. */
  before?: string | null;
  /** The notes that meet a SQL-like condition. */
  filter?: string | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** Who may read a document: these users, and keys in these groups. */
export interface Access {
  users?: string[];
  groups?: string[];
}

export interface IngestRequest extends Scope {
  name: string;
  /** Plain text or Markdown. A form feed starts a new page. */
  text: string;
  /** Who may read it. By default, everyone who reads its space. */
  access?: Access | null;
  tags?: string[];
  metadata?: Record<string, unknown>;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DocumentsRequest extends Scope {
  /** A SQL-like condition. */
  filter?: string | null;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
}

export interface DocumentRequest extends Scope {
  name: string;
}

export interface DrainRequest extends Scope {
  /** Stop after about this many messages. */
  limit?: number | null;
  /** Every tenant's queues. For the store's owner. */
  all?: boolean;
  /** Try failed messages now, and not after their pause. */
  retry?: boolean;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ReembedRequest extends Scope {
  /** Every tenant. For the store's owner. */
  all?: boolean;
  /** Stop after about this many items. */
  limit?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface MaintainRequest extends Scope {
  /** Every tenant. For the store's owner. */
  all?: boolean;
  /** Also the spaces that are not due. */
  force?: boolean;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** Whose message shape to use. */
export type PromptFormat = "openai" | "anthropic";

/** A text that is in the prompt whole or not at all. */
export interface CustomSection {
  /** Letters, digits, spaces, `_` and `-`. */
  name: string;
  text: string;
  /** Higher goes first. Matching facts have 70, recent turns 60, and so on down to 10 for artifacts. */
  priority?: number;
}

/** Which message holds the memory block. */
export type MemoryIn = "system" | "user";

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
  /** `openai` (the default) or `anthropic`. */
  format?: PromptFormat;
  /** Messages that follow the session's, in OpenAI's shape. They are not stored. */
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
  /** The most facts that are neither critical nor match the query. The default is 50. */
  max_entries?: number | null;
  /** `system` (the default), or `user` for the last user message, which keeps the history cacheable. */
  memory_in?: MemoryIn;
}

export interface SummariesRequest extends Scope {
  session: string;
  /** The most results. By default, 100. */
  limit?: number | null;
  /** From the page before. */
  cursor?: string | null;
}

export interface StateRequest extends Scope {
  session: string;
}

export interface SetStateRequest extends Scope {
  session: string;
  /** Objects are merged, null removes a field, and anything else replaces it. */
  patch: Record<string, unknown>;
  /** Refuse unless this is the current version. A new session's is 0. */
  expected_version?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ArtifactsRequest extends Scope {
  session: string;
  /** The most results. The default is 100. */
  limit?: number | null;
  /** The `cursor` of the previous page. */
  cursor?: string | null;
}

export interface CreateArtifactRequest extends Scope {
  session: string;
  /** Such as `plan.md` or `data/orders.json`. */
  name: string;
  text: string;
  /** Replace an artifact that has this name. */
  overwrite?: boolean;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ReadArtifactRequest extends Scope {
  session: string;
  name: string;
  /** The first line, counted from 1. */
  from_line?: number | null;
  /** The last line. */
  to_line?: number | null;
  /** Bytes of those lines to skip: the `next_offset` of a read that was cut. */
  offset?: number | null;
  /** The most bytes to give. The default is 12,000. */
  max_bytes?: number | null;
}

export interface EditArtifactRequest extends Scope {
  session: string;
  name: string;
  /** The new text. */
  text: string;
  /** The exact text to replace. It must occur once, unless `all` is set. */
  old?: string | null;
  /** Replace every occurrence of `old`. */
  all?: boolean;
  /** The line to insert after. 0 is the start. */
  after_line?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface RenameArtifactRequest extends Scope {
  session: string;
  name: string;
  /** A name that is not in use. */
  to: string;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface DeleteArtifactRequest extends Scope {
  session: string;
  name: string;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface GrepArtifactsRequest extends Scope {
  session: string;
  /** A regular expression, without look-around or backreferences. `(?i)` ignores case. */
  pattern: string;
  /** Search only this artifact. */
  name?: string | null;
  /** The most lines. The default is 30. */
  limit?: number | null;
}

export interface JqArtifactRequest extends Scope {
  session: string;
  name: string;
  /** Such as `.orders[] | select(.late) | .id`. */
  program: string;
}

export interface IndexArtifactRequest extends Scope {
  session: string;
  name: string;
  /** Tags for the note. */
  tags?: string[];
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ToolsRequest extends Scope {
  /** `openai` (the default) or `anthropic`. */
  format?: PromptFormat;
}

export interface CallToolRequest extends Scope {
  /** The session whose artifacts the model may use. */
  session: string;
  name: string;
  /** As the model gave them: an object, or a string that holds one. */
  arguments?: unknown;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface InstructionsRequest extends Scope {
  /** An earlier version to show. */
  version?: number | null;
}

export interface SetInstructionsRequest extends Scope {
  /** Up to 16 KiB. An empty text clears them. */
  text: string;
  /** Refuse unless this is the current version. */
  expected_version?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface EraseRequest extends Scope {
  /** One item. */
  id?: string | null;
  /** The facts, messages, notes and documents, history included, that meet a SQL-like condition. */
  filter?: string | null;
  /** What `filter` applies to. By default, all four. */
  kinds?: HitKind[] | null;
  /** A session, with its messages, state, artifacts and the facts that only it stated. */
  session?: string | null;
  /** The user's whole memory, with that of their agents and runs. */
  all?: boolean;
  /** With false, a SQLite file is not rewritten, which is quicker but can leave the ciphertext in it. */
  scrub?: boolean | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface EraseTenantRequest extends Scope {
  /** Must be true. */
  confirm?: boolean;
  /** With false, a SQLite file is not rewritten. */
  scrub?: boolean | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface UndoImportRequest extends Scope {
  batch: string;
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
}

export interface AuditRequest extends Scope {
  /** Only the events that changed this item. */
  id?: string | null;
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
}

export interface AuditTenantRequest extends Scope {
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
}

export interface ChainRequest extends Scope {
  /** A space's id, from `spaces`, a checkpoint or a receipt, in place of its names. It may be an erased space. */
  space?: string | null;
}

export interface CheckpointRequest extends Scope {
}

/** The end of a space's log, as the store signed it. */
export interface SignedHead {
  /** The space's id. */
  space: string;
  /** The number of its last event. */
  seq: number;
  hash: string;
  /** The highest item number given out. */
  items: number;
  at: string;
  signature: string;
}

/** Where each space's log stood at one time. It holds no content and no name. */
export interface Checkpoint {
  at: string;
  /** `store`, or a keyed hash of the tenant or the user. */
  covers: string;
  heads: SignedHead[];
  public_key: string;
  /** Covers the whole list, so that no head can be taken off it. */
  signature: string;
}

export interface VerifyRequest extends Scope {
  /** An earlier reply of `checkpoint`. With it, a log that was rolled back or dropped is found too. */
  checkpoint?: Checkpoint | null;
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
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface AccessKeysRequest extends Scope {
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
}

export interface RevokeAccessKeyRequest extends Scope {
  /** The key's id, from `create_access_key` or `access_keys`. */
  id: string;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface SpacesRequest extends Scope {
  /** The most results to give. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
}

export interface StatsRequest extends Scope {
}

export interface PolicyRequest extends Scope {
  /** An earlier version, in place of the current one. */
  version?: number | null;
}

export interface AttributeRule {
  name: string;
  /** Other names of the same slot. */
  aliases?: string[];
  cardinality?: Cardinality | null;
  /** Its facts are in every context. */
  critical?: boolean;
  /** Every change waits for an approver who did not propose it. */
  gated?: boolean;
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
}

export interface Policy {
  attributes?: AttributeRule[];
  sources?: Sources;
  retention?: Retention;
}

export interface SetPolicyRequest extends Scope {
  /** The whole policy. */
  policy: Policy;
  /** Refuse unless this is the current version. */
  expected_version?: number | null;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

export interface ExportRequest extends Scope {
  /** The most spaces in a page. */
  limit?: number | null;
  /** The `cursor` of the page before. */
  cursor?: string | null;
}

export type SpaceKind = "user" | "shared" | "control";

/** The exact names of a space. */
export interface SpaceName {
  tenant: string;
  kind: SpaceKind;
  user?: string | null;
  agent?: string | null;
  run?: string | null;
}

/** What sort of thing an item is. */
export type Kind = "fact" | "message" | "session" | "artifact" | "note" | "document" | "chunk" | "summary" |
  "decision" | "settings" | "actor" | "marker" | "reply" | "policy" | "instructions" | "key";

/** Where an item is in its life. */
export type State = "active" | "flagged" | "scheduled" | "superseded" | "retracted" | "expired" | "erased" |
  "queued" | "source";

export interface ExportedItem {
  id: string;
  version: number;
  kind: Kind;
  state: State;
  /** The stored record. It is a string of JSON where a JSON library might change it in passing. */
  record: unknown;
  salt: string;
  /** Its embeddings, in base64. */
  vectors?: string;
}

/** A space's whole log. It holds no content and no name. */
export interface Chain {
  /** The key that the store says it signs with. An auditor uses their own copy. */
  public_key: string;
  head: SignedHead;
  /** The exact JSON of each event, oldest first. */
  events: string[];
}

/** One space in the clear. */
export interface ExportedSpace {
  /** Null for an erased space, which has only its log. */
  name?: SpaceName | null;
  items: ExportedItem[];
  chain: Chain;
}

/** One page of an export. */
export interface Exported {
  /** The stored format of its records. */
  format: number;
  tenant: string;
  spaces: ExportedSpace[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface RestoreRequest extends Scope {
  /** A reply of `export`, unchanged. */
  page: Exported;
  /** A write repeated with the same key within a day gets its first reply, and is not done again. */
  idempotency_key?: string | null;
}

/** What a write did about one claim. */
export type Action = "added" | "duplicate" | "superseded" | "retracted" | "flagged" | "backfilled" | "scheduled" |
  "amended" | "disabled" | "enabled" | "restored" | "rejected" | "erased";

export type Status = "active" | "flagged" | "scheduled" | "superseded" | "retracted" | "expired";

/** Why a fact is no longer current. */
export type Ending = "ended" | "void";

/** What accepting a flag would do. */
export type Proposal = "retract" | "void" | "forget" | "disable" | "enable" | "undo" | "erase" | "set" | "backfill"
  | "amend";

/** Why a claim was flagged, and not applied. */
export type Doubt = "hedged" | "unclear" | "source" | "gated";

/** One value of one slot: a subject, an attribute and perhaps a scope. */
export interface Fact {
  id: string;
  text: string;
  subject: string;
  attribute: string;
  scope?: string | null;
  /** As it was written. It is null in a flag whose value could not be read. */
  value: unknown;
  /** The fact is that the value does not hold. */
  negated: boolean;
  /** The value as a date or a number, if it is one. */
  normalized?: unknown;
  /** The key, if `put` wrote it. */
  key?: string | null;
  status: Status;
  cardinality: Cardinality;
  origin: Origin;
  actor: string;
  project?: string | null;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  tags: string[];
  metadata: Record<string, unknown>;
  /** It is in every context. */
  critical: boolean;
  /** It keeps its slot, but is not served. */
  disabled: boolean;
  valid_from: string;
  valid_to?: string | null;
  recorded_at: string;
  confirmed_at: string;
  expires_at?: string | null;
  ending?: Ending | null;
  supersedes?: string | null;
  superseded_by?: string | null;
  /** The message that stated it. */
  source?: string | null;
  /** The sentence that stated it, when `quotes` is asked for. */
  quote?: string | null;
  /** In a flag, the fact that it challenges. */
  conflicts_with?: string | null;
  /** In a flag, what accepting it would do. */
  proposal?: Proposal | null;
  /** In a flag, why it was raised. */
  doubt?: Doubt | null;
}

export interface Change {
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
  llm_calls: number;
}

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
  extraction?: Extraction | null;
  near?: Fact[];
  notices?: string[];
}

/** A value that a text holds, and that is no longer so. */
export interface Outdated {
  /** The retired fact, and its text. */
  fact: string;
  was: string;
  /** What its slot holds now, if anything. */
  current?: unknown;
}

/** A fact, or a passage of a message, a note or a document. A fact's own fields stand beside these. */
export interface Hit {
  kind: HitKind;
  id: string;
  text: string;
  /** Comparable within one reply only. */
  score: number;
  metadata: Record<string, unknown>;
  tags: string[];
  project?: string | null;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  subject?: string;
  attribute?: string;
  scope?: string | null;
  /** As it was written. It is null in a flag whose value could not be read. */
  value?: unknown;
  /** The fact is that the value does not hold. */
  negated?: boolean;
  /** The value as a date or a number, if it is one. */
  normalized?: unknown;
  /** The key, if `put` wrote it. */
  key?: string | null;
  status?: Status;
  cardinality?: Cardinality;
  origin?: Origin;
  actor?: string;
  /** It is in every context. */
  critical?: boolean;
  /** It keeps its slot, but is not served. */
  disabled?: boolean;
  valid_from?: string;
  valid_to?: string | null;
  recorded_at?: string;
  confirmed_at?: string;
  expires_at?: string | null;
  ending?: Ending | null;
  supersedes?: string | null;
  superseded_by?: string | null;
  /** The message that stated it. */
  source?: string | null;
  /** The sentence that stated it, when `quotes` is asked for. */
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
  session?: string | null;
  position?: number | null;
  role?: string | null;
  /** The speaker. */
  name?: string | null;
  /** Whose note it is. */
  user?: string | null;
  /** The document's name, and the headings and page or line in it. */
  document?: string | null;
  place?: string | null;
  /** Values in the text that are no longer so. */
  outdated?: Outdated[];
  /** With `explain`, the parts of its score. */
  explain?: Record<string, number>;
}

export interface Recalled {
  /** Best first. */
  results: Hit[];
  /** The question follows a chain of facts, and a link of it is not known. */
  broken_chain?: boolean;
  /** How many stored messages have not been read into facts yet. */
  queued?: number;
  notices?: string[];
}

export interface Answered {
  answer: string;
  known: boolean;
  /** The items that support it. */
  citations: string[];
  /** The flags against the facts that it cites. */
  disputed?: Fact[];
  notices?: string[];
}

export interface FactPage {
  results: Fact[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface Link {
  /** The entity or value at the far end of the fact. */
  entity: string;
  hops: number;
  direction: Direction;
  fact: Fact;
}

export interface Links {
  /** Nearest first. */
  results: Link[];
  /** There are more than `limit`. */
  truncated: boolean;
  notices?: string[];
}

/** How far an erasure went. */
export type Reached = "removed" | "scrubbed";

/** What an erasure reached. It holds no content. */
export interface Receipt {
  at: string;
  erased: number;
  /** The items that stay, with the erased words taken out. */
  redacted: number;
  reached: Reached;
  /** Where copies may remain. */
  not_reached: string[];
  /** Items that may say the same in other words, for a person to look at. */
  review: string[];
  /** The log's event for each space that was changed, as `space:event`. */
  events: string[];
  public_key: string;
  /** Ed25519, over "stillso 1 receipt" and then the fields above, in order, as a compact JSON array. */
  signature: string;
}

export interface Changed {
  changes: Change[];
  /** For an erasure that was approved. */
  receipt?: Receipt | null;
  notices?: string[];
}

export interface Forgotten {
  /** How many items were forgotten. A gated fact is only flagged. */
  forgotten: number;
  /** What was named. */
  results: Hit[];
  changes: Change[];
  /** When `query` named no one fact, the nearest. */
  near?: Hit[];
  notices?: string[];
}

/** One value of one slot: a subject, an attribute and perhaps a scope. */
export interface PendingFlag {
  id: string;
  text: string;
  subject: string;
  attribute: string;
  scope?: string | null;
  /** As it was written. It is null in a flag whose value could not be read. */
  value: unknown;
  /** The fact is that the value does not hold. */
  negated: boolean;
  /** The value as a date or a number, if it is one. */
  normalized?: unknown;
  /** The key, if `put` wrote it. */
  key?: string | null;
  status: Status;
  cardinality: Cardinality;
  origin: Origin;
  actor: string;
  project?: string | null;
  /** It is the tenant's, and not the user's. */
  shared: boolean;
  tags: string[];
  metadata: Record<string, unknown>;
  /** It is in every context. */
  critical: boolean;
  /** It keeps its slot, but is not served. */
  disabled: boolean;
  valid_from: string;
  valid_to?: string | null;
  recorded_at: string;
  confirmed_at: string;
  expires_at?: string | null;
  ending?: Ending | null;
  supersedes?: string | null;
  superseded_by?: string | null;
  /** The message that stated it. */
  source?: string | null;
  /** The sentence that stated it, when `quotes` is asked for. */
  quote?: string | null;
  /** In a flag, the fact that it challenges. */
  conflicts_with?: string | null;
  /** In a flag, what accepting it would do. */
  proposal?: Proposal | null;
  /** In a flag, why it was raised. */
  doubt?: Doubt | null;
  /** The fact that it challenges. */
  current?: Fact | null;
  space: SpaceName;
}

export interface PendingFlagPage {
  results: PendingFlag[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface SpaceSettings {
  time_zone: string;
  disabled: boolean;
}

export interface Got {
  found: boolean;
  /** Null if it was not found. */
  value: unknown;
  fact?: Fact | null;
  notices?: string[];
}

export interface Appended {
  /** The stored messages. */
  ids: string[];
  /** One for each claim in the user's turns. */
  changes: Change[];
  /** How many messages wait to be read. */
  queued?: number;
  /** How many messages had a key that was seen before. */
  skipped?: number;
  extraction?: Extraction | null;
  /** The state's new version, if `state` was given. */
  state_version?: number | null;
  notices?: string[];
}

/** A message's own fields, with these beside them. */
export interface Message {
  /** Its id in the store. A field `id` of its own stays as it was given. */
  item: string;
  position: number;
  at: string;
  metadata: Record<string, unknown>;
  [field: string]: unknown;
}

export interface MessagePage {
  results: Message[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface Session {
  /** The name that it was given. */
  id: string;
  project?: string | null;
  messages: number;
  created_at: string;
  updated_at: string;
}

export interface SessionPage {
  results: Session[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface Note {
  id: string;
  text: string;
  tags: string[];
  metadata: Record<string, unknown>;
  user?: string | null;
  session?: string | null;
  project?: string | null;
  actor: string;
  shared: boolean;
  created_at: string;
  expires_at?: string | null;
}

export interface Noted {
  /** Null if nothing was written. */
  note?: Note | null;
  /** The notes that were rolled up into it. */
  merged?: string[];
  notices?: string[];
}

export interface NotePage {
  results: Note[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface Document {
  id: string;
  name: string;
  project?: string | null;
  shared: boolean;
  access?: Access | null;
  tags: string[];
  metadata: Record<string, unknown>;
  chunks: number;
  bytes: number;
  created_at: string;
  /** Its whole text, from `document`. */
  text?: string | null;
}

export interface Ingested {
  /** Null if nothing was stored. */
  document?: Document | null;
  /** It took the place of an earlier version. */
  replaced: boolean;
  /** It was there already, just as given. */
  unchanged: boolean;
  notices?: string[];
}

export interface DocumentPage {
  results: Document[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface Drained {
  /** Messages that were read, and those that still wait. */
  processed: number;
  remaining: number;
  /** The first thousand changes. */
  changes: Change[];
  /** How many changes there were of each action. */
  actions: Record<string, number>;
  llm_calls: number;
  notices?: string[];
}

export interface Reembedded {
  model: string;
  reembedded: number;
  /** False if it stopped at `limit`. */
  finished: boolean;
}

export interface Maintained {
  spaces: number;
  /** Facts and notes whose end the clock had already brought, now moved into history. */
  expired: number;
  /** Notes that were merged. */
  rolled_up: number;
  erased: number;
  notices?: string[];
}

/** What one part of a prompt took, and what became of its entries or messages. */
export interface Section {
  name: string;
  tokens: number;
  /** How many are in the prompt. */
  kept: number;
  /** How many of those lost reasoning or tool detail. */
  pruned: number;
  /** How many are not in the prompt, but are covered by its summary. */
  summarised: number;
  left_out: number;
}

export interface BuiltContext {
  /** The system prompt, in Anthropic's shape only. */
  system?: string | null;
  messages: unknown[];
  /** The sum of the sections' tokens. It is at most `budget`. */
  tokens: number;
  budget: number;
  sections: Section[];
  notices?: string[];
}

export interface Summary {
  text: string;
  /** The position of the first message that it covers. */
  position: number;
  /** How many messages it covers. */
  messages: number;
  /** An LLM wrote it. Otherwise it is made of the messages' own sentences. */
  by_llm: boolean;
}

export interface SummaryPage {
  results: Summary[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface SessionState {
  state: Record<string, unknown>;
  version: number;
}

export interface Artifact {
  id: string;
  name: string;
  bytes: number;
  lines: number;
  updated_at: string;
}

export interface ArtifactPage {
  results: Artifact[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface ArtifactText {
  text: string;
  /** How many lines the whole artifact has. */
  lines: number;
  /** Present when the text was cut: ask again with this as `offset`. */
  next_offset?: number | null;
}

export interface ArtifactLine {
  name: string;
  line: number;
  /** The line, or of a long one the part around the match, between ellipses. */
  text: string;
}

export interface ArtifactLines {
  results: ArtifactLine[];
  /** How many more lines match. */
  left_out: number;
}

export interface JqOutputs {
  results: unknown[];
}

export interface ArtifactIndexed {
  /** The note. */
  id: string;
}

export interface ToolDefinitions {
  /** Those that the caller's role allows. */
  tools: unknown[];
}

export interface ToolResult {
  /** The text to give back to the model. */
  content: string;
  /** The model's call was wrong, and `content` tells it why. */
  is_error: boolean;
}

export interface Instructions {
  text: string;
  /** 0 until they are first set. */
  version: number;
  actor?: string | null;
  at?: string | null;
}

export interface Erased {
  /** How many items were destroyed. */
  erased: number;
  receipt: Receipt;
  /** The flags that were raised for gated facts, which are not erased until an approver accepts. */
  changes?: Change[];
  notices?: string[];
}

export interface ImportUndone {
  erased: number;
  /** The facts that are current again, and the flags raised for gated ones. */
  changes: Change[];
}

export interface Decision {
  id: string;
  action: string;
  /** As they stood then. */
  facts: Fact[];
  /** How many of its facts have been erased since. */
  erased: number;
  metadata: Record<string, unknown>;
  project?: string | null;
  actor: string;
  at: string;
}

export interface DecisionPage {
  results: Decision[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

/** An item as a write left it. */
export interface AuditItem {
  id: string;
  version: number;
  kind: Kind;
  state: State;
}

/** One write. */
export interface AuditEvent {
  /** Its number in the space's log, from 1. */
  seq: number;
  at: string;
  op: string;
  /** Null if the name has been erased. */
  actor?: string | null;
  items: AuditItem[];
}

export interface AuditEventPage {
  results: AuditEvent[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

/** Something that `verify` found wrong. */
export interface Problem {
  /** The space's id, unless the problem is not one space's. */
  space?: string | null;
  /** The space's names, if they can be read. */
  name?: SpaceName | null;
  item?: string | null;
  message: string;
}

export interface Verified {
  ok: boolean;
  problems: Problem[];
  /** Whether the logs were checked against a checkpoint. */
  anchored: boolean;
  /** How many spaces, events and items were checked. */
  spaces: number;
  events: number;
  items: number;
  notices?: string[];
}

/** Why a fact is not safe to act on. */
export type Concern = "too_old" | "just_changed" | "missing" | "not_current" | "flagged" | "disabled" | "queued";

export interface Checked {
  safe: boolean;
  reasons: Concern[];
  /** The facts that were checked. A disabled one is not shown. */
  facts: Fact[];
  /** The flags that challenge them. */
  flags: Fact[];
}

/** An access key, without its secret. */
export interface CreatedAccessKey {
  /** The bearer token. It is not stored, and cannot be shown again. */
  key: string;
  id: string;
  tenant: string;
  /** The one user that it reaches. */
  user?: string | null;
  actor: string;
  role: Role;
  groups: string[];
  created_at: string;
  revoked: boolean;
}

/** An access key, without its secret. */
export interface AccessKey {
  id: string;
  tenant: string;
  /** The one user that it reaches. */
  user?: string | null;
  actor: string;
  role: Role;
  groups: string[];
  created_at: string;
  revoked: boolean;
}

export interface AccessKeyPage {
  results: AccessKey[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

/** The exact names of a space. */
export interface SpaceInfo {
  id: string;
  tenant: string;
  kind: SpaceKind;
  user?: string | null;
  agent?: string | null;
  run?: string | null;
  /** Active and scheduled facts. */
  facts: number;
  flags: number;
  /** Facts that are no longer current. */
  history: number;
  sessions: number;
  messages: number;
  /** Messages whose facts have not been drawn yet. */
  queued: number;
  notes: number;
  documents: number;
  decisions: number;
  events: number;
  updated_at: string;
}

export interface SpaceInfoPage {
  results: SpaceInfo[];
  /** Present when there is more: pass it back for the next page. */
  cursor?: string | null;
  notices?: string[];
}

export interface Stats {
  /** The spaces that `spaces` lists. */
  spaces: number;
  /** Active and scheduled facts. */
  facts: number;
  flags: number;
  /** Facts that are no longer current. */
  history: number;
  sessions: number;
  messages: number;
  /** Messages whose facts have not been drawn yet. */
  queued: number;
  notes: number;
  documents: number;
  decisions: number;
  events: number;
}

export interface PolicyVersion {
  policy: Policy;
  /** 0 until a policy is set. */
  version: number;
}

export interface Restored {
  /** How many spaces were written. */
  restored: number;
  /** How many an earlier restore had already brought in. */
  already_restored: number;
  notices?: string[];
}
