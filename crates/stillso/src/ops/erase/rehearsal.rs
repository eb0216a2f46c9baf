//! What would an erasure take?
//!
//! It is drafted just as it would be, and the draft is dropped. Copies in teams' spaces are not counted.

use super::destroy::{Erased, content_of, drafted};
use super::receipt::Receipt;
use crate::engine::Call;
use crate::ledger::{Draft, Space};
use crate::model::{Kind, Number, Result, SpaceName};
use crate::retrieve::Hit;
use crate::retrieve::items::as_hit;

/// The most items that are shown.
const SHOWN: usize = 1000;

pub(super) fn rehearse_items(
    call: &Call,
    names: &[SpaceName],
    targets: impl Fn(&Space) -> Result<Vec<Number>>,
) -> Result<Erased> {
    let (policy, mut receipt, mut results) = (call.policy()?, Receipt::default(), Vec::new());
    for name in names {
        let space = call.ledger().space(name)?;
        let mut draft = Draft::new(&space);
        let swept = drafted(call, &mut draft, &policy, &targets(&space)?, false)?;
        (receipt.erased, receipt.redacted) = (
            receipt.erased + swept.erased,
            receipt.redacted + swept.redacted.len() as u64,
        );
        receipt
            .review
            .extend(swept.review.iter().map(|&number| space.id(number)));
        if !swept.changes.is_empty() {
            call.notices
                .add("Some facts would only be flagged, for an approver to erase.");
        }
        let mut raws = space.raws(
            &draft
                .erased()
                .take(SHOWN - results.len())
                .collect::<Vec<_>>(),
        )?;
        raws.sort_by_key(|raw| raw.number);
        for raw in raws.into_iter().filter(|raw| raw.kind != Kind::Chunk) {
            results.extend(as_hit(&call.searcher(), &space, raw)?);
        }
    }
    Ok(rehearsed(call, receipt, results))
}

pub(super) fn rehearse_spaces(call: &Call) -> Result<Erased> {
    let names = call.covered_names(call.caller.is_staff())?;
    let erased = names
        .iter()
        .map(|name| content_of(&call.ledger().space(name)?))
        .sum::<Result<_>>()?;
    Ok(rehearsed(
        call,
        Receipt {
            erased,
            ..Receipt::default()
        },
        Vec::new(),
    ))
}

fn rehearsed(call: &Call, receipt: Receipt, results: Vec<Hit>) -> Erased {
    call.notices.add("This was a dry run: nothing was erased.");
    Erased {
        erased: receipt.erased,
        receipt,
        results,
        changes: Vec::new(),
        notices: call.notices.all(),
    }
}
