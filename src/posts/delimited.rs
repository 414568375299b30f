//! Cuts delimited text into rows.
//!
//! The `csv` crate never fails on a stray quote: it takes the following rows into the cell. Posts are full of
//! quotes and many tools write them unescaped, so here a quote opens a cell only if another properly closes it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};

use super::chunk::{Body, MAX_RECORDS};
use super::columns::Columns;
use super::header::Header;
use super::options::Reading;
use super::sources::Sink;
use super::tally::Tally;
use super::text::{MAX_RECORD_BYTES, Text};

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub newline: u8,
    pub has_quotes: bool,
    /// The last cell takes the rest of the line, delimiters and all.
    pub max_cells: usize,
    /// How many cells a row should have, where that is known.
    pub width: usize,
}

/// Where a row's cells are, and whether each is in quotes.
#[derive(Default)]
pub struct Split {
    cells: Vec<(Range<usize>, bool)>,
    has_open_quote: bool,
}

impl Split {
    pub fn cells<'a>(&self, row: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
        self.cells.iter().map(move |(range, is_quoted)| match &row[range.clone()] {
            cell if *is_quoted && cell.contains('"') => cell.replace("\"\"", "\"").into(),
            cell => cell.into(),
        })
    }

    /// A lone `""` is how a table of one column writes an empty value, so it is a row.
    fn is_blank(&self, row: &str) -> bool {
        self.cells(row).all(|cell| cell.trim().is_empty()) && !matches!(self.cells[..], [(_, true)])
    }
}

impl Dialect {
    /// The length of the first row with its line break, or `None` if more bytes are needed to tell.
    pub fn split(self, bytes: &[u8], ended: bool, split: &mut Split) -> Option<usize> {
        split.cells.clear();
        split.has_open_quote = false;
        let mut at = 0;
        loop {
            let rest = &bytes[at..];
            let indent = rest.iter().take_while(|&&byte| byte == b' ').count();
            let opens = self.has_quotes && rest.get(indent) == Some(&b'"');
            let quoted = if opens { self.quoted(&rest[indent..], ended)? } else { None };
            let from = quoted.map_or(0, |length| indent + length);
            let delimiter =
                if split.cells.len() + 1 < self.max_cells { self.delimiter } else { self.newline };
            let stop = memchr::memchr2(delimiter, self.newline, &rest[from..]).map(|stop| from + stop);
            let length = stop.or(ended.then_some(rest.len()))?;
            let is_last = rest.get(length).is_none_or(|&byte| byte == self.newline);
            if quoted.is_some() {
                split.cells.push((at + indent + 1..at + from - 1, true));
            } else {
                let returns =
                    rest[..length].iter().rev().take_while(|&&byte| is_last && byte == b'\r').count();
                split.cells.push((at..at + length - returns, false));
                split.has_open_quote |= opens && !rest[indent + 1..length].contains(&b'"');
            }
            at += (length + 1).min(rest.len());
            if is_last {
                return Some(at);
            }
        }
    }

    /// The length of the quoted cell at the start, if that is what the quote there opens.
    fn quoted(self, bytes: &[u8], ended: bool) -> Option<Option<usize>> {
        let mut at = 1;
        loop {
            let Some(quote) = memchr::memchr(b'"', &bytes[at..]) else {
                return (ended || bytes.len() > MAX_QUOTED_BYTES).then_some(None);
            };
            at += quote + 1;
            if bytes.get(at) != Some(&b'"') {
                break;
            }
            at += 1;
        }
        let next = bytes[at..].iter().find(|&&byte| byte == self.newline || !matches!(byte, b' ' | b'\r'));
        let closes = match next {
            None => ended.then_some(true)?,
            Some(&byte) => byte == self.newline || (byte == self.delimiter && self.max_cells > 1),
        };
        // Tab-separated files are often not quoted at all. Two stray quotes there would enclose whole rows.
        let count = |byte| memchr::memchr_iter(byte, &bytes[..at]).count();
        let holds_rows = self.delimiter == b'\t' && self.width > 1 && count(self.newline) > 0;
        Some((closes && !(holds_rows && count(b'\t') + 1 >= self.width)).then_some(at))
    }
}

/// How far to look for a quote's partner. With no other quote in between, it has none.
const MAX_QUOTED_BYTES: usize = 32 << 20;

pub fn cut(text: &mut Text, header: &Header, reading: &Reading, sink: &mut Sink) -> anyhow::Result<()> {
    let Header { names, dialect, .. } = header;
    let columns = Arc::new(Columns::find(names.iter().map(String::as_str), reading));
    columns.check(names, reading)?;
    text.advance(header.bytes);
    // Only `link` writes a table out again.
    let is_all_kept = !reading.wants_posts() || !reading.extra.is_empty();
    let names = if is_all_kept { names } else { &names[..columns.reach()] };
    let fields: Vec<Field> = names.iter().map(|name| Field::new(name, DataType::Utf8, true)).collect();
    let schema = Arc::new(Schema::new(fields));
    let mut builders: Vec<_> = names.iter().map(|_| StringBuilder::with_capacity(0, 0)).collect();
    let (mut split, mut lines, mut mended) = (Split::default(), Vec::new(), None);
    loop {
        // The last line of a damaged stream may look whole and not be.
        let (pending, is_all) = (text.pending(), text.ended && text.failure.is_none());
        let length = (!pending.is_empty()).then(|| dialect.split(pending, is_all, &mut split)).flatten();
        if let Some(length) = length {
            let mut row = text.validity.text(&pending[..length]).map(Cow::from);
            if row.is_none() && header.is_geotext {
                // The corpus as published cuts some posts in the middle of a character.
                let lossy = String::from_utf8_lossy(&pending[..length]);
                dialect.split(lossy.as_bytes(), true, &mut split);
                row = Some(lossy);
                mended.get_or_insert(text.line);
            }
            match row.as_deref().map(|row| (row, judge(row, &split, header, &columns))) {
                None => sink.refuse(Tally::BAD_ENCODING, text.line, &text.validity.complaint()),
                Some((_, Err(problem))) => sink.refuse(Tally::BAD_RECORD, text.line, &problem),
                Some((_, Ok(false))) => {}
                Some((row, Ok(true))) => {
                    let mut cells = split.cells(row);
                    builders
                        .iter_mut()
                        .for_each(|column| column.append_value(cells.next().unwrap_or_default()));
                    lines.push(text.line);
                }
            }
            text.advance(length);
            if lines.len() < MAX_RECORDS {
                continue;
            }
        }
        if let Some(line) = mended.take_if(|_| length.is_none() && text.ended) {
            sink.warn(line, "here and perhaps later, U+FFFD stands for a character whose bytes are broken");
        }
        let arrays = builders.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef).collect();
        let table = RecordBatch::try_new(schema.clone(), arrays)?;
        sink.send(Body::Rows { table, lines: std::mem::take(&mut lines), columns: columns.clone() })?;
        if length.is_some() {
            continue;
        } else if text.ended {
            return Ok(());
        } else if text.pending().len() > MAX_RECORD_BYTES {
            sink.refuse(Tally::BAD_RECORD, text.line, "the row is longer than 256 MB");
            text.skip_line();
        } else {
            text.fill();
        }
    }
}

/// Whether a row holds a record, or what is wrong with it.
fn judge(row: &str, split: &Split, header: &Header, columns: &Columns) -> Result<bool, String> {
    let (found, wanted) = (split.cells.len(), header.names.len());
    // Tables joined with `cat` repeat their header.
    let is_header = || {
        split.cells(row).zip(&header.names).all(|(cell, name)| cell.trim_start_matches('\u{feff}') == *name)
    };
    if split.is_blank(row) || (wanted > 1 && found == wanted && is_header()) {
        Ok(false)
    } else if split.has_open_quote && header.dialect.delimiter != b'\t' && wanted > 1 {
        Err("a quote is opened and never closed".to_owned())
    } else if found > wanted && split.cells(row).skip(wanted).any(|cell| !cell.trim().is_empty()) {
        Err(format!(
            "{found} cells where the header has {wanted}; a cell that holds the separator needs quotes"
        ))
    } else if found < wanted
        && (found < columns.reach() || !row.ends_with(char::from(header.dialect.newline)))
    {
        // Some tools leave off a row's last cells when they are empty, which does no harm if we do not read them.
        Err(format!("the row is cut off, with {found} of {wanted} cells"))
    } else {
        Ok(true)
    }
}
