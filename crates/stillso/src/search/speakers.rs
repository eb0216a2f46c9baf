//! Whose turns is a question about?
//!
//! A speaker's name is in every one of their turns, so it would drown the rest of the question. It is taken out, and the
//! question is put as they would ask it themselves.
//!
//! | Question | It is about | It is asked as |
//! |---|---|---|
//! | Where does Ana live? | Ana | Where does I live? |
//! | What did Ana tell Ben to read? | Ana, less surely | What did I tell I to read? |
//! | Which films do Ana and Ben like? | Both | Which films do I like? |

use std::ops::Range;

use crate::text::terms::words;
use crate::text::wording::{in_own_voice, places_of};

/// How many speakers' names are looked for. Each costs a pass over the question.
const SPEAKERS: usize = 256;

pub(super) struct Speakers {
    /// The first speaker whom the question names, and those joined to that one by "and" or "or".
    pub subjects: Vec<u32>,
    pub names_others: bool,
    pub question: String,
}

impl Speakers {
    pub fn of(question: &str, speakers: &[String]) -> Self {
        let place = |(speaker, name): (u32, &String)| {
            Some((places_of(name, question).into_iter().next()?, speaker))
        };
        let mut named: Vec<_> = (0..)
            .zip(speakers)
            .take(SPEAKERS)
            .filter_map(place)
            .collect();
        named.sort_by_key(|(place, _)| place.start);
        let is_joined = |(a, _): &(Range<usize>, u32), (b, _): &(Range<usize>, u32)| {
            let between = question.get(a.end..b.start).unwrap_or_default();
            let between = between.trim_start_matches("'s").trim_start_matches("’s");
            // One name may be a part of another, as "Ana" is of "Ana Silva".
            ["", "and", "or", "&"].contains(&between.trim_matches([' ', ',']))
        };
        let subjects = named.chunk_by(is_joined).next().unwrap_or_default();
        let mut text = question.to_owned();
        if let [(first, speaker), .., (last, _)] = subjects
            && first.end <= last.start
        {
            text.replace_range(first.start..last.end, &speakers[*speaker as usize]);
        }
        for (_, speaker) in &named {
            text = in_own_voice(&text, &speakers[*speaker as usize]).unwrap_or(text);
        }
        if named.len() == 1 {
            text = with_own_pronouns(&text);
        }
        Self {
            subjects: subjects.iter().map(|(_, speaker)| *speaker).collect(),
            names_others: subjects.len() < named.len(),
            question: text,
        }
    }
}

/// In a question about one person, "he" and "she" mostly mean that person.
fn with_own_pronouns(question: &str) -> String {
    let mut text = question.to_owned();
    for word in words(question).into_iter().rev() {
        match &question[word.clone()] {
            "he" | "she" => text.replace_range(word, "I"),
            "his" | "her" if question[word.end..].starts_with(' ') => {
                text.replace_range(word, "my")
            }
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_speakers_named_are_the_subjects() {
        let speakers = ["Ana", "Ben", "Cleo Park"].map(String::from);
        for (question, subjects, names_others, asked) in [
            ("Where is the key?", vec![], false, "Where is the key?"),
            ("Who is Cleo Diaz?", vec![], false, "Who is Cleo Diaz?"),
            ("What is Ben's job?", vec![1], false, "What is my job?"),
            (
                "Did Ana say she sold her car?",
                vec![0],
                false,
                "Did I say I sold my car?",
            ),
            ("Did Ben thank Ana?", vec![1], true, "Did I thank I?"),
            (
                "Do Cleo, Ana and Ben ski?",
                vec![2, 0, 1],
                false,
                "Do I ski?",
            ),
            (
                "What are Ana's and Ben's pets?",
                vec![0, 1],
                false,
                "What are my pets?",
            ),
        ] {
            let named = Speakers::of(question, &speakers);
            assert_eq!(
                (named.subjects, named.names_others, &*named.question),
                (subjects, names_others, asked)
            );
        }
    }
}
