//! What can be asked of the engine?
//!
//! Each operation is a request type with a `run` method, and a row in the [table](OPERATIONS). Operations
//! own the transactions: the modules below them read and decide, and never commit.

mod call;
mod dispatch;
pub(crate) mod engine;
mod page;
mod table;

mod access_keys;
mod audit;
mod decide;
mod directory;
mod export;
mod policy;
mod remember;
mod restore;
mod rotate;
mod verify;

pub use crate::ledger::chain::{Chain, SignedHead};
pub use crate::ledger::{ExportedItem, ExportedSpace, Problem};
pub(crate) use call::{Call, View};
use engine::Engine;
pub use page::Page;
pub(crate) use page::Pager;
pub use table::{Effect, OPERATIONS, Operation, OperationInfo, Reach, operation};

pub use access_keys::*;
pub use audit::*;
pub use decide::*;
pub use directory::*;
pub use export::*;
pub use policy::*;
pub use remember::*;
pub use restore::*;
pub use rotate::*;
pub use verify::*;
