//! How is a server's room shared among its tenants?
//!
//! A tenant gets another seat only while it holds fewer than are free. So one alone fills half, a second a quarter, and
//! whoever comes next finds a seat at once. A tenant's own requests wait in the order in which they came.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use thread_priority::ThreadPriority;
use tokio::sync::Notify;

/// A tenant that has been heard from within this time may well be about to ask again.
const LATELY: Duration = Duration::from_secs(60);

pub(super) struct Seats {
    total: usize,
    cores: usize,
    room: Mutex<Room>,
    freed: Notify,
}

#[derive(Default)]
struct Room {
    taken: usize,
    parties: HashMap<String, Party>,
}

struct Party {
    held: usize,
    seen: Instant,
    /// Whoever has this is the next of the tenant's requests to sit.
    line: Arc<tokio::sync::Mutex<()>>,
}

/// It is given back when it is dropped.
pub(crate) struct Seat {
    seats: Arc<Seats>,
    tenant: String,
}

impl Room {
    fn party(&mut self, tenant: &str) -> &mut Party {
        if self.parties.len() == self.parties.capacity() {
            self.parties
                .retain(|_, party| party.held > 0 || party.seen.elapsed() < LATELY);
        }
        let new = || Party {
            held: 0,
            seen: Instant::now(),
            line: Arc::default(),
        };
        let party = self.parties.entry(tenant.into()).or_insert_with(new);
        party.seen = Instant::now();
        party
    }
}

impl Seats {
    pub fn new(total: usize) -> Arc<Self> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Arc::new(Self {
            total,
            cores,
            room: Mutex::default(),
            freed: Notify::new(),
        })
    }

    fn room(&self) -> MutexGuard<'_, Room> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn taken(&self) -> usize {
        self.room().taken
    }

    pub fn try_take(self: &Arc<Self>, tenant: &str) -> Option<Seat> {
        let mut room = self.room();
        let free = self.total - room.taken;
        let party = room.party(tenant);
        if party.held >= free {
            return None;
        }
        party.held += 1;
        room.taken += 1;
        Some(Seat {
            seats: self.clone(),
            tenant: tenant.into(),
        })
    }

    pub async fn take(self: &Arc<Self>, tenant: &str) -> Seat {
        let line = self.room().party(tenant).line.clone();
        let _first = line.lock().await;
        loop {
            let freed = self.freed.notified();
            match self.try_take(tenant) {
                Some(seat) => return seat,
                None => freed.await,
            }
        }
    }
}

impl Seat {
    /// Runs work that blocks. A tenant with more under way than there are cores gives way to the others, if there are any.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        if !self.is_crowding() {
            return work();
        }
        // A thread cannot raise its priority again, so this one serves once.
        let humbly = || {
            drop(ThreadPriority::Min.set_for_current());
            work()
        };
        std::thread::scope(|threads| threads.spawn(humbly).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn is_crowding(&self) -> bool {
        let mut room = self.seats.room();
        let is_waiting = |(name, party): (&String, &Party)| {
            *name != self.tenant && party.seen.elapsed() < LATELY
        };
        room.party(&self.tenant).held > self.seats.cores && room.parties.iter().any(is_waiting)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut room = self.seats.room();
        room.party(&self.tenant).held -= 1;
        room.taken -= 1;
        self.seats.freed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::Seats;

    #[test]
    fn no_tenant_takes_the_last_seats() {
        let seats = Seats::new(16);
        let fill = |tenant| std::iter::from_fn(|| seats.try_take(tenant)).collect::<Vec<_>>();
        let held = ["a", "b", "c"].map(fill);
        assert_eq!(held.each_ref().map(Vec::len), [8, 4, 2]);
        assert!(seats.try_take("d").is_some());
        drop(held);
        assert_eq!(seats.taken(), 0);
    }
}
