//! What does the live session bring to a prompt?
//!
//! Its messages are read newest first, and only while they could still fit.

use super::material::Material;
use crate::context::{Group, Layout, MemoryLine, Steps, Window};
use crate::lineage::as_served;
use crate::model::{ArtifactRecord, Item, MessageRecord, Result, SessionRecord};
use crate::store::Scan;

/// The most artifacts that a prompt lists.
const LISTED: usize = 20;

pub(super) struct Transcript {
    /// Empty if the request names no session, or a new one.
    pub session: SessionRecord,
    pub window: Window,
    /// The position at which the stored messages end and the request's own begin.
    pub end: u64,
    /// How many messages there are, of both kinds.
    pub total: usize,
}

impl Transcript {
    pub fn read(material: &Material, layout: &Layout) -> Result<Self> {
        let (request, space) = (material.request, &material.view.own);
        let stored = request
            .session
            .as_deref()
            .map(|name| space.at::<SessionRecord>(&SessionRecord::named(name)));
        let mut session = stored
            .transpose()?
            .flatten()
            .map(|session| session.record)
            .unwrap_or_default();
        if !material.searcher.scope.sees(&session.project) {
            session.state.clear();
        }
        let end = request
            .rewind_to
            .map_or(session.next, |position| position.min(session.next));
        let mut total = session.messages as usize + request.messages.len();
        let mut window = Window::new(
            layout.counter,
            request.last_turns.unwrap_or(1),
            layout.room(),
        );
        let mut steps = Steps::new(request.verbatim);
        let mut take = |position, message: &_| {
            steps
                .push(position, message)
                .into_iter()
                .all(|step| window.push(step))
        };

        let mut given = request.messages.iter().enumerate().rev();
        let mut wanted = given.all(|(index, message)| take(end + index as u64, message));
        let mut allowed = session
            .window
            .unwrap_or(usize::MAX)
            .saturating_sub(request.messages.len());
        if session.messages > 0 {
            // A write since the view was opened may have added messages past `end`, which are not in `total`.
            space.walk(
                Self::newest_first(&session.name),
                |message: Item<MessageRecord>| {
                    if message.position >= end {
                        total = total.saturating_sub((message.position < session.next).into());
                        return Ok(true);
                    }
                    if wanted && allowed > 0 && material.serves(&message) {
                        allowed -= 1;
                        wanted = take(message.position, &*as_served(space, &message)?);
                    }
                    Ok(wanted && allowed > 0)
                },
            )?;
        }
        if let Some(oldest) = steps.finish().filter(|_| wanted) {
            window.push(oldest);
        }
        Ok(Self {
            session,
            window,
            end,
            total,
        })
    }

    pub fn newest_first(session: &str) -> Scan {
        Scan {
            group: Some(MessageRecord::group(session)),
            newest_first: true,
            ..Scan::default()
        }
    }

    /// Whether a recalled message of `session` would repeat the prompt, or is one that the prompt must not hold.
    pub fn excludes(&self, session: Option<&str>, position: u64) -> bool {
        session == Some(&self.session.name)
            && (self.session.window == Some(0)
                || position >= self.end
                || self.window.holds(position))
    }

    pub fn offer_artifacts(&self, material: &Material, layout: &mut Layout) -> Result<()> {
        let Some(session) = &material.request.session else {
            return Ok(());
        };
        let scan = Scan {
            newest_first: true,
            limit: Some(LISTED + 1),
            group: Some(ArtifactRecord::group(session)),
            ..Scan::default()
        };
        let mut artifacts = material.view.own.list::<ArtifactRecord>(scan)?;
        artifacts.retain(|artifact| material.searcher.scope.sees(&artifact.project));
        for artifact in artifacts.iter().take(LISTED) {
            let line = format!("{} ({} bytes)", artifact.name, artifact.text.len());
            layout.offer(
                "artifacts",
                Group::Artifacts,
                MemoryLine::new(artifact.number, &line),
            );
        }
        if artifacts.len() > LISTED {
            material.searcher.notices.add(format!(
                "Only the newest {LISTED} artifacts were considered for the prompt's list."
            ));
        }
        Ok(())
    }
}
