// The fields of the server's replies that the pages read. /openapi.json has them all.

type Child = Node | string | false | null | undefined | Child[];
type Role = "reader" | "writer" | "approver" | "admin";
type Caller = { actor: string; role: Role; tenant: string | null; user: string | null; groups: string[] };
type Scope = {
  tenant?: string;
  user?: string;
  agent?: string;
  run?: string;
  team?: string;
  shared?: boolean;
  internal?: boolean;
};

/** Draws again what a write may have changed. */
type Done = () => unknown;

/** A period, in milliseconds since 1970. */
type Span = { first: number; last: number };
type Params = Record<string, string | undefined>;

/** Where the person is, and who they are. */
type Place = { page: string; params: Params; scope: Scope; caller: Caller };

/** A paged list. `refresh` stays on its page, and `restart` goes to the first. */
type List = { element: HTMLElement } & Record<"refresh" | "restart", () => Promise<void>>;

type Page<T> = { results: T[]; cursor?: string; notices?: string[] };
type SpaceName = { tenant?: string; kind: string; team?: string; internal?: boolean } & Partial<
  Record<"user" | "agent" | "run", string | null>
>;
type Counts = Record<"facts" | "flags" | "sessions" | "notes" | "documents", number>;
type Space = SpaceName & Counts & { tenant: string; updated_at: string };
type Labelled = {
  id: string;
  tags: string[];
  project: string | null;
  shared: boolean;
  team?: string;
  internal?: boolean;
};

type Fact = Labelled & {
  text: string;
  category?: string;
  subject: string;
  attribute: string;
  scope: string | null;
  key?: string;
  value: unknown;
  negated: boolean;
  status: "active" | "flagged" | "scheduled" | "superseded" | "retracted" | "expired";
  origin: string;
  actor: string;
  critical: boolean;
  disabled: boolean;
  valid_from: string;
  valid_to: string | null;
  recorded_at: string;
  expires_at?: string;
  ending?: "ended" | "void";
  source?: string;
  quote?: string;
  proposal?: string;
  doubt?: string;
};

type Flag = Fact & { current: Fact | null; space: SpaceName };
type Change = { action: string; fact: Fact; previous?: Fact };
type Changed = { changes: Change[]; notices?: string[] };
type Receipt = { erased: number; redacted: number; not_reached: string[]; review: string[] };

type Hit = Labelled & {
  kind: string;
  text: string;
  score: number;
  path?: Fact[];
  session?: string;
  position?: number;
  role?: string;
  at?: string;
  document?: string;
  place?: string;
  outdated?: { was: string; current?: unknown }[];
  explain?: Record<string, number>;
};

type Found = {
  id: string;
  kind: string;
  fate: "current" | "outdated" | "erased" | "hidden";
  item?: Hit;
  version?: string;
};

type Message = {
  item: string;
  position: number;
  internal?: boolean;
  facts?: Fact[];
  used?: { id: string }[];
  at: string;
  role: string;
  name?: unknown;
  content?: unknown;
  tool_calls?: unknown;
};

type Session = { id: string; project: string | null; messages: number; created_at: string; updated_at: string };
type Summary = { text: string; position: number; messages: number; by_llm: boolean };
type Artifact = { name: string; bytes: number };
type Note = Labelled & { text: string; actor: string; created_at: string; expires_at?: string | null };

type StoredDocument = Labelled & {
  name: string;
  access?: { users?: string[]; groups?: string[] } | null;
  chunks: number;
  bytes: number;
  created_at: string;
  valid_from?: string;
  status?: string;
  text?: string;
};

type Section = { name: string } & Record<"tokens" | "kept" | "pruned" | "summarised" | "left_out", number>;
type Prompt = {
  messages: Message[];
  tokens: number;
  budget: number;
  sections: Section[];
  left_out?: { section: string; id: string; text: string }[];
  notices?: string[];
};
type AuditItem = { id: string; kind: string; state: string };
type AuditEvent = { seq: number; at: string; op: string; actor: string | null; items: AuditItem[] };

type Verified = Record<"spaces" | "events" | "items", number> & {
  ok: boolean;
  problems: { item?: string | null; message: string }[];
  notices?: string[];
};

/** Each operation's reply. */
type Replies = Record<"edit" | "alias" | "merge" | "reread" | "disable" | "enable" | "undo" | "resolve", Changed> & {
  forget: Changed & { forgotten: number; results: Hit[] };
  item: Found;
  why: Page<Found> & { at: string };
  stats: Record<"spaces" | "facts" | "messages" | "notes" | "documents", number>;
  handover: { summary?: string } & Partial<Record<"unanswered" | "open" | "promises" | "internal", { text: string }[]>>;
  remember: Changed & { unread: string[] };
  erase: { erased: number; receipt: Receipt; changes?: Change[] };
  recall: Page<Hit> & { broken_chain?: boolean };
  related: Page<{ fact: Fact }> & { truncated: boolean };
  facts: Page<Fact>;
  history: Page<Fact>;
  pending: Page<Flag>;
  spaces: Page<Space>;
  sessions: Page<Session>;
  messages: Page<Message>;
  summaries: Page<Summary>;
  state: { state: object; version: number };
  artifacts: Page<Artifact>;
  read_artifact: { text: string; next_offset?: number };
  notes: Page<Note>;
  documents: Page<StoredDocument>;
  document: StoredDocument;
  context: Prompt;
  audit: Page<AuditEvent>;
  verify: Verified;
};
