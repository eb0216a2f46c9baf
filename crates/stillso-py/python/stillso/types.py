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
    team: NotRequired[str]
    """Use this team's space. A key's `groups` are its teams."""
    shared: NotRequired[bool]
    """Use the tenant's shared space, which every user reads and only an admin writes."""
    internal: NotRequired[bool]
    """What is internal is for staff, and a key for one user never reads it. With true, a write is internal, and
    `context` and `answer` may use what is. With false, any read leaves it out."""


Cardinality: TypeAlias = Literal["one", "many"]
"""How many values a slot holds at once."""


Act: TypeAlias = Literal["assert", "change", "correct", "retract", "void", "past", "future", "hedged"]
"""What a statement does to its slot."""


class NewFact(TypedDict):
    """A fact given field by field, so that no text has to be read."""
    subject: NotRequired[str | None]
    """Who or what it is about. By default, the user."""
    attribute: str
    """What is said of the subject, such as \"lives in\" or \"package manager\"."""
    scope: NotRequired[str | None]
    """A qualifier under which the slot has a value of its own, such as \"staging\"."""
    value: Any
    """Any JSON but null."""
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
    """Labels for filters."""
    metadata: NotRequired[dict[str, Any]]
    """Any JSON to keep with it."""
    key: NotRequired[str | None]
    """A fact with a key that was seen before is skipped."""


Origin: TypeAlias = Literal["stated", "extracted", "agent", "imported"]
"""How a fact came in."""


HitKind: TypeAlias = Literal["fact", "message", "note", "document"]
"""The kinds of item that `recall` searches."""


Direction: TypeAlias = Literal["out", "in", "both"]
"""Which way a fact is followed."""


Category: TypeAlias = Literal["instruction", "constraint", "profile", "preference", "project", "todo", "event"]
"""What sort of thing a fact says."""


HistoryMode: TypeAlias = Literal["full", "stateless"]
"""How much of a session its prompts hold."""


Outcome: TypeAlias = Literal["worked", "failed"]
"""What came of trying something."""


class Access(TypedDict):
    """Who may read a document: these users, and keys in these groups."""
    users: NotRequired[list[str]]
    """Exact names, as in a request's `user`."""
    groups: NotRequired[list[str]]
    """As given to `create_access_key`."""


PromptFormat: TypeAlias = Literal["openai", "anthropic", "responses", "ai_sdk"]
"""Whose message shape to use."""


class CustomSection(TypedDict):
    """A text that is in the prompt whole or not at all."""
    name: str
    """Letters, digits, spaces, `_` and `-`."""
    text: str
    """What goes into the memory block."""
    priority: NotRequired[int]
    """Higher goes first. Instructions and constraints have 80, matching facts 70, recent turns 60, and so on down
    to 10 for artifacts."""


MemoryIn: TypeAlias = Literal["system", "user"]
"""Which message holds the memory block."""


PromptKind: TypeAlias = Literal["fact", "message", "note", "document", "key", "tool_result"]
"""The kinds of remembered item that a prompt may hold."""


Contributions: TypeAlias = Literal["erase", "hand_over"]
"""What becomes of the things that an erased user shared with teams."""


class SignedHead(TypedDict):
    """The end of a space's log, as the store signed it."""
    space: str
    """The space's id."""
    seq: int
    """The number of its last event."""
    hash: str
    """The last link of the log's BLAKE3 chain, in hex."""
    items: int
    """The highest item number given out."""
    at: str
    """When its last event was written."""
    signature: str
    """Ed25519 over the other fields, in hex."""


class Checkpoint(TypedDict):
    """Where each space's log stood at one time. It holds no content and no name."""
    at: str
    """When it was taken."""
    covers: str
    """`store`, or a keyed hash of the tenant or the user."""
    heads: list[SignedHead]
    """One for each space, erased ones included if it covers a tenant or the store."""
    public_key: str
    """The store's Ed25519 key, in hex."""
    signature: str
    """Covers the whole list, so that no head can be taken off it."""


Role: TypeAlias = Literal["reader", "writer", "approver", "admin"]
"""What a caller may do. Each role includes those before it."""


class AttributeRule(TypedDict):
    """How the facts of one attribute are treated."""
    name: str
    """The attribute, in any letter case."""
    aliases: NotRequired[list[str]]
    """Other names of the same slot."""
    cardinality: NotRequired[Cardinality | None]
    """Whether its slot holds one value or many."""
    critical: NotRequired[bool]
    """Its facts are in every context."""
    gated: NotRequired[bool]
    """Every change waits for an approver who did not propose it."""
    application_only: NotRequired[bool]
    """Only the application writes it, field by field: no text, no model and no key for one user."""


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
    idle_days: NotRequired[int | None]
    """Erase a user for whom nothing has been written in so long."""


class Policy(TypedDict):
    """A tenant's rules for its facts. The default has none."""
    attributes: NotRequired[list[AttributeRule]]
    """Rules for particular attributes. Others need no declaring."""
    sources: NotRequired[Sources]
    """Who may change whose facts."""
    retention: NotRequired[Retention]
    """How long things are kept."""
    never_keep: NotRequired[list[Category]]
    """No fact of these categories is stored, and a turn that states one is never recalled."""


SpaceKind: TypeAlias = Literal["user", "shared", "team", "control"]
"""Whom a space serves."""


class SpaceName(TypedDict):
    """The exact names of a space."""
    tenant: str
    """The organisation or application that it belongs to."""
    kind: SpaceKind
    """Whether it is a user's or the tenant's own."""
    user: NotRequired[str | None]
    """Whose it is. The tenant's own spaces have none."""
    agent: NotRequired[str | None]
    """The agent, if it is one agent's memory apart from the user's."""
    run: NotRequired[str | None]
    """The run, if it is one run's memory apart from the user's."""
    team: NotRequired[str | None]
    """The team, if it is a team's."""
    internal: NotRequired[bool]
    """It holds what staff keep beside the space of the same names."""


Kind: TypeAlias = (
    Literal["fact", "message", "session", "artifact", "note", "document", "chunk", "summary", "decision",
    "settings", "actor", "marker", "reply", "policy", "instructions", "key"]
)
"""What sort of thing an item is."""


State: TypeAlias = (
    Literal["active", "flagged", "scheduled", "queued", "superseded", "retracted", "expired", "source", "withheld",
    "erased"]
)
"""Where an item is in its life."""


class ExportedItem(TypedDict):
    """One item in the clear, with all that is needed to check it against the log."""
    id: str
    """It keeps this id when it is restored."""
    version: int
    """Goes up with each write to the item."""
    kind: Kind
    """Says which shape `record` has."""
    state: State
    """Whether it is current, waiting or history, as last written."""
    record: Any
    """The stored record. It is a string of JSON where a JSON library might change it in passing."""
    salt: str
    """The random bytes in the log's commitment to the record, in hex."""
    vectors: NotRequired[str]
    """Its embeddings, in base64."""


class Chain(TypedDict):
    """A space's whole log. It holds no content and no name."""
    public_key: str
    """The key that the store says it signs with. An auditor uses their own copy."""
    head: SignedHead
    """Where the events must lead."""
    events: list[str]
    """The exact JSON of each event, oldest first."""


class ExportedSpace(TypedDict):
    """One space in the clear."""
    name: NotRequired[SpaceName | None]
    """Null for an erased space, which has only its log."""
    items: list[ExportedItem]
    """Every item that has not been erased, history included."""
    chain: Chain
    """Its log, against which `restore` checks the items."""


class Exported(TypedDict):
    """One page of an export."""
    format: int
    """The stored format of its records."""
    tenant: str
    """Whose spaces these are. They are restored under the same name."""
    spaces: list[ExportedSpace]
    """Each is whole, as it stood at one moment."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


Action: TypeAlias = (
    Literal["added", "duplicate", "superseded", "retracted", "flagged", "backfilled", "scheduled", "amended",
    "disabled", "enabled", "restored", "rejected", "erased"]
)
"""What a write did about one claim."""


Status: TypeAlias = Literal["active", "flagged", "scheduled", "superseded", "retracted", "expired"]
"""Whether a fact is true now, and if not, why not."""


Ending: TypeAlias = Literal["ended", "void"]
"""Why a fact is no longer current."""


Proposal: TypeAlias = (
    Literal["set", "backfill", "retract", "void", "forget", "amend", "disable", "enable", "undo", "erase"]
)
"""What accepting a flag would do."""


Doubt: TypeAlias = Literal["hedged", "unclear", "source", "gated"]
"""Why a claim was flagged, and not applied."""


class Fact(TypedDict):
    """One value of one slot: a subject, an attribute and perhaps a scope. A statement has no slot of its own: its
    attribute is its category, and its value is the speaker's words."""
    id: str
    """What `edit`, `forget`, `erase` and `check` take."""
    text: str
    """The slot and its value, or the speaker's own words where those say more."""
    category: Category
    """What sort of thing it says, which decides its place in a prompt."""
    subject: str
    """Whom or what it is about: `user` if it names nobody else."""
    attribute: str
    """What is said of the subject, such as \"lives in\"."""
    scope: NotRequired[str | None]
    """A qualifier under which the slot has a value of its own, such as \"staging\"."""
    value: Any
    """As it was written. It is null in a flag whose value could not be read."""
    negated: bool
    """The fact is that the value does not hold."""
    normalized: NotRequired[Any]
    """The value as a date or a number, if it is one."""
    key: NotRequired[str | None]
    """The key, if `put` wrote it."""
    status: Status
    """Whether it is true at the time asked about, which is usually now."""
    cardinality: Cardinality
    """Whether its slot holds one value or many."""
    origin: Origin
    """How it came in, which a policy may rank."""
    actor: str
    """The caller who wrote it."""
    project: NotRequired[str | None]
    """The project that it holds in. With none, it holds in all."""
    shared: bool
    """It is the tenant's, and not the user's."""
    internal: NotRequired[bool]
    """It is for staff alone."""
    team: NotRequired[str | None]
    """The team whose it is. `actor` is then the member who shared it."""
    file: NotRequired[str | None]
    """The file that it is about."""
    tags: list[str]
    """The writer's labels, which filters can test."""
    metadata: dict[str, Any]
    """The writer's own JSON, which filters can test."""
    critical: bool
    """It is in every context."""
    disabled: bool
    """It keeps its slot, but is not served."""
    valid_from: str
    """When it became, or becomes, true."""
    valid_to: NotRequired[str | None]
    """When it stopped, or stops, being true."""
    recorded_at: str
    """When the store first held it."""
    confirmed_at: str
    """When it was last stated."""
    expires_at: NotRequired[str | None]
    """When it stops being served."""
    ending: NotRequired[Ending | None]
    """Whether it stopped being true, or never was."""
    supersedes: NotRequired[str | None]
    """The fact whose place it took."""
    superseded_by: NotRequired[str | None]
    """The fact that took its place."""
    source: NotRequired[str | None]
    """The message that stated it."""
    quote: NotRequired[str | None]
    """The words that stated it, if `quotes` is asked for, or if they were recalled too and say more."""
    conflicts_with: NotRequired[str | None]
    """In a flag, the fact that it challenges."""
    proposal: NotRequired[Proposal | None]
    """In a flag, what accepting it would do."""
    doubt: NotRequired[Doubt | None]
    """In a flag, why it was raised."""


class Change(TypedDict):
    """What a write did to one fact."""
    action: Action
    """What became of the claim or the request."""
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
    """How many calls those took."""


class Remembered(TypedDict):
    """What a text or some facts changed."""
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
    """What read the text, if it was read in this call."""
    near: NotRequired[list[Fact]]
    """With `near`, the closest other facts, whose names can be reused."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Lesson(TypedDict):
    """What makes a note a lesson."""
    outcome: Outcome
    """What came of it."""
    helped: int
    """How often it was said to have helped."""
    misled: int
    """How often it was said to have misled."""


class Outdated(TypedDict):
    """A value that a text holds, and that is no longer so."""
    fact: str
    """The retired fact. Or the passage or note that a reply was based on, and that has changed."""
    was: str
    """The retired fact's text."""
    current: NotRequired[Any]
    """What its slot holds now, if anything."""


class Hit(TypedDict):
    """A fact, or a passage of a message, a note or a document. A fact's own fields stand beside these."""
    kind: HitKind
    """Says which of the other fields it has."""
    id: str
    """What `edit`, `forget`, `erase` and `check` take."""
    text: str
    """The slot and its value, or the speaker's own words where those say more."""
    score: float
    """Comparable within one reply only."""
    metadata: dict[str, Any]
    """The writer's own JSON, which filters can test."""
    tags: list[str]
    """The writer's labels, which filters can test."""
    project: NotRequired[str | None]
    """The project that it holds in. With none, it holds in all."""
    shared: bool
    """It is the tenant's, and not the user's."""
    internal: NotRequired[bool]
    """It is for staff alone."""
    team: NotRequired[str | None]
    """The team whose it is. `actor` is then the member who shared it."""
    lesson: NotRequired[Lesson | None]
    """If it is a lesson, its outcome and its feedback."""
    category: Category
    """What sort of thing it says, which decides its place in a prompt."""
    subject: NotRequired[str]
    """Whom or what it is about: `user` if it names nobody else."""
    attribute: NotRequired[str]
    """What is said of the subject, such as \"lives in\"."""
    scope: NotRequired[str | None]
    """A qualifier under which the slot has a value of its own, such as \"staging\"."""
    value: NotRequired[Any]
    """As it was written. It is null in a flag whose value could not be read."""
    negated: NotRequired[bool]
    """The fact is that the value does not hold."""
    normalized: NotRequired[Any]
    """The value as a date or a number, if it is one."""
    key: NotRequired[str | None]
    """The key, if `put` wrote it."""
    status: NotRequired[Status]
    """Whether it is true at the time asked about, which is usually now."""
    cardinality: NotRequired[Cardinality]
    """Whether its slot holds one value or many."""
    origin: NotRequired[Origin]
    """How it came in, which a policy may rank."""
    actor: NotRequired[str]
    """The caller who wrote it."""
    file: NotRequired[str | None]
    """The file that it is about."""
    critical: NotRequired[bool]
    """It is in every context."""
    disabled: NotRequired[bool]
    """It keeps its slot, but is not served."""
    valid_from: NotRequired[str]
    """When it became, or becomes, true."""
    valid_to: NotRequired[str | None]
    """When it stopped, or stops, being true."""
    recorded_at: NotRequired[str]
    """When the store first held it."""
    confirmed_at: NotRequired[str]
    """When it was last stated."""
    expires_at: NotRequired[str | None]
    """When it stops being served."""
    ending: NotRequired[Ending | None]
    """Whether it stopped being true, or never was."""
    supersedes: NotRequired[str | None]
    """The fact whose place it took."""
    superseded_by: NotRequired[str | None]
    """The fact that took its place."""
    source: NotRequired[str | None]
    """The message that stated it."""
    quote: NotRequired[str | None]
    """The words that stated it, if `quotes` is asked for, or if they were recalled too and say more."""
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
    """The conversation that a message or a note came from."""
    position: NotRequired[int | None]
    """A message's place in its session, from 0."""
    role: NotRequired[str | None]
    """A message's role, such as `user` or `assistant`."""
    name: NotRequired[str | None]
    """The speaker."""
    user: NotRequired[str | None]
    """Whose note it is."""
    document: NotRequired[str | None]
    """The document's name, and the headings and page or line in it."""
    place: NotRequired[str | None]
    """The headings above a document's passage, and its page or line."""
    outdated: NotRequired[list[Outdated]]
    """Values in the text that are no longer so."""
    explain: NotRequired[dict[str, float]]
    """With `explain`, the parts of its score."""


class Recalled(TypedDict):
    """What memory holds that bears on a question."""
    results: list[Hit]
    """Best first."""
    broken_chain: NotRequired[bool]
    """The question follows a chain of facts, and a link of it is not known."""
    queued: NotRequired[int]
    """How many stored messages have not been read into facts yet."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Answered(TypedDict):
    """An answer from memory, with what supports it."""
    answer: str
    """\"I don't know.\" unless `known`."""
    known: bool
    """Memory held an answer."""
    citations: list[str]
    """The items that support it."""
    disputed: NotRequired[list[Fact]]
    """The flags against the facts that it cites."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class FactPage(TypedDict):
    """One part of a list."""
    results: list[Fact]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Link(TypedDict):
    """One fact on the way out from an entity."""
    entity: str
    """The entity or value at the far end of the fact."""
    hops: int
    """How many facts from the start it is, counting this one."""
    direction: Direction
    """Which way the fact was followed: `out` or `in`."""
    fact: Fact
    """The last step to `entity`."""


class Links(TypedDict):
    """The facts that can be reached from an entity."""
    results: list[Link]
    """Nearest first."""
    truncated: bool
    """There are more than `limit`."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


Reached: TypeAlias = Literal["removed", "scrubbed"]
"""How far an erasure went."""


class Receipt(TypedDict):
    """What an erasure reached. It holds no content."""
    at: str
    """When it was signed, after the erasure."""
    erased: int
    """How many items were destroyed."""
    redacted: int
    """The items that stay, with the erased words taken out."""
    reached: Reached
    """Whether the file's bytes were rewritten too."""
    not_reached: list[str]
    """Where copies may remain."""
    review: list[str]
    """Items that may still tell what was erased. The texts among them are withheld until somebody releases them."""
    events: list[str]
    """The log's event for each space that was changed, as `space:event`."""
    public_key: str
    """The store's Ed25519 key, in hex. An auditor uses their own copy."""
    signature: str
    """Ed25519, over \"stillso 1 receipt\" and then the fields above, in order, as a compact JSON array."""


class Changed(TypedDict):
    """What a request did to facts."""
    changes: list[Change]
    """One for each fact that was touched."""
    receipt: NotRequired[Receipt | None]
    """For an erasure that was approved."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Forgotten(TypedDict):
    """What was taken out of recall, or would be."""
    forgotten: int
    """How many items were forgotten. A gated fact is only flagged."""
    results: list[Hit]
    """What was named."""
    changes: list[Change]
    """What became of the facts among them."""
    near: NotRequired[list[Hit]]
    """When `query` named no one fact, the nearest."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class PendingFlag(TypedDict):
    """A flag that waits, with what is needed to judge it."""
    id: str
    """What `edit`, `forget`, `erase` and `check` take."""
    text: str
    """The slot and its value, or the speaker's own words where those say more."""
    category: Category
    """What sort of thing it says, which decides its place in a prompt."""
    subject: str
    """Whom or what it is about: `user` if it names nobody else."""
    attribute: str
    """What is said of the subject, such as \"lives in\"."""
    scope: NotRequired[str | None]
    """A qualifier under which the slot has a value of its own, such as \"staging\"."""
    value: Any
    """As it was written. It is null in a flag whose value could not be read."""
    negated: bool
    """The fact is that the value does not hold."""
    normalized: NotRequired[Any]
    """The value as a date or a number, if it is one."""
    key: NotRequired[str | None]
    """The key, if `put` wrote it."""
    status: Status
    """Whether it is true at the time asked about, which is usually now."""
    cardinality: Cardinality
    """Whether its slot holds one value or many."""
    origin: Origin
    """How it came in, which a policy may rank."""
    actor: str
    """The caller who wrote it."""
    project: NotRequired[str | None]
    """The project that it holds in. With none, it holds in all."""
    shared: bool
    """It is the tenant's, and not the user's."""
    internal: NotRequired[bool]
    """It is for staff alone."""
    team: NotRequired[str | None]
    """The team whose it is. `actor` is then the member who shared it."""
    file: NotRequired[str | None]
    """The file that it is about."""
    tags: list[str]
    """The writer's labels, which filters can test."""
    metadata: dict[str, Any]
    """The writer's own JSON, which filters can test."""
    critical: bool
    """It is in every context."""
    disabled: bool
    """It keeps its slot, but is not served."""
    valid_from: str
    """When it became, or becomes, true."""
    valid_to: NotRequired[str | None]
    """When it stopped, or stops, being true."""
    recorded_at: str
    """When the store first held it."""
    confirmed_at: str
    """When it was last stated."""
    expires_at: NotRequired[str | None]
    """When it stops being served."""
    ending: NotRequired[Ending | None]
    """Whether it stopped being true, or never was."""
    supersedes: NotRequired[str | None]
    """The fact whose place it took."""
    superseded_by: NotRequired[str | None]
    """The fact that took its place."""
    source: NotRequired[str | None]
    """The message that stated it."""
    quote: NotRequired[str | None]
    """The words that stated it, if `quotes` is asked for, or if they were recalled too and say more."""
    conflicts_with: NotRequired[str | None]
    """In a flag, the fact that it challenges."""
    proposal: NotRequired[Proposal | None]
    """In a flag, what accepting it would do."""
    doubt: NotRequired[Doubt | None]
    """In a flag, why it was raised."""
    current: NotRequired[Fact | None]
    """The fact that it challenges."""
    space: SpaceName
    """Where it is. `resolve` must name the same space."""


class PendingFlagPage(TypedDict):
    """One part of a list."""
    results: list[PendingFlag]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class SpaceSettings(TypedDict):
    """A user's settings, as they now stand."""
    time_zone: str
    """The user's IANA zone, or else the engine's."""
    disabled: bool
    """Capture and recall are off."""


class Got(TypedDict):
    """A key's current value, if it has one."""
    found: bool
    """Tells a missing key from a stored null."""
    value: Any
    """Null if it was not found."""
    fact: NotRequired[Fact | None]
    """The fact that holds the value, with its id, labels and times."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Appended(TypedDict):
    """What was stored of some messages, and what they changed."""
    ids: list[str]
    """The stored messages."""
    changes: list[Change]
    """One for each claim in the user's turns."""
    queued: NotRequired[int]
    """How many messages wait to be read."""
    skipped: NotRequired[int]
    """How many messages had a key that was seen before."""
    extraction: NotRequired[Extraction | None]
    """What read the turns, if they were read in this call."""
    state_version: NotRequired[int | None]
    """The state's new version, if `state` was given."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Used(TypedDict):
    """A remembered item that a prompt held."""
    id: str
    """Of a document, the id of the passage."""
    kind: Kind
    """`fact`, `message`, `note` or `document`."""


Message: TypeAlias = dict[str, Any]
"""A message's own fields, with these beside them. (item, position, at, metadata, internal, facts, used)"""


class MessagePage(TypedDict):
    """One part of a list."""
    results: list[Message]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Session(TypedDict):
    """A conversation, without its messages."""
    id: str
    """The name that it was given."""
    project: NotRequired[str | None]
    """The project that it is labelled with. With none, every project sees it."""
    messages: int
    """How many it holds."""
    created_at: str
    """When it was opened, or its earliest message was said."""
    updated_at: str
    """When its latest message was said, or its state was set."""


class SessionPage(TypedDict):
    """One part of a list."""
    results: list[Session]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Quoted(TypedDict):
    """Some words of a turn."""
    id: str
    """The turn."""
    at: str
    """When it was said."""
    text: str
    """Word for word."""


class HandedOver(TypedDict):
    """Where a conversation stands."""
    summary: str
    """Written by the LLM if there is one, and else of the turns' own sentences."""
    unanswered: list[Quoted]
    """The user's last turns, if no reply has followed them."""
    open: list[Fact]
    """The user's open tasks, and the flags that wait."""
    promises: list[Quoted]
    """What the assistant said would be done. Nothing here knows whether it was."""
    internal: NotRequired[list[Quoted]]
    """What staff wrote in the session, for a caller who may read that."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Note(TypedDict):
    """A text that is searched, and never read into facts."""
    id: str
    """What `forget` and `erase` take."""
    text: str
    """The words that were kept."""
    tags: list[str]
    """The writer's labels, which filters can test."""
    metadata: dict[str, Any]
    """The writer's own JSON, which filters can test."""
    user: NotRequired[str | None]
    """Whose space it was written in. A shared note has none."""
    session: NotRequired[str | None]
    """The session that it came from."""
    project: NotRequired[str | None]
    """The project that it is labelled with. With none, every project sees it."""
    actor: str
    """The caller who wrote it."""
    shared: bool
    """It is the tenant's, and not the user's."""
    internal: NotRequired[bool]
    """It is for staff alone."""
    team: NotRequired[str | None]
    """The team whose it is."""
    created_at: str
    """When it was written. A rollup has the time of its newest note."""
    expires_at: NotRequired[str | None]
    """When it stops being served."""
    lesson: NotRequired[Lesson | None]
    """If `learn` wrote it, its outcome and its feedback."""


class Noted(TypedDict):
    """The note that was written, or that others were merged into."""
    note: NotRequired[Note | None]
    """Null if nothing was written."""
    merged: NotRequired[list[str]]
    """The notes that were rolled up into it."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class NotePage(TypedDict):
    """One part of a list."""
    results: list[Note]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Document(TypedDict):
    """A filed text. Only `document` gives the text itself."""
    id: str
    """This version's id, for `forget` and `erase`."""
    name: str
    """What `document` takes, and citations show."""
    project: NotRequired[str | None]
    """The project that it is labelled with. With none, every project sees it."""
    shared: bool
    """It is the tenant's, and not the user's."""
    internal: NotRequired[bool]
    """It is for staff alone."""
    team: NotRequired[str | None]
    """The team whose it is."""
    access: NotRequired[Access | None]
    """Who may read it. Null is every reader of its space."""
    tags: list[str]
    """The writer's labels, which filters can test."""
    metadata: dict[str, Any]
    """The writer's own JSON, which filters can test."""
    chunks: int
    """How many passages it was cut into."""
    bytes: int
    """The size of its text, in UTF-8."""
    created_at: str
    """When this version was ingested."""
    valid_from: NotRequired[str | None]
    """When it came or comes into force, if that was given."""
    expires_at: NotRequired[str | None]
    """When it stops being served."""
    status: NotRequired[Status]
    """Given only if this version is not the one in force: `scheduled`, `superseded`, `retracted` or `expired`."""
    source: NotRequired[str | None]
    """Where it was read from, for its writer or an admin."""
    text: NotRequired[str | None]
    """Its whole text, from `document`."""


class Ingested(TypedDict):
    """What became of a document that was sent in."""
    document: NotRequired[Document | None]
    """Null if nothing was stored."""
    replaced: bool
    """It took the place of an earlier version."""
    unchanged: bool
    """It was there already, just as given."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class DocumentPage(TypedDict):
    """One part of a list."""
    results: list[Document]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Drained(TypedDict):
    """How far the queues have been read."""
    processed: int
    """Messages that were read, and those that still wait."""
    remaining: int
    """Messages that still wait."""
    changes: list[Change]
    """The first thousand changes."""
    actions: dict[str, int]
    """How many changes there were of each action."""
    llm_calls: int
    """How many calls to the LLM it took."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Reembedded(TypedDict):
    """How far the change of embedding model has come."""
    model: str
    """The embedder that is now in use."""
    reembedded: int
    """How many items this call gave new vectors."""
    finished: bool
    """False if it stopped at `limit`."""


class Maintained(TypedDict):
    """What one round of maintenance did."""
    spaces: int
    """How many spaces it went through."""
    expired: int
    """Facts and notes whose end the clock had already brought, now moved into history."""
    rolled_up: int
    """Notes that were merged."""
    erased: int
    """Items that were destroyed for their age."""
    idle_users: NotRequired[int]
    """Users who were erased for being idle."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Section(TypedDict):
    """What one part of a prompt took, and what became of its entries or messages."""
    name: str
    """A built-in section, such as `history` or `matching_facts`, or one of the request's own."""
    tokens: int
    """Its share of the prompt's count."""
    kept: int
    """How many are in the prompt."""
    pruned: int
    """How many of those lost reasoning or tool detail."""
    summarised: int
    """How many are not in the prompt, but are covered by its summary."""
    left_out: int
    """How many are neither in the prompt nor covered by its summary."""


class LeftOut(TypedDict):
    """A remembered item for which a prompt had no room."""
    section: str
    """The section that it was offered to."""
    id: str
    """What `item` takes."""
    kind: Kind
    """`fact`, `message`, `note` or `document`."""
    text: str
    """As it would have stood there."""


class BuiltContext(TypedDict):
    """A prompt that is ready to send, and where its tokens went."""
    system: NotRequired[str | None]
    """The system prompt, in each shape but `openai`, whose first message it is."""
    messages: list[Any]
    """In the shape that `format` asked for."""
    tokens: int
    """The sum of the sections' tokens. It is at most `budget`."""
    budget: int
    """As given, or as the model allows."""
    sections: list[Section]
    """What each part took, and what it had to leave out."""
    used: list[Used]
    """Each remembered item in the prompt. Give it to `append` as the `used` of the reply, so that `why` can show
    them."""
    left_out: NotRequired[list[LeftOut]]
    """With `explain`, the items that were offered and did not fit."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Briefed(TypedDict):
    """What an agent should know as it starts."""
    rules: list[Fact]
    """Every standing rule: the user's, their teams' and the tenant's critical ones."""
    decisions: list[Fact]
    """Every critical fact, and the newest that are known of the project."""
    tasks: list[Fact]
    """The newest open tasks."""
    user: list[Fact]
    """A few facts about the user, constraints first."""
    flags: list[Fact]
    """The flags against any of those."""
    last_session: list[Hit]
    """The last turns of the project's last session, in order."""
    left_out: int
    """How many more facts there are."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Summary(TypedDict):
    """What stands in a prompt for some earlier turns."""
    text: str
    """The words that take their place."""
    position: int
    """The position of the first message that it covers."""
    messages: int
    """How many messages it covers."""
    by_llm: bool
    """An LLM wrote it. Otherwise it is made of the messages' own sentences."""


class SummaryPage(TypedDict):
    """One part of a list."""
    results: list[Summary]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class SessionState(TypedDict):
    """What a session carries from turn to turn."""
    state: dict[str, Any]
    """The whole object, with every patch applied."""
    version: int
    """How many patches it has had. Pass it as `expected_version`."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Artifact(TypedDict):
    """A session's named working text, without the text."""
    id: str
    """What `erase` takes. Other operations take the name."""
    name: str
    """Unique within its session."""
    bytes: int
    """The size of its text, in UTF-8."""
    lines: int
    """The last line that `read_artifact` can give."""
    updated_at: str
    """When it was last written or renamed."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class ArtifactPage(TypedDict):
    """One part of a list."""
    results: list[Artifact]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class ArtifactText(TypedDict):
    """The part of an artifact that was read."""
    text: str
    """The lines that were asked for, up to `max_bytes`."""
    lines: int
    """How many lines the whole artifact has."""
    next_offset: NotRequired[int | None]
    """Present when the text was cut: ask again with this as `offset`."""


class ArtifactLine(TypedDict):
    """A line that matches a pattern."""
    name: str
    """The artifact that it is in."""
    line: int
    """Its number, from 1."""
    text: str
    """The line, or of a long one the part around the match, between ellipses."""


class ArtifactLines(TypedDict):
    """What a search of artifacts found."""
    results: list[ArtifactLine]
    """The first matches, up to `limit`."""
    left_out: int
    """How many more lines match."""


class JqOutputs(TypedDict):
    """What a jq program gave."""
    results: list[Any]
    """Each value that it put out, in order."""


class ArtifactIndexed(TypedDict):
    """Where an artifact's text was filed."""
    id: str
    """The note."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class ToolDefinitions(TypedDict):
    """Tools in a provider's shape, ready to send with a prompt."""
    tools: list[Any]
    """Those that the caller's role allows."""


class ToolResult(TypedDict):
    """What came of a model's call to a tool."""
    content: str
    """The text to give back to the model."""
    is_error: bool
    """The model's call was wrong, and `content` tells it why."""


class Instructions(TypedDict):
    """One version of what a tenant tells all of its agents."""
    text: str
    """Empty if there are none."""
    version: int
    """0 until they are first set."""
    actor: NotRequired[str | None]
    """Who set this version."""
    at: NotRequired[str | None]
    """When this version was set."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Erased(TypedDict):
    """What an erasure destroyed, and the proof of it."""
    erased: int
    """How many items were destroyed, or in a dry run would be."""
    receipt: Receipt
    """Signed, and safe to keep: it holds no content. A dry run's has the counts, and no signature."""
    results: NotRequired[list[Hit]]
    """In a dry run, the first thousand facts, messages, notes and documents that would go."""
    changes: NotRequired[list[Change]]
    """The flags that were raised for gated facts, which are not erased until an approver accepts."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class WithheldText(TypedDict):
    """A text that is kept, and not served."""
    id: str
    """What `release` and `erase` take."""
    kind: Kind
    """A message, a note, an artifact, a decision, or a chunk of a document."""
    text: str
    """Its words, without what was redacted."""


class WithheldTextPage(TypedDict):
    """One part of a list."""
    results: list[WithheldText]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Released(TypedDict):
    """What was released."""
    released: int
    """How many of the items had been withheld."""


class ImportUndone(TypedDict):
    """What taking an import back did."""
    erased: int
    """How many items were destroyed."""
    changes: list[Change]
    """The facts that are current again, and the flags raised for gated ones."""


class Decision(TypedDict):
    """An action on record, with what was known when it was taken."""
    id: str
    """What `decisions` and `erase` take."""
    action: str
    """What was done, in the caller's words."""
    facts: list[Fact]
    """As they stood then."""
    erased: int
    """How many of its facts have been erased since."""
    metadata: dict[str, Any]
    """The JSON that the caller kept with it."""
    project: NotRequired[str | None]
    """The project that it is labelled with. With none, every project sees it."""
    actor: str
    """The caller who recorded it."""
    at: str
    """When it was recorded."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class DecisionPage(TypedDict):
    """One part of a list."""
    results: list[Decision]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


Fate: TypeAlias = Literal["current", "outdated", "erased", "hidden"]
"""What has become of an item."""


class Found(TypedDict):
    """What an id leads to."""
    id: str
    """The id that was looked up."""
    kind: Kind
    """What sort of item it is, or was."""
    fate: Fate
    """What has become of it since."""
    item: NotRequired[Hit | None]
    """A fact, a message, a note or a passage, as `recall` would give it. Other kinds have no words to show."""
    version: NotRequired[str | None]
    """Of a passage, its document's version, which `document` takes."""


class Basis(TypedDict):
    """What one reply was based on."""
    at: str
    """When the reply was given."""
    results: list[Found]
    """What its prompt held."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class AuditItem(TypedDict):
    """An item as a write left it."""
    id: str
    """Give it to `audit` for all of the item's events."""
    version: int
    """Goes up with each write to the item."""
    kind: Kind
    """What sort of thing was written."""
    state: State
    """As it was then, whatever has happened since."""


class AuditEvent(TypedDict):
    """One write."""
    seq: int
    """Its number in the space's log, from 1."""
    at: str
    """When it was committed."""
    op: str
    """The operation that made it, such as `remember`."""
    actor: NotRequired[str | None]
    """Null if the name has been erased."""
    items: list[AuditItem]
    """What it wrote or erased, without the content."""


class AuditEventPage(TypedDict):
    """One part of a list."""
    results: list[AuditEvent]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class FeedEvent(TypedDict):
    """One write to one space."""
    space: NotRequired[SpaceName | None]
    """Null if the space has been erased."""
    seq: int
    """Its number in the space's log, from 1."""
    at: str
    """When it was committed."""
    op: str
    """The operation that made it, such as `remember`."""
    actor: NotRequired[str | None]
    """Null if the name has been erased."""
    items: list[AuditItem]
    """What it wrote or erased, without the content."""
    facts: NotRequired[list[Fact]]
    """The facts and flags that it wrote, as they stand now."""


class Feed(TypedDict):
    """The next changes."""
    results: list[FeedEvent]
    """Oldest first."""
    cursor: str
    """Keep it, and pass it to the next call."""
    more: bool
    """There may be more already."""


class Problem(TypedDict):
    """Something that `verify` found wrong."""
    space: NotRequired[str | None]
    """The space's id, unless the problem is not one space's."""
    name: NotRequired[SpaceName | None]
    """The space's names, if they can be read."""
    item: NotRequired[str | None]
    """The item at fault, if it is one item."""
    message: str
    """What is wrong. It quotes no content."""


class Verified(TypedDict):
    """Whether the store is what its logs say."""
    ok: bool
    """No problem was found."""
    problems: list[Problem]
    """The first thousand things that are wrong."""
    anchored: bool
    """Whether the logs were checked against a checkpoint."""
    spaces: int
    """How many spaces, events and items were checked."""
    events: int
    """How many events their logs hold."""
    items: int
    """How many items with content were checked."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


Concern: TypeAlias = Literal["missing", "not_current", "flagged", "disabled", "too_old", "just_changed", "queued"]
"""Why a fact is not safe to act on."""


class Checked(TypedDict):
    """Whether to act on a fact, with the evidence."""
    safe: bool
    """True only if `reasons` is empty."""
    reasons: list[Concern]
    """Each thing that speaks against acting."""
    facts: list[Fact]
    """The facts that were checked. A disabled one is not shown."""
    flags: list[Fact]
    """The flags that challenge them."""


class CreatedAccessKey(TypedDict):
    """A new access key, with the only copy of its secret."""
    key: str
    """The bearer token. It is not stored, and cannot be shown again."""
    id: str
    """What `revoke_access_key` takes."""
    tenant: str
    """The one tenant that it reaches."""
    user: NotRequired[str | None]
    """The one user that it reaches."""
    actor: str
    """The name that the log records for its calls."""
    role: Role
    """What it may do."""
    groups: list[str]
    """The groups through which it may read documents."""
    created_at: str
    """When it was issued."""
    expires_at: NotRequired[str | None]
    """When it stops letting anyone in."""
    revoked: bool
    """It no longer lets anyone in."""


class AccessKey(TypedDict):
    """An access key, without its secret."""
    id: str
    """What `revoke_access_key` takes."""
    tenant: str
    """The one tenant that it reaches."""
    user: NotRequired[str | None]
    """The one user that it reaches."""
    actor: str
    """The name that the log records for its calls."""
    role: Role
    """What it may do."""
    groups: list[str]
    """The groups through which it may read documents."""
    created_at: str
    """When it was issued."""
    expires_at: NotRequired[str | None]
    """When it stops letting anyone in."""
    revoked: bool
    """It no longer lets anyone in."""


class AccessKeyPage(TypedDict):
    """One part of a list."""
    results: list[AccessKey]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class SpaceInfo(TypedDict):
    """One space, and how much it holds."""
    id: str
    """What `chain` takes, and what checkpoints and receipts call it."""
    tenant: str
    """The organisation or application that it belongs to."""
    kind: SpaceKind
    """Whether it is a user's or the tenant's own."""
    user: NotRequired[str | None]
    """Whose it is. The tenant's own spaces have none."""
    agent: NotRequired[str | None]
    """The agent, if it is one agent's memory apart from the user's."""
    run: NotRequired[str | None]
    """The run, if it is one run's memory apart from the user's."""
    team: NotRequired[str | None]
    """The team, if it is a team's."""
    internal: NotRequired[bool]
    """It holds what staff keep beside the space of the same names."""
    facts: int
    """Active and scheduled facts."""
    flags: int
    """Proposals that wait for `resolve`."""
    history: int
    """Facts that are no longer current."""
    sessions: int
    """Conversations, however many messages each has."""
    messages: int
    """Turns and remembered texts that can be recalled."""
    queued: int
    """Messages whose facts have not been drawn yet."""
    notes: int
    """Notes that have not been forgotten, rolled up or moved into history."""
    documents: int
    """Documents, without their earlier versions."""
    decisions: int
    """Actions that `decide` recorded."""
    events: int
    """How many writes its log records."""
    updated_at: str
    """When it was last written."""


class SpaceInfoPage(TypedDict):
    """One part of a list."""
    results: list[SpaceInfo]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class Stats(TypedDict):
    """Totals over the spaces that the call covers."""
    spaces: int
    """The spaces that `spaces` lists."""
    facts: int
    """Active and scheduled facts."""
    flags: int
    """Proposals that wait for `resolve`."""
    history: int
    """Facts that are no longer current."""
    sessions: int
    """Conversations, however many messages each has."""
    messages: int
    """Turns and remembered texts that can be recalled."""
    queued: int
    """Messages whose facts have not been drawn yet."""
    notes: int
    """Notes that have not been forgotten, rolled up or moved into history."""
    documents: int
    """Documents, without their earlier versions."""
    decisions: int
    """Actions that `decide` recorded."""
    events: int
    """How many writes their logs record. With no user, that includes the tenant's control log."""


class DeskSession(TypedDict):
    """A session, and whose it is."""
    space: SpaceName
    """What `messages` and `handover` must name."""
    id: str
    """The name that it was given."""
    project: NotRequired[str | None]
    """The project that it is labelled with. With none, every project sees it."""
    messages: int
    """How many it holds."""
    created_at: str
    """When it was opened, or its earliest message was said."""
    updated_at: str
    """When its latest message was said, or its state was set."""


class DeskSessionPage(TypedDict):
    """One part of a list."""
    results: list[DeskSession]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class DeskHit(TypedDict):
    """An item, and whose it is."""
    space: SpaceName
    """What `erase` and `forget` must name."""
    item: Hit
    """The whole item, or a document's passage."""


class DeskHitPage(TypedDict):
    """One part of a list."""
    results: list[DeskHit]
    """In the order that the operation states."""
    cursor: NotRequired[str | None]
    """Present when there is more: pass it back for the next page."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""


class PolicyVersion(TypedDict):
    """One version of the tenant's policy."""
    policy: Policy
    """The whole of it, as `set_policy` takes it."""
    version: int
    """0 until a policy is set."""


class Kept(TypedDict):
    """One thing that is held."""
    at: str
    """Since when it has held, or when it was said or filed."""
    label: str
    """Its speaker, its document's name, its category, or what has become of it."""
    text: str
    """Its words."""


class TakenOut(TypedDict):
    """A user's memory, for them to read."""
    facts: list[Kept]
    """What is held to be true now."""
    other_facts: list[Kept]
    """What was true earlier, or is only planned or proposed."""
    notes: list[Kept]
    """Their notes."""
    documents: list[Kept]
    """Their own documents, each whole."""
    conversations: dict[str, list[Kept]]
    """What they and the assistant said, by session. Texts given to `remember` are under the empty name."""
    markdown: NotRequired[str | None]
    """All of that as one document, if it was asked for."""


class Restored(TypedDict):
    """What became of the spaces in a page of an export."""
    restored: int
    """How many spaces were written."""
    already_restored: int
    """How many an earlier restore had already brought in."""
    notices: NotRequired[list[str]]
    """What the caller should know, such as anything that was skipped or put off."""
