//! Weighs what one user's own posts and profile say, into a form small enough to keep for millions.

use std::ops::Range;

use super::belief::Belief;
use super::clues::{hear, profile_clues};
use super::english::spare_profile;
use super::gate::{Clue, Pull};
use super::geotags::Geotags;
use super::maths::largest;
use super::model::{Frame, Model, Weights};
use super::regions::Regions;
use super::terms::Terms;
use super::voices::Voices;
use super::{Knowledge, Source};
use crate::link::Reading;
use crate::posts::User;

const LEAST_PULL: f32 = 0.02;
/// What clues must add at scales finer than an admin1, to count as pointing to a region.
pub(super) const LEAST_LOCAL_BOOST: f32 = 1.0;
/// Area scores are kept in steps of this size below the best.
const AREA_STEP: f32 = -1.0 / 12.0;

#[derive(Clone)]
pub(super) struct Weighed {
    pub pull: Pull,
    pub source: Source,
    /// Bytes of [`Assessment::notes`]: the words, and after tabs their path through the knowledge base.
    pub note: Range<u32>,
}

impl Weighed {
    pub fn new(clue: &Clue, weights: &Weights, regions: &Regions) -> Self {
        let pull = weights.gates[clue.family as usize].weigh(clue, regions).pull;
        Self { pull, source: clue.family.source(), note: 0..0 }
    }
}

#[derive(Default)]
pub struct Assessment {
    /// Empty without text.
    areas: Box<[u8]>,
    pub(super) pulls: Box<[Weighed]>,
    pub(super) notes: Box<str>,
    pub(super) length: f32,
    /// The linker's best reading.
    pub(super) profile: Option<Reading>,
    pub(super) geotags: Option<Box<Geotags>>,
}

impl Assessment {
    /// `pulls` are those of the text.
    pub(super) fn new(
        voices: &Voices,
        mut pulls: Vec<Weighed>,
        profile: &[Clue],
        weights: &Weights,
        frame: &Frame,
    ) -> Self {
        let regions = &frame.regions;
        let mut area_scores = weights.blend.area_scores(voices, regions, &frame.speech);
        spare_profile(&mut area_scores, voices.english_fit, &pulls, profile, regions);
        pulls.extend(profile.iter().map(|clue| Weighed::new(clue, weights, regions)));
        pulls.retain(|weighed| weighed.pull.strength() >= LEAST_PULL);
        let best = largest(&area_scores);
        let areas = area_scores.iter().map(|score| ((score - best) / AREA_STEP + 0.5) as u8).collect();
        Self { areas, pulls: pulls.into(), length: voices.length, ..Self::default() }
    }

    pub(super) fn has_text(&self) -> bool {
        !self.areas.is_empty()
    }

    /// Whether the profile names a place around a region, and not only its state or country.
    pub(super) fn profile_points_to(&self, region: u16, regions: &Regions) -> bool {
        let profile = self.pulls.iter().filter(|weighed| weighed.source == Source::Profile);
        profile.map(|weighed| weighed.pull.boost_at(region, regions).1).sum::<f32>() >= LEAST_LOCAL_BOOST
    }

    pub(super) fn area_scores(&self) -> Vec<f32> {
        self.areas.iter().map(|&steps| f32::from(steps) * AREA_STEP).collect()
    }

    /// From text and profile, and the pulls of other users.
    pub(super) fn belief<'a>(&self, regions: &'a Regions, ties: &[Weighed]) -> Belief<'a> {
        Belief::new(regions, &self.area_scores(), self.pulls.iter().chain(ties).map(|weighed| &weighed.pull))
    }

    /// What [`Calibration`](super::model::Calibration) needs to know.
    pub(super) fn setting(&self, ties: &[Weighed]) -> [f32; 3] {
        let has_profile = self.pulls.iter().any(|weighed| weighed.source == Source::Profile);
        let mentions: f32 = ties.iter().map(|tie| tie.pull.strength()).sum();
        [((self.length - 3.5) / 2.0).clamp(0.0, 1.0), f32::from(has_profile), mentions.min(1.0)]
    }
}

impl Model {
    /// `readings` are those of the user's profile, and empty where it is not to be used.
    pub fn assess(
        &self,
        user: &User,
        readings: &[Reading],
        sources: &[Source],
        knowledge: Knowledge,
    ) -> anyhow::Result<Assessment> {
        let (frame, regions) = (&self.frame, &self.frame.regions);
        let posts = if sources.contains(&Source::Text) { &user.posts[..] } else { &[] };
        let terms = Terms::read(posts, &frame.atlas, knowledge.kb);
        let (mut pulls, mut notes) = (Vec::with_capacity(32), String::with_capacity(256));
        let voices = hear(&terms, frame, &self.learned, knowledge, |clue, basis| {
            let weighed = Weighed::new(clue, &self.weights, regions);
            if weighed.pull.strength() < LEAST_PULL {
                return;
            }
            let start = notes.len() as u32;
            notes.extend(terms.typed(&terms.terms[basis.term]).split('\t'));
            notes.extend(basis.path.iter().flat_map(|step| ["\t", step]));
            pulls.push(Weighed { note: start..notes.len() as u32, ..weighed });
        })?;
        let profile = profile_clues(readings, regions, knowledge.gazetteer);
        let assessment = Assessment::new(&voices, pulls, &profile, &self.weights, frame);
        let geotags =
            sources.contains(&Source::Geotag).then(|| Geotags::of(&user.posts, knowledge.gazetteer));
        Ok(Assessment {
            notes: notes.into(),
            profile: readings.first().copied(),
            geotags: geotags.flatten().map(Box::new),
            ..assessment
        })
    }
}
