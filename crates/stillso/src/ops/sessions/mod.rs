//! What can be done with a conversation?
//!
//! Add its turns, read them back, and keep its state and artifacts.

mod append;
mod artifact;
mod artifact_query;
mod drain;
mod handover;
mod list;
mod state;
mod summaries;

pub use append::{Append, Appended, HistoryMode};
pub use artifact::{
    Artifact, ArtifactIndexed, CreateArtifact, DeleteArtifact, EditArtifact, IndexArtifact,
    RenameArtifact,
};
pub use artifact_query::{
    ArtifactLine, ArtifactLines, ArtifactText, GrepArtifacts, JqArtifact, JqOutputs, ListArtifacts,
    ReadArtifact,
};
pub use drain::Drain;
pub use list::{Message, Messages, Session, Sessions};
pub(super) use state::expect_version;
pub use state::{GetState, SessionState, SetState};
pub use summaries::{Summaries, Summary};

pub use crate::write::queue::Drained;
pub use handover::{HandedOver, Handover, Quoted};
