//! Which of an index's rows may a read see?
//!
//! Those that are served at its time, in its project and on its branch.

use crate::model::{Scope, Time, label_parts};
use crate::text::terms::{Term, hash};

/// Which facts a read may see.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    now: Time,
    project: Option<Term>,
    branch: Option<Term>,
    /// The project's other names.
    known_as: &'a [String],
    /// The projects that are switched off.
    hidden: &'a [String],
}

/// An item's project and branch, each 0 for none.
#[derive(Clone, Copy, Default, PartialEq, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(super) struct Label {
    project: Term,
    branch: Term,
}

impl Label {
    pub fn of(label: &Option<String>) -> Self {
        label
            .as_deref()
            .map(label_parts)
            .map_or(Self::default(), |(project, branch)| Self {
                project: hash([project]),
                branch: branch.map_or(0, |branch| hash([branch])),
            })
    }
}

impl<'a> Sight<'a> {
    pub fn new(now: Time, project: &Option<String>) -> Self {
        Self {
            now,
            project: project.as_ref().map(|project| hash([project])),
            branch: None,
            known_as: &[],
            hidden: &[],
        }
    }

    pub fn of(now: Time, scope: &'a Scope) -> Self {
        Self {
            branch: scope.branch.as_ref().map(|branch| hash([branch])),
            known_as: if scope.known_as.len() > 1 {
                &scope.known_as
            } else {
                &[]
            },
            hidden: &scope.hidden,
            ..Self::new(now, &scope.project)
        }
    }

    pub(super) fn is_of_one_project(&self) -> bool {
        self.project.is_some()
    }

    pub(super) fn sees_project(&self, label: Label) -> bool {
        let is_among = |names: &[String]| names.iter().any(|name| hash([name]) == label.project);
        let is_ours = |project| project == label.project || is_among(self.known_as);
        (label.project == 0 || self.project.map_or_else(|| !is_among(self.hidden), is_ours))
            && (label.branch == 0 || self.branch.is_none_or(|branch| branch == label.branch))
    }

    pub(super) fn is_within(&self, from: Time, until: Time) -> bool {
        from <= self.now && self.now < until
    }

    pub(super) fn is_before(&self, time: Time) -> bool {
        self.now < time
    }
}
