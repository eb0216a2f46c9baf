//! How does an import, which counts replies as JSON, have the queue read?
//!
//! Through the host's [`worker::drain`]. This only translates.

use serde_json::{Value, json};
use stillso::{Caller, Engine, Result};
use stillso_host::worker::{self, Failed};

/// Reads the queue of the space that `request` names. `each` gets each reply.
pub(crate) fn drain(
    engine: &Engine,
    caller: &Caller,
    request: Value,
    mut each: impl FnMut(&Value),
) -> Result<()> {
    let failed = if request["retry"] == true {
        Failed::Retry
    } else {
        Failed::Wait
    };
    worker::drain(
        engine,
        caller,
        &worker::space_of(&request),
        failed,
        |reply| each(&json!(reply)),
    )
}
