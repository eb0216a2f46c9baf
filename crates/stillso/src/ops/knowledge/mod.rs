//! What can be filed as it is?
//!
//! Notes and documents, which are searched and never read into facts.

mod documents;
mod lesson;
mod note;

pub use documents::{Document, Documents, Ingest, Ingested, ReadDocument};
pub use lesson::{Feedback, Learn};
pub use note::{Note, Noted, Notes, Rollup, WriteNote};
