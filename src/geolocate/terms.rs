//! Reads a user's posts into their distinct terms: words, names, letters beyond ASCII and emoji.
//! Training and serving both read through here.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::atlas::{Atlas, Entry};
use super::mask::push_masked;
use super::seen::Seen;
use crate::kb::{KnowledgeBase, Mention, NameId};
use crate::memory::prefetch;
use crate::posts::Post;
use crate::text::{Case, Gap, Word, Words, is_unspaced};

/// What words that a user only retweeted count for, beside their own.
const RETWEET_WEIGHT: f32 = 0.5;
/// A word in lower case that is commoner than this, on the Zipf scale, is never an entity.
const COMMONEST_ENTITY: f32 = 5.6;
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
                        cuts[count].expect(atlas, kb);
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
    fn expect(&self, atlas: &Atlas, kb: Option<&KnowledgeBase>) {
        self.hashes.iter().for_each(|&hash| atlas.entries.expect(key_of(hash)));
        for pair in self.hashes.windows(2) {
            atlas.entries.expect_unlikely(extend_key(key_of(pair[0]), key_of(pair[1])));
        }
        if let Some(kb) = kb {
            kb.expect(&self.words, &self.hashes);
        }
    }
}

struct PostReader<'a> {
    cut: &'a Cut,
    text: &'a str,
    atlas: &'a Atlas,
    terms: &'a mut Vec<Term>,
    seen: &'a mut Seen,
    /// The post's names: their words, and their terms.
    names: &'a mut Vec<(Range<usize>, u32)>,
}

impl<'a> PostReader<'a> {
    fn read(mut self, kb: Option<&KnowledgeBase>) {
        let cut = self.cut;
        self.names.clear();
        for first in 0..cut.hashes.len() {
            self.read_from(first);
        }
        for (at, symbol) in symbols(self.text) {
            self.add(symbol_key(symbol), at..at + symbol.len_utf8(), 0..0, 0);
        }
        if let Some(kb) = kb {
            kb.find_hashed(&cut.words, &cut.hashes, |mention| self.add_entity(mention));
        }
        self.note_uses();
    }

    fn add_entity(&mut self, Mention { words, name }: Mention) {
        let key = words.clone().map(|at| self.cut.key(at)).reduce(extend_key).expect("a name has a word");
        let term = self.add_run(key, words.clone());
        if self.terms[term as usize].entry.zipf() < COMMONEST_ENTITY
            || self.word(words.start).case != Case::Lower
        {
            self.terms[term as usize].entity = Some(name);
            self.names.push((words, term));
        }
    }

    /// Adds the word, and the runs of words that start with it and are worth knowing.
    #[inline(always)]
    fn read_from(&mut self, first: usize) {
        let mut key = self.cut.key(first);
        let term = self.add_run(key, first..first + 1);
        let mut entry = self.terms[term as usize].entry;
        if entry.is_name() && (entry.stands_out() || !self.is_plain(first)) {
            prefetch(self.atlas.senses(entry));
            self.names.push((first..first + 1, term));
        }
        if self.joins(first + 1) {
            self.add_joined(first);
        }
        for last in first + 1..self.cut.hashes.len() {
            if !entry.starts_name() || self.word(last).gap > Gap::Space {
                break;
            }
            key = extend_key(key, self.cut.key(last));
            entry = self.atlas.entries.get_unlikely(key);
            if entry.is_name() {
                let term = self.add_run(key, first..last + 1);
                self.names.push((first..last + 1, term));
            }
        }
    }

    /// Pairs of letters in a script without spaces, and the whole of a `#CamelCase` word.
    fn add_joined(&mut self, first: usize) {
        let cut = self.cut;
        if cut.words.key(first..first + 1).starts_with(is_unspaced) {
            self.add_run(extend_key(cut.key(first), cut.key(first + 1)), first..first + 2);
        } else if !self.joins(first) {
            let run = first..first + 1 + (first + 1..).take_while(|&at| self.joins(at)).count();
            self.add_run(word_key(cut.words.key(run.clone())), run);
        }
    }

    fn joins(&self, at: usize) -> bool {
        self.cut.words.words.get(at).is_some_and(|word| word.gap == Gap::Joined)
    }

    fn is_plain(&self, at: usize) -> bool {
        self.word(at).case == Case::Lower && self.word(at).gap == Gap::Space
    }

    fn word(&self, at: usize) -> &'a Word {
        &self.cut.words.words[at]
    }

    #[inline(always)]
    fn add_run(&mut self, key: Key, run: Range<usize>) -> u32 {
        let (first, last) = (self.word(run.start), self.word(run.end - 1));
        let words = run.len().min(u8::MAX.into()) as u8;
        self.add(key, first.source.start..last.source.end, first.folded.start..last.folded.end, words)
    }

    #[inline(always)]
    fn add(&mut self, key: Key, source: Range<usize>, folded: Range<usize>, words: u8) -> u32 {
        let shifted = |span: &Range<usize>, by: usize| (span.start + by) as u32..(span.end + by) as u32;
        let post = self.cut.number;
        let at = self.seen.position(key, self.terms.len() as u32);
        if at as usize == self.terms.len() {
            self.terms.push(Term {
                key,
                source: shifted(&source, self.cut.text.start),
                folded: shifted(&folded, self.cut.folded_start),
                words,
                is_own: false,
                uses: 0,
                posts: 0,
                last_post: 0,
                entry: self.atlas.entries.get(key),
                entity: None,
                beside: [None; 2],
            });
        }
        let term = &mut self.terms[at as usize];
        term.is_own |= source.start < self.cut.retweet_start;
        term.posts += u32::from(term.last_post != post);
        term.last_post = post;
        at
    }

    fn note_uses(&mut self) {
        self.names.sort_unstable_by_key(|(run, term)| (run.start, std::cmp::Reverse(run.end), *term));
        let mut previous: Option<(usize, u32)> = None;
        for (run, term) in self.names.iter() {
            let is_whole = previous.is_none_or(|(end, _)| run.end > end);
            self.terms[*term as usize].uses |= self.uses(run) | u16::from(is_whole) << Use::Whole as u16;
            if !is_whole {
                continue;
            }
            if let Some((end, before)) = previous
                && end == run.start
                && self.word(end).gap <= Gap::Comma
            {
                self.terms[before as usize].beside[1] = Some(*term);
                self.terms[*term as usize].beside[0] = Some(before);
            }
            previous = Some((run.end, *term));
        }
    }

    fn uses(&self, run: &Range<usize>) -> u16 {
        let words = &self.cut.words;
        let (first, next) = (self.word(run.start), words.words.get(run.end));
        let before = self.text[..first.source.start].trim_end_matches(' ');
        let previous = run.start.checked_sub(1).filter(|_| first.gap <= Gap::Space);
        let previous_key = previous.map_or("", |at| words.key(at..at + 1));
        let next = next.filter(|word| word.gap <= Gap::Space);
        let is_capitalised = |word: &Word| word.case == Case::Title;
        let written = [
            (Use::Capitalised, is_capitalised(first) && run.start > 0),
            (Use::Upper, first.case == Case::Upper),
            (Use::Hashtag, before.ends_with('#')),
            (Use::AfterAtSign, before.ends_with(['@', '📍'])),
            (
                Use::AfterIn,
                matches!(
                    previous_key,
                    "in" | "at" | "en" | "em" | "di" | "no" | "na" | "au" | "sa" | "в" | "في"
                ),
            ),
            (
                Use::AfterTo,
                matches!(
                    previous_key,
                    "to" | "from" | "of" | "de" | "a" | "para" | "pra" | "ke" | "nach" | "من"
                ),
            ),
            (Use::AfterComma, first.gap == Gap::Comma),
            (
                Use::AmongCapitals,
                previous.is_some_and(|at| is_capitalised(self.word(at))) || next.is_some_and(is_capitalised),
            ),
            (Use::EndsPhrase, next.is_none()),
            (Use::Caseless, first.case == Case::None),
        ];
        written.into_iter().map(|(how, is_so)| u16::from(is_so) << how as u16).sum()
    }
}
