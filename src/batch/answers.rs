//! The API's answers as the columns of a table, and as lines of JSON.

use serde::Serialize;

use super::TableBuilder;
use crate::gazetteer::{Admin1, Admin2, City, Country};
use crate::geolocate::UserAnswer;
use crate::link::LinkAnswer;
use crate::posts::Cell;

/// The places that both kinds of answer have.
type Levels<'r, 'a> =
    (Option<&'r City<'a>>, Option<&'r Admin2<'a>>, Option<&'r Admin1<'a>>, Option<&'r Country<'a>>);

pub fn link_columns<'r>(answers: &'r [LinkAnswer]) -> TableBuilder<'r, LinkAnswer<'r>> {
    let mut table = TableBuilder::new(answers);
    level_columns(&mut table, |a| {
        (a.city.as_ref(), a.admin2.as_ref(), a.admin1.as_ref(), a.country.as_ref())
    });
    table.text("model", |answer| Some(answer.model));
    table
}

pub fn user_columns<'r>(answers: &'r [UserAnswer]) -> TableBuilder<'r, UserAnswer<'r>> {
    let mut table = TableBuilder::new(answers);
    let sources = |answer: &UserAnswer| {
        let names = answer.sources.iter().map(|source| source.name());
        Some(names.collect::<Vec<_>>().join(" "))
    };
    table
        .number("lat", |answer| answer.lat)
        .number("lon", |answer| answer.lon)
        .number("confidence", |answer| Some(answer.confidence))
        .integer("radius_km", |answer| answer.radius_km)
        .text("region_name", |answer| Some(answer.region.as_ref()?.name))
        .integer("region_id", |answer| Some(answer.region.as_ref()?.id))
        .integer("region_geonames_id", |answer| Some(answer.region.as_ref()?.geonames_id));
    level_columns(&mut table, |a| {
        (a.city.as_ref(), a.admin2.as_ref(), a.admin1.as_ref(), a.country.as_ref())
    });
    table
        .text("sources", sources)
        .flag("sources_disagree", |answer| Some(answer.sources_disagree))
        .text("model", |answer| Some(answer.model));
    table
}

fn level_columns<'r, Answer>(table: &mut TableBuilder<'r, Answer>, levels: fn(&'r Answer) -> Levels<'r, 'r>) {
    let (city, admin2) = (|answer| levels(answer).0, |answer| levels(answer).1);
    let (admin1, country) = (|answer| levels(answer).2, |answer| levels(answer).3);
    table
        .text("city_name", |answer| Some(city(answer)?.name))
        .integer("city_geonames_id", |answer| Some(city(answer)?.geonames_id))
        .number("city_lat", |answer| Some(city(answer)?.lat))
        .number("city_lon", |answer| Some(city(answer)?.lon))
        .integer("city_population", |answer| Some(city(answer)?.population))
        .flag("city_spans_counties", |answer| Some(city(answer)?.spans_counties.is_some()))
        .number("city_confidence", |answer| Some(city(answer)?.confidence))
        .text("admin2_name", |answer| Some(admin2(answer)?.name))
        .text("admin2_code", |answer| Some(admin2(answer)?.code))
        .text("admin2_fips", |answer| admin2(answer)?.fips)
        .integer("admin2_geonames_id", |answer| Some(admin2(answer)?.geonames_id))
        .number("admin2_confidence", |answer| Some(admin2(answer)?.confidence))
        .text("admin1_name", |answer| Some(admin1(answer)?.name))
        .text("admin1_code", |answer| Some(admin1(answer)?.code))
        .text("admin1_iso_3166_2", |answer| admin1(answer)?.iso_3166_2)
        .integer("admin1_geonames_id", |answer| Some(admin1(answer)?.geonames_id))
        .number("admin1_confidence", |answer| Some(admin1(answer)?.confidence))
        .text("country_name", |answer| Some(country(answer)?.name))
        .text("country_code", |answer| Some(country(answer)?.code))
        .integer("country_geonames_id", |answer| Some(country(answer)?.geonames_id))
        .number("country_confidence", |answer| Some(country(answer)?.confidence));
}

/// One line of JSON: any fields of the input, and then the answer's.
pub struct Line<'a> {
    out: &'a mut Vec<u8>,
    /// What comes before the next field.
    separator: u8,
}

impl<'a> Line<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, separator: b'{' }
    }

    pub fn field(&mut self, name: &str, value: &Cell) {
        self.out.push(std::mem::replace(&mut self.separator, b','));
        Cell::Text(name.into()).write_json(self.out);
        self.out.push(b':');
        value.write_json(self.out);
    }

    pub fn id(&mut self, id: &str, is_number: bool) {
        self.field("id", &if is_number { Cell::Json(id.to_owned()) } else { Cell::Text(id.into()) });
    }

    pub fn end_with(self, answer: &impl Serialize) {
        let brace = self.out.len();
        crate::json::write(self.out, answer);
        self.out[brace] = self.separator;
        self.out.push(b'\n');
    }

    /// Ends a line that has at least one field.
    pub fn end(self, closing: &[u8]) {
        self.out.extend_from_slice(closing);
    }
}
