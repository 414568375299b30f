//! Reads the tables that are not triples: airports, telephone prefixes and local terms.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::editor::Editor;
use super::rows::Rows;
use crate::gazetteer::{Gazetteer, Kind, PlaceId};
use crate::geo::Point;
use crate::kb::Origin;
use crate::text::{key, unquoted};

const AIRPORT_REACH_KM: f32 = 50.0;
/// Nobody writes the code of an airstrip, and most such codes are also words.
const AIRPORT_CITY_POPULATION: u32 = 30_000;
const TOWNS_AN_AREA_CODE: usize = 3;

#[derive(Clone, Copy)]
enum Layout {
    Airports,
    Prefixes,
    LocalTerms,
}

pub struct Table {
    layout: Layout,
    /// Where the layout's columns are in a row.
    columns: Vec<usize>,
}

impl Table {
    pub fn with_header(header: &[&str]) -> Option<Self> {
        let layouts: [(Layout, &[&str]); 3] = [
            (Layout::Airports, &["iata", "name", "country", "lat", "lon"]),
            (Layout::Prefixes, &["prefix", "place"]),
            (Layout::LocalTerms, &["term", "relation", "geonamesid"]),
        ];
        layouts.into_iter().find_map(|(layout, names)| {
            let columns = names.iter().map(|&name| header.iter().position(|field| key(field) == name));
            Some(Self { layout, columns: columns.collect::<Option<_>>()? })
        })
    }

    pub fn read(&self, rows: &mut Rows, editor: &mut Editor) -> Result<()> {
        let mut area_codes = AreaCodes::default();
        rows.next()?;
        while let Some(row) = rows.next()? {
            let field =
                |&at: &usize| row.get(at).map(|field| unquoted(field)).filter(|field| !field.is_empty());
            let fields: Vec<&str> = self
                .columns
                .iter()
                .map(field)
                .collect::<Option<_>>()
                .context("a column is missing or empty")?;
            match self.layout {
                Layout::Airports => add_airport(editor, &fields)?,
                Layout::Prefixes => area_codes.count(editor, fields[0], fields[1]),
                Layout::LocalTerms => {
                    let place = editor.place_with_id(fields[2])?;
                    let term = editor.thing(fields[0], "local term", Origin::LocalTerm);
                    editor.fact(term, fields[1], place)?;
                }
            }
        }
        area_codes.add_to(editor);
        Ok(())
    }
}

fn add_airport(editor: &mut Editor, fields: &[&str]) -> Result<()> {
    let degrees = |at: usize| fields[at].parse().ok();
    let point = degrees(3).zip(degrees(4)).and_then(|(lat, lon)| Point::checked(lat, lon));
    let point = point.context("`lat` and `lon` are not a point on the globe")?;
    match city_served(editor.gazetteer, point, fields[2]) {
        Some(city) => {
            let airport = editor.thing(fields[1], "airport", Origin::Airport);
            editor.alias(airport, fields[0], Origin::AirportCode);
            editor.locate(airport, city);
        }
        None => editor.unused_rows += 1,
    }
    Ok(())
}

/// The large city nearby, rather than the suburb that the runway is in.
fn city_served(gazetteer: &Gazetteer, airport: Point, country: &str) -> Option<PlaceId> {
    let country = gazetteer.country_by_code(country);
    let pull = |&(id, km): &(PlaceId, f32)| gazetteer[id].population as f32 / (km + 10.0).powi(2);
    let (city, _) = (gazetteer.settlements_near(airport).take_while(|&(_, km)| km <= AIRPORT_REACH_KM))
        .filter(|&(id, _)| gazetteer[id].country() == country)
        .filter(|&(id, _)| gazetteer[id].population >= AIRPORT_CITY_POPULATION)
        .max_by(|a, b| pull(a).total_cmp(&pull(b)))?;
    gazetteer[city].city()
}

/// For each North American area code, how many of its prefixes each place has.
#[derive(Default)]
struct AreaCodes(BTreeMap<String, BTreeMap<PlaceId, usize>>);

impl AreaCodes {
    fn count(&mut self, editor: &mut Editor, prefix: &str, place: &str) {
        let gazetteer = editor.gazetteer;
        let countries = ["US", "CA"].map(|code| gazetteer.country_by_code(code));
        // The table writes a town with its state, and a state alone.
        let kind_fits =
            |kind: Kind| if place.contains(',') { kind.is_settlement() } else { kind == Kind::Admin1 };
        let fits =
            |id: PlaceId| countries.contains(&gazetteer[id].country()) && kind_fits(gazetteer[id].kind());
        match prefix.strip_prefix('1').and_then(|rest| rest.get(..3)).zip(editor.atlas.find(place, fits)) {
            Some((code, place)) => *self.0.entry(code.to_owned()).or_default().entry(place).or_default() += 1,
            None => editor.unused_rows += 1,
        }
    }

    /// An area code lies in its few chief towns, or in its state where the table names no town.
    fn add_to(self, editor: &mut Editor) {
        for (code, places) in self.0 {
            let is_town = |id: PlaceId| editor.gazetteer[id].kind().is_settlement();
            let mut places: Vec<_> = places.into_iter().map(|(id, count)| (is_town(id), count, id)).collect();
            places.sort_unstable_by(|a, b| b.cmp(a));
            let (has_town, most, _) = places[0];
            let area_code = editor.entity(&format!("{code} (area code)"), Origin::AreaCode);
            for &(is_town, count, place) in places.iter().take(TOWNS_AN_AREA_CODE) {
                if is_town == has_town && 2 * count > most {
                    editor.locate(area_code, place);
                }
            }
        }
    }
}
