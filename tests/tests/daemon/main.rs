//! `spvd` and `spvctl`, driven as their users drive them. Each test has a directory and a daemon of its own.

mod build;
mod cache;
mod client;
mod debugging;
mod durability;
mod foreign;
mod freshness;
mod frontends;
mod histories;
mod library;
mod liveness;
mod manifest;
mod originals;
mod permutations;
mod rust;
mod server;
mod support;
mod translator;
mod watch;
mod webgpu;
