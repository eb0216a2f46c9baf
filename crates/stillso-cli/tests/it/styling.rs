//! Marks that only style a turn change nothing that is read from it.

use crate::support::{Home, column};

#[test]
fn a_styled_turn_gives_the_facts_of_the_plain_one() {
    let home = Home::new();
    let facts = |user: &str, turn: &str| {
        home.ok(&["remember", "--user", user, turn]);
        column(&home.json(&["facts", "--user", user])["results"], "text")
    };
    let plain = facts("plain", "I live in Lisbon. I work at Acme.");
    assert_eq!(plain.len(), 2);
    let styled = [
        "**I live in Lisbon. I work at Acme.**",
        "*I live in Lisbon.* __I work at Acme.__",
        "<b>I live in Lisbon.</b> <EM>I work at <b>Acme</b>.</EM>",
        "\x1b[32mI live in Lisbon.\x1b[0m \x1b[1;31mI\x1b[0m work at Acme.",
    ];
    for (number, turn) in styled.into_iter().enumerate() {
        assert_eq!(facts(&number.to_string(), turn), plain, "{turn:?}");
    }
    let pasted = "<system-reminder><b>I live in Lisbon.</b></system-reminder>\n\x1b[31mERROR\x1b[0m I work at Acme.";
    assert_eq!(facts("pasted", pasted), [""; 0]);
}

#[test]
fn an_accent_after_its_letter_stays_with_its_word() {
    let reply = Home::new().json(&["remember", "I live in Malmo\u{308}."]);
    assert_ne!(
        reply["changes"][0]["fact"]["value"].as_str().unwrap(),
        "Malmo"
    );
}

#[test]
fn erasing_a_fact_reaches_its_styled_turn() {
    let home = Home::new();
    let reply = home.json(&[
        "remember",
        "\x1b[1mI work at Acme.\x1b[0m I live in \x1b[32mLisbon\x1b[0m.",
    ]);
    home.ok(&[
        "erase",
        "--yes",
        reply["changes"][1]["fact"]["id"].as_str().unwrap(),
    ]);
    let export = home.ok(&["export"]);
    assert!(
        export.contains("Acme") && !export.contains("Lisbon"),
        "{export}"
    );
}
