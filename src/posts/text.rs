//! A window that moves over a stream of text and counts its lines.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

const READ_BYTES: usize = 256 << 10;

/// Ten times a timeline of 3,200 raw tweets on one line.
pub const MAX_RECORD_BYTES: usize = 256 << 20;

pub struct Text<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// The line on which the pending bytes start.
    pub line: u64,
    /// What ends a line: a carriage return in files from old Macs.
    pub newline: u8,
    /// Whether the pending bytes are the last.
    pub ended: bool,
    /// Why the stream ended early. What came before is still read.
    pub failure: Option<io::Error>,
    pub validity: Validity,
}

impl<'a> Text<'a> {
    pub fn new(reader: impl Read + 'a, encoding: Option<&'static Encoding>) -> Self {
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        Self {
            reader: Box::new(crate::text::decoded(reader, encoding)),
            buffer: Vec::new(),
            start: 0,
            end: 0,
            line: 1,
            newline: b'\n',
            ended: false,
            failure: None,
            validity: Validity(encoding.filter(|&encoding| encoding != UTF_16LE && encoding != UTF_16BE)),
        }
    }

    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.line += memchr::memchr_iter(self.newline, &self.pending()[..bytes]).count() as u64;
        self.start += bytes;
    }

    /// Takes what the stream has ready, so that a live one is answered as it comes. A long record doubles the
    /// window instead, since each call has its caller scan it again.
    pub fn fill(&mut self) {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let goal = if self.end > READ_BYTES { 2 * self.end } else { self.end + 1 };
        self.buffer.resize(self.buffer.len().max(goal + READ_BYTES), 0);
        while self.end < goal && !self.ended {
            match self.reader.read(&mut self.buffer[self.end..goal + READ_BYTES]) {
                Ok(0) => self.ended = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.failure) = (true, Some(error)),
            }
        }
    }

    /// Drops everything up to the next line, however far off that is.
    pub fn skip_line(&mut self) {
        loop {
            let found = memchr::memchr(self.newline, self.pending());
            self.advance(found.map_or(self.pending().len(), |at| at + 1));
            if found.is_some() || self.ended {
                return;
            }
            self.fill();
        }
    }
}

/// Tells whether decoded bytes were valid in the file. It holds the encoding unless that is one of Unicode's.
#[derive(Clone, Copy)]
pub struct Validity(Option<&'static Encoding>);

impl Validity {
    /// UTF-8 passes through the decoder untouched. In other encodings it puts U+FFFD for what is invalid.
    pub fn text(self, bytes: &[u8]) -> Option<&str> {
        str::from_utf8(bytes).ok().filter(|text| self.0.is_none() || !text.contains('\u{fffd}'))
    }

    pub fn complaint(self) -> String {
        let name = self.0.unwrap_or(UTF_8).name();
        format!("bytes that are not valid {name}; name the file's encoding, as in --encoding windows-1252")
    }
}
