//! Which passages of messages, notes and documents does a space hold?
//!
//! The index keeps no text. A hit's item is read from the store.

use std::collections::{HashMap, HashSet};
use std::marker::PhantomData;
use std::ops::Range;

use super::Index;
use super::cache::SPARE_ROWS;
use super::corpus::Corpus;
use super::matches::KeptSigns;
use super::sight::{Label, Sight};
use crate::ledger::Raw;
use crate::model::{
    Access, ChunkRecord, DocumentRecord, Kind, MessageRecord, NoteRecord, Number, Record, Result,
    Time,
};
use crate::text::dates::has_time_word;
use crate::text::keywords::Keywords;
use crate::text::terms::{Term, hash};
use crate::text::wording::gives_name;

/// An estimate for the cache's budget: a passage beside its corpus row.
const BYTES_A_PASSAGE: usize = 130;

/// How many of the passages that hold a word are looked at for a write, which keeps its cost flat.
const POSTINGS_READ: usize = 1000;

#[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(crate) struct PassageIndex<R> {
    model: String,
    pub(super) passages: Vec<Passage>,
    pub(super) corpus: Corpus,
    rows: HashMap<Number, Range<usize>>,
    /// Each session's rows, by position and part.
    pub(super) threads: Vec<Vec<(u64, u32)>>,
    thread_numbers: HashMap<String, u32>,
    pub(super) speakers: Vec<String>,
    /// How many live passages each speaker has. One with none loses the name.
    spoken: Vec<usize>,
    documents: HashMap<Number, Version>,
    removed: usize,
    #[borsh(skip)]
    pub(super) signs: KeptSigns,
    #[borsh(skip, bound(serialize = "", deserialize = ""))]
    record: PhantomData<fn() -> R>,
}

#[derive(Default, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(super) struct Passage {
    pub number: Number,
    /// Which of the item's passages it is.
    pub part: u32,
    pub at: Time,
    pub thread: Option<u32>,
    pub speaker: Option<u32>,
    pub asks: bool,
    pub ends_asking: bool,
    pub gives_name: bool,
    pub tells_time: bool,
    /// It is stored with its words' signs.
    pub has_signs: bool,
    project: Label,
    document: Number,
    until: Time,
}

/// One live version of a document.
#[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
struct Version {
    /// The same for all of the document's versions.
    of: Term,
    access: Option<Access>,
    start: Time,
    /// It may be served from the first of these times, and before the second.
    from: Time,
    until: Time,
}

/// What an index needs to know of an item.
#[derive(Default)]
pub(crate) struct Facets<'a> {
    pub at: Time,
    pub project: Option<String>,
    pub expires_at: Option<Time>,
    pub thread: Option<(&'a str, u64)>,
    pub speaker: Option<&'a str>,
    pub document: Number,
}

/// An item that is searched by its text.
pub(crate) trait Searchable: Record + 'static {
    const KINDS: &[Kind] = &[Self::KIND];

    /// What is embedded and indexed, one text for each vector.
    fn passages(&self) -> Vec<String>;

    fn facets(&self) -> Facets<'_>;
}

fn cut<'t>(text: &'t str, ranges: &[Range<usize>]) -> impl Iterator<Item = &'t str> {
    ranges
        .iter()
        .map(|range| text.get(range.clone()).unwrap_or_default())
}

impl Searchable for MessageRecord {
    fn passages(&self) -> Vec<String> {
        let speaker = self
            .field("name")
            .map(|name| format!("{name}: "))
            .unwrap_or_default();
        cut(&self.text(), &self.passages)
            .map(|text| format!("{speaker}{text}"))
            .collect()
    }

    fn facets(&self) -> Facets<'_> {
        let thread = self
            .session
            .as_deref()
            .map(|session| (session, self.position));
        let (project, speaker) = (self.project.clone(), self.field("name"));
        Facets {
            at: self.at,
            project,
            expires_at: self.expires_at,
            thread,
            speaker,
            document: 0,
        }
    }
}

impl Searchable for NoteRecord {
    fn passages(&self) -> Vec<String> {
        cut(&self.text, &self.passages).map(Into::into).collect()
    }

    fn facets(&self) -> Facets<'_> {
        Facets {
            at: self.created_at,
            project: self.project.clone(),
            expires_at: self.labels.expires_at,
            ..Facets::default()
        }
    }
}

impl Searchable for ChunkRecord {
    const KINDS: &[Kind] = &[Kind::Document, Kind::Chunk];

    fn passages(&self) -> Vec<String> {
        vec![
            [self.headings.join(" › "), self.shown()]
                .join("\n")
                .trim()
                .into(),
        ]
    }

    fn facets(&self) -> Facets<'_> {
        Facets {
            project: self.project.clone(),
            document: self.document,
            ..Facets::default()
        }
    }
}

impl<R> PassageIndex<R> {
    /// Which rows a reader sees. Access lists are applied here, before any ranking.
    pub(super) fn visible(&self, sight: Sight, admits: &dyn Fn(&Access) -> bool) -> Vec<bool> {
        let mut leading = HashMap::new();
        for (&number, version) in self
            .documents
            .iter()
            .filter(|(_, it)| !sight.is_before(it.from))
        {
            let latest = leading.entry(version.of).or_insert((version.start, number));
            *latest = (version.start, number).max(*latest);
        }
        let is_open = |version: &Version| {
            sight.is_before(version.until) && version.access.as_ref().is_none_or(admits)
        };
        let leading = leading.into_values().map(|(_, number)| number);
        let allowed: HashSet<_> = leading
            .filter(|number| is_open(&self.documents[number]))
            .collect();
        let sees = |passage: &Passage| {
            sight.is_before(passage.until)
                && sight.sees_project(passage.project)
                && (passage.document == 0 || allowed.contains(&passage.document))
        };
        self.passages.iter().map(sees).collect()
    }

    /// Whether an item is searchable as a turn of a session.
    pub fn is_turn(&self, number: Number) -> bool {
        let rows = self.rows.get(&number).cloned().unwrap_or_default();
        self.passages[rows]
            .iter()
            .any(|passage| passage.thread.is_some())
    }

    /// Up to `limit` of the newest items before the item `before` that have all of `terms` in one passage.
    pub fn holding(&self, terms: &[Term], before: Number, limit: usize) -> Vec<Number> {
        let lists: Vec<_> = terms
            .iter()
            .map(|&term| self.corpus.postings(term))
            .collect();
        let has_all = |row: &u32| {
            lists
                .iter()
                .all(|list| list.binary_search_by_key(row, |it| it.0).is_ok())
        };
        let rarest = lists
            .iter()
            .min_by_key(|list| list.len())
            .copied()
            .unwrap_or_default();
        let rows = rarest
            .iter()
            .rev()
            .take(POSTINGS_READ)
            .map(|&(row, _)| row)
            .filter(has_all);
        let passages = rows.map(|row| &self.passages[row as usize]);
        let live = passages.filter(|passage| passage.until != Time::MIN && passage.number < before);
        live.take(limit).map(|passage| passage.number).collect()
    }

    fn thread(&mut self, session: &str) -> u32 {
        *self
            .thread_numbers
            .entry(session.into())
            .or_insert_with(|| {
                self.threads.push(Vec::new());
                self.threads.len() as u32 - 1
            })
    }

    fn speaker(&mut self, name: &str) -> u32 {
        let speaker = self
            .speakers
            .iter()
            .position(|known| known == name)
            .unwrap_or_else(|| {
                self.speakers.push(name.into());
                self.spoken.push(0);
                self.speakers.len() - 1
            });
        self.spoken[speaker] += 1;
        speaker as u32
    }
}

impl<R: Searchable> Index for PassageIndex<R> {
    const KINDS: &[Kind] = R::KINDS;

    fn new(model: &str) -> Self {
        Self {
            model: model.into(),
            passages: Vec::new(),
            corpus: Corpus::default(),
            rows: HashMap::new(),
            threads: Vec::new(),
            thread_numbers: HashMap::new(),
            speakers: Vec::new(),
            documents: HashMap::new(),
            spoken: Vec::new(),
            removed: 0,
            signs: KeptSigns::default(),
            record: PhantomData,
        }
    }

    fn insert(&mut self, raw: Raw) -> Result<()> {
        if raw.kind == Kind::Document {
            let document: DocumentRecord = raw.record()?;
            let version = Version {
                of: hash(document.place().group),
                start: document.start(),
                from: document.valid_from.unwrap_or(Time::MIN),
                until: document.expires_at.unwrap_or(Time::MAX),
                access: document.access,
            };
            self.documents.insert(raw.number, version);
            return Ok(());
        }
        let (record, first) = (raw.record::<R>()?, self.passages.len());
        let facets = record.facets();
        let thread = facets.thread.map(|(session, _)| self.thread(session));
        for (part, text) in record.passages().iter().enumerate() {
            if let Some((thread, (_, position))) = thread.zip(facets.thread) {
                let rows = &mut self.threads[thread as usize];
                rows.insert(
                    rows.partition_point(|&(other, _)| other <= position),
                    (position, self.passages.len() as u32),
                );
            }
            self.corpus.push(
                raw.vectors
                    .rows
                    .get(part)
                    .filter(|_| raw.vectors.model == self.model),
                Keywords::of(text),
            );
            let speaker = facets.speaker.map(|name| self.speaker(name));
            self.passages.push(Passage {
                number: raw.number,
                part: part as u32,
                at: facets.at,
                thread,
                speaker,
                asks: text.contains('?'),
                ends_asking: text.ends_with('?'),
                gives_name: thread.is_some() && gives_name(text),
                tells_time: thread.is_some() && has_time_word(text),
                has_signs: part < raw.vectors.words.len(),
                project: Label::of(&facets.project),
                document: facets.document,
                until: facets.expires_at.unwrap_or(Time::MAX),
            });
        }
        self.rows.insert(raw.number, first..self.passages.len());
        Ok(())
    }

    fn remove(&mut self, number: Number) {
        self.documents.remove(&number);
        for row in self.rows.remove(&number).unwrap_or_default() {
            self.passages[row].until = Time::MIN;
            self.corpus.matrix.blank(row);
            self.signs.remove(row);
            self.removed += 1;
            if let Some(speaker) = self.passages[row].speaker.map(|speaker| speaker as usize) {
                self.spoken[speaker] -= 1;
                if self.spoken[speaker] == 0 {
                    self.speakers[speaker].clear();
                }
            }
        }
    }

    fn write(&self, bytes: &mut Vec<u8>) -> bool {
        borsh::to_writer(bytes, self).is_ok()
    }

    fn read(bytes: &mut impl std::io::Read) -> Option<Self> {
        borsh::from_reader(bytes).ok()
    }

    fn bytes(&self) -> usize {
        let turns = self.threads.iter().map(Vec::len).sum();
        self.corpus.bytes() + BYTES_A_PASSAGE * self.passages.len() + KeptSigns::bytes(turns)
    }

    fn is_wasteful(&self) -> bool {
        let a_third = self.passages.len() / 3;
        self.removed > SPARE_ROWS + a_third
    }
}
