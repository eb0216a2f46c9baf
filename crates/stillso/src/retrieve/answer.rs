//! What is the answer, and what supports it?
//!
//! An LLM, if there is one, answers from what was found. With none, the question is read for what it wants, and the
//! first of these that applies gives it.
//!
//! | It wants | The answer |
//! |---|---|
//! | A period's talk, or the open tasks | A list of them |
//! | The end of a chain | The chain |
//! | An earlier value | What the slot held then |
//! | A count that nobody gave | How many were told of, and which |
//! | A slot's values | Those facts |
//! | Anything else | The sentence that a cross-encoder finds to answer it, if it finds one |

mod asked;
mod count;
mod evidence;
mod llm;
mod weigh;

use jiff::tz::TimeZone;

use self::asked::Asked;
pub(crate) use self::evidence::Evidence;
use self::evidence::earlier_values;
use self::weigh::{Candidate, Scales};
use super::{Findings, Hit, HitKind, Question, Searcher, Shown};
use crate::ledger::View;
use crate::lineage::quote;
use crate::model::{
    Cardinality, Category, Fact, MessageRecord, Place, Result, Status, Time, USER, as_text,
};
use crate::providers::Reranker;
use crate::search::talk_wanted;
use crate::text::has_number;
use crate::text::terms::{is_within, term_set};
use crate::text::wording::{closing_question, places_of};

/// How many hits of each kind are considered with no LLM. Other speakers' turns must be among them.
const CONSIDERED: usize = 40;
/// Fewer texts than this are found only in a small memory, or in one of facts.
const FEW_TEXTS: usize = 20;
/// How many turns stand for a period's talk, and the most bytes of each.
const TALK_TURNS: usize = 5;
const TALK_BYTES: usize = 160;
/// How many of the best turns are followed to their reply, if they ask something.
const FOLLOWED: usize = 3;

pub(crate) struct Answering<'a> {
    pub searcher: Searcher<'a>,
    pub view: &'a View<'a>,
    /// Earlier values count too.
    pub history: bool,
    pub cross_encoder: &'a dyn Reranker,
    pub zone: TimeZone,
}

impl Answering<'_> {
    /// The answer, if memory holds one, and the flags against the facts that it cites.
    pub fn to(&self, mut question: Question) -> Result<Option<(Evidence, Vec<Fact>)>> {
        if self.searcher.llm.is_none() {
            (question.limit, question.as_evidence) = (Some(CONSIDERED), true);
        }
        let Findings { hits, broken_chain } = self.searcher.find(self.view, &question)?;
        let is_flag = |hit: &Hit| {
            hit.fact
                .as_ref()
                .is_some_and(|fact| fact.status == Status::Flagged)
        };
        let (flags, mut hits): (Vec<_>, Vec<_>) = hits.into_iter().partition(is_flag);
        let said = match self.searcher.llm {
            _ if hits.is_empty() => None,
            Some(model) => {
                let looks_back = self.searcher.query(question.text)?.looks_back();
                hits.retain(|hit| !hit.current_text().is_empty());
                let evidence =
                    self.evidence(&hits.iter().collect::<Vec<_>>(), self.history || looks_back)?;
                match evidence[..] {
                    [] => None,
                    _ => llm::ask(model, question.text, &evidence, self.searcher.notices)?,
                }
            }
            None => self.unaided(&question, hits, broken_chain)?,
        };
        Ok(said.map(|said| with_disputes(said, flags)))
    }

    fn evidence(&self, hits: &[&Hit], with_earlier: bool) -> Result<Vec<Evidence>> {
        let mut all: Vec<Evidence> = Vec::new();
        for hit in hits {
            all.push(Evidence::of(hit, &self.zone));
            if with_earlier && hit.kind == HitKind::Fact {
                for (id, old) in earlier_values(self.view, hit.id)? {
                    if all.iter().all(|known| known.ids != [id]) {
                        all.push(Evidence::earlier(id, &old, &self.zone));
                    }
                }
            }
        }
        Ok(all)
    }

    fn listed(&self, hits: &[&Hit]) -> Result<Option<Evidence>> {
        Ok(Evidence::joined(self.evidence(hits, self.history)?))
    }

    fn unaided(
        &self,
        question: &Question,
        mut hits: Vec<Hit>,
        broken_chain: bool,
    ) -> Result<Option<Evidence>> {
        let (query, now) = (self.searcher.query(question.text)?, self.view.own.now);
        if talk_wanted(&query, now, &self.zone).is_some() {
            return Ok(self.talk(&hits));
        }
        if query.wants_the_tasks() {
            hits.retain(|hit| {
                hit.fact
                    .as_ref()
                    .is_some_and(|fact| fact.category == Category::Todo)
            });
            return self.listed(&hits.iter().collect::<Vec<_>>());
        }
        let texts = hits.iter().filter(|hit| hit.fact.is_none()).count();
        self.add_replies(question, &mut hits)?;
        for space in self.view.spaces() {
            quote(space, hits.iter_mut().filter_map(|hit| hit.fact.as_mut()))?;
        }
        let names = hits.iter().filter_map(|hit| hit.name.as_deref());
        let speakers: Vec<_> = names
            .filter(|name| !places_of(name, question.text).is_empty())
            .collect();
        let asked = Asked::read(&query, &speakers, (&self.searcher, self.view), &self.zone)?;
        let mut candidates = self.about_it(&asked, &hits, broken_chain)?;
        let facts: Vec<_> = candidates
            .iter()
            .map(|it| it.hit)
            .filter(|hit| hit.fact.is_some())
            .collect();
        if let Some(earlier) = self.earlier(&asked, &facts)? {
            return Ok(Some(earlier));
        }
        candidates.retain(|it| asked.is_timely(it.hit));
        let left: Vec<_> = candidates.iter().map(|it| it.hit).collect();
        if left
            .first()
            .is_none_or(|_| is_anyones(question.text, &left))
        {
            return Ok(None);
        }
        if let Some(count) = self.count(&asked, &left)? {
            return Ok(Some(count));
        }
        let settles = |hit: &&&Hit| {
            hit.fact.as_ref().is_some_and(|fact| {
                // Beside much talk, a slot is the answer only to a question that asks nothing more.
                let is_plain = speakers.is_empty()
                    && texts < FEW_TEXTS
                    && (!hit.path.is_empty() || fact.cardinality == Cardinality::One);
                hit.answers && (is_plain || asked.is_settled_by(hit))
            })
        };
        // A newer turn that leads has overtaken the fact.
        let is_overtaken = left[0].answers && left[0].fact.is_none();
        if let Some(fact) = left.iter().find(settles).filter(|_| !is_overtaken) {
            return self.listed(&with_its_slot(fact, &left));
        }
        // A text says all that its facts do, and has its neighbours to speak for it.
        let sources: Vec<_> = left.iter().map(|hit| hit.id).collect();
        candidates.retain(|it| {
            it.hit
                .fact
                .as_ref()
                .and_then(|fact| fact.source)
                .is_none_or(|id| !sources.contains(&id) && speakers.is_empty())
        });
        let scales = Scales {
            asked: &asked,
            model: self.cross_encoder,
            zone: &self.zone,
            notices: self.searcher.notices,
        };
        match scales.best(&candidates, texts)? {
            Some(best) if best.hit.fact.is_some() => self.listed(&with_its_slot(best.hit, &left)),
            Some(best) => scales.excerpt(best).map(Some),
            None => Ok(None),
        }
    }

    /// The hits that can be about what is asked. A fact that cannot takes the text that stated it along, and with a
    /// link of a chain missing no fact can.
    fn about_it<'h>(
        &self,
        asked: &Asked,
        hits: &'h [Hit],
        broken_chain: bool,
    ) -> Result<Vec<Candidate<'h>>> {
        let mut candidates = Vec::new();
        for hit in hits {
            let before = self
                .turn_beside(hit, -1)?
                .map(|turn| turn.current_text().to_owned());
            candidates.push(Candidate {
                hit,
                before: before.unwrap_or_default(),
            });
        }
        let is_astray = |it: &Candidate| {
            broken_chain && it.hit.fact.is_some() || !asked.is_about(it.hit, &it.before)
        };
        let (astray, mut about): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_astray);
        let wrong: Vec<_> = astray
            .iter()
            .filter(|it| it.hit.fact.is_some())
            .map(|it| it.hit.id.number)
            .collect();
        about.retain(|it| {
            it.hit.name.is_some()
                || it.hit.stated.is_empty()
                || !is_all_among(&it.hit.stated, &wrong)
        });
        Ok(about)
    }

    /// The turn so many places from a turn, as it may be served.
    fn turn_beside(&self, turn: &Hit, by: i64) -> Result<Option<Hit>> {
        let position = turn
            .position
            .and_then(|position| position.checked_add_signed(by));
        let (Some(space), Some(session), Some(position)) =
            (self.view.holding(turn.id), &turn.session, position)
        else {
            return Ok(None);
        };
        let place = Place::member(MessageRecord::group(session), position.to_string());
        let is_served = |message: &crate::model::Item<MessageRecord>| {
            !message.passages.is_empty() && self.searcher.serves(message, space.now)
        };
        let message = space.at::<MessageRecord>(&place)?.filter(is_served);
        let part = |passages: usize| if by < 0 { passages - 1 } else { 0 };
        message
            .map(|it| MessageRecord::hit(&it, space, Some(part(it.passages.len()))))
            .transpose()
    }

    /// A turn that asks much the same was answered by the next, which need share no word with it.
    fn add_replies(&self, question: &Question, hits: &mut Vec<Hit>) -> Result<()> {
        for at in 0..hits.len().min(FOLLOWED) {
            if closing_question(&hits[at].text).is_empty() {
                continue;
            }
            let is_new =
                |reply: &Hit| question.admits(reply) && hits.iter().all(|hit| hit.id != reply.id);
            if let Some(mut reply) = self.turn_beside(&hits[at], 1)?.filter(is_new) {
                reply.behind = hits[at].behind;
                hits.push(reply);
            }
        }
        Ok(())
    }

    fn talk(&self, hits: &[Hit]) -> Option<Evidence> {
        let is_theirs =
            |hit: &&Hit| hit.role.as_deref() == Some("user") && !hit.current_text().is_empty();
        let mut turns: Vec<_> = hits.iter().filter(is_theirs).take(TALK_TURNS).collect();
        turns.sort_by_key(|turn| (turn.at, turn.position));
        Evidence::joined(turns.into_iter().map(|turn| {
            let (kept, rest) = turn
                .current_text()
                .split_at(turn.current_text().floor_char_boundary(TALK_BYTES));
            Evidence::quoting(
                turn,
                &format!("{kept}{}", if rest.is_empty() { "" } else { "…" }),
                &self.zone,
            )
        }))
    }

    /// What a slot held at the time that is asked about, before the value that the question names, or before now.
    fn earlier(&self, asked: &Asked, facts: &[&Hit]) -> Result<Option<Evidence>> {
        let Some((hit, current)) = facts
            .iter()
            .find(|hit| hit.answers && hit.path.is_empty())
            .and_then(|hit| Some((hit, hit.fact.as_ref()?)))
        else {
            return Ok(None);
        };
        if current.cardinality != Cardinality::One
            || asked.period.is_none() && !asked.query.wants_an_earlier_value()
        {
            return Ok(None);
        }
        let mut values = earlier_values(self.view, hit.id)?;
        let is_named =
            |old: &crate::model::FactRecord| is_within(&term_set(&old.gist()), &asked.query.terms);
        match (
            &asked.period,
            values.iter().position(|(_, old)| is_named(old)),
        ) {
            (Some(period), _) => values.retain(|(_, old)| {
                old.valid_from < period.end && old.now.valid_to.unwrap_or(Time::MAX) > period.start
            }),
            (None, Some(named)) => values = values.into_iter().skip(named + 1).take(1).collect(),
            (None, None) => {}
        }
        Ok(Evidence::joined(
            values
                .iter()
                .map(|(id, old)| Evidence::earlier(*id, old, &self.zone)),
        ))
    }

    /// Counts what was told one by one, unless a text gives the number.
    fn count(&self, asked: &Asked, hits: &[&Hit]) -> Result<Option<Evidence>> {
        let counted = asked.query.counted();
        let gives_it = |hit: &&Hit| {
            let said = term_set(hit.current_text());
            has_number(hit.current_text()) && counted.iter().any(|word| said.contains(word))
        };
        // Among very many hits, the ones that would be counted are seldom all there.
        if counted.is_empty()
            || hits.iter().filter(|hit| hit.fact.is_none()).count() >= FEW_TEXTS
            || hits.iter().any(gives_it)
        {
            return Ok(None);
        }
        let mut hits = hits.to_vec();
        hits.sort_by_key(|hit| (hit.fact.is_none(), hit.id));
        let instances = count::instances(asked, &hits, self.searcher.minilm)?;
        Ok(
            Evidence::joined(self.evidence(&instances, false)?).map(|all| Evidence {
                text: format!("{}: {}", instances.len(), all.text),
                ..all
            }),
        )
    }
}

fn is_all_among<T: PartialEq>(some: &[T], all: &[T]) -> bool {
    some.iter().all(|it| all.contains(it))
}

/// A fact, with the other values of its slot that were found. Statements share a slot and nothing else.
fn with_its_slot<'h>(first: &'h Hit, hits: &[&'h Hit]) -> Vec<&'h Hit> {
    let slot = |hit: &'h Hit| {
        let fact = hit.fact.as_ref().filter(|fact| {
            hit.path.is_empty() && hit.answers && fact.attribute != fact.category.name()
        });
        fact.map(|fact| (&fact.subject, &fact.attribute, &fact.scope, fact.shared))
    };
    let others = hits
        .iter()
        .filter(|hit| hit.id != first.id && slot(first).is_some() && slot(hit) == slot(first));
    [first].into_iter().chain(others.copied()).collect()
}

/// Whether the best fact is one of several subjects' alike, and the question names none of them. Asked who owns an
/// unknown service, any owner would be a guess.
fn is_anyones(question: &str, hits: &[&Hit]) -> bool {
    let Some(best) = hits[0].fact.as_ref().filter(|fact| fact.subject != USER) else {
        return false;
    };
    let asked = term_set(question);
    let own = term_set(&format!("{} {}", best.subject, as_text(&best.value)));
    let is_alike =
        |other: &Fact| other.attribute == best.attribute && other.subject != best.subject;
    !own.iter().any(|word| asked.contains(word))
        && hits.iter().all(|hit| !hit.answers)
        && hits
            .iter()
            .filter_map(|hit| hit.fact.as_ref())
            .any(is_alike)
}

/// Says of each cited fact that has a flag against it what the flag proposes, and gives those flags.
fn with_disputes(mut said: Evidence, flags: Vec<Hit>) -> (Evidence, Vec<Fact>) {
    let is_against = |flag: &Fact| flag.conflicts_with.is_some_and(|id| said.ids.contains(&id));
    let disputed: Vec<_> = flags
        .into_iter()
        .filter_map(|hit| hit.fact)
        .filter(is_against)
        .collect();
    for flag in &disputed {
        let remark = match &flag.value {
            serde_json::Value::Null => " (disputed: it may have changed)".into(),
            value => format!(" (disputed: it may be {})", as_text(value)),
        };
        if !said.text.contains(&remark) {
            said.text += &remark;
        }
    }
    (said, disputed)
}
