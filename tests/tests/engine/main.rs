//! spvd as an engine or a build system uses it.

mod runners;
