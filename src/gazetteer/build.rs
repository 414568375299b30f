//! Joins the drafts of places to each other, and writes the gazetteer file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::draft::{self, Draft, Drafts};
use super::{CountryInfo, FORMAT, Kind, Place, PlaceId, codes, mend, outlines, split_cities};
use crate::geo::{self, Point, PointIndex};
use crate::stored::Writer;

/// Countries and divisions by their path, such as `US.CA`.
pub type Areas<'a> = FxHashMap<&'a str, PlaceId>;

/// The files that GeoNames does not publish.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected us-atlas's counties-10m.json or iso-codes' iso_3166-2.json")]
enum Supplement {
    Outlines(outlines::Topology),
    Codes(codes::IsoList),
}

/// Compiles the files, given in any order, and returns how many places they held.
pub fn build(files: &[PathBuf], output: &Path) -> Result<usize> {
    let (supplements, dumps): (Vec<_>, Vec<_>) = (files.iter().cloned())
        .partition(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")));
    let (mut topology, mut iso_list) = (None, codes::IsoList::default());
    for path in &supplements {
        match read_supplement(path).with_context(|| format!("cannot read {}", path.display()))? {
            Supplement::Outlines(read) => topology = Some(read),
            Supplement::Codes(read) => iso_list = read,
        }
    }
    let mut drafts = draft::gather(&dumps)?;
    ensure!(
        drafts.values().any(|draft| draft.listed && draft.kind == Kind::Country),
        "no countries were found: add countryInfo.txt"
    );
    ensure!(
        drafts.values().any(|draft| draft.kind == Kind::City),
        "no cities were found: add a file such as cities15000.txt or allCountries.txt"
    );
    mend::reconcile(&mut drafts)?;

    let areas: Areas = (drafts.values().zip(0..))
        .filter_map(|(draft, at)| Some((draft.area(draft.depth()?)?, PlaceId(at))))
        .collect();
    let (mut places, labels) = join(&drafts, &areas, &iso_list.match_to(&drafts));
    let outlines = topology.map(|topology| topology.outlines(&areas)).transpose()?.unwrap_or_default();
    mend::find_counties(&mut places, &drafts, &areas, &outlines);
    place_areas(&mut places, &drafts);
    attach_districts(&mut places);
    let split_cities = split_cities::find(&mut places, &drafts);

    let names: String = drafts.values().map(Draft::name_line).collect();
    let mut files: Vec<_> = files.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    files.sort_unstable();
    let about = serde_json::json!({"source": "GeoNames, CC BY 4.0", "files": files, "places": places.len()});
    let mut writer = Writer::new(FORMAT, about);
    writer.array("places", &places).array("labels", labels.as_bytes()).array("names", names.as_bytes());
    writer.json("countries", &countries(&drafts)).json("split_cities", &split_cities);
    outlines.write(&mut writer);
    writer.save(output).with_context(|| format!("cannot write {}", output.display()))?;
    Ok(places.len())
}

fn read_supplement(path: &Path) -> Result<Supplement> {
    let text = crate::text::decoded(std::fs::File::open(path)?, None);
    Ok(serde_json::from_reader(std::io::BufReader::new(text))?)
}

fn countries(drafts: &Drafts) -> Vec<CountryInfo> {
    let mut countries: Vec<CountryInfo> = (drafts.values().zip(0..))
        .filter(|(draft, _)| draft.kind == Kind::Country)
        .map(|(draft, place)| CountryInfo {
            code: draft.code(1).to_owned(),
            place,
            languages: (draft.languages.split_terminator(','))
                .filter_map(|tag| tag.split('-').next().map(str::to_owned))
                .collect(),
        })
        .collect();
    countries.sort_by(|a, b| a.code.cmp(&b.code));
    countries
}

/// Turns codes into links between places, and packs the names and codes that answers show.
fn join(drafts: &Drafts, areas: &Areas, iso_codes: &FxHashMap<u32, &str>) -> (Vec<Place>, String) {
    let mut labels = String::new();
    let places = (drafts.iter().zip(0..)).map(|((&geonames_id, draft), at)| {
        let holder = |depth: usize| {
            let area = draft.area(depth).filter(|_| draft.depth().is_none_or(|own| own >= depth));
            area.and_then(|area| areas.get(area)).copied().unwrap_or(PlaceId::NONE)
        };
        let name = &draft.name[..draft.name.floor_char_boundary(u8::MAX.into())];
        // An area's own code and, after a space, its standard one.
        let mut code = draft.depth().map_or("", |depth| draft.code(depth)).to_owned();
        let iso_code = iso_codes.get(&geonames_id).map(|code| code.to_string());
        if let Some(standard) = iso_code.or_else(|| codes::county_fips(draft)) {
            code.extend([" ", &standard]);
        }
        code.truncate(code.floor_char_boundary(u8::MAX.into()));
        let label_start = labels.len() as u32;
        labels.extend([name, &code]);
        Place {
            geonames_id,
            point: draft.point.unwrap_or_default(),
            population: draft.population,
            country: holder(1),
            admin1: holder(2),
            admin2: holder(3),
            city: if draft.kind.is_settlement() { PlaceId(at) } else { PlaceId::NONE },
            label_start,
            name_bytes: name.len() as u8,
            code_bytes: code.len() as u8,
            kind: draft.kind as u8,
            seat: draft.seat as u8,
        }
    });
    (places.collect(), labels)
}

/// Gives each area that has no point the centre of its people, or else its parent's point.
fn place_areas(places: &mut [Place], drafts: &Drafts) {
    let mut members: FxHashMap<PlaceId, Vec<(Point, f32)>> = FxHashMap::default();
    for city in places.iter().filter(|place| place.kind().is_settlement()) {
        for area in [city.country, city.admin1, city.admin2] {
            members.entry(area).or_default().push((city.point, city.population as f32 + 1.0));
        }
    }
    for (at, _) in drafts.values().enumerate().filter(|(_, draft)| draft.point.is_none()) {
        let place = &mut places[at];
        let mut holders =
            [PlaceId(at as u32), place.admin1, place.country].into_iter().filter_map(PlaceId::some);
        let centre = holders.find_map(|area| geo::centre(members.get(&area)?.iter().copied()));
        place.point = centre.unwrap_or_default();
    }
}

/// GeoNames does not say which city a district is part of, so take the larger one that it lies deepest in.
fn attach_districts(places: &mut [Place]) {
    let cities = PointIndex::new(
        places.iter().filter(|place| place.kind() == Kind::City).map(|city| (city.point, *city)),
    );
    for district in places.iter_mut().filter(|place| place.kind() == Kind::District) {
        let holder = (cities.by_distance(district.point).take_while(|&(_, km)| km < 50.0))
            .filter(|(city, _)| (city.country, city.admin1) == (district.country, district.admin1))
            // Some districts of large cities are given the whole city's population, from a later count.
            .filter(|(city, km)| {
                city.population > district.population
                    || (city.population > (district.population / 2).max(100_000)
                        && *km < 1.5 * city.reach_km())
            })
            .map(|(city, km)| (city.city, (km + 1.0) / city.reach_km()))
            .filter(|&(_, depth)| depth < 2.5)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((city, _)) = holder {
            district.city = city;
        }
    }
}
