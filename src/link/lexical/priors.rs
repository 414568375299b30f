//! What is likely before a string is read: how well known each place is, and where in an area people are.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::gazetteer::{Gazetteer, Kind, Place, PlaceId};
use crate::memory::prefetch;

const METROPOLIS: u32 = 1_000_000;

/// What training found, by codes and GeoNames ids so that it fits any gazetteer.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Audience {
    /// Each country's share of social-media users.
    pub shares: BTreeMap<String, f32>,
    /// For an area with training users, the city that is nearest to most of them.
    pub hubs: BTreeMap<u32, u32>,
}

#[derive(Clone, Copy)]
struct Prior {
    size: u8,
    reach: i8,
    kind: Kind,
    /// [`sieve_number`] of its country, admin1 and admin2.
    holders: [u8; 3],
}

/// Areas with different numbers differ, which is known without a trip to the much larger gazetteer.
pub fn sieve_number(area: PlaceId) -> u8 {
    (area.0 % 128) as u8
}

pub struct Priors {
    by_place: Vec<Prior>,
    /// The best guess at a city in each area.
    hubs: Vec<PlaceId>,
    /// The divisions that are mostly one city, such as Tokyo and Bangkok, with that city.
    metropolises: FxHashMap<PlaceId, PlaceId>,
}

impl Priors {
    pub fn new(gazetteer: &Gazetteer, audience: &Audience) -> Self {
        let count = gazetteer.places().len();
        let mut townspeople = vec![0u32; count];
        let mut hubs: Vec<PlaceId> = gazetteer.places().map(|(id, _)| id).collect();
        let mut hub_people = vec![0; count];
        for (id, city) in gazetteer.places().filter(|(_, place)| place.kind() == Kind::City) {
            for area in
                [city.country(), city.admin1(), city.admin2()].into_iter().flatten().map(PlaceId::index)
            {
                townspeople[area] = townspeople[area].saturating_add(city.population);
                if city.population >= hub_people[area] {
                    (hubs[area], hub_people[area]) = (id, city.population);
                }
            }
        }
        let is_metropolis = |(id, area): &(PlaceId, &Place)| {
            let people = hub_people[id.index()];
            area.kind() == Kind::Admin1
                && people >= METROPOLIS
                && people > area.population / 2
                && area.population > 0
        };
        let metropolises =
            gazetteer.places().filter(is_metropolis).map(|(id, _)| (id, hubs[id.index()])).collect();
        for (&area, &city) in &audience.hubs {
            if let (Some(area), Some(city)) = (gazetteer.by_geonames_id(area), gazetteer.by_geonames_id(city))
            {
                hubs[area.index()] = city;
            }
        }
        let mut by_place = vec![Prior { size: 0, reach: 0, kind: Kind::City, holders: [0; 3] }; count];
        for (code, share) in &audience.shares {
            if let Some(country) = gazetteer.country_by_code(code) {
                let share_of_people = (gazetteer[country].population as f32).max(1e6) / 7e9;
                by_place[country.index()].reach = ((share / share_of_people).ln() * 10.0) as i8;
            }
        }
        for (id, place) in gazetteer.places() {
            let people = place.population.max(townspeople[id.index()]).max(unknown_population(place));
            let reach = place.country().map_or(0, |country| by_place[country.index()].reach);
            by_place[id.index()] = Prior {
                size: ((people as f32).ln() * 10.0) as u8,
                reach,
                kind: place.kind(),
                holders: [place.country(), place.admin1(), place.admin2()]
                    .map(|area| area.map_or(0, sieve_number)),
            };
        }
        Self { by_place, hubs, metropolises }
    }

    #[inline(always)]
    pub fn prefetch(&self, place: PlaceId) {
        prefetch(&self.by_place[place.index()]);
    }

    pub fn kind(&self, place: PlaceId) -> Kind {
        self.by_place[place.index()].kind
    }

    /// `sieve` has the bit of each area's [`sieve_number`] set.
    pub fn may_lie_in(&self, place: PlaceId, sieve: u128) -> bool {
        self.by_place[place.index()].holders.iter().any(|&number| sieve >> (number % 128) & 1 != 0)
    }

    /// The natural logarithm of the population.
    pub fn size(&self, place: PlaceId) -> f32 {
        f32::from(self.by_place[place.index()].size) / 10.0
    }

    /// The logarithm of how much likelier than the world's average the country's people are to post.
    pub fn reach(&self, place: PlaceId) -> f32 {
        f32::from(self.by_place[place.index()].reach) / 10.0
    }

    /// The logarithm of how many users a place has, give or take a constant.
    pub fn fame(&self, place: PlaceId) -> f32 {
        self.size(place) + 0.5 * self.reach(place)
    }

    /// The city that an admin2 is a ward of.
    pub fn city_of_ward(&self, gazetteer: &Gazetteer, ward: &Place) -> Option<PlaceId> {
        let city = *self.metropolises.get(&ward.admin1().filter(|_| ward.kind() == Kind::Admin2)?)?;
        (ward.point.km_to(gazetteer[city].point) <= 1.5 * gazetteer[city].reach_km()).then_some(city)
    }

    /// The city to guess for someone known only to be in `place`.
    pub fn hub(&self, gazetteer: &Gazetteer, place: PlaceId) -> Option<PlaceId> {
        let area = &gazetteer[place];
        gazetteer[self.hubs[place.index()]].city().or_else(|| {
            let near = gazetteer.nearest_major_city(area.point).filter(|&city| {
                let agrees = |own: Option<PlaceId>, other| own.is_none() || own == other;
                agrees(area.country(), gazetteer[city].country())
                    && agrees(area.admin1(), gazetteer[city].admin1())
            });
            let holders =
                [area.admin1(), area.country()].into_iter().flatten().map(|area| self.hubs[area.index()]);
            near.into_iter().chain(holders).find_map(|city| gazetteer[city].city())
        })
    }
}

fn unknown_population(place: &Place) -> u32 {
    match place.kind() {
        _ if place.population > 0 => 0,
        Kind::City | Kind::District => 500,
        _ => 10_000,
    }
}
