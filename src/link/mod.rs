//! From a profile string to the place that it names.

mod answer;
pub mod centroids;
mod decide;
pub mod lexical;
pub mod train;

pub use answer::{LinkAlternative, LinkAnswer, LinkEvidence, LinkOptions, MatchKind, Method, Reading};
