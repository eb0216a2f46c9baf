//! The engine's behaviour, told as stories that run on every store. One binary, so that it links once.

mod access_keys;
mod artifacts;
mod audit;
mod context;
mod frozen;
mod furnished;
mod governance;
mod local_models;
mod opening;
mod prompts;
mod secrecy;
mod session_state;
mod summaries;
mod support;
mod transfer;
