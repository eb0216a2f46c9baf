//! How do facts, and changes to them, read?
//!
//! A value that is not current, or not the user's own, is never shown without saying so.

use stillso::ops::{Link, PendingFlag};
use stillso::{Action, Change, Doubt, Ending, Fact, Proposal, Scope, Status};
use stillso_host::terminal::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, escape};

use super::renderer::{Renderer, word};

impl Renderer {
    pub(super) fn changes(&self, changes: &[Change]) -> Vec<String> {
        changes.iter().map(|change| self.change(change)).collect()
    }

    fn change(&self, change: &Change) -> String {
        let colour = match change.action {
            Action::Added | Action::Restored | Action::Enabled => GREEN,
            Action::Superseded | Action::Amended | Action::Scheduled => CYAN,
            Action::Flagged => YELLOW,
            Action::Retracted | Action::Erased | Action::Disabled | Action::Rejected => RED,
            _ => DIM,
        };
        let (fact, text) = (&change.fact, escape(&change.fact.text));
        let before = change.previous.as_ref().map(|fact| escape(&fact.text));
        let told = match (change.action, before) {
            (Action::Superseded, Some(before)) => {
                format!("{before} → {}", without_label(&text, &before))
            }
            (Action::Flagged, before) => {
                let rival =
                    before.map(|before| format!("keeping {}", without_label(&before, &text)));
                let next = format!("stillso resolve {}", fact.id);
                self.remarked(text, vec![doubt(fact), rival.unwrap_or_default(), next])
            }
            (Action::Scheduled | Action::Backfilled, _) => {
                self.remarked(text, vec![self.period(fact)])
            }
            _ => text,
        };
        let action = format!("{:<12}", word(change.action));
        format!("{}{told}", self.ink.paint(colour, action))
    }

    /// Facts with their ids, which other commands take.
    pub(super) fn facts(&self, facts: &[Fact]) -> Vec<String> {
        let ids: Vec<_> = facts.iter().map(|fact| fact.id.to_string()).collect();
        let width = ids.iter().map(String::len).max().unwrap_or_default();
        let line = |(id, fact): (&String, &Fact)| {
            let id = self.ink.paint(DIM, format_args!("{id:<width$}"));
            format!("{id}  {}", self.fact(fact))
        };
        ids.iter().zip(facts).map(line).collect()
    }

    /// A flag, with whose it is and what it challenges.
    pub(super) fn pending(&self, pending: &PendingFlag) -> Vec<String> {
        let space = &pending.space;
        let user = space
            .user
            .as_deref()
            .filter(|user| *user != Scope::DEFAULT_NAME);
        let names = [
            ("user", user),
            ("agent", space.agent.as_deref()),
            ("run", space.run.as_deref()),
        ];
        let options: Vec<_> = names
            .into_iter()
            .filter_map(|(option, name)| Some(format!("--{option} {}", escape(name?))))
            .collect();
        let mut lines = self.facts(std::slice::from_ref(&pending.flag));
        if let Some(current) = &pending.current {
            lines.push(format!("  against {}", self.fact(current)));
        }
        if !options.is_empty() {
            lines.push(
                self.ink
                    .paint(DIM, format_args!("  resolve with {}", options.join(" "))),
            );
        }
        lines
    }

    /// A fact that `related` reached, indented by its distance.
    pub(super) fn link(&self, link: &Link) -> String {
        "  ".repeat(link.hops.saturating_sub(1)) + &self.fact(&link.fact)
    }

    pub(super) fn fact(&self, fact: &Fact) -> String {
        let (text, status) = (escape(&fact.text), word(fact.status));
        let (text, mut remarks) = match fact.status {
            Status::Active => (self.ink.paint(BOLD, text), vec![self.period(fact)]),
            Status::Flagged => (
                self.ink.paint(YELLOW, format_args!("? {text}")),
                vec![status, doubt(fact)],
            ),
            _ if fact.ending == Some(Ending::Void) => (text, vec![status, "never true".into()]),
            _ => (text, vec![status, self.period(fact)]),
        };
        remarks.extend(
            fact.expires_at
                .map(|time| format!("expires {}", self.day(time))),
        );
        remarks.extend(fact.shared.then(|| "shared".into()));
        remarks.extend(fact.internal.then(|| "internal".into()));
        remarks.extend(
            fact.team
                .iter()
                .map(|team| escape(&format!("team {team}, from {}", fact.actor))),
        );
        remarks.extend(fact.critical.then(|| "critical".into()));
        remarks.extend(fact.disabled.then(|| "disabled".into()));
        remarks.extend(
            fact.project
                .iter()
                .map(|name| format!("in {}", escape(name))),
        );
        remarks.extend(fact.tags.iter().map(|tag| format!("#{}", escape(tag))));
        remarks.extend(
            fact.quote
                .iter()
                .map(|quote| format!("“{}”", escape(quote))),
        );
        self.remarked(text, remarks)
    }

    fn period(&self, fact: &Fact) -> String {
        let from = self.day(fact.valid_from);
        match fact.valid_to.map(|time| self.day(time)) {
            _ if fact.status == Status::Scheduled => format!("from {from}"),
            None => format!("since {from}"),
            Some(to) if from == to => format!("until {to}"),
            Some(to) => format!("{from} to {to}"),
        }
    }
}

/// What `text` says of its slot, if `other` already names that slot.
fn without_label<'a>(text: &'a str, other: &str) -> &'a str {
    match text.split_once(": ") {
        Some((label, said))
            if other
                .strip_prefix(label)
                .is_some_and(|rest| rest.starts_with(": ")) =>
        {
            said
        }
        _ => text,
    }
}

fn doubt(flag: &Fact) -> String {
    let why = match flag.doubt {
        Some(Doubt::Gated) => "needs an approver".into(),
        Some(Doubt::Source) => "its source may only propose".into(),
        other => other.map(word).unwrap_or_default(),
    };
    match flag.proposal {
        None | Some(Proposal::Set) => why,
        Some(proposal) => format!("asks to {}, {why}", word(proposal)),
    }
}
