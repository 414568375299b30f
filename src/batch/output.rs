//! A result being written, in any format.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use clap::ValueEnum;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::destination::Destination;
use super::encode::{Format, Piece};
use crate::engine::EngineError;

/// A row group is held in memory until it is written.
const ROW_GROUP_BYTES: usize = 32 << 20;

const EXTENSIONS: &str = ".jsonl, .csv, .tsv, .parquet or .geojson, with .gz or .zst if you wish";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// The file to write, which appears whole or not at all. A name that ends in .gz or .zst is compressed
    /// [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// The output's format, where the file's name does not give it
    #[arg(long, short, visible_alias = "output-format", ignore_case = true)]
    pub format: Option<Format>,
}

pub struct Output {
    format: Format,
    destination: Destination,
    name: String,
    /// The columns, once the first rows have fixed them.
    schema: Option<SchemaRef>,
    has_features: bool,
    /// Writes to memory, so that a failure of the destination stays an ordinary I/O error.
    parquet: Option<ArrowWriter<Vec<u8>>>,
}

impl Output {
    pub fn create(options: &OutputOptions, default: Format) -> anyhow::Result<Self> {
        let path = options.output.as_deref().filter(|&path| path != Path::new("-"));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let lower = name.to_lowercase();
        let extension = lower.rsplit('.').find(|part| !["gz", "zst"].contains(part)).unwrap_or_default();
        anyhow::ensure!(
            !["xlsx", "xls", "ods", "bz2", "xz", "zip"].contains(&extension),
            EngineError::bad_option("--output", format!("cannot write {name}: choose {EXTENSIONS}"))
        );
        let format = options.format.or(Format::from_str(extension, true).ok()).unwrap_or(default);
        anyhow::ensure!(
            format != Format::Parquet || path.is_some() || !io::stdout().is_terminal(),
            "Parquet is not for a terminal; name a file with --output"
        );
        let destination = Destination::open(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Self { format, destination, name, schema: None, has_features: false, parquet: None })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// GeoJSON takes its points from the columns `lat` and `lon`.
    pub fn write_table(&mut self, table: &RecordBatch) -> anyhow::Result<()> {
        self.write(self.format.encode(table.clone(), ["lat", "lon"]))
    }

    pub(super) fn has_columns(&self) -> bool {
        self.schema.is_some()
    }

    pub(super) fn write(&mut self, piece: Piece) -> anyhow::Result<()> {
        match piece {
            Piece::JsonLines(lines) => self.put(&lines),
            Piece::Features(features) if features.is_empty() => Ok(()),
            Piece::Features(features) if self.has_features => self.put(&features),
            Piece::Features(features) => {
                self.open_features()?;
                self.put(&features[1..])
            }
            Piece::Delimited(schema, rows) => {
                if self.fix_columns(&schema)? {
                    self.put(&self.format.header(&schema))?;
                }
                self.put(&rows)
            }
            Piece::Parquet(table) => {
                self.fix_columns(table.schema_ref())?;
                let writer = match &mut self.parquet {
                    Some(writer) => writer,
                    none => {
                        let properties =
                            WriterProperties::builder().set_compression(Compression::SNAPPY).build();
                        none.insert(ArrowWriter::try_new(Vec::new(), table.schema(), Some(properties))?)
                    }
                };
                writer.write(&table)?;
                if writer.memory_size() > ROW_GROUP_BYTES {
                    writer.flush()?;
                }
                let written = std::mem::take(writer.inner_mut());
                self.put(&written)
            }
        }
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        if let Some(writer) = self.parquet.take() {
            self.put(&writer.into_inner()?)?;
        } else if self.format == Format::Geojson {
            if !self.has_features {
                self.open_features()?;
            }
            self.put(b"\n]}\n")?;
        }
        self.destination.finish().with_context(|| format!("cannot write {}", self.name))
    }

    fn open_features(&mut self) -> anyhow::Result<()> {
        self.has_features = true;
        self.put(br#"{"type":"FeatureCollection","features":["#)
    }

    /// Whether these are the first rows.
    fn fix_columns(&mut self, schema: &SchemaRef) -> anyhow::Result<bool> {
        let Some(first) = &self.schema else {
            self.schema = Some(schema.clone());
            return Ok(true);
        };
        let have_one_name = |(a, b): (&arrow_schema::FieldRef, &arrow_schema::FieldRef)| a.name() == b.name();
        let is_same = match self.format {
            Format::Parquet => first == schema,
            _ => {
                first.fields().len() == schema.fields().len()
                    && first.fields().iter().zip(schema.fields()).all(have_one_name)
            }
        };
        anyhow::ensure!(is_same, DifferentColumns);
        Ok(false)
    }

    fn put(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        self.destination.write_all(bytes).with_context(|| format!("cannot write {}", self.name))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("its columns differ from those of the first input; link it on its own, or write JSON Lines")]
pub(super) struct DifferentColumns;

/// Whether the run ended because its reader, such as `head`, had seen enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
