//! Masis and O'Connor's linker: one centroid a place, and the nearest by cosine wins.

mod answer;
mod names;
mod table;
mod train;

use std::path::{Path, PathBuf};

pub use train::{TrainOptions, train};

use super::Method;
use crate::encoder::{Encoder, Identity};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::stored::{self, Format, Reader, StoredError};
use table::{Query, Table};

const FORMAT: Format = Format { kind: "set of centroids", version: 1, rebuild: "hereabouts train linker" };

pub fn file_name(method: Method) -> String {
    format!("{}.bin", method.name())
}

pub struct Centroids {
    path: PathBuf,
    version: String,
    built_with: Identity,
    /// `None` for a place that the gazetteer in use lacks.
    places: Vec<Option<PlaceId>>,
    table: Table,
}

/// A city of 15,000 or more (or such a district), an admin1 or a country, and how like a string it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Near {
    pub place: PlaceId,
    pub cosine: f32,
}

/// One embedded string, ready to be searched for more than once.
pub struct Cosines<'a> {
    places: &'a [Option<PlaceId>],
    query: Query<'a>,
}

impl Centroids {
    pub fn open(path: &Path, method: Method, gazetteer: &Gazetteer) -> Result<Self, StoredError> {
        let file = Reader::open(path, FORMAT)?;
        Ok(Self {
            path: path.to_owned(),
            version: stored::versioned(method.name(), file.checksum()),
            built_with: file.json("encoder")?,
            places: file.array("places")?.into_iter().map(|id| gazetteer.by_geonames_id(id)).collect(),
            table: Table::new(file.array("rows")?, file.array("scales")?),
        })
    }

    /// As answers give it.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Another encoder's vectors lie in another space, where cosines would be noise.
    pub fn check_encoder(&self, encoder: &Encoder) -> Result<(), StoredError> {
        if self.built_with.same_as(encoder.identity()) {
            return Ok(());
        }
        Err(StoredError {
            path: self.path.clone(),
            problem: format!(
                "it was built with the encoder {}, and the files of {} differ",
                self.built_with.name,
                encoder.identity().name
            ),
            remedy: format!("Name that one with --encoder, or rebuild it with `{}`", FORMAT.rebuild),
        })
    }

    /// `encoder` must have passed [`Centroids::check_encoder`].
    pub fn compare(&self, encoder: &Encoder, text: &str) -> anyhow::Result<Cosines<'_>> {
        Ok(Cosines { places: &self.places, query: self.table.query(&encoder.embed(text.trim())?) })
    }
}

impl Cosines<'_> {
    /// The `count` nearest of the allowed places, nearest first. Of equals, the more populous leads.
    pub fn nearest(&self, count: usize, allowed: impl Fn(PlaceId) -> bool) -> Vec<Near> {
        let found = self.query.nearest(count, |row| self.places[row].is_some_and(&allowed));
        found
            .into_iter()
            .filter_map(|(row, cosine)| Some(Near { place: self.places[row]?, cosine }))
            .collect()
    }
}
