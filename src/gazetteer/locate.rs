//! What lies at or near a point.

use super::bands::Bands;
use super::{Gazetteer, Place, PlaceId};
use crate::geo::{Point, PointIndex, chord_of_km, km_of_chord};

/// Beyond this from every settlement, a point is in no city.
const WILDERNESS_KM: f32 = 50.0;
/// Beyond this, the nearest settlement no longer says which state or country a point is in.
const OPEN_SEA_KM: f32 = 300.0;

/// The place at each level that holds a point, or that an answer gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Located {
    pub country: Option<PlaceId>,
    pub admin1: Option<PlaceId>,
    pub admin2: Option<PlaceId>,
    pub city: Option<PlaceId>,
}

impl Gazetteer {
    /// The nearest settlement of 15,000 or more: a geotag's true place when linking is scored.
    pub fn nearest_major_city(&self, point: Point) -> Option<PlaceId> {
        let index = self.major_cities.get_or_init(|| PointIndex::new(self.points(Place::is_major)));
        index.by_distance(point).next().map(|(id, _)| id)
    }

    /// Settlements of any size with their distances in kilometres, nearest first.
    pub fn settlements_near(&self, point: Point) -> impl Iterator<Item = (PlaceId, f32)> + '_ {
        let index = self
            .settlements
            .get_or_init(|| PointIndex::new(self.points(|place| place.kind().is_settlement())));
        index.by_distance(point)
    }

    /// The city that a point lies in or beside, never one of its districts. `None` far from any.
    pub fn city_around(&self, point: Point) -> Option<PlaceId> {
        self.locate(point).city
    }

    /// In the US the county's outline decides. Elsewhere the settlements around the point do.
    pub fn locate(&self, point: Point) -> Located {
        let bands = self.bands.get_or_init(|| Bands::new(self.points(|place| place.kind().is_settlement())));
        let around = bands.within(point, WILDERNESS_KM);
        let nearest =
            nearest_of(around.iter()).or_else(|| nearest_of(bands.within(point, OPEN_SEA_KM).iter()));
        let county = self.outlines.county_at(point).or_else(|| {
            // Outlines are simplified and stop at the shore, so piers and beaches fall outside them.
            let country = self[nearest?.0].country;
            self.outlines.county_beside(point).filter(|&county| self[county].country == country)
        });
        let Some(witness) = county.or(nearest.map(|(id, _)| id)) else { return Located::default() };
        let settlement = self.settlement_among(around, &self[witness], county);
        Located {
            country: self[witness].country(),
            admin1: self[witness].admin1(),
            admin2: county.or_else(|| self[settlement?].admin2()),
            city: settlement.and_then(|id| self[id].city()),
        }
    }

    /// The settlement that the point lies deepest in, on the witness's side of any border.
    fn settlement_among(
        &self,
        mut around: Vec<(PlaceId, f32)>,
        witness: &Place,
        county: Option<PlaceId>,
    ) -> Option<PlaceId> {
        let is_this_side = |&&(id, _): &&(PlaceId, f32)| {
            (self[id].country, self[id].admin1) == (witness.country, witness.admin1)
        };
        let nearest = nearest_of(around.iter()).filter(|nearest| is_this_side(&nearest));
        let (_, chord) = nearest.or_else(|| nearest_of(around.iter().filter(is_this_side)))?;
        let furthest = chord_of_km(km_of_chord(chord) + 25.0);
        around.retain(|&(_, chord)| chord <= furthest);
        around.iter().for_each(|&(id, _)| self.prefetch(id));
        let rank = |&(id, chord): &(PlaceId, f32)| {
            let elsewhere = county.is_some_and(|county| self.counties_of(id).all(|(own, _)| own != county));
            (id, elsewhere, (km_of_chord(chord) + 0.5) / self[id].reach_km())
        };
        let ranked = around.iter().filter(is_this_side).map(rank);
        ranked.min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)).then(a.0.cmp(&b.0))).map(|best| best.0)
    }

    fn points(&self, wanted: impl Fn(&Place) -> bool) -> impl Iterator<Item = (Point, PlaceId)> {
        self.places().filter(move |(_, place)| wanted(place)).map(|(id, place)| (place.point, id))
    }
}

fn nearest_of<'a>(chords: impl Iterator<Item = &'a (PlaceId, f32)>) -> Option<(PlaceId, f32)> {
    chords.copied().min_by(|a, b| a.1.total_cmp(&b.1))
}
