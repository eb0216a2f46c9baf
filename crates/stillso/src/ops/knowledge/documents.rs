//! How do documents go in, and who may read them?
//!
//! A document that a reader's access does not cover is, to that reader, not there.
//!
//! Each `ingest` of a name makes a version. Of those that have begun, the latest is served until it expires. So a version
//! that was sent ahead takes over at its time with no write, and an older one never comes back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::engine::Call;
use crate::ledger::Space;
use crate::lineage::remove_with_records;
use crate::model::{
    Access, ChunkRecord, DocumentRecord, Error, Id, Item, Kind, Labels, Result, Role, State,
    Status, Time, is_default, limits,
};
use crate::ops::given;
use crate::ops::given::labels;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::retrieve::Hit;
use crate::retrieve::items::{may_read, may_read_version, whole_text};
use crate::search::Searchable;
use crate::store::{Scan, States};
use crate::text::chunks::{Chunk, chunks};
use crate::text::sentences::PASSAGE;
use crate::write::knowledge::retire;

/// File a text as a document, in cited chunks. Ingesting the same name again replaces its text. Its access list,
/// tags and metadata stay, unless they are given.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ingest {
    /// What citations call it.
    pub name: String,
    /// Plain text or Markdown. A form feed starts a new page.
    pub text: String,
    /// Who may read it. By default, everyone who reads its space.
    pub access: Option<Access>,
    /// Labels for filters.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Any JSON to keep with it.
    #[serde(default)]
    pub metadata: Map<String, Value>,
    /// Drop the earlier version's access list, tags and metadata. With no `access`, everyone then reads it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reset: bool,
    /// The file or address that it was read from. Only its writer and an admin are shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// When it comes into force, if not now. Until then the earlier version is served.
    #[serde(default, skip_serializing_if = "is_default")]
    pub valid_from: Option<Time>,
    /// When it stops being served.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
}

/// A filed text. Only `document` gives the text itself.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Document {
    /// This version's id, for `forget` and `erase`.
    pub id: Id,
    /// What `document` takes, and citations show.
    pub name: String,
    /// The project that it is labelled with. With none, every project sees it.
    pub project: Option<String>,
    /// It is the tenant's, and not the user's.
    pub shared: bool,
    /// It is for staff alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub internal: bool,
    /// The team whose it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    /// Who may read it. Null is every reader of its space.
    pub access: Option<Access>,
    /// The writer's labels, which filters can test.
    pub tags: Vec<String>,
    /// The writer's own JSON, which filters can test.
    pub metadata: Map<String, Value>,
    /// How many passages it was cut into.
    pub chunks: usize,
    /// The size of its text, in UTF-8.
    pub bytes: usize,
    /// When this version was ingested.
    pub created_at: Time,
    /// When it came or comes into force, if that was given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub valid_from: Option<Time>,
    /// When it stops being served.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    /// Given only if this version is not the one in force: `scheduled`, `superseded`, `retracted` or `expired`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: Status,
    /// Where it was read from, for its writer or an admin.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// Its whole text, from `document`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

/// What became of a document that was sent in.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ingested {
    /// Null if nothing was stored.
    pub document: Option<Document>,
    /// It took the place of an earlier version.
    pub replaced: bool,
    /// It was there already, just as given.
    pub unchanged: bool,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

fn status(space: &Space, version: &Item<DocumentRecord>) -> Result<Status> {
    let is_leading = || {
        let live = space.versions(&version.project, &version.name, States::Live)?;
        Ok::<_, Error>(
            DocumentRecord::leading(&live, space.now).is_some_and(|it| it.number == version.number),
        )
    };
    Ok(match version.state {
        State::Retracted => Status::Retracted,
        State::Superseded => Status::Superseded,
        _ if version.has_expired(space.now) => Status::Expired,
        _ if !version.has_begun(space.now) => Status::Scheduled,
        _ if version.version == 0 || is_leading()? => Status::Active,
        _ => Status::Superseded,
    })
}

fn view(call: &Call, space: &Space, document: Item<DocumentRecord>) -> Result<Document> {
    let (id, status) = (space.id(document.number), status(space, &document)?);
    let DocumentRecord {
        name,
        project,
        access,
        tags,
        metadata,
        chunks,
        bytes,
        created_at,
        valid_from,
        expires_at,
        source,
        actor,
        ..
    } = document.record;
    Ok(Document {
        id,
        name,
        project,
        shared: space.is_shared(),
        internal: space.name().internal,
        team: space.name().team.clone(),
        access,
        tags,
        metadata,
        chunks,
        bytes,
        created_at,
        valid_from,
        expires_at,
        status,
        source: source.filter(|_| call.caller.role == Role::Admin || call.caller.actor == actor),
        text: None,
    })
}

impl Ingest {
    /// Files `text` under `name`, for every reader of the space.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            ..Self::default()
        }
    }

    /// The request, with what it leaves out taken from the earlier version.
    fn after(&self, earlier: Option<&DocumentRecord>) -> Self {
        let mut whole = Self {
            reset: false,
            ..self.clone()
        };
        if let Some(earlier) = earlier.filter(|_| !self.reset) {
            whole.access = whole.access.or(earlier.access.clone());
            whole.source = whole.source.or(earlier.source.clone());
            if whole.tags.is_empty() {
                whole.tags = earlier.tags.clone();
            }
            if whole.metadata.is_empty() {
                whole.metadata = earlier.metadata.clone();
            }
        }
        whole
    }

    /// The document and its chunks, checked and not yet numbered.
    fn records(&self, call: &Call) -> Result<(DocumentRecord, Vec<ChunkRecord>)> {
        limits::name("`name`", &self.name)?;
        limits::optional_name("`source`", &self.source)?;
        let Labels { tags, metadata, .. } = labels(call, (&self.tags, &self.metadata), None, None)?;
        let mut readers = self
            .access
            .iter()
            .flat_map(|access| access.users.iter().chain(&access.groups));
        readers.try_for_each(|name| limits::name("a name in `access`", name))?;
        let name = self.name.clone();
        let project = call.scope.project.clone();
        let access = self.access.clone();
        let chunk = |piece: Chunk| ChunkRecord {
            document: 0,
            name: name.clone(),
            project: project.clone(),
            text: self.text[piece.range].into(),
            headings: piece.headings,
            lead: self.text[piece.lead].into(),
            line: piece.line,
            page: piece.page,
        };
        let pieces: Vec<_> = chunks(&self.text, PASSAGE).into_iter().map(chunk).collect();
        let digest = blake3::hash(json!(self).to_string().as_bytes())
            .to_hex()
            .to_string();
        let sized = DocumentRecord {
            chunks: pieces.len(),
            bytes: self.text.len(),
            digest,
            actor: call.caller.actor.clone(),
            source: self.source.clone(),
            valid_from: self.valid_from,
            expires_at: self.expires_at,
            ..Default::default()
        };
        Ok((
            DocumentRecord {
                name,
                project,
                access,
                tags,
                metadata,
                ..sized
            },
            pieces,
        ))
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Ingested> {
        limits::text("`text`", &self.text, limits::DOCUMENT)?;
        if self
            .valid_from
            .zip(self.expires_at)
            .is_some_and(|(start, end)| end <= start)
        {
            return Err(Error::invalid(
                "`expires_at` is not after `valid_from`",
                "Give a later time.",
            ));
        }
        let withdrawn = match call.scope.internal {
            Some(internal) if call.caller.is_staff() && !call.is_off()? => {
                self.withdraw_from(call, !internal)?
            }
            _ => None,
        };
        call.commits.answer(|draft| {
            if call.is_off()? {
                return Ok(Ingested {
                    notices: call.notices.all(),
                    ..Ingested::default()
                });
            }
            let (space, now) = (draft.space, draft.space.now);
            let versions = space.versions(&call.scope.project, &self.name, States::Kept)?;
            let earlier = versions
                .iter()
                .rfind(|it| it.state.is_live())
                .or(versions.last().filter(|it| it.state == State::Expired));
            if earlier.is_some_and(|it| !may_read(&call.searcher(), it))
                && call.caller.role < Role::Admin
            {
                return Err(Error::forbidden(
                    "that name is taken",
                    "Use another name for the document.",
                ));
            }
            let before = withdrawn.as_ref().or(earlier.map(|it| &it.record));
            let (record, chunks) = self.after(before).records(call)?;
            let displaced = match record.has_begun(now) {
                true => DocumentRecord::leading(&versions, now),
                false => versions
                    .iter()
                    .find(|it| it.state.is_live() && it.valid_from == self.valid_from),
            };
            if let Some(same) = displaced.filter(|it| it.digest == record.digest) {
                return Ok(Ingested {
                    document: Some(view(call, space, same.clone())?),
                    unchanged: true,
                    ..Ingested::default()
                });
            }
            displaced.map_or(Ok(()), |old| retire(draft, old.clone(), State::Superseded))?;
            let replaced = displaced.is_some();
            let vectors = call.embeddings.of(
                Kind::Chunk,
                &chunks
                    .iter()
                    .flat_map(Searchable::passages)
                    .collect::<Vec<_>>(),
            )?;
            let document = draft.item(DocumentRecord {
                created_at: draft.at,
                ..record.clone()
            });
            for (chunk, vectors) in chunks.iter().zip(vectors.apart()) {
                let chunk = draft.item(ChunkRecord {
                    document: document.number,
                    ..chunk.clone()
                });
                draft.put(Item { vectors, ..chunk })?;
            }
            draft.put(document.clone())?;
            Ok(Ingested {
                document: Some(view(call, draft.space, document)?),
                replaced,
                ..Ingested::default()
            })
        })
    }

    /// A document that is made internal, or public, does not also stay what it was. Gives its last version on that side.
    fn withdraw_from(&self, call: &Call, internal: bool) -> Result<Option<DocumentRecord>> {
        self.records(call)?;
        call.commits
            .write_to(&call.name.with_internal(internal), |draft| {
                let live = draft
                    .space
                    .versions(&call.scope.project, &self.name, States::Live)?;
                if live.iter().any(|it| !may_read(&call.searcher(), it)) {
                    call.caller.require(
                        Role::Admin,
                        "replacing a document whose access list leaves this key out",
                    )?;
                }
                let last = live.last().map(|version| version.record.clone());
                for version in live {
                    // Its owner can read a withdrawn version. The same words are about to be kept as internal.
                    if !internal && whole_text(draft.space, &version)? == self.text {
                        remove_with_records(draft, &[version.number])?;
                    } else {
                        retire(draft, version, State::Retracted)?;
                    }
                }
                Ok(last)
            })
    }
}

/// List the documents that the user may read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Documents {
    /// Also list earlier versions, expired ones, and those that are still to come.
    pub all: bool,
    /// A SQL-like condition.
    pub filter: Option<String>,
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

impl Documents {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Document>> {
        let filter = given::filter(call, &self.filter)?;
        let mut pager = Pager::new(self.limit, self.cursor)?;
        for space in call.view()?.spaces() {
            let scan = if self.all {
                Scan::kept()
            } else {
                Scan::default()
            };
            pager.fill(space, scan, |document: Item<DocumentRecord>| {
                if !may_read_version(&call.searcher(), space, &document)? {
                    return Ok(None);
                }
                let mut fields = Hit::of_document(space, &document).fields();
                let shown = view(call, space, document)?;
                (fields["source"], fields["status"]) = (json!(shown.source), json!(shown.status));
                let passes = filter.as_ref().is_none_or(|filter| filter.matches(&fields));
                Ok((passes && (self.all || shown.status == Status::Active)).then_some(shown))
            })?;
        }
        Ok(pager.finish(call.notices.all()))
    }
}

/// Give a document's whole text.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadDocument {
    /// As given to `ingest`.
    pub name: String,
    /// The id of one of its versions, from `documents` with `all`. By default, the one in force.
    pub version: Option<Id>,
    /// Give the version that was, or will be, in force at this time.
    pub as_of: Option<Time>,
}

impl ReadDocument {
    /// Reads the current version of the document with this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Document> {
        limits::name("`name`", &self.name)?;
        for space in call.view()?.spaces() {
            for project in [&call.scope.project, &None] {
                if let Some(document) = self.version_in(space, project)?
                    && may_read_version(&call.searcher(), space, &document)?
                {
                    let mut chunks = space.chunks(&document, States::Kept)?;
                    chunks.retain(|chunk| chunk.state != State::Withheld);
                    let mut text: String = chunks.iter().map(|chunk| &*chunk.text).collect();
                    if let withheld @ 1.. = document.chunks.saturating_sub(chunks.len()) {
                        text += &format!(
                            "\n[An erasure has withheld {withheld} of this document's passages.]"
                        );
                    }
                    return Ok(Document {
                        text: Some(text),
                        ..view(call, space, document)?
                    });
                }
            }
        }
        Err(Error::not_found("document"))
    }

    fn version_in(
        &self,
        space: &Space,
        project: &Option<String>,
    ) -> Result<Option<Item<DocumentRecord>>> {
        let versions = || {
            space
                .versions(project, &self.name, States::Kept)
                .map(Vec::into_iter)
        };
        Ok(match (self.version, self.as_of) {
            (None, None) => space.in_force(project, &self.name)?,
            (Some(id), None) => versions()?.find(|it| space.id(it.number) == id),
            (None, Some(time)) => {
                let standing = versions()?
                    .filter(|it| it.start() <= time && it.ended_at.is_none_or(|end| time < end));
                standing
                    .max_by_key(|it| (it.start(), it.number))
                    .filter(|it| !it.has_expired(time))
            }
            _ => {
                return Err(Error::invalid(
                    "both `version` and `as_of` are given",
                    "Give one of them.",
                ));
            }
        })
    }
}
