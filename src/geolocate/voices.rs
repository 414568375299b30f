//! What a text says as a whole: the network's scores and its language, blended into a score an area.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::maths::{add_scaled, largest, quick_exp, quick_ln};
use super::regions::{Area, Regions};

pub(super) const VOICES: usize = 7;
/// The one voice that tells a country's areas apart.
const WITHIN: usize = 1;
/// The lengths of text, as [`Terms::length`](super::terms::Terms::length), that have weights of their own.
const KNOTS: [f32; 4] = [1.5, 3.0, 4.5, 6.0];

/// Anyone may write anything, so no text rules a country out.
const LEAST_RATIO: f32 = 0.01;
/// The most that the network may hold against a country that it never saw, in log-odds.
const LEAST_UNSEEN_LIFT: f32 = -1.0;

/// Which languages each country writes in.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Speech {
    /// For each language, its share in each country.
    pub shares: Vec<Vec<f32>>,
    /// For each country, from 1 where training had no user down to 0.
    pub unseen: Vec<f32>,
    /// The same for each language.
    pub unheard: Vec<f32>,
}

impl Speech {
    /// How little the network knows of the languages that fit a text.
    pub fn novelty(&self, fits: &[f32]) -> f32 {
        let known = fits.iter().zip(&self.unheard).map(|(fit, unheard)| fit * (1.0 - unheard));
        1.0 - known.fold(0.0, f32::max)
    }

    /// For each country, the log of how much likelier such text is there than anywhere.
    pub fn log_ratios(&self, fits: &[f32], regions: &Regions) -> Vec<f32> {
        let mut likelihoods = vec![1e-7; regions.countries.len()];
        for (shares, &fit) in self.shares.iter().zip(fits).filter(|&(_, &fit)| fit > 1e-4) {
            add_scaled(&mut likelihoods, fit, shares);
        }
        let anywhere: f32 =
            likelihoods.iter().zip(&regions.countries).map(|(fit, zone)| fit * zone.prior).sum();
        likelihoods.iter_mut().for_each(|likelihood| *likelihood = quick_ln(*likelihood / anywhere));
        likelihoods
    }
}

#[derive(Clone, Default)]
pub(super) struct Voices {
    pub length: f32,
    /// The network's score for each country, and for each area within its country.
    country: Vec<f32>,
    within: Vec<f32>,
    pub language: Vec<f32>,
    novelty: f32,
    /// From 1 where no language fits better than English, down to 0.
    pub english_fit: f32,
}

impl Voices {
    pub fn new(
        length: f32,
        mut scores: Vec<f32>,
        language: Vec<f32>,
        novelty: f32,
        english_fit: f32,
        regions: &Regions,
    ) -> Self {
        let most = largest(&scores);
        let mut country = vec![0.0; regions.countries.len()];
        let odds: Vec<f32> = scores.iter().map(|score| quick_exp(score - most)).collect();
        for (area, odds) in regions.areas.iter().zip(odds) {
            country[usize::from(area.country)] += area.prior * odds;
        }
        let anywhere: f32 = country.iter().sum();
        for (mass, zone) in country.iter_mut().zip(&regions.countries) {
            *mass = quick_ln(*mass / anywhere / zone.prior);
        }
        let level = most + anywhere.ln();
        for (area, score) in regions.areas.iter().zip(&mut scores) {
            *score -= level + country[usize::from(area.country)];
        }
        country.iter_mut().for_each(|lift| *lift = quick_ln(quick_exp(*lift) + LEAST_RATIO));
        Self { length, country, within: scores, language, novelty, english_fit }
    }

    /// Roughly the log of the probability of a country, before any clue is weighed.
    pub fn credence(&self, country: u16, regions: &Regions) -> f32 {
        let at = usize::from(country);
        let heard =
            0.7 * (1.0 - self.novelty) * self.country[at] + (0.4 + 0.5 * self.novelty) * self.language[at];
        (quick_ln(regions.countries[at].prior) + heard).clamp(-12.0, 0.0)
    }

    /// What each voice says of each area. Nothing where there was no text.
    pub fn by_area<'a>(
        &'a self,
        regions: &'a Regions,
        speech: &'a Speech,
    ) -> impl Iterator<Item = [f32; VOICES]> + 'a {
        let said = |(area, &within): (&Area, &f32)| self.of_area(area.country.into(), within, speech);
        regions.areas.iter().zip(&self.within).map(said)
    }

    #[inline(always)]
    fn of_area(&self, country: usize, within: f32, speech: &Speech) -> [f32; VOICES] {
        // The network cannot be believed about a country or a language that it never saw.
        let (language, unseen) = (self.language[country], speech.unseen[country]);
        let network = self.country[country].max(LEAST_UNSEEN_LIFT / unseen);
        [
            network,
            within,
            language,
            language * unseen,
            network * unseen,
            language * self.novelty,
            network * self.novelty,
        ]
    }
}

/// The weight of each voice at each length of text.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Blend(pub [[f32; VOICES]; KNOTS.len()]);

impl Blend {
    pub const UNTRAINED: Self = Self([[0.7, 0.6, 0.4, 0.2, -0.1, 0.4, -0.3]; KNOTS.len()]);

    /// The part that each knot has in a length.
    pub fn parts(length: f32) -> [f32; KNOTS.len()] {
        let length = length.clamp(KNOTS[0], KNOTS[KNOTS.len() - 1]);
        KNOTS.map(|knot| (1.0 - (length - knot).abs() / (KNOTS[1] - KNOTS[0])).max(0.0))
    }

    pub fn area_scores(&self, voices: &Voices, regions: &Regions, speech: &Speech) -> Vec<f32> {
        let mut weights = [0.0; VOICES];
        for (part, knot) in Self::parts(voices.length).into_iter().zip(&self.0) {
            add_scaled(&mut weights, part, knot);
        }
        let of_country = |country: usize| -> f32 {
            let said = voices.of_area(country, 0.0, speech);
            (0..VOICES).map(|voice| said[voice] * weights[voice]).sum()
        };
        let by_country: Vec<f32> = (0..voices.country.len()).map(of_country).collect();
        let score =
            |(area, within): (&Area, &f32)| by_country[usize::from(area.country)] + within * weights[WITHIN];
        regions.areas.iter().zip(&voices.within).map(score).collect()
    }
}
