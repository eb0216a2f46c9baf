//! How does any OpenAI or Anthropic client get a memory?
//!
//! A request's messages are matched to a session, replaced by that session's context and sent on. The turn is
//! recorded once the provider has answered, and its facts are drawn later. Only operations of the table are used.

mod align;
mod api;
pub(crate) mod chat;
mod placing;
mod reply;
mod routes;
mod turn;
mod upstream;

pub(crate) use routes::routes;
pub(crate) use upstream::Upstream;
