//! What can be said of an erasure afterwards?
//!
//! How many items went, how far the erasure reached, and where copies may remain. The store signs
//! that, and it holds no content, so it can be kept after the content has gone.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::model::{Id, Result, Time};

/// How far an erasure went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reached {
    /// The items are out of the database.
    #[default]
    Removed,
    /// They are also out of the SQLite file's bytes and its log.
    Scrubbed,
}

/// What an erasure reached. It holds no content.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Receipt {
    /// When it was signed, after the erasure.
    pub at: Time,
    /// How many items were destroyed.
    pub erased: u64,
    /// The items that stay, with the erased words taken out.
    pub redacted: u64,
    /// Whether the file's bytes were rewritten too.
    pub reached: Reached,
    /// Where copies may remain.
    pub not_reached: Vec<String>,
    /// Items that may still tell what was erased. The texts among them are withheld until somebody releases them.
    pub review: Vec<Id>,
    /// The log's event for each space that was changed, as `space:event`.
    pub events: Vec<String>,
    /// The store's Ed25519 key, in hex. An auditor uses their own copy.
    pub public_key: String,
    /// Ed25519, over "stillso 1 receipt" and then the fields above, in order, as a compact JSON array.
    pub signature: String,
}

impl Receipt {
    fn signed_bytes(&self) -> Vec<u8> {
        // A fixed list, so that a field added later leaves earlier receipts valid.
        let Self {
            at,
            erased,
            redacted,
            reached,
            not_reached,
            review,
            events,
            public_key,
            ..
        } = self;
        let fields = serde_json::json!([
            at,
            erased,
            redacted,
            reached,
            not_reached,
            review,
            events,
            public_key
        ]);
        format!("stillso 1 receipt{fields}").into()
    }

    /// Whether the store with this public key signed it as it stands.
    pub fn is_signed_by(&self, public_key: &str) -> bool {
        crate::vault::signed_by(public_key, &self.signed_bytes(), &self.signature)
    }

    /// Clears the caches, scrubs the file, and signs.
    pub(super) fn seal(mut self, call: &Call, scrub: Option<bool>) -> Result<Self> {
        let (ledger, backend) = (call.ledger(), &call.ledger().store.backend);
        call.engine.attribute_states.clear();
        call.engine.lexicon.clear();
        // The erasure has been committed, so a scrub that fails is reported in the receipt and not as an error.
        let scrubbed = scrub != Some(false) && backend.scrub().unwrap_or(false);
        self.reached = if scrubbed {
            Reached::Scrubbed
        } else {
            Reached::Removed
        };
        self.not_reached.extend([
            "backups and exports made earlier".into(),
            "what was sent to a provider or a client".into(),
        ]);
        self.not_reached
            .push(match (scrubbed, backend.is_postgres()) {
                (true, _) => "the disk's freed blocks and the file system's snapshots".into(),
                (_, true) => {
                    "PostgreSQL's WAL, its replicas, and dead rows until they are vacuumed".into()
                }
                _ => {
                    "free pages of the SQLite file and its log, until an erasure scrubs them".into()
                }
            });
        (self.at, self.public_key) = (ledger.clock.now(), ledger.vault.public_key());
        Ok(Self {
            signature: hex::encode(ledger.vault.sign(&self.signed_bytes())),
            ..self
        })
    }
}
