//! How does a reply read to a person?
//!
//! A type of reply that people read often is [`Drawn`] by code of its own, in `replies.rs`. Any other becomes an
//! outline or a table, so a new operation needs no renderer. The result goes to standard output, and whatever
//! qualifies it (notices, unread text, a further page) to standard error.

mod facts;
mod outline;
mod renderer;
mod replies;
mod texts;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use stillso::Result;
use stillso::ops::{
    Alias, Answer, Append, Context, CreateAccessKey, Delete, DeskSearch, Disable, Drain, Edit,
    Enable, Erase, EraseTenant, Facts, Forget, Get, GetChain, History, Keys, Merge, Messages,
    Operation, Pending, Put, Recall, Related, Remember, Reread, Resolve, Share, TakeCheckpoint,
    Takeout, Undo, UndoImport, Why,
};
use stillso_host::terminal;

use crate::app::App;
pub(crate) use renderer::{Renderer, counted};
use replies::Drawing;
pub(crate) use replies::Drawn;

/// Prints a typed reply, as JSON if that was asked for.
pub(crate) fn draw(app: &App, reply: &impl Drawn) -> Result<()> {
    if app.json {
        return terminal::print(json!(reply));
    }
    reply.drawn(&renderer(app)).print()
}

/// Prints the reply of the operation or command `name`, which has come as JSON.
pub(crate) fn show(app: &App, name: &str, reply: &Value) -> Result<()> {
    if app.json {
        return terminal::print(reply);
    }
    let renderer = renderer(app);
    by_type(&renderer, name, reply)
        .unwrap_or_else(|| replies::any(&renderer, reply))
        .print()
}

fn renderer(app: &App) -> Renderer {
    Renderer::new(app.zone())
}

/// The drawing of a reply whose type has its own.
fn by_type(renderer: &Renderer, name: &str, reply: &Value) -> Option<Drawing> {
    fn read<R: Drawn + DeserializeOwned>(renderer: &Renderer, reply: &Value) -> Option<Drawing> {
        Some(R::deserialize(reply).ok()?.drawn(renderer))
    }
    macro_rules! among {
        ($($op:ident),*) => {
            match name {
                $($op::NAME => read::<<$op as Operation>::Reply>(renderer, reply),)*
                Takeout::NAME => Some(replies::document(reply)),
                TakeCheckpoint::NAME | GetChain::NAME => Some(replies::verbatim(reply)),
                _ => None,
            }
        };
    }
    among! {
        Remember, Recall, Alias, Merge, Why, DeskSearch, Forget, Share, Answer, Facts, History, Related, Edit, Disable, Enable, Undo, Reread, Pending,
        Resolve, Put, Get, Delete, Keys, Append, Messages, Drain, Context, Erase, EraseTenant,
        UndoImport, CreateAccessKey
    }
}
