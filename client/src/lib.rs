//! The client of the spvd shader compiler daemon: hot reload for an engine, with no compiler linked in.
//!
//! ```no_run
//! use spvd_client::{Client, Event, Project};
//!
//! # fn main() -> Result<(), spvd_client::Error> {
//! let client = Client::connect()?;
//! client.watch(&Project::directory("shaders", "build/shaders"))?;
//! loop {
//!     while let Some(event) = client.poll() {
//!         match event {
//!             Event::Built(update) if update.changed => println!("{}: {} words", update.module, update.words.len()),
//!             Event::Failed(failure) => eprintln!("{failure}"),
//!             _ => {}
//!         }
//!     }
//!     // Draw a frame.
//! }
//! # }
//! ```
#![warn(missing_docs)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod client;
mod connect;
mod error;
mod event;
mod feed;
#[cfg(feature = "pack")]
pub mod pack;
mod project;
#[doc(hidden)]
pub mod protocol;
mod source;
mod status;

pub use client::Client;
pub use connect::Config;
pub use error::Error;
pub use event::{Diagnostic, Event, Executed, Failure, Removal, Update};
pub use project::{Emit, Options, Project};
pub use source::{HlslLayout, Language, Permutation, RegisterClass, ShaderStage, SourceOptions};
pub use spvd_reflection::{self as reflection, Reflection};
pub use status::{Status, WatchStatus};
