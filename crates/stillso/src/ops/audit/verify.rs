//! Is the store what its logs say, and are the logs all there?
//!
//! A log that was rolled back whole, or a space that was dropped whole, leaves nothing wrong inside the
//! store. Only a checkpoint that was kept outside it can show those.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::chain::{SignedHead, space_text};
use crate::ledger::{Inspection, Problem};
use crate::model::{Error, ErrorCode, Head, Result, SpaceId, Time};
use crate::ops::admin::covered;
use crate::store::Spaces;
use crate::vault::signed_by;

/// Keeps the reply bounded, however damaged the store is. A notice says that there are more.
const MOST_PROBLEMS: usize = 1000;

/// Sign the heads of the user's, the tenant's or all spaces. Keep the result outside the database, for `verify`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TakeCheckpoint {}

/// Where each space's log stood at one time. It holds no content and no name.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Checkpoint {
    /// When it was taken.
    pub at: Time,
    /// `store`, or a keyed hash of the tenant or the user.
    pub covers: String,
    /// One for each space, erased ones included if it covers a tenant or the store.
    pub heads: Vec<SignedHead>,
    /// The store's Ed25519 key, in hex.
    pub public_key: String,
    /// Covers the whole list, so that no head can be taken off it.
    pub signature: String,
}

/// Check the signed logs and the stored rows of the user's, the tenant's or all spaces.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Verify {
    /// An earlier reply of `checkpoint`. With it, a log that was rolled back or dropped is found too.
    pub checkpoint: Option<Checkpoint>,
}

/// Whether the store is what its logs say.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Verified {
    /// No problem was found.
    pub ok: bool,
    /// The first thousand things that are wrong.
    pub problems: Vec<Problem>,
    /// Whether the logs were checked against a checkpoint.
    pub anchored: bool,
    /// How many spaces, events and items were checked.
    pub spaces: u64,
    /// How many events their logs hold.
    pub events: u64,
    /// How many items with content were checked.
    pub items: u64,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

fn coverage(which: &Spaces) -> String {
    which
        .person
        .or(which.tenant)
        .map_or_else(|| "store".into(), hex::encode)
}

impl Checkpoint {
    fn signed_bytes(&self, heads: &[Head]) -> Vec<u8> {
        let mut hasher = blake3::Hasher::new();
        heads.iter().fold(&mut hasher, |hasher, head| {
            hasher.update(&head.signed_bytes())
        });
        let (at, heads) = (self.at.micros().to_be_bytes(), hasher.finalize());
        [
            b"stillso 1 checkpoint",
            &at[..],
            heads.as_bytes(),
            self.covers.as_bytes(),
        ]
        .concat()
    }

    /// Its heads, if that key signed it.
    fn checked(&self, public_key: &str) -> Option<Vec<Head>> {
        let heads = self
            .heads
            .iter()
            .map(|head| head.checked(public_key))
            .collect::<Option<Vec<_>>>()?;
        signed_by(public_key, &self.signed_bytes(&heads), &self.signature).then_some(heads)
    }
}

impl TakeCheckpoint {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Checkpoint> {
        let (ledger, which, mut heads) = (call.ledger(), covered(call), Vec::new());
        let at = ledger.clock.now();
        let covers = coverage(&which);
        let public_key = ledger.vault.public_key();
        let mut checkpoint = Checkpoint {
            at,
            covers,
            public_key,
            ..Checkpoint::default()
        };
        ledger.walk(which, |row| {
            if !ledger
                .vault
                .signed(&row.head.signed_bytes(), &row.signature)
            {
                return Err(Error::damaged(format!(
                    "the head of space {} is not signed",
                    space_text(row.head.space)
                )));
            }
            checkpoint
                .heads
                .push(SignedHead::new(&row.head, &row.signature));
            heads.push(row.head);
            Ok(true)
        })?;
        checkpoint.signature = hex::encode(ledger.vault.sign(&checkpoint.signed_bytes(&heads)));
        Ok(checkpoint)
    }
}

impl Verified {
    fn report(&mut self, call: &Call, problem: Problem) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(problem);
        } else {
            call.notices.add(format!(
                "There are more problems than the {MOST_PROBLEMS} that are listed."
            ));
        }
    }

    fn add(&mut self, call: &Call, found: Inspection) {
        self.spaces += 1;
        self.events = self
            .events
            .saturating_add(found.head.seq.try_into().unwrap_or(0));
        self.items += found.items;
        found
            .problems
            .into_iter()
            .for_each(|problem| self.report(call, problem));
    }

    fn check_spaces(
        &mut self,
        call: &Call,
        which: Spaces,
        mut anchors: BTreeMap<SpaceId, Head>,
    ) -> Result<()> {
        let ledger = call.ledger();
        ledger.walk(which, |row| {
            let anchor = anchors.remove(&row.head.space);
            self.add(call, ledger.inspect(row, anchor, false)?);
            Ok(true)
        })?;
        let mut dropped = if which.tenant.is_none() {
            ledger.store.orphans()?
        } else {
            Vec::new()
        };
        // An erased space is no longer filed under its user, and a damaged one may be filed anywhere.
        for (space, anchor) in anchors {
            match ledger.store.space(space)? {
                Some(row) => self.add(call, ledger.inspect(row, Some(anchor), false)?),
                None if dropped.contains(&space) => {}
                None => dropped.push(space),
            }
        }
        for space in dropped {
            self.report(
                call,
                Problem::of_space(space, "it has been dropped, and left no tombstone"),
            );
        }
        Ok(())
    }
}

impl Verify {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Verified> {
        let (which, mut verified) = (covered(call), Verified::default());
        let problem = |message: &str| Problem {
            message: message.into(),
            ..Problem::default()
        };
        let heads = self
            .checkpoint
            .as_ref()
            .map(|given| (given.checked(&call.ledger().vault.public_key()), given));
        let anchors = match heads {
            Some((Some(_), given)) if given.covers != coverage(&which) || which.is_narrowed() => {
                let hint = "Name the same tenant and user as when the checkpoint was taken, and no agent or run.";
                return Err(Error::invalid(
                    "the checkpoint covers other spaces than this call",
                    hint,
                ));
            }
            Some((Some(heads), _)) => Some(heads),
            Some((None, _)) => {
                verified.report(
                    call,
                    problem("the checkpoint was changed, or is not this store's"),
                );
                None
            }
            None => None,
        };
        verified.anchored = anchors.is_some();
        if !verified.anchored {
            call.notices.add(
                "unanchored: without a checkpoint, a log that was rolled back or dropped whole is not noticed.",
            );
        }
        let anchors = anchors
            .into_iter()
            .flatten()
            .map(|head| (head.space, head))
            .collect();
        match verified.check_spaces(call, which, anchors) {
            Err(error) if error.code == ErrorCode::Damaged => {
                verified.report(
                    call,
                    problem(&format!("the directory cannot be read to its end: {error}")),
                );
            }
            result => result?,
        }
        Ok(Verified {
            ok: verified.problems.is_empty(),
            notices: call.notices.all(),
            ..verified
        })
    }
}
