//! Providers against a scripted server on loopback.

mod chat;
mod embeddings;
mod transport;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Endpoint, Prompt};

const KEY: &str = "sk-not-a-real-key";

#[derive(Clone)]
struct Request {
    path: String,
    headers: String,
    body: Value,
}

struct Server {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// Answers each request with the raw bytes that `script` makes of it and its number.
    fn start(script: impl Fn(&Request, usize) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                let request = receive(&stream);
                requests.lock().push(request.clone());
                drop(stream.write_all(script(&request, number).as_bytes()));
            }
        });
        server
    }

    fn always(status: u16, body: impl ToString) -> Self {
        let reply = reply(status, body);
        Self::start(move |_, _| reply.clone())
    }

    fn endpoint(&self) -> Endpoint {
        Endpoint {
            api_key: Some(format!("{KEY}\n")),
            ..Endpoint::new(&self.url, "tiny")
        }
    }

    fn requests(&self) -> Vec<Request> {
        self.requests.lock().clone()
    }
}

fn receive(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    Request {
        path: head[0].split(' ').nth(1).unwrap().into(),
        headers: head.join("\n"),
        body,
    }
}

fn reply(status: u16, body: impl ToString) -> String {
    reply_with(status, "server: scripted", body)
}

fn reply_with(status: u16, header: &str, body: impl ToString) -> String {
    let body = body.to_string();
    format!(
        "HTTP/1.1 {status} X\r\n{header}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// A reply that both chat protocols can read.
fn hello() -> Value {
    json!({"choices": [{"message": {"content": "hello"}}], "content": [{"type": "text", "text": "hello"}]})
}

fn prompt() -> Prompt {
    let schema = json!({"type": "object", "properties": {"a": {}}, "required": ["a"], "additionalProperties": false});
    Prompt {
        system: "Be brief.".into(),
        user: "my private words".into(),
        schema: Some(schema),
        max_tokens: 5000,
    }
}
