//! Do whole files give the right records?
//!
//! Each test writes a file, imports it, and compares what comes out.

use std::io::{Cursor, Write};

use indicatif::ProgressBar;
use serde_json::{Value, json};
use stillso::{Error, ErrorCode, Result, limits};

use super::*;

fn import_with(bytes: &[u8], options: Options) -> Result<(Vec<Format>, Vec<Record>)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    std::fs::write(&path, bytes).unwrap();
    import_path(&path, options)
}

fn import_path(path: &std::path::Path, options: Options) -> Result<(Vec<Format>, Vec<Record>)> {
    let (mut records, progress, mut last) = (Vec::new(), ProgressBar::hidden(), 0);
    let mut keep = |mut record| {
        // Files that hold the same records have them in different places.
        match &mut record {
            Record::Conversation { turns, .. } => {
                turns.iter_mut().for_each(|turn| turn.place.clear())
            }
            Record::Statement { place, .. } | Record::Fact { place, .. } => place.clear(),
            Record::Skipped { .. } | Record::Notice { .. } => {}
        }
        let done = progress.position();
        assert!(std::mem::replace(&mut last, done) <= done && Some(done) <= progress.length());
        records.push(record);
        Ok(())
    };
    let formats = read(path, &options, &mut keep, &progress)?;
    assert_eq!(Some(progress.position()), progress.length());
    Ok((formats, records))
}

fn records(file: impl AsRef<[u8]>) -> Vec<Record> {
    import_with(file.as_ref(), Options::default()).unwrap().1
}

fn failure(file: impl AsRef<[u8]>) -> Error {
    import_with(file.as_ref(), Options::default()).unwrap_err()
}

/// One line for each turn, statement, fact and piece of damage.
fn story(file: impl AsRef<[u8]>) -> Vec<String> {
    let lines = |record| match record {
        Record::Conversation { turns, .. } => turns
            .iter()
            .map(|turn| format!("{}: {}", turn.role, turn.text))
            .collect(),
        Record::Statement { subject, text, .. } => {
            vec![format!("{}: {text}", subject.unwrap_or_default())]
        }
        Record::Fact {
            act,
            attribute,
            value,
            ..
        } => vec![format!("{act:?} {attribute} {value}")],
        Record::Skipped {
            place,
            damaged: true,
            ..
        } => vec![format!("!{}", place.rsplit_once("file").unwrap().1)],
        Record::Skipped { .. } | Record::Notice { .. } => Vec::new(),
    };
    records(file).into_iter().flat_map(lines).collect()
}

fn keys(file: impl AsRef<[u8]>) -> Vec<String> {
    let keys = |record| match record {
        Record::Conversation { turns, .. } => turns.into_iter().map(|turn| turn.key).collect(),
        Record::Statement { key, .. } | Record::Fact { key, .. } => vec![key],
        Record::Skipped { .. } | Record::Notice { .. } => Vec::new(),
    };
    records(file).into_iter().flat_map(keys).collect()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn chatgpt(id: &str) -> Value {
    let node = |parent: &str, role: &str, time: f64, text: &str| {
        let content = json!({"content_type": "text", "parts": [text]});
        json!({"parent": parent, "message": {"author": {"role": role}, "create_time": time, "content": content}})
    };
    json!({"id": id, "title": "Moving", "current_node": "a", "mapping": {
        "root": {"message": null, "parent": null},
        "s": node("root", "system", 0.0, "Be brief"),
        "old": node("s", "user", 1714550401.0, "I live in Turku"),
        "new": node("s", "user", 1714550420.5, "I live in Tartu"),
        "a": node("new", "assistant", 1714550430.0, "Noted.\u{e200}cite\u{e202}turn0\u{e201}"),
    }})
}

const TARTU: [&str; 2] = ["user: I live in Tartu", "assistant: Noted."];

#[test]
fn chatgpt_gives_only_the_current_branch() {
    let mut conversation = chatgpt("c");
    assert_eq!(story(json!([conversation]).to_string()), TARTU);
    conversation["current_node"] = Value::Null;
    assert_eq!(story(format!("{conversation:#}")), TARTU);
    conversation["mapping"]["root"]["parent"] = "a".into();
    conversation["current_node"] = "a".into();
    assert_eq!(story(conversation.to_string()), TARTU);
}

#[test]
fn what_is_left_out_is_counted() {
    let counts = records(json!([chatgpt("c"), chatgpt("d")]).to_string())
        .into_iter()
        .filter_map(|record| match record {
            Record::Skipped {
                damaged: false,
                count,
                ..
            } => Some(count),
            _ => None,
        });
    assert_eq!(counts.collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn claude_gives_text_blocks_on_the_last_branch() {
    let blocks =
        json!([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Noted."}]);
    let export = json!([{"uuid": "empty", "chat_messages": []}, {"uuid": "c", "chat_messages": [
        {"uuid": "1", "parent_message_uuid": "0", "sender": "human", "text": "I live in Turku"},
        {"uuid": "2", "parent_message_uuid": "0", "sender": "human", "text": "I live in Tartu", "content": []},
        {"uuid": "3", "parent_message_uuid": "2", "sender": "assistant", "text": "Hm Noted.", "content": blocks},
    ]}]);
    assert_eq!(story(export.to_string()), TARTU);
}

#[test]
fn a_transcript_gives_only_what_was_said() {
    let line = |id: &str, role: &str, content: Value| json!({"type": role, "uuid": id, "sessionId": "s", "cwd": format!("/srv/{id}"), "message": {"content": content}});
    let mut meta = line("m", "user", "Caveat".into());
    meta["isMeta"] = true.into();
    let said = line(
        "heron",
        "user",
        "<system-reminder>x</system-reminder>I live in Tartu".into(),
    );
    let file = lines(&[
        json!({"type": "summary", "summary": "Moving", "leafUuid": "a"}),
        meta,
        said.clone(),
        said,
        line(
            "t",
            "user",
            json!([{"type": "tool_result", "content": "I live in Oslo"}]),
        ),
        line(
            "a",
            "assistant",
            json!([{"type": "text", "text": "Noted."}]),
        ),
    ]) + r#"{"type":"user","mess"#;
    assert_eq!(story(&file), ["!, line 7", TARTU[0], TARTU[1]]);
    let Record::Conversation {
        session,
        title,
        folder,
        ..
    } = records(&file).remove(1)
    else {
        panic!()
    };
    assert_eq!(
        [session, title.unwrap(), folder.unwrap()],
        ["claude-code:s", "Moving", "/srv/heron"]
    );
}

#[test]
fn the_mcp_graph_gives_sentences_and_links() {
    let entity = json!({"type": "entity", "name": "Oren_Vale", "entityType": "person", "observations": ["Plays the cello"]});
    let relation =
        json!({"type": "relation", "from": "Oren_Vale", "to": "Veldt", "relationType": "works_at"});
    let expected = [
        r#"Assert type "person""#,
        "Oren Vale: Plays the cello",
        r#"Assert works at "Veldt""#,
    ];
    assert_eq!(story(format!("{entity}\n\n{relation}")), expected);
    assert_eq!(
        story(json!({"entities": [entity], "relations": [relation]}).to_string()),
        expected
    );
}

#[test]
fn mem0_keeps_times_and_owners() {
    let row = json!({"id": "1", "memory": "Keeps ferrets", "metadata": {"a": 1}, "user_id": "tamsin",
        "created_at": "2026-03-01T09:00:00-08:00", "updated_at": null, "expiration_date": "2027-01-01"});
    let found = records(json!({"count": 1, "results": [row], "next": null}).to_string());
    assert_eq!(found, records(json!([row]).to_string()));
    let [
        Record::Statement {
            at,
            expires_at,
            metadata,
            ..
        },
    ] = &found[..]
    else {
        panic!()
    };
    assert_eq!(
        json!([at, expires_at]),
        json!(["2026-03-01T17:00:00Z", "2027-01-02T00:00:00Z"])
    );
    assert_eq!(json!(metadata), json!({"a": 1, "user_id": "tamsin"}));
}

#[test]
fn vayl_replays_by_id_and_leaves_nothing_stale_current() {
    let row = |id, subject, value, status| json!({"id": id, "subject": subject, "value": value, "status": status});
    let export = json!({"space": {}, "records": [
        row(2, "state_lib", "Zustand", "ACTIVE"), row(1, "state_lib", "Redux", "SUPERSEDED"),
        row(3, "db", "MySQL", "SUPERSEDED"), row(4, "db", "(retracted: MySQL)", "HISTORICAL"),
        row(5, "ci", "Travis", "SUPERSEDED"), row(6, "state_lib", "Jotai", "FLAGGED_CONFLICT"),
    ]});
    let expected = "Assert state lib Redux|Assert state lib Zustand|Assert db MySQL|Retract db MySQL|Past ci Travis|\
                    Hedged state lib Jotai";
    assert_eq!(
        story(export.to_string()).join("|").replace('"', ""),
        expected
    );
}

#[test]
fn a_message_list_reads_the_same_in_every_wrapping() {
    let messages = [
        json!({"role": "system", "content": "Be brief"}),
        json!({"role": "user", "content": [{"type": "text", "text": "I live in Tartu"}]}),
        json!({"role": "assistant", "content": null, "tool_calls": [{"id": "1", "type": "function"}]}),
        json!({"Role": "ASSISTANT", "Content": "Noted."}),
    ];
    let wrapped = json!({"model": "m", "messages": messages});
    for file in [
        json!(messages).to_string(),
        format!("{wrapped:#}"),
        json!([wrapped]).to_string(),
    ] {
        assert_eq!(story(&file), TARTU);
        assert_eq!(keys(&file), keys(lines(&messages)));
    }
    let other = json!({"messages": [{"role": "user", "content": "Hello"}], "id": "b"});
    let sessions = records(lines(&[wrapped, other]));
    assert!(
        matches!(&sessions[1], Record::Conversation { session, .. } if session == "messages:b")
    );
}

#[test]
fn long_sessions_and_messages_come_in_parts() {
    let mut messages = vec![json!({"role": "user", "content": "yes"}); 1200];
    messages.push(json!({"role": "user", "content": "é".repeat(limits::TEXT)}));
    let (mut sessions, mut bytes) = (Vec::new(), 0);
    for record in records(lines(&messages)) {
        let Record::Conversation { session, turns, .. } = record else {
            panic!()
        };
        assert!(
            turns
                .iter()
                .all(|turn| turn.text.len() <= limits::TEXT && turn.key.len() < 200)
        );
        bytes += turns.iter().map(|turn| turn.text.len()).sum::<usize>();
        sessions.push(session);
    }
    assert_eq!(
        (bytes, &sessions),
        (3600 + 2 * limits::TEXT, &vec![sessions[0].clone(); 3])
    );
}

const FACTS: &str = "subject,attribute,value,at,tags\nKit,city,\"Tartu, Estonia\",2024-04-03,home\nKit,pet,Zoë,2024-04-25,\n";

#[test]
fn tables_read_the_same_however_they_were_saved() {
    let files = [
        "```csv\nsubject,attribute,value,at,tags\nKit,city,\"Tartu,\u{a0}Estonia\",2024-04-03,home\nKit,pet,Zoe\u{308},2024-04-25,\n```",
        "My facts\n\nEntity; Predicate ;VALUE;Date;Tags;\r\n;;;;\r\nKit;city;Tartu, Estonia;03/04/2024;home;\r\nKit;pet;Zoë;25/04/2024;;",
        "value\tattribute\tsubject\tat\ttags\nTartu, Estonia\tcity\tKit\t4/3/24\thome\n\nZoë\tpet\tKit\t4/25/24\n",
        "sep=,\nsubject, attribute, value, at, tags\nKit, city, \"Tartu, Estonia\", 3 Apr 2024, home\nKit, pet, Zoë, 45407,\n",
        r#"[{"Subject":"Kit","key":"city","value":"Tartu, Estonia","at":"03.04.2024","tags":["home"]},
            {"subject":"Kit","attribute":"pet","value":"Zo\u00eb","at":1714003200}]"#,
    ];
    for file in files {
        assert_eq!(records(file), records(FACTS), "{file}");
        assert_eq!(
            records(
                format!("\u{feff}{}", file.trim_start_matches('\u{feff}'))
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect::<Vec<_>>()
            ),
            records(FACTS)
        );
    }
}

#[test]
fn an_ambiguous_date_stops_the_import_until_it_is_settled() {
    let file = FACTS.replace("2024-04-03", "03/04/2024");
    let error = failure(&file);
    assert!(
        error.message.contains("line 2: a date is ambiguous") && error.hint.contains("--day-first")
    );
    let settled = import_with(
        file.as_bytes(),
        Options {
            day_first: Some(true),
            ..Options::default()
        },
    );
    assert_eq!(settled.unwrap(), (vec![Format::Facts], records(FACTS)));
}

#[test]
fn a_damaged_row_costs_only_itself() {
    let file = "attribute,value,at\na,\"open,\nb,\"two\nlines\",\n\nc,,\nd,1,soon\ne,1,,extra\nf,\"Dune\" again,\ng,cu";
    let expected = r#"!, line 2|Assert b "two\nlines"|!, line 6|!, line 7|!, line 8|Assert f "\"Dune\" again"|!, line 10"#;
    assert_eq!(story(file).join("|"), expected);
}

#[test]
fn a_line_cut_anywhere_costs_only_itself() {
    let rows: Vec<_> = (0..4)
        .map(|n| json!({"attribute": "a", "value": [n, {"b": "c\"}"}]}).to_string())
        .collect();
    for victim in 0..rows.len() {
        for length in 1..rows[victim].len() {
            let (mut cut, mut expected) = (rows.clone(), story(rows.join("\n")));
            cut[victim].truncate(length);
            expected[victim] = format!("!, line {}", victim + 1);
            assert_eq!(story(cut.join("\n")), expected, "{}", cut[victim]);
        }
    }
}

#[test]
fn an_export_cut_anywhere_keeps_its_whole_conversations_and_says_so() {
    let file = json!([chatgpt("c"), chatgpt("d")]).to_string();
    for length in (chatgpt("c").to_string().len() + 1..file.len() - 1).step_by(7) {
        let story = story(&file[..length]);
        assert!(
            story.len() == 3 && story[..2] == TARTU && story[2].starts_with("!, line 1"),
            "{story:?}"
        );
    }
}

#[test]
fn reading_goes_on_after_damage_in_an_indented_array() {
    let file = format!("{:#}", json!([chatgpt("c"), chatgpt("d")]));
    for (whole, broken) in [
        ("Turku\"", "Turku"),
        ("\"title\":", "title:"),
        ("]", ""),
        ("}\n  },", "}\n  ,"),
    ] {
        assert_eq!(
            story(file.replacen(whole, broken, 1)),
            ["!, line 2", TARTU[0], TARTU[1]],
            "{broken}"
        );
    }
}

#[test]
fn reading_goes_on_after_damage_within_a_line() {
    assert_eq!(
        story(r#"[{"key":"a",value:"],"},{"key":"b","value":1}]"#),
        ["!, line 1", "Assert b 1"]
    );
    let list = r#"[{"key":"b","value":1}]"#;
    for cut in [r#"[{"key":"#, "["] {
        assert_eq!(
            story(format!("{cut}\n{list}\n{list}")),
            ["!, line 1", "Assert b 1", "Assert b 1"],
            "{cut}"
        );
    }
}

#[test]
fn a_damaged_byte_costs_only_its_record() {
    let table = b"key,value\na,\xFF\nb,Zo\xC3\xAB\n";
    let lines = b"\n{\"key\":\"a\",\"value\":\"\xFF\"}\n{\"key\":\"b\",\"value\":\"Zo\xC3\xAB\"}";
    for file in [&table[..], lines] {
        assert_eq!(story(file), ["!, line 2", r#"Assert b "Zoë""#]);
    }
}

#[test]
fn a_long_record_costs_no_other() {
    let row = |bytes| json!({"key": "a", "value": 1, "note": "x".repeat(bytes)});
    let file = json!({"facts": [row(limits::TEXT), row(1)]}).to_string();
    assert_eq!(story(file), ["Assert a 1", "Assert a 1"]);
    let file = format!("key,value\na,{}\nb,1\n", "x".repeat(3 * limits::TEXT));
    assert_eq!(story(file), ["!, line 2", r#"Assert b "1""#]);
}

#[test]
fn no_damage_makes_an_import_panic() {
    let samples = [
        format!("{:#}", json!({"conversations": [chatgpt("c")]})),
        lines(&[chatgpt("c"), chatgpt("d")]),
        FACTS.into(),
    ];
    let mut noise = blake3::Hasher::new().finalize_xof();
    for sample in samples.iter().cycle().take(600) {
        let mut file = sample.clone().into_bytes();
        let mut edits = [0; 12];
        noise.fill(&mut edits);
        for edit in edits.chunks(3) {
            let at = usize::from(u16::from_le_bytes([edit[0], edit[1]])) % file.len();
            let marks = b"{}[]\",:\n\\/ \0\xE9-9#";
            file[at] = marks[usize::from(edit[2]) % marks.len()];
        }
        // Nor may it pass for a file with nothing in it.
        assert!(
            !import_with(&file, Options::default()).is_ok_and(|(_, records)| records.is_empty())
        );
    }
}

#[test]
fn half_a_surrogate_pair_is_not_damage() {
    assert_eq!(
        story(r#"{"role":"user","content":"\ud83d\ude00 \\ud83d \ud83d"}"#),
        ["user: 😀 \\ud83d \u{fffd}"]
    );
}

#[test]
fn keys_survive_a_later_export_and_tell_repeats_apart() {
    let before = keys("attribute,value\ncity,Oslo\ncity,Rome\n");
    let after = keys("Value;Attribute\ncat;pet\nOslo;city\nRome;city\nOslo;city\n");
    assert_eq!(after[1..3], before);
    assert!(!before.contains(&after[3]));
}

#[test]
fn archives_and_folders_give_every_part_and_no_upload() {
    let [first, second] = ["c", "d"].map(|id| json!([chatgpt(id)]).to_string());
    let inner = zip(&[("conversations-001.json", second.as_bytes())]);
    let files: [(&str, &[u8]); 5] = [
        ("export/conversations-001.zip", &inner),
        ("export/conversations-000.json", first.as_bytes()),
        ("export/conversations-002.json", b"[{\"id\":"),
        ("export/uploads/table.csv", FACTS.as_bytes()),
        (
            "__MACOSX/export/._conversations-000.json",
            b"\0\x05\x16\x07",
        ),
    ];
    let expected = [
        &TARTU[..],
        &TARTU,
        &["!/export/conversations-002.json, line 1"],
    ]
    .concat();
    assert_eq!(story(zip(&files)), expected);
    let folder = tempfile::tempdir().unwrap();
    zip::ZipArchive::new(Cursor::new(zip(&files)))
        .unwrap()
        .extract(folder.path())
        .unwrap();
    let (formats, found) = import_path(folder.path(), Options::default()).unwrap();
    assert_eq!(
        (formats, &found[0]),
        (vec![Format::Chatgpt], &records(&first)[0])
    );
}

#[test]
fn limits_are_stated() {
    let nested = |levels| {
        (0..levels).fold(FACTS.as_bytes().to_vec(), |inner, _| {
            zip(&[("a.zip", &inner)])
        })
    };
    assert_eq!(records(nested(ARCHIVE_DEPTH)), records(FACTS));
    let error = failure(nested(ARCHIVE_DEPTH + 1));
    assert!(error.code == ErrorCode::TooLarge && error.message.contains("limit of 3 levels"));
    let deep = format!(
        r#"[{{"a":{}{}}},{{"key":"a","value":1}}]"#,
        "[".repeat(9999),
        "]".repeat(9999)
    );
    assert_eq!(story(deep), ["!, line 1", "Assert a 1"]);
}

#[test]
fn an_unknown_shape_is_an_error_that_lists_the_formats() {
    assert!(failure(" \n").message.ends_with("the file is empty"));
    for file in [
        "Dear diary,\nmemory\n",
        "name,age\nKit,3\n",
        r#"{"a":[{"b":1}]}"#,
        "[1,2]",
        r#"[{"b":1}]"#,
    ] {
        assert!(failure(file).message.contains("Mem0 and Vayl"), "{file}");
    }
    assert!(
        import_with(
            FACTS.as_bytes(),
            Options {
                format: Some(Format::Mem0),
                ..Options::default()
            }
        )
        .is_err()
    );
    assert_eq!(records(r#"{"results": []}"#), []);
}

#[test]
fn the_callers_error_ends_the_import_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.csv", "b.csv"] {
        std::fs::write(folder.path().join(name), FACTS).unwrap();
    }
    let mut calls = 0;
    let mut refuse = |_| {
        calls += 1;
        Err(Error::invalid("full", ""))
    };
    assert_eq!(
        read(
            folder.path(),
            &Options::default(),
            &mut refuse,
            &ProgressBar::hidden()
        )
        .unwrap_err()
        .message,
        "full"
    );
    assert_eq!(calls, 1);
}
