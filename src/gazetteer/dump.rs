//! Reads GeoNames' dump files. Each row's layout is told by its shape, so files may have any name.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Kind, NameKind, Seat};
use crate::geo::Point;
use crate::text::{decoded, unquoted};

/// A row of `allCountries.txt`, `citiesN.txt` or a country's own file.
pub struct Feature<'a> {
    pub geonames_id: u32,
    pub name: &'a str,
    pub ascii_name: &'a str,
    pub alternates: &'a str,
    pub point: Point,
    pub kind: Kind,
    pub seat: Seat,
    /// Country, admin1 and admin2.
    pub codes: [&'a str; 3],
    pub population: u32,
}

pub enum Row<'a> {
    Feature(Feature<'a>),
    Country {
        geonames_id: u32,
        code: &'a str,
        iso3: &'a str,
        name: &'a str,
        population: u32,
        languages: &'a str,
    },
    /// `path` is `US.CA` for an admin1 and `US.CA.037` for an admin2.
    Division {
        geonames_id: u32,
        path: &'a str,
        name: &'a str,
        ascii_name: &'a str,
    },
    Name {
        geonames_id: u32,
        name: &'a str,
        kind: NameKind,
    },
}

/// Calls `each` for every row that the gazetteer has a use for, in a dump or in GeoNames' zip of one.
pub fn read(path: &Path, mut each: impl FnMut(Row)) -> Result<()> {
    let file = std::fs::File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let bar = crate::progress::bytes("GeoNames", file.metadata()?.len());
    let file = bar.wrap_read(file);
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        return read_rows(file, path, &mut each);
    }
    let mut archive =
        zip::ZipArchive::new(file).with_context(|| format!("cannot open {}", path.display()))?;
    for at in 0..archive.len() {
        let entry = archive.by_index(at)?;
        let name = entry.mangled_name()?;
        if !["readme.txt", "iso-languagecodes.txt"].iter().any(|other| name.ends_with(other)) {
            read_rows(entry, &path.join(name), &mut each)?;
        }
    }
    Ok(())
}

fn read_rows(bytes: impl Read, path: &Path, each: &mut impl FnMut(Row)) -> Result<()> {
    for (at, line) in BufReader::new(decoded(bytes, None)).lines().enumerate() {
        let place = || format!("{}, line {}", path.display(), at + 1);
        let line = line.with_context(|| format!("{}: expected a GeoNames dump in UTF-8", place()))?;
        let fields: Vec<&str> = line.split('\t').map(unquoted).collect();
        // Editors and spreadsheets add and remove empty fields at the end.
        let filled = fields.iter().rposition(|field| !field.is_empty());
        if let Some(last) = filled.filter(|_| !fields[0].starts_with('#')) {
            parse(&fields[..=last]).with_context(place)?.into_iter().for_each(&mut *each);
        }
    }
    Ok(())
}

fn parse<'a>(fields: &[&'a str]) -> Result<Option<Row<'a>>> {
    let is_country_code = fields[0].len() == 2 && fields[0].bytes().all(|letter| letter.is_ascii_uppercase());
    Ok(match *fields {
        // Dissolved countries are still listed, some without an id.
        ["AN" | "CS", _, ..] => None,
        [code, iso3, _, _, name, _, _, population, _, _, _, _, _, _, _, languages, id, ..]
            if is_country_code =>
        {
            if id.is_empty() {
                return Ok(None);
            }
            let (geonames_id, population) = (number(id)?, people(population)?);
            Some(Row::Country { geonames_id, code, iso3, name, population, languages })
        }
        [
            id,
            name,
            ascii_name,
            alternates,
            lat,
            lon,
            class,
            feature,
            country,
            _,
            admin1,
            admin2,
            _,
            _,
            population,
            ..,
        ] => {
            let Some((kind, seat)) = classify(class, feature) else { return Ok(None) };
            let point =
                Point::checked(number(lat)?, number(lon)?).context("the coordinates are off the globe")?;
            let (geonames_id, population, codes) =
                (number(id)?, people(population)?, [country, admin1, admin2]);
            Some(Row::Feature(Feature {
                geonames_id,
                name,
                ascii_name,
                alternates,
                point,
                kind,
                seat,
                codes,
                population,
            }))
        }
        [path, name, ascii_name, id] if path.contains('.') => {
            Some(Row::Division { geonames_id: number(id)?, path, name, ascii_name })
        }
        [_, id, language, name, ref flags @ ..] if flags.len() <= 6 && id.parse::<u32>().is_ok() => {
            let kind = match language {
                "post" | "link" | "wkdt" | "icao" | "faac" | "tcid" | "unlc" | "phon" | "piny"
                | "fr_1793" => return Ok(None),
                _ if flags.get(3) == Some(&"1") => NameKind::Historic,
                "abbr" | "iata" => NameKind::Abbreviation,
                _ => NameKind::Alternate,
            };
            Some(Row::Name { geonames_id: number(id)?, name, kind })
        }
        // An alternate name that is blank.
        [row, id, ..] if fields.len() < 4 && row.parse::<u32>().and(id.parse::<u32>()).is_ok() => None,
        _ => bail!(
            "a row of {} tab-separated fields is in none of GeoNames' layouts: places, countryInfo, admin codes or alternate names",
            fields.len()
        ),
    })
}

fn classify(class: &str, feature: &str) -> Option<(Kind, Seat)> {
    Some(match (class, feature) {
        // Historical, abandoned or destroyed.
        ("P", "PPLH" | "PPLQ" | "PPLW") | ("A", "PCLH") => return None,
        ("P", "PPLX") => (Kind::District, Seat::None),
        ("P", "PPLC") => (Kind::City, Seat::Country),
        ("P", "PPLA" | "PPLG") => (Kind::City, Seat::Admin1),
        ("P", "PPLA2") => (Kind::City, Seat::Admin2),
        ("P", _) => (Kind::City, Seat::None),
        ("A", "ADM1") => (Kind::Admin1, Seat::None),
        ("A", "ADM2") => (Kind::Admin2, Seat::None),
        ("A", _) if feature.starts_with("PCL") || feature == "TERR" => (Kind::Country, Seat::None),
        ("L", "RGN" | "CONT") => (Kind::Region, Seat::None),
        _ => return None,
    })
}

fn number<T: std::str::FromStr>(field: &str) -> Result<T> {
    field.parse().ok().with_context(|| format!("`{field}` is not a number"))
}

fn people(field: &str) -> Result<u32> {
    Ok(if field.is_empty() { 0 } else { number::<i64>(field)?.clamp(0, u32::MAX.into()) as u32 })
}
