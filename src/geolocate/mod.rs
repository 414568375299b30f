//! From a user's posts to the region that they live in. `docs/geolocation.md` explains the method.

mod answer;
mod assess;
mod atlas;
mod belief;
mod clues;
mod crowd;
mod english;
mod explain;
mod gate;
mod geotags;
mod graph;
mod levels;
mod lexicon;
mod mask;
mod maths;
mod model;
mod names;
mod network;
pub mod paper;
mod regions;
mod spread;
mod table;
mod terms;
mod torch;
pub mod train;
mod verdict;
mod voices;

pub use answer::{
    Estimate, GeolocateOptions, Region, Shares, Source, UserAlternative, UserAnswer, UserEvidence,
};
pub use assess::Assessment;
pub use crowd::{Crowd, Settled, known_place, profile_city};
pub use geotags::home_of;
pub use graph::Contacts;
pub use model::{EXTENSION, Model};

use crate::gazetteer::Gazetteer;
use crate::kb::KnowledgeBase;

/// The share of users who are within `radius_km` of their answer.
pub const RADIUS_SHARE: f32 = 0.8;

/// What a model may look names up in. Parts are left out only to measure what they add.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub gazetteer: &'a Gazetteer,
    pub kb: Option<&'a KnowledgeBase>,
    pub uses_place_names: bool,
    pub uses_local_terms: bool,
}

impl<'a> Knowledge<'a> {
    pub fn new(gazetteer: &'a Gazetteer, kb: Option<&'a KnowledgeBase>, without: &[Omission]) -> Self {
        Self {
            gazetteer,
            kb: kb.filter(|_| !without.contains(&Omission::Kb)),
            uses_place_names: !without.contains(&Omission::PlaceNames),
            uses_local_terms: !without.contains(&Omission::LocalTerms),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Omission {
    /// The knowledge base's model-labelled teams, landmarks, nicknames and dialect words
    LocalTerms,
    /// The whole knowledge base
    Kb,
    /// The gazetteer's names of places
    PlaceNames,
}
