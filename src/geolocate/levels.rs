//! Turns a belief over regions into the probabilities of countries, admin1s, counties and cities.

use smallvec::SmallVec;

use super::Shares;
use super::assess::Weighed;
use super::belief::Belief;
use super::gate::Pull;
use super::geotags::Geotags;
use super::regions::{Record, Regions};
use crate::gazetteer::{Gazetteer, Place, PlaceId};
use crate::link::Reading;

/// Less probable regions count towards their country alone.
const LEAST_REGION: f32 = 1e-3;
const LEAST_COUNTRY: f32 = 2e-4;
/// Below these odds, a name is not taken to mean its very place.
const LEAST_OWN_PLACE: f32 = 0.05;

/// The share of a region's users who are in one of its places, when nothing names that place.
pub(super) fn usual_share(place: &Place, region: &Record) -> f32 {
    if place.geonames_id == region.seat {
        return region.seat_share;
    }
    (1.0 - region.seat_share) * (place.population.max(300) as f32 / region.population).min(1.0)
}

/// The places in a region that clues name, each with the odds that the user is in that very place.
pub(super) fn named_in(region: u16, pulls: &[Weighed]) -> Vec<Reading> {
    let there = pulls.iter().filter(|weighed| weighed.pull.target.region == region);
    let mut named = there.filter_map(|weighed| named_by(&weighed.pull)).collect();
    merge(&mut named);
    named
}

fn named_by(pull: &Pull) -> Option<Reading> {
    let place = pull.target.place.filter(|_| pull.own_place >= LEAST_OWN_PLACE)?;
    Some(Reading { place, probability: pull.own_place })
}

/// A county or city is listed only where something names it, so nobody is pushed down to one.
pub(super) fn shares(
    belief: &Belief,
    pulls: &[Weighed],
    geotags: Option<&Geotags>,
    regions: &Regions,
    gazetteer: &Gazetteer,
) -> Shares {
    let mut shares = Shares { admin1: Vec::with_capacity(64), ..Shares::default() };
    let kept = 1.0 - geotags.map_or(0.0, Geotags::weight);
    for (zone, &probability) in regions.countries.iter().zip(&belief.by_country) {
        if probability >= LEAST_COUNTRY {
            add(&mut shares.country, zone.place, kept * probability);
        }
    }
    let naming: SmallVec<[u16; 32]> =
        pulls.iter().filter(|it| named_by(&it.pull).is_some()).map(|it| it.pull.target.region).collect();
    for (region, probability) in belief.above(LEAST_REGION) {
        let named = if naming.contains(&region) { named_in(region, pulls) } else { Vec::new() };
        let record = regions.record(region);
        let unit = kept * probability / (1.0 + named.iter().map(|reading| reading.probability).sum::<f32>());
        let mut unnamed = unit;
        for Reading { place: id, probability: odds } in named {
            let place = &gazetteer[id];
            let usual = (unit * usual_share(place, record)).min(unnamed);
            let probability = unit * odds + usual;
            unnamed -= usual;
            add(&mut shares.city, place.city(), probability);
            add(&mut shares.admin1, place.admin1(), probability);
            for (county, share) in gazetteer.counties_of(id) {
                add(&mut shares.admin2, Some(county), probability * share);
            }
        }
        let mut own = unnamed;
        for &(geonames_id, share) in &record.other_admin1s {
            add(&mut shares.admin1, gazetteer.by_geonames_id(geonames_id), unnamed * share);
            own -= unnamed * share;
        }
        if let Some(zone) = regions.admin1s.get(usize::from(regions.cell(region).admin1)) {
            add(&mut shares.admin1, zone.place, own);
        }
    }
    for stay in geotags.iter().flat_map(|geotags| &geotags.stays) {
        add(&mut shares.country, stay.located.country, stay.probability);
        add(&mut shares.admin1, stay.located.admin1, stay.probability);
        add(&mut shares.admin2, stay.located.admin2, stay.probability);
        add(&mut shares.city, stay.located.city, stay.probability);
    }
    for level in [&mut shares.country, &mut shares.admin1, &mut shares.admin2, &mut shares.city] {
        merge(level);
    }
    shares
}

fn add(level: &mut Vec<Reading>, place: Option<PlaceId>, probability: f32) {
    match (level.last_mut(), place) {
        // An admin1's regions come one after another.
        (Some(last), Some(place)) if last.place == place => last.probability += probability,
        _ => level.extend(place.map(|place| Reading { place, probability })),
    }
}

/// Adds up each place's entries, and puts the likeliest first.
fn merge(level: &mut Vec<Reading>) {
    level.sort_by_key(|reading| reading.place);
    level.dedup_by(|next, kept| {
        let is_same = next.place == kept.place;
        kept.probability += if is_same { next.probability } else { 0.0 };
        is_same
    });
    level.sort_by(|a, b| b.probability.total_cmp(&a.probability));
}
