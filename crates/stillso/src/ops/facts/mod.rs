//! What can be done with facts?
//!
//! State them, list them, put them right and settle their flags. Every change goes through `write/`, and so meets the
//! same reconciler and gates.

mod edit;
mod forget;
mod keyed;
mod list;
mod merge;
mod refile;
mod remember;
mod reread;
mod review;
mod share;

pub use edit::{Changed, Disable, Edit, Enable, Settings, SpaceSettings, Undo};
pub use forget::{Forget, Forgotten};
pub use keyed::{Delete, Get, Got, Keys, Put};
pub use list::{Direction, Facts, History, Link, Links, Related};
pub use merge::Merge;
pub use refile::Alias;
pub use remember::{NewFact, Remember, Remembered};
pub use reread::Reread;
pub use review::{Pending, PendingFlag, Resolve};
pub use share::Share;
