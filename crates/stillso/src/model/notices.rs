//! What should a caller be told, though its call goes on?
//!
//! A failure never looks like an empty result, so whatever is skipped, cut or postponed leaves a notice for the reply.

use parking_lot::Mutex;

/// One call's notices, each once, in the order in which they arose.
#[derive(Default)]
pub(crate) struct Notices(Mutex<Vec<String>>);

impl Notices {
    pub fn add(&self, notice: impl Into<String>) {
        let (mut notices, notice) = (self.0.lock(), notice.into());
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().clone()
    }
}
