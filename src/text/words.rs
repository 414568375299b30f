//! Cuts a short text into folded words that remember where they came from.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::{Block, fold_char, is_mark, is_unspaced};

/// What stands between a word and the one before it, from the closest bond to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing: the next letter of an unspaced script, a hump of `CamelCase`, digits after letters.
    Joined,
    /// Spaces, or punctuation that names contain: `.`, `'`, `-`, `_`.
    Space,
    Comma,
    /// Any other separator, or the start of the text.
    Break,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    Title,
    Upper,
    /// Digits and scripts without case.
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// Bytes of [`Words::folded`].
    pub folded: Range<usize>,
    /// Bytes of the original text.
    pub source: Range<usize>,
    pub gap: Gap,
    pub case: Case,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Unspaced,
}

/// Letters or digits that no word can end within: one character, or a run of ASCII such as `NYc` or `305`.
struct Piece {
    word: Word,
    class: Class,
    starts_upper: bool,
    ends_small: bool,
    is_mark: bool,
}

/// What the text so far leaves for the next piece.
struct Tail {
    gap: Gap,
    class: Class,
    ends_small: bool,
}

/// Reusable, so that reading a text allocates nothing.
#[derive(Default)]
pub struct Words {
    /// The text's [`key`](super::key): a run of words is one slice of it.
    pub folded: String,
    pub words: Vec<Word>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        words.read(text);
        words
    }

    pub fn read(&mut self, text: &str) {
        self.folded.clear();
        self.words.clear();
        let mut tail = Tail { gap: Gap::Break, class: Class::Letter, ends_small: false };
        let mut at = 0;
        while let Some(character) = text[at..].chars().next() {
            at = match character.is_ascii() {
                true => self.read_ascii(text, at, &mut tail),
                false => self.read_character(character, at, &mut tail),
            };
        }
        self.folded.make_ascii_lowercase();
    }

    /// Returns where the character ends.
    fn read_character(&mut self, character: char, at: usize, tail: &mut Tail) -> usize {
        let (start, end) = (self.folded.len(), at + character.len_utf8());
        if !fold_char(character, |letter| self.folded.push(letter)) {
            tail.gap = tail.gap.max(gap_of(character));
        } else if let Some(letter) = self.folded[start..].chars().next() {
            let class = match letter {
                '0'..='9' => Class::Digit,
                _ if is_unspaced(letter) => Class::Unspaced,
                _ => Class::Letter,
            };
            let (starts_upper, ends_small) = (character.is_uppercase(), character.is_lowercase());
            let case = case_of(starts_upper, ends_small);
            let word = Word { folded: start..self.folded.len(), source: at..end, gap: tail.gap, case };
            let is_mark = class == Class::Unspaced && is_mark(letter);
            self.add(Piece { word, class, starts_upper, ends_small, is_mark }, tail);
        }
        end
    }

    /// Does for a block's opening run of ASCII what [`Words::read_character`] would, a word at a time.
    #[inline(always)]
    fn read_ascii(&mut self, text: &str, from: usize, tail: &mut Tail) -> usize {
        let bytes = &text.as_bytes()[from..];
        let block = Block::of(bytes);
        let length = (block.within(0x80..=0xFF).trailing_zeros() as usize).min(bytes.len());
        let within = |range| block.within(range) & u64::MAX >> (Block::BYTES - length);
        let (small, upper, digit) = (within(b'a'..=b'z'), within(b'A'..=b'Z'), within(b'0'..=b'9'));
        let continuing = small & (small | upper) << 1 | upper & upper << 1 | digit & digit << 1;
        let mut firsts = (small | upper | digit) & !continuing;
        let mut lasts = (small | upper | digit) & !(continuing >> 1);
        let widen = |gap: Gap, &byte: &u8| gap.max(ASCII_GAPS[usize::from(byte % 128)]);
        let mut done = 0;
        while firsts != 0 {
            let (first, last) = (firsts.trailing_zeros() as usize, lasts.trailing_zeros() as usize);
            (firsts, lasts) = (firsts & (firsts - 1), lasts & (lasts - 1));
            let gap = match bytes[done..first] {
                [ref only] => widen(tail.gap, only),
                ref several => several.iter().fold(tail.gap, widen),
            };
            let (source, start) = (from + first..from + last + 1, self.folded.len());
            let folded = start..start + source.len();
            // Copying a fixed length and cutting it back is much quicker than copying any length.
            match text.get(source.start..source.start + 16).filter(|_| source.len() <= 16) {
                Some(longer) => self.folded.push_str(longer),
                None => self.folded.push_str(&text[source.clone()]),
            }
            self.folded.truncate(folded.end);
            let (starts_upper, ends_small) = (upper >> first & 1 == 1, small >> last & 1 == 1);
            let class = if digit >> first & 1 == 1 { Class::Digit } else { Class::Letter };
            let word = Word { folded, source, gap, case: case_of(starts_upper, ends_small) };
            self.add(Piece { word, class, starts_upper, ends_small, is_mark: false }, tail);
            done = last + 1;
        }
        tail.gap = bytes[done..length].iter().fold(tail.gap, widen);
        from + length
    }

    /// Lengthens the last word, or starts another.
    #[inline(always)]
    fn add(&mut self, piece: Piece, tail: &mut Tail) {
        let continues = piece.word.gap == Gap::Joined
            && match piece.class {
                Class::Unspaced => piece.is_mark,
                class => class == tail.class && !(piece.starts_upper && tail.ends_small),
            };
        match self.words.last_mut().filter(|_| continues) {
            Some(word) => {
                (word.folded.end, word.source.end) = (piece.word.folded.end, piece.word.source.end);
                if piece.ends_small && word.case == Case::Upper {
                    word.case = Case::Title;
                }
            }
            None => self.words.push(piece.word),
        }
        *tail = Tail { gap: Gap::Joined, class: piece.class, ends_small: piece.ends_small };
    }

    /// The key of a run of words.
    #[inline]
    pub fn key(&self, run: Range<usize>) -> &str {
        &self.folded[self.words[run.start].folded.start..self.words[run.end - 1].folded.end]
    }

    /// The same, without the check that it starts and ends between characters.
    #[inline(always)]
    pub fn key_bytes(&self, run: Range<usize>) -> &[u8] {
        &self.folded.as_bytes()[self.words[run.start].folded.start..self.words[run.end - 1].folded.end]
    }

    /// The hash of each word's key.
    pub fn hashes(&self) -> impl Iterator<Item = u64> {
        self.words.iter().map(|word| xxh3_64(&self.folded.as_bytes()[word.folded.clone()]))
    }

    /// Where a run of words lies in the original text, in bytes.
    pub fn source(&self, run: Range<usize>) -> Range<usize> {
        self.words[run.start].source.start..self.words[run.end - 1].source.end
    }
}

#[inline(always)]
fn case_of(starts_upper: bool, ends_small: bool) -> Case {
    [[Case::None, Case::Lower], [Case::Upper, Case::Title]][usize::from(starts_upper)]
        [usize::from(ends_small)]
}

const ASCII_GAPS: [Gap; 128] = {
    let (mut gaps, mut byte) = ([Gap::Break; 128], 0u8);
    while byte < 128 {
        gaps[byte as usize] = gap_of(byte as char);
        byte += 1;
    }
    gaps
};

const fn gap_of(separator: char) -> Gap {
    match separator {
        ',' | '،' | '，' | '、' => Gap::Comma,
        '\n' => Gap::Break,
        '.' | '\'' | '’' | '‘' | '`' | '´' | '-' | '_' => Gap::Space,
        _ if separator.is_whitespace() => Gap::Space,
        _ => Gap::Break,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> Vec<String> {
        let words = Words::of(text);
        (0..words.words.len()).map(|at| words.key(at..at + 1).to_owned()).collect()
    }

    #[test]
    fn words_end_at_separators_humps_digits_and_unspaced_letters() {
        assert_eq!(keys("#NewYork305, São Paulo/SP"), ["new", "york", "305", "sao", "paulo", "sp"]);
        assert_eq!(keys("in福島が"), ["in", "福", "島", "か\u{3099}"]);
    }

    #[test]
    fn blocks_of_ascii_read_as_their_characters_do_one_by_one() {
        let pieces = [
            "a", "town", "NY", "Q", "7", "2010", " ", ", ", "-", "!", "\n", "\0", "é", "É", "\u{301}", "東",
            "²", "ß",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..3000 {
            let kinds = [3, 12, pieces.len()][round % 3];
            let text: String = (0..random.usize(..90)).map(|_| pieces[random.usize(..kinds)]).collect();
            let mut tail = Tail { gap: Gap::Break, class: Class::Letter, ends_small: false };
            let mut expected = Words::default();
            for (at, character) in text.char_indices() {
                expected.read_character(character, at, &mut tail);
            }
            let read = Words::of(&text);
            assert_eq!((read.folded, read.words), (expected.folded, expected.words), "{text:?}");
        }
    }

    #[test]
    fn words_keep_their_case_gap_and_place() {
        let text = "📍Évry, FR";
        let words = Words::of(text);
        assert_eq!(&text[words.source(0..1)], "Évry");
        let seen: Vec<_> = words.words.iter().map(|word| (word.case, word.gap)).collect();
        assert_eq!(seen, [(Case::Title, Gap::Break), (Case::Upper, Gap::Comma)]);
    }
}
