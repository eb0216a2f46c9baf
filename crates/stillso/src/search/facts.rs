//! Which live facts does a space hold, and under which words, names and vectors?
//!
//! Each fact is a row: a vector and words in the corpus, an entry for ranking, and its record. It is
//! also filed under the reconciler's keys, so one index serves reads and writes. The clock needs no
//! update: an entry says when it is served, and each read brings its own [`Sight`].

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use super::Index;
use super::cache::SPARE_ROWS;
use super::corpus::{Corpus, any, best_first};
use super::lists::Lists;
use super::matrix::{Matrix, as_values};
use super::records::Records;
use super::shelf::Shelf;
use super::sight::{Label, Sight};
use crate::ledger::{Raw, Space};
use crate::model::{
    Cardinality, Category, Error, FactRecord, Item, Kind, Number, Origin, Record, Result, Slot,
    Status, Time, USER, Vector, Vectors, as_text,
};
use crate::reconcile::{Held, Key};
use crate::text::keywords::Keywords;
use crate::text::terms::{Term, node, term_set};
use crate::text::vocabulary::{Common, common, tool};

/// The most bytes of a value that are searchable by keyword.
const SEARCHABLE: usize = 16 << 10;

/// A write compares its text with so many of the newest facts, and finds older ones by their words alone.
const NEWEST_COMPARED: usize = 1000;

/// An estimate for the cache's budget, of a row beside its record, its keys and its corpus.
const BYTES_AN_ENTRY: usize = 70;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct FactIndex {
    model: String,
    /// One for each row of the corpus. Removed ones stay, and are never current.
    pub(super) entries: Vec<FactEntry>,
    /// The rows that every read sees, and the conditions of those that only some do.
    always: Vec<bool>,
    sometimes: BTreeMap<u32, Served>,
    #[borsh(skip)]
    records: Records,
    #[borsh(skip)]
    shelf: Option<Shelf>,
    pub(super) corpus: Corpus,
    pub(super) attributes: Vec<Attribute>,
    attribute_numbers: HashMap<String, u32>,
    rows: BTreeMap<Number, u32>,
    /// In the order of the facts' numbers, which unlike that of rows is the same in every process.
    filed: Lists<u32>,
    /// The rows that are filed under neither their subject nor their value, or only under their subject.
    pub(super) unfiled: Vec<u32>,
    has_older_readings: bool,
}

/// To whom a fact is served: in this project, from the first of these times and before the second.
#[derive(Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
struct Served(Label, Time, Time);

impl Served {
    fn to(&self, sight: Sight) -> bool {
        sight.is_within(self.1, self.2) && sight.sees_project(self.0)
    }
}

/// What ranking needs of a fact.
#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct FactEntry {
    pub number: Number,
    pub subject: Term,
    pub value: Term,
    is_live: bool,
    pub attribute: u32,
    pub critical: bool,
    is_key: bool,
    pub category: Category,
    /// Its value names something, so a path can go through it.
    pub is_edge: bool,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(super) struct Attribute {
    pub key: String,
    pub terms: Vec<Term>,
    #[borsh(serialize_with = "write_common", deserialize_with = "read_common")]
    pub common: Option<&'static Common>,
    /// How many live facts have it. With none it has no terms, as an index loaded afresh would not know it.
    facts: usize,
}

impl Attribute {
    pub fn tells_a_place(&self) -> bool {
        self.key.ends_with(" in") || self.key.ends_with(" at")
    }
}

fn write_common<W: std::io::Write>(
    common: &Option<&Common>,
    writer: &mut W,
) -> std::io::Result<()> {
    common.map(|common| common.name).serialize(writer)
}

fn read_common<R: std::io::Read>(reader: &mut R) -> std::io::Result<Option<&'static Common>> {
    Ok(Option::<String>::deserialize_reader(reader)?.and_then(|name| common(&name)))
}

/// What is embedded for a fact.
pub(crate) fn embedded_text(fact: &FactRecord) -> String {
    fact.text().replacen(" · ", " ", 1)
}

impl FactIndex {
    /// Adds a fact that is served at all times, whatever its status: for an index of the past.
    pub fn insert_timeless(&mut self, item: &Item<FactRecord>) -> Result<()> {
        let json = serde_json::to_vec(&item.record).map_err(Error::internal)?;
        self.add(
            item.number,
            item,
            json,
            &item.vectors,
            (Time::MIN, Time::MAX),
        );
        Ok(())
    }

    fn add(
        &mut self,
        number: Number,
        fact: &FactRecord,
        json: Vec<u8>,
        vectors: &Vectors,
        served: (Time, Time),
    ) {
        let row = self.entries.len() as u32;
        let flagged = fact.now.status == Status::Flagged;
        let attribute = self.attribute(&fact.slot);
        let words = if flagged {
            Keywords::default()
        } else {
            keywords(fact, &self.attributes[attribute as usize])
        };
        self.corpus.push(
            vectors.rows.first().filter(|_| vectors.model == self.model),
            words,
        );
        self.entries.push(FactEntry {
            number,
            subject: node(&fact.slot.subject),
            value: node(&fact.gist()),
            is_live: true,
            attribute,
            category: fact.category(),
            critical: fact.now.labels.critical,
            is_key: fact.slot.keyed,
            is_edge: fact.value.is_string()
                && !fact.negated
                && !fact.slot.keyed
                && !fact.slot.statement,
        });
        self.has_older_readings |= fact.source.is_some() && fact.reader.is_none();
        let (served, is_served) = (
            Served(Label::of(&fact.slot.project), served.0, served.1),
            !flagged && !fact.now.disabled,
        );
        let is_always = served == Served(Label::default(), Time::MIN, Time::MAX);
        self.always.push(is_served && is_always);
        self.sometimes
            .extend((is_served && !is_always).then_some((row, served)));
        for Key::Filed(key) | Key::Word(key) in Key::all(fact) {
            self.filed.add(key, row, |&other| {
                self.entries[other as usize].number <= number
            });
        }
        self.unfiled
            .extend((fact.slot.keyed || !fact.value.is_string()).then_some(row));
        self.records.add(row as usize, json, self.shelf.is_some());
        self.rows.insert(number, row);
    }

    fn attribute(&mut self, slot: &Slot) -> u32 {
        // A category is no attribute, and no question asks for it by its name. But "instruction" is both.
        let key = &if slot.statement && slot.attribute != "instruction" {
            String::new()
        } else {
            slot.attribute.clone()
        };
        let number = self.attribute_numbers.get(key).copied().unwrap_or_else(|| {
            self.attribute_numbers
                .insert(key.clone(), self.attributes.len() as u32);
            self.attributes.push(Attribute {
                key: key.clone(),
                terms: Vec::new(),
                common: common(key),
                facts: 0,
            });
            self.attributes.len() as u32 - 1
        });
        let attribute = &mut self.attributes[number as usize];
        if attribute.facts == 0 {
            attribute.terms = term_set(key);
        }
        attribute.facts += 1;
        number
    }

    pub(super) fn is_seen(&self, row: usize, sight: Sight) -> bool {
        self.always[row]
            || self
                .sometimes
                .get(&(row as u32))
                .is_some_and(|served| served.to(sight))
    }

    /// For each row, whether it is in sight.
    pub(super) fn visible(&self, sight: Sight) -> Vec<bool> {
        let mut visible = self.always.clone();
        self.sometimes
            .iter()
            .for_each(|(&row, served)| visible[row as usize] = served.to(sight));
        visible
    }

    /// The live items of some rows, each with its row.
    fn items(
        &self,
        space: &Space,
        rows: Range<usize>,
    ) -> Result<impl Iterator<Item = (usize, Raw)>> {
        let entries = self.entries.iter().take(rows.end).skip(rows.start);
        let numbers: Vec<_> = entries
            .filter(|entry| entry.is_live)
            .map(|entry| entry.number)
            .collect();
        Ok(self
            .shelf
            .as_ref()
            .ok_or_else(Error::stale)?
            .live(space, &numbers)?
            .into_iter()
            .filter_map(|raw| Some((*self.rows.get(&raw.number)? as usize, raw))))
    }

    /// Makes sure that the vectors of the wanted rows are here.
    fn fetch(&self, wanted: impl Fn(Range<usize>) -> bool) -> Result<()> {
        let Some(shelf) = &self.shelf else {
            return Ok(());
        };
        let (space, dimension) = (
            std::cell::LazyCell::new(|| shelf.open()),
            self.corpus.matrix.dimension,
        );
        self.corpus.matrix.fetch(wanted, |id, rows| {
            let space = space.as_ref().map_err(Clone::clone)?;
            if let Some(page) = shelf.page(space, Kind::Fact, id)? {
                return Ok(as_values(page));
            }
            let mut page = vec![0; rows.len() * dimension];
            for (row, raw) in self.items(space, rows.clone())? {
                let values = raw
                    .vectors
                    .rows
                    .iter()
                    .take(1)
                    .flat_map(|vector| &vector.values);
                page[(row - rows.start) * dimension..][..dimension]
                    .iter_mut()
                    .zip(values)
                    .for_each(|(to, from)| *to = *from);
            }
            Ok(page)
        })
    }

    /// The cosine of each wanted row with `vector`, and 0 for the others.
    pub(super) fn cosines(&self, vector: &Vector, wanted: &[bool]) -> Result<Vec<f32>> {
        self.fetch(|rows| any(&wanted[rows]))?;
        Ok(self.corpus.cosines(vector, wanted))
    }

    pub(super) fn held(&self, row: usize) -> Result<Held> {
        let record = self.records.get(row, |rows| {
            let space = self.shelf.as_ref().ok_or_else(Error::stale)?.open()?;
            Ok(self
                .items(&space, rows)?
                .map(|(row, raw)| (row, raw.json))
                .collect())
        })?;
        let (number, state) = (self.entries[row].number, record.state());
        Ok(Item {
            number,
            version: 0,
            state,
            record,
            vectors: Vectors::default(),
        })
    }

    pub fn get(&self, number: Number) -> Result<Option<Held>> {
        self.rows
            .get(&number)
            .map(|&row| self.held(row as usize))
            .transpose()
    }

    /// The rows under `key`, the last added first.
    pub(super) fn rows(&self, key: Key) -> Box<dyn Iterator<Item = usize> + '_> {
        match key {
            Key::Filed(key) => {
                let rows = self.filed.get(key).iter().rev().map(|&row| row as usize);
                Box::new(rows.filter(|&row| self.entries[row].is_live))
            }
            Key::Word(term) => {
                let rows = self
                    .corpus
                    .postings(term)
                    .iter()
                    .rev()
                    .map(|&(row, _)| row as usize);
                Box::new(rows.filter(|&row| self.entries[row].is_live))
            }
        }
    }

    /// Up to `limit` of the facts under `key`, the last added first, without those that `skip` names.
    pub fn find(&self, key: Key, limit: usize, skip: impl Fn(Number) -> bool) -> Result<Vec<Held>> {
        self.rows(key)
            .filter(|&row| !skip(self.entries[row].number))
            .take(limit)
            .map(|row| self.held(row))
            .collect()
    }

    /// Whether the reader's project has since been given a value of its own for the slot of this unlabelled fact. The
    /// fact still holds elsewhere. A model's word hides nothing, and nothing hides a critical fact.
    pub fn is_overridden(&self, fact: &FactRecord, sight: Sight) -> Result<bool> {
        let is_single = |fact: &FactRecord| fact.now.cardinality == Cardinality::One;
        if !sight.is_of_one_project()
            || fact.slot.project.is_some()
            || !is_single(fact)
            || fact.now.labels.critical
        {
            return Ok(false);
        }
        for row in self
            .rows(Key::alike(&fact.slot))
            .filter(|&row| self.is_seen(row, sight))
        {
            let other = self.held(row)?;
            let is_its_own = other.slot.project.is_some()
                && Slot {
                    project: None,
                    ..other.slot.clone()
                } == fact.slot;
            if is_its_own
                && is_single(&other)
                && other.origin != Origin::Agent
                && other.confirmed_at >= fact.confirmed_at
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// So many of the facts in sight that are nearest to a vector, each with its cosine.
    pub fn nearest(&self, vector: &Vector, sight: Sight, count: usize) -> Result<Vec<(f32, Held)>> {
        let rows = self.rows.values().rev().take(NEWEST_COMPARED);
        let mut rows: Vec<_> = rows
            .copied()
            .filter(|&row| self.is_seen(row as usize, sight))
            .collect();
        rows.sort_unstable();
        self.fetch(|page| {
            rows.get(rows.partition_point(|&row| (row as usize) < page.start))
                .is_some_and(|&row| (row as usize) < page.end)
        })?;
        let scored = rows
            .iter()
            .map(|&row| (self.corpus.cosine(vector, row as usize), row))
            .collect();
        let best = best_first(scored, |row| self.entries[row as usize].number).take(count);
        best.map(|(cosine, row)| Ok((cosine, self.held(row)?)))
            .collect()
    }

    /// The numbers of the facts in sight, newest first.
    pub fn newest(&self, sight: Sight) -> impl Iterator<Item = Number> {
        self.rows
            .iter()
            .rev()
            .filter(move |(_, row)| self.is_seen(**row as usize, sight))
            .map(|(number, _)| *number)
    }

    /// The facts in sight, in the order in which a prompt wants them, and the newest first among equals.
    /// `may_be_critical` picks attributes whose facts are critical though they are not marked.
    pub fn by_priority(
        &self,
        sight: Sight,
        may_be_critical: impl Fn(&str) -> bool,
    ) -> Vec<(Priority, Number)> {
        let user = node(USER);
        let picked = self
            .attributes
            .iter()
            .map(|a| may_be_critical(&a.key))
            .collect::<Vec<_>>();
        let priority = |entry: &FactEntry| match entry.subject == user {
            _ if entry.critical || picked[entry.attribute as usize] => Priority::Critical,
            _ if entry.is_key => Priority::Key,
            _ if entry.category.is_standing() => Priority::Standing,
            true => Priority::Own,
            false => Priority::Other,
        };
        let entries = self
            .rows
            .values()
            .rev()
            .filter(|&&row| self.is_seen(row as usize, sight))
            .map(|&row| &self.entries[row as usize]);
        let mut facts: Vec<_> = entries
            .map(|entry| (priority(entry), entry.number))
            .collect();
        facts.sort_by_key(|(priority, _)| *priority);
        facts
    }

    /// Whether any live fact has the attribute with this key.
    pub fn has_attribute(&self, key: &str) -> bool {
        self.attribute_numbers
            .get(key)
            .is_some_and(|&number| self.attributes[number as usize].facts > 0)
    }

    /// Whether it has held a fact that was read from a text before facts recorded their reader.
    pub fn has_older_readings(&self) -> bool {
        self.has_older_readings
    }
}

/// How much a prompt wants a fact, whatever is asked. The most wanted comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    Critical,
    /// An instruction or a constraint.
    Standing,
    /// It is about the user.
    Own,
    Other,
    /// A value that `put` keeps for a program.
    Key,
}

/// The words under which a fact is found. A common attribute brings every word that may ask for it.
fn keywords(fact: &FactRecord, attribute: &Attribute) -> Keywords {
    let value = as_text(&fact.value);
    let value = &value[..value.floor_char_boundary(SEARCHABLE)];
    let subject = if fact.slot.subject == USER {
        ""
    } else {
        &fact.subject
    };
    let scope = fact.scope.as_deref().unwrap_or_default();
    let kind = tool(value).map_or("", |tool| tool.kind);
    let others = fact.cues.iter().chain(&fact.now.labels.tags);
    let mut found = Keywords::of(value);
    for name in [subject, scope, kind]
        .into_iter()
        .chain(others.map(String::as_str))
    {
        let more = Keywords::of(name);
        found.terms.extend(more.terms);
        found.forms.extend(more.forms);
    }
    let words = &mut found.terms;
    let mut worded = fact.wording.as_deref().map(term_set).unwrap_or_default();
    worded.retain(|word| !words.contains(word));
    words.extend(worded);
    words.extend(
        attribute
            .common
            .map_or(&attribute.terms, |common| &common.terms),
    );
    found
}

impl Index for FactIndex {
    const KINDS: &[Kind] = &[Kind::Fact];

    fn new(model: &str) -> Self {
        Self {
            model: model.into(),
            ..Self::default()
        }
    }

    fn insert(&mut self, raw: Raw) -> Result<()> {
        let fact: FactRecord = raw.record()?;
        let from = if fact.now.status == Status::Scheduled {
            fact.valid_from
        } else {
            Time::MIN
        };
        let until = [fact.now.valid_to, fact.now.labels.expires_at]
            .into_iter()
            .flatten()
            .min()
            .unwrap_or(Time::MAX);
        self.add(raw.number, &fact, raw.json, &raw.vectors, (from, until));
        Ok(())
    }

    fn remove(&mut self, number: Number) {
        let Some(row) = self.rows.remove(&number) else {
            return;
        };
        self.records.remove(row as usize);
        self.sometimes.remove(&row);
        (
            self.entries[row as usize].is_live,
            self.always[row as usize],
        ) = (false, false);
        self.corpus.matrix.blank(row as usize);
        let attribute = &mut self.attributes[self.entries[row as usize].attribute as usize];
        attribute.facts -= 1;
        if attribute.facts == 0 {
            attribute.terms.clear();
        }
    }

    fn write(&self, bytes: &mut Vec<u8>) -> bool {
        borsh::to_writer(bytes, self).is_ok()
    }

    fn read(bytes: &mut impl std::io::Read) -> Option<Self> {
        borsh::from_reader(bytes).ok()
    }

    fn lend(&mut self, shelf: Shelf) {
        self.shelf = Some(shelf);
    }

    fn is_spoilt(&self) -> bool {
        self.shelf.as_ref().is_some_and(Shelf::has_met_damage)
    }

    fn paged(&self) -> Option<&Matrix> {
        Some(&self.corpus.matrix)
    }

    fn bytes(&self) -> usize {
        self.corpus.bytes()
            + self.records.bytes()
            + self.filed.bytes()
            + BYTES_AN_ENTRY * (self.entries.len() + self.sometimes.len())
    }

    fn is_wasteful(&self) -> bool {
        let live_and_a_quarter = self.rows.len() * 5 / 4;
        self.entries.len() > SPARE_ROWS + live_and_a_quarter
    }
}
