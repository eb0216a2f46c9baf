//! What is inside a sealed row?
//!
//! A salt (16 bytes), the record's length (u32) and its JSON, then any vectors: the model's name's length
//! (u32) and the name, the dimension (u32), and for each vector an f32 scale and its int8 values. Numbers
//! are little-endian. The log commits to the salt and the JSON; vectors can be made again.

use crate::model::{
    ActorRecord, ArtifactRecord, ChunkRecord, DecisionRecord, DocumentRecord, Entry, Error,
    FactRecord, InstructionsRecord, Item, KeyRecord, Kind, MarkerRecord, MessageRecord, NoteRecord,
    Number, Place, PolicyRecord, Record, ReplyRecord, Result, SessionRecord, SettingsRecord, State,
    SummaryRecord, Vector, Vectors,
};
use crate::vault::random;

/// An item of any kind, with its record still as JSON.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Raw {
    pub number: Number,
    pub version: i64,
    pub kind: Kind,
    pub state: State,
    pub salt: [u8; 16],
    pub json: Vec<u8>,
    pub vectors: Vectors,
}

impl Raw {
    /// The next version of `item`.
    pub fn next<T: Record>(item: Item<T>) -> Result<Self> {
        let json = serde_json::to_vec(&item.record).map_err(Error::internal)?;
        let Item {
            number,
            version,
            state,
            vectors,
            ..
        } = item;
        Ok(Self {
            number,
            version: version + 1,
            kind: T::KIND,
            state,
            salt: random()?,
            json,
            vectors,
        })
    }

    pub fn erased(number: Number, version: i64, kind: Kind) -> Self {
        let (salt, json, vectors) = Default::default();
        Self {
            number,
            version,
            kind,
            state: State::Erased,
            salt,
            json,
            vectors,
        }
    }

    pub fn record<T: Record>(&self) -> Result<T> {
        let record = serde_json::from_slice(&self.json)
            .ok()
            .filter(|_| self.kind == T::KIND);
        record.ok_or_else(|| Error::damaged(format!("item {} cannot be read", self.number)))
    }

    pub fn typed<T: Record>(self) -> Result<Item<T>> {
        let record = self.record()?;
        Ok(Item {
            number: self.number,
            version: self.version,
            state: self.state,
            record,
            vectors: self.vectors,
        })
    }

    pub fn entry(&self) -> Entry {
        let commitment = match self.state {
            State::Erased => String::new(),
            _ => blake3::Hasher::new()
                .update(&self.salt)
                .update(&self.json)
                .finalize()
                .to_hex()
                .to_string(),
        };
        Entry(self.number, self.version, self.kind, self.state, commitment)
    }

    /// Where the item belongs. Only a live item holds a member.
    pub fn place(&self) -> Result<Place> {
        macro_rules! by_kind {
            ($($kind:ident => $record:ty),*) => {
                match self.kind {
                    _ if self.state == State::Erased => Place::default(),
                    $(Kind::$kind => self.record::<$record>()?.place(),)*
                }
            };
        }
        let place = by_kind!(
            Fact => FactRecord, Message => MessageRecord, Session => SessionRecord, Artifact => ArtifactRecord,
            Note => NoteRecord, Document => DocumentRecord, Chunk => ChunkRecord, Summary => SummaryRecord,
            Decision => DecisionRecord, Settings => SettingsRecord, Actor => ActorRecord, Marker => MarkerRecord,
            Reply => ReplyRecord, Policy => PolicyRecord, Instructions => InstructionsRecord, Key => KeyRecord
        );
        Ok(Place {
            member: place.member.filter(|_| self.state.is_live()),
            ..place
        })
    }

    pub fn body(&self) -> Vec<u8> {
        [
            &self.salt[..],
            &(self.json.len() as u32).to_le_bytes(),
            &self.json,
            &encode(&self.vectors),
        ]
        .concat()
    }

    pub fn with_body(mut self, state: State, body: &[u8]) -> Option<Self> {
        let (salt, rest) = body.split_first_chunk()?;
        let (json, rest) = counted(rest)?;
        (self.state, self.salt, self.json, self.vectors) =
            (state, *salt, json.into(), decode(rest)?);
        Some(self)
    }
}

fn counted(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}

/// Set in the dimension if each vector is followed by its words' signs.
const WITH_WORDS: u32 = 1 << 31;

pub(super) fn encode(vectors: &Vectors) -> Vec<u8> {
    let Some(first) = vectors.rows.first() else {
        return Vec::new();
    };
    let with_words = if vectors.words.is_empty() {
        0
    } else {
        WITH_WORDS
    };
    let lengths = [
        vectors.model.len() as u32,
        first.values.len() as u32 | with_words,
    ]
    .map(u32::to_le_bytes);
    let mut bytes = [&lengths[0], vectors.model.as_bytes(), &lengths[1]].concat();
    for (at, row) in vectors.rows.iter().enumerate() {
        bytes.extend(row.scale.to_le_bytes());
        bytes.extend(row.values.iter().map(|value| value.cast_unsigned()));
        if let Some(signs) = vectors.words.get(at).map(|signs| signs.as_flattened()) {
            bytes.extend((signs.len() as u32).to_le_bytes());
            bytes.extend(signs);
        }
    }
    bytes
}

pub(super) fn decode(bytes: &[u8]) -> Option<Vectors> {
    let mut vectors = Vectors::default();
    if bytes.is_empty() {
        return Some(vectors);
    }
    let (model, rest) = counted(bytes)?;
    let (dimension, mut rest) = rest.split_first_chunk()?;
    let dimension = u32::from_le_bytes(*dimension);
    vectors.model = String::from_utf8(model.into()).ok()?;
    while let Some((scale, after)) = rest.split_first_chunk() {
        let values;
        (values, rest) = after.split_at_checked((dimension & !WITH_WORDS) as usize)?;
        vectors.rows.push(Vector {
            scale: f32::from_le_bytes(*scale),
            values: values.iter().map(|v| v.cast_signed()).collect(),
        });
        if dimension & WITH_WORDS != 0 {
            let signs;
            (signs, rest) = counted(rest)?;
            vectors.words.push(signs.as_chunks().0.to_vec());
        }
    }
    Some(vectors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_come_back_with_or_without_their_words_and_never_from_a_part_of_their_bytes() {
        for words in [vec![], vec![vec![[7; 48], [9; 48]], vec![]]] {
            let vectors = Vectors {
                model: "model".into(),
                rows: [[0.6, -0.8], [1.0, 0.0]]
                    .map(|it| Vector::quantize(&it))
                    .into(),
                words,
            };
            let bytes = encode(&vectors);
            assert_eq!(decode(&bytes), Some(vectors));
            assert_eq!(decode(&bytes[..bytes.len() - 1]), None);
        }
    }
}
