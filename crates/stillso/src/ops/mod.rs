//! What can be asked of the engine?
//!
//! Each operation is a request type, a reply type and a row in the [table](OPERATIONS). It checks its request, opens
//! the transaction, and leaves the work to the folders below.

mod dispatch;
mod door;
#[cfg(test)]
mod faults;
mod given;
mod opening;
mod page;
mod parts;
mod table;

mod admin;
mod audit;
mod erase;
mod facts;
mod knowledge;
mod prompt;
mod recall;
mod sessions;

pub use admin::{
    AccessKey, AccessKeys, BackedUp, Backup, Counts, CreateAccessKey, CreatedAccessKey, DeskHit,
    DeskSearch, DeskSession, DeskSessions, DestroyOldKeys, DestroyedKeys, Export, Exported,
    GetPolicy, GetStats, Kept, ListSpaces, Maintain, Maintained, PolicyVersion, Reembed,
    Reembedded, Restore, Restored, RevokeAccessKey, Rotate, Rotated, SetPolicy, SpaceInfo, Stats,
    TakenOut, Takeout,
};
pub use audit::{
    Audit, AuditEvent, AuditItem, AuditTenant, Basis, Changes, Check, Checked, Checkpoint, Concern,
    Decide, Decision, Decisions, Fate, Feed, FeedEvent, Found, GetChain, GetItem, TakeCheckpoint,
    Verified, Verify, Why,
};
pub use dispatch::Operation;
pub use erase::{
    Contributions, Erase, EraseTenant, Erased, ImportUndone, Reached, Receipt, Release, Released,
    UndoImport, Withheld, WithheldText,
};
pub use facts::{
    Alias, Changed, Delete, Direction, Disable, Edit, Enable, Facts, Forget, Forgotten, Get, Got,
    History, Keys, Link, Links, Merge, NewFact, Pending, PendingFlag, Put, Related, Remember,
    Remembered, Reread, Resolve, Settings, Share, SpaceSettings, Undo,
};
pub use knowledge::{
    Document, Documents, Feedback, Ingest, Ingested, Learn, Note, Noted, Notes, ReadDocument,
    Rollup, WriteNote,
};
pub use page::Page;
pub use prompt::{
    Brief, Briefed, CallTool, GetInstructions, Instructions, SetInstructions, Tool,
    ToolDefinitions, ToolResult, Tools,
};
pub use recall::{Answer, Answered, Recall, Recalled};
pub use sessions::{
    Append, Appended, Artifact, ArtifactIndexed, ArtifactLine, ArtifactLines, ArtifactText,
    CreateArtifact, DeleteArtifact, Drain, Drained, EditArtifact, GetState, GrepArtifacts,
    HandedOver, Handover, HistoryMode, IndexArtifact, JqArtifact, JqOutputs, ListArtifacts,
    Message, Messages, Quoted, ReadArtifact, RenameArtifact, Session, SessionState, Sessions,
    SetState, Summaries, Summary,
};
pub use table::{OPERATIONS, operation};

pub use crate::context::{LeftOut, MemoryBlock, MemoryIn, ModelLimits, PromptFormat, Section};
pub use crate::engine::{Effect, Grain, JqRunner, OperationInfo, Reach};
pub use crate::ledger::chain::{Chain, SignedHead};
pub use crate::ledger::{ExportedItem, ExportedSpace, Problem};
pub use crate::lineage::Outdated;
pub use crate::retrieve::prompt::{BuiltContext, Context, CustomSection, PromptKind};
pub use crate::retrieve::{Hit, HitKind};
pub use crate::write::Extraction;
