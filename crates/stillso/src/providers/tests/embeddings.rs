use super::*;
use crate::providers::{Embedder, OpenAiEmbeddings};

/// Embeds a text as its counts of "a" and of other bytes, and lists the vectors backwards.
fn counting(most_texts: usize, most_bytes: usize) -> Server {
    Server::start(move |request, _| {
        let texts: Vec<_> = request.body["input"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_str)
            .collect();
        if texts.len() > most_texts {
            return reply(422, "batch size is above the maximum");
        }
        if texts
            .iter()
            .any(|text| text.is_empty() || text.len() > most_bytes)
        {
            return reply(400, "maximum context length");
        }
        let rows = texts.iter().enumerate().rev().map(|(index, text)| {
            let count = text.matches('a').count();
            json!({"index": index, "embedding": [count, text.len() - count]})
        });
        reply(200, json!({"data": rows.collect::<Value>()}))
    })
}

#[test]
fn vectors_come_in_order_at_unit_length_in_bounded_batches() {
    let server = counting(2048, 200_000);
    let embedder = OpenAiEmbeddings::new(server.endpoint());
    assert!(embedder.embed(&[]).unwrap().is_empty());
    let vectors = embedder.embed(&["aa", "", "aaabbbb"].repeat(100)).unwrap();
    assert!(
        vectors.len() == 300
            && vectors
                .chunks(3)
                .all(|three| three == [[1.0, 0.0], [0.0, 1.0], [0.6, 0.8]])
    );
    embedder.embed(&["a".repeat(160_000).as_str(); 2]).unwrap();
    let sizes: Vec<_> = server
        .requests()
        .iter()
        .map(|sent| sent.body["input"].as_array().unwrap().len())
        .collect();
    assert_eq!(sizes, [256, 44, 1, 1]);
}

#[test]
fn a_lower_batch_limit_is_learnt() {
    let server = counting(32, 100);
    let embedder = OpenAiEmbeddings::new(server.endpoint());
    for requests in [3, 5] {
        assert_eq!(
            (
                embedder.embed(&["a"; 64]).unwrap().len(),
                server.requests().len()
            ),
            (64, requests)
        );
    }
}

#[test]
fn a_long_text_is_embedded_whole() {
    let text = "a".repeat(600) + &"é".repeat(300);
    let vectors = OpenAiEmbeddings::new(counting(32, 200).endpoint())
        .embed(&["a", &text])
        .unwrap();
    assert!(
        vectors[1].iter().all(|part| (part - 0.707).abs() < 0.01),
        "{vectors:?}"
    );
}

#[test]
fn unusable_vectors_are_an_error() {
    let good = json!({"index": 0, "embedding": [1, 0]});
    for second in [
        None,
        Some(good.clone()),
        Some(json!({"index": 2, "embedding": [1, 0]})),
        Some(json!({"index": 1, "embedding": [1]})),
        Some(json!({"index": 1, "embedding": [1, null]})),
        Some(json!({"index": 1, "embedding": [1, 1e300]})),
    ] {
        let server = Server::always(
            200,
            json!({"data": std::iter::once(good.clone()).chain(second).collect::<Value>()}),
        );
        assert!(
            OpenAiEmbeddings::new(server.endpoint())
                .embed(&["a", "b"])
                .is_err()
        );
    }
}
