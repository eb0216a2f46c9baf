//! What does a text claim?
//!
//! The built-in reader and an LLM both only propose claims. Neither touches the store.

mod asks;
pub(crate) mod llm;
pub(crate) mod reader;
pub(crate) mod salvage;
mod tensors;

use std::ops::Range;

pub(crate) use asks::asks;
pub(crate) use salvage::{final_object, without_thinking};

use crate::model::{Claim, MessageRecord, Time};

/// Something that a user said.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn<'a> {
    pub text: &'a str,
    pub speaker: Option<&'a str>,
    /// What the turn before it asked, or nothing.
    pub question: &'a str,
    pub at: Time,
}

impl<'a> Turn<'a> {
    /// `text` is the message's.
    pub fn of(message: &'a MessageRecord, text: &'a str, question: &'a str) -> Self {
        Self {
            text,
            speaker: message.field("name"),
            question,
            at: message.at,
        }
    }
}

/// What was found in one sentence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    pub sentence: Range<usize>,
    pub claims: Vec<Claim>,
    /// It may assert something, whether or not that is worth keeping.
    pub is_earnest: bool,
    /// It seems to change or end something, whether or not a claim says what.
    pub shifts: bool,
    /// The reader may well have misread it.
    pub unsure: bool,
    /// The reader is sure that nothing in it is worth keeping.
    pub idle: bool,
}
