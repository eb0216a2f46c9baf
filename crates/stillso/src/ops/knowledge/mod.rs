//! What can be filed as it is?
//!
//! Notes and documents, which are searched and never read into facts.

mod documents;
mod note;

pub use documents::{Document, Documents, Ingest, Ingested, ReadDocument};
pub use note::{Note, Noted, Notes, Rollup, WriteNote};
