//! Adds one post's words, names and entities to a user's terms, and notes how each name was written.

use std::ops::Range;

use super::seen::Seen;
use super::{Cut, Key, Term, Use, extend_key, symbol_key, symbols, word_key};
use crate::geolocate::atlas::Atlas;
use crate::kb::{KnowledgeBase, Mention};
use crate::memory::prefetch;
use crate::text::{Case, Gap, Word, is_unspaced};

/// A word in lower case that is commoner than this, on the Zipf scale, is never an entity.
const COMMONEST_ENTITY: f32 = 5.6;

pub(super) struct PostReader<'a> {
    pub cut: &'a Cut,
    pub text: &'a str,
    pub atlas: &'a Atlas,
    pub terms: &'a mut Vec<Term>,
    pub seen: &'a mut Seen,
    /// The post's names: their words, and their terms.
    pub names: &'a mut Vec<(Range<usize>, u32)>,
}

impl<'a> PostReader<'a> {
    pub fn read(mut self, kb: Option<&KnowledgeBase>) {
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
