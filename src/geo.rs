//! Points on the Earth and the distances between them.

use rstar::{RTree, primitives::GeomWithData};
use serde::{Deserialize, Serialize};

pub const EARTH_RADIUS_KM: f32 = 6371.009;
/// The radius within which the literature counts an answer as right: 100 miles.
pub const NEAR_KM: f32 = 161.0;

#[repr(C)]
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable,
)]
pub struct Point {
    pub lat: f32,
    pub lon: f32,
}

impl Point {
    /// `None` unless the degrees lie on the globe.
    pub fn checked(lat: f64, lon: f64) -> Option<Self> {
        (lat.abs() <= 90.0 && lon.abs() <= 180.0).then_some(Self { lat: lat as f32, lon: lon as f32 })
    }

    /// Great-circle distance.
    pub fn km_to(self, other: Self) -> f32 {
        self.unit().km_to(other.unit())
    }

    pub fn unit(self) -> Unit {
        let (sin_lat, cos_lat) = self.lat.to_radians().sin_cos();
        let (sin_lon, cos_lon) = self.lon.to_radians().sin_cos();
        Unit([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])
    }
}

/// A point as a unit vector, in which nearness costs no trigonometry and the date line is no edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit(pub [f32; 3]);

impl Unit {
    pub fn km_to(self, other: Self) -> f32 {
        km_of_chord(self.chord_squared(other))
    }

    /// Rises with distance, so it serves for comparisons.
    pub fn chord_squared(self, other: Self) -> f32 {
        (0..3).map(|axis| (self.0[axis] - other.0[axis]).powi(2)).sum()
    }

    /// The point in this direction, whatever the vector's length.
    pub fn point(self) -> Point {
        let [x, y, z] = self.0;
        Point { lat: z.atan2(x.hypot(y)).to_degrees(), lon: y.atan2(x).to_degrees() }
    }
}

/// The great-circle distance for a [`Unit::chord_squared`].
pub fn km_of_chord(squared: f32) -> f32 {
    2.0 * EARTH_RADIUS_KM * (squared.sqrt() / 2.0).min(1.0).asin()
}

/// The reverse.
pub fn chord_of_km(km: f32) -> f32 {
    (2.0 * (km / EARTH_RADIUS_KM / 2.0).sin()).powi(2)
}

/// The weighted centre of some points, or `None` without any.
pub fn centre(points: impl IntoIterator<Item = (Point, f32)>) -> Option<Point> {
    let mut sum = [0.0; 3];
    for (point, weight) in points {
        for (total, axis) in sum.iter_mut().zip(point.unit().0) {
            *total += axis * weight;
        }
    }
    (sum != [0.0; 3]).then(|| Unit(sum).point())
}

/// Items that can be searched by distance.
pub struct PointIndex<T>(RTree<GeomWithData<[f32; 3], T>>);

impl<T: Copy> PointIndex<T> {
    pub fn new(items: impl IntoIterator<Item = (Point, T)>) -> Self {
        let items = items.into_iter().map(|(point, item)| GeomWithData::new(point.unit().0, item));
        Self(RTree::bulk_load(items.collect()))
    }

    /// Every item with its distance in kilometres, nearest first.
    pub fn by_distance(&self, from: Point) -> impl Iterator<Item = (T, f32)> + '_ {
        let from = from.unit();
        self.0.nearest_neighbor_iter(from.0).map(move |found| (found.data, from.km_to(Unit(*found.geom()))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn london_is_344_km_from_paris() {
        let km = Point { lat: 51.5074, lon: -0.1278 }.km_to(Point { lat: 48.8566, lon: 2.3522 });
        assert!((km - 343.6).abs() < 0.5, "{km}");
    }

    #[test]
    fn the_date_line_is_no_edge() {
        let at = |lon| Point { lat: 0.0, lon };
        let index = PointIndex::new([(at(-179.5), "across"), (at(175.0), "same side")]);
        assert_eq!(index.by_distance(at(179.5)).next().unwrap().0, "across");
        assert!(centre([(at(179.0), 1.0), (at(-179.0), 1.0)]).unwrap().lon.abs() > 179.9);
    }

    #[test]
    fn points_off_the_globe_are_refused() {
        assert_eq!(Point::checked(91.0, 0.0), None);
        assert_eq!(Point::checked(0.0, f64::NAN), None);
    }
}
