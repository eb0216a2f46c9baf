//! How does the built-in model start in a few milliseconds?
//!
//! The first process lays the downloaded weights out for the kernels, and keeps that file beside them. Later ones map it.
//! It is pinned as the downloads are, so a file that is damaged or of another layout is made again.

use std::fs::{self, File};
use std::path::Path;

use serde_json::Value;
use stillso_simd::{Laying, Piece};
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::{Tokenizer, TruncationParams};

use super::weights::Weights;
use super::{Parts, broken};
use crate::model::{Error, Result};
use crate::providers::ModelSource;
use crate::providers::hub::{Pinned, replace};

pub(super) const GRAPH: Pinned = Pinned {
    repository: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    path: "onnx/model_quantized.onnx",
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    size: 22_972_370,
};
const TOKENIZER: Pinned = Pinned {
    path: "tokenizer.json",
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    size: 711_661,
    ..GRAPH
};
/// The BLAKE3 hash of what [`lay_out`] makes of those two.
const LAID_OUT: &str = "749a4e212919a3db326d6740ad6d60e9951abca73f39d9fb1c50c57fc26d50fc";
/// The model has an embedding for so many positions, so later tokens are not read.
const POSITIONS: usize = 512;
/// The tokens up to `[MASK]`, which the tokenizer's settings name.
const SPECIAL_TOKENS: u64 = 104;

pub(super) fn load(source: &ModelSource) -> Result<Parts> {
    let path = source
        .folder_of(&GRAPH)
        .join(format!("stillso-{}.bin", &LAID_OUT[..16]));
    let mut file = match kept(&path) {
        Some(file) => file,
        None => {
            let bytes = lay_out(source.read(&GRAPH)?, &source.read(&TOKENIZER)?)
                .ok_or_else(|| broken("its files cannot be read"))?;
            // Where the cache cannot be written, each process does this for itself.
            drop(fs::create_dir_all(source.folder_of(&GRAPH)));
            drop(replace(&path, |part| {
                fs::write(part, &bytes).map_err(|cause| Error::io(part, &cause))
            }));
            Piece::copied(&bytes).ok_or_else(|| broken("there is no room for it"))?
        }
    };
    let (tokenizer, weights) = (tokenizer(&mut file), Weights::read(&mut file));
    let (tokenizer, weights) = tokenizer
        .zip(weights)
        .ok_or_else(|| broken("its layout cannot be read"))?;
    Ok(Parts { weights, tokenizer })
}

fn kept(path: &Path) -> Option<Piece> {
    let file = Piece::mapped(&File::open(path).ok()?).ok()?;
    (*blake3::hash(&file).to_hex() == *LAID_OUT).then_some(file)
}

/// The tokenizer's words are taken out of its JSON, which is slow to parse, and kept one to a line.
fn lay_out(graph: Vec<u8>, tokenizer: &[u8]) -> Option<Vec<u8>> {
    let mut settings: Value = serde_json::from_slice(tokenizer).ok()?;
    let vocabulary = settings["model"]["vocab"].as_object_mut()?;
    let mut words: Vec<_> = vocabulary
        .iter()
        .map(|(word, id)| (id.as_u64(), word.as_str()))
        .collect();
    words.sort_unstable();
    let mut file = Laying::default();
    file.bytes(
        words
            .iter()
            .map(|(_, word)| *word)
            .collect::<Vec<_>>()
            .join("\n")
            .as_bytes(),
    );
    vocabulary.retain(|_, id| id.as_u64() < Some(SPECIAL_TOKENS));
    file.bytes(settings.to_string().as_bytes());
    Weights::of_onnx(graph)?.write(&mut file);
    Some(file.0)
}

fn tokenizer(file: &mut Piece) -> Option<Tokenizer> {
    let (words, mut tokenizer) = (file.bytes()?, Tokenizer::from_bytes(&*file.bytes()?).ok()?);
    let words: Vec<_> = str::from_utf8(&words).ok()?.split('\n').collect();
    let vocabulary: ahash::AHashMap<_, _> = words
        .into_iter()
        .map(String::from)
        .zip(0..u32::MAX)
        .collect();
    let cut = TruncationParams {
        max_length: POSITIONS,
        ..Default::default()
    };
    tokenizer.with_model(WordPiece::builder().vocab(vocabulary).build().ok()?);
    tokenizer
        .with_padding(None)
        .with_truncation(Some(cut))
        .ok()?;
    Some(tokenizer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_the_pinned_one_and_tokenizes_as_the_download_does() {
        let source = crate::support::models();
        let words = source.read(&TOKENIZER).unwrap();
        let laid = lay_out(source.read(&GRAPH).unwrap(), &words).unwrap();
        assert_eq!(blake3::hash(&laid).to_hex().as_str(), LAID_OUT);

        let (ours, mut theirs) = (
            load(&source).unwrap().tokenizer,
            Tokenizer::from_bytes(words).unwrap(),
        );
        assert_eq!(ours.get_vocab(true), theirs.get_vocab(true));
        let text = format!("Łódź's 青禾书店 [SEP] unaffordably ✈ {}", "x".repeat(101));
        let [ours, theirs] = [&*ours, &*theirs.with_padding(None)]
            .map(|it| it.encode(&*text, true).unwrap().get_ids().to_vec());
        assert_eq!(ours, theirs);
    }

    #[test]
    fn a_damaged_layout_is_made_again() {
        let (cache, usual) = (tempfile::tempdir().unwrap(), crate::support::models());
        load(&usual).unwrap();
        let mut source = ModelSource::new(cache.path());
        source.folder = usual.folder.clone().or(Some(
            usual
                .folder_of(&GRAPH)
                .join("snapshots")
                .join(GRAPH.revision),
        ));
        let first = load(&source).unwrap().encode("lamp").unwrap().vector;
        let path = fs::read_dir(source.folder_of(&GRAPH))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let mut bytes = fs::read(&path).unwrap();
        bytes.last_mut().into_iter().for_each(|byte| *byte ^= 1);
        fs::write(&path, bytes).unwrap();
        assert_eq!(load(&source).unwrap().encode("lamp").unwrap().vector, first);
        assert!(kept(&path).is_some());
    }
}
