//! How does a parser that panics on a strange file fail like any other?
//!
//! It runs inside [`contained`]. Nothing of the panic is printed, since its message may quote the file.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// Runs `work`, and turns a panic into `None`.
pub(super) fn contained<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    thread_local!(static QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !QUIET.get() {
                report(panic);
            }
        }));
    });
    QUIET.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    QUIET.set(false);
    result.ok().flatten()
}
