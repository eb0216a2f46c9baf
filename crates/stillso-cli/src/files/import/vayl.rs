//! In what order do a Vayl export's records replay to its present state?
//!
//! They have no times, so they go by id. A superseded record is asserted only if a later one in its slot will
//! retire it; otherwise it goes straight to history, and so is never left current.

use std::collections::HashMap;

use serde_json::Value;
use stillso::{Act, Cardinality, Result};

use super::fields::{Fields, Outcome, Row, damaged, metadata};
use super::reader::Reader;
use super::sink::{Sink, hashed_key};
use super::{Format, Record, VAYL_BYTES, facts};
use crate::files::too_large;

struct Entry {
    id: i64,
    position: (usize, Option<usize>),
    /// The attribute and the scope.
    slot: (String, Option<String>),
    value: Value,
    act: Act,
    superseded: bool,
    /// As JSON text, which is far smaller than a map.
    metadata: String,
}

#[derive(Default)]
pub(super) struct Export {
    entries: Vec<Entry>,
    bytes: usize,
}

impl Reader for Export {
    fn row(&mut self, row: &Row, sink: &mut Sink) -> Outcome {
        let id = row
            .text(&["id"])
            .and_then(|id| id.trim_end_matches(".0").parse().ok());
        let id = id.ok_or_else(|| damaged("`id` is not a whole number"))?;
        let scope = row
            .name(&["scope"])?
            .filter(|_| row.word(&["scope"]) != "global");
        let slot = (row.required_name(&["subject"])?.replace('_', " "), scope);
        let (value, status) = (facts::value(row)?, row.word(&["status"]));
        let retracted = value
            .as_str()
            .and_then(|text| text.strip_prefix("(retracted:")?.strip_suffix(')'));
        let (act, value) = match (status.as_str(), retracted) {
            ("historical", Some(old)) if old.trim().is_empty() => (Act::Retract, Value::Null),
            ("historical", Some(old)) => (Act::Retract, old.trim().into()),
            ("active", _) => (Act::Assert, value),
            ("superseded" | "historical", _) => (Act::Past, value),
            ("flagged_conflict", _) => (Act::Hedged, value),
            _ => {
                return Err(damaged(
                    "`status` is not ACTIVE, SUPERSEDED, HISTORICAL or FLAGGED_CONFLICT",
                ));
            }
        };
        let read: [&[&str]; 6] = [
            &["id"],
            &["subject"],
            &["value"],
            &["scope"],
            &["status"],
            &["supersedes"],
        ];
        let metadata = Value::Object(metadata(row, &read)).to_string();
        self.bytes += size_of::<Entry>() + slot.0.len() + value.to_string().len() + metadata.len();
        if self.bytes > VAYL_BYTES {
            let message = format!(
                "the Vayl export is over the limit of {} MiB",
                VAYL_BYTES >> 20
            );
            return Err(too_large(message, "Split it by subject.").into());
        }
        self.entries.push(Entry {
            id,
            position: sink.position,
            slot,
            value,
            act,
            superseded: status == "superseded",
            metadata,
        });
        Ok(())
    }

    fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        self.entries.sort_by_key(|entry| entry.id);
        let mut active: HashMap<_, Vec<i64>> = HashMap::new();
        let mut retracted = HashMap::new();
        for entry in &self.entries {
            match entry.act {
                Act::Assert => active.entry(&entry.slot).or_default().push(entry.id),
                Act::Retract => drop(retracted.insert((&entry.slot, &entry.value), entry.id)),
                _ => {}
            }
        }
        for entry in &self.entries {
            let current = active.get(&entry.slot).map_or(&[][..], Vec::as_slice);
            let replaced = matches!(current, [only] if *only > entry.id);
            let withdrawn = retracted
                .get(&(&entry.slot, &entry.value))
                .is_some_and(|&id| id > entry.id);
            // Asserting it after the slot's active value would retire that.
            let replayed = entry.superseded && (replaced || withdrawn && current.is_empty());
            let (attribute, scope) = entry.slot.clone();
            let flag = if entry.act == Act::Hedged {
                "flagged"
            } else {
                ""
            };
            sink.position = entry.position;
            sink.emit(Record::Fact {
                place: sink.place(),
                key: hashed_key(
                    Format::Vayl,
                    &[
                        &entry.id.to_string(),
                        &attribute,
                        &entry.value.to_string(),
                        flag,
                    ],
                ),
                subject: None,
                attribute,
                scope,
                value: entry.value.clone(),
                act: if replayed { Act::Assert } else { entry.act },
                cardinality: (current.len() > 1).then_some(Cardinality::Many),
                at: None,
                tags: Vec::new(),
                metadata: serde_json::from_str(&entry.metadata).unwrap_or_default(),
                terms: Default::default(),
            })?;
        }
        Ok(())
    }
}
