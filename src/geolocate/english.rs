//! People everywhere post in English, so English that names no place says little against a profile's country.
//!
//! The network does not learn this: it hears English from few users in Brazil or Japan, and text and profile
//! are weighed as if they were independent.

use super::assess::Weighed;
use super::gate::Clue;
use super::maths::{largest, quick_exp};
use super::regions::Regions;

/// Such text is at least this likely in the profile's country, beside how likely it is anywhere.
const LEAST_RATIO: f32 = 0.5;

/// Raises the scores of the country that the profile most likely names, where the text holds too much against it.
pub(super) fn spare_profile(
    area_scores: &mut [f32],
    english_fit: f32,
    text: &[Weighed],
    profile: &[Clue],
    regions: &Regions,
) {
    let Some(country) = profile.first().map(|clue| clue.target.country) else { return };
    let named: f32 =
        profile.iter().filter(|clue| clue.target.country == country).map(|clue| clue.log_share.exp()).sum();
    let elsewhere = text.iter().filter(|weighed| weighed.pull.target.country != country);
    let strongest = elsewhere.map(|weighed| weighed.pull.strength()).fold(0.0, f32::max);

    let (best, mut inside, mut anywhere) = (largest(area_scores), 0.0, 0.0);
    for (area, score) in regions.areas.iter().zip(area_scores.iter()) {
        let mass = area.prior * quick_exp(score - best);
        inside += if area.country == country { mass } else { 0.0 };
        anywhere += mass;
    }
    let ratio = inside / anywhere / regions.countries[usize::from(country)].prior;
    let shortfall = (LEAST_RATIO * english_fit * named / ratio).ln() - strongest;
    if shortfall > 0.0 {
        let own = area_scores.iter_mut().zip(&regions.areas).filter(|(_, area)| area.country == country);
        own.for_each(|(score, _)| *score += shortfall);
    }
}
