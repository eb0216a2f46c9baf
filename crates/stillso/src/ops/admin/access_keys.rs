//! Who holds this key, and what may they reach?
//!
//! A key names its tenant's control space, which keeps only a hash of the secret. Nothing is cached, so a
//! key that is revoked through one server is refused by all.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::engine::Engine;
use crate::model::{
    Caller, Error, ErrorCode, Id, Item, KeyRecord, Kind, Result, Role, SpaceId, SpaceKind, State,
    Time, limits,
};
use crate::ops::erase::list_key;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::store::Scan;
use crate::vault::random;

/// The most groups of one key. They are read each time that it is used.
const MOST_GROUPS: usize = 256;
/// The random bytes of a key's secret: too many to guess.
const SECRET_BYTES: usize = 32;
/// The hex digits of a token's two parts: its control space's id, and its secret.
const TOKEN_DIGITS: (usize, usize) = (2 * size_of::<SpaceId>(), 2 * SECRET_BYTES);

/// Make an access key for the tenant. With `user`, it reaches only that user. Its secret is shown once.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CreateAccessKey {
    /// What the key may do.
    pub role: Role,
    /// The name that the log records for it. The default is made from the key's id.
    pub actor: Option<String>,
    /// The groups that documents' access lists may name.
    #[serde(default)]
    pub groups: Vec<String>,
    /// When it stops letting anyone in.
    pub expires_at: Option<Time>,
}

/// An access key, without its secret.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AccessKey {
    /// What `revoke_access_key` takes.
    pub id: Id,
    /// The one tenant that it reaches.
    pub tenant: String,
    /// The one user that it reaches.
    pub user: Option<String>,
    /// The name that the log records for its calls.
    pub actor: String,
    /// What it may do.
    pub role: Role,
    /// The groups through which it may read documents.
    pub groups: Vec<String>,
    /// When it was issued.
    pub created_at: Time,
    /// When it stops letting anyone in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// It no longer lets anyone in.
    pub revoked: bool,
}

/// A new access key, with the only copy of its secret.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CreatedAccessKey {
    /// The bearer token. It is not stored, and cannot be shown again.
    pub key: String,
    /// What `access_keys` will show of it.
    #[serde(flatten)]
    pub info: AccessKey,
}

/// List the tenant's access keys, revoked ones too. With `user`, only those bound to that user.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AccessKeys {
    /// The most results to give.
    pub limit: Option<usize>,
    /// The `cursor` of the page before.
    pub cursor: Option<Id>,
}

/// Revoke an access key, at once and on every server.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RevokeAccessKey {
    /// The key's id, from `create_access_key` or `access_keys`.
    pub id: Id,
}

impl AccessKey {
    fn new(id: Id, call: &Call, key: KeyRecord, revoked: bool) -> Self {
        let KeyRecord {
            digest: _,
            actor,
            role,
            user,
            groups,
            created_at,
            expires_at,
        } = key;
        Self {
            id,
            tenant: call.name.tenant.clone(),
            user,
            actor,
            role,
            groups,
            created_at,
            expires_at,
            revoked,
        }
    }
}

/// The secret is 256 random bits, so a fast hash is enough.
fn digest(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_hex().to_string()
}

impl CreateAccessKey {
    /// A key with this role, in no group. The scope gives its tenant and user.
    pub fn new(role: Role) -> Self {
        Self {
            role,
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<CreatedAccessKey> {
        limits::optional_name("`actor`", &self.actor)?;
        limits::within("`groups`", self.groups.len(), MOST_GROUPS)?;
        self.groups
            .iter()
            .try_for_each(|group| limits::name("a group", group))?;
        if self
            .expires_at
            .is_some_and(|end| end <= call.ledger().clock.now())
        {
            return Err(Error::invalid(
                "`expires_at` has passed",
                "Give a time to come.",
            ));
        }
        let secret = hex::encode(random::<SECRET_BYTES>()?);
        call.commits.write(|draft| {
            let mut key = draft.item(KeyRecord {
                digest: digest(&secret),
                actor: String::new(),
                role: self.role,
                user: call.scope.user.clone(),
                groups: self.groups.clone(),
                created_at: draft.at,
                expires_at: self.expires_at,
            });
            let id = draft.space.id(key.number);
            key.actor = self.actor.clone().unwrap_or_else(|| format!("key-{id}"));
            let info = AccessKey::new(id, call, key.record.clone(), false);
            draft.put(key)?;
            Ok(CreatedAccessKey {
                key: format!("sso_{:016x}_{secret}", id.space),
                info,
            })
        })
    }
}

impl AccessKeys {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<AccessKey>> {
        let control = call.control()?;
        let mut pager = Pager::new(self.limit, self.cursor)?;
        pager.fill(&control, Scan::kept(), |key: Item<KeyRecord>| {
            let wanted = call.scope.user.is_none() || key.user == call.scope.user;
            Ok(wanted.then(|| {
                AccessKey::new(
                    control.id(key.number),
                    call,
                    key.record,
                    !key.state.is_live(),
                )
            }))
        })?;
        Ok(pager.finish(call.notices.all()))
    }
}

impl RevokeAccessKey {
    /// Revokes the key whose [`AccessKey::id`] this is.
    pub fn new(id: Id) -> Self {
        Self { id }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<AccessKey> {
        let revoked = call.commits.answer(|draft| {
            let found = draft
                .space
                .raw(self.id)?
                .filter(|raw| raw.kind == Kind::Key);
            let key = found
                .ok_or_else(|| Error::not_found("key"))?
                .typed::<KeyRecord>()?;
            let info = AccessKey::new(self.id, call, key.record.clone(), true);
            if key.state.is_live() {
                draft.put_as(State::Retracted, key)?;
            }
            Ok(info)
        })?;
        list_key(call, self.id.number).map(|()| revoked)
    }
}

impl Engine {
    /// The caller whose access key is `token`. One that is missing, wrong or revoked is `unauthorized`.
    pub fn authenticate(&self, token: &str) -> Result<Caller> {
        let refused = || {
            let hint = "Send `Authorization: Bearer KEY`. `stillso key create` makes a key.";
            Error::new(
                ErrorCode::Unauthorized,
                "the access key is missing, wrong or revoked",
                hint,
            )
        };
        let parts = token
            .strip_prefix("sso_")
            .and_then(|rest| rest.split_once('_'));
        let (space, secret) = parts
            .filter(|parts| (parts.0.len(), parts.1.len()) == TOKEN_DIGITS)
            .ok_or_else(refused)?;
        let space = SpaceId::from_str_radix(space, 16).map_err(|_| refused())?;
        let find = || {
            let control = self
                .ledger
                .space_by_id(space)?
                .filter(|space| space.name().kind == SpaceKind::Control);
            let control = control.ok_or_else(refused)?;
            let key = control
                .at::<KeyRecord>(&KeyRecord::with_digest(&digest(secret)))?
                .ok_or_else(refused)?;
            if key.expires_at.is_some_and(|end| end <= control.now) {
                return Err(Error::new(
                    ErrorCode::Unauthorized,
                    "the access key has expired",
                    "Ask an admin for a new one.",
                ));
            }
            let KeyRecord {
                actor,
                role,
                user,
                groups,
                ..
            } = key.record;
            Ok(Caller {
                actor,
                role,
                tenant: Some(control.name().tenant.clone()),
                user,
                groups,
                is_model: false,
            })
        };
        // A rotation may reseal the key between the two reads.
        find().or_else(|error: Error| if error.is_stale() { find() } else { Err(error) })
    }
}
