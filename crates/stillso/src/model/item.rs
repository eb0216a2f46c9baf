//! What do all stored things have in common?
//!
//! The numbers of [`Kind`] and [`State`] are part of the stored format.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Number;

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $number:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name { $($(#[$note])* $variant = $number,)* }

        impl $name {
            pub(crate) fn from_number(number: i64) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

numbered! {
    /// What sort of thing an item is.
    Kind {
        /// A value of a slot, a statement or a flag.
        Fact = 1,
        /// A turn of a session, or a text given to `remember`.
        Message = 2,
        /// A conversation's name, counts and state.
        Session = 3,
        /// A named working text in a session.
        Artifact = 4,
        /// A short text that is kept as it was written.
        Note = 5,
        /// A document's name, labels and access list. Its text is in its chunks.
        Document = 6,
        /// One passage of a document.
        Chunk = 7,
        /// What `context` made of a session's earlier turns.
        Summary = 8,
        /// An action, with the facts that it rested on.
        Decision = 9,
        /// A space's time zone, and whether it is disabled.
        Settings = 10,
        /// A writer's name, kept apart so that the log holds none.
        Actor = 11,
        /// A sign that an input with some key has been taken in.
        Marker = 12,
        /// A reply that is kept under an idempotency key.
        Reply = 13,
        /// One version of the tenant's policy.
        Policy = 14,
        /// One version of the tenant's standing instructions.
        Instructions = 15,
        /// An access key's rights, and a hash of its secret.
        Key = 16,
    }
}

numbered! {
    /// Where an item is in its life.
    State {
        /// It is current.
        Active = 1,
        /// A proposal that waits for `resolve`.
        Flagged = 2,
        /// A fact that was written before it became true.
        Scheduled = 3,
        /// A message whose facts have not been drawn yet, or the settings of a space that is being read again.
        Queued = 4,
        /// A later item took its place.
        Superseded = 10,
        /// It was ended, forgotten or revoked, and stays on record.
        Retracted = 11,
        /// Its expiry has passed.
        Expired = 12,
        /// A text that is kept only as the source of its facts.
        Source = 13,
        /// A text that may tell what was erased. It is not served until somebody releases it.
        Withheld = 14,
        /// Its content is destroyed, and only its number stays.
        Erased = 20,
    }
}

impl State {
    /// Whether reads of the present may need the item.
    pub(crate) fn is_live(self) -> bool {
        self < Self::Superseded
    }
}

/// Where an item is filed. A group lists its items in order, and holds each member at most once.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub group: Option<String>,
    pub member: Option<String>,
}

impl Place {
    pub fn group(group: impl Into<String>) -> Self {
        Self {
            group: Some(group.into()),
            member: None,
        }
    }

    pub fn member(group: impl Into<String>, member: impl Into<String>) -> Self {
        Self {
            group: Some(group.into()),
            member: Some(member.into()),
        }
    }
}

/// The content of one kind of item. Its JSON is part of the stored format.
pub(crate) trait Record: Serialize + DeserializeOwned {
    const KIND: Kind;

    fn state(&self) -> State {
        State::Active
    }

    fn place(&self) -> Place {
        Place::default()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item<T> {
    pub number: Number,
    /// The stored version, or 0 if there is none yet.
    pub version: i64,
    pub state: State,
    pub record: T,
    pub vectors: Vectors,
}

impl<T> std::ops::Deref for Item<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

impl<T> std::ops::DerefMut for Item<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.record
    }
}

/// An item's embeddings, one for each of its passages.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Vectors {
    pub model: String,
    pub rows: Vec<Vector>,
    /// For each passage, the signs of its words' states. Only a message that the built-in model embedded has them.
    pub words: Vec<Vec<stillso_simd::Signs>>,
}

impl Vectors {
    /// Each row by itself, for items of one passage that were embedded together.
    pub fn apart(self) -> impl Iterator<Item = Self> {
        let mut words = self.words.into_iter();
        self.rows.into_iter().map(move |row| Self {
            model: self.model.clone(),
            rows: vec![row],
            words: words.next().into_iter().collect(),
        })
    }
}

/// A vector of length one, as `scale` times `values`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vector {
    pub scale: f32,
    pub values: Vec<i8>,
}

impl Vector {
    pub fn quantize(exact: &[f32]) -> Self {
        let largest = exact
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
        let values: Vec<i8> = exact
            .iter()
            .map(|x| (x / largest * f32::from(i8::MAX)).round() as i8)
            .collect();
        let length = values
            .iter()
            .map(|&x| f32::from(x).powi(2))
            .sum::<f32>()
            .sqrt();
        Self {
            scale: if length > 0.0 { 1.0 / length } else { 0.0 },
            values,
        }
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        other.scale * self.product(&other.values)
    }

    /// Its dot product with another's unscaled values.
    pub fn product(&self, values: &[i8]) -> f32 {
        let products = self
            .values
            .iter()
            .zip(values)
            .map(|(&a, &b)| i32::from(a) * i32::from(b));
        self.scale * products.sum::<i32>() as f32
    }
}

/// For `skip_serializing_if`.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
