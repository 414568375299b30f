//! What training users taught about each term: its row of the network, and where its writers cluster.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::maths::{quick_exp, quick_ln};
use super::table::{read_keys, read_rows, write_keys, write_rows};
use super::terms::{KEY_BITS, Key, Terms};
use crate::keyed::Keyed;
use crate::memory::prefetch;
use crate::stored::{Reader, StoredError, Writer};

/// Unknown words beyond this many are not spelt out: so long a text says enough without them.
const MOST_SPELT_WORDS: usize = 12;
const LONGEST_SPELT_BYTES: usize = 40;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Row {
    /// How many training users wrote it: at least two.
    pub users: u32,
    pub peaks_at: u32,
    /// How many of them had a known region, and not only a country.
    pub placed: u16,
    pub peaks: u8,
    /// That of its most potent peak.
    pub potency: u8,
    /// Its inverse document frequency.
    pub rarity: f32,
}

/// A region or country that holds more of a term's writers than chance would put there.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Peak {
    /// `NONE` for a whole country.
    pub region: u16,
    pub country: u16,
    /// The writers that it is a part of: all of them for a country, and the country's for a region.
    pub among: u16,
    /// Shares in 255ths, close by and in the wider surroundings.
    pub shares: [u8; 2],
    /// Minus the log of the shares that chance would give, in sixteenths.
    pub chances: [u8; 2],
}

impl Peak {
    pub const CHANCE_STEP: f32 = -1.0 / 16.0;

    /// Roughly what it will add to the log-odds of its place. It decides which peaks are weighed at all.
    pub fn potency(&self) -> f32 {
        let among = f32::from(self.among);
        let at_scale = |scale: usize| {
            let (share, chance) = (
                f32::from(self.shares[scale]) / 256.0,
                quick_exp(f32::from(self.chances[scale]) * Self::CHANCE_STEP),
            );
            quick_ln(
                (share * among + 1.0) / (chance * among + 1.0) * ((1.0 - chance) * among + 2.0)
                    / ((1.0 - share) * among + 2.0),
            )
        };
        at_scale(0).max(at_scale(1))
    }
}

pub(super) struct Lexicon {
    /// Rows are in the order of their keys.
    index: Keyed<Option<u32>, KEY_BITS>,
    pub rows: Vec<Row>,
    pub peaks: Vec<Peak>,
    /// How many rows of the network, after those of the terms, stand for runs of letters.
    pub buckets: u32,
    /// How many users it was made from.
    pub users: u32,
}

impl Lexicon {
    /// From rising keys, each with its number of writers.
    pub fn new(counts: &[(Key, u32)], users: u32, buckets: u32) -> Self {
        let row = |&(_, writers): &(Key, u32)| Row {
            users: writers,
            rarity: rarity(writers, users),
            ..Row::default()
        };
        let index = Keyed::new(counts.iter().enumerate().map(|(at, &(key, _))| (key, Some(at as u32))));
        Self { index, rows: counts.iter().map(row).collect(), peaks: Vec::new(), buckets, users }
    }

    pub fn prefetch(&self, terms: &Terms) {
        terms.terms.iter().for_each(|term| self.index.prefetch(term.key));
    }

    /// The row of each term.
    pub fn look_up(&self, terms: &Terms) -> Vec<Option<u32>> {
        let rows: Vec<_> = terms.terms.iter().map(|term| self.index.get(term.key)).collect();
        rows.iter().for_each(|row| prefetch(&self.rows[row.unwrap_or(0) as usize..]));
        rows
    }

    pub fn peaks(&self, row: u32) -> &[Peak] {
        let row = &self.rows[row as usize];
        &self.peaks[row.peaks_at as usize..][..row.peaks as usize]
    }

    /// The network's input: rows and their weights, as TF-IDF of unit length.
    pub fn bag(&self, terms: &Terms, rows: &[Option<u32>]) -> Vec<(u32, f32)> {
        let mut bag = Vec::with_capacity(rows.len() + 12 * MOST_SPELT_WORDS);
        let (unknown_rarity, mut squares, mut spelt) = (rarity(1, self.users), 0.0, 0);
        for (term, &row) in terms.terms.iter().zip(rows) {
            let repeats = (term.posts as f32).sqrt().min(4.0);
            let weight = repeats * row.map_or(unknown_rarity, |row| self.rows[row as usize].rarity);
            squares += weight * weight;
            match row {
                Some(row) => bag.push((row, weight * term.strength())),
                None if spelt < MOST_SPELT_WORDS => {
                    spelt += 1;
                    self.spell(terms.spelling(term), weight * term.strength(), &mut bag);
                }
                None => {}
            }
        }
        let length = f32::sqrt(squares);
        bag.iter_mut().for_each(|(_, weight)| *weight /= length);
        bag
    }

    /// Shares a weight among the rows for a word's runs of three and four letters.
    pub fn spell(&self, word: &str, weight: f32, bag: &mut Vec<(u32, f32)>) {
        if word.len() > LONGEST_SPELT_BYTES || word.chars().nth(1).is_none() {
            return;
        }
        let mut padded = [b' '; LONGEST_SPELT_BYTES + 2];
        padded[1..=word.len()].copy_from_slice(word.as_bytes());
        let mut cuts = smallvec::SmallVec::<[usize; 32]>::from_iter([0]);
        cuts.extend(word.char_indices().map(|(at, _)| at + 1).chain([word.len() + 1, word.len() + 2]));
        let runs = cuts.windows(4).chain(cuts.windows(5));
        let share = weight / (runs.clone().count() as f32).sqrt();
        bag.extend(runs.map(|run| {
            let hash = xxh3_64(&padded[run[0]..run[run.len() - 1]]) as u32;
            (self.rows.len() as u32 + (hash & (self.buckets - 1)), share)
        }));
    }

    pub fn write(&self, file: &mut Writer) {
        write_keys(file, "lexicon keys", self.index.iter().map(|(key, _)| key));
        let counts: Vec<_> = self
            .rows
            .iter()
            .map(|row| {
                [row.users, u32::from(row.placed) << 16 | u32::from(row.potency) << 8 | u32::from(row.peaks)]
            })
            .collect();
        write_rows(file, "lexicon counts", &counts);
        write_rows(file, "lexicon peaks", &self.peaks);
        file.json("lexicon sizes", &(self.users, self.buckets));
    }

    pub fn read(file: &Reader) -> Result<Self, StoredError> {
        let counts: Vec<[u32; 2]> = read_rows(file, "lexicon counts")?;
        let keys = read_keys(file, "lexicon keys")?;
        let writers: Vec<_> = keys.into_iter().zip(&counts).map(|(key, &[users, _])| (key, users)).collect();
        let (users, buckets) = file.json("lexicon sizes")?;
        let mut lexicon =
            Self { peaks: read_rows(file, "lexicon peaks")?, ..Self::new(&writers, users, buckets) };
        let mut peaks_at = 0;
        for (row, [_, packed]) in lexicon.rows.iter_mut().zip(counts) {
            (row.peaks_at, row.placed, row.potency, row.peaks) =
                (peaks_at, (packed >> 16) as u16, (packed >> 8) as u8, packed as u8);
            peaks_at += u32::from(row.peaks);
        }
        Ok(lexicon)
    }
}

fn rarity(writers: u32, users: u32) -> f32 {
    1.0 + ((users + 1) as f32 / (writers + 1) as f32).ln()
}
