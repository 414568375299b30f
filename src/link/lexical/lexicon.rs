//! Everything that the linker knows about a key, found with one lookup.
//!
//! Keys are kept only as 43-bit hashes, so an unknown key is mistaken for a known one about once in
//! five million lookups.

use bytemuck::{Pod, Zeroable};

use crate::gazetteer::PlaceId;
use crate::memory::prefetch;
use crate::stored::{Reader, StoredError, Writer};

const BUCKET_BITS: u32 = 19;
const FINGERPRINT_BITS: u32 = 24;
/// A fact has 24 bits for its place.
pub const MOST_PLACES: usize = 1 << 24;

/// What a fact says. The first four describe the key itself, and the rest give a place that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Tag {
    /// An ordinary word; the value is its Zipf frequency in tenths.
    Word,
    /// A word that stands beside names; the value is its [`Role`].
    Role,
    NonPlace,
    /// The value is how many training users wrote the key, as [`log_count`] gives it.
    Uses,
    Alias,
    Main,
    Alternate,
    /// A name without its "City", "県" or the like.
    Shortened,
    Abbreviation,
    Airport,
    AreaCode,
    Historic,
    Flag,
    /// Training users who wrote the key were at this place.
    Learned,
    /// A name with one letter missing.
    Typo,
}

impl Tag {
    pub const ALL: [Self; 15] = [
        Self::Word,
        Self::Role,
        Self::NonPlace,
        Self::Uses,
        Self::Alias,
        Self::Main,
        Self::Alternate,
        Self::Shortened,
        Self::Abbreviation,
        Self::Airport,
        Self::AreaCode,
        Self::Historic,
        Self::Flag,
        Self::Learned,
        Self::Typo,
    ];

    pub fn names_a_place(self) -> bool {
        self >= Self::Alias
    }

    pub fn is_full_name(self) -> bool {
        matches!(self, Self::Alias | Self::Main | Self::Alternate | Self::Shortened)
    }
}

/// The job of a word that stands beside a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    City,
    Admin2,
    Admin1,
    Area,
    Filler,
    StreetAfter,
    StreetBefore,
    Origin,
}

impl Role {
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// The finest level that a name settles. "Bay Area" points at San Francisco but settles only the state.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Settles {
    #[default]
    Place,
    Admin1,
    Country,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Fact {
    /// The key's fingerprint above the value.
    head: u32,
    /// From the top: the place, the tag (4 bits), what it settles (2), and the name's words (2).
    body: u32,
}

impl Fact {
    pub fn about_key(tag: Tag, value: u8) -> Self {
        Self { head: value.into(), body: (tag as u32) << 4 }
    }

    pub fn sense(tag: Tag, place: PlaceId, settles: Settles, words: usize) -> Self {
        Self { head: 0, body: place.0 << 8 | (tag as u32) << 4 | (settles as u32) << 2 | words.min(3) as u32 }
    }

    pub fn with_value(self, value: u8) -> Self {
        Self { head: self.head & !0xFF | u32::from(value), ..self }
    }

    /// For a sense: how many training users who wrote the key were there, as [`log_count`] gives it.
    pub fn value(self) -> u8 {
        self.head as u8
    }

    pub fn place(self) -> PlaceId {
        PlaceId(self.body >> 8)
    }

    pub fn tag(self) -> Tag {
        Tag::ALL[(self.body as usize >> 4 & 15).min(Tag::ALL.len() - 1)]
    }

    pub fn settles(self) -> Settles {
        [Settles::Place, Settles::Admin1, Settles::Country, Settles::Country][self.body as usize >> 2 & 3]
    }

    /// How many words the name is written in, up to 3.
    pub fn words(self) -> usize {
        self.body as usize & 3
    }
}

/// Twenty times the natural logarithm of one more than a count.
pub fn log_count(count: usize) -> u8 {
    ((count as f32).ln_1p() * 20.0).round() as u8
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyHash(u64);

impl KeyHash {
    #[inline]
    pub fn of(key: impl AsRef<[u8]>) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(key.as_ref()) >> (64 - BUCKET_BITS - FINGERPRINT_BITS))
    }

    fn bucket(self) -> usize {
        (self.0 >> FINGERPRINT_BITS) as usize
    }

    fn fingerprint(self) -> u32 {
        self.0 as u32 & ((1 << FINGERPRINT_BITS) - 1)
    }
}

/// Calls `each` with the hash of `key` less one letter, for each letter but the first.
pub fn for_each_deletion(key: &str, buffer: &mut Vec<u8>, mut each: impl FnMut(KeyHash)) {
    let mut previous = '\0';
    for (at, letter) in key.char_indices().skip(1) {
        if std::mem::replace(&mut previous, letter) != letter {
            buffer.clear();
            buffer.extend_from_slice(&key.as_bytes()[..at]);
            buffer.extend_from_slice(&key.as_bytes()[at + letter.len_utf8()..]);
            each(KeyHash::of(&*buffer));
        }
    }
}

pub struct Lexicon {
    bucket_starts: Vec<u32>,
    facts: Vec<Fact>,
}

impl Lexicon {
    /// `entries` are sorted by hash. A key's own facts come first, then its senses from the best known.
    pub fn new(entries: impl IntoIterator<Item = (KeyHash, Fact)>) -> Self {
        let mut sizes = vec![0; 1 << BUCKET_BITS];
        let facts = (entries.into_iter())
            .map(|(hash, fact)| {
                sizes[hash.bucket()] += 1;
                Fact { head: hash.fingerprint() << 8 | u32::from(fact.value()), ..fact }
            })
            .collect();
        Self::from_sizes(&sizes, facts)
    }

    fn from_sizes(sizes: &[u16], facts: Vec<Fact>) -> Self {
        let mut total = 0;
        let ends = sizes.iter().map(|&size| {
            total += u32::from(size);
            total
        });
        Self { bucket_starts: [0].into_iter().chain(ends).collect(), facts }
    }

    pub fn read(file: &Reader) -> Result<Self, StoredError> {
        Ok(Self::from_sizes(&file.array("bucket_sizes")?, file.array("facts")?))
    }

    pub fn write(&self, file: &mut Writer) {
        let sizes: Vec<u16> = self.bucket_starts.windows(2).map(|ends| (ends[1] - ends[0]) as u16).collect();
        file.array("bucket_sizes", &sizes).array("facts", &self.facts);
    }

    /// The same lexicon over another gazetteer, less the places that it lacks.
    pub fn renumbered(&self, new_id: impl Fn(PlaceId) -> Option<PlaceId>) -> Self {
        let new_id = &new_id;
        Self::new(self.bucket_starts.windows(2).zip(0u64..).flat_map(|(ends, bucket)| {
            self.facts[ends[0] as usize..ends[1] as usize].iter().filter_map(move |&fact| {
                let place = if fact.tag().names_a_place() { new_id(fact.place())? } else { fact.place() };
                let hash = KeyHash(bucket << FINGERPRINT_BITS | u64::from(fact.head >> 8));
                Some((hash, Fact { body: place.0 << 8 | fact.body & 0xFF, ..fact }))
            })
        }))
    }

    #[inline]
    pub fn get(&self, hash: KeyHash) -> &[Fact] {
        matching(self.bucket(hash), hash)
    }

    /// Starts to fetch where a key's facts are.
    #[inline(always)]
    pub fn prefetch(&self, hash: KeyHash) {
        prefetch(&self.bucket_starts[hash.bucket()]);
    }

    /// As [`Lexicon::get`] for each hash. They wait for memory together, and not in turn.
    #[inline]
    pub fn get_each<'a>(&'a self, hashes: &[KeyHash]) -> impl Iterator<Item = &'a [Fact]> {
        for &hash in hashes {
            let bucket = self.bucket(hash);
            prefetch(bucket);
            prefetch(&bucket[bucket.len().saturating_sub(1)..]);
        }
        hashes.iter().map(|&hash| self.get(hash))
    }

    #[inline]
    fn bucket(&self, hash: KeyHash) -> &[Fact] {
        let ends = &self.bucket_starts[hash.bucket()..][..2];
        &self.facts[ends[0] as usize..ends[1] as usize]
    }
}

#[inline]
fn matching(bucket: &[Fact], hash: KeyHash) -> &[Fact] {
    let is_wanted = |fact: &Fact| fact.head >> 8 == hash.fingerprint();
    let Some(first) = bucket.iter().position(is_wanted) else { return &[] };
    let last = bucket.iter().rposition(is_wanted).unwrap_or(first);
    &bucket[first..=last]
}
