//! The client of the spvd shader compiler daemon.
