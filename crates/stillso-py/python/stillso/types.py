"""The shapes of requests and replies, which are plain dictionaries.

Generated from the table of operations by `python3 clients/generate`. Do not edit.
"""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class Scope(TypedDict):
    """Whose memory a call reaches."""
    tenant: NotRequired[str]
    """The organisation or application. A key fixes it."""
    user: NotRequired[str]
    """Whose memory it is."""
    agent: NotRequired[str]
    """Gives one agent a memory apart from the user's own."""
    run: NotRequired[str]
    """Gives one run a memory apart from the user's own."""
    project: NotRequired[str]
    """Labels what is written, and hides other projects' items from what is read."""
    shared: NotRequired[bool]
    """Use the tenant's shared space, which every user reads and only an admin writes."""


Cardinality: TypeAlias = Literal["one", "many"]
"""How many values a slot holds at once."""


Act: TypeAlias = Literal["assert", "change", "correct", "retract", "void", "past", "future", "hedged"]
"""What a statement does to its slot."""


class NewFact(TypedDict):
    subject: NotRequired[str | None]
    """Who or what it is about. By default, the user."""
    attribute: str
    """What is said of the subject, such as \"lives in\" or \"package manager\"."""
    scope: NotRequired[str | None]
    """A qualifier under which the slot has a value of its own, such as \"staging\"."""
    value: Any
    cardinality: NotRequired[Cardinality | None]
    """`one` replaces the slot's value, and `many` adds to its values."""
    act: NotRequired[Act | None]
    """`retract` ends the value, `past` files it in history, and `hedged` only flags a conflict."""
    replaces: NotRequired[Any]
    """The value that this one replaces in a many-valued slot."""
    negated: NotRequired[bool]
    """The fact is that the value does not hold."""
    critical: NotRequired[bool]
    """Put it in every context."""
    personal: NotRequired[bool | None]
    """It is about the user as a person, so it holds in every project."""
    valid_from: NotRequired[str | None]
    """When it became or becomes true."""
    at: NotRequired[str | None]
    """When it was said, if not at the request's `at`."""
    tags: NotRequired[list[str]]
    metadata: NotRequired[dict[str, Any]]
    key: NotRequired[str | None]
    """A fact with a key that was seen before is skipped."""


Origin: TypeAlias = Literal["imported", "stated", "extracted", "agent"]
"""How a fact came in."""


HitKind: TypeAlias = Literal["fact", "message", "note", "document"]
"""The kinds of item that `recall` searches."""


Direction: TypeAlias = Literal["both", "out", "in"]


HistoryMode: TypeAlias = Literal["full", "stateless"]
"""How much of a session its prompts hold."""


class Access(TypedDict):
    """Who may read a document: these users, and keys in these groups."""
    users: NotRequired[list[str]]
    groups: NotRequired[list[str]]


PromptFormat: TypeAlias = Literal["openai", "anthropic"]
"""Whose message shape to use."""


class CustomSection(TypedDict):
    """A text that is in the prompt whole or not at all."""
    name: str
    """Letters, digits, spaces, `_` and `-`."""
    text: str
    priority: NotRequired[int]
    """Higher goes first. Matching facts have 70, recent turns 60, and so on down to 10 for artifacts."""


MemoryIn: TypeAlias = Literal["system", "user"]
"""Which message holds the memory block."""


class SignedHead(TypedDict):
    """The end of a space's log, as the store signed it."""
    space: str
    """The space's id."""
    seq: int
    """The number of its last event."""
    hash: str
    items: int
    """The highest item number given out."""
    at: str
    signature: str


class Checkpoint(TypedDict):
    """Where each space's log stood at one time. It holds no content and no name."""
    at: str
    covers: str
    """`store`, or a keyed hash of the tenant or the user."""
    heads: list[SignedHead]
    public_key: str
    signature: str
    """Covers the whole list, so that no head can be taken off it."""


Role: TypeAlias = Literal["reader", "writer", "approver", "admin"]
"""What a caller may do. Each role includes those before it."""


class AttributeRule(TypedDict):
    name: str
    aliases: NotRequired[list[str]]
    """Other names of the same slot."""
    cardinality: NotRequired[Cardinality | None]
    critical: NotRequired[bool]
    """Its facts are in every context."""
    gated: NotRequired[bool]
    """Every change waits for an approver who did not propose it."""


class Sources(TypedDict):
    """A source is an origin (`stated`, `extracted`, `agent`, `imported`) or `actor:NAME`."""
    rank: NotRequired[list[str]]
    """The most trusted first, and unlisted sources last. A source only flags the facts of those above it."""
    propose_only: NotRequired[list[str]]
    """Whatever these say is only flagged."""


class Retention(TypedDict):
    """What `maintain` does. Ages are in days, and what has no age here is kept."""
    message_days: NotRequired[int | None]
    """Erase messages older than this."""
    history_days: NotRequired[int | None]
    """Erase facts and notes that stopped being current longer ago than this."""
    rollup_days: NotRequired[int | None]
    """Roll up notes older than this."""


class Policy(TypedDict):
    attributes: NotRequired[list[AttributeRule]]
    sources: NotRequired[Sources]
    retention: NotRequired[Retention]


SpaceKind: TypeAlias = Literal["user", "shared", "control"]


class SpaceName(TypedDict):
    """The exact names of a space."""
    tenant: str
    kind: SpaceKind
    user: NotRequired[str | None]
    agent: NotRequired[str | None]
    run: NotRequired[str | None]


Kind: TypeAlias = (
    Literal["fact", "message", "session", "artifact", "note", "document", "chunk", "summary", "decision",
    "settings", "actor", "marker", "reply", "policy", "instructions", "key"]
)
"""What sort of thing an item is."""


State: TypeAlias = (
    Literal["active", "flagged", "scheduled", "superseded", "retracted", "expired", "erased", "queued", "source"]
)
"""Where an item is in its life."""


class ExportedItem(TypedDict):
    id: str
    version: int
    kind: Kind
    state: State
    record: Any
    """The stored record. It is a string of JSON where a JSON library might change it in passing."""
    salt: str
    vectors: NotRequired[str]
    """Its embeddings, in base64."""


class Chain(TypedDict):
    """A space's whole log. It holds no content and no name."""
    public_key: str
    """The key that the store says it signs with. An auditor uses their own copy."""
    head: SignedHead
    events: list[str]
    """The exact JSON of each event, oldest first."""


class ExportedSpace(TypedDict):
    """One space in the clear."""
    name: NotRequired[SpaceName | None]
    """Null for an erased space, which has only its log."""
    items: list[ExportedItem]
    chain: Chain


class Exported(TypedDict):
    """One page of an export."""
    format: int
    """The stored format of its records."""
    tenant: str
    spaces: list[ExportedSpace]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


Action: TypeAlias = (
    Literal["added", "duplicate", "superseded", "retracted", "flagged", "backfilled", "scheduled", "amended",
    "disabled", "enabled", "restored", "rejected", "erased"]
)
"""What a write did about one claim."""


Status: TypeAlias = Literal["active", "flagged", "scheduled", "superseded", "retracted", "expired"]


Ending: TypeAlias = Literal["ended", "void"]
"""Why a fact is no longer current."""


Proposal: TypeAlias = (
    Literal["retract", "void", "forget", "disable", "enable", "undo", "erase", "set", "backfill", "amend"]
)
"""What accepting a flag would do."""


Doubt: TypeAlias = Literal["hedged", "unclear", "source", "gated"]
"""Why a claim was flagged, and not applied."""


class Fact(TypedDict):
    """One value of one slot: a subject, an attribute and perhaps a scope."""
    id: str
    text: str
    subject: str
    attribute: str
    scope: NotRequired[str | None]
    value: Any
    """As it was written. It is null in a flag whose value could not be read."""
    negated: bool
    """The fact is that the value does not hold."""
    normalized: NotRequired[Any]
    """The value as a date or a number, if it is one."""
    key: NotRequired[str | None]
    """The key, if `put` wrote it."""
    status: Status
    cardinality: Cardinality
    origin: Origin
    actor: str
    project: NotRequired[str | None]
    shared: bool
    """It is the tenant's, and not the user's."""
    tags: list[str]
    metadata: dict[str, Any]
    critical: bool
    """It is in every context."""
    disabled: bool
    """It keeps its slot, but is not served."""
    valid_from: str
    valid_to: NotRequired[str | None]
    recorded_at: str
    confirmed_at: str
    expires_at: NotRequired[str | None]
    ending: NotRequired[Ending | None]
    supersedes: NotRequired[str | None]
    superseded_by: NotRequired[str | None]
    source: NotRequired[str | None]
    """The message that stated it."""
    quote: NotRequired[str | None]
    """The sentence that stated it, when `quotes` is asked for."""
    conflicts_with: NotRequired[str | None]
    """In a flag, the fact that it challenges."""
    proposal: NotRequired[Proposal | None]
    """In a flag, what accepting it would do."""
    doubt: NotRequired[Doubt | None]
    """In a flag, why it was raised."""


class Change(TypedDict):
    action: Action
    fact: Fact
    """The new fact or flag, or the fact that was confirmed or ended."""
    previous: NotRequired[Fact | None]
    """The fact that it replaced or challenges."""


class Extraction(TypedDict):
    """How a write's text was read."""
    local: int
    """Texts that the built-in reader read alone."""
    llm: int
    """Texts that went to the LLM, and the calls that took."""
    llm_calls: int


class Remembered(TypedDict):
    changes: list[Change]
    """One for each claim."""
    unread: list[str]
    """The sentences that gave no fact. They are kept, and `recall` finds them."""
    message: NotRequired[str | None]
    """The stored text."""
    queued: NotRequired[int]
    """How many texts wait to be read."""
    skipped: NotRequired[int]
    """How many inputs had a key that was seen before."""
    extraction: NotRequired[Extraction | None]
    near: NotRequired[list[Fact]]
    notices: NotRequired[list[str]]


class Outdated(TypedDict):
    """A value that a text holds, and that is no longer so."""
    fact: str
    """The retired fact, and its text."""
    was: str
    current: NotRequired[Any]
    """What its slot holds now, if anything."""


class Hit(TypedDict):
    """A fact, or a passage of a message, a note or a document. A fact's own fields stand beside these."""
    kind: HitKind
    id: str
    text: str
    score: float
    """Comparable within one reply only."""
    metadata: dict[str, Any]
    tags: list[str]
    project: NotRequired[str | None]
    shared: bool
    """It is the tenant's, and not the user's."""
    subject: NotRequired[str]
    attribute: NotRequired[str]
    scope: NotRequired[str | None]
    value: NotRequired[Any]
    """As it was written. It is null in a flag whose value could not be read."""
    negated: NotRequired[bool]
    """The fact is that the value does not hold."""
    normalized: NotRequired[Any]
    """The value as a date or a number, if it is one."""
    key: NotRequired[str | None]
    """The key, if `put` wrote it."""
    status: NotRequired[Status]
    cardinality: NotRequired[Cardinality]
    origin: NotRequired[Origin]
    actor: NotRequired[str]
    critical: NotRequired[bool]
    """It is in every context."""
    disabled: NotRequired[bool]
    """It keeps its slot, but is not served."""
    valid_from: NotRequired[str]
    valid_to: NotRequired[str | None]
    recorded_at: NotRequired[str]
    confirmed_at: NotRequired[str]
    expires_at: NotRequired[str | None]
    ending: NotRequired[Ending | None]
    supersedes: NotRequired[str | None]
    superseded_by: NotRequired[str | None]
    source: NotRequired[str | None]
    """The message that stated it."""
    quote: NotRequired[str | None]
    """The sentence that stated it, when `quotes` is asked for."""
    conflicts_with: NotRequired[str | None]
    """In a flag, the fact that it challenges."""
    proposal: NotRequired[Proposal | None]
    """In a flag, what accepting it would do."""
    doubt: NotRequired[Doubt | None]
    """In a flag, why it was raised."""
    path: NotRequired[list[Fact]]
    """The chain of facts that leads to this one, which is its last."""
    at: NotRequired[str | None]
    """When a message was said, or a note written."""
    session: NotRequired[str | None]
    position: NotRequired[int | None]
    role: NotRequired[str | None]
    name: NotRequired[str | None]
    """The speaker."""
    user: NotRequired[str | None]
    """Whose note it is."""
    document: NotRequired[str | None]
    """The document's name, and the headings and page or line in it."""
    place: NotRequired[str | None]
    outdated: NotRequired[list[Outdated]]
    """Values in the text that are no longer so."""
    explain: NotRequired[dict[str, float]]
    """With `explain`, the parts of its score."""


class Recalled(TypedDict):
    results: list[Hit]
    """Best first."""
    broken_chain: NotRequired[bool]
    """The question follows a chain of facts, and a link of it is not known."""
    queued: NotRequired[int]
    """How many stored messages have not been read into facts yet."""
    notices: NotRequired[list[str]]


class Answered(TypedDict):
    answer: str
    known: bool
    citations: list[str]
    """The items that support it."""
    disputed: NotRequired[list[Fact]]
    """The flags against the facts that it cites."""
    notices: NotRequired[list[str]]


class FactPage(TypedDict):
    results: list[Fact]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class Link(TypedDict):
    entity: str
    """The entity or value at the far end of the fact."""
    hops: int
    direction: Direction
    fact: Fact


class Links(TypedDict):
    results: list[Link]
    """Nearest first."""
    truncated: bool
    """There are more than `limit`."""
    notices: NotRequired[list[str]]


Reached: TypeAlias = Literal["removed", "scrubbed"]
"""How far an erasure went."""


class Receipt(TypedDict):
    """What an erasure reached. It holds no content."""
    at: str
    erased: int
    redacted: int
    """The items that stay, with the erased words taken out."""
    reached: Reached
    not_reached: list[str]
    """Where copies may remain."""
    review: list[str]
    """Items that may say the same in other words, for a person to look at."""
    events: list[str]
    """The log's event for each space that was changed, as `space:event`."""
    public_key: str
    signature: str
    """Ed25519, over \"stillso 1 receipt\" and then the fields above, in order, as a compact JSON array."""


class Changed(TypedDict):
    changes: list[Change]
    receipt: NotRequired[Receipt | None]
    """For an erasure that was approved."""
    notices: NotRequired[list[str]]


class Forgotten(TypedDict):
    forgotten: int
    """How many items were forgotten. A gated fact is only flagged."""
    results: list[Hit]
    """What was named."""
    changes: list[Change]
    near: NotRequired[list[Hit]]
    """When `query` named no one fact, the nearest."""
    notices: NotRequired[list[str]]


class PendingFlag(TypedDict):
    """One value of one slot: a subject, an attribute and perhaps a scope."""
    id: str
    text: str
    subject: str
    attribute: str
    scope: NotRequired[str | None]
    value: Any
    """As it was written. It is null in a flag whose value could not be read."""
    negated: bool
    """The fact is that the value does not hold."""
    normalized: NotRequired[Any]
    """The value as a date or a number, if it is one."""
    key: NotRequired[str | None]
    """The key, if `put` wrote it."""
    status: Status
    cardinality: Cardinality
    origin: Origin
    actor: str
    project: NotRequired[str | None]
    shared: bool
    """It is the tenant's, and not the user's."""
    tags: list[str]
    metadata: dict[str, Any]
    critical: bool
    """It is in every context."""
    disabled: bool
    """It keeps its slot, but is not served."""
    valid_from: str
    valid_to: NotRequired[str | None]
    recorded_at: str
    confirmed_at: str
    expires_at: NotRequired[str | None]
    ending: NotRequired[Ending | None]
    supersedes: NotRequired[str | None]
    superseded_by: NotRequired[str | None]
    source: NotRequired[str | None]
    """The message that stated it."""
    quote: NotRequired[str | None]
    """The sentence that stated it, when `quotes` is asked for."""
    conflicts_with: NotRequired[str | None]
    """In a flag, the fact that it challenges."""
    proposal: NotRequired[Proposal | None]
    """In a flag, what accepting it would do."""
    doubt: NotRequired[Doubt | None]
    """In a flag, why it was raised."""
    current: NotRequired[Fact | None]
    """The fact that it challenges."""
    space: SpaceName


class PendingFlagPage(TypedDict):
    results: list[PendingFlag]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class SpaceSettings(TypedDict):
    time_zone: str
    disabled: bool


class Got(TypedDict):
    found: bool
    value: Any
    """Null if it was not found."""
    fact: NotRequired[Fact | None]
    notices: NotRequired[list[str]]


class Appended(TypedDict):
    ids: list[str]
    """The stored messages."""
    changes: list[Change]
    """One for each claim in the user's turns."""
    queued: NotRequired[int]
    """How many messages wait to be read."""
    skipped: NotRequired[int]
    """How many messages had a key that was seen before."""
    extraction: NotRequired[Extraction | None]
    state_version: NotRequired[int | None]
    """The state's new version, if `state` was given."""
    notices: NotRequired[list[str]]


Message: TypeAlias = dict[str, Any]
"""A message's own fields, with these beside them. (item, position, at, metadata)"""


class MessagePage(TypedDict):
    results: list[Message]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class Session(TypedDict):
    id: str
    """The name that it was given."""
    project: NotRequired[str | None]
    messages: int
    created_at: str
    updated_at: str


class SessionPage(TypedDict):
    results: list[Session]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class Note(TypedDict):
    id: str
    text: str
    tags: list[str]
    metadata: dict[str, Any]
    user: NotRequired[str | None]
    session: NotRequired[str | None]
    project: NotRequired[str | None]
    actor: str
    shared: bool
    created_at: str
    expires_at: NotRequired[str | None]


class Noted(TypedDict):
    note: NotRequired[Note | None]
    """Null if nothing was written."""
    merged: NotRequired[list[str]]
    """The notes that were rolled up into it."""
    notices: NotRequired[list[str]]


class NotePage(TypedDict):
    results: list[Note]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class Document(TypedDict):
    id: str
    name: str
    project: NotRequired[str | None]
    shared: bool
    access: NotRequired[Access | None]
    tags: list[str]
    metadata: dict[str, Any]
    chunks: int
    bytes: int
    created_at: str
    text: NotRequired[str | None]
    """Its whole text, from `document`."""


class Ingested(TypedDict):
    document: NotRequired[Document | None]
    """Null if nothing was stored."""
    replaced: bool
    """It took the place of an earlier version."""
    unchanged: bool
    """It was there already, just as given."""
    notices: NotRequired[list[str]]


class DocumentPage(TypedDict):
    results: list[Document]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class Drained(TypedDict):
    processed: int
    """Messages that were read, and those that still wait."""
    remaining: int
    changes: list[Change]
    """The first thousand changes."""
    actions: dict[str, int]
    """How many changes there were of each action."""
    llm_calls: int
    notices: NotRequired[list[str]]


class Reembedded(TypedDict):
    model: str
    reembedded: int
    finished: bool
    """False if it stopped at `limit`."""


class Maintained(TypedDict):
    spaces: int
    expired: int
    """Facts and notes whose end the clock had already brought, now moved into history."""
    rolled_up: int
    """Notes that were merged."""
    erased: int
    notices: NotRequired[list[str]]


class Section(TypedDict):
    """What one part of a prompt took, and what became of its entries or messages."""
    name: str
    tokens: int
    kept: int
    """How many are in the prompt."""
    pruned: int
    """How many of those lost reasoning or tool detail."""
    summarised: int
    """How many are not in the prompt, but are covered by its summary."""
    left_out: int


class BuiltContext(TypedDict):
    system: NotRequired[str | None]
    """The system prompt, in Anthropic's shape only."""
    messages: list[Any]
    tokens: int
    """The sum of the sections' tokens. It is at most `budget`."""
    budget: int
    sections: list[Section]
    notices: NotRequired[list[str]]


class Summary(TypedDict):
    text: str
    position: int
    """The position of the first message that it covers."""
    messages: int
    """How many messages it covers."""
    by_llm: bool
    """An LLM wrote it. Otherwise it is made of the messages' own sentences."""


class SummaryPage(TypedDict):
    results: list[Summary]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class SessionState(TypedDict):
    state: dict[str, Any]
    version: int


class Artifact(TypedDict):
    id: str
    name: str
    bytes: int
    lines: int
    updated_at: str


class ArtifactPage(TypedDict):
    results: list[Artifact]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class ArtifactText(TypedDict):
    text: str
    lines: int
    """How many lines the whole artifact has."""
    next_offset: NotRequired[int | None]
    """Present when the text was cut: ask again with this as `offset`."""


class ArtifactLine(TypedDict):
    name: str
    line: int
    text: str
    """The line, or of a long one the part around the match, between ellipses."""


class ArtifactLines(TypedDict):
    results: list[ArtifactLine]
    left_out: int
    """How many more lines match."""


class JqOutputs(TypedDict):
    results: list[Any]


class ArtifactIndexed(TypedDict):
    id: str
    """The note."""


class ToolDefinitions(TypedDict):
    tools: list[Any]
    """Those that the caller's role allows."""


class ToolResult(TypedDict):
    content: str
    """The text to give back to the model."""
    is_error: bool
    """The model's call was wrong, and `content` tells it why."""


class Instructions(TypedDict):
    text: str
    version: int
    """0 until they are first set."""
    actor: NotRequired[str | None]
    at: NotRequired[str | None]


class Erased(TypedDict):
    erased: int
    """How many items were destroyed."""
    receipt: Receipt
    changes: NotRequired[list[Change]]
    """The flags that were raised for gated facts, which are not erased until an approver accepts."""
    notices: NotRequired[list[str]]


class ImportUndone(TypedDict):
    erased: int
    changes: list[Change]
    """The facts that are current again, and the flags raised for gated ones."""


class Decision(TypedDict):
    id: str
    action: str
    facts: list[Fact]
    """As they stood then."""
    erased: int
    """How many of its facts have been erased since."""
    metadata: dict[str, Any]
    project: NotRequired[str | None]
    actor: str
    at: str


class DecisionPage(TypedDict):
    results: list[Decision]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class AuditItem(TypedDict):
    """An item as a write left it."""
    id: str
    version: int
    kind: Kind
    state: State


class AuditEvent(TypedDict):
    """One write."""
    seq: int
    """Its number in the space's log, from 1."""
    at: str
    op: str
    actor: NotRequired[str | None]
    """Null if the name has been erased."""
    items: list[AuditItem]


class AuditEventPage(TypedDict):
    results: list[AuditEvent]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class Problem(TypedDict):
    """Something that `verify` found wrong."""
    space: NotRequired[str | None]
    """The space's id, unless the problem is not one space's."""
    name: NotRequired[SpaceName | None]
    """The space's names, if they can be read."""
    item: NotRequired[str | None]
    message: str


class Verified(TypedDict):
    ok: bool
    problems: list[Problem]
    anchored: bool
    """Whether the logs were checked against a checkpoint."""
    spaces: int
    """How many spaces, events and items were checked."""
    events: int
    items: int
    notices: NotRequired[list[str]]


Concern: TypeAlias = Literal["too_old", "just_changed", "missing", "not_current", "flagged", "disabled", "queued"]
"""Why a fact is not safe to act on."""


class Checked(TypedDict):
    safe: bool
    reasons: list[Concern]
    facts: list[Fact]
    """The facts that were checked. A disabled one is not shown."""
    flags: list[Fact]
    """The flags that challenge them."""


class CreatedAccessKey(TypedDict):
    """An access key, without its secret."""
    key: str
    """The bearer token. It is not stored, and cannot be shown again."""
    id: str
    tenant: str
    user: NotRequired[str | None]
    """The one user that it reaches."""
    actor: str
    role: Role
    groups: list[str]
    created_at: str
    revoked: bool


class AccessKey(TypedDict):
    """An access key, without its secret."""
    id: str
    tenant: str
    user: NotRequired[str | None]
    """The one user that it reaches."""
    actor: str
    role: Role
    groups: list[str]
    created_at: str
    revoked: bool


class AccessKeyPage(TypedDict):
    results: list[AccessKey]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class SpaceInfo(TypedDict):
    """The exact names of a space."""
    id: str
    tenant: str
    kind: SpaceKind
    user: NotRequired[str | None]
    agent: NotRequired[str | None]
    run: NotRequired[str | None]
    facts: int
    """Active and scheduled facts."""
    flags: int
    history: int
    """Facts that are no longer current."""
    sessions: int
    messages: int
    queued: int
    """Messages whose facts have not been drawn yet."""
    notes: int
    documents: int
    decisions: int
    events: int
    updated_at: str


class SpaceInfoPage(TypedDict):
    results: list[SpaceInfo]
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]


class Stats(TypedDict):
    spaces: int
    """The spaces that `spaces` lists."""
    facts: int
    """Active and scheduled facts."""
    flags: int
    history: int
    """Facts that are no longer current."""
    sessions: int
    messages: int
    queued: int
    """Messages whose facts have not been drawn yet."""
    notes: int
    documents: int
    decisions: int
    events: int


class PolicyVersion(TypedDict):
    policy: Policy
    version: int
    """0 until a policy is set."""


class Restored(TypedDict):
    restored: int
    """How many spaces were written."""
    already_restored: int
    """How many an earlier restore had already brought in."""
    notices: NotRequired[list[str]]
