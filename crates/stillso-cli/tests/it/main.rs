//! The command, run as people and programs run it.

mod commands;
mod config;
mod documents;
mod fixtures;
mod hook;
mod hub;
mod import;
mod jq;
mod permissions;
mod pipe;
mod processes;
mod serve;
mod served;
mod shop;
mod slips;
mod stalls;
mod styling;
mod support;
mod tables;
mod team;
