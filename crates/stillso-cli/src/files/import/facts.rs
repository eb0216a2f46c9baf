//! Which fact does this row of a table or of JSON state?
//!
//! A value is kept as it was written, but for a decimal comma. Columns with no meaning here are kept as metadata, and
//! named in a notice. Undated rows of one slot are a list, since nothing says that one came after another, unless
//! their attribute is known to hold one value.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;
use stillso::{Act, Cardinality, limits};

use super::dates::AT;
use super::fields::{
    Fields, Outcome, Row, as_typed, damaged, is_among, metadata, missing, scalar, trim,
};
use super::format::{ATTRIBUTE, VALUE};
use super::reader::Reader;
use super::sink::{Sink, Syntax, stamp};
use super::subjects::{self, Subjects};
use super::{Format, Record, Terms};

const SCOPE: &[&str] = &["scope", "context", "qualifier"];
const CARDINALITY: &[&str] = &["cardinality", "multiple", "many", "multi_valued"];
const TAGS: &[&str] = &["tags", "tag", "labels", "categories", "category"];
const ACT: &[&str] = &["act"];
const UNTIL: &[&str] = &["valid_to", "valid_until", "expires_at"];
/// What a spreadsheet shows in place of a formula's result.
const FORMULA_ERRORS: &[&str] = &[
    "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
];

/// When a row was last changed, which outranks when it was made.
const UPDATED: &[&str] = &[
    "last_updated",
    "last_update",
    "updated",
    "updated_on",
    "last_modified",
    "modified",
    "modified_at",
    "date_modified",
];
/// Columns that are kept as metadata, and whose meaning is plain all the same.
const BOOKKEEPING: &[&str] = &["id", "status", "metadata", "user", "user_id", ""];
/// Bytes of an unknown status that a notice quotes.
const SHOWN: usize = 24;
/// Slots whose undated values are watched at once. Watching then starts afresh, to keep memory flat.
const WATCHED: usize = 400_000;

#[derive(Default)]
pub(super) struct Rows {
    subjects: Subjects,
    /// The hash of each slot's first undated value, by the slot's.
    undated: HashMap<u64, u64>,
    hasher: RandomState,
}

impl Reader for Rows {
    fn row(&mut self, row: &Row, sink: &mut Sink) -> Outcome {
        let mut record = fact(row, &mut self.subjects, sink)?;
        self.list_if_repeated(&mut record);
        Ok(sink.emit(record)?)
    }
}

impl Rows {
    fn list_if_repeated(&mut self, record: &mut Record) {
        let Record::Fact {
            subject,
            attribute,
            scope,
            value,
            act,
            cardinality,
            at,
            terms,
            ..
        } = record
        else {
            return;
        };
        if self.undated.len() >= WATCHED {
            self.undated.clear();
        }
        let names = [
            subject.as_ref(),
            Some(&*attribute),
            scope.as_ref(),
            terms.project.as_ref(),
        ];
        let slot = self
            .hasher
            .hash_one(names.map(|name| name.map(|name| name.to_lowercase())));
        if *act == Act::Retract || terms.replaces.is_some() {
            self.undated.remove(&slot);
        } else if *act == Act::Assert
            && !terms.negated
            && at.or(terms.valid_from).or(terms.until).is_none()
        {
            let value = self.hasher.hash_one(value.to_string().to_lowercase());
            let is_another = *self.undated.entry(slot).or_insert(value) != value;
            if is_another && Cardinality::usual(attribute) != Some(Cardinality::One) {
                cardinality.get_or_insert(Cardinality::Many);
            }
        }
    }
}

fn fact(row: &Row, subjects: &mut Subjects, sink: &mut Sink) -> Outcome<Record> {
    // A blank cell under `value` is not made up for by a column named `object`.
    let column = |names: &'static [&'static str]| {
        names.chunks(1).find(|name| row.has(name)).unwrap_or(names)
    };
    let [attribute, scope] = [ATTRIBUTE, SCOPE].map(column);
    let subject = subjects::column(row, &sink.options.subject_column);
    let when = if row.field(UPDATED).is_some() {
        UPDATED
    } else {
        AT
    };
    let read = [
        subject.as_slice(),
        attribute,
        scope,
        VALUE,
        when,
        CARDINALITY,
        TAGS,
        ACT,
        UNTIL,
        &["valid_from"],
        &["negated"],
        &["critical"],
        &["replaces"],
        &["project"],
    ];
    let is_known = |name: &str| {
        read.iter()
            .chain(&[AT, UPDATED, BOOKKEEPING])
            .any(|names| is_among(name, names))
    };
    let unknown: Vec<_> = row.keys().filter(|name| !is_known(name)).collect();
    if let Syntax::Text(separator) = sink.syntax {
        sink.numbers.learn(row, separator == b';');
    }
    // A program's JSON is full of fields that mean nothing here, and they matter only if one may be the subject.
    if !unknown.is_empty() && (sink.syntax != Syntax::Json || subject.is_none()) {
        let names: Vec<_> = unknown.iter().map(|name| format!("{name:?}")).collect();
        let whose = if subject.is_none() {
            ", on facts about the user"
        } else {
            ""
        };
        sink.notice(format!(
            "not understood, and kept as metadata{whose}: {}",
            names.join(", ")
        ));
    }
    let subject = subjects.of(row, &unknown, sink)?;
    let (metadata, terms) = (metadata(row, &read), Box::new(Terms::of(row, sink)?));
    let (attribute, scope, act) = (
        row.required_name(attribute)?,
        row.name(scope)?,
        act(row, sink)?,
    );
    let value = if act == Act::Retract && row.field(VALUE).is_none() {
        Value::Null
    } else {
        value(row)?
    };
    let (at, cardinality, tags) = (sink.dates.field(row, when)?, cardinality(row)?, tags(row)?);
    let written = scalar(&value).unwrap_or_else(|| value.to_string());
    let value = match (value, sink.syntax) {
        (Value::String(cell), Syntax::Text(_)) => sink.numbers.with_point(&cell)?.into(),
        (value, _) => value,
    };
    let slot = [&subject, &scope].map(|name| name.as_deref().unwrap_or_default());
    let deed = match act {
        Act::Retract => "retract",
        Act::Hedged => "hedged",
        Act::Past => "past",
        _ => "",
    };
    let deed = format!(
        "{deed}{}{}",
        if terms.negated { "not" } else { "" },
        terms.project.as_deref().unwrap_or_default()
    );
    let key = sink.counted_key(
        Format::Facts,
        &[slot[0], &attribute, slot[1], &written, &stamp(at), &deed],
    );
    Ok(Record::Fact {
        place: sink.place(),
        key,
        subject,
        attribute,
        scope,
        value,
        act,
        cardinality,
        at,
        tags,
        metadata,
        terms,
    })
}

impl Terms {
    fn of(row: &Row, sink: &mut Sink) -> Outcome<Self> {
        let switch = |name: &str| match row.word(&[name]).as_str() {
            "" | "false" | "no" | "n" | "0" => Ok(false),
            "true" | "yes" | "y" | "1" => Ok(true),
            _ => Err(damaged(format!("`{name}` is not true or false"))),
        };
        Ok(Self {
            negated: switch("negated")?,
            critical: switch("critical")?,
            replaces: row.field(&["replaces"]).cloned(),
            project: row.name(&["project"])?,
            valid_from: sink.dates.field(row, &["valid_from"])?,
            until: sink.dates.field(row, UNTIL)?,
        })
    }
}

pub(super) fn value(row: &Row) -> Outcome<Value> {
    let column = VALUE.chunks(1).find(|name| row.has(name)).unwrap_or(VALUE);
    match row.field(column).ok_or_else(|| missing("value"))? {
        value if value.to_string().len() > limits::TEXT => Err(damaged(format!(
            "`value` is over {} bytes long",
            limits::TEXT
        ))),
        Value::String(text) if FORMULA_ERRORS.contains(&text.trim()) => {
            Err(damaged("`value` is a spreadsheet's error"))
        }
        Value::String(text) => Ok(as_typed(trim(text)).into()),
        value => Ok(value.clone()),
    }
}

fn act(row: &Row, sink: &mut Sink) -> Outcome<Act> {
    Ok(match row.word(ACT).as_str() {
        "" => act_of_status(row, sink),
        "assert" => Act::Assert,
        "past" => Act::Past,
        "hedged" => Act::Hedged,
        "retract" => Act::Retract,
        _ => return Err(damaged("`act` is not assert, past, retract or hedged")),
    })
}

/// A list of facts with their history must not make the old ones current.
fn act_of_status(row: &Row, sink: &mut Sink) -> Act {
    match row.word(&["status"]).as_str() {
        "" | "active" | "current" | "scheduled" => Act::Assert,
        "superseded" | "retracted" | "expired" | "historical" | "inactive" | "cancelled"
        | "canceled" | "ended" => Act::Past,
        "flagged" => Act::Hedged,
        other => {
            let other = &other[..other.floor_char_boundary(SHOWN)];
            sink.notice(format!(
                "the status {other:?} is not understood, so its rows are current; `ended` files a row in history"
            ));
            Act::Assert
        }
    }
}

fn cardinality(row: &Row) -> Outcome<Option<Cardinality>> {
    let counted = row.has(&["cardinality"]);
    match row.word(CARDINALITY).as_str() {
        "" => Ok(None),
        "1" => Ok(Some(if counted {
            Cardinality::One
        } else {
            Cardinality::Many
        })),
        word if is_among(word, &["one", "single", "false", "no", "0"]) => {
            Ok(Some(Cardinality::One))
        }
        word if is_among(word, &["many", "multi", "multiple", "true", "yes"]) => {
            Ok(Some(Cardinality::Many))
        }
        _ => Err(damaged("`cardinality` is not one or many")),
    }
}

fn tags(row: &Row) -> Outcome<Vec<String>> {
    let tags: Vec<String> = match row.field(TAGS) {
        Some(Value::Array(tags)) => tags.iter().filter_map(scalar).collect(),
        _ => {
            // A cell may hold a list as JSON or Python prints it.
            let cell = row.text(TAGS).unwrap_or_default();
            let tags = cell
                .split([',', ';', '|'])
                .map(|tag| tag.trim_matches([' ', '[', ']', '"', '\'']));
            tags.filter(|tag| !tag.is_empty())
                .map(str::to_owned)
                .collect()
        }
    };
    if tags.iter().any(|tag| tag.len() > limits::NAME) {
        return Err(damaged(format!(
            "a tag is over {} bytes long",
            limits::NAME
        )));
    }
    Ok(tags)
}
