//! Which words belong to which claim?
//!
//! The network judges each anchor by itself. Here its sketches of one sentence are made to agree: a clause is one
//! fact however many of its words could be its key, and a second verb keeps the first one's subject.

use std::ops::Range;

use super::naming::{Naming, naming};
use super::network::{Class, Marks, SpanRole};
use super::spans;
use super::window::Excerpt;
use crate::model::{Act, Category, Voice};
use crate::text::terms::{plain, term};
use crate::text::vocabulary::{Common, attribute_key, common, is_relation};
use crate::text::wording::mentions_speaker;

/// A claim, as runs of words.
pub(super) struct Sketch {
    pub anchor: Range<usize>,
    pub clause: Range<usize>,
    pub subject: Option<Range<usize>>,
    pub scope: Option<Range<usize>>,
    pub old: Option<Range<usize>>,
    pub naming: Naming,
    pub marks: Marks,
}

impl Sketch {
    pub fn new(
        excerpt: &Excerpt,
        sentence: &Range<usize>,
        anchor: Range<usize>,
        marks: Marks,
        voice: Voice,
    ) -> Self {
        let span = |role| spans::name(excerpt, &marks, role, &anchor);
        // Only a subject is carried from one sentence to the next.
        let is_here =
            |run: &Range<usize>| sentence.contains(&run.start) || run.start < excerpt.asked;
        let clause = spans::clause(excerpt, &marks, &anchor, sentence);
        let subject = span(SpanRole::Subject)
            .map(|run| with_relation(excerpt, spans::uncut(excerpt, run, &anchor, sentence)))
            .or_else(|| thing_described(excerpt, clause.start..anchor.start, &marks));
        Self {
            clause,
            scope: span(SpanRole::Scope).filter(is_here),
            old: span(SpanRole::Old).filter(is_here),
            naming: naming(excerpt, &marks, &anchor, subject.as_ref(), voice),
            subject,
            anchor,
            marks,
        }
    }

    pub fn act(&self) -> Act {
        self.marks.acts[0].0
    }

    /// Whether it has no slot, and needs none.
    fn is_statement(&self) -> bool {
        self.naming.attribute.is_none() && !self.act().replaces() && !self.act().removes()
    }

    fn shares_its_clause(&self, other: &Self) -> bool {
        let overlaps = self.clause.start < other.clause.end && other.clause.start < self.clause.end;
        self.clause.contains(&other.anchor.start)
            || other.clause.contains(&self.anchor.start)
            || (overlaps && self.is_statement() && other.is_statement())
    }
}

/// "Sam", in "my brother Sam", takes in its relation.
fn with_relation(excerpt: &Excerpt, name: Range<usize>) -> Range<usize> {
    let is_name = excerpt.word(name.start).starts_with(char::is_uppercase);
    let is_related = name.start > 0 && is_relation(&excerpt.word(name.start - 1).to_lowercase());
    name.start - usize::from(is_name && is_related)..name.end
}

/// In "the barn is 90 years old", the barn. Left unmarked, it would hand its age to the speaker.
fn thing_described(
    excerpt: &Excerpt,
    opening: Range<usize>,
    marks: &Marks,
) -> Option<Range<usize>> {
    let Class::Common(attribute) = marks.classes[0].0 else {
        return None;
    };
    let known = common(attribute).filter(|it| it.is_one_of_a_person())?;
    let is = |at: usize, words: &[&str]| words.contains(&&*plain(excerpt.word(at)));
    let thing = opening.start + 1..opening.clone().find(|&at| is(at, &["is", "was"]))?;
    // "The manager is Ines" names the attribute, and no thing.
    let names_it = |at: usize| {
        let word = plain(excerpt.word(at));
        attribute_key(&word) == attribute
            || term(&word).is_some_and(|term| known.terms.contains(&term))
    };
    (is(opening.start, &["the", "our"]) && !thing.is_empty() && !thing.clone().any(names_it))
        .then_some(thing)
}

/// The sketches of one sentence, in order, made to agree.
pub(super) fn agreed(
    excerpt: &Excerpt,
    sentence: &Range<usize>,
    mut sketches: Vec<Sketch>,
) -> Vec<Sketch> {
    // Who "my brother Sam" is follows from the subject of what is said about him.
    let subjects: Vec<_> = sketches
        .iter()
        .filter_map(|sketch| sketch.subject.clone())
        .collect();
    sketches.retain(|sketch| {
        let names_him = |subject: &Range<usize>| {
            subject.start < sketch.anchor.start && sketch.anchor.end == subject.end
        };
        !(sketch.naming.attribute.as_deref().is_none_or(is_relation)
            && subjects.iter().any(names_him))
    });
    let mut agreed: Vec<Sketch> = Vec::new();
    for mut sketch in sketches {
        match agreed.last_mut() {
            Some(last)
                if is_one_phrase(excerpt, last, &sketch)
                    && last.naming.attribute == sketch.naming.attribute =>
            {
                (last.anchor.end, last.clause.end) =
                    (sketch.anchor.end, last.clause.end.max(sketch.clause.end));
            }
            Some(last)
                if last.shares_its_clause(&sketch)
                    && (last.is_statement() || sketch.is_statement()) =>
            {
                let clause = last.clause.start.min(sketch.clause.start)
                    ..last.clause.end.max(sketch.clause.end);
                let is_rule =
                    |it: &Sketch| it.is_statement() && it.marks.category == Category::Instruction;
                if !is_rule(last)
                    && (is_rule(&sketch) || last.is_statement() && !sketch.is_statement())
                {
                    *last = sketch;
                }
                last.clause = clause;
            }
            Some(last) => {
                if sketch.subject.is_none() && goes_on_from(excerpt, last, &sketch) {
                    sketch.subject = last.subject.clone();
                }
                agreed.push(sketch);
            }
            None => agreed.push(sketch),
        }
    }
    if let Some(last) = agreed.last_mut() {
        last.clause = spans::finished(excerpt, last.clause.clone(), sentence);
    }
    agreed
}

/// Whether nothing but an article lies between two anchors.
fn is_one_phrase(excerpt: &Excerpt, last: &Sketch, next: &Sketch) -> bool {
    (last.anchor.end..next.anchor.start).all(|at| ["a", "an", "the"].contains(&excerpt.word(at)))
}

/// Whether a claim about a person follows one about somebody else, with no word of the speaker between them.
fn goes_on_from(excerpt: &Excerpt, last: &Sketch, next: &Sketch) -> bool {
    let is_personal = |sketch: &Sketch| sketch.naming.common.is_some_and(Common::is_personal);
    let between = last.anchor.end..next.anchor.start;
    is_personal(last)
        && is_personal(next)
        && !between.is_empty()
        && !mentions_speaker(excerpt.phrase(&between))
}
