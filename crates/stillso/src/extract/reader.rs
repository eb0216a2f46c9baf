//! What does the built-in reader make of a text?
//!
//! The network finds spans and labels. Code here turns them into claims, and reads their dates.

use std::ops::Range;

use jiff::tz::TimeZone;
use serde_json::Value;

use super::network::{self, Labels, Role, Sentence};
use crate::model::{Act, Cardinality, Claim, Result, Time};
use crate::providers::{MiniLm, Word};
use crate::text::dates::{Edge, Lean, periods};
use crate::text::sentences::sentences;
use crate::text::terms::{plain, term, words};
use crate::text::vocabulary::{common, is_relation, tool};

/// Below this, a claim may add a fact but retires none.
const SURE: f32 = 0.5;
/// Below this, a sentence is worth an LLM's time.
const SETTLED: f32 = 0.8;

/// What was found in one sentence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    pub sentence: Range<usize>,
    pub claims: Vec<Claim>,
    /// It seems to change or end something, whether or not a claim says what.
    pub shifts: bool,
    /// The reader may well have misread it.
    pub unsure: bool,
}

/// One reading for each sentence that the writer says in their own voice.
pub(crate) fn read(model: &MiniLm, text: &str, at: Time, zone: &TimeZone) -> Result<Vec<Reading>> {
    let spoken: Vec<_> = sentences(text).into_iter().filter(|sentence| sentence.spoken).map(|s| s.range).collect();
    let texts: Vec<_> = spoken.iter().map(|range| &text[range.clone()]).collect();
    let found = model.map(&texts, |n, encoded| {
        let parse = (!encoded.words.is_empty()).then(|| network::read(texts[n], &encoded.words))?;
        let reading = Parser { text: texts[n], words: &encoded.words, parse: &parse }.reading(&spoken[n], at, zone);
        Some((parse.frames > 0.6 && reading.claims.is_empty(), reading))
    })?;
    // Whatever follows "pretend that…" or "proofread this:" is not the writer's own.
    Ok(found.into_iter().flatten().take_while(|(frames, _)| !frames).map(|(_, reading)| reading).collect())
}

/// "My brother Ivo lives in Porto" also says who the brother is.
fn with_relation(claim: Claim) -> Vec<Claim> {
    let parts = claim.subject.as_deref().and_then(|subject| subject.split_once(' '));
    let Some((relation, name)) =
        parts.filter(|(relation, name)| is_relation(relation) && name.starts_with(char::is_uppercase))
    else {
        return vec![claim];
    };
    let (attribute, value, quote) = (Some(relation.into()), Some(name.into()), claim.quote.clone());
    let who = Claim {
        attribute,
        value,
        quote,
        cardinality: Cardinality::Many,
        personal: Some(true),
        unsure: true,
        ..Claim::default()
    };
    vec![who, Claim { subject: Some(name.into()), ..claim.clone() }]
}

struct Parser<'a> {
    text: &'a str,
    words: &'a [Word],
    parse: &'a Sentence,
}

impl Parser<'_> {
    fn reading(&self, sentence: &Range<usize>, at: Time, zone: &TimeZone) -> Reading {
        let letters = || self.text.chars().filter(|letter| letter.is_alphabetic());
        let foreign = 2 * letters().filter(|&letter| letter > '\u{24f}').count() > letters().count();
        let anchors = if foreign { Vec::new() } else { self.anchors() };
        let mut certainty = if anchors.is_empty() { 1.0 - self.parse.states } else { self.parse.states };
        let mut claims: Vec<Claim> = Vec::new();
        for anchor in &anchors {
            let labels = self.parse.label(anchor, &anchors);
            certainty = certainty.min(labels.acts[0].1).min(labels.attributes[0].1).min(self.presence(anchor));
            if let Some(mut claim) = self.claim(anchor, &anchors, &labels) {
                self.date(&mut claim, &self.bytes(anchor), at, zone);
                claims.push(Claim { quote: sentence.clone(), ..claim });
            }
        }
        let claims = claims.into_iter().flat_map(with_relation).collect();
        // Words in many pieces are names or another language, and the network knows only English.
        let broken = self.words.iter().filter(|word| word.pieces > 1).count();
        let strange = foreign || (anchors.is_empty() && self.words.len() > 3 && 5 * broken > 2 * self.words.len());
        let shifts = !foreign && self.parse.shifts > 0.5;
        Reading { sentence: sentence.clone(), claims, shifts, unsure: strange || certainty < SETTLED }
    }

    fn presence(&self, run: &Range<usize>) -> f32 {
        self.parse.tags[run.clone()].iter().map(|tag| 1.0 - tag[0]).fold(0.0, f32::max)
    }

    /// The runs of words that are values, or cues of claims with no value.
    fn anchors(&self) -> Vec<Range<usize>> {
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

    fn word(&self, at: usize) -> &str {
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

    fn bytes(&self, run: &Range<usize>) -> Range<usize> {
        self.words[run.start].range.start..self.words[run.end - 1].range.end
    }

    /// The words that play `role`: the likeliest run, or for an attribute every run.
    fn span(&self, labels: &Labels, role: Role, anchor: &Range<usize>, forced: bool) -> Option<String> {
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
            runs = vec![if role == Role::Subject { self.whole_subject(run, labels, anchor) } else { run }];
        }
        let parts: Vec<_> = runs.iter().map(|run| &self.text[self.bytes(run)]).collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }

    /// "Ana's brother" is not Ana, and "order 12" is not every order.
    fn whole_subject(&self, run: Range<usize>, labels: &Labels, anchor: &Range<usize>) -> Range<usize> {
        let mut run = self.whole_name(run, anchor);
        let free = |at: usize| {
            !anchor.contains(&at) && labels.roles.get(at).is_some_and(|roles| roles[Role::Attribute as usize] < 0.5)
        };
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

    fn claim(&self, anchor: &Range<usize>, anchors: &[Range<usize>], labels: &Labels) -> Option<Claim> {
        let span = |role, forced| self.span(labels, role, anchor, forced);
        let (act, class) = (labels.acts[0].0, labels.attributes[0].0);
        let named = span(Role::Attribute, class == "*");
        let class = match labels.attributes.iter().find(|(class, _)| *class != "*" || named.is_some()) {
            Some(("*", _)) => named.as_deref(),
            Some(("_", _)) | None => None,
            Some((class, _)) => Some(*class),
        };
        let tag = &self.parse.tags[anchor.start];
        let valueless = tag[3] + tag[4] > tag[1] + tag[2];
        if valueless && !act.removes() && act != Act::Hedged {
            return None;
        }
        let value = (!valueless).then(|| &self.text[self.bytes(anchor)]);
        let (subject, old) = (span(Role::Subject, false), span(Role::Old, false));
        // "Time: 9" with no subject says too little, when the words name what it is the time of.
        let thin = subject.is_none()
            && class.and_then(common).is_some_and(|c| c.is_generic() && !["uses", "hosted on"].contains(&c.name));
        let words = span(Role::Attribute, true);
        // A preference between variants of one thing is that thing's slot.
        let variant = value.filter(|_| class == Some("prefers")).and_then(|value| value.split_once(' '));
        let variant = variant.map(|(_, thing)| thing).filter(|thing| !thing.contains(' '));
        let class = variant.or(words.as_deref().filter(|_| thin)).or(class);
        let known = class.and_then(common);
        let runners_up =
            labels.attributes.iter().take(4).filter(|(_, chance)| *chance > if act.replaces() { 0.02 } else { 0.15 });
        let alternatives = runners_up.filter_map(|(name, _)| if *name == "*" { words.as_deref() } else { Some(*name) });
        let alternatives = alternatives.chain(named.as_deref()).filter(|name| Some(*name) != class && *name != "_");
        // A subject that was nearly marked makes it unsafe to retire the speaker's own fact.
        let nearly = |at: usize| !anchor.contains(&at) && labels.roles[at][Role::Subject as usize] > 0.2;
        let whose = subject.is_none() && (0..self.words.len()).any(nearly) && known.is_some();
        // Asserting, changing and correcting all make the value current, so doubt among them is no doubt.
        let family = |act: Act| (act.removes(), act.replaces() || act == Act::Assert);
        let agreement: f32 = labels.acts.iter().filter(|(other, _)| family(*other) == family(act)).map(|a| a.1).sum();
        Some(Claim {
            cues: self.cues(anchor, anchors, named.as_deref().filter(|_| class != named.as_deref()), [&subject, &old]),
            alternatives: alternatives.map(Into::into).collect(),
            personal: known.is_none().then(|| self.is_about_speaker() && value.and_then(tool).is_none()),
            cardinality: match known {
                Some(known) => known.cardinality,
                None if labels.many && variant.is_none() && !thin => Cardinality::Many,
                None => Cardinality::One,
            },
            attribute: class.map(Into::into),
            scope: span(Role::Scope, false),
            value: value.map(Value::from),
            old: old.map(Value::from),
            negated: labels.negated && !act.removes(),
            also: labels.also,
            unsure: whose || agreement * self.presence(anchor).max(self.parse.states) < SURE,
            subject,
            act,
            ..Claim::default()
        })
    }

    fn is_about_speaker(&self) -> bool {
        let has = |wanted: &[&str]| (0..self.words.len()).any(|at| wanted.contains(&&*plain(self.word(at))));
        has(&["i", "im", "my", "me"]) && !has(&["repo", "repository", "project", "codebase", "here"])
    }

    /// The attribute's own words, and the plain words beside the value. Never another claim's words, which
    /// would outlive that claim's erasure.
    fn cues(
        &self,
        anchor: &Range<usize>,
        anchors: &[Range<usize>],
        named: Option<&str>,
        spans: [&Option<String>; 2],
    ) -> Vec<String> {
        let taken =
            |word: &str| spans.into_iter().flatten().any(|span| words(span).into_iter().any(|at| &span[at] == word));
        let clause =
            |at: &usize| anchors.len() == 1 && !["and", "but", "so", "because", ",", ";"].contains(&self.word(*at));
        let before = (anchor.start.saturating_sub(4)..anchor.start).rev().take_while(clause);
        let after = (anchor.end..self.words.len().min(anchor.end + 3)).take_while(clause);
        let cue = |word: &&str| {
            word.len() > 2 && word.chars().all(char::is_lowercase) && term(word).is_some() && !taken(word)
        };
        let beside =
            before.chain(after).map(|at| self.word(at)).filter(cue).take(if spans[1].is_some() { 0 } else { 3 });
        named.into_iter().chain(beside).map(|word| plain(word).into()).collect()
    }

    /// Gives the claim the time that the sentence names, unless that time is its value.
    fn date(&self, claim: &mut Claim, value: &Range<usize>, at: Time, zone: &TimeZone) {
        let plan = claim.attribute.as_deref() == Some("upcoming");
        let ahead = plan || claim.act == Act::Future;
        let mut found = periods(self.text, at, zone, if ahead { Lean::Future } else { Lean::Past });
        let spans = [claim.subject.as_deref(), claim.scope.as_deref(), claim.old.as_ref().and_then(Value::as_str)];
        found.retain(|period| {
            let words = &self.text[period.range.clone()];
            let in_value = period.range.start < value.end && value.start < period.range.end;
            (!in_value || plan || claim.attribute.as_deref() == Some("event"))
                && !spans.iter().flatten().any(|span| span.contains(words) || words.contains(span))
        });
        // The nearest comes last, and so wins.
        found.sort_by_key(|period| std::cmp::Reverse(period.range.start.abs_diff(value.end)));
        for period in found {
            match period.edge {
                Edge::Until if claim.act == Act::Past => claim.valid_to = Some(period.start.min(at)),
                Edge::Until => {
                    let next = periods(&self.text[period.range], at, zone, Lean::Future);
                    claim.valid_to = next.first().map(|period| period.end).filter(|&end| end > at);
                }
                _ if plan => claim.valid_to = Some(period.end).filter(|&end| end > at),
                Edge::At if claim.act == Act::Past && period.end <= at => {
                    (claim.valid_from, claim.valid_to) = (Some(period.start), Some(period.end));
                }
                // "Today" and "this year" say no more than the message's own time does.
                Edge::At if period.start <= at && at < period.end => {}
                _ if period.start <= at || ahead || period.edge == Edge::From => claim.valid_from = Some(period.start),
                _ => {}
            }
        }
    }
}
