//! How are tenants and stores run?
//!
//! Keys, policies, exports, rotation and upkeep.

mod access_keys;
mod desk;
mod directory;
mod export;
mod policy;
mod put_back;
mod restore;
mod rotate;
mod takeout;
mod upkeep;

pub use access_keys::{AccessKey, AccessKeys, CreateAccessKey, CreatedAccessKey, RevokeAccessKey};
pub use desk::{DeskHit, DeskSearch, DeskSession, DeskSessions};
pub(super) use directory::covered;
pub use directory::{Counts, GetStats, ListSpaces, SpaceInfo, Stats};
pub use export::{BackedUp, Backup, Export, Exported};
pub use policy::{GetPolicy, PolicyVersion, SetPolicy};
pub use restore::{Restore, Restored};
pub use rotate::{DestroyOldKeys, DestroyedKeys, Rotate, Rotated};
pub use takeout::{Kept, TakenOut, Takeout};
pub use upkeep::{Maintain, Maintained, Reembed, Reembedded};
