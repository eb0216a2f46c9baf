//! Does any file at all give records or an error, and never a panic or more than it holds?

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Options, Record, stream};

/// A sound file of each syntax, and of most formats.
const FILES: [&str; 7] = [
    "subject,attribute,value,date,tags\nAna,allergy,\"nuts, raw\",03/14/2024,\"['a']\"\r\nBo,city,Łódź,45000,\n",
    "role;content;timestamp\nuser;Hello;1700000000\nassistant;\"Hi\nthere\";2024-01-01 10:00\n",
    r#"{"results": [{"id": "1", "memory": "Likes tea", "created_at": "2024-01-02T03:04:05Z", "expiration_date": "2030-01-01"}]}"#,
    "{\"role\": \"user\", \"content\": [{\"type\": \"text\", \"text\": \"a \\ud83d\"}]}\n{\"role\": \"assistant\", \"content\": 1e400}\n",
    r#"[{"id": "c", "current_node": "b", "mapping": {"a": {"parent": "b"}, "b": {"parent": "a", "message": {"author": {"role": "user"}, "create_time": 1e18, "content": {"parts": ["Hi"]}}}}}]"#,
    "{\"type\": \"entity\", \"name\": \"Oren_Vale\", \"entityType\": \"person\", \"observations\": [\"Sails\"]}\n{\"type\": \"relation\", \"from\": \"a\", \"to\": \"b\", \"relationType\": \"knows\"}",
    r#"[{"uuid": "u", "name": "t", "chat_messages": [{"uuid": "m", "sender": "human", "text": "Hi", "created_at": "2024-01-02"}]}]"#,
];

/// A sound file with a few stretches cut out, doubled or overwritten.
fn damaged_file() -> impl Strategy<Value = Vec<u8>> {
    let bytes = prop_oneof![
        "[\\[\\]{}\",;:\\\\\n\r\t 0-9eE/'é-]{0,6}".prop_map(String::into_bytes),
        prop::collection::vec(any::<u8>(), 0..4)
    ];
    let edits = prop::collection::vec(
        (any::<prop::sample::Index>(), 0..12_usize, 0..3_usize, bytes),
        0..6,
    );
    (prop::sample::select(&FILES[..]), edits).prop_map(|(file, edits)| {
        edits.into_iter().fold(
            file.as_bytes().to_vec(),
            |mut file, (at, length, times, bytes)| {
                let start = at.index(file.len() + 1);
                let cut = start..file.len().min(start + length);
                // `.ci/full` repeats a stretch often enough to show a cost out of proportion.
                let often =
                    std::env::var("STILLSO_FUZZ_REPEATS").map_or(1, |times| times.parse().unwrap());
                file.splice(
                    cut.clone(),
                    [file[cut].repeat(times * often), bytes].concat(),
                );
                file
            },
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_file_gives_records_in_proportion_or_an_error_with_a_hint(file in damaged_file()) {
        let mut records = Vec::new();
        let outcome = stream::read("file", &file[..], &Options::default(), &mut |record: Record| {
            records.push(record);
            Ok(())
        });
        prop_assert!(outcome.err().is_none_or(|error| !error.hint.is_empty()));
        prop_assert!(records.len() <= file.len() + 1);
        prop_assert!(serde_json::to_vec(&records).unwrap().len() <= 300 * (records.len() + 1) + 8 * file.len());
    }
}
