//! Which spaces does one read see?
//!
//! The caller's own, their teams', the tenant's shared one, and the tenant's control space, which holds its policy and instructions.

use super::Space;
use crate::model::{Id, Policy, PolicyRecord, Result};

/// What a read sees.
pub(crate) struct View<'a> {
    pub own: Space<'a>,
    /// The tenant's shared space, unless it is empty or is `own`.
    pub shared: Option<Space<'a>>,
    /// Those that exist of the internal spaces and the teams' that the caller may read.
    pub others: Vec<Space<'a>>,
    pub control: Space<'a>,
}

impl<'a> View<'a> {
    pub fn spaces(&self) -> impl Iterator<Item = &Space<'a>> {
        [&self.own]
            .into_iter()
            .chain(&self.shared)
            .chain(&self.others)
    }

    /// What staff keep beside `own`, if this read sees any.
    pub fn internal(&self) -> Option<&Space<'a>> {
        let name = self.own.name().with_internal(true);
        self.others.iter().find(|space| *space.name() == name)
    }

    pub fn policy(&self) -> Result<Policy> {
        Ok(self.control.single::<PolicyRecord>()?.policy)
    }

    pub fn fact_meant(&self, id: Id) -> Result<Id> {
        self.holding(id)
            .map_or(Ok(id), |space| space.fact_meant(id))
    }

    /// The space that `id` is in, if this read sees it.
    pub fn holding(&self, id: Id) -> Option<&Space<'a>> {
        self.spaces().find(|space| space.head.space == id.space)
    }
}
