//! How does an agent keep working text outside its prompt?
//!
//! An artifact is a named text in a session. It is no file, but its name is kept harmless as a path, since callers
//! may save it under that name. A refused change writes nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::{Draft, Space};
use crate::model::{
    ArtifactRecord, Error, Id, Item, Labels, NoteRecord, Place, Result, Scope, Time, limits,
};
use crate::write::knowledge::write_note;
use crate::write::sessions::open_session;

/// Create an artifact: a named text that outlives the compaction of its session.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CreateArtifact {
    /// The conversation that holds it.
    pub session: String,
    /// Such as `plan.md` or `data/orders.json`.
    pub name: String,
    /// Its whole content.
    pub text: String,
    /// Replace an artifact that has this name.
    #[serde(default)]
    pub overwrite: bool,
}

/// Edit an artifact: replace `old` with `text`, insert `text` after a line, or with neither, append `text`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EditArtifact {
    /// The conversation that holds it.
    pub session: String,
    /// Which artifact.
    pub name: String,
    /// The new text.
    pub text: String,
    /// The exact text to replace. It must occur once, unless `all` is set.
    pub old: Option<String>,
    /// Replace every occurrence of `old`.
    #[serde(default)]
    pub all: bool,
    /// The line to insert after. 0 is the start.
    pub after_line: Option<usize>,
}

/// Rename an artifact.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RenameArtifact {
    /// The conversation that holds it.
    pub session: String,
    /// Its present name.
    pub name: String,
    /// A name that is not in use.
    pub to: String,
}

/// Delete an artifact.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DeleteArtifact {
    /// The conversation that holds it.
    pub session: String,
    /// Which artifact.
    pub name: String,
}

/// File an artifact as a note, so that later sessions can recall it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct IndexArtifact {
    /// The conversation that holds it.
    pub session: String,
    /// Which artifact.
    pub name: String,
    /// Tags for the note.
    #[serde(default)]
    pub tags: Vec<String>,
}

/// A session's named working text, without the text.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Artifact {
    /// What `erase` takes. Other operations take the name.
    pub id: Id,
    /// Unique within its session.
    pub name: String,
    /// The size of its text, in UTF-8.
    pub bytes: usize,
    /// The last line that `read_artifact` can give.
    pub lines: usize,
    /// When it was last written or renamed.
    pub updated_at: Time,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// Where an artifact's text was filed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ArtifactIndexed {
    /// The note.
    pub id: Id,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

impl Artifact {
    pub(super) fn of(space: &Space, item: &Item<ArtifactRecord>) -> Self {
        let (id, name) = (space.id(item.number), item.name.clone());
        Self {
            id,
            name,
            bytes: item.text.len(),
            lines: item.text.lines().count(),
            updated_at: item.updated_at,
            notices: Vec::new(),
        }
    }
}

impl CreateArtifact {
    /// Creates the artifact, unless its name is in use.
    pub fn new(
        session: impl Into<String>,
        name: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            text: text.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Artifact> {
        call.commits.answer(|draft| {
            let mut item = match lookup(draft.space, &self.session, &self.name)? {
                Some(other) if !call.scope.sees(&other.project) => {
                    return Err(name_in_use("It is another project's. Use another name."));
                }
                Some(_) if !self.overwrite => {
                    return Err(name_in_use("Set `overwrite`, or use another name."));
                }
                Some(item) => item,
                None => {
                    let session = open_session(&call.scope, draft, &self.session)?;
                    draft.put(session)?;
                    let (session, name) = (self.session.clone(), self.name.clone());
                    draft.item(ArtifactRecord {
                        session,
                        name,
                        project: call.scope.project.clone(),
                        ..ArtifactRecord::default()
                    })
                }
            };
            (item.text, item.source) = (self.text.clone(), None);
            save(draft, item)
        })
    }
}

impl EditArtifact {
    /// Appends `text`. Set `old` or `after_line` to put it elsewhere.
    pub fn new(
        session: impl Into<String>,
        name: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            text: text.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Artifact> {
        call.commits.answer(|draft| {
            let mut item = find(&call.scope, draft.space, &self.session, &self.name)?;
            item.text = match (&self.old, self.after_line) {
                (Some(old), None) => replace(&item.text, old, &self.text, self.all)?,
                (None, line) if !self.all => insert(&item.text, line, &self.text)?,
                _ => {
                    return Err(Error::invalid(
                        "the edit is of two kinds",
                        "Give `old`, or `after_line`, or neither.",
                    ));
                }
            };
            save(draft, item)
        })
    }
}

impl RenameArtifact {
    /// Moves the artifact `name` to `to`, within its session.
    pub fn new(session: impl Into<String>, name: impl Into<String>, to: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            to: to.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Artifact> {
        call.commits.answer(|draft| {
            let mut item = find(&call.scope, draft.space, &self.session, &self.name)?;
            if lookup(draft.space, &self.session, &self.to)?.is_some() {
                return Err(name_in_use("Delete that one first, or use another name."));
            }
            item.name = self.to.clone();
            save(draft, item)
        })
    }
}

impl DeleteArtifact {
    /// Destroys the artifact. No history of it is kept.
    pub fn new(session: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Artifact> {
        call.commits.answer(|draft| {
            let item = find(&call.scope, draft.space, &self.session, &self.name)?;
            draft.erase_item(&item);
            Ok(Artifact::of(draft.space, &item))
        })
    }
}

impl IndexArtifact {
    /// Files the artifact's present text as a note with no tags.
    pub fn new(session: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<ArtifactIndexed> {
        self.tags
            .iter()
            .try_for_each(|tag| limits::name("a tag", tag))?;
        call.commits.answer(|draft| {
            if call.is_off()? {
                return Err(Error::conflict(
                    "this user's memory is disabled",
                    "`enable` turns it on.",
                ));
            }
            let item = find(&call.scope, draft.space, &self.session, &self.name)?;
            limits::text("the artifact", &item.text, limits::TEXT)?;
            let metadata = [("artifact".into(), self.name.as_str().into())]
                .into_iter()
                .collect();
            let note = NoteRecord {
                labels: Labels {
                    tags: self.tags.clone(),
                    metadata,
                    ..Labels::default()
                },
                user: call.name.user.clone(),
                session: Some(self.session.clone()),
                project: call.scope.project.clone(),
                actor: call.caller.actor.clone(),
                created_at: draft.at,
                derived_from: vec![item.number],
                text: item.record.text,
                ..NoteRecord::default()
            };
            let number = write_note(call.writing(), draft, note)?;
            Ok(ArtifactIndexed {
                id: draft.space.id(number),
                notices: Vec::new(),
            })
        })
    }
}

pub(super) fn lookup(
    space: &Space,
    session: &str,
    name: &str,
) -> Result<Option<Item<ArtifactRecord>>> {
    limits::name("`session`", session)?;
    limits::name("an artifact's name", name)?;
    let odd = |c: char| c.is_control() || c == '\\' || c == ':';
    if name.contains("..")
        || name.contains(odd)
        || name.split('/').any(|part| matches!(part.trim(), "" | "."))
    {
        let hint = "Use a relative name such as notes/plan.md, with no `..`, colon or backslash.";
        return Err(Error::invalid("that cannot be an artifact's name", hint));
    }
    space.at(&Place::member(ArtifactRecord::group(session), name))
}

pub(super) fn find(
    scope: &Scope,
    space: &Space,
    session: &str,
    name: &str,
) -> Result<Item<ArtifactRecord>> {
    lookup(space, session, name)?
        .filter(|item| scope.sees(&item.project))
        .ok_or_else(|| Error::not_found("artifact"))
}

fn save(draft: &mut Draft, mut item: Item<ArtifactRecord>) -> Result<Artifact> {
    limits::within("the artifact", item.text.len(), limits::DOCUMENT)?;
    item.updated_at = draft.at;
    let reply = Artifact::of(draft.space, &item);
    draft.put(item).map(|()| reply)
}

fn name_in_use(hint: &str) -> Error {
    Error::conflict("an artifact has that name", hint)
}

fn replace(text: &str, old: &str, new: &str, all: bool) -> Result<String> {
    let Some(first) = text.find(old).filter(|_| !old.is_empty()) else {
        return Err(Error::invalid(
            "`old` is not in the artifact",
            "Read it, and copy the text exactly.",
        ));
    };
    // `aa` occurs twice in `aaa`, though only one can be replaced.
    if !all && text.rfind(old) != Some(first) {
        return Err(Error::invalid(
            "`old` occurs more than once",
            "Give more of the text around it, or set `all`.",
        ));
    }
    let growth = text
        .matches(old)
        .count()
        .saturating_mul(new.len().saturating_sub(old.len()));
    limits::within(
        "the artifact",
        text.len().saturating_add(growth),
        limits::DOCUMENT,
    )?;
    Ok(text.replace(old, new))
}

/// Puts `new` on lines of its own, after line `after` or at the end.
fn insert(text: &str, after: Option<usize>, new: &str) -> Result<String> {
    let lines = text.lines().count();
    let after = after.unwrap_or(lines);
    if after > lines {
        return Err(Error::invalid(
            format!("the artifact has only {lines} lines"),
            "Give a smaller `after_line`.",
        ));
    }
    let (head, tail) = text.split_at(text.split_inclusive('\n').take(after).map(str::len).sum());
    let end = |text: &str| {
        if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            "\n"
        }
    };
    Ok([
        head,
        end(head),
        new,
        if tail.is_empty() { "" } else { end(new) },
        tail,
    ]
    .concat())
}
