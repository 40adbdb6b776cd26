//! The daemon. `start` sets up the `server` and the `event_loop`, which alone uses the other parts.

mod event_loop;
mod explain;
mod housekeeping;
mod hub;
mod printer;
mod server;
mod start;

pub use start::{ServeArguments, serve, watch};
