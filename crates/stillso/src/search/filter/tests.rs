use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::model::ErrorCode;

/// The filter's value, told from whether it or its negation matches.
fn truth(source: &str) -> Option<bool> {
    let item = json!({
        "kind": "note", "user": "kit", "text": "Bees:\n100% Über", "tags": ["a", "b"], "at": "2026-03-01T09:00:00Z",
        "metadata": {
            "kind": "memo", "size": 20, "ratio": 0.5, "id": 9_007_199_254_740_993_u64, "done": true, "nothing": null,
            "owner": {"name": "O'Hara"}, "two words": 1, "country": ["India"], "größe": 3,
        },
    });
    let matches = |source: &str| {
        Filter::parse(source)
            .unwrap_or_else(|error| panic!("{source}: {error}"))
            .matches(&item)
    };
    if matches(source) {
        Some(true)
    } else {
        matches(&format!("NOT ({source})")).then_some(false)
    }
}

#[test]
fn these_are_true() {
    for source in [
        "size > 15 and size < 100 AND size == 20.0 AND size <> 3 AND size != 4",
        "kind = 'note' AND metadata.kind = 'memo' AND doc.kind = 'memo' AND part.user = 'kit'",
        "owner.name = 'O''Hara' AND `two words` = 1 AND doc.`two words` = 1 AND größe = 3",
        "id = 9007199254740993 AND id > 9007199254740992 AND id > 9007199254740992.0",
        "at = '2026-03-01T11:00:00+02:00' AND at = '2026-03-01' AND at > '2026-02-28' AND at < '2026-03-01T09:00:00.5Z'",
        "'a' IN tags AND 'c' NOT IN tags AND 'India' IN doc.country",
        "kind IN ('note', 'fact') AND size NOT IN (1, -2) AND size IN (NULL, 20)",
        "size BETWEEN 20 AND 30 AND size NOT BETWEEN 1 AND 2",
        "text LIKE 'B_es%100\\%%' AND text ILIKE '%über' AND text NOT LIKE 'bees%' AND text NOT LIKE 'B.*'",
        "missing IS NULL AND nothing IS NULL AND owner IS NOT NULL",
        "2 + 3 * 4 = 14 AND 10 - 2 - 3 = 5 AND size%3=2 AND size / 3 = 6 AND -ratio*2=-1 AND size>-1 AND size!=-1",
        "done AND done = TRUE AND 1 < 2 = true",
        "size = 20 OR size = 1 AND size = 2",
        "missing = 1 OR done",
    ] {
        assert_eq!(truth(source), Some(true), "{source}");
    }
}

#[test]
fn these_are_false() {
    for source in [
        "id = 9007199254740992",
        "NOT size = 20",
        "missing = 1 AND size = 3",
        "'A' IN tags",
        "user = 'Kit'",
    ] {
        assert_eq!(truth(source), Some(false), "{source}");
    }
}

#[test]
fn these_are_unknown() {
    for source in [
        "missing = 1",
        "nothing = NULL",
        "size = '20'",
        "tags = 'a'",
        "size LIKE '2%'",
        "'k' IN user",
        "size IN (1, NULL)",
        "size / 0 = 1",
        "id * id * id > 0",
        "missing = 1 OR size = 3",
        "size",
    ] {
        assert_eq!(truth(source), None, "{source}");
    }
}

#[test]
fn errors_give_the_position_and_cause_but_no_literal() {
    for (source, expected) in [
        ("  ", "column 3: it is empty"),
        (
            "a = 'private' 'private'",
            "column 15: expected AND, OR or the end",
        ),
        ("a = 1; DROP TABLE private", "column 6: expected AND"),
        ("a = 1 -- AND b = 'private'", "column 7: expected AND"),
        ("a = 'private", "column 5: a quote is not closed"),
        (
            "a = 1 AND\n  lower(private) = 1",
            "line 2, column 8: functions are not",
        ),
        ("a IN (SELECT private)", "column 7: subqueries are not"),
        ("(a = 1", "column 7: expected a closing bracket"),
        ("a = AND", "column 5: expected a field or a value"),
        ("a IN ()", "column 7: expected a field or a value"),
        ("a > 1e999", "column 5: a number is out of range"),
        ("'private'", "not a condition"),
    ] {
        let error = Filter::parse(source).unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidFilter);
        assert!(
            error.message.contains(expected) && !error.message.contains("private"),
            "{source}: {error}"
        );
    }
}

#[test]
fn size_is_limited_and_what_fits_needs_little_stack() {
    for (piece, count, cause) in [
        ("(", 30_000, "deep"),
        ("NOT ", 10_000, "deep"),
        ("- ", 10_000, "deep"),
        ("1+", 30_000, "terms"),
        ("a OR ", 10_000, "terms"),
        ("a LIKE 'b' OR ", 100, "patterns"),
        (" ", 70_000, "longer"),
    ] {
        let error = Filter::parse(&(piece.repeat(count) + "a")).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
    assert_eq!(truth(&format!("{}0 = 4000", "1+".repeat(4000))), Some(true));
    assert_eq!(
        truth(&format!("{}done{}", "(".repeat(32), ")".repeat(32))),
        Some(true)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_refused_or_never_matches_with_its_negation(
        source in "([a1é'\"()=<.,*$\\\\ -]| NOT | IN | AND | LIKE | IS NULL){0,8}",
    ) {
        match Filter::parse(&source) {
            Ok(filter) => {
                let (item, negation) = (json!({"a": 1}), Filter::parse(&format!("NOT ({source})")).unwrap());
                prop_assert!(!(filter.matches(&item) && negation.matches(&item)));
            }
            Err(error) => prop_assert_eq!(error.code, ErrorCode::InvalidFilter),
        }
    }
}
