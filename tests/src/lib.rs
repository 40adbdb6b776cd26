//! Test support and end-to-end tests for spvd.
