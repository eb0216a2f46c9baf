//! The optional local models. Expected numbers come from the same weights, run in NumPy.

use stillso::ErrorCode;
use stillso::providers::{CrossEncoder, Embedder, ModelSource, Multilingual, Reranker};

use crate::support::models;

fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 0.001),
        "{found:?} is not {expected:?}"
    );
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn the_reranker_scores_as_its_reference_does_and_takes_any_text() {
    let reranker = CrossEncoder::new(models());
    let passages = [
        "Tamsin keeps three hives of bees behind her house.",
        "The backup runs nightly.",
    ];
    assert_close(
        &reranker.score("Who keeps bees?", &passages).unwrap(),
        &[7.0177, -10.8701],
    );

    let long = "書 bees ".repeat(5000);
    for query in ["", &long] {
        let scores = reranker.score(query, &["", "\0", &long]).unwrap();
        assert!(scores.len() == 3 && scores.iter().all(|score| score.is_finite()));
    }
}

#[test]
#[ignore = "downloads 480 MB"]
fn the_multilingual_embedder_matches_across_languages_and_reads_long_texts_whole() {
    let embedder = Multilingual::new(models());
    let texts = [
        "I work in a bookshop.",
        "我在一家书店工作。",
        "Trabajo en una librería.",
        "Die Sicherung läuft jede Nacht.",
    ];
    let vectors = embedder.embed(&texts).unwrap();
    let english = &vectors[0];
    assert_close(&english[..3], &[0.0414, -0.0371, -0.0069]);
    assert_close(
        &vectors[1..]
            .iter()
            .map(|other| cosine(english, other))
            .collect::<Vec<_>>(),
        &[0.9242, 0.9095, -0.0179],
    );

    let opening = "The backup runs nightly. ".repeat(100);
    let whole = opening.clone() + &"I work in a bookshop. ".repeat(100);
    let vectors = embedder.embed(&[&opening, &whole, ""]).unwrap();
    assert!(cosine(english, &vectors[1]) > cosine(english, &vectors[0]) + 0.1);
    assert_close(&[cosine(&vectors[2], &vectors[2])], &[1.0]);
}

#[test]
fn a_missing_model_fails_only_when_it_is_needed() {
    let cache = tempfile::tempdir().unwrap();
    let mut source = ModelSource::new(cache.path());
    source.endpoint = None;
    let (embedder, reranker) = (Multilingual::new(source.clone()), CrossEncoder::new(source));
    assert!(
        embedder.embed(&[]).unwrap().is_empty() && reranker.score("bees", &[]).unwrap().is_empty()
    );
    assert_eq!(
        embedder.embed(&["bees"]).unwrap_err().code,
        ErrorCode::ModelUnavailable
    );
    assert_eq!(
        reranker.score("bees", &["bees"]).unwrap_err().code,
        ErrorCode::ModelUnavailable
    );
}
