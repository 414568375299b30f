//! Reads a user's posts into their distinct terms: words, names, letters beyond ASCII and emoji.
//! Training and serving both read through here.

mod post;
mod seen;

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::atlas::{Atlas, Entry};
use super::mask::push_masked;
use crate::kb::{KnowledgeBase, NameId};
use crate::memory::prefetch;
use crate::posts::Post;
use crate::text::{Words, is_unspaced};
use post::PostReader;
use seen::Seen;

/// What words that a user only retweeted count for, beside their own.
const RETWEET_WEIGHT: f32 = 0.5;
/// Scratch space beyond this many words is given back after use.
const MOST_KEPT_WORDS: usize = 1 << 14;

/// Posts are cut this many at a time, so that what their words need arrives from memory meanwhile.
const POSTS_AT_ONCE: usize = 6;

/// A term as models hold it: 40 bits of its hash, so that no model holds a word itself.
pub(super) type Key = u64;
pub(super) const KEY_BITS: u32 = 40;

pub(super) fn word_key(folded: &str) -> Key {
    key_of(xxh3_64(folded.as_bytes()))
}

fn key_of(hash: u64) -> Key {
    hash >> (64 - KEY_BITS)
}

/// The key of a run of words, from that of all but its last.
#[inline(always)]
pub(super) fn extend_key(head: Key, last: Key) -> Key {
    key_of(xxh3_64_with_seed(&last.to_le_bytes(), head))
}

pub(super) fn run_key(words: &Words) -> Option<Key> {
    words.hashes().map(key_of).reduce(extend_key)
}

pub(super) fn symbol_key(symbol: char) -> Key {
    extend_key(0, symbol.into())
}

/// The characters that are terms of their own, since folding would lose them. Broken bytes tell only
/// how a corpus was collected.
pub(super) fn symbols(text: &str) -> impl Iterator<Item = (usize, char)> {
    let text = if text.is_ascii() { "" } else { text };
    text.char_indices().filter(|&(_, symbol)| {
        !symbol.is_ascii() && !is_unspaced(symbol) && symbol != char::REPLACEMENT_CHARACTER
    })
}

/// How a name was written: one bit each in [`Term::uses`].
#[derive(Clone, Copy)]
pub(super) enum Use {
    Capitalised,
    Upper,
    Hashtag,
    AfterAtSign,
    AfterIn,
    AfterTo,
    AfterComma,
    /// Beside another capitalised word, as in a person's name.
    AmongCapitals,
    /// Not as part of a longer name.
    Whole,
    EndsPhrase,
    Caseless,
}

impl Use {
    pub const COUNT: usize = Self::Caseless as usize + 1;
}

pub(super) struct Term {
    pub key: Key,
    /// Its first use, in bytes of [`Terms::text`].
    pub source: Range<u32>,
    /// In bytes of [`Terms::folded`].
    folded: Range<u32>,
    /// 0 for a symbol.
    pub words: u8,
    /// Whether it was ever in the user's own words.
    is_own: bool,
    pub uses: u16,
    pub posts: u32,
    last_post: u32,
    pub entry: Entry,
    pub entity: Option<NameId>,
    /// The terms for the names right before and after it, as in "Portland, Maine".
    pub beside: [Option<u32>; 2],
}

impl Term {
    pub fn strength(&self) -> f32 {
        if self.is_own { 1.0 } else { RETWEET_WEIGHT }
    }

    /// The length of its folded form in bytes.
    pub fn size(&self) -> usize {
        self.folded.len()
    }

    pub fn was(&self, written: Use) -> bool {
        self.uses >> written as u16 & 1 == 1
    }
}

#[derive(Default)]
pub(super) struct Terms {
    /// The posts, masked.
    pub text: String,
    folded: String,
    pub terms: Vec<Term>,
}

/// One post, masked and cut into words.
#[derive(Default)]
struct Cut {
    words: Words,
    hashes: Vec<u64>,
    /// In bytes of [`Terms::text`].
    text: Range<usize>,
    /// Where its folded form starts in [`Terms::folded`].
    folded_start: usize,
    /// Where in the post someone else's words start.
    retweet_start: usize,
    /// Among the user's distinct posts, from 1.
    number: u32,
}

#[derive(Default)]
struct Scratch {
    cuts: [Cut; POSTS_AT_ONCE],
    posts: FxHashSet<u64>,
    seen: Seen,
    names: Vec<(Range<usize>, u32)>,
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

impl Terms {
    pub fn read(posts: &[Post], atlas: &Atlas, kb: Option<&KnowledgeBase>) -> Self {
        let bytes = posts.iter().map(|post| post.text.len()).sum();
        let mut terms = Self {
            text: String::with_capacity(bytes),
            folded: String::with_capacity(bytes),
            terms: Vec::with_capacity((bytes / 6).min(1024)),
        };
        SCRATCH.with_borrow_mut(|scratch| {
            let Scratch { cuts, posts: prints, seen, names } = scratch;
            seen.reset(bytes / 3);
            prints.clear();
            for (round, some) in posts.chunks(POSTS_AT_ONCE).enumerate() {
                for later in posts.iter().skip((round + 1) * POSTS_AT_ONCE).take(POSTS_AT_ONCE) {
                    later.text.as_bytes().chunks(64).take(4).for_each(prefetch);
                }
                let mut count = 0;
                for post in some {
                    if terms.cut(post, &mut cuts[count], prints) {
                        cuts[count].prefetch(atlas, kb);
                        count += 1;
                    }
                }
                for cut in &cuts[..count] {
                    let text = &terms.text[cut.text.clone()];
                    PostReader { cut, text, atlas, terms: &mut terms.terms, seen, names }.read(kb);
                }
            }
            if cuts.iter().map(|cut| cut.hashes.capacity()).sum::<usize>() + seen.capacity() > MOST_KEPT_WORDS
            {
                *scratch = Scratch::default();
            }
        });
        terms
    }

    /// False for a post that repeats one of those with these `prints`, but for numbers and punctuation.
    fn cut(&mut self, post: &Post, cut: &mut Cut, prints: &mut FxHashSet<u64>) -> bool {
        let start = self.text.len();
        let marked = push_masked(&post.text, &mut self.text);
        cut.retweet_start = if post.is_retweet { 0 } else { marked.map_or(usize::MAX, |at| at - start) };
        cut.words.read(&self.text[start..]);
        cut.hashes.clear();
        cut.hashes.extend(cut.words.hashes());
        if !prints.insert(cut.print()) {
            self.text.truncate(start);
            return false;
        }
        (cut.text, cut.folded_start, cut.number) =
            (start..self.text.len(), self.folded.len(), prints.len() as u32);
        self.folded.push_str(&cut.words.folded);
        true
    }

    /// A single word's folded letters. Empty for other terms.
    pub fn spelling(&self, term: &Term) -> &str {
        if term.words == 1 { &self.folded[term.folded.start as usize..term.folded.end as usize] } else { "" }
    }

    pub fn typed(&self, term: &Term) -> &str {
        &self.text[term.source.start as usize..term.source.end as usize]
    }

    /// The log of how much was said.
    pub fn length(&self) -> f32 {
        (self.terms.len() as f32).ln_1p()
    }
}

impl Cut {
    #[inline(always)]
    fn key(&self, word: usize) -> Key {
        key_of(self.hashes[word])
    }

    fn print(&self) -> u64 {
        let Words { folded, words } = &self.words;
        let spoken =
            (0..words.len()).filter(|&at| !folded.as_bytes()[words[at].folded.start].is_ascii_digit());
        spoken.fold(u64::from(self.retweet_start == usize::MAX), |print, at| {
            print.rotate_left(7) ^ self.key(at)
        })
    }

    /// Asks memory for what reading the post will look up.
    fn prefetch(&self, atlas: &Atlas, kb: Option<&KnowledgeBase>) {
        self.hashes.iter().for_each(|&hash| atlas.entries.prefetch(key_of(hash)));
        for pair in self.hashes.windows(2) {
            atlas.entries.prefetch_unlikely(extend_key(key_of(pair[0]), key_of(pair[1])));
        }
        if let Some(kb) = kb {
            kb.prefetch(&self.words, &self.hashes);
        }
    }
}
