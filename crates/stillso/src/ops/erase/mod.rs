//! How is something destroyed?
//!
//! By its id, a filter, its session, its import or its owner. Each erasure gives a signed receipt.

mod destroy;
mod listing;
mod receipt;
mod rehearsal;
mod teams;
mod undo_import;
mod withheld;

pub(super) use destroy::approved;
pub use destroy::{Erase, EraseTenant, Erased};
pub(super) use listing::{list_key, make_again};
pub use receipt::{Reached, Receipt};
pub use teams::Contributions;
pub(super) use teams::actor_in;
pub use undo_import::{ImportUndone, UndoImport};
pub use withheld::{Release, Released, Withheld, WithheldText};
