//! What goes into a prompt, and does it fit?
//!
//! Everything here is pure: `retrieve::prompt` reads the store and offers what it finds, most important first.
//! A prompt never exceeds its budget, and whatever was offered is either in it or counted as left out.

mod block;
mod layout;
mod loops;
mod models;
mod step;
pub(crate) mod summary;
mod tokens;
mod window;

pub use block::MemoryBlock;
pub(crate) use block::{Group, MemoryLine};
pub(crate) use layout::{Draft, Layout};
pub use layout::{LeftOut, MemoryIn, PromptFormat, Section};
pub(crate) use loops::Fixed;
pub use models::ModelLimits;
pub(crate) use step::{Step, Steps};
pub(crate) use tokens::Counter;
pub(crate) use window::Window;
