//! Fits the gates and the blend, by the likelihood of where held-out users really are.

use bytemuck::Zeroable;

use super::lessons::Lesson;
use crate::gazetteer::Gazetteer;
use crate::geolocate::belief::Belief;
use crate::geolocate::gate::{Clue, Gate, HIDDEN, OUTPUTS, OWN_PLACE, Pull, SCALES, TRUST, Weighing};
use crate::geolocate::levels::usual_share;
use crate::geolocate::maths::add_scaled;
use crate::geolocate::model::{Calibration, Frame, Weights};
use crate::geolocate::regions::{NONE, Regions, Target};
use crate::geolocate::voices::{Blend, VOICES};

const BATCH: usize = 32;
const RATE: f32 = 0.01;
/// Towards the first weights, so that a small corpus keeps what `world` knew.
const DECAY: f32 = 0.1;
const EPOCHS: f32 = 11.0;
const MOST_DRAWS: f32 = 200_000.0;
/// What the city counts for, beside the region.
const OWN_PLACE_WEIGHT: f32 = 0.3;

pub(super) fn untrained(random: &mut fastrand::Rng) -> Weights {
    let mut weights =
        Weights { blend: Blend::UNTRAINED, calibration: Calibration::NONE, ..Weights::zeroed() };
    for (gate, first_odds) in weights.gates.iter_mut().zip([-4.5, -4.0, 0.0, -1.0]) {
        gate.input.as_flattened_mut().fill_with(|| (random.f32() - 0.5) * 0.5);
        gate.output.as_flattened_mut().fill_with(|| (random.f32() - 0.5) * 0.2);
        gate.hidden_bias = [0.2; HIDDEN];
        gate.output_bias = [first_odds; OUTPUTS];
        (gate.output_bias[OWN_PLACE], gate.output_bias[TRUST]) = (first_odds / 3.0, 0.5);
    }
    weights
}

/// Adam, over items drawn in proportion to their weights. `teach` adds one item's gradient.
pub(super) fn descend(
    weights: &mut Weights,
    item_weights: impl Iterator<Item = f32>,
    draws: usize,
    random: &mut fastrand::Rng,
    mut teach: impl FnMut(usize, &Weights, &mut Weights, &mut fastrand::Rng),
) {
    let totals: Vec<f64> = item_weights
        .scan(0.0, |total, weight| Some(*total + f64::from(weight)).inspect(|&sum| *total = sum))
        .collect();
    let Some(&total) = totals.last().filter(|&&total| total > 0.0) else { return };
    let first = bytemuck::cast_slice::<_, f32>(std::slice::from_ref(weights)).to_vec();
    let (mut moments, steps) = (vec![(0.0f32, 0.0f32); first.len()], draws / BATCH);
    for step in 0..steps {
        let mut gradient = Weights::zeroed();
        for _ in 0..BATCH {
            let drawn = random.f64() * total;
            teach(
                totals.partition_point(|&sum| sum <= drawn).min(totals.len() - 1),
                weights,
                &mut gradient,
                random,
            );
        }
        let rate = RATE * (1.0 - step as f32 / steps as f32) * (1.0 - 0.99f32.powi(step as i32 + 1)).sqrt();
        let values: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(weights));
        let slopes: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&gradient));
        for (((value, slope), (mean, square)), first) in
            values.iter_mut().zip(slopes).zip(&mut moments).zip(&first)
        {
            *mean += 0.1 * (slope - *mean);
            *square += 0.01 * (slope * slope - *square);
            *value -= rate * (*mean / (square.sqrt() + 1e-2) + DECAY * (*value - first));
        }
    }
}

/// Fits everything but the gate for mentions.
pub(super) fn own_evidence(
    weights: &mut Weights,
    lessons: &[Lesson],
    is_taught: impl Fn(&Lesson) -> bool,
    frame: &Frame,
    gazetteer: &Gazetteer,
    random: &mut fastrand::Rng,
) {
    let Frame { regions, speech, .. } = frame;
    let lessons: Vec<_> = lessons.iter().filter(|lesson| is_taught(lesson)).collect();
    // Unequal weights make the users fewer in effect, and more passes over them would only overfit.
    let sum = |power: i32| lessons.iter().map(|lesson| lesson.pupil.resident.weight.powi(power)).sum::<f32>();
    let draws = (sum(1).powi(2) / sum(2) * EPOCHS).min(MOST_DRAWS) as usize;
    descend(
        weights,
        lessons.iter().map(|lesson| lesson.pupil.resident.weight),
        draws,
        random,
        |at, weights, gradient, random| {
            // Either source may be all that a request has.
            let (lesson, chance) = (lessons[at], random.f32());
            let (with_text, with_profile) = (lesson.profile.is_empty() || chance > 0.1, chance < 0.6);
            let clues: Vec<_> = lesson
                .clues
                .iter()
                .filter(|_| with_text)
                .chain(lesson.profile.iter().filter(|_| with_profile))
                .collect();
            let scores = if with_text {
                weights.blend.area_scores(&lesson.voices, regions, speech)
            } else {
                Vec::new()
            };
            let case = Case { area_scores: &scores, settled: &[], clues: &clues, truth: lesson.pupil.truth };
            let errors = case.teach(weights, gradient, regions, gazetteer);
            let mut by_area = vec![0.0; scores.len()];
            for (&area, error) in regions.area_of.iter().zip(errors).filter(|_| !scores.is_empty()) {
                by_area[usize::from(area)] += error;
            }
            let mut by_voice = [0.0; VOICES];
            for (said, error) in lesson.voices.by_area(regions, speech).zip(by_area) {
                add_scaled(&mut by_voice, error, &said);
            }
            for (knot, part) in gradient.blend.0.iter_mut().zip(Blend::parts(lesson.voices.length)) {
                add_scaled(knot, part, &by_voice);
            }
        },
    );
}

/// One user's evidence, and where they are.
pub(super) struct Case<'a> {
    pub area_scores: &'a [f32],
    /// Pulls whose gates are not being fitted.
    pub settled: &'a [Pull],
    pub clues: &'a [&'a Clue],
    pub truth: Target,
}

impl Case<'_> {
    /// Adds the gates' gradient of the log loss, and returns that of each region's score.
    pub fn teach(
        &self,
        weights: &Weights,
        gradient: &mut Weights,
        regions: &Regions,
        gazetteer: &Gazetteer,
    ) -> Vec<f32> {
        let gate = |clue: &Clue| &weights.gates[clue.family as usize];
        let weighings: Vec<_> = self.clues.iter().map(|clue| gate(clue).weigh(clue, regions)).collect();
        let pulls = weighings.iter().map(|weighing| &weighing.pull).chain(self.settled);
        let Belief { by_region: mut errors, mut by_country, .. } =
            Belief::new(regions, self.area_scores, pulls);
        let country = usize::from(self.truth.country);
        match self.truth.region {
            NONE => errors[regions.countries[country].regions.clone()]
                .iter_mut()
                .for_each(|error| *error -= *error / by_country[country]),
            region => errors[usize::from(region)] -= 1.0,
        }
        by_country[country] -= 1.0;

        let own_places = self.own_place_slopes(&weighings, regions, gazetteer);
        for ((clue, weighing), own_place) in self.clues.iter().zip(&weighings).zip(own_places) {
            let (target, mut by_scale) = (clue.target, [0.0; SCALES]);
            by_scale[0] = by_country[usize::from(target.country)];
            if let Some(zone) = regions.admin1s.get(usize::from(target.admin1)) {
                by_scale[2] = errors[zone.regions.clone()].iter().sum();
            }
            if target.region != NONE {
                by_scale[4] = errors[usize::from(target.region)];
                for other in &regions.surroundings(target.region).neighbours {
                    by_scale[1] += other.wide * errors[usize::from(other.region)];
                    by_scale[3] += other.close * errors[usize::from(other.region)];
                }
            }
            let slopes = output_slopes(clue, weighing, by_scale, own_place);
            pass_back(gate(clue), &mut gradient.gates[clue.family as usize], clue, weighing, slopes);
        }
        errors
    }

    /// The slope, by each clue's log-odds, of the loss of the true place within the true region.
    fn own_place_slopes(&self, weighings: &[Weighing], regions: &Regions, gazetteer: &Gazetteer) -> Vec<f32> {
        let Some(home) = self.truth.place.map(|id| (id, &gazetteer[id])) else {
            return vec![0.0; weighings.len()];
        };
        let odds = |weighing: &Weighing| {
            let Pull { target, own_place, .. } = weighing.pull;
            let is_named = target.region == self.truth.region && target.place.is_some();
            let is_right = [Some(home.0), home.1.admin2(), home.1.admin1()].contains(&target.place);
            (f32::from(is_named) * own_place, f32::from(is_named && is_right) * own_place)
        };
        let usual = usual_share(home.1, regions.record(self.truth.region)).max(1e-3);
        let (all, right) =
            weighings.iter().map(odds).fold((1.0, usual), |sums, odds| (sums.0 + odds.0, sums.1 + odds.1));
        weighings.iter().map(odds).map(|odds| OWN_PLACE_WEIGHT * (odds.0 / all - odds.1 / right)).collect()
    }
}

/// From the slopes by each scale's boost to those by the gate's outputs.
fn output_slopes(
    clue: &Clue,
    weighing: &Weighing,
    by_scale: [f32; SCALES],
    own_place: f32,
) -> [f32; OUTPUTS] {
    let (mut slopes, mut narrower, mut onward) = ([0.0; OUTPUTS], 0.0, 0.0);
    for scale in (0..SCALES).rev() {
        onward += (by_scale[scale] - narrower) / weighing.totals[scale];
        narrower = by_scale[scale];
        slopes[scale] = onward * weighing.ratios[scale] * weighing.trust * clue.strength;
        slopes[TRUST] += by_scale[scale] * weighing.pull.boosts[scale] * (1.0 - weighing.trust);
    }
    slopes[OWN_PLACE] = own_place;
    slopes
}

fn pass_back(gate: &Gate, gradient: &mut Gate, clue: &Clue, weighing: &Weighing, slopes: [f32; OUTPUTS]) {
    add_scaled(&mut gradient.output_bias, 1.0, &slopes);
    let mut hidden = [0.0; HIDDEN];
    for (at, &value) in weighing.hidden.iter().enumerate().filter(|&(_, &value)| value > 0.0) {
        add_scaled(&mut gradient.output[at], value, &slopes);
        hidden[at] = gate.output[at].iter().zip(slopes).map(|(weight, slope)| weight * slope).sum();
    }
    add_scaled(&mut gradient.hidden_bias, 1.0, &hidden);
    for (row, &feature) in
        gradient.input.iter_mut().zip(&clue.features).filter(|&(_, &feature)| feature != 0.0)
    {
        add_scaled(row, feature, &hidden);
    }
}
