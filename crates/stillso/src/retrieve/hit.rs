//! What does a caller see of something that was recalled?

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::ledger::Space;
use crate::lineage::{self, Outdated};
use crate::model::{
    ChunkRecord, DocumentRecord, Error, Fact, Id, Item, Kind, Lesson, Mention, MessageRecord,
    NoteRecord, Number, Result, Time, Used, is_default,
};
use crate::search::Searchable;
use crate::text::dates::with_dates;
use crate::text::terms::name_key;

/// Stands for a passage that has changed. Its words are not for everyone who may read the reply.
const LAPSED: &str = "what a document or a note said then";

/// The kinds of item that `recall` searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HitKind {
    /// A value of a slot, or a statement.
    Fact,
    /// A turn of a session, or a remembered text.
    Message,
    /// A text that `note` kept.
    Note,
    /// A text that `ingest` filed.
    Document,
}

/// A fact, or a passage of a message, a note or a document. A fact's own fields stand beside these.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self")]
#[schemars(rename = "Hit")]
#[non_exhaustive]
pub struct Hit {
    /// Says which of the other fields it has.
    pub kind: HitKind,
    /// What `forget` and `erase` take.
    pub id: Id,
    /// The fact in words, or the passage without what was forgotten.
    pub text: String,
    /// Comparable within one reply only.
    pub score: f32,
    /// The writer's own JSON, which filters can test.
    pub metadata: Map<String, Value>,
    /// The writer's labels, which filters can test.
    pub tags: Vec<String>,
    /// The project that it is labelled with. With none, every project sees it.
    pub project: Option<String>,
    /// It is the tenant's, and not the user's.
    pub shared: bool,
    /// It is for staff alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub internal: bool,
    /// The team whose it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    /// If it is a lesson, its outcome and its feedback.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lesson: Option<Lesson>,
    /// The whole fact, if it is one.
    #[serde(flatten, serialize_with = "beside")]
    pub fact: Option<Fact>,
    /// The chain of facts that leads to this one, which is its last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: Vec<Fact>,
    /// When a message was said, or a note written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Time>,
    /// The conversation that a message or a note came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub session: Option<String>,
    /// A message's place in its session, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: Option<u64>,
    /// A message's role, such as `user` or `assistant`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Option<String>,
    /// The speaker.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Whose note it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: Option<String>,
    /// The document's name, and the headings and page or line in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub document: Option<String>,
    /// The headings above a document's passage, and its page or line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Option<String>,
    /// Values in the text that are no longer so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outdated: Vec<Outdated>,
    /// With `explain`, the parts of its score.
    #[serde(default, skip_serializing_if = "is_default")]
    pub explain: BTreeMap<String, f32>,
    #[serde(skip)]
    current: Option<String>,
    /// The further fields that a list of its kind prints, so that a filter can test whatever a person has seen.
    #[serde(skip)]
    listed: Value,
    /// Of a passage, how near it is to the question by itself, whatever else is found.
    #[serde(skip)]
    pub(crate) relevance: f32,
    /// Of a passage, how far it is behind the best of its kind, whoever said it.
    #[serde(skip)]
    pub(crate) behind: f32,
    /// Of a passage, the facts that it stated.
    #[serde(skip)]
    pub(crate) stated: Vec<Number>,
    /// And its words apart from theirs.
    #[serde(skip)]
    pub(crate) unstated: String,
    /// The question named its subject and attribute, or led to it along a path.
    #[serde(skip)]
    pub(crate) answers: bool,
}

impl Serialize for Hit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Hit {
    /// A hit and its fact have fields in common, so each is read from the whole.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Value::deserialize(deserializer)?;
        let hit = Self::deserialize(&fields).map_err(serde::de::Error::custom)?;
        let fact = (hit.kind == HitKind::Fact).then(|| Fact::deserialize(&fields));
        Ok(Self {
            fact: fact.transpose().map_err(serde::de::Error::custom)?,
            ..hit
        })
    }
}

/// A fact's fields, but for those that every hit has.
fn beside<S: Serializer>(fact: &Option<Fact>, serializer: S) -> Result<S::Ok, S::Error> {
    let Ok(Value::Object(fields)) = serde_json::to_value(fact) else {
        return serializer.serialize_none();
    };
    let common = [
        "id", "text", "metadata", "tags", "project", "shared", "internal", "team",
    ];
    serializer.collect_map(
        fields
            .iter()
            .filter(|(name, _)| !common.contains(&name.as_str())),
    )
}

impl Hit {
    /// The text without its outdated sentences.
    pub fn current_text(&self) -> &str {
        self.current.as_deref().unwrap_or(&self.text)
    }

    /// The same, with the date of each day that it counts from when it was said.
    pub(crate) fn dated_text(&self, zone: &TimeZone) -> String {
        let text = self.current_text().trim();
        let dated = self.at.and_then(|at| with_dates(text, at, zone));
        dated.unwrap_or_else(|| text.to_owned())
    }

    fn new(kind: HitKind, id: Id, shared: bool, text: String) -> Self {
        let (score, metadata, tags, project, fact, path, at, session, position, role) =
            Default::default();
        let (name, user, document, place, outdated, explain, current, listed, relevance, answers) =
            Default::default();
        let (behind, stated, unstated, team, lesson, internal) = Default::default();
        #[rustfmt::skip]
        return Self {
            kind, id, text, score, metadata, tags, project, shared, fact, path, at, session, position, role, name,
            user, document, place, outdated, explain, current, listed, relevance, answers, behind, stated,
            unstated, team, lesson, internal,
        };
    }

    /// Whether it is a text that stated the fact `other`.
    pub(crate) fn states(&self, other: &Self) -> bool {
        other.fact.is_some()
            && other.id.space == self.id.space
            && self.stated.contains(&other.id.number)
    }

    /// What a hit that repeats it would share: its id, or of a turn the speaker and the words.
    pub(crate) fn marks(&self) -> Vec<String> {
        let said = || format!("{:?}", (&self.role, &self.name, name_key(&self.text)));
        let said = (self.kind == HitKind::Message).then(said);
        said.into_iter().chain([self.id.to_string()]).collect()
    }

    pub(crate) fn used(&self) -> Used {
        let kind = match self.kind {
            HitKind::Fact => Kind::Fact,
            HitKind::Message => Kind::Message,
            HitKind::Note => Kind::Note,
            HitKind::Document => Kind::Document,
        };
        Used { id: self.id, kind }
    }

    pub(crate) fn scored(self, score: f32) -> Self {
        Self { score, ..self }
    }

    pub(crate) fn of_fact(fact: Fact) -> Self {
        let hit = Self::new(HitKind::Fact, fact.id, fact.shared, fact.text.clone());
        Self {
            metadata: fact.metadata.clone(),
            tags: fact.tags.clone(),
            project: fact.project.clone(),
            team: fact.team.clone(),
            internal: fact.internal,
            fact: Some(fact),
            ..hit
        }
    }

    /// The part `within` of a text, without what was forgotten and with what is outdated marked.
    fn of_text(
        kind: HitKind,
        space: &Space,
        number: Number,
        (text, within): (&str, Range<usize>),
        mentions: &[Mention],
    ) -> Result<Self> {
        let inside = |mention: &&Mention| {
            mention.sentence.start < within.end && within.start < mention.sentence.end
        };
        let stale = lineage::stale(
            space,
            &mentions.iter().filter(inside).cloned().collect::<Vec<_>>(),
        )?;
        let shown = lineage::without(
            text,
            within.clone(),
            stale
                .iter()
                .filter(|s| s.outdated.is_none())
                .map(|s| &s.sentence),
        );
        let mut hit = Self::new(kind, space.id(number), space.is_shared(), shown);
        (hit.team, hit.internal) = (space.name().team.clone(), space.name().internal);
        let stating = mentions.iter().filter(inside).filter(|it| it.stated);
        hit.stated = stating.clone().map(|mention| mention.fact).collect();
        let mut sentences: Vec<_> = stating.map(|mention| &mention.sentence).collect();
        sentences.sort_by_key(|sentence| sentence.start);
        if !sentences.is_empty() {
            hit.unstated = lineage::without(text, within.clone(), sentences.into_iter());
        }
        hit.current = (!stale.is_empty())
            .then(|| lineage::without(text, within, stale.iter().map(|s| &s.sentence)));
        hit.outdated = stale
            .into_iter()
            .filter_map(|stale| stale.outdated)
            .collect();
        hit.outdated.dedup_by_key(|outdated| outdated.fact);
        Ok(hit)
    }

    /// What a filter is matched against.
    pub(crate) fn fields(&self) -> Value {
        let mut fields = serde_json::to_value(self).unwrap_or_default();
        if self.kind == HitKind::Message {
            fields["content"] = self.text.as_str().into();
        }
        let created = self.fact.as_ref().map(|fact| fact.recorded_at).or(self.at);
        if let Value::Object(fields) = &mut fields {
            fields.extend(created.map(|at| ("created_at".into(), at.to_string().into())));
            for (name, value) in self.listed.as_object().into_iter().flatten() {
                fields.entry(name).or_insert_with(|| value.clone());
            }
        }
        fields
    }
}

/// An item whose passages can be hits.
pub(crate) trait Shown: Searchable {
    /// The hit for one passage, or with `None` for the whole item.
    fn hit(item: &Item<Self>, space: &Space, part: Option<usize>) -> Result<Hit>;
}

fn part_of(text: &str, passages: &[Range<usize>], part: Option<usize>) -> Range<usize> {
    part.and_then(|part| passages.get(part))
        .cloned()
        .unwrap_or(0..text.len())
}

impl Shown for MessageRecord {
    fn hit(message: &Item<Self>, space: &Space, part: Option<usize>) -> Result<Hit> {
        let text = message.text();
        let within = part_of(&text, &message.passages, part);
        let role = if within.start > 0 && within.start >= message.speech().len() {
            "tool"
        } else {
            message.role()
        };
        let mut hit = Hit::of_text(
            HitKind::Message,
            space,
            message.number,
            (&text, within),
            &message.mentions,
        )?;
        if let Some(passage) = lineage::lapsed(space, &message.used)? {
            hit.outdated.push(Outdated {
                fact: passage,
                was: LAPSED.into(),
                current: None,
            });
            hit.current = Some(String::new());
        }
        Ok(Hit {
            metadata: message.metadata.clone(),
            project: message.project.clone(),
            at: Some(message.at),
            session: message.session.clone(),
            position: message.session.is_some().then_some(message.position),
            role: Some(role.into()),
            listed: json!({"item": space.id(message.number), "actor": message.actor}),
            name: message.field("name").map(Into::into),
            ..hit
        })
    }
}

impl Shown for NoteRecord {
    fn hit(note: &Item<Self>, space: &Space, part: Option<usize>) -> Result<Hit> {
        Ok(Hit {
            metadata: note.labels.metadata.clone(),
            tags: note.labels.tags.clone(),
            project: note.project.clone(),
            at: Some(note.created_at),
            session: note.session.clone(),
            user: note.user.clone(),
            lesson: note.lesson,
            listed: json!({"actor": note.actor, "expires_at": note.labels.expires_at}),
            ..Hit::of_text(
                HitKind::Note,
                space,
                note.number,
                (&note.text, part_of(&note.text, &note.passages, part)),
                &note.mentions,
            )?
        })
    }
}

impl Shown for ChunkRecord {
    fn hit(chunk: &Item<Self>, space: &Space, _: Option<usize>) -> Result<Hit> {
        let document = space
            .get::<DocumentRecord>(chunk.document)?
            .ok_or_else(Error::stale)?;
        let spot = chunk.page.map_or_else(
            || format!("line {}", chunk.line),
            |page| format!("page {page}"),
        );
        let place = if chunk.headings.is_empty() {
            spot
        } else {
            format!("{}, {spot}", chunk.headings.join(" › "))
        };
        Ok(Hit {
            id: space.id(chunk.number),
            text: chunk.shown(),
            place: Some(place),
            ..Hit::of_document(space, &document)
        })
    }
}

impl Hit {
    pub(crate) fn of_document(space: &Space, document: &Item<DocumentRecord>) -> Self {
        Self {
            metadata: document.metadata.clone(),
            tags: document.tags.clone(),
            project: document.project.clone(),
            at: Some(document.created_at),
            document: Some(document.name.clone()),
            team: space.name().team.clone(),
            internal: space.name().internal,
            listed: json!({
                "name": document.name,
                "access": document.access,
                "chunks": document.chunks,
                "bytes": document.bytes,
                "valid_from": document.valid_from, "expires_at": document.expires_at,
            }),
            ..Self::new(
                HitKind::Document,
                space.id(document.number),
                space.is_shared(),
                document.name.clone(),
            )
        }
    }
}
