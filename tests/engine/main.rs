//! spvd as an engine or a build system uses it.

mod c_api;
mod cmake;
mod examples;
mod game;
mod reflection;
mod runners;
