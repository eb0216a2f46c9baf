//! What can be asked of the engine?
//!
//! Each operation is a request type with a `run` method, and a row in the [table](OPERATIONS). Operations
//! own the transactions: the modules below them read and decide, and never commit.

mod call;
mod dispatch;
pub(crate) mod engine;
#[cfg(test)]
mod faults;
mod page;
mod table;

mod access_keys;
mod answer;
mod append;
mod artifact;
mod artifact_query;
mod audit;
mod check;
mod context;
mod decide;
mod directory;
mod documents;
mod edit;
mod erase;
mod export;
mod facts;
mod facts_writer;
mod forget;
mod hit;
mod instructions;
mod intake;
mod keyed;
mod lineage;
mod note;
mod policy;
mod queue;
mod recall;
mod remember;
mod restore;
mod review;
mod rotate;
mod session_changes;
mod sessions;
mod slots;
mod state;
mod summaries;
mod tools;
mod undo_import;
mod upkeep;
mod verify;

pub use crate::ledger::chain::{Chain, SignedHead};
pub use crate::ledger::{ExportedItem, ExportedSpace, Problem};
pub(crate) use call::{Call, View};
use engine::Engine;
pub use page::Page;
pub(crate) use page::Pager;
pub use table::{Effect, OPERATIONS, Operation, OperationInfo, Reach, operation};

pub use access_keys::*;
pub use answer::*;
pub use append::*;
pub use artifact::*;
pub use artifact_query::*;
pub use audit::*;
pub use check::*;
pub use context::*;
pub use decide::*;
pub use directory::*;
pub use documents::*;
pub use edit::*;
pub use erase::*;
pub use export::*;
pub use facts::*;
pub use forget::*;
pub use hit::*;
pub use instructions::*;
pub use intake::Extraction;
pub use keyed::*;
pub use lineage::Outdated;
pub use note::*;
pub use policy::*;
pub use queue::*;
pub use recall::*;
pub use remember::*;
pub use restore::*;
pub use review::*;
pub use rotate::*;
pub use session_changes::*;
pub use sessions::*;
pub use state::*;
pub use summaries::*;
pub use tools::*;
pub use undo_import::*;
pub use upkeep::*;
pub use verify::*;
