//! Which live facts does a space hold, and under which words, names and vectors?
//!
//! Each fact is a row: a vector and words in the corpus, an entry for ranking, and its record. It is
//! also filed under the reconciler's keys, so one index serves reads and writes. The clock needs no
//! update: an entry says when it is served, and each read brings its own [`Sight`].

use std::collections::{BTreeSet, HashMap};

use super::Index;
use super::cache::SPARE_ROWS;
use super::corpus::{Corpus, best_first};
use crate::ledger::Raw;
use crate::model::{
    Category, Error, FactRecord, Item, Kind, Number, Record, Result, Scope, Slot, Status, Time,
    USER, Vector, Vectors, as_text, label_parts,
};
use crate::reconcile::{Held, Key};
use crate::text::keywords::Keywords;
use crate::text::terms::{Term, hash, node, term_set};
use crate::text::vocabulary::{Common, common, tool};

/// The most bytes of a value that are searchable by keyword.
const SEARCHABLE: usize = 16 << 10;

/// A write compares its text with so many of the newest facts, and finds older ones by their words alone.
const NEWEST_COMPARED: usize = 1000;

// Estimates for the cache's budget: a row beside its record and corpus, and one key that it is under.
const BYTES_AN_ENTRY: usize = 120;
const BYTES_A_KEY: usize = 36;

#[derive(Default)]
pub(crate) struct FactIndex {
    model: String,
    /// One for each row of the corpus. Removed ones stay, and are never current.
    pub(super) entries: Vec<FactEntry>,
    /// Records stay as JSON until they are wanted, which halves the memory.
    records: Vec<Box<[u8]>>,
    pub(super) corpus: Corpus,
    pub(super) attributes: Vec<Attribute>,
    attribute_numbers: HashMap<String, u32>,
    rows: std::collections::BTreeMap<Number, u32>,
    /// In the order of the facts' numbers, which unlike that of rows is the same in every process.
    filed: BTreeSet<(Term, Number, u32)>,
    record_bytes: usize,
    has_older_readings: bool,
}

/// What ranking needs of a fact.
pub(super) struct FactEntry {
    pub number: Number,
    pub subject: Term,
    pub value: Term,
    project: Label,
    /// It is served from the first of these times, and before the second.
    from: Time,
    until: Time,
    pub attribute: u32,
    pub critical: bool,
    is_key: bool,
    pub category: Category,
    /// Its value names something, so a path can go through it.
    pub is_edge: bool,
}

pub(super) struct Attribute {
    pub key: String,
    pub terms: Vec<Term>,
    pub common: Option<&'static Common>,
    /// How many live facts have it. With none it has no terms, as an index loaded afresh would not know it.
    facts: usize,
}

/// Which facts a read may see.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    now: Time,
    project: Option<Term>,
    branch: Option<Term>,
    /// The project's other names.
    known_as: &'a [String],
    /// The projects that are switched off.
    hidden: &'a [String],
}

/// An item's project and branch, each 0 for none.
#[derive(Clone, Copy, Default, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(super) struct Label {
    project: Term,
    branch: Term,
}

impl Label {
    pub fn of(label: &Option<String>) -> Self {
        label
            .as_deref()
            .map(label_parts)
            .map_or(Self::default(), |(project, branch)| Self {
                project: hash([project]),
                branch: branch.map_or(0, |branch| hash([branch])),
            })
    }
}

impl<'a> Sight<'a> {
    pub fn new(now: Time, project: &Option<String>) -> Self {
        Self {
            now,
            project: project.as_ref().map(|project| hash([project])),
            branch: None,
            known_as: &[],
            hidden: &[],
        }
    }

    pub fn of(now: Time, scope: &'a Scope) -> Self {
        Self {
            branch: scope.branch.as_ref().map(|branch| hash([branch])),
            known_as: if scope.known_as.len() > 1 {
                &scope.known_as
            } else {
                &[]
            },
            hidden: &scope.hidden,
            ..Self::new(now, &scope.project)
        }
    }

    pub(super) fn sees_project(&self, label: Label) -> bool {
        let is_among = |names: &[String]| names.iter().any(|name| hash([name]) == label.project);
        let is_ours = |project| project == label.project || is_among(self.known_as);
        (label.project == 0 || self.project.map_or_else(|| !is_among(self.hidden), is_ours))
            && (label.branch == 0 || self.branch.is_none_or(|branch| branch == label.branch))
    }

    pub(super) fn sees(&self, entry: &FactEntry) -> bool {
        entry.from <= self.now && self.now < entry.until && self.sees_project(entry.project)
    }

    pub(super) fn is_before(&self, time: Time) -> bool {
        self.now < time
    }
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
            project: Label::of(&fact.slot.project),
            from: served.0,
            until: if flagged || fact.now.disabled {
                Time::MIN
            } else {
                served.1
            },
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
        self.filed.extend(filed(fact).map(|key| (key, number, row)));
        self.record_bytes += json.len();
        self.records.push(json.into());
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

    pub(super) fn held(&self, row: usize) -> Result<Held> {
        let record: FactRecord =
            serde_json::from_slice(&self.records[row]).map_err(Error::internal)?;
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
                let filed = self.filed.range((key, 0, 0)..=(key, Number::MAX, u32::MAX));
                Box::new(filed.rev().map(|&(.., row)| row as usize))
            }
            Key::Word(term) => {
                let rows = self
                    .corpus
                    .postings(term)
                    .iter()
                    .rev()
                    .map(|&(row, _)| row as usize);
                Box::new(rows.filter(|&row| !self.records[row].is_empty()))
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

    /// So many of the facts in sight that are nearest to a vector, each with its cosine.
    pub fn nearest(&self, vector: &Vector, sight: Sight, count: usize) -> Result<Vec<(f32, Held)>> {
        let rows = self.rows.values().rev().take(NEWEST_COMPARED);
        let rows = rows.filter(|&&row| sight.sees(&self.entries[row as usize]));
        let scored = rows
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
            .filter(move |(_, row)| sight.sees(&self.entries[**row as usize]))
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
            .map(|&row| &self.entries[row as usize]);
        let mut facts: Vec<_> = entries
            .filter(|entry| sight.sees(entry))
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

fn filed(fact: &FactRecord) -> impl Iterator<Item = Term> {
    Key::all(fact)
        .into_iter()
        .map(|(Key::Filed(key) | Key::Word(key))| key)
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
        for key in self.held(row as usize).iter().flat_map(|fact| filed(fact)) {
            self.filed.remove(&(key, number, row));
        }
        self.record_bytes -= std::mem::take(&mut self.records[row as usize]).len();
        self.entries[row as usize].until = Time::MIN;
        self.corpus.blank(row as usize);
        let attribute = &mut self.attributes[self.entries[row as usize].attribute as usize];
        attribute.facts -= 1;
        if attribute.facts == 0 {
            attribute.terms.clear();
        }
    }

    fn bytes(&self) -> usize {
        self.corpus.bytes()
            + self.record_bytes
            + BYTES_AN_ENTRY * self.entries.len()
            + BYTES_A_KEY * self.filed.len()
    }

    fn is_wasteful(&self) -> bool {
        let live_and_a_quarter = self.rows.len() * 5 / 4;
        self.entries.len() > SPARE_ROWS + live_and_a_quarter
    }
}
