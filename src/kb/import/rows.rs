//! Reads a file as rows of fields, with tabs, commas or semicolons between them.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use smallvec::SmallVec;

use super::tables::Table;

const OPENING_BYTES: u64 = 16 << 10;

pub struct Rows {
    reader: csv::Reader<Box<dyn Read>>,
    record: csv::StringRecord,
    separator: u8,
    /// Whether `record` is the first row, which `next` has yet to give.
    is_ahead: bool,
}

impl Rows {
    /// Reads up to the first fact or header, past any title.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let bar = crate::progress::bytes("Reading", file.metadata()?.len());
        let mut text = crate::text::decoded(bar.wrap_read(file), None);
        let mut opening = Vec::new();
        (&mut text).take(OPENING_BYTES).read_to_end(&mut opening)?;
        let separator = separator(&opening);
        // A last line feed makes every row end alike, so that lines are counted right.
        let text: Box<dyn Read> = Box::new(Cursor::new(opening).chain(text).chain(&b"\n"[..]));
        let reader = (csv::ReaderBuilder::new().has_headers(false).flexible(true))
            .terminator(csv::Terminator::Any(b'\n'))
            .delimiter(separator)
            // Between tabs, quotes mark YAGO's literals.
            .quoting(separator != b'\t')
            .from_reader(text);
        let mut rows = Self { reader, record: csv::StringRecord::new(), separator, is_ahead: true };
        loop {
            ensure!(
                rows.advance()?,
                "it has no row of a subject, a relation and an object, with tabs, commas or semicolons between them"
            );
            let fields = rows.fields();
            // The table of telephone prefixes alone has only two columns.
            if fields.iter().filter(|field| !field.is_empty()).count() > 2
                || Table::with_header(&fields).is_some()
            {
                drop(fields);
                return Ok(rows);
            }
        }
    }

    /// Those of the row last read: after `open`, the first.
    pub fn fields(&self) -> SmallVec<[&str; 6]> {
        self.record.iter().map(str::trim).collect()
    }

    pub fn next(&mut self) -> Result<Option<SmallVec<[&str; 6]>>> {
        let has_row = std::mem::take(&mut self.is_ahead) || self.advance()?;
        Ok(has_row.then(|| self.fields()))
    }

    pub fn has_tabs(&self) -> bool {
        self.separator == b'\t'
    }

    /// That of the row last read.
    pub fn line(&self) -> u64 {
        self.reader.position().line() - 1
    }

    fn advance(&mut self) -> Result<bool> {
        while self.reader.read_record(&mut self.record).context("expected unzipped text in UTF-8")? {
            let text = self.record.as_slice().trim();
            ensure!(!text.contains('\n'), "a quote at or before this line is not closed");
            // `#GoBucks` is a hashtag, and no comment.
            if !(text.is_empty() || text == "#" || text.starts_with("# ")) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Names hold commas and semicolons, but never tabs.
fn separator(opening: &[u8]) -> u8 {
    let rows = || opening.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"# "));
    let rows_with = |separator: &u8| rows().filter(|row| row.trim_ascii().contains(separator)).count();
    // The last wins a tie.
    [b',', b';', b'\t'].into_iter().max_by_key(rows_with).unwrap_or(b'\t')
}
