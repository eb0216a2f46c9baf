//! How is something destroyed?
//!
//! An erased item's row keeps its number and loses its body. The log, which never held the content, stays
//! whole. Erasing revives nothing: an older value was judged stale once, and stays so.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::receipt::Receipt;
use crate::engine::Call;
use crate::ledger::{Draft, Space};
use crate::lineage::Swept;
use crate::lineage::is_content;
use crate::lineage::sweep;
use crate::model::{
    ArtifactRecord, Change, Error, ErrorCode, Id, Item, KeyRecord, Kind, MessageRecord, NoteRecord,
    Number, Result, Role, SessionRecord, SpaceKind, SpaceName, limits,
};
use crate::ops::given::check_kinds;
use crate::retrieve::HitKind;
use crate::retrieve::Question;
use crate::retrieve::items::as_hit;
use crate::retrieve::items::matching;
use crate::search::filter::Filter;
use crate::store::{Scan, Spaces, States};

/// Each search for paraphrases costs an embedding.
const REVIEWED: usize = 64;
/// How many passages are suggested for each erased fact.
const PARAPHRASES: usize = 5;
/// The score above which a passage may be a paraphrase. It is only listed for review, never erased.
const LIKE: f32 = 0.45;

/// Destroy an item, what a filter picks, a session, or all of a user's memory, with whatever was derived from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Erase {
    /// One item.
    pub id: Option<Id>,
    /// The facts, messages, notes and documents, history included, that meet a SQL-like condition.
    pub filter: Option<String>,
    /// What `filter` applies to. By default, all four.
    pub kinds: Option<Vec<HitKind>>,
    /// A session, with its messages, state, artifacts and the facts that only it stated.
    pub session: Option<String>,
    /// The user's whole memory, with that of their agents and runs.
    pub all: bool,
    /// With false, a SQLite file is not rewritten, which is quicker but can leave the ciphertext in it.
    pub scrub: Option<bool>,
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
    /// How many items were destroyed.
    pub erased: u64,
    /// Signed, and safe to keep: it holds no content.
    pub receipt: Receipt,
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
        let filter = Filter::optional(&self.filter)?;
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
        if self.all {
            return self.everything(call);
        }
        let every = [
            HitKind::Fact,
            HitKind::Message,
            HitKind::Note,
            HitKind::Document,
        ];
        erase_items(call, self.scrub, false, |space| {
            match (self.id, &filter, &self.session) {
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
            }
        })
    }

    fn everything(&self, call: &Call) -> Result<Erased> {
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
        let (name, mut names) = (&call.name, Vec::new());
        let person = name
            .user
            .as_ref()
            .map(|user| call.ledger().person_hash(&name.tenant, user));
        call.ledger().walk_spaces(
            Spaces {
                person,
                ..call.directory()
            },
            |space| {
                let other = space.name();
                let within = |ours: &Option<String>, theirs: &Option<String>| {
                    ours.is_none() || ours == theirs
                };
                names.extend(
                    (other.kind == name.kind
                        && within(&name.agent, &other.agent)
                        && within(&name.run, &other.run))
                    .then(|| other.clone()),
                );
                Ok(true)
            },
        )?;
        let mut receipt = Receipt::default();
        let bound = |key: &Item<KeyRecord>| key.user.is_some() && key.user == name.user;
        if call
            .control()?
            .list::<KeyRecord>(Scan::kept())?
            .iter()
            .any(bound)
        {
            receipt.not_reached.push(
                "the access keys that are bound to the user, which hold the user's name".into(),
            );
        }
        erase_spaces(call, &names, receipt, self.scrub)
    }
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
        call.ledger().walk_spaces(call.directory(), |space| {
            names.push(space.name().clone());
            Ok(true)
        })?;
        // The keys go last, so that an erasure which is cut short can be asked for again.
        names.sort_by_key(|name| name.kind == SpaceKind::Control);
        erase_spaces(call, &names, Receipt::default(), self.scrub)
    }
}

fn erase_spaces(
    call: &Call,
    names: &[SpaceName],
    mut receipt: Receipt,
    scrub: Option<bool>,
) -> Result<Erased> {
    for name in names {
        let (id, seq, count) = call.commits.contend(name, |space| {
            let counts = call
                .ledger()
                .store
                .counts(Some(space.head.space), Spaces::default())?;
            let count: u64 = counts
                .iter()
                .filter(|(kind, ..)| is_content(*kind))
                .map(|(.., count)| count)
                .sum();
            let done = !space.exists() || Draft::new(space).erase_space(&call.caller.actor)?;
            Ok(done.then_some((space.head.space, space.head.seq + 1, count)))
        })?;
        call.engine.indexes.evict(id);
        receipt.erased += count;
        receipt.events.push(format!("{id:016x}:{seq}"));
    }
    Ok(Erased {
        erased: receipt.erased,
        receipt: receipt.seal(call, scrub)?,
        changes: Vec::new(),
        notices: call.notices.all(),
    })
}

/// Erases facts whose erasure an approver has accepted.
pub(in crate::ops) fn approved(call: &Call, numbers: Vec<Number>) -> Result<Receipt> {
    Ok(erase_items(call, None, true, |_| Ok(numbers.clone()))?.receipt)
}

fn erase_items(
    call: &Call,
    scrub: Option<bool>,
    approved: bool,
    targets: impl Fn(&Space) -> Result<Vec<Number>>,
) -> Result<Erased> {
    let policy = call.policy()?;
    let (id, seq, swept) = call.commits.write(|draft| {
        let swept = sweep(
            call.writing(),
            draft,
            &policy,
            &targets(draft.space)?,
            approved,
        )?;
        Ok((
            draft.space.head.space,
            (!draft.is_empty()).then_some(draft.seq),
            swept,
        ))
    })?;
    call.engine.indexes.evict(id);
    let Swept {
        erased,
        redacted,
        mut review,
        said,
        changes,
    } = swept;
    if said.len() > REVIEWED {
        call.notices.add(format!(
            "Paraphrases were looked for only of the first {REVIEWED} erased facts."
        ));
    }
    for text in said.iter().take(REVIEWED) {
        let question = Question::of_kinds(
            text,
            &[HitKind::Message, HitKind::Note, HitKind::Document],
            PARAPHRASES,
        );
        // With no model at hand there are no suggestions, and the erasure stands.
        let hits = call
            .view()
            .and_then(|view| call.searcher().find(&view, &question))
            .unwrap_or_default()
            .hits;
        review.extend(
            hits.iter()
                .filter(|hit| hit.score > LIKE && hit.id.space == id)
                .map(|hit| hit.id),
        );
    }
    review.sort();
    review.dedup();
    let events = seq.iter().map(|seq| format!("{id:016x}:{seq}")).collect();
    let receipt = Receipt {
        erased,
        redacted: redacted.len() as u64,
        review,
        events,
        ..Receipt::default()
    };
    Ok(Erased {
        erased,
        receipt: receipt.seal(call, scrub)?,
        changes,
        notices: call.notices.all(),
    })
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
