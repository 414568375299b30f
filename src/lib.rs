//! Says where social-media users are. A module imports only from those below it: see `docs/architecture.md`.
//!
//! The binary needs only `cli`. The other public modules are so for the tests.

pub mod cli;

mod http;

mod eval;

mod batch;

pub mod engine;

mod geolocate;

mod link;

pub mod kb;

pub mod gazetteer;

pub mod encoder;
pub mod posts;

pub mod geo;
mod json;
mod keyed;
mod memory;
mod progress;
mod scan;
mod stored;
pub mod text;
