//! The finished table: which rows it has, in what order, and what each says.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::suppress::{self, Leaf};
use super::{Cell, Counter, Key, Level};
use crate::gazetteer::{Kind, PlaceId};

/// Standard deviations on each side of a 95% interval.
const INTERVAL_WIDTH: f64 = 1.96;

#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// Cells with fewer users are pooled, with as many others as it takes to hide them.
    pub min_count: Option<u64>,
    /// Lists places without users too: those in these countries or, if there are none, all.
    pub empty_in: Option<Vec<PlaceId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowKind {
    /// A place at the level that was asked for.
    Place,
    /// Users known to be in this area, or in this city of several counties, and no more.
    OnlyKnownTo(Level),
    /// The hidden cells of one area, or of the world.
    Suppressed,
    /// What probability falls on places that are nobody's best answer.
    Other,
    Unplaced,
}

/// The fields are the table's columns. A count is `None` where it is withheld.
#[derive(Clone, Debug, PartialEq)]
pub struct Row<'a> {
    pub kind: RowKind,
    pub place: Option<PlaceId>,
    pub level: &'static str,
    pub country: Option<&'a str>,
    pub admin1: Option<&'a str>,
    pub name: Option<&'a str>,
    pub geonames_id: Option<u32>,
    pub iso_3166_2: Option<&'a str>,
    pub fips: Option<&'a str>,
    pub lat: Option<f32>,
    pub lon: Option<f32>,
    pub population: Option<u32>,
    pub users: Option<u64>,
    pub expected_users: Option<f64>,
    pub expected_low: Option<f64>,
    pub expected_high: Option<f64>,
    pub from_geotag: Option<u64>,
    pub from_profile: Option<u64>,
    pub from_mentions: Option<u64>,
    pub from_text: Option<u64>,
    pub sources_disagree: Option<u64>,
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl<'a> Counter<'a> {
    /// Both `users` and `expected_users` add up to the users counted.
    pub fn finish(&self, options: &TableOptions) -> Vec<Row<'a>> {
        let min_count = options.min_count.filter(|&least| least > 1);
        let mut cells: BTreeMap<Key, Cell> = self.cells.iter().map(|(&key, &cell)| (key, cell)).collect();
        let mut table: BTreeMap<(RowKind, Key), Option<Cell>> = BTreeMap::new();
        let mut pour = |row, cell: &Cell| table.entry(row).or_default().get_or_insert_default().merge(cell);
        for (key, pool) in min_count.map(|least| suppress::hidden(&self.leaves(), least)).unwrap_or_default()
        {
            pour((RowKind::Suppressed, pool), &cells.remove(&key).unwrap_or_default());
        }
        for (&key, cell) in &cells {
            // Showing zeros would tell which of the other places were hidden.
            let is_listed =
                key.is_none_or(|id| min_count.is_none() && self.is_listed_when_empty(id, options));
            let row =
                if cell.users > 0 || is_listed { (self.kind_of(key), key) } else { (RowKind::Other, None) };
            pour(row, cell);
        }
        if options.empty_in.is_some() {
            for (id, _) in self.gazetteer.places().filter(|&(id, _)| self.is_listed_when_empty(id, options)) {
                table.entry((RowKind::Place, Some(id))).or_insert(min_count.is_none().then(Cell::default));
            }
        }
        let mut rows: Vec<Row> = (table.into_iter())
            .map(|((kind, key), cell)| self.row(kind, key, cell, min_count))
            .filter(|row| row.kind != RowKind::Other || row.expected_users != Some(0.0))
            .collect();
        rows.sort_by_key(|row| (row.kind, Reverse(row.users), row.country, row.admin1, row.name));
        rows
    }

    fn leaves(&self) -> Vec<Leaf> {
        let path =
            |id: PlaceId| Level::ALL.into_iter().filter_map(move |level| level.holder(&self.gazetteer[id]));
        (self.cells.iter().filter(|(_, cell)| cell.users > 0))
            .map(|(key, cell)| Leaf { path: key.iter().copied().flat_map(path).collect(), users: cell.users })
            .collect()
    }

    fn is_listed_when_empty(&self, id: PlaceId, options: &TableOptions) -> bool {
        let place = &self.gazetteer[id];
        let is_in = |countries: &Vec<_>| {
            countries.is_empty() || place.country().is_some_and(|own| countries.contains(&own))
        };
        self.level.holder(place) == Some(id) && options.empty_in.as_ref().is_some_and(is_in)
    }

    fn kind_of(&self, key: Key) -> RowKind {
        let Some(id) = key else { return RowKind::Unplaced };
        let level = match self.gazetteer[id].kind() {
            Kind::Country => Level::Country,
            Kind::Admin1 => Level::Admin1,
            Kind::Admin2 => Level::Admin2,
            _ => Level::City,
        };
        if level == self.level { RowKind::Place } else { RowKind::OnlyKnownTo(level) }
    }

    fn row(&self, kind: RowKind, key: Key, cell: Option<Cell>, min_count: Option<u64>) -> Row<'a> {
        let gazetteer = self.gazetteer;
        let holder = |level: Level| level.holder(&gazetteer[key?]);
        let id = key.filter(|_| kind != RowKind::Suppressed);
        // A point or a population would invite a map to treat a whole state's users as living at its centre.
        let mapped = key.filter(|_| kind == RowKind::Place).map(|id| &gazetteer[id]);
        // Only a corpus smaller than the minimum leaves a pool that is.
        let cell = cell.filter(|cell| cell.users == 0 || cell.users >= min_count.unwrap_or(0));
        let split = cell.filter(|_| min_count.is_none());
        let margin = |cell: &Cell| INTERVAL_WIDTH * cell.variance.sqrt();
        Row {
            kind,
            place: id,
            level: match kind {
                RowKind::Place => self.level.name(),
                RowKind::OnlyKnownTo(level) => level.name(),
                RowKind::Suppressed => "suppressed",
                RowKind::Other => "other",
                RowKind::Unplaced => "unplaced",
            },
            country: holder(Level::Country).map(|country| gazetteer.code(country)),
            admin1: holder(Level::Admin1).map(|admin1| gazetteer.name(admin1)),
            name: key.map(|id| gazetteer.name(id)),
            geonames_id: id.map(|id| gazetteer[id].geonames_id),
            iso_3166_2: id.and(holder(Level::Admin1)).and_then(|admin1| gazetteer.iso_3166_2(admin1)),
            fips: id.and_then(|id| gazetteer.fips(id)),
            lat: mapped.map(|place| place.point.lat),
            lon: mapped.map(|place| place.point.lon),
            population: mapped.map(|place| place.population).filter(|&people| people > 0),
            users: cell.map(|cell| cell.users),
            expected_users: cell.map(|cell| hundredths(cell.expected)),
            expected_low: cell.map(|cell| hundredths((cell.expected - margin(&cell)).max(0.0))),
            expected_high: cell.map(|cell| {
                hundredths((cell.expected + margin(&cell)).min(cell.possible.min(self.users) as f64))
            }),
            from_geotag: split.map(|cell| cell.by_source[0]),
            from_profile: split.map(|cell| cell.by_source[1]),
            from_mentions: split.map(|cell| cell.by_source[2]),
            from_text: split.map(|cell| cell.by_source[3]),
            sources_disagree: split.map(|cell| cell.disagreeing),
        }
    }
}
