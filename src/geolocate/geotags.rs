//! Where a user's own geotags put them.

use rustc_hash::FxHashSet;

use crate::gazetteer::{Gazetteer, Located};
use crate::geo::Point;
use crate::posts::Post;

/// Geotags this close to each other are in one place.
const SAME_PLACE_KM: f32 = 50.0;
/// More are sampled evenly.
const MOST_GEOTAGS: usize = 100;
/// The odds that a lone geotag was sent from far from home. An assumption: labels are geotags too, so
/// there is nothing to learn it from.
const AWAY_ODDS: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Stay {
    pub located: Located,
    /// Its city's point, never the geotag's own.
    pub point: Point,
    pub probability: f32,
}

pub(super) struct Geotags {
    /// The home comes first. What they leave of 1 is for the other sources to place.
    pub stays: Vec<Stay>,
    pub count: usize,
}

impl Geotags {
    /// `None` without a geotag on land.
    pub fn of(posts: &[Post], gazetteer: &Gazetteer) -> Option<Self> {
        let points = points(posts);
        let home = densest(&points)?;
        let mut stays: Vec<(Stay, f32)> = Vec::new();
        for &point in &points {
            let located = gazetteer.locate(point);
            let city =
                located.country.and_then(|_| located.city.or_else(|| gazetteer.nearest_major_city(point)));
            let Some(city) = city else { continue };
            let at_home = f32::from(point.km_to(home) <= SAME_PLACE_KM);
            match stays.iter_mut().find(|(stay, _)| stay.located == located) {
                Some((stay, visits)) => {
                    (stay.probability, *visits) = (stay.probability + 1.0, *visits + at_home)
                }
                None => {
                    stays.push((Stay { located, point: gazetteer[city].point, probability: 1.0 }, at_home))
                }
            }
        }
        let count: f32 = stays.iter().map(|(stay, _)| stay.probability).sum();
        stays.sort_by(|a, b| b.1.total_cmp(&a.1));
        let weighed =
            |(stay, _): (Stay, f32)| Stay { probability: stay.probability / (count + AWAY_ODDS), ..stay };
        (count > 0.0).then(|| Self { stays: stays.into_iter().map(weighed).collect(), count: count as usize })
    }

    pub fn home(&self) -> &Stay {
        &self.stays[0]
    }

    pub fn weight(&self) -> f32 {
        self.stays.iter().map(|stay| stay.probability).sum()
    }
}

/// The geotag that has most others around it, which is what labels a user in training.
pub fn home_of(posts: &[Post]) -> Option<Point> {
    densest(&points(posts))
}

/// A post that is repeated from the same spot counts once.
fn points(posts: &[Post]) -> Vec<Point> {
    let mut seen = FxHashSet::default();
    let tagged = posts.iter().filter_map(|post| Some((post.text.as_str(), post.geotag?)));
    let distinct: Vec<_> =
        tagged.filter(|(text, at)| seen.insert((*text, at.lat.to_bits(), at.lon.to_bits()))).collect();
    distinct.iter().step_by(distinct.len().div_ceil(MOST_GEOTAGS).max(1)).map(|&(_, point)| point).collect()
}

fn densest(points: &[Point]) -> Option<Point> {
    let units: Vec<_> = points.iter().map(|point| point.unit()).collect();
    let company = |at: usize| units.iter().filter(|other| other.km_to(units[at]) <= SAME_PLACE_KM).count();
    (0..points.len()).min_by_key(|&at| std::cmp::Reverse(company(at))).map(|at| points[at])
}
