//! How do documents go in, and who may read them?
//!
//! A document that a reader's access does not cover is, to that reader, not there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::hit::Hit;
use super::recall::{admits, parse_filter};
use super::{Call, Page, Pager, intake};
use crate::ledger::{Draft, Space};
use crate::model::*;
use crate::search::Searchable;
use crate::store::Scan;
use crate::text::chunks::{Chunk, chunks};

/// File a text as a document, in cited chunks. Ingesting the same name again replaces it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ingest {
    pub name: String,
    /// Plain text or Markdown. A form feed starts a new page.
    pub text: String,
    /// Who may read it. By default, everyone who reads its space.
    pub access: Option<Access>,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub metadata: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Document {
    pub id: Id,
    pub name: String,
    pub project: Option<String>,
    pub shared: bool,
    pub access: Option<Access>,
    pub tags: Vec<String>,
    pub metadata: Map<String, Value>,
    pub chunks: usize,
    pub bytes: usize,
    pub created_at: Time,
    /// Its whole text, from `document`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ingested {
    /// Null if nothing was stored.
    pub document: Option<Document>,
    /// It took the place of an earlier version.
    pub replaced: bool,
    /// It was there already, just as given.
    pub unchanged: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

fn view(space: &Space, document: Item<DocumentRecord>) -> Document {
    let DocumentRecord { name, project, access, tags, metadata, chunks, bytes, created_at, .. } = document.record;
    let (id, shared) = (space.id(document.number), space.is_shared());
    Document { id, name, project, shared, access, tags, metadata, chunks, bytes, created_at, text: None }
}

pub(super) fn may_read(call: &Call, document: &Item<DocumentRecord>) -> bool {
    document.state.is_live()
        && call.sees(&document.project)
        && document.access.as_ref().is_none_or(|access| admits(call, access))
}

fn chunks_of(space: &Space, document: &DocumentRecord) -> Result<Vec<Item<ChunkRecord>>> {
    space.list(Scan { group: Some(DocumentRecord::group(&document.project, &document.name)), ..Scan::default() })
}

/// The text of a document, current or not.
pub(super) fn whole_text(space: &Space, document: &Item<DocumentRecord>) -> Result<String> {
    let scan = Scan { group: Some(DocumentRecord::group(&document.project, &document.name)), ..Scan::kept() };
    let chunks = space.list::<ChunkRecord>(scan)?;
    Ok(chunks.iter().filter(|chunk| chunk.document == document.number).map(|chunk| &*chunk.text).collect())
}

/// Takes a document and its chunks out of recall.
pub(super) fn retire(draft: &mut Draft, mut document: Item<DocumentRecord>, state: State) -> Result<()> {
    for chunk in chunks_of(draft.space, &document)? {
        draft.put_as(state, Item { vectors: Vectors::default(), ..chunk })?;
    }
    document.ended_at = Some(draft.at);
    draft.put_as(state, document)
}

impl Ingest {
    /// The document and its chunks, checked and not yet numbered.
    fn records(&self, call: &Call) -> Result<(DocumentRecord, Vec<ChunkRecord>)> {
        limits::name("`name`", &self.name)?;
        limits::text("`text`", &self.text, limits::DOCUMENT)?;
        let Labels { tags, metadata, .. } = super::remember::labels(call, (&self.tags, &self.metadata), None, None)?;
        let mut readers = self.access.iter().flat_map(|access| access.users.iter().chain(&access.groups));
        readers.try_for_each(|name| limits::name("a name in `access`", name))?;
        let (name, project, access) = (self.name.clone(), call.scope.project.clone(), self.access.clone());
        let chunk = |Chunk { range, headings, line, page }| {
            let (text, name, project) = (self.text[range].into(), name.clone(), project.clone());
            ChunkRecord { document: 0, name, project, text, headings, line, page }
        };
        let pieces: Vec<_> = chunks(&self.text, intake::PASSAGE).into_iter().map(chunk).collect();
        let digest = blake3::hash(json!(self).to_string().as_bytes()).to_hex().to_string();
        let sized = DocumentRecord { chunks: pieces.len(), bytes: self.text.len(), digest, ..Default::default() };
        Ok((DocumentRecord { name, project, access, tags, metadata, ..sized }, pieces))
    }

    pub(super) fn run(&self, call: &Call) -> Result<Ingested> {
        let (record, chunks) = self.records(call)?;
        call.answer(|draft| {
            if intake::is_disabled(call, draft.space)? {
                return Ok(Ingested { notices: call.notices(), ..Ingested::default() });
            }
            let earlier = draft.space.at::<DocumentRecord>(&record.place())?;
            let replaced = earlier.is_some();
            match earlier {
                Some(hidden) if !may_read(call, &hidden) && call.caller.role < Role::Admin => {
                    return Err(Error::forbidden("that name is taken", "Use another name for the document."));
                }
                Some(same) if same.digest == record.digest => {
                    return Ok(Ingested {
                        document: Some(view(draft.space, same)),
                        unchanged: true,
                        ..Ingested::default()
                    });
                }
                earlier => earlier.map_or(Ok(()), |earlier| retire(draft, earlier, State::Superseded))?,
            }
            let vectors = call.embed(&chunks.iter().flat_map(Searchable::passages).collect::<Vec<_>>())?;
            let document = draft.item(DocumentRecord { created_at: draft.at, ..record.clone() });
            for (chunk, row) in chunks.iter().zip(vectors.rows) {
                let chunk = draft.item(ChunkRecord { document: document.number, ..chunk.clone() });
                draft.put(Item { vectors: Vectors { model: vectors.model.clone(), rows: vec![row] }, ..chunk })?;
            }
            draft.put(document.clone())?;
            Ok(Ingested { document: Some(view(draft.space, document)), replaced, ..Ingested::default() })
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
    pub(super) fn run(&self, call: &Call) -> Result<Page<Document>> {
        let (filter, mut pager) = (parse_filter(&self.filter)?, Pager::new(self.limit, self.cursor)?);
        for space in call.view()?.spaces() {
            pager.fill(space, Scan::default(), |document: Item<DocumentRecord>| {
                let passes =
                    filter.as_ref().is_none_or(|filter| filter.matches(&Hit::of_document(space, &document).fields()));
                Ok((passes && may_read(call, &document)).then(|| view(space, document)))
            })?;
        }
        Ok(pager.finish(call.notices()))
    }
}

/// Give a document's whole text.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadDocument {
    pub name: String,
}

impl ReadDocument {
    pub(super) fn run(&self, call: &Call) -> Result<Document> {
        limits::name("`name`", &self.name)?;
        for space in call.view()?.spaces() {
            for project in [&call.scope.project, &None] {
                let found =
                    space.at::<DocumentRecord>(&Place::member(DocumentRecord::group(project, &self.name), ""))?;
                if let Some(document) = found.filter(|document| may_read(call, document)) {
                    let chunks = chunks_of(space, &document)?;
                    if chunks.iter().any(|chunk| chunk.document != document.number) {
                        return Err(Error::stale());
                    }
                    return Ok(Document {
                        text: Some(chunks.iter().map(|chunk| &*chunk.text).collect()),
                        ..view(space, document)
                    });
                }
            }
        }
        Err(Error::not_found("document"))
    }
}
