//! Which operations are there?
//!
//! Each is defined once, here: a name, a request, a reply and the role that it needs. The command line,
//! `pipe`, HTTP, OpenAPI, MCP and the clients are all derived from this table.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::dispatch::{self, Operation, private};
use super::page::Page;
use super::prompt::Table;
use super::{
    AccessKey, AccessKeys, Answer, Answered, Append, Appended, Artifact, ArtifactIndexed,
    ArtifactLines, ArtifactText, Audit, AuditEvent, AuditTenant, BackedUp, Backup, CallTool,
    Changed, Check, Checked, Checkpoint, CreateAccessKey, CreateArtifact, CreatedAccessKey, Decide,
    Decision, Decisions, Delete, DeleteArtifact, DestroyOldKeys, DestroyedKeys, Disable, Document,
    Documents, Drain, Drained, Edit, EditArtifact, Enable, Erase, EraseTenant, Erased, Export,
    Exported, Facts, Forget, Forgotten, Get, GetChain, GetInstructions, GetPolicy, GetState,
    GetStats, Got, GrepArtifacts, History, ImportUndone, IndexArtifact, Ingest, Ingested,
    Instructions, JqArtifact, JqOutputs, Keys, Links, ListArtifacts, ListSpaces, Maintain,
    Maintained, Message, Messages, Note, Noted, Notes, Pending, PendingFlag, PolicyVersion, Put,
    ReadArtifact, ReadDocument, Recall, Recalled, Reembed, Reembedded, Related, Remember,
    Remembered, RenameArtifact, Reread, Resolve, Restore, Restored, RevokeAccessKey, Rollup,
    Rotate, Rotated, Session, SessionState, Sessions, SetInstructions, SetPolicy, SetState,
    Settings, SpaceInfo, SpaceSettings, Stats, Summaries, Summary, TakeCheckpoint, ToolDefinitions,
    ToolResult, Tools, Undo, UndoImport, Verified, Verify, WriteNote,
};
use crate::engine::{Effect, Engine, OperationInfo, Reach};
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

macro_rules! operations {
    ($($name:literal: $request:ty => $reply:ty, $role:ident, $effect:ident, $reach:ident $(, $more:expr)?;)*) => {
        /// Every operation.
        pub static OPERATIONS: &[OperationInfo] = &[$(OperationInfo {
            name: $name,
            role: Role::$role,
            effect: Effect::$effect,
            reach: Reach::$reach,
            request: schema::<$request>,
            reply: schema::<$reply>,
        },)*];

        fn from_json(name: &str) -> Result<fn(&Engine, &Caller, Value) -> Result<Value>> {
            match name {
                $($name => Ok(dispatch::from_json::<$request>),)*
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
    // Facts
    "remember": Remember => Remembered, Writer, Write, Space;
    "recall": Recall => Recalled, Reader, Read, Space;
    "answer": Answer => Answered, Reader, Read, Space;
    "facts": Facts => Page<Fact>, Reader, Read, Space;
    "history": History => Page<Fact>, Reader, Read, Space;
    "related": Related => Links, Reader, Read, Space;
    "edit": Edit => Changed, Writer, Write, Space;
    "forget": Forget => Forgotten, Writer, Remove, Space;
    "disable": Disable => Changed, Writer, Write, Space;
    "enable": Enable => Changed, Writer, Write, Space;
    "undo": Undo => Changed, Writer, Write, Space;
    "reread": Reread => Changed, Writer, Write, Space;
    "pending": Pending => Page<PendingFlag>, Reader, Read, Spaces;
    "resolve": Resolve => Changed, Writer, Write, Space;
    "settings": Settings => SpaceSettings, Writer, Write, Space;
    "put": Put => Changed, Writer, Write, Space;
    "get": Get => Got, Reader, Read, Space;
    "delete": Delete => Changed, Writer, Remove, Space;
    "keys": Keys => Page<Fact>, Reader, Read, Space;

    // Conversations, notes and documents
    "append": Append => Appended, Writer, Write, Space;
    "messages": Messages => Page<Message>, Reader, Read, Space;
    "sessions": Sessions => Page<Session>, Reader, Read, Space;
    "note": WriteNote => Noted, Writer, Write, Space;
    "notes": Notes => Page<Note>, Reader, Read, Space;
    "rollup": Rollup => Noted, Writer, Write, Space;
    "ingest": Ingest => Ingested, Writer, Write, Space;
    "documents": Documents => Page<Document>, Reader, Read, Space;
    "document": ReadDocument => Document, Reader, Read, Space;
    "drain": Drain => Drained, Writer, Write, Spaces;
    "reembed": Reembed => Reembedded, Admin, Write, Spaces;
    "maintain": Maintain => Maintained, Admin, Remove, Spaces;

    // Prompts
    "context": Context => BuiltContext, Reader, Read, Space;
    "summaries": Summaries => Page<Summary>, Reader, Read, Space;
    "state": GetState => SessionState, Reader, Read, Space;
    "set_state": SetState => SessionState, Writer, Write, Space;
    "artifacts": ListArtifacts => Page<Artifact>, Reader, Read, Space;
    "create_artifact": CreateArtifact => Artifact, Writer, Write, Space;
    "read_artifact": ReadArtifact => ArtifactText, Reader, Read, Space;
    "edit_artifact": EditArtifact => Artifact, Writer, Write, Space;
    "rename_artifact": RenameArtifact => Artifact, Writer, Write, Space;
    "delete_artifact": DeleteArtifact => Artifact, Writer, Remove, Space;
    "grep_artifacts": GrepArtifacts => ArtifactLines, Reader, Read, Space;
    "jq_artifact": JqArtifact => JqOutputs, Reader, Read, Space;
    "index_artifact": IndexArtifact => ArtifactIndexed, Writer, Write, Space;
    "tools": Tools => ToolDefinitions, Reader, Read, Spaces, TABLE;
    "call_tool": CallTool => ToolResult, Reader, Remove, Space, TABLE;
    "instructions": GetInstructions => Instructions, Reader, Read, Spaces;
    "set_instructions": SetInstructions => Instructions, Admin, Write, Tenant;

    // Erasure
    "erase": Erase => Erased, Writer, Remove, Space;
    "erase_tenant": EraseTenant => Erased, Admin, Remove, Tenant;
    "undo_import": UndoImport => ImportUndone, Writer, Remove, Space;

    // The audit trail
    "decide": Decide => Decision, Writer, Write, Space;
    "decisions": Decisions => Page<Decision>, Reader, Read, Space;
    "audit": Audit => Page<AuditEvent>, Reader, Read, Space;
    "audit_tenant": AuditTenant => Page<AuditEvent>, Admin, Read, Tenant;
    "chain": GetChain => Chain, Reader, Read, Spaces;
    "checkpoint": TakeCheckpoint => Checkpoint, Reader, Read, Spaces;
    "verify": Verify => Verified, Reader, Read, Spaces;
    "check": Check => Checked, Reader, Read, Space;

    // Tenants and stores
    "create_access_key": CreateAccessKey => CreatedAccessKey, Admin, Write, Tenant;
    "access_keys": AccessKeys => Page<AccessKey>, Admin, Read, Tenant;
    "revoke_access_key": RevokeAccessKey => AccessKey, Admin, Remove, Tenant;
    "spaces": ListSpaces => Page<SpaceInfo>, Reader, Read, Spaces;
    "stats": GetStats => Stats, Reader, Read, Spaces;
    "policy": GetPolicy => PolicyVersion, Reader, Read, Spaces;
    "set_policy": SetPolicy => PolicyVersion, Admin, Write, Tenant;
    "export": Export => Exported, Reader, Read, Spaces;
    "restore": Restore => Restored, Admin, Write, Tenant;
    "backup": Backup => BackedUp, Admin, Write, Store;
    "rotate": Rotate => Rotated, Admin, Write, Store;
    "destroy_old_keys": DestroyOldKeys => DestroyedKeys, Admin, Remove, Store;
}
