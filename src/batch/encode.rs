//! Turns rows into the bytes of each output format. Any core may do this, ahead of the writer.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::answers::Line;
use crate::posts::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// One JSON object a line
    #[value(aliases = ["json", "ndjson"])]
    Jsonl,
    Csv,
    Tsv,
    Parquet,
    /// A FeatureCollection of points
    Geojson,
}

/// Consecutive rows, ready to be written.
pub enum Piece {
    JsonLines(Vec<u8>),
    Delimited(SchemaRef, Vec<u8>),
    /// Each feature comes after a comma.
    Features(Vec<u8>),
    Parquet(RecordBatch),
}

impl Format {
    /// `point` names the columns of latitude and longitude, for GeoJSON.
    pub(super) fn encode(self, table: RecordBatch, point: [&str; 2]) -> Piece {
        let mut out = Vec::new();
        let rows = 0..table.num_rows();
        match self {
            Self::Parquet => Piece::Parquet(table),
            Self::Csv | Self::Tsv => {
                self.rows(&table, &mut out);
                Piece::Delimited(table.schema(), out)
            }
            Self::Jsonl => {
                rows.for_each(|row| object(&table, row, &mut out).end(b"}\n"));
                Piece::JsonLines(out)
            }
            Self::Geojson => {
                let point = point.map(|name| table.column_by_name(name));
                for row in rows {
                    let geometry = match point.map(|cells| Cell::of(cells?, row).text()) {
                        [Some(lat), Some(lon)] => {
                            format!(r#"{{"type":"Point","coordinates":[{lon},{lat}]}}"#)
                        }
                        _ => "null".to_owned(),
                    };
                    out.extend(
                        format!(",\n{{\"type\":\"Feature\",\"geometry\":{geometry},\"properties\":").bytes(),
                    );
                    object(&table, row, &mut out).end(b"}}");
                }
                Piece::Features(out)
            }
        }
    }

    pub(super) fn header(self, schema: &SchemaRef) -> Vec<u8> {
        let mut header = Vec::new();
        self.row(schema.fields().iter().map(|field| Cell::Text(field.name().into())), &mut header);
        header
    }

    fn rows(self, table: &RecordBatch, out: &mut Vec<u8>) {
        for row in 0..table.num_rows() {
            self.row(table.columns().iter().map(|cells| Cell::of(cells, row)), out);
        }
    }

    fn row<'a>(self, cells: impl Iterator<Item = Cell<'a>>, out: &mut Vec<u8>) {
        for (at, cell) in cells.enumerate() {
            if at > 0 {
                out.push(if self == Self::Tsv { b'\t' } else { b',' });
            }
            let text = cell.text().unwrap_or_default();
            // A spreadsheet may split at any of these, whatever the file's own separator is.
            let is_quoted = text.bytes().any(|byte| b",;\t\"\r\n".contains(&byte));
            out.extend(is_quoted.then_some(b'"'));
            out.extend(is_formula(&text).then_some(b'\''));
            if is_quoted {
                out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
                out.push(b'"');
            } else {
                out.extend_from_slice(text.as_bytes());
            }
        }
        out.push(b'\n');
    }
}

/// A whole table under its header.
pub fn csv(table: &RecordBatch) -> String {
    let mut out = Format::Csv.header(table.schema_ref());
    Format::Csv.rows(table, &mut out);
    String::from_utf8(out).expect("cells are text")
}

fn object<'a>(table: &RecordBatch, row: usize, out: &'a mut Vec<u8>) -> Line<'a> {
    let mut line = Line::new(out);
    for (field, cells) in table.schema_ref().fields().iter().zip(table.columns()) {
        line.field(field.name(), &Cell::of(cells, row));
    }
    line
}

/// Whether a spreadsheet would run the text. A signed number, with either decimal mark, is only a number.
fn is_formula(text: &str) -> bool {
    let is_number = || {
        text.ends_with(|last: char| last.is_ascii_digit())
            && text.trim().replacen(',', ".", 1).parse::<f64>().is_ok()
    };
    text.starts_with(['\t', '\r']) || (text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number())
}
