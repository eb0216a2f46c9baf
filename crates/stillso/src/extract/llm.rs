//! What does a language model say that some turns claim?
//!
//! The model only proposes. Each claim must quote its turn, and a reply that cannot be read is an error, never an
//! empty list.

mod batch;
mod ground;
mod prompt;
mod quote;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde_json::Value;

use self::batch::{Budget, Piece};
use super::Turn;
use super::salvage::{self, Salvaged};
use crate::model::{Claim, Error, ErrorCode, Number, Result};
use crate::providers::{Completion, Llm, failed};

/// Claims read from one reply. Only a model caught in a loop gives more.
const MOST_CLAIMS: usize = 1000;

/// What helps the model to read the turns. No claim may rest on it.
#[derive(Clone, Debug)]
pub(crate) struct Background {
    /// Earlier turns as "role: text", oldest first.
    pub recent: Vec<String>,
    /// Current facts as "subject | attribute | scope | value", nearest first, each with its number.
    pub slots: Vec<(Number, String)>,
    pub zone: TimeZone,
}

#[derive(Debug, Default)]
pub(crate) struct Extracted {
    /// For each turn, its claims in the order of their quotes.
    pub claims: Vec<Vec<Claim>>,
    pub calls: usize,
    /// What was partial or dropped. They hold no content.
    pub notices: Vec<String>,
}

/// Reads all turns in one call, or in as few as fit the model. If any call fails, so does the whole.
pub(crate) fn extract(llm: &dyn Llm, turns: &[Turn], around: &Background) -> Result<Extracted> {
    let mut found = Extracted {
        claims: vec![Vec::new(); turns.len()],
        ..Extracted::default()
    };
    if turns.iter().all(|turn| turn.text.trim().is_empty()) {
        return Ok(found);
    }
    let budget = Budget::new(llm.context_size());
    if budget.context < batch::LEAST_CONTEXT {
        let message = format!(
            "the model holds {} tokens, and extraction needs {}",
            budget.context,
            batch::LEAST_CONTEXT
        );
        return Err(Error::new(
            ErrorCode::InvalidConfig,
            message,
            "Give the model a larger context.",
        ));
    }
    let (mut recent, mut dropped) = (around.recent.clone(), BTreeMap::<_, usize>::new());
    for pieces in budget.batches(turns) {
        let reply = listed(&llm.complete(&prompt::build(&pieces, &recent, around, &budget))?)?;
        found.calls += 1;
        let rows = reply
            .value
            .as_array()
            .map(Vec::as_slice)
            .unwrap_or_default();
        if reply.partial || rows.len() > MOST_CLAIMS {
            found
                .notices
                .push("the model's reply is partial: it was cut short or damaged, so facts may be missing".into());
        }
        let sources: Vec<_> = pieces.iter().map(ground::Source::new).collect();
        for row in rows.iter().take(MOST_CLAIMS) {
            match ground::claim(row, &sources, around) {
                Ok((turn, claim)) if !found.claims[turn].contains(&claim) => {
                    found.claims[turn].push(claim)
                }
                Ok(_) => {}
                Err(reason) => *dropped.entry(reason).or_default() += 1,
            }
        }
        recent.extend(pieces.iter().map(Piece::as_recent));
    }
    found
        .claims
        .iter_mut()
        .for_each(|claims| claims.sort_by_key(|claim| claim.quote.start));
    found.notices.dedup();
    found.notices.extend(
        dropped
            .iter()
            .map(|(why, count)| format!("dropped {count} of the model's claims: {why}")),
    );
    Ok(found)
}

/// The reply's final list of claims. Without a schema, models also give a bare list, or bare claims.
fn listed(reply: &Completion) -> Result<Salvaged> {
    let is_claim = |value: &Value| value.get("quote").is_some();
    let (bare, others): (Vec<_>, Vec<_>) = salvage::candidates(&reply.text)
        .into_iter()
        .partition(|c| is_claim(&c.value));
    let alone = bare.is_empty() && others.len() == 1;
    let list = others
        .into_iter()
        .rev()
        .find_map(|Salvaged { mut value, partial }| {
            if let Some(claims) = value.get_mut("claims").filter(|claims| claims.is_array()) {
                return Some(Salvaged {
                    value: claims.take(),
                    partial,
                });
            }
            let rows = value.as_array()?;
            (rows.iter().any(is_claim) || alone && rows.is_empty())
                .then_some(Salvaged { value, partial })
        });
    let mut list = list.unwrap_or_else(|| Salvaged {
        partial: bare.is_empty() || bare.iter().any(|claim| claim.partial),
        value: bare
            .into_iter()
            .filter(|claim| !claim.partial)
            .map(|claim| claim.value)
            .collect(),
    });
    list.partial |= reply.truncated;
    if !list.partial || list.value.get(0).is_some() {
        Ok(list)
    } else if reply.truncated {
        Err(failed(
            "the model's reply was cut off before its first claim",
            "Give the model a larger context.",
        ))
    } else {
        Err(failed(
            "the model's reply holds no list of claims",
            "Try again, or use a stronger model.",
        ))
    }
}
