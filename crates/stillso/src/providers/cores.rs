//! On which threads does work run that wants every core, as the local models do?
//!
//! On one pool for the process. A forked child has none of its parent's threads, and would wait for them for ever, so it
//! starts a pool of its own.

use std::process;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rten::ThreadPool;

pub(crate) fn cores() -> Arc<ThreadPool> {
    static POOLS: Mutex<Vec<(u32, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let (mut pools, id) = (POOLS.lock(), process::id());
    match pools.last().filter(|(owner, _)| *owner == id) {
        Some((_, pool)) => pool.clone(),
        None => {
            // With 0, it has a thread for each core.
            let pool = Arc::new(ThreadPool::with_num_threads(0));
            pools.push((id, pool.clone()));
            pool
        }
    }
}

/// Whether rten's own pool, which is all that it can prepack weights on, is this process's.
pub(super) fn may_prepack() -> bool {
    static FIRST: OnceLock<u32> = OnceLock::new();
    *FIRST.get_or_init(process::id) == process::id()
}
