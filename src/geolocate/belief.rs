//! The probability of each region, and the points and distances that sum it up.

use super::Estimate;
use super::gate::Pull;
use super::maths::{add_scaled, keep_best, largest, position_of_largest, softmax, sum};
use super::regions::{Cell, NONE, Regions};
use crate::geo::{EARTH_RADIUS_KM, Unit};
use crate::scan::at_least;

/// Regions that are tried as the answer, from the most probable down.
const CANDIDATES: usize = 12;
/// Less probable regions are passed over when a median is sought.
const NEGLIGIBLE: f32 = 1e-4;
/// Beside the probability of being within 161 km: that of being close by, that of the region itself,
/// and the expected distance up to `FAR_KM`.
const CLOSE_WORTH: f32 = 0.3;
const REGION_WORTH: f32 = 0.2;
const COST_A_KM: f32 = 1e-4;
const LEAST_FAR_MASS: f32 = 2e-3;
const FAR_KM: f32 = 4000.0;
const MEDIAN_STEPS: usize = 20;

pub(super) struct Belief<'a> {
    regions: &'a Regions,
    pub by_region: Vec<f32>,
    pub by_country: Vec<f32>,
}

impl<'a> Belief<'a> {
    /// The prior, times what the text says of each area (if there was text), times every pull.
    pub fn new<'p>(
        regions: &'a Regions,
        area_scores: &[f32],
        pulls: impl Iterator<Item = &'p Pull> + Clone,
    ) -> Self {
        let mut by_country = vec![0.0; regions.countries.len()];
        pulls.clone().for_each(|pull| by_country[usize::from(pull.target.country)] += pull.boosts[0]);
        let mut by_area: Vec<f32> =
            regions.areas.iter().map(|area| by_country[usize::from(area.country)]).collect();
        add_scaled(&mut by_area, 1.0, area_scores);
        let by_region = regions.log_priors.iter().zip(&regions.area_of);
        let mut scores: Vec<f32> =
            by_region.map(|(prior, &area)| prior + by_area[usize::from(area)]).collect();
        for Pull { target, boosts, .. } in pulls {
            if let Some(admin1) = regions.admin1s.get(usize::from(target.admin1)) {
                scores[admin1.regions.clone()].iter_mut().for_each(|score| *score += boosts[2]);
            }
            if target.region != NONE {
                scores[usize::from(target.region)] += boosts[4];
                for other in &regions.surroundings(target.region).neighbours {
                    scores[usize::from(other.region)] += other.wide * boosts[1] + other.close * boosts[3];
                }
            }
        }
        softmax(&mut scores);
        for (total, zone) in by_country.iter_mut().zip(&regions.countries) {
            *total = sum(&scores[zone.regions.clone()]);
        }
        Self { regions, by_region: scores, by_country }
    }

    pub fn likeliest_country(&self) -> u16 {
        position_of_largest(&self.by_country) as u16
    }

    /// The regions of at least this probability.
    pub fn above(&self, least: f32) -> impl Iterator<Item = (u16, f32)> + '_ {
        at_least(&self.by_region, least).map(|(region, probability)| (region as u16, probability))
    }

    /// The probabilities of being within 161 km of a region's seat, and close by it.
    pub fn around(&self, region: u16) -> (f32, f32) {
        let neighbours = self.regions.surroundings(region).neighbours.iter();
        neighbours.fold((0.0, 0.0), |(near, close), other| {
            let probability = self.by_region[usize::from(other.region)];
            (near + other.near * probability, close + other.close * probability)
        })
    }

    /// The most probable among some regions, each with its worth as an answer, the worthiest first. Of
    /// two that are as likely to be near, the one that is likelier to be very near is worth more.
    pub fn ranked(&self, among: std::ops::Range<usize>, most: usize) -> Vec<(u16, f32)> {
        let probabilities = &self.by_region[among.clone()];
        let least = largest(probabilities) / (3 * most) as f32;
        let mut found = Vec::with_capacity(64);
        found.extend(
            at_least(probabilities, least).map(|(at, probability)| ((among.start + at) as u16, probability)),
        );
        keep_best(&mut found, most, |&(_, probability)| probability);
        for (region, worth) in &mut found {
            let (near, close) = self.around(*region);
            *worth = near + CLOSE_WORTH * close + REGION_WORTH * *worth;
        }
        keep_best(&mut found, most, |&(_, worth)| worth);
        found
    }

    /// The worthiest region in the likeliest country. Expected distance settles close contests.
    fn likeliest(&self) -> u16 {
        let country = &self.regions.countries[usize::from(self.likeliest_country())];
        let mut found = self.ranked(country.regions.clone(), CANDIDATES);
        let least = found[0].1 - COST_A_KM * FAR_KM / 2.0;
        found.retain(|&(_, worth)| worth >= least);
        if found.len() > 1 {
            let masses = self.masses(LEAST_FAR_MASS);
            for (region, worth) in &mut found {
                *worth -= COST_A_KM * self.expected_km(*region, &masses, FAR_KM);
            }
            keep_best(&mut found, 1, |&(_, worth)| worth);
        }
        found[0].0
    }

    fn masses(&self, least: f32) -> Vec<(&Cell, f32)> {
        let mut masses = Vec::with_capacity(128);
        masses.extend(self.above(least).map(|(region, mass)| (self.regions.cell(region), mass)));
        masses
    }

    fn expected_km(&self, region: u16, masses: &[(&Cell, f32)], most_km: f32) -> f32 {
        let seat = self.regions.cell(region).unit;
        masses.iter().map(|(cell, mass)| mass * cell.km_to(seat).min(most_km)).sum()
    }

    /// The region to answer with.
    pub fn choose(&self, estimate: Estimate) -> u16 {
        match estimate {
            Estimate::Likeliest => self.likeliest(),
            Estimate::Median => self.median(),
        }
    }

    /// Weiszfeld's steps towards the geometric median, and then the best of the seats around it.
    fn median(&self) -> u16 {
        let top = position_of_largest(&self.by_region) as u16;
        let least = NEGLIGIBLE.min(self.by_region[usize::from(top)]);
        let masses = self.masses(least);
        let mut centre = self.regions.cell(top).unit;
        for step in 0..MEDIAN_STEPS {
            let mut sum = [0.0; 3];
            for (cell, mass) in &masses {
                // Distances are blurred at first, or the steps would stick at the start.
                let weight = mass / (cell.km_to(centre) + 2000.0 / (1 << step) as f32 + 5.0);
                add_scaled(&mut sum, weight, &cell.unit.0);
            }
            centre = Unit(sum).point().unit();
        }
        let expected_km = |&region: &u16| self.expected_km(region, &masses, f32::MAX);
        let seats = self.regions.by_distance(centre.point()).take(4).chain([top]);
        seats.min_by(|a, b| expected_km(a).total_cmp(&expected_km(b))).unwrap_or(top)
    }

    /// How the probability is spread over distances from a point.
    pub fn rings(&self, centre: Unit) -> Rings {
        let mut rings = Rings([0.0; Rings::COUNT]);
        for (region, probability) in self.above(1e-6) {
            let cell = self.regions.cell(region);
            let squared =
                cell.unit.chord_squared(centre) * EARTH_RADIUS_KM.powi(2) + 2.0 * cell.spread_km.powi(2);
            rings.0[Rings::at(squared)] += probability;
        }
        rings
    }
}

/// Probability by squared straight-line distance, four rings to each doubling.
pub(super) struct Rings([f32; Self::COUNT]);

impl Rings {
    const COUNT: usize = 88;
    const FIRST: u32 = 64f32.to_bits() >> 21;

    fn at(squared_km: f32) -> usize {
        ((squared_km.to_bits() >> 21).saturating_sub(Self::FIRST) as usize).min(Self::COUNT - 1)
    }

    /// The distance over the Earth to a ring's outer edge.
    fn edge_km(ring: usize) -> f32 {
        let chord = f32::from_bits((Self::FIRST + ring as u32 + 1) << 21).sqrt();
        2.0 * EARTH_RADIUS_KM * (chord / (2.0 * EARTH_RADIUS_KM)).min(1.0).asin()
    }

    /// Makes room for other evidence, by scaling what is there.
    pub fn mix(&mut self, kept: f32, others: impl Iterator<Item = (f32, f32)>) {
        self.0.iter_mut().for_each(|mass| *mass *= kept);
        for (km, mass) in others {
            self.0[Self::at(km * km)] += mass;
        }
    }

    pub fn radius_km(&self, share: f32) -> f32 {
        let mut total = 0.0;
        let ring = self.0.iter().position(|mass| {
            total += mass;
            total >= share
        });
        Self::edge_km(ring.unwrap_or(Self::COUNT - 1))
    }

    /// The least share whose radius reaches this far.
    pub fn share_to_reach(&self, km: f32) -> f32 {
        self.0
            .iter()
            .enumerate()
            .take_while(|&(ring, _)| Self::edge_km(ring) < km)
            .map(|(_, mass)| mass)
            .sum()
    }
}
