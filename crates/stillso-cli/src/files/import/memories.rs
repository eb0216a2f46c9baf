//! What do Mem0 and the MCP reference server remember?
//!
//! Both keep sentences, which stay sentences here. Only the MCP graph's types and relations are already facts.

use serde_json::Value;
use stillso::{Act, Cardinality, limits};

use super::fields::{Fields, Outcome, Row, damaged, metadata, missing, scalar};
use super::sink::{Sink, hashed_key, stamp};
use super::{Format, Record};

pub(super) fn mem0(row: &Row, sink: &mut Sink) -> Outcome {
    // With its graph turned on, Mem0 also lists relations, which it drew from these same sentences.
    if row.has(&["relationship"]) && !row.has(&["memory"]) {
        sink.leave_out("graph relations", 1);
        return Ok(());
    }
    let text = sentence(row.field(&["memory"]), "memory")?;
    // An update rewrites the sentence, so it dates from then, and is new to a later import.
    let at = sink.dates.field(row, &["updated_at", "created_at"])?;
    // Mem0 serves a memory through the day on which it expires.
    let rest_of_day = if row.word(&["expiration_date"]).contains(':') {
        0
    } else {
        86_400
    };
    let expires_at = sink
        .dates
        .field(row, &["expiration_date"])?
        .map(|day| day.plus_seconds(rest_of_day));
    let id = row.text(&["id"]).unwrap_or_else(|| stamp(at));
    let key = hashed_key(Format::Mem0, &[&id, &text]);
    let read: [&[&str]; 7] = [
        &["id"],
        &["memory"],
        &["hash"],
        &["score"],
        &["created_at"],
        &["updated_at"],
        &["expiration_date"],
    ];
    Ok(sink.emit(Record::Statement {
        place: sink.place(),
        key,
        text,
        subject: None,
        at,
        expires_at,
        metadata: metadata(row, &read),
    })?)
}

fn sentence(value: Option<&Value>, name: &str) -> Outcome<String> {
    match value.and_then(scalar) {
        Some(text) if text.len() > limits::TEXT => Err(damaged(format!(
            "`{name}` is over {} bytes long",
            limits::TEXT
        ))),
        text => text.ok_or_else(|| missing(name)),
    }
}

pub(super) fn mcp(row: &Row, sink: &mut Sink) -> Outcome {
    match row.word(&["type"]).as_str() {
        "relation" => relation(row, sink),
        "" if row.has(&["relationType"]) => relation(row, sink),
        "entity" | "" => entity(row, sink),
        _ => {
            sink.leave_out("records that are neither entities nor relations", 1);
            Ok(())
        }
    }
}

fn relation(row: &Row, sink: &mut Sink) -> Outcome {
    let (from, to) = (row.required_name(&["from"])?, row.required_name(&["to"])?);
    let attribute = row.required_name(&["relationType"])?.replace('_', " ");
    link(
        &from,
        attribute,
        spelled(&to).unwrap_or_else(|| "user".into()),
        sink,
    )
}

fn entity(row: &Row, sink: &mut Sink) -> Outcome {
    let name = row.required_name(&["name"])?;
    if let Some(kind) = row
        .name(&["entityType"])?
        .filter(|_| spelled(&name).is_some())
    {
        link(&name, "type".into(), kind, sink)?;
    }
    let observations = row.field(&["observations"]);
    for observation in observations.map_or(&[][..], |one| {
        one.as_array()
            .map_or(std::slice::from_ref(one), Vec::as_slice)
    }) {
        let outcome = sentence(Some(observation), "observation").and_then(|text| {
            let (key, subject) = (hashed_key(Format::Mcp, &[&name, &text]), spelled(&name));
            Ok(sink.emit(Record::Statement {
                place: sink.place(),
                key,
                text,
                subject,
                at: None,
                expires_at: None,
                metadata: Row::new(),
            })?)
        });
        sink.settle(outcome)?;
    }
    Ok(())
}

/// The graph is a set with no times, so no link replaces another.
fn link(from: &str, attribute: String, to: String, sink: &mut Sink) -> Outcome {
    Ok(sink.emit(Record::Fact {
        place: sink.place(),
        key: hashed_key(Format::Mcp, &[from, &attribute, &to]),
        subject: spelled(from),
        attribute,
        scope: None,
        value: to.into(),
        act: Act::Assert,
        cardinality: Some(Cardinality::Many),
        at: None,
        tags: Vec::new(),
        metadata: Row::new(),
        terms: Default::default(),
    })?)
}

/// A name as people write it (`Oren_Vale`, but not `auth_service`), or `None` for the server's name for the user.
fn spelled(name: &str) -> Option<String> {
    let is_word =
        |part: &str| part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase);
    let spelled = if name.split('_').all(is_word) {
        name.replace('_', " ")
    } else {
        name.to_owned()
    };
    (!name.eq_ignore_ascii_case("default_user")).then_some(spelled)
}
