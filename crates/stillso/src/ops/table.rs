//! Which operations are there?
//!
//! Each is defined once, here: a name, a request, a reply and the role that it needs. The command line,
//! `pipe`, HTTP, OpenAPI, MCP and the clients are all derived from this table.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::dispatch::{self, Operation, private};
use super::page::Page;
use super::prompt::Table;
use super::{
    AccessKey, AccessKeys, Alias, Answer, Answered, Append, Appended, Artifact, ArtifactIndexed,
    ArtifactLines, ArtifactText, Audit, AuditEvent, AuditTenant, BackedUp, Backup, Basis, Brief,
    Briefed, CallTool, Changed, Changes, Check, Checked, Checkpoint, CreateAccessKey,
    CreateArtifact, CreatedAccessKey, Decide, Decision, Decisions, Delete, DeleteArtifact, DeskHit,
    DeskSearch, DeskSession, DeskSessions, DestroyOldKeys, DestroyedKeys, Disable, Document,
    Documents, Drain, Drained, Edit, EditArtifact, Enable, Erase, EraseTenant, Erased, Export,
    Exported, Facts, Feed, Feedback, Forget, Forgotten, Found, Get, GetChain, GetInstructions,
    GetItem, GetPolicy, GetState, GetStats, Got, GrepArtifacts, HandedOver, Handover, History,
    ImportUndone, IndexArtifact, Ingest, Ingested, Instructions, JqArtifact, JqOutputs, Keys,
    Learn, Links, ListArtifacts, ListSpaces, Maintain, Maintained, Merge, Message, Messages, Note,
    Noted, Notes, Pending, PendingFlag, PolicyVersion, Put, ReadArtifact, ReadDocument, Recall,
    Recalled, Reembed, Reembedded, Related, Release, Released, Remember, Remembered,
    RenameArtifact, Reread, Resolve, Restore, Restored, RevokeAccessKey, Rollup, Rotate, Rotated,
    Session, SessionState, Sessions, SetInstructions, SetPolicy, SetState, Settings, Share,
    SpaceInfo, SpaceSettings, Stats, Summaries, Summary, TakeCheckpoint, TakenOut, Takeout,
    ToolDefinitions, ToolResult, Tools, Undo, UndoImport, Verified, Verify, Why, Withheld,
    WithheldText, WriteNote,
};
use crate::engine::{Call, Effect, Engine, Grain, OperationInfo, Reach};
use crate::ledger::chain::Chain;
use crate::model::{Caller, Error, ErrorCode, Fact, Result, Role, Scope};
use crate::retrieve::prompt::{BuiltContext, Context};

impl Engine {
    /// Runs a typed request in the space that `scope` names.
    pub fn run<O: Operation>(
        &self,
        caller: &Caller,
        scope: &Scope,
        request: &O,
    ) -> Result<O::Reply> {
        request.execute(self, caller, scope)
    }

    /// Runs the operation `name`. `request` holds its fields and those of [`Scope`].
    pub fn call(&self, caller: &Caller, name: &str, request: Value) -> Result<Value> {
        from_json(name)?(self, caller, request)
    }

    /// The time zone of the scope's user.
    #[doc(hidden)]
    pub fn time_zone(&self, caller: &Caller, scope: &Scope) -> Result<TimeZone> {
        Call::new(self, caller, scope, operation(Facts::NAME)?)?.zone()
    }
}

/// The table, as the operations that offer others to a model are given it.
const TABLE: Table = Table {
    find: operation,
    call: Engine::call,
};

fn schema<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12()
        .into_generator()
        .into_root_schema_for::<T>()
        .into()
}

/// The operation with this name.
pub fn operation(name: &str) -> Result<&'static OperationInfo> {
    OPERATIONS
        .iter()
        .find(|info| info.name == name)
        .ok_or_else(unknown)
}

fn unknown() -> Error {
    let names: Vec<_> = OPERATIONS.iter().map(|info| info.name).collect();
    Error::new(
        ErrorCode::UnknownOperation,
        "there is no such operation",
        format!("Use one of: {}.", names.join(", ")),
    )
}

/// `Read` serves memory. `Record` is a read too, of what is kept on record or of a session's working files.
macro_rules! effect {
    (Record) => {
        Effect::Read
    };
    ($effect:ident) => {
        Effect::$effect
    };
}

macro_rules! operations {
    ($($name:literal: $request:ty => $reply:ty, $role:ident, $effect:ident, $reach:ident, $grain:ident $(, $more:expr)?;)*) => {
        /// Every operation.
        pub static OPERATIONS: &[OperationInfo] = &[$(OperationInfo {
            name: $name,
            role: Role::$role,
            effect: effect!($effect),
            serves: matches!(stringify!($effect).as_bytes(), b"Read"),
            grain: Grain::$grain,
            reach: Reach::$reach,
            request: schema::<$request>,
            reply: schema::<$reply>,
        },)*];

        fn from_json(name: &str) -> Result<fn(&Engine, &Caller, Value) -> Result<Value>> {
            match name {
                $($name => Ok(|engine, caller, request| {
                    let (scope, request) = dispatch::typed::<$request>(engine, caller, operation($name)?, request)?;
                    serde_json::to_value(request.execute(engine, caller, &scope)?).map_err(Error::internal)
                }),)*
                _ => Err(unknown()),
            }
        }

        $(impl private::Listed for $request {}

        impl Operation for $request {
            type Reply = $reply;
            const NAME: &'static str = $name;

            fn execute(&self, engine: &Engine, caller: &Caller, scope: &Scope) -> Result<$reply> {
                dispatch::execute(self, operation($name)?, (engine, caller, scope), |request, call| request.run(call $(, $more)?))
            }
        })*
    };
}

operations! {
    // The name: the request => its reply, the least role, the effect, the reach, the grain.

    // Facts
    "remember": Remember => Remembered, Writer, Write, Space, Project;
    "recall": Recall => Recalled, Reader, Read, Space, Project;
    "answer": Answer => Answered, Reader, Read, Space, Project;
    "facts": Facts => Page<Fact>, Reader, Read, Space, Project;
    "history": History => Page<Fact>, Reader, Record, Space, Project;
    "related": Related => Links, Reader, Read, Space, Project;
    "edit": Edit => Changed, Writer, Write, Space, Project;
    "alias": Alias => Changed, Writer, Write, Space, Space;
    "merge": Merge => Changed, Writer, Remove, Space, Whole;
    "forget": Forget => Forgotten, Writer, Remove, Space, Project;
    "disable": Disable => Changed, Writer, Write, Space, Project;
    "enable": Enable => Changed, Writer, Write, Space, Project;
    "undo": Undo => Changed, Writer, Write, Space, Project;
    "reread": Reread => Changed, Writer, Write, Space, Project;
    "share": Share => Changed, Writer, Write, Space, Project;
    "pending": Pending => Page<PendingFlag>, Reader, Record, Spaces, Project;
    "resolve": Resolve => Changed, Writer, Write, Space, Project;
    "settings": Settings => SpaceSettings, Writer, Write, Space, Project;
    "put": Put => Changed, Writer, Write, Space, Project;
    "get": Get => Got, Reader, Read, Space, Project;
    "delete": Delete => Changed, Writer, Remove, Space, Project;
    "keys": Keys => Page<Fact>, Reader, Read, Space, Project;

    // Conversations, notes and documents
    "append": Append => Appended, Writer, Write, Space, Project;
    "messages": Messages => Page<Message>, Reader, Read, Space, Project;
    "sessions": Sessions => Page<Session>, Reader, Read, Space, Project;
    "handover": Handover => HandedOver, Reader, Read, Space, Project;
    "note": WriteNote => Noted, Writer, Write, Space, Project;
    "notes": Notes => Page<Note>, Reader, Read, Space, Project;
    "learn": Learn => Noted, Writer, Write, Space, Project;
    "feedback": Feedback => Noted, Writer, Write, Space, Project;
    "rollup": Rollup => Noted, Writer, Write, Space, Project;
    "ingest": Ingest => Ingested, Writer, Write, Space, Project;
    "documents": Documents => Page<Document>, Reader, Read, Space, Project;
    "document": ReadDocument => Document, Reader, Read, Space, Project;
    "drain": Drain => Drained, Writer, Write, Spaces, Project;
    "reembed": Reembed => Reembedded, Admin, Write, Spaces, Space;
    "maintain": Maintain => Maintained, Admin, Remove, Spaces, Space;

    // Prompts
    "context": Context => BuiltContext, Reader, Read, Space, Project;
    "brief": Brief => Briefed, Reader, Read, Space, Project;
    "summaries": Summaries => Page<Summary>, Reader, Read, Space, Project;
    "state": GetState => SessionState, Reader, Record, Space, Project;
    "set_state": SetState => SessionState, Writer, Write, Space, Project;
    "artifacts": ListArtifacts => Page<Artifact>, Reader, Record, Space, Project;
    "create_artifact": CreateArtifact => Artifact, Writer, Write, Space, Project;
    "read_artifact": ReadArtifact => ArtifactText, Reader, Record, Space, Project;
    "edit_artifact": EditArtifact => Artifact, Writer, Write, Space, Project;
    "rename_artifact": RenameArtifact => Artifact, Writer, Write, Space, Project;
    "delete_artifact": DeleteArtifact => Artifact, Writer, Remove, Space, Project;
    "grep_artifacts": GrepArtifacts => ArtifactLines, Reader, Record, Space, Project;
    "jq_artifact": JqArtifact => JqOutputs, Reader, Record, Space, Project;
    "index_artifact": IndexArtifact => ArtifactIndexed, Writer, Write, Space, Project;
    "tools": Tools => ToolDefinitions, Reader, Record, Spaces, Project, TABLE;
    "call_tool": CallTool => ToolResult, Reader, Remove, Space, Project, TABLE;
    "instructions": GetInstructions => Instructions, Reader, Record, Spaces, Project;
    "set_instructions": SetInstructions => Instructions, Admin, Write, Tenant, Whole;

    // Erasure
    "erase": Erase => Erased, Writer, Remove, Space, Project;
    "withheld": Withheld => Page<WithheldText>, Writer, Record, Space, Project;
    "release": Release => Released, Writer, Write, Space, Project;
    "erase_tenant": EraseTenant => Erased, Admin, Remove, Tenant, Whole;
    "undo_import": UndoImport => ImportUndone, Writer, Remove, Space, Project;

    // The audit trail
    "decide": Decide => Decision, Writer, Write, Space, Project;
    "decisions": Decisions => Page<Decision>, Reader, Record, Space, Project;
    "why": Why => Basis, Reader, Record, Space, Project;
    "item": GetItem => Found, Reader, Record, Space, Project;
    "audit": Audit => Page<AuditEvent>, Reader, Record, Space, Space;
    "changes": Changes => Feed, Reader, Record, Spaces, Space;
    "audit_tenant": AuditTenant => Page<AuditEvent>, Admin, Record, Tenant, Whole;
    "chain": GetChain => Chain, Reader, Record, Spaces, Space;
    "checkpoint": TakeCheckpoint => Checkpoint, Reader, Record, Spaces, Whole;
    "verify": Verify => Verified, Reader, Record, Spaces, Space;
    "check": Check => Checked, Reader, Record, Space, Project;

    // Tenants and stores
    "create_access_key": CreateAccessKey => CreatedAccessKey, Admin, Write, Tenant, Whole;
    "access_keys": AccessKeys => Page<AccessKey>, Admin, Record, Tenant, Whole;
    "revoke_access_key": RevokeAccessKey => AccessKey, Admin, Remove, Tenant, Whole;
    "spaces": ListSpaces => Page<SpaceInfo>, Reader, Record, Spaces, Space;
    "stats": GetStats => Stats, Reader, Record, Spaces, Space;
    "desk_sessions": DeskSessions => Page<DeskSession>, Admin, Record, Tenant, Whole;
    "desk_search": DeskSearch => Page<DeskHit>, Admin, Record, Tenant, Whole;
    "policy": GetPolicy => PolicyVersion, Reader, Record, Spaces, Project;
    "set_policy": SetPolicy => PolicyVersion, Admin, Write, Tenant, Whole;
    "takeout": Takeout => TakenOut, Reader, Record, Space, Project;
    "export": Export => Exported, Reader, Record, Spaces, Project;
    "restore": Restore => Restored, Admin, Write, Tenant, Whole;
    "backup": Backup => BackedUp, Admin, Write, Store, Whole;
    "rotate": Rotate => Rotated, Admin, Write, Store, Whole;
    "destroy_old_keys": DestroyOldKeys => DestroyedKeys, Admin, Remove, Store, Whole;
}
