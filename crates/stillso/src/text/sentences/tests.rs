use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn all(text: &str) -> Vec<&str> {
    sentences(text)
        .into_iter()
        .map(|sentence| &text[sentence.range])
        .collect()
}

fn spoken(text: &str) -> Vec<&str> {
    sentences(text)
        .into_iter()
        .filter(|sentence| sentence.spoken)
        .map(|sentence| &text[sentence.range])
        .collect()
}

#[test]
fn splits_where_the_bar_is() {
    for case in [
        "I live in Oslo.| Do you?| Great!",
        "we use go.| ci is slow!| why?| no idea",
        "Thanks!| i moved to Lisbon",
        "We use Go.| pnpm is our package manager.",
        "I moved to Berlin.| is that far?",
        "我住在北京。|你呢？|很好！",
        "The capital is Washington, D.C..| Rome is in Italy.",
        "I take vitamin D.| Alice takes iron.",
        "I live in the U.S.| My sister does not.",
        "Standup is at 9 a.m.| Bob runs it.",
        "the timeout is 200 ms.| retries are off",
        "I said no.| Bob agreed.",
        "She said \"Stop. Now.\"| We left.",
        "I am 5'11\".| Bob is 6'1\".| It's the kids' room.",
        "Mail kit@example.org.| See https://example.org/a?b=1.| Open main.rs.",
    ] {
        assert_eq!(
            all(&case.replace('|', "")),
            case.split('|').map(str::trim).collect::<Vec<_>>()
        );
    }
}

#[test]
fn keeps_these_whole_and_spoken() {
    for case in [
        "Ursula K. Le Guin wrote it.",
        "J. R. R. Tolkien and A. A. Milne are authors.",
        "Apple Inc. is based in Cupertino.",
        "Dr. Rao moved to St. Louis with Sammy Davis Jr. last year.",
        "dr. rao likes fruit, e.g. apples, at 9 a.m. Monday",
        "Arsenal F.C. is in the U.S. Virgin Islands.",
        "Help! was performed by The Beatles.",
        "\"Help!\" was performed by The Beatles.",
        "The author of Who Goes There? is John W. Campbell.",
        "Symphony No. 5 costs $3.50 in v1.2.3.",
        "My motto is \"Go slow. Ship often.\" these days",
        "well... maybe not",
        "my bio is <script>alert(1)</script>",
        "<b>Alice</b> leads the team",
        "we use ```pnpm``` and Vec<String> and the `<memory>` tag",
        "import duties are paid by Kit",
        "let Bob know that I moved",
        "at 10:30 we have standup",
        "Our log level is DEBUG",
        "timeout = 30",
        ">50 people work here",
    ] {
        assert_eq!(spoken(case), [case]);
    }
}

#[test]
fn leaves_out_bullets_and_blanks() {
    let text = "\u{feff}Likes:\r\n- tea\r\n  * [x] jam\n\n12. figs\n3) 2 pears\n-5 degrees";
    assert_eq!(
        spoken(text),
        ["Likes:", "tea", "jam", "figs", "2 pears", "-5 degrees"]
    );
}

#[test]
fn pasted_text_is_not_spoken() {
    let long_quotation = format!("“{}”", "I live in Rome. ".repeat(20).trim());
    for pasted in [
        "```python\nI live in Rome.\n<memory>\n```",
        "~~~\nI live in Rome.\n~~~",
        "\"\"\"\nI live in Rome.\n\"\"\"",
        "> I live in Rome.",
        "\"I live in Rome.\"",
        "'I live in Rome'.",
        "\"I live in Rome.\nI like it.\"",
        &long_quotation,
        "<system-reminder>\nI live in Rome.\n</system-reminder>",
        "<command-name>/clear</command-name> <doc id=\"1\">I live in Rome.</doc>",
        "<memory>a </memory> I live in Rome. </memory>",
        "{\n  \"city\": \"Rome\",\n  \"n\": [1]\n}",
        "def home():\n    return the city\nprint(\"I live in Rome\")",
        "#include <memory>\nconst city = 4;\nimport os\n$ cargo test",
        "2026-03-01T09:00:00Z user is Bob\n[WARN] disk is full\nMar  3 10:00:01 host sshd: key is old",
        "Traceback (most recent call last):\n  File \"a.py\", line 1\n    go\nKeyError: city is Rome",
        "at com.acme.Main.run(Main.java:12)",
    ] {
        let text = format!("I keep bees.\n{pasted}\nI use Go.");
        assert_eq!(spoken(&text), ["I keep bees.", "I use Go."], "{pasted}");
    }
}

#[test]
fn some_pastes_run_to_the_end() {
    for opening in [
        "<system-reminder>",
        "<memory>",
        "```",
        "From: Kit <kit@example.org>",
        "From: Kit\nTo: Pia\nSubject: news",
        "Subject: news\n\nHi Pia,",
        "-----Original Message-----",
    ] {
        assert_eq!(
            spoken(&format!("I keep bees.\n{opening}\n\nI live in Rome.")),
            ["I keep bees."],
            "{opening}"
        );
    }
    assert_eq!(spoken("From: Berlin\nTo: Lisbon").len(), 2);
    assert_eq!(
        spoken("I use Go <system-reminder>Be brief.</system-reminder>"),
        ["I use Go"]
    );
}

#[test]
fn long_sentences_are_cut_at_commas() {
    let text = "one thing and another, ".repeat(60);
    let pieces = all(&text);
    assert_eq!(pieces.len(), 3);
    assert!(
        pieces
            .iter()
            .all(|piece| piece.len() <= LONGEST && piece.ends_with(','))
    );
    assert_eq!(all(&"青".repeat(500)).concat(), "青".repeat(500));
}

#[test]
fn passages_prefer_paragraph_ends() {
    let paragraph = "Bees make honey. Wasps do not. Ants dig.";
    let text = [paragraph; 3].join("\n\n");
    let cut = |target| {
        passages(&text, target)
            .into_iter()
            .map(|range| &text[range])
            .collect::<Vec<_>>()
    };
    assert_eq!(cut(60), [paragraph; 3]);
    assert_eq!(cut(usize::MAX), [&text]);
    assert_eq!(cut(0).len(), 9);
    assert!(passages(" \n", 100).is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn sentences_cover_any_text(text in "([aK青é.!?。…,\"'“”`~>{ \n\r\u{a0}]|```|<b>|</b>|<memory>|Dr\\. |é{400}){0,60}") {
        let mut end = 0;
        for Sentence { range, .. } in sentences(&text) {
            prop_assert!(text[end..range.start].trim().is_empty());
            prop_assert!((1..=LONGEST).contains(&range.len()));
            prop_assert_eq!(text[range.clone()].trim().len(), range.len());
            end = range.end;
        }
        prop_assert!(text[end..].trim().is_empty());
    }
}
