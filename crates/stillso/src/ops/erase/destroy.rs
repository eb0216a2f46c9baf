//! How is something destroyed?
//!
//! An erased item's row keeps its number and loses its body. The log, which never held the content, stays
//! whole. Erasing revives nothing: an older value was judged stale once, and stays so.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::{list_items, list_key, list_member, list_spaces};
use super::receipt::Receipt;
use super::rehearsal::{rehearse_items, rehearse_spaces};
use super::teams::{Contributions, erase_copies, part_with};
use crate::engine::Call;
use crate::ledger::{Draft, Space, View};
use crate::lineage::is_content;
use crate::lineage::{Swept, sweep};
use crate::model::{
    ArtifactRecord, Change, ERASED, Error, ErrorCode, Id, Item, KeyRecord, Kind, MessageRecord,
    NoteRecord, Number, Policy, Result, Role, SessionRecord, SpaceKind, SpaceName, State, limits,
};
use crate::ops::given;
use crate::ops::given::check_kinds;
use crate::retrieve::Question;
use crate::retrieve::items::as_hit;
use crate::retrieve::items::{NO_MATCH, matching};
use crate::retrieve::{Hit, HitKind};
use crate::store::{Scan, Spaces, States};

/// How many of the texts that are closest to an erased fact are looked at. Its own turns are among them.
const CLOSEST: usize = 20;
/// The score above which a passage may be a paraphrase. It is only withheld, never erased.
const LIKE: f32 = 0.45;

/// Destroy an item, what a filter picks, a session, or all of a user's memory, with whatever was derived from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Erase {
    /// One item.
    pub id: Option<Id>,
    /// The facts, messages, notes and documents, history included, that meet a SQL-like condition. Those of the user's agents and runs count too.
    pub filter: Option<String>,
    /// What `filter` applies to. By default, all four.
    pub kinds: Option<Vec<HitKind>>,
    /// A session, with its messages, state, artifacts and the facts that only it stated.
    pub session: Option<String>,
    /// The user's whole memory, with that of their agents and runs. Their access keys are revoked.
    pub all: bool,
    /// With `all`, what becomes of what they shared with teams: `erase` (the default), or `hand_over` without their name.
    pub contributions: Option<Contributions>,
    /// With false, a SQLite file is not rewritten, which is quicker but can leave the ciphertext in it.
    pub scrub: Option<bool>,
    /// Erase nothing, and say what would go.
    pub dry_run: bool,
}

/// Destroy every space of the tenant, with its policy and its access keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EraseTenant {
    /// Must be true.
    pub confirm: bool,
    /// With false, a SQLite file is not rewritten.
    pub scrub: Option<bool>,
}

/// What an erasure destroyed, and the proof of it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Erased {
    /// How many items were destroyed, or in a dry run would be.
    pub erased: u64,
    /// Signed, and safe to keep: it holds no content. A dry run's has the counts, and no signature.
    pub receipt: Receipt,
    /// In a dry run, the first thousand facts, messages, notes and documents that would go.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<Hit>,
    /// The flags that were raised for gated facts, which are not erased until an approver accepts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

impl Erase {
    /// Destroys one item, and what was derived from it. The reply holds a signed receipt.
    ///
    /// ```
    /// use stillso::ops::{Erase, History, NewFact, Remember, TakeCheckpoint};
    /// # use stillso::{Caller, Engine, Location, Options, Scope};
    /// # let models = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/doctest_models.rs"));
    /// # let engine = Engine::open(Options::new(Location::Memory, models))?;
    /// # let (caller, scope) = (Caller::owner("my app"), Scope::user("ana"));
    ///
    /// let home = Remember::facts([NewFact::new("lives in", "Berlin")]);
    /// let id = engine.run(&caller, &scope, &home)?.changes[0].fact.id;
    /// let public_key = engine.run(&caller, &scope, &TakeCheckpoint::default())?.public_key;
    ///
    /// let mut receipt = engine.run(&caller, &scope, &Erase::id(id))?.receipt;
    /// assert!(engine.run(&caller, &scope, &History::default())?.results.is_empty());
    /// assert!(receipt.is_signed_by(&public_key));
    ///
    /// receipt.erased += 1;
    /// assert!(!receipt.is_signed_by(&public_key));
    /// # Ok::<(), stillso::Error>(())
    /// ```
    pub fn id(id: Id) -> Self {
        Self {
            id: Some(id),
            ..Self::default()
        }
    }

    /// Destroys whatever meets a SQL-like condition, current or not.
    pub fn filter(filter: impl Into<String>) -> Self {
        Self {
            filter: Some(filter.into()),
            ..Self::default()
        }
    }

    /// Destroys a session, and the facts that only it stated.
    pub fn session(session: impl Into<String>) -> Self {
        Self {
            session: Some(session.into()),
            ..Self::default()
        }
    }

    /// Destroys the whole memory of the scope's user.
    pub fn all() -> Self {
        Self {
            all: true,
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Erased> {
        let filter = given::filter(call, &self.filter)?;
        limits::optional_name("`session`", &self.session)?;
        check_kinds(&self.kinds, &filter)?;
        let targets = [
            self.id.is_some(),
            filter.is_some(),
            self.session.is_some(),
            self.all,
        ];
        if targets.iter().filter(|given| **given).count() != 1 {
            return Err(Error::invalid(
                "give one of `id`, `filter`, `session` and `all`",
                "Nothing is erased unless it is named.",
            ));
        }
        if self.contributions.is_some() && !self.all {
            return Err(Error::invalid(
                "`contributions` goes only with `all`",
                "Leave it out.",
            ));
        }
        if self.all {
            return self.everything(call);
        }
        if let Some(id) = self.id.filter(|_| !self.dry_run) {
            finish_earlier(call, id)?;
        }
        let every = [
            HitKind::Fact,
            HitKind::Message,
            HitKind::Note,
            HitKind::Document,
        ];
        let mut names = match filter {
            Some(_) => call.covered_names(call.sees_internal)?,
            None => vec![call.name.clone()],
        };
        if self.session.is_some() {
            names.extend(call.view()?.internal().map(|space| space.name().clone()));
        }
        let targets = |space: &Space| match (self.id, &filter, &self.session) {
            (Some(id), ..) => one(call, space, id).map(|number| vec![number]),
            (_, Some(filter), _) => {
                let hits = matching(
                    &call.searcher(),
                    space,
                    filter,
                    self.kinds.as_deref().unwrap_or(&every),
                    States::Kept,
                )?;
                Ok(hits.iter().map(|hit| hit.id.number).collect())
            }
            (.., session) => of_session(call, space, session.as_deref().unwrap_or_default()),
        };
        match self.dry_run {
            true => rehearse_items(call, &names, targets),
            false => erase_items(call, &names, self.scrub, false, targets),
        }
    }

    pub(in crate::ops) fn everything(&self, call: &Call) -> Result<Erased> {
        if call.scope.project.is_some() {
            return Err(Error::invalid(
                "`all` erases every project",
                "Leave `project` out, or use a filter such as project = 'x'.",
            ));
        }
        if call.policy()?.attributes.iter().any(|rule| rule.gated) {
            call.caller
                .require(Role::Admin, "erasing a memory that may hold gated facts")?;
        }
        let (names, mut receipt) = (call.covered_names(true)?, Receipt::default());
        if self.dry_run {
            return rehearse_spaces(call);
        }
        list_spaces(
            call,
            &names,
            self.contributions == Some(Contributions::HandOver),
        )?;
        let whole = call.name.user.as_ref().filter(|_| {
            call.name.agent.is_none() && call.name.run.is_none() && !call.name.internal
        });
        // The teams go first and the keys last, so that an erasure which is cut short can be asked for again.
        let choice = self.contributions.unwrap_or_default();
        if let Some(user) = whole {
            list_member(call, user, choice == Contributions::HandOver)?;
            part_with(call, &mut receipt, user, choice)?;
        }
        if choice == Contributions::Erase {
            let spaces = names
                .iter()
                .map(|name| Ok(call.ledger().space(name)?.head.space));
            let spaces = spaces.collect::<Result<Vec<_>>>()?;
            erase_copies(call, &mut receipt, |original| {
                Ok(spaces.contains(&original.space))
            })?;
        }
        // A customer is not told how much staff had noted.
        let (told, untold): (Vec<_>, Vec<_>) = names
            .into_iter()
            .partition(|name| !name.internal || call.caller.is_staff());
        erase_spaces(call, &untold, Receipt::default())?;
        let receipt = erase_spaces(call, &told, receipt)?;
        whole.map_or(Ok(()), |user| revoke_keys(call, user))?;
        sealed(call, receipt, Vec::new(), self.scrub)
    }
}

/// Revokes the keys that are bound to a user, and takes the user's name out of them.
fn revoke_keys(call: &Call, user: &str) -> Result<()> {
    let revoked = call.commits.write_to(call.control()?.name(), |draft| {
        let mut revoked = Vec::new();
        for mut key in draft.space.list::<KeyRecord>(Scan::kept())? {
            if key.user.as_deref() == Some(user) {
                (key.user, key.actor) = (Some(ERASED.into()), ERASED.into());
                revoked.push(key.number);
                draft.put_as(State::Retracted, key)?;
            }
        }
        Ok(revoked)
    })?;
    revoked.into_iter().try_for_each(|key| list_key(call, key))
}

impl EraseTenant {
    /// Accepts that every space of the scope's tenant is destroyed.
    pub fn confirmed() -> Self {
        Self {
            confirm: true,
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Erased> {
        if !self.confirm || call.scope.user.is_some() {
            return Err(Error::invalid(
                "erasing a tenant needs `confirm: true`, and takes no user",
                "For one user, use `erase` with `all`.",
            ));
        }
        let mut names = Vec::new();
        call.ledger().walk_spaces(
            Spaces {
                without_internal: false,
                ..call.directory()
            },
            |space| {
                names.push(space.name().clone());
                Ok(true)
            },
        )?;
        // The keys go last, so that an erasure which is cut short can be asked for again.
        names.sort_by_key(|name| name.kind == SpaceKind::Control);
        list_spaces(call, &names, false)?;
        sealed(
            call,
            erase_spaces(call, &names, Receipt::default())?,
            Vec::new(),
            self.scrub,
        )
    }
}

pub(super) fn erase_spaces(
    call: &Call,
    names: &[SpaceName],
    mut receipt: Receipt,
) -> Result<Receipt> {
    for name in names {
        let (id, seq, count) = call.commits.contend(name, |space| {
            let count = content_of(space)?;
            let done = !space.exists() || Draft::new(space).erase_space(&call.caller.actor)?;
            Ok(done.then_some((space.head.space, space.head.seq + 1, count)))
        })?;
        call.engine.indexes.evict(id);
        receipt.erased += count;
        receipt.events.push(format!("{id:016x}:{seq}"));
    }
    Ok(receipt)
}

/// How many of a space's items hold content.
pub(super) fn content_of(space: &Space) -> Result<u64> {
    let counts = space
        .ledger
        .store
        .counts(Some(space.head.space), Spaces::default())?;
    Ok(counts
        .iter()
        .filter(|(kind, ..)| is_content(*kind))
        .map(|(.., count)| count)
        .sum())
}

fn sealed(
    call: &Call,
    receipt: Receipt,
    changes: Vec<Change>,
    scrub: Option<bool>,
) -> Result<Erased> {
    Ok(Erased {
        erased: receipt.erased,
        receipt: receipt.seal(call, scrub)?,
        results: Vec::new(),
        changes,
        notices: call.notices.all(),
    })
}

/// Erases facts whose erasure an approver has accepted.
pub(in crate::ops) fn approved(call: &Call, numbers: Vec<Number>) -> Result<Receipt> {
    Ok(
        erase_items(call, std::slice::from_ref(&call.name), None, true, |_| {
            Ok(numbers.clone())
        })?
        .receipt,
    )
}

pub(super) fn erase_items(
    call: &Call,
    names: &[SpaceName],
    scrub: Option<bool>,
    approved: bool,
    targets: impl Fn(&Space) -> Result<Vec<Number>>,
) -> Result<Erased> {
    let (policy, mut receipt, mut changes) = (call.policy()?, Receipt::default(), Vec::new());
    for name in names {
        let (space, seq, swept, named, gone) = call.commits.write_to(name, |draft| {
            let named = targets(draft.space)?;
            let swept = drafted(call, draft, &policy, &named, approved)?;
            Ok((
                draft.space.head.space,
                (!draft.is_empty()).then_some(draft.seq),
                swept,
                named,
                draft.erased().collect(),
            ))
        })?;
        call.engine.indexes.evict(space);
        receipt.erased += swept.erased;
        receipt.redacted += swept.redacted.len() as u64;
        receipt
            .review
            .extend(swept.review.iter().map(|&number| Id { space, number }));
        receipt
            .events
            .extend(seq.map(|seq| format!("{space:016x}:{seq}")));
        changes.extend(swept.changes);
        follow_through(
            call,
            &mut receipt,
            &call.ledger().space(name)?,
            &named,
            &gone,
        )?;
    }
    if receipt.events.is_empty() {
        call.notices.add(NO_MATCH);
    }
    if !receipt.review.is_empty() {
        call.notices.add("The texts in `review` may still tell what was erased, and are not served. `withheld` shows them: `erase` or `release` each.");
    }
    sealed(call, receipt, changes, scrub)
}

/// Lists an erasure that has been committed, and erases the teams' copies of what went.
fn follow_through(
    call: &Call,
    receipt: &mut Receipt,
    after: &Space,
    named: &[Number],
    gone: &HashSet<Number>,
) -> Result<()> {
    list_items(call, after, named, gone)?;
    erase_copies(call, receipt, |original| {
        Ok(original.space == after.head.space && after.raw(original)?.is_none())
    })
}

/// An item that is gone may have been erased by a call that was cut short before it had followed through.
fn finish_earlier(call: &Call, id: Id) -> Result<()> {
    let space = call.ledger().space(&call.name)?;
    let was_here = id.space == space.head.space && id.number <= space.head.items;
    if was_here && matches!(space.raw(id), Ok(None)) {
        follow_through(
            call,
            &mut Receipt::default(),
            &space,
            &[id.number],
            &[id.number].into(),
        )?;
    }
    Ok(())
}

/// Drafts the erasure of `targets`, and of all that goes with them.
pub(super) fn drafted(
    call: &Call,
    draft: &mut Draft,
    policy: &Policy,
    targets: &[Number],
    approved: bool,
) -> Result<Swept> {
    let name = draft.space.name();
    let like = |text: &str| paraphrases(call, name, text).unwrap_or_default();
    sweep(call.writing(), draft, policy, targets, approved, &like)
}

/// A space's texts that may say the same in other words. With no model at hand this fails, and the erasure stands.
fn paraphrases(call: &Call, name: &SpaceName, text: &str) -> Result<Vec<Number>> {
    let kinds = [HitKind::Message, HitKind::Note, HitKind::Document];
    let view = View {
        shared: None,
        others: Vec::new(),
        ..call.view_of(name)?
    };
    let hits = call
        .searcher()
        .find(&view, &Question::of_kinds(text, &kinds, CLOSEST))?
        .hits;
    Ok(hits
        .iter()
        .filter(|hit| hit.score > LIKE)
        .map(|hit| hit.id.number)
        .collect())
}

fn one(call: &Call, space: &Space, id: Id) -> Result<Number> {
    match space.raw(id) {
        // A damaged row cannot be read, but it can be removed.
        Err(error) if error.code == ErrorCode::Damaged => call
            .caller
            .require(Role::Admin, "erasing a damaged item")
            .map(|()| id.number),
        Ok(Some(raw)) if matches!(raw.kind, Kind::Artifact | Kind::Decision | Kind::Summary) => {
            Ok(raw.number)
        }
        raw => {
            let hit = raw?
                .map(|raw| as_hit(&call.searcher(), space, raw))
                .transpose()?
                .flatten();
            hit.map(|hit| hit.id.number)
                .ok_or_else(|| Error::not_found("item"))
        }
    }
}

fn of_session(call: &Call, space: &Space, name: &str) -> Result<Vec<Number>> {
    let session = space.at::<SessionRecord>(&SessionRecord::named(name))?;
    if session
        .as_ref()
        .is_some_and(|session| !call.scope.sees(&session.project))
    {
        return Err(Error::not_found("session"));
    }
    let mut numbers: Vec<_> = session.iter().map(|session| session.number).collect();
    for group in [MessageRecord::group(name), ArtifactRecord::group(name)] {
        space.rows(
            &Scan {
                group: Some(group),
                states: States::Kept,
                ..Scan::default()
            },
            |row| {
                numbers.push(row.number);
                Ok(())
            },
        )?;
    }
    space.walk(Scan::kept(), |note: Item<NoteRecord>| {
        numbers.extend((note.session.as_deref() == Some(name)).then_some(note.number));
        Ok(true)
    })?;
    Ok(numbers)
}
