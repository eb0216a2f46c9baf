//! What does long-term memory bring to a prompt?
//!
//! Only what is current, each thing once, and with its date and its source. Instructions and constraints are offered
//! whether or not they resemble the query: a recipe must know of an allergy. Other facts come by relevance.

use std::collections::HashSet;

use super::history::Transcript;
use super::material::Material;
use super::request::PromptKind;
use crate::context::{Group, Layout, MemoryLine};
use crate::model::{
    Category, DAY, Fact, Id, Kind, MessageRecord, Proposal, Result, Status, Time, Used, as_text,
};
use crate::retrieve::slots::{Unasked, unasked};
use crate::retrieve::{Hit, HitKind, Question, Shown};
use crate::store::Scan;

/// The most facts that are offered for matching the query.
const MATCHING: usize = 10;
/// For so many seconds, an event is offered though nothing asks for it.
const RECENT_EVENT: i64 = 30 * DAY;
/// The most results that one search is asked for.
const SEARCHED: usize = 1000;

/// The most internal turns of the session that a prompt holds.
const ASIDES: usize = 20;

pub(super) struct Memories<'a> {
    material: &'a Material<'a>,
    unasked: Unasked,
    offered: HashSet<Id>,
}

impl<'a> Memories<'a> {
    pub fn read(material: &'a Material<'a>) -> Result<Self> {
        let limit = material.request.max_entries.unwrap_or(50);
        let with_keys = material.request.wants(PromptKind::Key);
        let unasked = unasked(
            &material.searcher,
            material.view,
            limit,
            (with_keys, &|fact| material.admits_fact(fact)),
        )?;
        Ok(Self {
            material,
            unasked,
            offered: HashSet::new(),
        })
    }

    pub fn protect_critical(&mut self, layout: &mut Layout) {
        for fact in &self.unasked.critical {
            self.offered.insert(fact.id);
            layout.protect("critical_facts", Group::Facts, self.entry(fact));
        }
    }

    pub fn offer_standing(&mut self, layout: &mut Layout) {
        let (rules, constraints): (Vec<_>, Vec<_>) = self
            .unasked
            .standing
            .iter()
            .partition(|fact| fact.category == Category::Instruction);
        for fact in rules.into_iter().chain(constraints) {
            self.offered.insert(fact.id);
            layout.offer("standing_facts", Group::Facts, self.entry(fact));
        }
    }

    pub fn offer_matching(&mut self, query: &str, layout: &mut Layout) -> Result<()> {
        for hit in self.search(query, &[HitKind::Fact], MATCHING)? {
            // An answer that was reached over several facts makes sense only with them.
            for fact in hit
                .fact
                .iter()
                .chain(&hit.path)
                .filter(|fact| fact.status == Status::Active && self.material.admits_fact(fact))
            {
                if !self.unasked.overruled.contains(&fact.id) && self.offered.insert(fact.id) {
                    layout.offer("matching_facts", Group::Facts, self.entry(fact));
                }
            }
        }
        Ok(())
    }

    /// The facts that the query did not match, the nearest to it first. Of past events, only recent ones.
    pub fn offer_others(&self, query: &str, layout: &mut Layout) -> Result<()> {
        let (Material { searcher, view, .. }, unasked) = (self.material, &self.unasked);
        let listed = || {
            unasked
                .critical
                .iter()
                .chain(&unasked.standing)
                .chain(&unasked.others)
        };
        let total = listed()
            .filter(|fact| !fact.shared && fact.team.is_none())
            .count()
            + unasked.left_out;
        let nearest = match query.is_empty() || unasked.others.is_empty() {
            true => Vec::new(),
            false => {
                searcher.nearest(&view.own, query, self.offered.len() + unasked.others.len())?
            }
        };
        let is_past = |fact: &Fact| {
            let is_old = view.own.now.seconds_since(fact.valid_from) > RECENT_EVENT;
            fact.category == Category::Event && fact.valid_to.is_none() && is_old
        };
        let mut offered = self.offered.clone();
        let unoffered = nearest.iter().chain(&unasked.others).filter(|fact| {
            !is_past(fact)
                && self.material.admits_fact(fact)
                && !unasked.overruled.contains(&fact.id)
                && offered.insert(fact.id)
        });
        let others: Vec<_> = unoffered.take(unasked.others.len()).collect();
        let is_own = |id: &&Id| {
            view.holding(**id)
                .is_some_and(|space| space.name().user == view.own.name().user)
        };
        let own = self.offered.iter().filter(is_own).count();
        layout.section("other_facts").left_out += total.saturating_sub(own + others.len());
        others
            .into_iter()
            .for_each(|fact| layout.offer("other_facts", Group::Facts, self.entry(fact)));
        Ok(())
    }

    fn entry(&self, fact: &Fact) -> MemoryLine {
        let whose = match &fact.team {
            Some(team) if fact.critical => format!(
                ", by {} for the team {team}; it outranks the user's own",
                fact.actor
            ),
            Some(team) => format!(
                ", by {} for the team {team}; the user's own outranks it",
                fact.actor
            ),
            None if fact.shared => ", by the organisation".into(),
            None => String::new(),
        };
        let whose = if fact.internal {
            whose + ", internal"
        } else {
            whose
        };
        let mut text = format!(
            "{} ({}, {}{whose})",
            fact.text,
            fact.valid_from.date(&self.material.zone),
            fact.origin
        );
        match self
            .unasked
            .flags
            .iter()
            .rfind(|flag| flag.conflicts_with == Some(fact.id))
        {
            Some(flag)
                if flag.proposal == Some(Proposal::Set)
                    && !flag.value.is_null()
                    && !flag.negated =>
            {
                text += &format!(" [disputed: it may be {}]", as_text(&flag.value));
            }
            Some(_) => text += " [disputed]",
            None => {}
        }
        // The tenant's facts come first, then the user's rules, and then the rest in the order in which it was learnt.
        let first = match fact.category {
            _ if fact.shared => i64::MIN,
            Category::Instruction => i64::MIN / 2,
            _ => 0,
        };
        MemoryLine::new(first + fact.id.number, &text).of(Used {
            id: fact.id,
            kind: Kind::Fact,
        })
    }

    pub fn offer_recalled(
        &self,
        query: &str,
        history: &Transcript,
        layout: &mut Layout,
    ) -> Result<()> {
        let wanted = self.wanted();
        // The best results may all be in the window already.
        let in_window = if wanted == 0 {
            0
        } else {
            history.window.held_in(&(0..u64::MAX))
        };
        let hits = self.search(
            query,
            &[HitKind::Message, HitKind::Note],
            (2 * wanted + in_window).min(SEARCHED),
        )?;
        let repeats = |hit: &Hit| {
            hit.id.space == self.material.view.own.head.space
                && hit
                    .position
                    .is_some_and(|position| history.excludes(hit.session.as_deref(), position))
        };
        let mut seen = HashSet::from([query.to_owned()]);
        let asides = self.asides()?;
        let current = asides
            .iter()
            .chain(hits.iter().filter(|hit| !repeats(hit)))
            .map(|hit| (hit, hit.dated_text(&self.material.zone)));
        for (hit, text) in current
            .filter(|(_, text)| !text.is_empty() && seen.insert(text.clone()))
            .take(wanted + asides.len())
        {
            let speaker = hit
                .name
                .as_deref()
                .or(hit.role.as_deref())
                .unwrap_or("note");
            let date = hit
                .at
                .map(|at| format!("{}, ", at.date(&self.material.zone)))
                .unwrap_or_default();
            let entry = MemoryLine::new(
                hit.at.map_or(0, Time::micros),
                &format!("{date}{}{speaker}: {text}", marked(hit)),
            );
            layout.offer("recalled", Group::Recalled, entry.of(hit.used()));
        }
        Ok(())
    }

    /// The session's newest internal turns, if the request sees those. They are no part of its history.
    fn asides(&self) -> Result<Vec<Hit>> {
        let Some((space, session)) = self
            .material
            .view
            .internal()
            .zip(self.material.request.session.as_ref())
        else {
            return Ok(Vec::new());
        };
        let turns = space.list::<MessageRecord>(Scan {
            limit: Some(ASIDES),
            ..Transcript::newest_first(session)
        })?;
        let hits = turns
            .iter()
            .filter(|turn| self.material.serves(turn))
            .map(|turn| MessageRecord::hit(turn, space, None));
        hits.filter(|hit| hit.as_ref().map_or(true, |hit| self.material.admits(hit)))
            .collect()
    }

    pub fn offer_knowledge(&self, query: &str, layout: &mut Layout) -> Result<()> {
        for (rank, hit) in (0..).zip(self.search(query, &[HitKind::Document], self.wanted())?) {
            let source: Vec<_> = [&hit.document, &hit.place]
                .into_iter()
                .flatten()
                .map(String::as_str)
                .collect();
            let entry = MemoryLine::new(
                rank,
                &format!("[{}{}] {}", marked(&hit), source.join(", "), hit.text),
            );
            layout.offer("knowledge", Group::Knowledge, entry.of(hit.used()));
        }
        Ok(())
    }

    fn wanted(&self) -> usize {
        self.material.request.recalled.unwrap_or(5)
    }

    fn search(&self, query: &str, kinds: &[HitKind], limit: usize) -> Result<Vec<Hit>> {
        if query.is_empty() || limit == 0 {
            return Ok(Vec::new());
        }
        let admits = |hit: &Hit| self.material.admits(hit);
        let question = Question {
            test: Some(&admits),
            ..Question::of_kinds(query, kinds, limit)
        };
        Ok(self
            .material
            .searcher
            .find(self.material.view, &question)?
            .hits)
    }
}

fn marked(hit: &Hit) -> &'static str {
    if hit.internal { "internal, " } else { "" }
}
