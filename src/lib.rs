//! Says where social-media users are. `docs/architecture.md` gives the order of these modules.

pub mod cli;

pub mod eval;
pub mod http;

pub mod batch;

pub mod engine;

pub mod geolocate;

pub mod link;

pub mod gazetteer;
pub mod kb;

pub mod encoder;
pub mod posts;

pub mod geo;
pub mod json;
mod keyed;
mod memory;
pub mod progress;
mod scan;
pub mod stored;
pub mod text;
