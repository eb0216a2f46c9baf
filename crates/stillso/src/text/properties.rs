//! Does any text at all come through every parser whole, however often it repeats itself?
//!
//! `.ci/full` sets `STILLSO_FUZZ_REPEATS`, which makes each text long enough to show a cost out of proportion.

use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::chunks::chunks;
use super::dates::{Lean, periods};
use super::secrets::redact_secrets;
use crate::model::Time;

const PIECES: &str = "([aZé青1.!?,:'\"`<>= \n\r\x0c-]|# |```|===|---|<b>|next |May |3 days |from |password |4111 |é{90}){0,24}";

fn repeated(piece: &str) -> String {
    piece.repeat(std::env::var("STILLSO_FUZZ_REPEATS").map_or(4, |times| times.parse().unwrap()))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn chunks_are_the_whole_text_in_order(piece in PIECES, target in 20..400_usize) {
        let text = repeated(&piece);
        let found = chunks(&text, target);
        let joined: String = found.iter().map(|chunk| &text[chunk.range.clone()]).collect();
        prop_assert!(joined == text || text.trim().is_empty() && found.is_empty());
        prop_assert!(found.is_sorted_by_key(|chunk| (chunk.line, chunk.page)));
        prop_assert!(found.iter().all(|chunk| !chunk.range.is_empty() && chunk.headings.len() <= 6));
    }

    #[test]
    fn dates_and_secrets_are_found_within_the_text(piece in PIECES) {
        let text = repeated(&piece);
        let found = periods(&text, Time::default(), &TimeZone::UTC, Lean::Future);
        prop_assert!(found.iter().all(|period| text.get(period.range.clone()).is_some()));
        prop_assert!(redact_secrets(&text).len() <= 3 * text.len());
    }
}
