//! Which statements does a tenant's policy not take at all?
//!
//! Those of a category that is never kept, and those about an attribute that only the application writes. Unlike a gated
//! one, such a statement leaves no flag, since a flag would keep its words. Given by a caller it is an error, and read from
//! a text it is passed over with a notice.

use super::FactsWriter;
use crate::model::{Category, Error, Origin, Slot};
use crate::reconcile::{Target, Testimony, has_rule};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refusal {
    NeverKept(Category),
    TheApplications,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NeverKept(category) => Self::forbidden(
                format!(
                    "the tenant's policy keeps no fact of the category {}",
                    category.name()
                ),
                "Leave it out, or change `never_keep`.",
            ),
            Refusal::TheApplications => Self::forbidden(
                "the tenant's policy lets only the application write that attribute",
                "Give it in `facts`, with a key that is not for one user.",
            ),
        }
    }
}

impl FactsWriter<'_, '_> {
    pub fn refusal(&self, testimony: &Testimony, target: &Target) -> Option<Refusal> {
        let is_given =
            !testimony.is_read() && matches!(testimony.origin, Origin::Stated | Origin::Imported);
        let is_the_applications =
            self.writing.caller.is_staff() && (is_given || testimony.approved);
        let is_reserved = |slot: &Slot| {
            has_rule(self.policy, &testimony.claim.alternatives, slot, |rule| {
                rule.application_only
            })
        };
        if !is_the_applications
            && [&target.slot]
                .into_iter()
                .chain(target.named.iter().map(|it| &it.slot))
                .any(is_reserved)
        {
            return Some(Refusal::TheApplications);
        }
        // What was kept before the policy came may still be ended.
        let only_ends = testimony.claim.act.removes() && target.named.is_some();
        if self.policy.never_keep.is_empty() || only_ends || target.slot.keyed {
            return None;
        }
        let category = self.record(testimony, target).category();
        self.policy
            .never_keep
            .contains(&category)
            .then_some(Refusal::NeverKept(category))
    }

    /// Whether the slot is one that only the application may change, and the caller is somebody else.
    pub fn is_out_of_reach(&self, slot: &Slot) -> bool {
        !self.writing.caller.is_staff()
            && has_rule(self.policy, &[], slot, |rule| rule.application_only)
    }
}
