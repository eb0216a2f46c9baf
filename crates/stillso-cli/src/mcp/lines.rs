//! How do MCP's messages travel on standard input and output?
//!
//! One to a line. A line that is no message gets an error in reply, so that its client never waits for ever.

use std::io::{self, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stillso::Result;
use tokio::sync::mpsc;

use crate::commands::input::next_line;

pub(super) struct Lines(mpsc::Receiver<ClientJsonRpcMessage>);

impl Lines {
    /// Starts reading. A read of standard input cannot be cancelled, so its thread ends with the process.
    pub fn open() -> Self {
        let (sender, receiver) = mpsc::channel(1);
        std::thread::spawn(move || {
            while let Ok(Some(line)) = next_line(&mut io::stdin().lock()) {
                let is_open = match message(line) {
                    Ok(message) => sender.blocking_send(message).is_ok(),
                    Err(refusal) => refusal.is_null() || write(&refusal).is_ok(),
                };
                if !is_open {
                    break;
                }
            }
        });
        Self(receiver)
    }
}

/// The line's message, or else the reply to it. That is null for a notification, which gets none.
fn message(line: Result<Vec<u8>>) -> Result<ClientJsonRpcMessage, Value> {
    #[derive(Default, Deserialize)]
    struct Asking {
        id: Value,
    }
    let refusal = |id: &Value, code: ErrorCode, why: &str| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": why}});
    let line =
        line.map_err(|error| refusal(&Value::Null, ErrorCode::PARSE_ERROR, &error.message))?;
    let json = stillso_host::json::parse("the line", &line).map_err(|error| {
        // The id of a line that is too deep or too full can still be read, as the rest is only passed over.
        let asking: Asking =
            serde_json::from_str(&String::from_utf8_lossy(&line)).unwrap_or_default();
        refusal(&asking.id, ErrorCode::PARSE_ERROR, &error.message)
    })?;
    let is_request = json.get("id").is_some() && json.get("method").is_some();
    match ClientJsonRpcMessage::deserialize(&json) {
        Ok(message) if !is_request || matches!(message, ClientJsonRpcMessage::Request(_)) => {
            Ok(message)
        }
        _ if json.get("method").is_some() && !is_request => Err(Value::Null),
        _ => Err(refusal(
            &json["id"],
            ErrorCode::INVALID_REQUEST,
            "the line is not a request of this protocol",
        )),
    }
}

fn write(message: &impl Serialize) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all((serde_json::to_string(message)? + "\n").as_bytes())?;
    output.flush()
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
