//! What is a coding agent told?
//!
//! One `<memory>` block, which fits what Claude Code passes on and says so if it leaves anything out. Remembered
//! text stays on its own line and cannot close the block. A passage that holds a retired value is never given.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use serde_json::json;
use stillso::ops::{Facts, History, Hit, HitKind, MemoryBlock, Recall, Settings};
use stillso::{Change, Fact, Id, Result, Status, Time, limits};
use stillso_host::terminal::escape;

use super::seen::Seen;
use crate::app::App;

/// Claude Code replaces more than 10,000 characters by a preview. The rest is for the block's own words.
const ROOM: usize = 9_500;
/// Bytes of one entry, so that one long text cannot crowd out the rest.
const ENTRY: usize = 600;
/// Every prompt pays for these, so they are few.
const FACTS_A_PROMPT: usize = 8;
const PASSAGES_A_PROMPT: usize = 3;
/// More are asked for than are given, as the best are often this session's own, or outdated.
const PASSAGES_ASKED: usize = 20;
/// The ended facts that are looked up: one page of `history`, and about as many as fit.
const ENDED_A_PROMPT: usize = 100;

pub(super) struct Briefing<'a> {
    app: &'a App,
    seen: &'a mut Seen,
    zone: TimeZone,
    block: MemoryBlock,
    heading: &'static str,
    /// What this block holds, or the prompt has just said.
    told: BTreeSet<String>,
    left_out: usize,
}

fn id(fact: &Fact) -> String {
    fact.id.to_string()
}

fn day(time: Time, zone: &TimeZone) -> String {
    zone.to_datetime(time.into()).date().to_string()
}

/// Who said a passage or where it is filed, and when.
fn provenance(hit: &Hit, zone: &TimeZone) -> String {
    let kind = json!(hit.kind);
    let source = hit
        .role
        .as_deref()
        .or(hit.document.as_deref())
        .or(kind.as_str());
    let day = hit.at.map(|at| day(at, zone)).unwrap_or_default();
    format!("{} {day}", source.unwrap_or_default())
        .trim()
        .into()
}

impl<'a> Briefing<'a> {
    pub fn new(app: &'a App, seen: &'a mut Seen) -> Self {
        Self {
            app,
            seen,
            zone: app.zone(),
            block: MemoryBlock::default(),
            heading: "",
            told: BTreeSet::new(),
            left_out: 0,
        }
    }

    /// All current facts, for a context that is new or has just been compacted.
    pub fn everything(&mut self) -> Result<()> {
        (self.seen.current, self.seen.shown) = Default::default();
        self.news(&[])
    }

    /// What has changed since the last briefing, apart from the `changes` that the prompt itself made.
    pub fn news(&mut self, changes: &[Change]) -> Result<()> {
        let facts = self.current()?;
        for change in changes {
            self.told.insert(id(&change.fact));
            self.told.extend(change.previous.as_ref().map(id));
            self.seen.shown.insert(id(&change.fact));
        }
        let before = std::mem::replace(&mut self.seen.current, facts.iter().map(id).collect());
        let heading = if before.is_empty() {
            "Current facts:"
        } else {
            "New or changed:"
        };
        for fact in facts.iter().filter(|fact| !before.contains(&id(fact))) {
            self.fact(heading, fact);
        }
        let ended: Vec<_> = before
            .difference(&self.seen.current)
            .filter(|id| self.seen.shown.contains(*id) && !self.told.contains(*id))
            .take(ENDED_A_PROMPT)
            .map(|id| format!("'{id}'"))
            .collect();
        if !ended.is_empty() {
            let mut request = History::default();
            request.filter = Some(format!("id IN ({})", ended.join(", ")));
            for fact in self.app.run(&request)?.results {
                if fact.status != Status::Active {
                    self.add("No longer true:", fact.id, &fact.text, "");
                }
            }
        }
        Ok(())
    }

    /// Facts that bear on `prompt`, and passages from elsewhere that the session has not been given.
    pub fn relevant(&mut self, prompt: &str, session: &str) -> Result<()> {
        if prompt.is_empty() {
            return Ok(());
        }
        let recall = |kinds: &[HitKind], limit| {
            let mut request = Recall::new(&prompt[..prompt.floor_char_boundary(limits::QUERY)]);
            (request.kinds, request.limit) = (Some(kinds.to_vec()), Some(limit));
            self.app.run(&request).map(|reply| reply.results)
        };
        let facts = recall(&[HitKind::Fact], FACTS_A_PROMPT)?;
        let texts = [HitKind::Message, HitKind::Note, HitKind::Document];
        let passages = recall(&texts, PASSAGES_ASKED)?;
        for fact in facts.iter().filter_map(|hit| hit.fact.as_ref()) {
            self.fact("Relevant facts:", fact);
        }
        let usable = passages
            .iter()
            .filter(|hit| hit.session.as_deref() != Some(session) && hit.outdated.is_empty());
        for hit in usable.take(PASSAGES_A_PROMPT) {
            if !self.seen.shown.contains(&hit.id.to_string()) {
                self.add(
                    "Said or filed earlier:",
                    hit.id,
                    &hit.text,
                    &provenance(hit, &self.zone),
                );
            }
        }
        Ok(())
    }

    /// Active facts and flags: the critical first, then the most recently confirmed.
    fn current(&self) -> Result<Vec<Fact>> {
        let (mut facts, mut request) = (Vec::new(), Facts::default());
        if self.app.run(&Settings::default())?.disabled {
            return Ok(facts);
        }
        request.limit = Some(limits::BATCH);
        loop {
            let page = self.app.run(&request)?;
            facts.extend(page.results.into_iter().filter(|fact| !fact.disabled));
            request.cursor = page.cursor;
            if request.cursor.is_none() {
                break;
            }
        }
        facts.sort_by_key(|fact| Reverse((fact.critical, fact.confirmed_at)));
        Ok(facts)
    }

    fn fact(&mut self, heading: &'static str, fact: &Fact) {
        let mut remarks = vec![match fact.status {
            Status::Flagged => "unconfirmed, and may dispute a fact".into(),
            _ => format!("since {}", day(fact.valid_from, &self.zone)),
        }];
        remarks.extend(fact.shared.then(|| "the organisation's".into()));
        remarks.extend(
            fact.project
                .iter()
                .map(|name| match self.app.scope.project {
                    Some(_) => "this project".into(),
                    None => format!("only in {name}"),
                }),
        );
        self.add(heading, fact.id, &fact.text, &remarks.join(", "));
    }

    fn add(&mut self, heading: &'static str, id: Id, text: &str, remark: &str) {
        if !self.told.insert(id.to_string()) {
            return;
        }
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (kept, cut) = text.split_at(text.floor_char_boundary(ENTRY));
        let mut entry = kept.to_owned();
        if !cut.is_empty() {
            entry += " [cut short]";
        }
        if !remark.is_empty() {
            entry += &format!(" ({remark})");
        }
        // Claude Code can show its context in a terminal.
        let entry = escape(&entry);
        if self.block.size_with(&entry) > ROOM {
            self.left_out += 1;
            return;
        }
        if std::mem::replace(&mut self.heading, heading) != heading {
            self.block.add_own_line(heading);
        }
        self.block.add_entry(&entry);
        self.seen.shown.insert(id.to_string());
    }

    pub fn finish(mut self) -> Option<String> {
        if self.left_out > 0 {
            let remark = format!(
                "{} more did not fit. The recall tool finds them.",
                self.left_out
            );
            self.block.add_own_line(&remark);
        }
        self.block.finish()
    }
}
