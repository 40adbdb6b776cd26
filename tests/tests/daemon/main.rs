//! `spvd` and `spvctl`, driven as their users drive them. Each test has a directory and a daemon of its own.

mod build;
mod client;
mod durability;
mod frontends;
mod library;
mod manifest;
mod server;
mod support;
mod watch;
