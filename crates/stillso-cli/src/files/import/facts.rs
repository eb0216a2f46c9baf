//! Which fact does this row of a table or of JSON state?
//!
//! A value is kept as it was written, and columns with no meaning here are kept as metadata.

use serde_json::Value;
use stillso::{Act, Cardinality, limits};

use super::dates::AT;
use super::fields::{
    Fields, Outcome, Row, as_typed, damaged, is_among, metadata, missing, scalar, trim,
};
use super::format::{ATTRIBUTE, VALUE};
use super::sink::{Sink, stamp};
use super::{Format, Record, Terms};

const SUBJECT: &[&str] = &["subject", "entity", "about", "who", "person"];
const SCOPE: &[&str] = &["scope", "context", "qualifier"];
const CARDINALITY: &[&str] = &["cardinality", "multiple", "many", "multi_valued"];
const TAGS: &[&str] = &["tags", "tag", "labels", "categories", "category"];
const ACT: &[&str] = &["act"];
const UNTIL: &[&str] = &["valid_to", "valid_until", "expires_at"];
/// What a spreadsheet shows in place of a formula's result.
const FORMULA_ERRORS: &[&str] = &[
    "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
];

pub(super) fn fact(row: &Row, sink: &mut Sink) -> Outcome {
    // A blank cell under `value` is not made up for by a column named `object`.
    let column = |names: &'static [&'static str]| {
        names.chunks(1).find(|name| row.has(name)).unwrap_or(names)
    };
    let [subject, attribute, scope] = [SUBJECT, ATTRIBUTE, SCOPE].map(column);
    let terms: [&[&str]; 6] = [
        UNTIL,
        &["valid_from"],
        &["negated"],
        &["critical"],
        &["replaces"],
        &["project"],
    ];
    let read = [
        &[subject, attribute, scope, VALUE, AT, CARDINALITY, TAGS, ACT][..],
        &terms,
    ]
    .concat();
    let (metadata, terms) = (metadata(row, &read), Box::new(Terms::of(row, sink)?));
    let (subject, attribute, scope) = (
        row.name(subject)?,
        row.required_name(attribute)?,
        row.name(scope)?,
    );
    let act = act(row)?;
    let value = if act == Act::Retract && row.field(VALUE).is_none() {
        Value::Null
    } else {
        value(row)?
    };
    let (at, cardinality, tags) = (sink.dates.field(row, AT)?, cardinality(row)?, tags(row)?);
    let written = scalar(&value).unwrap_or_else(|| value.to_string());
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
    Ok(sink.emit(Record::Fact {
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
    })?)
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

fn act(row: &Row) -> Outcome<Act> {
    // A list of facts with their history must not make the old ones current. Any other `status` is the user's own.
    Ok(
        match (row.word(ACT).as_str(), row.word(&["status"]).as_str()) {
            ("past", _) | ("", "superseded" | "retracted" | "expired" | "historical") => Act::Past,
            ("hedged", _) | ("", "flagged") => Act::Hedged,
            ("retract", _) => Act::Retract,
            ("" | "assert", _) => Act::Assert,
            _ => return Err(damaged("`act` is not assert, past, retract or hedged")),
        },
    )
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
