//! Which value is true now?
//!
//! Extractors only propose. [`resolve`] finds the slot that a claim is about, [`Bearings`] adds what the judge
//! found, and [`decide`] rules on it. All are pure: they read through [`Known`], and write nothing.

mod aliases;
mod authority;
mod bearing;
mod decide;
mod keys;
mod known;
mod matching;
mod people;
mod resolve;
mod sentence;
mod slots;
#[cfg(test)]
mod tests;
mod uptake;

pub(crate) use aliases::{SAME_AS, alias_of, alias_slot};
pub(crate) use authority::{is_beyond_talk, opposes, says_rule, speaks_of};
pub(crate) use bearing::{Judged, Passage, meant};
pub(crate) use decide::{Ruling, Situation, decide};
pub(crate) use keys::{Key, member_key, rule_for, scope_key};
pub(crate) use known::{Held, Known, Testimony};
pub(crate) use matching::is_echo;
pub(crate) use resolve::{Target, resolve};
pub(crate) use sentence::Unfolding;
pub(crate) use slots::{
    cardinality, contends, details_of, has_come_to_pass, has_rule, is_given_as_personal, member_in,
    set_aside,
};
pub(crate) use uptake::Bearings;
