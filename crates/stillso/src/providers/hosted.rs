//! How much does a hosted model hold, when its server does not say?
//!
//! `data/models.tsv` has the limits that LiteLLM collects from the makers, and `data/refresh_models.py` brings it up to date.
//! It has no model that people serve themselves, since each server chooses its own size for those.

const TABLE: &str = include_str!("../../data/models.tsv");
/// A name in one of these families that the table lacks, such as a retired one, gets the least that any of them holds.
const FAMILIES: [&str; 2] = ["claude-", "gemini-"];
/// But for the few that only speak or draw, which hold fewer tokens than this.
const LEAST_OF_A_FAMILY: usize = 100_000;

#[derive(Clone, Copy)]
pub(crate) struct Hosted {
    name: &'static str,
    pub maker: &'static str,
    /// Tokens of prompt and reply together.
    pub context: usize,
    /// The most of those that the prompt may take.
    pub prompt: usize,
}

impl Hosted {
    fn all() -> impl Iterator<Item = Self> {
        TABLE.lines().filter_map(|line| {
            let mut cells = line.split('\t');
            Some(Self {
                name: cells.next()?,
                maker: cells.next()?,
                context: cells.next()?.parse().ok()?,
                prompt: cells.next()?.parse().ok()?,
            })
        })
    }

    /// The model of that name, or the one that it is a dated or a tuned version of.
    pub fn named(model: &str) -> Option<Self> {
        let model = model
            .strip_prefix("ft:")
            .and_then(|rest| rest.split(':').next())
            .unwrap_or(model);
        // A tag, as in `mistral-small:24b`, is of a copy that somebody serves themselves.
        let is_it = |it: &Self| {
            model.strip_prefix(it.name).is_some_and(|rest| {
                rest.is_empty() || rest.starts_with(['-', '@']) && !rest.contains(':')
            })
        };
        let of_family = || {
            let family = FAMILIES.iter().find(|family| model.starts_with(**family))?;
            Self::all()
                .filter(|it| it.name.starts_with(family) && it.prompt >= LEAST_OF_A_FAMILY)
                .min_by_key(|it| it.prompt)
        };
        Self::all()
            .filter(is_it)
            .max_by_key(|it| it.name.len())
            .or_else(of_family)
    }
}
