//! What does a turn do to the facts that are already held?
//!
//! It is cut into passages of a few sentences. For each, the reconciler names its candidates, and the judge reads each of
//! them beside it. That happens within the write, as embedding does, so a turn bears on what the turn before it stated.
//! An LLM was shown its candidates beforehand, and has pointed at them.

use std::ops::Range;

use super::FactsWriter;
use crate::extract::{Reading, reader};
use crate::model::{Reader, Result, Verdict};
use crate::providers::MiniLm;
use crate::reconcile::{Held, Judged, Passage};

/// How many of the facts that are nearest in meaning are candidates.
const NEAREST: usize = 3;
/// What an LLM's pointing counts as: enough if the words name the fact too, and not by itself.
const POINTED: f32 = 0.96;

/// Consecutive readings, packed into what the judge reads at once, each with its bytes.
pub(super) fn passages(
    mut readings: &[Reading],
) -> impl Iterator<Item = (Range<usize>, &[Reading])> {
    std::iter::from_fn(move || {
        let start = readings.first()?.sentence.start;
        let fitting = readings
            .iter()
            .take_while(|it| it.sentence.end - start <= reader::JUDGED);
        let passage;
        (passage, readings) = readings.split_at(fitting.count().max(1));
        Some((start..passage.last()?.sentence.end, passage))
    })
}

/// The verdicts on the facts that a passage may bear on.
pub(super) fn judged(
    minilm: &MiniLm,
    writer: &FactsWriter,
    passage: &Passage,
) -> Result<Vec<Judged>> {
    if passage.is_tentative() {
        return Ok(Vec::new());
    }
    if passage.base.reader == Some(Reader::Llm) {
        return pointed_at(writer, passage);
    }
    let near = if passage.may_imply() {
        writer.nearest(passage.text, NEAREST)?
    } else {
        Vec::new()
    };
    let judge = |fact: Held| {
        let verdict = reader::judge(minilm, &fact.text(), passage.text)?;
        Ok(Judged { fact, verdict })
    };
    passage
        .candidates(writer, writer.policy, near)?
        .into_iter()
        .map(judge)
        .collect()
}

fn pointed_at(writer: &FactsWriter, passage: &Passage) -> Result<Vec<Judged>> {
    let mut judged = Vec::new();
    for claim in &passage.claims {
        let fact = claim
            .points_at
            .map(|number| writer.get(number))
            .transpose()?
            .flatten();
        let (replaces, ends) = if claim.act.removes() {
            (0.0, POINTED)
        } else {
            (POINTED, 0.0)
        };
        let verdict = Verdict {
            replaces,
            ends,
            ..Verdict::default()
        };
        judged.extend(
            fact.filter(|fact| passage.may_change(writer, fact))
                .map(|fact| Judged { fact, verdict }),
        );
    }
    Ok(judged)
}
