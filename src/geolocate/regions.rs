//! The regions that a model chooses among, and the larger zones that they make up.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU16, Ordering};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::gazetteer::{Gazetteer, Kind, PlaceId};
use crate::geo::{EARTH_RADIUS_KM, NEAR_KM, Point, PointIndex, Unit};
use crate::memory::prefetch;

/// The index of no region or zone.
pub(super) const NONE: u16 = u16::MAX;
pub(super) const MOST_REGIONS: usize = 60_000;
const NOT_YET_SOUGHT: u16 = NONE - 1;
const CLOSE_KM: f32 = 55.0;
const WIDE_KM: f32 = 230.0;

/// A region as it is stored, with places by GeoNames id.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    /// The city that it is named after.
    pub seat: u32,
    pub name: String,
    pub point: Point,
    pub country: u32,
    pub admin1: Option<u32>,
    /// The group of regions that the network scores as one.
    pub area: u16,
    /// How far its people are from the seat, on average.
    pub spread_km: f32,
    pub prior: f32,
    pub population: f32,
    /// The share of its users who are in the seat itself.
    pub seat_share: f32,
    /// The shares of its people in admin1s that are too small for a region of their own.
    pub other_admin1s: Vec<(u32, f32)>,
}

/// What scoring reads of every region.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub unit: Unit,
    pub spread_km: f32,
    pub admin1: u16,
    pub country: u16,
}

impl Cell {
    /// The straight line through the Earth, which is the distance over it wherever that matters.
    pub fn km_to(&self, point: Unit) -> f32 {
        self.unit.chord_squared(point).sqrt() * EARTH_RADIUS_KM
    }

    /// The share of its people who are within 161 km of a point this far from its seat.
    pub fn share_near(&self, km: f32) -> f32 {
        (0.5 + (NEAR_KM - km) / (3.0 * self.spread_km + 20.0)).clamp(0.0, 1.0)
    }
}

/// A country or admin1 that has regions.
pub(super) struct Zone {
    /// `None` if the gazetteer in use lacks it.
    pub place: Option<PlaceId>,
    pub prior: f32,
    /// From its first region to its last. They are listed together.
    pub regions: std::ops::Range<usize>,
}

pub(super) struct Area {
    pub country: u16,
    pub prior: f32,
}

pub(super) struct Neighbour {
    pub region: u16,
    /// How far it counts as close by, and as in the wider surroundings: from 1 down to 0.
    pub close: f32,
    pub wide: f32,
    /// The share of its people within 161 km.
    pub near: f32,
}

pub(super) struct Surroundings {
    pub neighbours: Vec<Neighbour>,
    pub close_prior: f32,
    pub wide_prior: f32,
    pub near_prior: f32,
}

/// Where a clue points. Levels finer than its place are [`NONE`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Target {
    pub place: Option<PlaceId>,
    pub region: u16,
    pub admin1: u16,
    pub country: u16,
}

pub(super) struct Regions {
    pub records: Vec<Record>,
    pub cells: Vec<Cell>,
    /// By region, apart from the cells since every belief reads them in full.
    pub log_priors: Vec<f32>,
    pub area_of: Vec<u16>,
    pub areas: Vec<Area>,
    pub admin1s: Vec<Zone>,
    pub countries: Vec<Zone>,
    /// The numbers of the countries and admin1s.
    zones: FxHashMap<PlaceId, u16>,
    index: PointIndex<u16>,
    surroundings: Vec<OnceLock<Surroundings>>,
    /// By `PlaceId`, filled as places are asked for.
    region_of: Vec<AtomicU16>,
}

impl Regions {
    pub fn new(records: Vec<Record>, gazetteer: &Gazetteer) -> Self {
        let (mut zones, mut admin1s, mut countries) =
            (FxHashMap::<u32, u16>::default(), Vec::new(), Vec::new());
        let mut join = |list: &mut Vec<Zone>, geonames_id: u32, prior: f32, at: usize| {
            let zone = *zones.entry(geonames_id).or_insert_with(|| {
                list.push(Zone { place: gazetteer.by_geonames_id(geonames_id), prior: 0.0, regions: at..at });
                list.len() as u16 - 1
            });
            list[usize::from(zone)].prior += prior;
            list[usize::from(zone)].regions.end = at + 1;
            zone
        };
        let mut areas = Vec::new();
        let cell = |(at, record): (usize, &Record)| {
            let country = join(&mut countries, record.country, record.prior, at);
            let area = usize::from(record.area);
            areas.resize_with(areas.len().max(area + 1), || Area { country, prior: 0.0 });
            areas[area] = Area { country, prior: areas[area].prior + record.prior };
            Cell {
                unit: record.point.unit(),
                spread_km: record.spread_km,
                admin1: record.admin1.map_or(NONE, |id| join(&mut admin1s, id, record.prior, at)),
                country,
            }
        };
        Self {
            cells: records.iter().enumerate().map(cell).collect(),
            log_priors: records.iter().map(|record| record.prior.ln()).collect(),
            area_of: records.iter().map(|record| record.area).collect(),
            areas,
            admin1s,
            countries,
            zones: zones
                .into_iter()
                .filter_map(|(id, zone)| Some((gazetteer.by_geonames_id(id)?, zone)))
                .collect(),
            index: PointIndex::new(records.iter().zip(0..).map(|(record, at)| (record.point, at))),
            surroundings: records.iter().map(|_| OnceLock::new()).collect(),
            region_of: gazetteer.places().map(|_| AtomicU16::new(NOT_YET_SOUGHT)).collect(),
            records,
        }
    }

    pub fn cell(&self, region: u16) -> &Cell {
        &self.cells[usize::from(region)]
    }

    pub fn area(&self, region: u16) -> usize {
        self.area_of[usize::from(region)].into()
    }

    pub fn record(&self, region: u16) -> &Record {
        &self.records[usize::from(region)]
    }

    pub fn by_distance(&self, point: Point) -> impl Iterator<Item = u16> + '_ {
        self.index.by_distance(point).map(|(region, _)| region)
    }

    /// The target for a user who is known to be at a point. `None` outside the covered countries.
    pub fn target_at(&self, point: Point, gazetteer: &Gazetteer) -> Option<Target> {
        self.target(gazetteer.city_around(point).or_else(|| gazetteer.nearest_major_city(point))?, gazetteer)
    }

    pub fn country_zone(&self, country: PlaceId) -> Option<u16> {
        self.zones.get(&country).copied()
    }

    pub fn region_target(&self, region: u16) -> Target {
        let cell = self.cell(region);
        Target { place: None, region, admin1: cell.admin1, country: cell.country }
    }

    /// Starts to fetch what [`Regions::target`] will read.
    pub fn prefetch(&self, id: PlaceId, gazetteer: &Gazetteer) {
        gazetteer.prefetch(id);
        prefetch(&self.region_of[id.index()]);
    }

    /// `None` for a place in no country that the model covers.
    pub fn target(&self, id: PlaceId, gazetteer: &Gazetteer) -> Option<Target> {
        let zone = |id: Option<PlaceId>| self.zones.get(&id?).copied();
        let place = &gazetteer[id];
        let (country, admin1) = (zone(place.country())?, zone(place.admin1()).unwrap_or(NONE));
        let is_zone = place.kind() == Kind::Country || (place.kind() == Kind::Admin1 && admin1 != NONE);
        let mut region = if is_zone { NONE } else { self.region_of[id.index()].load(Ordering::Relaxed) };
        if region == NOT_YET_SOUGHT {
            region = self.seek(place.point, admin1, country);
            self.region_of[id.index()].store(region, Ordering::Relaxed);
        }
        Some(Target { place: Some(place.city().unwrap_or(id)), region, admin1, country })
    }

    /// The nearest region in the same admin1 or, where that has none, in the same country.
    fn seek(&self, point: Point, admin1: u16, country: u16) -> u16 {
        let fits = |cell: &Cell| cell.country == country && (admin1 == NONE || cell.admin1 == admin1);
        self.by_distance(point).find(|&at| fits(self.cell(at))).unwrap_or(NONE)
    }

    pub fn surroundings(&self, region: u16) -> &Surroundings {
        self.surroundings[usize::from(region)].get_or_init(|| {
            let neighbour = |(region, km)| {
                let (wide, close) = fadings(km);
                Neighbour { region, close, wide, near: self.cell(region).share_near(km) }
            };
            let by_distance = self.index.by_distance(self.record(region).point);
            let neighbours: Vec<_> =
                by_distance.take_while(|&(_, km)| km < 2.0 * WIDE_KM).map(neighbour).collect();
            let prior = |share: fn(&Neighbour) -> f32| {
                neighbours.iter().map(|other| share(other) * self.record(other.region).prior).sum()
            };
            Surroundings {
                close_prior: prior(|other| other.close),
                wide_prior: prior(|other| other.wide),
                near_prior: prior(|other| other.near),
                neighbours,
            }
        })
    }

    /// The log of the prior of being at a target, at its finest level.
    pub fn log_prior(&self, target: Target) -> f32 {
        match target {
            Target { region: NONE, admin1: NONE, country, .. } => {
                self.countries[usize::from(country)].prior.ln()
            }
            Target { region: NONE, admin1, .. } => self.admin1s[usize::from(admin1)].prior.ln(),
            Target { region, .. } => self.log_priors[usize::from(region)],
        }
    }
}

/// How far a distance counts as in the wider surroundings, and as close by.
pub(super) fn fadings(km: f32) -> (f32, f32) {
    let fading = |reach: f32| (2.0 - km / reach).clamp(0.0, 1.5) / 1.5;
    (fading(WIDE_KM), fading(CLOSE_KM))
}
