//! How do typed items become sealed rows and signed events, and come back?
//!
//! A [`Space`] is a view of one space at one head. A [`Draft`] gathers changes on top of it, and commits
//! them as one event if the head has not moved. Nothing above this module touches ciphertext.

mod caches;
pub(crate) mod chain;
mod draft;
mod erasures;
mod inspect;
mod log;
mod part;
mod raw;
mod rotate;
mod space;
mod transfer;
mod view;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use draft::Draft;
pub(crate) use erasures::{Erasure, Erasures};
pub(crate) use inspect::Inspection;
pub use inspect::Problem;
pub(crate) use raw::Raw;
pub(crate) use space::Space;
pub(crate) use transfer::Arrival;
pub use transfer::{ExportedItem, ExportedSpace};
pub(crate) use view::View;

use crate::model::{
    Clock, Error, ErrorCode, Policy, PolicyRecord, Result, SpaceId, SpaceKind, SpaceName, Time,
};
use crate::store::{Location, SpaceRow, Spaces, Store};
use crate::vault::{Keyring, Lookup, Vault, random_id};

/// The stored format that this release writes, and the newest that it reads.
pub(crate) const FORMAT: u64 = 2;

pub(crate) struct Ledger {
    pub store: Store,
    pub vault: Vault,
    pub clock: Arc<dyn Clock>,
}

/// Written when the store is made. Only its format changes.
#[derive(Serialize, Deserialize)]
struct Identity {
    format: u64,
    #[serde(default)]
    store: i64,
    #[serde(default)]
    public_key: String,
}

impl Ledger {
    pub fn open(
        store: Store,
        location: &Location,
        keyring: Option<&Path>,
        clock: Arc<dyn Clock>,
    ) -> Result<Self> {
        // The store is read before the keyring, because whoever makes both makes the keyring first.
        let known = identity(&store)?;
        let path = keyring.filter(|_| *location != Location::Memory);
        let keyring = match (path, location) {
            (_, Location::Memory) => Keyring::generate()?,
            (None, _) => return Err(needs_keyring()),
            (Some(path), _) => match Keyring::read(path)? {
                Some(keyring) => keyring,
                None if known.is_some() => return Err(Keyring::missing(path)),
                None if matches!(location, Location::File(_)) => Keyring::create(path)?,
                None => return Err(needs_keyring()),
            },
        };
        let new = known.is_none();
        let identity = known.map_or_else(|| found(&store, &keyring), Ok)?;
        if identity.public_key != keyring.public_key() {
            return Err(Keyring::missing(path.unwrap_or(Path::new(""))));
        }
        if identity.format < FORMAT {
            upgrade(&store, &identity)?;
        }
        let vault = Vault::new(identity.store, keyring, path.map(Into::into));
        if new {
            // The list only guards `destroy_old_keys`, which cannot change a read-only keyring either.
            drop(vault.list_store());
        }
        let ledger = Self {
            store,
            vault,
            clock,
        };
        if !ledger.finds_its_spaces()? {
            let message = format!(
                "the `lookup` key in {} is not this store's",
                path.unwrap_or(Path::new("")).display()
            );
            return Err(Error::new(
                ErrorCode::WrongKey,
                message,
                "The file is damaged. Put back your copy of it.",
            ));
        }
        Ok(ledger)
    }

    /// With another lookup key, no name would lead to its space, and every memory would seem empty.
    fn finds_its_spaces(&self) -> Result<bool> {
        /// One row may itself be damaged, so a few are tried.
        const TRIED: usize = 3;
        let rows = self.store.spaces(
            Spaces {
                due: Some(Time::MAX),
                ..Spaces::default()
            },
            TRIED,
        )?;
        let is_found = |row: &SpaceRow| {
            let name = self
                .vault
                .unwrap(row.head.space, row.secret.as_ref()?)
                .ok()?
                .name;
            Some(
                row.tenant == self.tenant_hash(&name.tenant)
                    || row.name == Some(self.name_hash(&name)),
            )
        };
        Ok(rows.iter().filter_map(is_found).max().unwrap_or(true))
    }

    pub fn tenant_hash(&self, tenant: &str) -> Lookup {
        self.vault.lookup(&[b"tenant", tenant.as_bytes()])
    }

    pub fn person_hash(&self, tenant: &str, user: &str) -> Lookup {
        self.vault
            .lookup(&[b"user", tenant.as_bytes(), user.as_bytes()])
    }

    /// A tenant's teams. Their spaces are filed as those of one person, so that they are found without opening any other.
    pub fn teams_of(&self, tenant: &str) -> Spaces {
        Spaces {
            tenant: Some(self.tenant_hash(tenant)),
            person: Some(self.vault.lookup(&[b"teams", tenant.as_bytes()])),
            ..Spaces::default()
        }
    }

    /// Stands for an agent's, a run's or a team's name in a choice of [`Spaces`].
    pub fn part_hash(&self, name: &str) -> Lookup {
        self.vault.lookup(&[b"part", name.as_bytes()])
    }

    /// Whether a row is of the agent, the run or the shared space that `which` names. A damaged one may be.
    pub fn is_among(&self, which: &Spaces, row: &SpaceRow) -> bool {
        let fits = |wanted: Option<Lookup>, part: &Option<String>| {
            wanted.is_none() || wanted == part.as_ref().map(|part| self.part_hash(part))
        };
        let is_named = |space: Space| {
            let name = space.name();
            fits(which.agent, &name.agent)
                && fits(which.run, &name.run)
                && fits(which.team, &name.team)
                && (!which.shared || space.is_shared())
        };
        let is_internal = || {
            Space::open(self, row.clone())
                .is_ok_and(|space| space.is_some_and(|it| it.name().internal))
        };
        (which.but.is_none() || which.but != row.person)
            && !(which.without_internal && is_internal())
            && (!which.is_narrowed()
                || Space::open(self, row.clone()).map_or(true, |space| space.is_some_and(is_named)))
    }

    fn name_hash(&self, name: &SpaceName) -> Lookup {
        let whose = name.user.as_ref().or(name.team.as_ref());
        let parts = serde_json::json!([name.tenant, name.kind, whose, name.agent, name.run]);
        let sort: &[u8] = if name.internal { b"internal" } else { b"space" };
        self.vault.lookup(&[sort, parts.to_string().as_bytes()])
    }

    /// The spaces with these names, in one read. One that does not exist yet is empty.
    pub fn spaces<const N: usize>(&self, names: [&SpaceName; N]) -> Result<[Space<'_>; N]> {
        self.spaces_and(names, &[]).map(|(spaces, _)| spaces)
    }

    /// The same, with those of the spaces `more` that exist, in their order.
    pub fn spaces_and<const N: usize>(
        &self,
        names: [&SpaceName; N],
        more: &[SpaceName],
    ) -> Result<([Space<'_>; N], Vec<Space<'_>>)> {
        let hashes: Vec<_> = names
            .into_iter()
            .chain(more)
            .map(|name| self.name_hash(name))
            .collect();
        let rows = self.store.spaces_named(&hashes)?;
        let existing = hashes[N..]
            .iter()
            .filter_map(|hash| rows.iter().find(|row| row.name == Some(*hash)));
        let more = existing
            .filter_map(|row| Space::open(self, row.clone()).transpose())
            .collect::<Result<_>>()?;
        let open = |(name, hash): (&&SpaceName, Lookup)| match rows
            .iter()
            .find(|row| row.name == Some(hash))
        {
            Some(row) => Space::open(self, row.clone())?
                .ok_or_else(|| Error::damaged("a space has lost its keys")),
            None => Space::empty(self, (*name).clone(), random_id()?),
        };
        let spaces = names
            .iter()
            .zip(hashes)
            .map(open)
            .collect::<Result<Vec<_>>>()?;
        let spaces = spaces
            .try_into()
            .map_err(|_| Error::internal("a space went missing"))?;
        Ok((spaces, more))
    }

    pub fn space(&self, name: &SpaceName) -> Result<Space<'_>> {
        self.spaces([name]).map(|[space]| space)
    }

    pub fn policy(&self, tenant: &str) -> Result<Policy> {
        Ok(self
            .space(&SpaceName::of_tenant(tenant, SpaceKind::Control))?
            .single::<PolicyRecord>()?
            .policy)
    }

    pub fn space_by_id(&self, id: SpaceId) -> Result<Option<Space<'_>>> {
        self.store
            .space(id)?
            .map_or(Ok(None), |row| Space::open(self, row))
    }

    /// Visits directory rows a page at a time, so `visit` may write. It returns whether to go on.
    pub fn walk(
        &self,
        mut which: Spaces,
        mut visit: impl FnMut(SpaceRow) -> Result<bool>,
    ) -> Result<()> {
        const PAGE: usize = 256;
        loop {
            let rows = self.store.spaces(which, PAGE)?;
            let next = rows
                .get(PAGE - 1)
                .and_then(|last| last.head.space.checked_add(1));
            for row in rows {
                if self.is_among(&which, &row) && !visit(row)? {
                    return Ok(());
                }
            }
            let Some(from) = next else { return Ok(()) };
            which.from = from;
        }
    }

    /// Like [`Self::walk`], over the spaces that are not erased.
    pub fn walk_spaces(
        &self,
        which: Spaces,
        mut visit: impl FnMut(Space<'_>) -> Result<bool>,
    ) -> Result<()> {
        self.walk(which, |row| {
            Space::open(self, row)?.map_or(Ok(true), &mut visit)
        })
    }
}

fn identity(store: &Store) -> Result<Option<Identity>> {
    let Some(bytes) = store.meta("identity")? else {
        return Ok(None);
    };
    let identity: Identity = serde_json::from_slice(&bytes)
        .map_err(|_| Error::damaged("the store's header is damaged"))?;
    if identity.format > FORMAT {
        let message = format!(
            "the store has format {}, and this release reads up to {FORMAT}",
            identity.format
        );
        return Err(Error::new(
            ErrorCode::NewerFormat,
            message,
            "Upgrade Stillso.",
        ));
    }
    Ok(Some(identity))
}

/// Gives a new store its identity. Of several processes that try at once, one wins and all get its identity.
fn found(store: &Store, keyring: &Keyring) -> Result<Identity> {
    let ours = Identity {
        format: FORMAT,
        store: random_id()?,
        public_key: keyring.public_key(),
    };
    store.hold(
        "identity",
        &serde_json::to_vec(&ours).map_err(Error::internal)?,
        Time::MIN,
        Time::MAX,
    )?;
    identity(store)?.ok_or_else(|| Error::internal("the store's header was not kept"))
}

/// Marks a store as of this format, so that an older release refuses it and cannot drop the fields that it does not
/// know. Every record of an earlier format reads as it is, so this one statement is the whole migration.
fn upgrade(store: &Store, old: &Identity) -> Result<()> {
    let new = Identity {
        format: FORMAT,
        store: old.store,
        public_key: old.public_key.clone(),
    };
    let [old, new] =
        [old, &new].map(|identity| serde_json::to_vec(identity).map_err(Error::internal));
    store.swap("identity", &old?, &new?)?;
    // A newer release may have come first.
    identity(store).map(drop)
}

fn needs_keyring() -> Error {
    let hint =
        "Set STILLSO_KEYRING to a path, run `stillso init`, and give every server that file.";
    Error::new(
        ErrorCode::InvalidConfig,
        "this store needs a keyring, and none is made for it unasked",
        hint,
    )
}
