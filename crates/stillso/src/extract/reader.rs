//! What does the built-in reader make of a turn?
//!
//! It keeps little. A sentence that was overheard must pass the gate, which asks whether it would still matter next
//! week. One that was told need only assert something. Each claim of a sentence that passes has its clause, in the
//! speaker's own words, and a slot only if the network is sure of one.

mod claims;
mod dating;
mod gate;
mod judge;
mod naming;
mod network;
mod sketch;
mod spans;
mod window;

use std::cell::LazyCell;

use jiff::tz::TimeZone;
use rayon::prelude::*;

use self::claims::ClaimFinder;
pub(crate) use self::judge::{JUDGED, judge};
use self::network::{Framing, LIKELY, Moods, Seen};
use self::window::Excerpt;
use super::{Reading, Turn};
use crate::model::{Act, Claim, Frame, Result, Voice, Wish};
use crate::providers::MiniLm;
use crate::text::markup::Unstyled;
use crate::text::sentences::{Sentence, sentences};
use crate::text::wording::speaks_of_keeping;

/// From this chance, an overheard sentence may also replace or dispute what is held.
const CONTESTS: f32 = 0.98;
/// A told sentence is kept from this chance that it asserts something. Under an even chance it contests nothing.
const TOLD_AT_ALL: f32 = 0.1;
/// From this chance, a sentence tells of a change.
const SHIFTS: f32 = 0.8;
/// From this chance that it asserts something in earnest, it goes to the judge even if the gate drops it.
const EARNEST: f32 = 0.1;
/// A request to the memory takes a turn or a fact out of recall, so it takes more than an even chance, and
/// words that speak of keeping.
const WISHED: f32 = 0.8;
/// Below this chance that it lasts, a sentence is surely idle. From here to `LASTS` it is worth an LLM's time.
const IDLE: f32 = 0.1;
const LASTS: f32 = 0.9;
/// So is one with a claim of whose act or slot the network is less sure than this.
const SETTLED: f32 = 0.8;
/// A missed frame fills the memory with what was never meant. A false one only leaves turns unread, and searchable.
const FRAMED: f32 = 0.4;
/// An overheard turn of more windows than this, about 8 KB, was pasted. People type before and after what they
/// paste, so its ends are read.
const TYPED: usize = 16;
/// From so many sentences, a window may be a list of facts.
const LISTED: usize = 3;

/// What the reader makes of a turn.
#[derive(Default)]
pub(crate) struct Read {
    /// One for each sentence that was read, of those in the writer's own voice.
    pub readings: Vec<Reading>,
    /// The frame that it sets up for later turns.
    pub opens: Option<Frame>,
    /// It ends the frame that an earlier turn set up.
    pub closes: bool,
    /// What it asks of the memory itself.
    pub wish: Option<Wish>,
}

/// The network sees the turn without its styling. Each reading cites its sentence as it was written.
pub(crate) fn read(model: &MiniLm, turn: &Turn, voice: Voice, zone: &TimeZone) -> Result<Read> {
    let (written, unstyled) = (sentences(turn.text), Unstyled::of(turn.text));
    let moved = |sentence: &Sentence| Sentence {
        range: unstyled.place_of(&sentence.range),
        ..*sentence
    };
    let seen: Vec<_> = written.iter().map(moved).collect();
    let turn = Turn {
        text: &unstyled.text,
        ..*turn
    };
    let mut read = read_sentences(model, &turn, &seen, voice, zone)?;
    for reading in &mut read.readings {
        let at = seen.partition_point(|sentence| sentence.range.end < reading.sentence.end);
        reading.sentence = written[at].range.clone();
        for claim in &mut reading.claims {
            claim.quote = reading.sentence.clone();
        }
    }
    Ok(read)
}

fn read_sentences(
    model: &MiniLm,
    turn: &Turn,
    sentences: &[Sentence],
    voice: Voice,
    zone: &TimeZone,
) -> Result<Read> {
    let packed = window::pack(sentences);
    let is_pasted = voice == Voice::Overheard && packed.len() > TYPED;
    let is_read = |at: &usize| {
        (!is_pasted || *at == 0 || *at == packed.len() - 1)
            && packed[*at].iter().any(|sentence| sentence.spoken)
    };
    let one = |&at: &usize| match at == 0 && !is_pasted {
        true => read_opening(model, turn, packed[at], voice, zone),
        false => Ok(read_together(model, turn, packed[at], at == 0, voice, zone)?.0),
    };
    let windows = match &(0..packed.len()).filter(is_read).collect::<Vec<_>>()[..] {
        [only] => vec![one(only)?],
        several => {
            crate::providers::cores().run(|| several.par_iter().map(one).collect::<Result<_>>())?
        }
    };
    let mut whole = Read::default();
    for Read {
        readings,
        opens,
        closes,
        wish,
    } in windows
    {
        whole.readings.extend(readings);
        whole.closes |= closes;
        whole.wish = whole.wish.or(wish);
        if opens.is_some() {
            // What follows "pretend that…" is not the writer's own, in this turn either.
            return Ok(Read { opens, ..whole });
        }
    }
    whole.wish.take_if(|_| !speaks_of_keeping(turn.text));
    dating::expire(&mut whole.readings, turn, zone);
    Ok(whole)
}

/// A list of plain facts looks much like a persona for the model to play. But it takes some sentence to make the others
/// unmeant, so where each one lasts by itself, those that gave nothing together are read apart.
fn read_opening(
    model: &MiniLm,
    turn: &Turn,
    sentences: &[Sentence],
    voice: Voice,
    zone: &TimeZone,
) -> Result<Read> {
    let (mut read, _) = read_together(model, turn, sentences, true, voice, zone)?;
    let is_missed = |reading: &Reading| reading.claims.is_empty();
    // The lines of a verse may each pass for a fact. They seldom each end as a sentence does.
    let is_prose = |it: &Sentence| turn.text[it.range.clone()].trim_end().ends_with(['.', '!']);
    if read.readings.len() != sentences.len()
        || sentences.len() < LISTED
        || !read.readings.iter().any(is_missed)
        || voice == Voice::Overheard && !sentences.iter().all(is_prose)
    {
        return Ok(read);
    }
    let (unasked, mut apart) = (
        Turn {
            question: "",
            ..*turn
        },
        Vec::new(),
    );
    for sentence in sentences.chunks(1) {
        match read_together(model, &unasked, sentence, true, voice, zone)? {
            (alone, true) if alone.opens.is_none() => apart.extend(alone.readings),
            _ => return Ok(read),
        }
    }
    for (reading, alone) in read
        .readings
        .iter_mut()
        .zip(apart)
        .filter(|(it, _)| is_missed(it))
    {
        *reading = alone;
    }
    Ok(Read {
        opens: None,
        ..read
    })
}

/// What one pass of the network gives, and whether each sentence lasts.
fn read_together(
    model: &MiniLm,
    turn: &Turn,
    sentences: &[Sentence],
    is_first: bool,
    voice: Voice,
    zone: &TimeZone,
) -> Result<(Read, bool)> {
    let stretch = sentences[0].range.start..sentences[sentences.len() - 1].range.end;
    let window = Excerpt::new(model, turn, stretch, is_first)?;
    if window.words.len() == window.asked {
        return Ok((Read::default(), false));
    }
    let seen = Seen::new(model, &window)?;
    let tags = LazyCell::new(|| seen.tags());
    let (mut readings, mut all_last) = (Vec::new(), true);
    for sentence in sentences.iter().filter(|sentence| sentence.spoken) {
        let words = window.words_of(&sentence.range);
        if words.is_empty() {
            continue;
        }
        let moods = seen.moods(&words);
        let is_english = moods.foreign < LIKELY && is_in_latin_letters(window.phrase(&words));
        all_last &= is_english && gate::admits(&moods);
        let mut reading = Reading {
            sentence: sentence.range.clone(),
            unsure: !is_english || is_doubtful(&moods, voice),
            idle: is_english && moods.lasts.max(moods.rules) < IDLE,
            is_earnest: is_english && moods.states.max(moods.shifts) > EARNEST,
            shifts: is_english && moods.shifts > SHIFTS,
            ..Reading::default()
        };
        if is_english && passes(&moods, voice) {
            let parser = ClaimFinder {
                window: &window,
                tags: &tags,
                sentence: words,
                moods: &moods,
                voice,
                at: turn.at,
                zone,
            };
            let (claims, certainty) = parser.claims(&seen);
            let is_faint =
                moods.lasts < CONTESTS && (voice == Voice::Overheard || moods.states < LIKELY);
            let is_aside =
                voice == Voice::Overheard && turn.text[sentence.range.clone()].ends_with('?');
            let placed = |claim: Claim| Claim {
                quote: sentence.range.clone(),
                in_passing: is_faint || (is_aside && claim.act == Act::Assert),
                ..claim
            };
            reading.claims = claims.into_iter().map(placed).collect();
            reading.unsure |= certainty < SETTLED || reading.claims.is_empty();
        }
        readings.push(reading);
    }
    let Framing {
        lasting,
        next,
        ends,
        wishes,
    } = seen.framing(window.asked..window.words.len());
    let opens = (lasting + next > FRAMED && voice == Voice::Overheard).then_some({
        if lasting > next {
            Frame::LASTING
        } else {
            Frame::NEXT_TURN
        }
    });
    let read = Read {
        readings,
        opens,
        closes: ends > LIKELY,
        wish: wishes
            .into_iter()
            .filter(|(_, chance)| *chance > WISHED && voice == Voice::Overheard)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(wish, _)| wish),
    };
    Ok((read, all_last))
}

fn passes(moods: &Moods, voice: Voice) -> bool {
    gate::admits(moods) || (voice == Voice::Told && moods.states > TOLD_AT_ALL)
}

fn is_doubtful(moods: &Moods, voice: Voice) -> bool {
    match voice {
        Voice::Told => (IDLE..SETTLED).contains(&moods.lasts.max(moods.states)),
        Voice::Overheard => (IDLE..LASTS).contains(&moods.lasts),
    }
}

/// The network has met few other scripts, and cannot be trusted to know them for foreign.
fn is_in_latin_letters(text: &str) -> bool {
    let letters = || text.chars().filter(|letter| letter.is_alphabetic());
    2 * letters().filter(|&letter| letter > '\u{24f}').count() <= letters().count()
}
