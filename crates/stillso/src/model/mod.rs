//! What does Stillso talk about?
//!
//! Spaces, and the items in them: facts, messages, notes, documents and what governs them. A
//! `…Record` is an item as it is stored, and so is part of the format. This module depends on no
//! other but `shapes`.

mod category;
mod claim;
mod control;
mod conversation;
mod error;
mod event;
mod fact;
mod id;
mod item;
mod knowledge;
pub mod limits;
mod notices;
mod policy;
mod project;
mod rereading;
mod space;
mod time;
mod view;

pub use category::Category;
pub use claim::{Act, Cardinality};
pub(crate) use claim::{Claim, Clause, Verdict, Wish};
pub(crate) use control::{
    ActorRecord, DecisionRecord, InstructionsRecord, KeyRecord, MarkerRecord, PolicyRecord,
    ReplyRecord, SettingsRecord, Single,
};
pub use conversation::Used;
pub(crate) use conversation::{
    ArtifactRecord, ERASED, Frame, Job, Mention, MessageRecord, REDACTED, Reader, SessionRecord,
    SummaryRecord, Voice,
};
pub use error::{Error, ErrorCode, Result};
pub(crate) use event::{ERASE_SPACE, Entry, Event, Hash, Head};
pub use fact::{Doubt, Ending, Origin, Proposal, Status};
pub(crate) use fact::{FactRecord, Flag, Labels, Slot, Standing, USER, as_text, each_string};
pub use id::Id;
pub(crate) use id::{Number, SpaceId};
pub(crate) use item::{Item, Place, Record, Vector, Vectors, is_default};
pub use item::{Kind, State};
pub use knowledge::{Access, Lesson, Outcome};
pub(crate) use knowledge::{ChunkRecord, DocumentRecord, NoteRecord};
pub(crate) use notices::Notices;
pub use policy::{AttributeRule, Policy, Retention, Sources};
pub(crate) use project::{ProjectNames, branch_label, label_parts};
pub(crate) use rereading::{Rereading, Survey};
pub use space::{Caller, Role, Scope, SpaceKind, SpaceName};
pub use time::{Clock, Time};
pub(crate) use time::{DAY, SystemClock, zone};
pub use view::{Action, Change, Fact};
