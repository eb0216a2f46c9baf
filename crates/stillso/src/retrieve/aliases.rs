//! Whom does a question mean, when it uses another of their names?

use crate::model::Result;
use crate::reconcile::{SAME_AS, alias_of};
use crate::search::{FactIndex, Handle};
use crate::text::terms::words;

/// The most words of a name that are looked for.
const LONGEST: usize = 5;

/// `text` with each alias in it replaced by the name that facts are filed under, if it has any.
pub(crate) fn resolved(text: &str, indexes: &[Handle<FactIndex>]) -> Result<Option<String>> {
    let indexes: Vec<_> = indexes
        .iter()
        .map(Handle::read)
        .filter(|index| index.has_attribute(SAME_AS))
        .collect();
    if indexes.is_empty() {
        return Ok(None);
    }
    let (words, mut resolved, mut done) = (words(text), String::new(), 0);
    for (at, first) in words.iter().enumerate() {
        for (last, index) in words[at..]
            .iter()
            .take(LONGEST)
            .rev()
            .flat_map(|last| indexes.iter().map(move |it| (last, it)))
        {
            let name = &text[first.start..last.end];
            let name = ["'s", "’s"]
                .iter()
                .find_map(|ending| name.strip_suffix(ending))
                .unwrap_or(name);
            if first.start >= done
                && let Some(other) = alias_of(name, |key| index.find(key, 1, |_| false))?
            {
                resolved.extend([&text[done..first.start], &other]);
                done = first.start + name.len();
            }
        }
    }
    Ok((done > 0).then(|| resolved + &text[done..]))
}
