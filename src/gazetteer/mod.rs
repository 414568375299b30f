//! GeoNames, compiled: places, what contains them, their names, and what lies near a point.

mod bands;
mod build;
mod codes;
mod draft;
mod dump;
mod ids;
mod levels;
mod locate;
mod mend;
mod names;
mod outlines;
mod place;
mod split_cities;

use std::path::Path;
use std::sync::OnceLock;

pub use build::build;
pub use levels::{Admin1, Admin2, City, Country, round_confidence};
pub use locate::Located;
pub use names::{NameKind, Names};
pub use place::{Kind, Place, PlaceId, Seat};
pub use split_cities::CountyShare;

use crate::geo::PointIndex;
use crate::memory::prefetch;
use crate::stored::{Format, Reader, StoredError};

pub const FILE_NAME: &str = "gazetteer.bin";
const FORMAT: Format = Format { kind: "gazetteer", version: 1, rebuild: "hereabouts gazetteer build" };

/// What `countryInfo.txt` says of a country.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct CountryInfo {
    pub code: String,
    pub place: u32,
    /// ISO 639 codes, the most spoken first.
    pub languages: Vec<String>,
}

pub struct Gazetteer {
    /// Sorted by GeoNames id.
    places: Vec<Place>,
    ids: ids::Index,
    labels: String,
    /// Sorted by code.
    countries: Vec<CountryInfo>,
    /// Sorted by place.
    split_cities: Vec<split_cities::SplitCity>,
    outlines: outlines::Outlines,
    file: Reader,
    major_cities: OnceLock<PointIndex<PlaceId>>,
    /// Training walks these by distance, and a geotag needs only those around it.
    settlements: OnceLock<PointIndex<PlaceId>>,
    bands: OnceLock<bands::Bands>,
}

impl Gazetteer {
    pub fn open(path: &Path) -> Result<Self, StoredError> {
        let file = Reader::open(path, FORMAT)?;
        let places: Vec<Place> = file.array("places")?;
        Ok(Self {
            ids: ids::Index::new(places.iter().map(|place| place.geonames_id).collect()),
            places,
            labels: file.text("labels")?,
            countries: file.json("countries")?,
            split_cities: file.json("split_cities")?,
            outlines: outlines::Outlines::read(&file)?,
            file,
            major_cities: OnceLock::new(),
            settlements: OnceLock::new(),
            bands: OnceLock::new(),
        })
    }

    pub fn checksum(&self) -> u64 {
        self.file.checksum()
    }

    pub fn places(&self) -> impl ExactSizeIterator<Item = (PlaceId, &Place)> {
        self.places.iter().enumerate().map(|(at, place)| (PlaceId(at as u32), place))
    }

    pub fn by_geonames_id(&self, geonames_id: u32) -> Option<PlaceId> {
        self.ids.position(geonames_id).map(|at| PlaceId(at as u32))
    }

    /// Starts to fetch a place from memory.
    #[inline(always)]
    pub fn prefetch(&self, id: PlaceId) {
        // A place may lie across two cache lines.
        prefetch(&self[id].geonames_id);
        prefetch(&self[id].seat);
    }

    /// Starts to fetch the name and codes of a place that has itself arrived.
    #[inline(always)]
    pub fn prefetch_label(&self, id: PlaceId) {
        prefetch(&self.labels.as_bytes()[self[id].label_start as usize..]);
    }

    pub fn countries(&self) -> &[CountryInfo] {
        &self.countries
    }

    /// The country with this ISO 3166-1 alpha-2 code, in any letter case.
    pub fn country_by_code(&self, code: &str) -> Option<PlaceId> {
        let wanted = || code.bytes().map(|letter| letter.to_ascii_uppercase());
        let at = self.countries.binary_search_by(|country| country.code.bytes().cmp(wanted())).ok()?;
        Some(PlaceId(self.countries[at].place))
    }

    pub fn name(&self, id: PlaceId) -> &str {
        let place = &self[id];
        &self.labels[place.label_start as usize..][..place.name_bytes as usize]
    }

    /// A country's ISO code or a division's GeoNames code. Empty for other places.
    pub fn code(&self, id: PlaceId) -> &str {
        self.codes(id).0
    }

    /// An admin1's ISO 3166-2 code, such as `BR-RN`, where it is known.
    pub fn iso_3166_2(&self, id: PlaceId) -> Option<&str> {
        self.codes(id).1.filter(|_| self[id].kind() == Kind::Admin1)
    }

    /// The five-digit FIPS code of a US county, or the two-digit one of a state.
    pub fn fips(&self, id: PlaceId) -> Option<&str> {
        match self[id].kind() {
            Kind::Admin2 => self.codes(id).1,
            Kind::Admin1 if self.code(self[id].country()?) == "US" => codes::state_fips(self.code(id)),
            _ => None,
        }
    }

    fn codes(&self, id: PlaceId) -> (&str, Option<&str>) {
        let place = &self[id];
        let start = place.label_start as usize + place.name_bytes as usize;
        let codes = &self.labels[start..][..place.code_bytes as usize];
        let space = codes.bytes().position(|byte| byte == b' ');
        space.map_or((codes, None), |at| (&codes[..at], Some(&codes[at + 1..])))
    }

    /// Every name of every place. They are unpacked on each call, since only training needs them.
    pub fn names(&self) -> Result<Names, StoredError> {
        Ok(Names::new(self.file.text("names")?))
    }
}

impl std::ops::Index<PlaceId> for Gazetteer {
    type Output = Place;

    fn index(&self, id: PlaceId) -> &Place {
        &self.places[id.index()]
    }
}
