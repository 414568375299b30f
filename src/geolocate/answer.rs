//! What a caller asks of the geolocator, and what it answers.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::gazetteer::{Admin1, Admin2, City, Country};
use crate::link::Reading;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Geotag,
    Profile,
    Text,
    Mentions,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Geotag, Self::Profile, Self::Text, Self::Mentions];

    pub fn name(self) -> &'static str {
        ["geotag", "profile", "text", "mentions"][self as usize]
    }
}

/// Which point stands for the distribution over regions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Estimate {
    /// The region most likely to lie near the user.
    #[default]
    Likeliest,
    /// The region with the least expected distance to the user.
    Median,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GeolocateOptions {
    pub model: String,
    /// `None` takes the default, and 0 asks for the best guess at every level.
    pub threshold: Option<f32>,
    /// The most regions to give, the answer included.
    pub top_k: usize,
    /// The sources that the answer may rest on.
    pub sources: Vec<Source>,
    pub estimate: Estimate,
}

impl GeolocateOptions {
    pub const DEFAULT_MODEL: &str = "world";
    pub const DEFAULT_THRESHOLD: f32 = 0.3;
}

impl Default for GeolocateOptions {
    fn default() -> Self {
        Self {
            model: Self::DEFAULT_MODEL.to_owned(),
            threshold: None,
            top_k: 3,
            sources: Source::ALL.to_vec(),
            estimate: Estimate::default(),
        }
    }
}

/// Each level is `null` when the evidence does not place the user surely enough.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct UserAnswer<'a> {
    pub region: Option<Region<'a>>,
    pub lat: Option<f32>,
    pub lon: Option<f32>,
    /// The probability that the user is within 161 km of the best guess.
    pub confidence: f32,
    pub radius_km: Option<u32>,
    pub city: Option<City<'a>>,
    pub admin2: Option<Admin2<'a>>,
    pub admin1: Option<Admin1<'a>>,
    pub country: Option<Country<'a>>,
    /// What the answer rests on.
    pub sources: Vec<Source>,
    /// Whether two sources are each sure of places far apart.
    pub sources_disagree: bool,
    /// The model and its version.
    pub model: &'a str,
    pub evidence: Vec<UserEvidence>,
    pub alternatives: Vec<UserAlternative<'a>>,
}

/// An area around a city, named after it.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Region<'a> {
    pub id: u32,
    pub geonames_id: u32,
    pub name: &'a str,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct UserAlternative<'a> {
    pub region: Region<'a>,
    pub lat: f32,
    pub lon: f32,
    /// The probability that the user is within 161 km of this point.
    pub confidence: f32,
}

/// A word or knowledge-base path that weighed on the answer.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct UserEvidence {
    pub source: Source,
    /// The words as the user typed them.
    pub text: String,
    pub weight: f32,
    /// Entities and relations from the words to a place, where the knowledge base was used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
}

/// The probability that a user is in each place, likeliest first. A level is empty where the answer
/// is `null`, so nobody is pushed down to it, and what a level leaves of 1 lies in no listed place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shares {
    pub country: Vec<Reading>,
    pub admin1: Vec<Reading>,
    pub admin2: Vec<Reading>,
    pub city: Vec<Reading>,
}
