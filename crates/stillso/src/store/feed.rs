//! In which order did many spaces change?
//!
//! No write knows, since each takes only its own space's turn, and clocks cannot say which commit landed first. So the
//! readers of the feed settle it. One at a time, each notes the spaces whose heads have moved since they were last
//! noted, as one batch with a higher number than any before. A write pays nothing for this, and none can be missed.

use super::commit::{keeping, statement};
use super::read::Select;
use super::{Spaces, Store};
use crate::model::{Result, SpaceId, Time};

/// Some events of one space, and their place in the feed.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub batch: i64,
    pub space: SpaceId,
    /// Its events are those after the first of these, up to the second.
    pub after: i64,
    pub last: i64,
}

const TABLE: &str = "CREATE TABLE IF NOT EXISTS stillso_feed (
    batch BIGINT NOT NULL, space BIGINT NOT NULL, since BIGINT NOT NULL, upto BIGINT NOT NULL, PRIMARY KEY (batch, space))";
const INDEX: &str = "CREATE INDEX IF NOT EXISTS stillso_feed_space ON stillso_feed (space, upto)";

/// A batch's number is also no less than the time, so cursors still lead on after a backup has been put back.
macro_rules! noting {
    ($whose:literal) => {
        concat!(
            "INSERT INTO stillso_feed
            SELECT (SELECT CASE WHEN max(batch) >= $1 THEN max(batch) + 1 ELSE $1 END FROM stillso_feed), id, since, seq
            FROM (
                SELECT id, seq, coalesce((SELECT max(upto) FROM stillso_feed WHERE space = id), 0) AS since
                FROM stillso_spaces WHERE ", $whose, " = $2
            ) AS heads WHERE seq > since"
        )
    };
}

impl Store {
    /// Notes what is new of a tenant, or of one person. Gives the number of the newest batch.
    pub fn note_changes(&self, which: &Spaces, now: Time) -> Result<i64> {
        let note = match which.person {
            Some(_) => statement(
                noting!("person"),
                [now.micros().into(), which.person.into()],
            ),
            None => statement(
                noting!("tenant"),
                [now.micros().into(), which.tenant.into()],
            ),
        };
        let turn = keeping("feed", Vec::new());
        self.backend
            .transact(vec![turn, statement(TABLE, []), statement(INDEX, []), note])?;
        let newest = Select::new(
            "SELECT coalesce(max(batch), 0) FROM stillso_feed",
            "batch >",
            0,
        );
        Ok(self
            .all(&newest, |mut cells| cells.int())?
            .pop()
            .unwrap_or(0))
    }

    /// Up to `limit` stretches, from that of this batch and space on.
    pub fn stretches(
        &self,
        which: &Spaces,
        (batch, space): (i64, SpaceId),
        limit: usize,
    ) -> Result<Vec<Stretch>> {
        let start =
            "SELECT batch, space, since, upto FROM stillso_feed JOIN stillso_spaces ON id = space";
        let mut select = Select::new(start, "batch >=", batch);
        select.and("(batch > $1 OR space >=", Some(space)).sql += ")";
        select
            .and("tenant =", which.tenant.map(Some))
            .and("person =", which.person.map(Some));
        select.order("batch, space", limit);
        self.all(&select, |mut cells| {
            Ok(Stretch {
                batch: cells.int()?,
                space: cells.int()?,
                after: cells.int()?,
                last: cells.int()?,
            })
        })
    }
}
