//! Which words make a value, a subject or another part of a claim?
//!
//! The network scores words one at a time. Here its scores become whole spans.

use std::ops::Range;

use super::Parser;
use crate::extract::network::{Labels, Role};
use crate::text::terms::term;
use crate::text::vocabulary::is_relation;

impl Parser<'_> {
    pub(super) fn presence(&self, run: &Range<usize>) -> f32 {
        self.parse.tags[run.clone()].iter().map(|tag| 1.0 - tag[0]).fold(0.0, f32::max)
    }

    /// The runs of words that are values, or cues of claims with no value.
    pub(super) fn anchors(&self) -> Vec<Range<usize>> {
        let (tags, strongest) = (&self.parse.tags, self.presence(&(0..self.words.len())));
        if self.parse.states * 0.6 + strongest * 0.4 < 0.5 {
            return Vec::new();
        }
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (at, tag) in tags.iter().enumerate().filter(|(_, tag)| 1.0 - tag[0] >= (0.6 * strongest).min(0.45)) {
            let begins = tag[1] + tag[3] > tag[2] + tag[4] && !self.is_glued(at);
            match runs.last_mut() {
                Some(run) if run.end == at && !begins => run.end += 1,
                _ => runs.push(at..at + 1),
            }
        }
        let strays = |run: &Range<usize>| {
            let small = run.len() == 1 && ["to", "the", "a", "of", "at", "in", "for"].contains(&self.word(run.start));
            runs.len() > 1 && (small || self.presence(run) < 0.55 * strongest + 0.1)
        };
        let mut whole: Vec<Range<usize>> = Vec::new();
        for run in
            runs.iter().filter(|run| !strays(run)).filter_map(|run| self.tidy(self.whole_name(run.clone(), &(0..0))))
        {
            match whole.last_mut() {
                Some(last) if run.start < last.end => last.end = last.end.max(run.end),
                _ => whole.push(run),
            }
        }
        whole
    }

    pub(super) fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", |word| &self.text[word.range.clone()])
    }

    fn is_glued(&self, at: usize) -> bool {
        at > 0 && self.words.get(at).is_some_and(|word| word.range.start == self.words[at - 1].range.end)
    }

    /// Widens a run that is part of a capitalised name to all of it, short of the words `stop`.
    fn whole_name(&self, mut run: Range<usize>, stop: &Range<usize>) -> Range<usize> {
        let capital =
            |at: usize| self.word(at).starts_with(char::is_uppercase) && self.word(at) != "I" && !stop.contains(&at);
        // A sentence's first word is capitalised anyway, so it counts only in a subject, and if it is no small word.
        let opens =
            |at: usize| at > 0 || (!stop.is_empty() && term(self.word(0)).is_some() && self.parse.tags[0][0] > 0.5);
        while run.start > 0 && capital(run.start) && capital(run.start - 1) && opens(run.start - 1) {
            run.start -= 1;
        }
        while run.start > 0
            && capital(run.end - 1)
            && capital(run.end)
            && term(self.word(run.end)).is_some()
            && self.parse.tags[run.end][0] < 0.9
        {
            run.end += 1;
        }
        run
    }

    /// Widens a run to whole addresses, codes and prices, and drops loose punctuation from its ends.
    fn tidy(&self, mut run: Range<usize>) -> Option<Range<usize>> {
        let is_word = |at: usize| self.word(at).chars().any(char::is_alphanumeric);
        let joins = |at: usize| {
            let digits = |at: usize| self.word(at).bytes().all(|byte| byte.is_ascii_digit());
            let mark = self.word(at);
            let between = self.is_glued(at) && self.is_glued(at + 1) && (is_word(at + 1) || mark != ".");
            between && ("-_.@/:+&=".contains(mark) || (mark == "," && digits(at - 1) && digits(at + 1)))
        };
        let inside = |at: usize| is_word(at) || joins(at);
        run.start = run.clone().find(|&at| is_word(at))?;
        run.end = run.clone().rfind(|&at| is_word(at))? + 1;
        while self.is_glued(run.start) && inside(run.start - 1) {
            run.start -= 1;
        }
        while self.is_glued(run.end) && (inside(run.end) || "%+#".contains(self.word(run.end))) {
            run.end += 1;
        }
        if self.is_glued(run.start) && "$€£¥#@/.-~".contains(self.word(run.start - 1)) && !self.is_glued(run.start - 1)
        {
            run.start -= 1;
        }
        let count = |mark: &str| run.clone().filter(|&at| self.word(at) == mark).count();
        let unclosed = (self.word(run.end) == ")" && count("(") > count(")"))
            || (self.word(run.end) == ">" && count("<") + count(">") > 0)
            || (self.word(run.end) == "." && self.word(run.end + 1) == "." && self.word(run.end + 2) != ".");
        Some(run.start..run.end + usize::from(unclosed))
    }

    pub(super) fn bytes(&self, run: &Range<usize>) -> Range<usize> {
        self.words[run.start].range.start..self.words[run.end - 1].range.end
    }

    /// The words that play `role`: the likeliest run, or for an attribute every run.
    pub(super) fn span(&self, labels: &Labels, role: Role, anchor: &Range<usize>, forced: bool) -> Option<String> {
        let chance = |at: usize| if anchor.contains(&at) { 0.0 } else { labels.roles[at][role as usize] };
        let best = (0..self.words.len()).map(chance).fold(0.0, f32::max);
        let leads = |at: usize| chance(at) > 0.0 && labels.roles[at].iter().all(|&other| other <= chance(at));
        let chosen: Vec<_> = (0..self.words.len())
            .filter(|&at| leads(at) || (chance(at) >= 0.6 * best && best > if forced { 0.03 } else { 0.5 }))
            .collect();
        let runs = chosen.chunk_by(|a, b| a + 1 == *b).filter_map(|run| self.tidy(run[0]..run[run.len() - 1] + 1));
        let mut runs: Vec<_> = runs.filter(|run| run.end <= anchor.start || anchor.end <= run.start).collect();
        runs.dedup();
        if role != Role::Attribute {
            let weight = |run: &Range<usize>| run.clone().map(chance).sum::<f32>();
            let heaviest = runs.iter().max_by(|a, b| weight(a).total_cmp(&weight(b)))?.clone();
            // A name is often split at a small word, as in "Bank of England".
            let near = |run: &&Range<usize>| run.start <= heaviest.end + 2 && heaviest.start <= run.end + 2;
            let start = runs.iter().filter(near).map(|run| run.start).min()?;
            let end = runs.iter().filter(near).map(|run| run.end).max()?;
            let run = if (start..end).contains(&anchor.start) { heaviest } else { start..end };
            runs = match role {
                Role::Subject => vec![self.whole_subject(run, labels, anchor)],
                Role::Scope if !self.qualifies(&run, anchor) => Vec::new(),
                _ => vec![run],
            };
        }
        let parts: Vec<_> = runs.iter().map(|run| &self.text[self.bytes(run)]).collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }

    /// Whether a scope is in the claim's own clause, or opens the clause before it.
    fn qualifies(&self, scope: &Range<usize>, anchor: &Range<usize>) -> bool {
        let is_break = |at: usize| [",", ";", ":"].contains(&self.word(at));
        let between = scope.end.min(anchor.end)..scope.start.max(anchor.start);
        let opens = scope.start < 3 || (scope.start - 2..scope.start).any(is_break);
        opens || !between.into_iter().any(is_break)
    }

    /// "Ana's brother" is not Ana, "the data team" is not our team, and "order 12" is not every order.
    fn whole_subject(&self, run: Range<usize>, labels: &Labels, anchor: &Range<usize>) -> Range<usize> {
        let mut run = self.whole_name(run, anchor);
        let free = |at: usize| {
            !anchor.contains(&at) && labels.roles.get(at).is_some_and(|roles| roles[Role::Attribute as usize] < 0.5)
        };
        let modifies =
            |at: usize| term(self.word(at)).is_some() && self.word(at).chars().all(char::is_alphabetic) && free(at);
        let opens = |at: usize| ["the", "our", "my"].iter().any(|word| self.word(at).eq_ignore_ascii_case(word));
        let lower = self.word(run.start).starts_with(char::is_lowercase);
        if run.start >= 2
            && lower
            && modifies(run.start - 1)
            && opens(run.start - 2)
            && self.parse.tags[run.start - 1][0] > 0.5
        {
            run.start -= 1;
        }
        if self.word(run.end + 1) == "s" && is_relation(self.word(run.end + 2)) && free(run.end + 2) {
            run.end += 3;
        } else if self.word(run.end).contains(|letter: char| letter.is_ascii_digit())
            && free(run.end)
            && self.parse.tags[run.end][0] > 0.5
        {
            run = self
                .tidy(run.start..run.end + 1)
                .filter(|wider| wider.end <= anchor.start || anchor.end <= wider.start)
                .unwrap_or(run);
        }
        run
    }
}
