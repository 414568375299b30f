//! Settlements by band of latitude, and within a band by longitude. Those around a point are then a few
//! runs of memory, where a tree would be a hundred trips to it.

use super::PlaceId;
use crate::geo::{EARTH_RADIUS_KM, Point, Unit, chord_of_km};

const BANDS_A_DEGREE: f32 = 4.0;
/// Covers rounding.
const MARGIN_DEGREES: f32 = 0.01;

#[derive(Clone)]
struct Item {
    lon: f32,
    unit: Unit,
    place: PlaceId,
}

pub(super) struct Bands(Vec<Vec<Item>>);

fn band(lat: f32) -> usize {
    ((lat.clamp(-90.0, 90.0) + 90.0) * BANDS_A_DEGREE) as usize
}

impl Bands {
    pub fn new(places: impl Iterator<Item = (Point, PlaceId)>) -> Self {
        let mut bands = vec![Vec::new(); band(90.0) + 1];
        for (point, place) in places {
            bands[band(point.lat)].push(Item { lon: point.lon, unit: point.unit(), place });
        }
        for band in &mut bands {
            band.sort_by(|a, b| a.lon.total_cmp(&b.lon));
            band.shrink_to_fit();
        }
        Self(bands)
    }

    /// The places within some kilometres, in no order, each with the square of its chord from the point.
    pub fn within(&self, point: Point, km: f32) -> Vec<(PlaceId, f32)> {
        let (centre, most) = (point.unit(), chord_of_km(km));
        let degrees = (km / EARTH_RADIUS_KM).to_degrees() + MARGIN_DEGREES;
        // Beside a pole this is every longitude, which the first range holds.
        let across = degrees / (point.lat.abs() + degrees).min(89.99).to_radians().cos();
        let (west, east) = (point.lon - across, point.lon + across);
        let wrapped = [(west + 360.0).max(east)..f32::MAX, f32::MIN..(east - 360.0).min(west)];
        let ranges = [west..east]
            .into_iter()
            .chain(wrapped)
            .filter(|range| range.start <= 180.0 && range.end > -180.0);
        let mut found = Vec::with_capacity(256);
        for range in ranges {
            for band in &self.0[band(point.lat - degrees)..=band(point.lat + degrees)] {
                let from = &band[band.partition_point(|item| item.lon < range.start)..];
                let items = from.iter().take_while(|item| item.lon < range.end);
                let chords = items.map(|item| (item.place, centre.chord_squared(item.unit)));
                found.extend(chords.filter(|&(_, chord)| chord <= most));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_scan_does_at_the_poles_and_the_date_line_too() {
        let mut random = fastrand::Rng::with_seed(1);
        for (lat, lon, spread) in
            [(48.0, 2.0, 4.0), (-17.0, 180.0, 4.0), (65.0, -180.0, 9.0), (88.0, 0.0, 360.0)]
        {
            let mut point = || {
                let lon: f32 = lon + spread * (random.f32() - 0.5);
                Point { lat: lat + 4.0 * (random.f32() - 0.5), lon: (lon + 540.0) % 360.0 - 180.0 }
            };
            let places: Vec<_> = (0..500).map(|at| (point(), PlaceId(at))).collect();
            let bands = Bands::new(places.iter().copied());
            for (centre, km) in [50.0, 300.0].repeat(20).into_iter().map(|km| (point(), km)) {
                let mut found: Vec<_> =
                    bands.within(centre, km).into_iter().map(|(place, _)| place).collect();
                found.sort();
                let is_near = |at: Point| centre.unit().chord_squared(at.unit()) <= chord_of_km(km);
                assert!(places.iter().filter(|place| is_near(place.0)).map(|place| place.1).eq(found));
            }
        }
    }
}
