//! Finds the runs of words in a string that the lexicon knows.

use std::ops::Range;

use smallvec::SmallVec;

use super::lexicon::{Fact, KeyHash, Lexicon, Tag};
use super::tokens;
use crate::gazetteer::Gazetteer;
use crate::text::{Gap, Words, is_unspaced};

const LONGEST_NAME_BYTES: usize = 64;
const MOST_SPACED_WORDS: usize = 7;
/// Zipf frequency, in tenths, from which a word is one that everybody knows.
pub const COMMON: u8 = 45;

#[derive(Clone, Debug)]
pub struct Span {
    pub words: Range<usize>,
    /// The same words as a set.
    pub mask: u64,
    /// Positions in [`Parse::senses`].
    pub senses: Range<usize>,
    pub zipf: u8,
    pub uses: u8,
}

/// One string, cut into words and looked up. Reusable, so that a string allocates nothing.
#[derive(Default)]
pub struct Parse {
    pub text: Words,
    pub spans: Vec<Span>,
    pub senses: Vec<Fact>,
    /// Each word's Zipf frequency in tenths, or 0 if it is rare.
    pub zipfs: Vec<u8>,
    /// Runs of words such as "county", with the bits of their roles.
    pub roles: Vec<(u64, u8)>,
    /// Runs of words that are known to name no place.
    pub non_places: Vec<u64>,
    pub(super) buffer: Vec<u8>,
}

pub fn mask_of(words: Range<usize>) -> u64 {
    (u64::MAX >> (64 - words.len())) << words.start
}

impl Parse {
    pub fn read(&mut self, text: &str, lexicon: &Lexicon, gazetteer: &Gazetteer) {
        tokens::read(text, &mut self.text);
        self.look_up(lexicon);
        if self.split_glued_word(lexicon, gazetteer) {
            self.look_up(lexicon);
        }
        self.add_misspellings(lexicon, gazetteer);
    }

    fn look_up(&mut self, lexicon: &Lexicon) {
        self.spans.clear();
        self.senses.clear();
        self.roles.clear();
        self.non_places.clear();
        self.zipfs.clear();
        self.zipfs.resize(self.text.words.len(), 0);
        let (mut runs, mut hashes) = (SmallVec::<[_; 24]>::new(), SmallVec::<[_; 24]>::new());
        self.runs().for_each(|run| {
            let hash = KeyHash::of(self.text.key(run.clone()));
            lexicon.prefetch(hash);
            hashes.push(hash);
            runs.push(run);
        });
        for (run, facts) in
            runs.into_iter().zip(lexicon.get_each(&hashes)).filter(|(_, facts)| !facts.is_empty())
        {
            self.add(run, facts);
        }
    }

    /// The runs of words that could be one name, and the whole string, which could be one joke.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let words = &self.text.words;
        (0..words.len()).flat_map(move |start| {
            let mut spaced = 0;
            let longest = (start + 1..words.len())
                .find(|&next| {
                    spaced += usize::from(words[next].gap != Gap::Joined);
                    words[next].gap == Gap::Break
                        || spaced == MOST_SPACED_WORDS
                        || words[next].folded.end - words[start].folded.start > LONGEST_NAME_BYTES
                })
                .unwrap_or(words.len());
            let whole = (start == 0 && longest < words.len()).then_some(0..words.len());
            (start + 1..=longest).map(move |end| start..end).chain(whole)
        })
    }

    pub fn all_words(&self) -> u64 {
        if self.text.words.is_empty() { 0 } else { mask_of(0..self.text.words.len()) }
    }

    /// The words that have any of these roles.
    pub fn words_with(&self, role_bits: u8) -> u64 {
        self.roles.iter().filter(|(_, bits)| bits & role_bits != 0).fold(0, |words, (mask, _)| words | mask)
    }

    fn add(&mut self, words: Range<usize>, facts: &[Fact]) {
        let mask = mask_of(words.clone());
        let (mut zipf, mut uses) = (0, 0);
        let own = facts.iter().take_while(|fact| !fact.tag().names_a_place()).count();
        for fact in &facts[..own] {
            match fact.tag() {
                Tag::Word => zipf = fact.value(),
                Tag::Uses => uses = fact.value(),
                Tag::Role => self.roles.push((mask, fact.value())),
                _ => self.non_places.push(mask),
            }
        }
        if words.len() == 1 || is_unspaced_run(&self.text, &words) {
            self.zipfs[words.clone()].iter_mut().for_each(|known| *known = zipf.max(*known));
        }
        let mut senses = &facts[own..];
        if zipf >= COMMON {
            senses = &senses[..senses.partition_point(|fact| fact.tag() != Tag::Typo)];
        }
        if !senses.is_empty() {
            let first = self.senses.len();
            self.senses.extend_from_slice(senses);
            self.spans.push(Span { words, mask, senses: first..self.senses.len(), zipf, uses });
        }
    }
}

pub fn is_unspaced_run(text: &Words, run: &Range<usize>) -> bool {
    text.key(run.clone()).starts_with(is_unspaced)
}
