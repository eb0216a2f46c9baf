//! Which of a session's steps are in the prompt?
//!
//! A turn is a user's message and all that follows it. The last turns are protected. Older ones are pruned, oldest
//! first, before any is dropped. They are then dropped many at a time, so that the prompt's start rarely moves.

use super::loops::Form;
use super::{Counter, Step};
use crate::shapes::Message;

/// Of a turn with more steps than this, only the user's message and this many of the last are protected. An agent
/// may work for hours on one request.
const LONG_TURN: usize = 8;

struct Candidate {
    step: Step,
    tokens: usize,
    protected: bool,
    kept: bool,
    /// The step as it was, while `step` is its pruned form, and how many messages pruning changed.
    whole: Option<(Step, usize)>,
}

/// What some steps amount to.
#[derive(Default)]
pub(super) struct Tally {
    pub tokens: usize,
    pub messages: usize,
    pub pruned: usize,
}

pub(crate) struct Window {
    counter: Counter,
    /// Newest first.
    candidates: Vec<Candidate>,
    turns_to_protect: usize,
    steps_in_turn: usize,
    /// Tokens that unprotected steps could still take, were the whole budget theirs.
    room: usize,
    overflowed: bool,
    /// All steps so far are of a tool loop that is still open.
    is_in_loop: bool,
    /// That loop's steps were signed, and have been rid of it.
    is_unsigned: bool,
}

impl Window {
    pub fn new(counter: Counter, turns_to_protect: usize, room: usize) -> Self {
        Self {
            counter,
            candidates: Vec::new(),
            turns_to_protect,
            steps_in_turn: 0,
            room,
            overflowed: false,
            is_in_loop: false,
            is_unsigned: false,
        }
    }

    /// Takes the next older step. False once no older one could be in the prompt.
    pub fn push(&mut self, step: Step) -> bool {
        let opens = step.opens_turn();
        self.is_in_loop = !opens
            && if self.candidates.is_empty() {
                step.has_results()
            } else {
                self.is_in_loop
            };
        // The prompts that finished turns were signed under are gone.
        let step = if self.is_in_loop {
            step
        } else {
            step.unsigned()
        };
        let protected = self.turns_to_protect > 0 && (opens || self.steps_in_turn < LONG_TURN);
        self.steps_in_turn = if opens { 0 } else { self.steps_in_turn + 1 };
        self.turns_to_protect = self.turns_to_protect.saturating_sub(opens.into());
        if protected {
            let tokens = self.tokens(&step);
            self.candidates.push(Candidate {
                step,
                tokens,
                protected,
                kept: true,
                whole: None,
            });
        } else if !self.overflowed {
            let (lean, changed) = step.pruned();
            let (tokens, whole) = (self.tokens(&lean), (changed > 0).then_some((step, changed)));
            self.overflowed = tokens > self.room;
            self.room = self.room.saturating_sub(tokens);
            self.candidates.push(Candidate {
                step: lean,
                tokens,
                protected,
                kept: false,
                whole,
            });
        }
        self.turns_to_protect > 0 || !self.overflowed
    }

    /// Every step that was taken, newest first and unpruned.
    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.candidates
            .iter()
            .map(|it| it.whole.as_ref().map_or(&it.step, |(whole, _)| whole))
    }

    /// Whether a tool loop is open in which the model has signed its thinking.
    pub fn is_signed(&self) -> bool {
        self.steps().any(Step::is_signed)
    }

    /// Whether any signed thinking might be pruned or dropped, which would spoil all that came after.
    pub fn may_lose_signed(&self) -> bool {
        let open = self
            .candidates
            .iter()
            .take_while(|it| !it.step.opens_turn());
        self.is_signed() && open.into_iter().any(|it| !it.protected)
    }

    /// Takes the signed thinking out of the open loop.
    pub fn unsign(&mut self) {
        let counter = self.counter;
        for candidate in &mut self.candidates {
            candidate.whole = candidate
                .whole
                .take()
                .map(|(whole, changed)| (whole.unsigned(), changed));
            if candidate.step.is_signed() {
                candidate.step = candidate.step.clone().unsigned();
                candidate.tokens = candidate
                    .step
                    .messages
                    .iter()
                    .map(|message| counter.message(message))
                    .sum();
            }
        }
        self.is_unsigned = true;
    }

    /// What became of each step, newest first, as far as the oldest that is kept.
    pub(super) fn forms(&self) -> Vec<Form> {
        let count = self
            .candidates
            .iter()
            .rposition(|it| it.kept)
            .map_or(0, |oldest| oldest + 1);
        let form = |candidate: &Candidate| match candidate {
            Candidate { kept: false, .. } => Form::Dropped,
            Candidate { whole: Some(_), .. } => Form::Pruned,
            _ if self.is_unsigned => Form::Unsigned,
            _ => Form::Whole,
        };
        self.candidates[..count].iter().map(form).collect()
    }

    fn tokens(&self, step: &Step) -> usize {
        step.messages
            .iter()
            .map(|message| self.counter.message(message))
            .sum()
    }

    /// Keeps as many unprotected steps as `room` allows, and then as much of their detail.
    pub(super) fn fill(&mut self, room: usize, flush: u64) {
        let start = self.start_within(room, flush);
        let mut room = room;
        for candidate in self
            .candidates
            .iter_mut()
            .filter(|c| !c.protected && c.step.position >= start)
        {
            candidate.kept = true;
            room = room.saturating_sub(candidate.tokens);
        }
        let counter = self.counter;
        for candidate in self
            .candidates
            .iter_mut()
            .filter(|candidate| candidate.kept)
        {
            let Some((whole, _)) = &candidate.whole else {
                continue;
            };
            let tokens = whole
                .messages
                .iter()
                .map(|message| counter.message(message))
                .sum();
            let Some(left) = (room + candidate.tokens).checked_sub(tokens) else {
                break;
            };
            (room, candidate.step, candidate.tokens) = (left, whole.clone(), tokens);
            candidate.whole = None;
        }
    }

    /// The position from which the pruned steps fit.
    fn start_within(&self, mut room: usize, flush: u64) -> u64 {
        let too_much = |candidate: &&Candidate| match room.checked_sub(candidate.tokens) {
            Some(left) => {
                room = left;
                false
            }
            None => true,
        };
        let Some(dropped) = self
            .candidates
            .iter()
            .filter(|c| !c.protected)
            .find(too_much)
        else {
            return 0;
        };
        let earliest = dropped.step.position + 1;
        // A flush that took more than half of what fits would leave too little.
        let fitting = self
            .candidates
            .first()
            .map_or(0, |newest| newest.step.position.saturating_sub(earliest));
        let stride = (0..64)
            .map(|halvings| flush >> halvings)
            .find(|&stride| stride <= fitting / 2)
            .unwrap_or(0);
        let aligned = earliest.next_multiple_of(stride.max(1));
        let openers = self
            .candidates
            .iter()
            .filter(|c| c.step.position >= aligned && c.step.opens_turn());
        openers
            .map(|candidate| candidate.step.position)
            .min()
            .unwrap_or(aligned)
    }

    /// The position from which no step was dropped, or `None` if none was.
    pub fn start(&self, end: u64) -> Option<u64> {
        let dropped = self
            .candidates
            .iter()
            .position(|candidate| !candidate.kept)?;
        Some(
            self.candidates[..dropped]
                .last()
                .map_or(end, |oldest| oldest.step.position),
        )
    }

    /// Whether the message at `position` is in the prompt, as the first of its step.
    pub fn holds(&self, position: u64) -> bool {
        self.kept()
            .any(|candidate| candidate.step.position == position)
    }

    /// How many messages of the steps that begin at `positions` are in the prompt.
    pub fn held_in(&self, positions: &std::ops::Range<u64>) -> usize {
        self.kept()
            .filter(|kept| positions.contains(&kept.step.position))
            .map(|kept| kept.step.held)
            .sum()
    }

    /// The user's latest message.
    pub fn request(&self) -> Option<&Message> {
        self.candidates
            .iter()
            .find(|candidate| candidate.step.opens_turn())?
            .step
            .messages
            .first()
    }

    fn kept(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().filter(|candidate| candidate.kept)
    }

    pub(super) fn tally(&self, protected: bool) -> Tally {
        self.kept().filter(|kept| kept.protected == protected).fold(
            Tally::default(),
            |sum, kept| Tally {
                tokens: sum.tokens + kept.tokens,
                messages: sum.messages + kept.step.held,
                pruned: sum.pruned + kept.whole.as_ref().map_or(0, |(_, changed)| *changed),
            },
        )
    }

    /// Oldest first.
    pub(super) fn into_messages(self) -> Vec<Message> {
        self.candidates
            .into_iter()
            .rev()
            .filter(|candidate| candidate.kept)
            .flat_map(|c| c.step.messages)
            .collect()
    }
}
