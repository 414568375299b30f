//! Placed users, counted by place.

mod files;
mod placement;
mod rows;
mod suppress;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use files::table;
pub use placement::Placement;
pub use rows::{Row, RowKind, TableOptions};

use crate::gazetteer::{Gazetteer, Place, PlaceId};
use crate::geolocate::Source;

/// A user counts under the first of these that their answer rests on.
pub const SOURCES_BY_STRENGTH: [Source; 4] =
    [Source::Geotag, Source::Profile, Source::Mentions, Source::Text];

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Country,
    /// States, provinces and their like
    Admin1,
    /// Counties and their like
    Admin2,
    City,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Country, Self::Admin1, Self::Admin2, Self::City];

    pub fn name(self) -> &'static str {
        ["country", "admin1", "admin2", "city"][self as usize]
    }

    /// The place at this level that holds `place`, or that it is.
    fn holder(self, place: &Place) -> Option<PlaceId> {
        [place.country(), place.admin1(), place.admin2(), place.city()][self as usize]
    }
}

/// The finest place that a row's users are known to be in. `None` for the unplaced.
type Key = Option<PlaceId>;

/// What has been counted in one row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Cell {
    users: u64,
    /// In the order of [`SOURCES_BY_STRENGTH`].
    by_source: [u64; 4],
    disagreeing: u64,
    expected: f64,
    variance: f64,
    /// How many users have any chance of being here. In a merged row, some are in it twice.
    possible: u64,
}

impl Cell {
    fn merge(&mut self, other: &Self) {
        self.users += other.users;
        self.by_source.iter_mut().zip(other.by_source).for_each(|(sum, users)| *sum += users);
        self.disagreeing += other.disagreeing;
        self.expected += other.expected;
        self.variance += other.variance;
        self.possible += other.possible;
    }
}

pub struct Counter<'a> {
    gazetteer: &'a Gazetteer,
    level: Level,
    cells: FxHashMap<Key, Cell>,
    users: u64,
}

impl<'a> Counter<'a> {
    pub fn new(gazetteer: &'a Gazetteer, level: Level) -> Self {
        Self { gazetteer, level, cells: FxHashMap::from_iter([(None, Cell::default())]), users: 0 }
    }

    /// Counts one user, who must not have been counted before.
    pub fn add(&mut self, user: &Placement) {
        self.users += 1;
        let levels = self.levels_known(user);
        let key = levels.iter().find_map(|&level| user.place(level));
        let cell = self.cells.entry(key).or_default();
        cell.users += 1;
        cell.disagreeing += u64::from(user.sources_disagree);
        let strongest = SOURCES_BY_STRENGTH.iter().position(|source| user.sources.contains(source));
        if let (Some(at), Some(_)) = (strongest, key) {
            cell.by_source[at] += 1;
        }
        for (key, probability) in self.spread(user, &levels) {
            let cell = self.cells.entry(key).or_default();
            cell.expected += probability;
            cell.variance += probability * (1.0 - probability);
            cell.possible += 1;
        }
    }

    /// The levels that this user may be counted at, finest first.
    fn levels_known(&self, user: &Placement) -> Vec<Level> {
        let spans_counties = self.level == Level::Admin2
            && user.place(Level::Admin2).is_none()
            && user.place(Level::City).is_some_and(|city| self.gazetteer.spanned_counties(city).is_some());
        let wanted = |&level: &Level| level <= self.level || spans_counties;
        Level::ALL.into_iter().rev().filter(wanted).filter(|&level| user.place(level).is_some()).collect()
    }

    /// Divides one user among rows. Each area gets what the finer places inside it have left of its share.
    fn spread(&self, user: &Placement, levels: &[Level]) -> Vec<(Key, f64)> {
        let mut parts: Vec<(Key, f64)> = Vec::new();
        let mut left = 1.0;
        for &level in levels {
            let finer = parts.len();
            for reading in user.shares(level) {
                if level > self.level && Some(reading.place) != user.place(level) {
                    continue;
                }
                let is_inside =
                    |key: Key| key.and_then(|id| level.holder(&self.gazetteer[id])) == Some(reading.place);
                let given: f64 =
                    parts[..finer].iter().filter(|part| is_inside(part.0)).map(|part| part.1).sum();
                let part = (f64::from(reading.probability) - given).min(left);
                if part > 0.0 {
                    left -= part;
                    parts.push((Some(reading.place), part));
                }
            }
        }
        parts.extend((left > 0.0).then_some((None, left)));
        parts
    }
}
