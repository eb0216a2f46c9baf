//! How do people's files become text and records?
//!
//! Nothing here touches the engine. A file gives the result of its clean twin however it was saved, or an
//! error that names the cause and quotes none of its content.

mod contained;
mod document;
mod html;
pub mod import;
mod markdown;
mod office;
mod pdf;
pub mod rules_file;
mod text;
mod walk;

pub use document::{Listing, documents, read_document, read_text};
pub use text::decode;

/// What a file says.
#[derive(Debug)]
pub struct Text {
    pub text: String,
    /// What of it was left out, or may have been misread.
    pub notices: Vec<String>,
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self {
            text,
            notices: Vec::new(),
        }
    }
}

/// Says which file an error is about.
fn about(name: impl std::fmt::Display, mut error: stillso::Error) -> stillso::Error {
    error.message = format!("{name}: {}", error.message);
    error
}

fn too_large(message: String, hint: &str) -> stillso::Error {
    stillso::Error::new(stillso::ErrorCode::TooLarge, message, hint)
}

fn oversized_text() -> stillso::Error {
    let limit = stillso::limits::DOCUMENT >> 20;
    too_large(
        format!("its text is over the limit of {limit} MiB"),
        "Split it.",
    )
}

/// A failure to read, for a caller that adds the file's name.
fn unreadable(cause: impl std::fmt::Display) -> stillso::Error {
    let hint = "Check the path, its permissions, and that the file was copied whole.";
    stillso::Error::new(stillso::ErrorCode::Io, cause.to_string(), hint)
}
