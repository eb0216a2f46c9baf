//! How do documents go in, and who may read them?
//!
//! A document that a reader's access does not cover is, to that reader, not there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{
    Access, ChunkRecord, DocumentRecord, Error, Id, Item, Labels, Place, Result, Role, State, Time,
    Vectors, is_default, limits,
};
use crate::ops::given;
use crate::ops::given::labels;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::retrieve::Hit;
use crate::retrieve::items::may_read;
use crate::search::Searchable;
use crate::store::Scan;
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

fn view(call: &Call, space: &Space, document: Item<DocumentRecord>) -> Document {
    let DocumentRecord {
        name,
        project,
        access,
        tags,
        metadata,
        chunks,
        bytes,
        created_at,
        source,
        actor,
        ..
    } = document.record;
    let (id, shared) = (space.id(document.number), space.is_shared());
    Document {
        id,
        name,
        project,
        shared,
        team: space.name().team.clone(),
        access,
        tags,
        metadata,
        chunks,
        bytes,
        created_at,
        source: source.filter(|_| call.caller.role == Role::Admin || call.caller.actor == actor),
        text: None,
    }
}

fn chunks_of(space: &Space, document: &DocumentRecord) -> Result<Vec<Item<ChunkRecord>>> {
    space.list(Scan {
        group: Some(DocumentRecord::group(&document.project, &document.name)),
        ..Scan::default()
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
        let place = Place::member(DocumentRecord::group(&call.scope.project, &self.name), "");
        call.commits.answer(|draft| {
            if call.is_off()? {
                return Ok(Ingested {
                    notices: call.notices.all(),
                    ..Ingested::default()
                });
            }
            let earlier = draft.space.at::<DocumentRecord>(&place)?;
            let (record, chunks) = self.after(earlier.as_deref()).records(call)?;
            let replaced = earlier.is_some();
            match earlier {
                Some(hidden)
                    if !may_read(&call.searcher(), &hidden) && call.caller.role < Role::Admin =>
                {
                    return Err(Error::forbidden(
                        "that name is taken",
                        "Use another name for the document.",
                    ));
                }
                Some(same) if same.digest == record.digest => {
                    return Ok(Ingested {
                        document: Some(view(call, draft.space, same)),
                        unchanged: true,
                        ..Ingested::default()
                    });
                }
                earlier => {
                    earlier.map_or(Ok(()), |earlier| retire(draft, earlier, State::Superseded))?
                }
            }
            let vectors = call.embeddings.of(&chunks
                .iter()
                .flat_map(Searchable::passages)
                .collect::<Vec<_>>())?;
            let document = draft.item(DocumentRecord {
                created_at: draft.at,
                ..record.clone()
            });
            for (chunk, row) in chunks.iter().zip(vectors.rows) {
                let chunk = draft.item(ChunkRecord {
                    document: document.number,
                    ..chunk.clone()
                });
                draft.put(Item {
                    vectors: Vectors {
                        model: vectors.model.clone(),
                        rows: vec![row],
                    },
                    ..chunk
                })?;
            }
            draft.put(document.clone())?;
            Ok(Ingested {
                document: Some(view(call, draft.space, document)),
                replaced,
                ..Ingested::default()
            })
        })
    }
}

/// List the documents that the user may read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Documents {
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
            pager.fill(space, Scan::default(), |document: Item<DocumentRecord>| {
                let shown = may_read(&call.searcher(), &document)
                    .then(|| view(call, space, document.clone()));
                Ok(shown.filter(|shown| {
                    filter.as_ref().is_none_or(|filter| {
                        let mut fields = Hit::of_document(space, &document).fields();
                        fields["source"] = json!(shown.source);
                        filter.matches(&fields)
                    })
                }))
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
}

impl ReadDocument {
    /// Reads the current version of the document with this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Document> {
        limits::name("`name`", &self.name)?;
        for space in call.view()?.spaces() {
            for project in [&call.scope.project, &None] {
                let found = space.at::<DocumentRecord>(&Place::member(
                    DocumentRecord::group(project, &self.name),
                    "",
                ))?;
                if let Some(document) =
                    found.filter(|document| may_read(&call.searcher(), document))
                {
                    let chunks = chunks_of(space, &document)?;
                    // Unlike `whole_text`, this reads no earlier version's chunks, and starts again
                    // if the document was replaced meanwhile.
                    if chunks.iter().any(|chunk| chunk.document != document.number) {
                        return Err(Error::stale());
                    }
                    let mut text: String = chunks.iter().map(|chunk| &*chunk.text).collect();
                    if let withheld @ 1.. = document.chunks.saturating_sub(chunks.len()) {
                        text += &format!(
                            "\n[An erasure has withheld {withheld} of this document's passages.]"
                        );
                    }
                    return Ok(Document {
                        text: Some(text),
                        ..view(call, space, document)
                    });
                }
            }
        }
        Err(Error::not_found("document"))
    }
}
