//! Has this key sent too much?
//!
//! Each key has a bucket that holds a minute's requests and refills evenly. Only valid keys get one.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const MINUTE: Duration = Duration::from_secs(60);

pub(super) struct Rates {
    /// What one request takes from a bucket. `None` is no limit.
    cost: Option<Duration>,
    /// When each key's bucket will be full again.
    full_at: Mutex<HashMap<blake3::Hash, Instant>>,
}

impl Rates {
    /// 0 is no limit.
    pub fn new(per_minute: u32) -> Self {
        Self {
            cost: MINUTE.checked_div(per_minute),
            full_at: Mutex::default(),
        }
    }

    /// Counts a request, or says how long it should have waited.
    pub fn take(&self, key: blake3::Hash, now: Instant) -> Result<(), Duration> {
        let Some(cost) = self.cost else { return Ok(()) };
        let mut buckets = self.full_at.lock().unwrap_or_else(PoisonError::into_inner);
        if buckets.len() == buckets.capacity() {
            buckets.retain(|_, full_at| *full_at > now);
        }
        let full_at = buckets.entry(key).or_insert(now);
        let owed = full_at.saturating_duration_since(now) + cost;
        if owed > MINUTE {
            return Err(owed - MINUTE);
        }
        *full_at = now + owed;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_empties_and_refills_for_its_key_alone() {
        let (rates, start) = (Rates::new(3), Instant::now());
        let [key, other] = [b"a", b"b"].map(|key| blake3::hash(key));
        let take = |key, seconds| rates.take(key, start + Duration::from_secs(seconds));
        assert_eq!([take(key, 0), take(key, 0), take(key, 0)], [Ok(()); 3]);
        assert_eq!(take(key, 5), Err(Duration::from_secs(15)));
        assert_eq!(take(other, 5), Ok(()));
        assert_eq!(
            [take(key, 20), take(key, 20)],
            [Ok(()), Err(Duration::from_secs(20))]
        );
    }
}
