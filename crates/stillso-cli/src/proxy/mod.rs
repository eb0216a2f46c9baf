//! How does any OpenAI client get a memory?
//!
//! A request's messages are matched to a session, replaced by that session's context and sent on. The turn is
//! recorded once the provider has answered, and its facts are drawn later. Only operations of the table are used.

mod align;
pub(crate) mod chat;
mod reply;
mod routes;
mod turn;
mod upstream;

pub(crate) use routes::routes;
pub(crate) use upstream::Upstream;
