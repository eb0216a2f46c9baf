use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A Thursday.
fn now() -> Time {
    "2022-03-10T15:00:00Z".parse().unwrap()
}

fn read(text: &str, lean: Lean) -> String {
    let day = |time: Time| time.date(&TimeZone::UTC);
    let show =
        |period: Period| format!("{} {}", day(period.start), day(period.end.plus_seconds(-1)));
    periods(text, now(), &TimeZone::UTC, lean)
        .into_iter()
        .map(show)
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn reads_days() {
    for (text, day) in [
        ("I adopted a ferret yesterday", "2022-03-09"),
        ("last night", "2022-03-09"),
        ("this morning", "2022-03-10"),
        ("the day after tomorrow", "2022-03-12"),
        ("the day before yesterday", "2022-03-08"),
        ("two weeks ago", "2022-02-24"),
        ("twenty-one days ago", "2022-02-17"),
        ("a couple of days ago", "2022-03-08"),
        ("in 3 days", "2022-03-13"),
        ("a month from now", "2022-04-10"),
        ("last Thursday", "2022-03-03"),
        ("next Monday", "2022-03-14"),
        ("Friday next week", "2022-03-18"),
        ("the Friday before 8 May 2023", "2023-05-05"),
        ("March 3", "2022-03-03"),
        ("Sept. 3rd, 2021", "2021-09-03"),
        ("Sunday, the 3rd of March 2024", "2024-03-03"),
        ("8 May, 2023", "2023-05-08"),
        ("June 5 last year", "2021-06-05"),
        ("February 29", "2020-02-29"),
        ("2024-03-03", "2024-03-03"),
        ("25/12/2024", "2024-12-25"),
    ] {
        assert_eq!(read(text, Lean::Past), format!("{day} {day}"), "{text}");
    }
}

#[test]
fn reads_longer_periods() {
    for (text, days) in [
        ("last week", "2022-02-28 2022-03-06"),
        ("last weekend", "2022-03-05 2022-03-06"),
        ("next month", "2022-04-01 2022-04-30"),
        ("this year", "2022-01-01 2022-12-31"),
        ("last summer", "2021-06-01 2021-08-31"),
        ("last winter", "2021-12-01 2022-02-28"),
        ("three years ago", "2019-01-01 2019-12-31"),
        ("in the past 3 days", "2022-03-07 2022-03-10"),
        ("March 2024", "2024-03-01 2024-03-31"),
        ("in March", "2022-03-01 2022-03-31"),
        ("we met in may and married", "2021-05-01 2021-05-31"),
        ("in 2019", "2019-01-01 2019-12-31"),
        ("the first week of June 2023", "2023-06-01 2023-06-07"),
        ("the last week of June 2023", "2023-06-24 2023-06-30"),
        ("the first weekend of October 2023", "2023-10-07 2023-10-08"),
        ("the end of the month", "2022-03-22 2022-03-31"),
        ("summer 2022", "2022-06-01 2022-08-31"),
        ("Q3 2021", "2021-07-01 2021-09-30"),
        (
            "from March to June",
            "2022-03-01 2022-03-31, 2022-06-01 2022-06-30",
        ),
    ] {
        assert_eq!(read(text, Lean::Past), days, "{text}");
    }
}

#[test]
fn guesses_nothing() {
    for text in [
        "01/02/2024",
        "on February 30",
        "2023-02-29",
        "we may march, and this may hurt",
        "logging in may fail and these 3 may too",
        "April and June sat in the sun",
        "port 2019, in 2048 bytes, version 2024.1.2",
        "every Monday, on Fridays",
        "my last day",
        "999999999 years ago",
    ] {
        assert_eq!(read(text, Lean::Nearest), "", "{text}");
    }
}

#[test]
fn the_lean_picks_a_side() {
    let start = |text, lean| read(text, lean)[..10].to_owned();
    assert_eq!(start("Monday", Lean::Past), "2022-03-07");
    assert_eq!(start("Monday", Lean::Future), "2022-03-14");
    assert_eq!(start("Monday", Lean::Nearest), "2022-03-07");
    assert_eq!(start("Saturday", Lean::Nearest), "2022-03-12");
    assert_eq!(start("Thursday", Lean::Future), "2022-03-17");
    assert_eq!(start("March 3", Lean::Future), "2023-03-03");
    assert_eq!(start("December 24", Lean::Nearest), "2021-12-24");
}

#[test]
fn prepositions_give_the_edge() {
    let text = "Né à Paris in 1990, here since May, as of today, starting on Monday, until the end of June";
    let found = periods(text, now(), &TimeZone::UTC, Lean::Nearest);
    let found: Vec<_> = found
        .into_iter()
        .map(|period| (&text[period.range], period.edge))
        .collect();
    let from = Bound::From;
    assert_eq!(
        found,
        [
            ("1990", Bound::At),
            ("May", from),
            ("today", from),
            ("Monday", from),
            ("end of June", Bound::Until)
        ]
    );
}

#[test]
fn days_follow_the_zone_and_its_clock_changes() {
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
    let times = |text| {
        let period = periods(
            text,
            "2022-03-15T02:00:00Z".parse().unwrap(),
            &zone,
            Lean::Past,
        )
        .remove(0);
        format!("{} {}", period.start, period.end)
    };
    assert_eq!(
        times("yesterday"),
        "2022-03-13T05:00:00Z 2022-03-14T04:00:00Z"
    );
    assert_eq!(
        times("two hours ago"),
        "2022-03-15T00:00:00Z 2022-03-15T01:00:00Z"
    );
    assert_eq!(
        times("at 2024-03-03T09:00:00+02:00"),
        "2024-03-03T07:00:00Z 2024-03-03T07:00:01Z"
    );
}

#[test]
fn notices_time_words() {
    for text in [
        "ages ago",
        "Last week!",
        "it was June",
        "since may",
        "on Fridays",
        "class of 2019",
        "yesterday's",
    ] {
        assert!(has_time_word(text), "{text}");
    }
    for text in [
        "May I come?",
        "we march on",
        "my last name",
        "I sat in the sun",
        "room 4512",
        "",
    ] {
        assert!(!has_time_word(text), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn periods_are_ordered_and_never_empty(
        text in "((last|next|in|from|to|the|end|of|a|few|ago|before|week|years|hours|May|friday|winter|3|9999|2024|é|,) ){0,20}",
        now in prop_oneof![Just(Time::MIN), Just(Time::MAX), Just(now())],
    ) {
        let mut end = 0;
        for period in periods(&text, now, &TimeZone::UTC, Lean::Nearest) {
            prop_assert!(end <= period.range.start && period.start < period.end);
            prop_assert!(text.get(period.range.clone()).is_some_and(|phrase| !phrase.is_empty()));
            end = period.range.end;
        }
    }
}
