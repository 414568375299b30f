//! Finds entities' names in a text by longest match. An ordinary word costs one probe of a hash table.

use std::ops::Range;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::graph::{Alias, Entity, plain_title};
use super::{EntityId, Origin};
use crate::keyed::Keyed;
use crate::text::{Case, Gap, Words};

/// Keeps the search linear in the text's length. A letter of an unspaced script is a word.
const MOST_WORDS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// A run of the text's words.
    pub words: Range<usize>,
    pub name: NameId,
}

/// One meaning of a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sense {
    pub entity: EntityId,
    /// Where this name for the entity came from.
    pub origin: Origin,
    /// Set where the entity is itself a place.
    pub geonames_id: Option<u32>,
}

/// What is known of a run of letters: it is a name, the first words of one, or both.
#[derive(Clone, Copy)]
struct Entry {
    name: u32,
    /// `CONTINUES`, and a bit for each offset at which a word of the name ends.
    marks: u32,
}

impl Default for Entry {
    fn default() -> Self {
        Self { name: Self::UNNAMED, marks: 0 }
    }
}

impl Entry {
    const UNNAMED: u32 = u32::MAX;
    const CONTINUES: u32 = 1;

    fn word_end(offset: usize) -> u32 {
        2 << (offset % 31)
    }
}

pub struct Finder {
    /// By the hash of the folded letters, so that `#NewYork`, `newyork` and `New York` are one.
    entries: Keyed<Entry, 64>,
    sense_starts: Vec<u32>,
    senses: Vec<Sense>,
}

impl Finder {
    #[inline]
    pub fn prefetch(&self, text: &Words, hashes: &[u64]) {
        hashes.iter().for_each(|&hash| self.entries.prefetch(hash));
        for end in 2..=hashes.len() {
            self.entries.prefetch_unlikely(xxh3_64(text.key_bytes(end - 2..end)));
        }
    }

    /// `hashes` are the text's [`Words::hashes`].
    #[inline]
    pub fn find(&self, text: &Words, hashes: &[u64], mut found: impl FnMut(Mention)) {
        let mut start = 0;
        while let Some(&hash) = hashes.get(start) {
            start += 1;
            if let Some(mention) = self.longest_from(text, start - 1, hash) {
                start = mention.words.end;
                found(mention);
            }
        }
    }

    #[inline(always)]
    fn longest_from(&self, text: &Words, start: usize, hash: u64) -> Option<Mention> {
        let (mut longest, mut spaces) = (None, 0);
        let mut entry = self.entries.get(hash);
        for end in start + 1..start + 1 + MOST_WORDS {
            // The text may leave out the name's spaces, but may add none: "a man" is not Aman.
            if entry.name != Entry::UNNAMED && spaces & !entry.marks == 0 {
                longest = Some(Mention { words: start..end, name: NameId(entry.name) });
            }
            let Some(word) = text.words.get(end) else { break };
            let is_hump = word.gap == Gap::Joined && word.case != Case::None;
            if entry.marks & Entry::CONTINUES == 0 && !is_hump {
                break;
            }
            if word.gap != Gap::Joined {
                spaces |= Entry::word_end(text.key_bytes(start..end).len());
            }
            entry = self.entries.get_unlikely(xxh3_64(text.key_bytes(start..end + 1)));
        }
        longest
    }

    pub fn senses(&self, name: NameId) -> &[Sense] {
        let at = name.0 as usize;
        &self.senses[self.sense_starts[at] as usize..self.sense_starts[at + 1] as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Title,
    Shortened,
    Alias,
}

#[derive(Default)]
pub struct Builder {
    entries: FxHashMap<u64, Entry>,
    namings: Vec<(u64, Closeness, EntityId, Origin)>,
    geonames_ids: Vec<Option<u32>>,
    words: Words,
}

impl Builder {
    /// Entities come in the order of their ids.
    pub fn add_entity(&mut self, id: EntityId, entity: &Entity) {
        self.geonames_ids.push(entity.geonames_id);
        let name = plain_title(&entity.title);
        let closeness = if name == &*entity.title { Closeness::Title } else { Closeness::Shortened };
        self.add(name, closeness, id, entity.origin);
        if let Some((unqualified, _)) = name.split_once(", ") {
            self.add(unqualified, Closeness::Shortened, id, entity.origin);
        }
    }

    pub fn add_alias(&mut self, alias: &Alias) {
        self.add(plain_title(&alias.name), Closeness::Alias, alias.entity, alias.origin);
    }

    fn add(&mut self, name: &str, closeness: Closeness, entity: EntityId, origin: Origin) {
        self.words.read(name);
        let Words { folded, words } = &self.words;
        if folded.len() < 2 || words.len() > MOST_WORDS {
            return;
        }
        let mut word_ends = 0;
        for word in &words[..words.len() - 1] {
            let opening = xxh3_64(&folded.as_bytes()[..word.folded.end]);
            self.entries.entry(opening).or_default().marks |= Entry::CONTINUES;
            word_ends |= Entry::word_end(word.folded.end);
        }
        let hash = xxh3_64(folded.as_bytes());
        self.entries.entry(hash).or_default().marks |= word_ends;
        self.namings.push((hash, closeness, entity, origin));
    }

    pub fn finish(mut self) -> Finder {
        // An entity that has a name twice over keeps the closer.
        self.namings
            .sort_unstable_by_key(|&(hash, closeness, entity, origin)| (hash, entity, closeness, origin));
        self.namings.dedup_by_key(|&mut (hash, _, entity, _)| (hash, entity));
        let (mut sense_starts, mut senses) = (vec![0], Vec::with_capacity(self.namings.len()));
        for homonyms in self.namings.chunk_by_mut(|a, b| a.0 == b.0) {
            homonyms.sort_unstable();
            self.entries.entry(homonyms[0].0).and_modify(|entry| entry.name = sense_starts.len() as u32 - 1);
            senses.extend(homonyms.iter().map(|&(_, _, entity, origin)| Sense {
                entity,
                origin,
                geonames_id: self.geonames_ids[entity.0 as usize],
            }));
            sense_starts.push(senses.len() as u32);
        }
        drop(self.namings);
        let mut entries: Vec<_> = self.entries.into_iter().collect();
        entries.sort_unstable_by_key(|&(hash, _)| hash);
        Finder { entries: Keyed::new(entries.into_iter()), sense_starts, senses }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(titles: &[&str], text: &str) -> Vec<String> {
        let mut builder = Builder::default();
        for (id, &title) in titles.iter().enumerate() {
            let entity = Entity { title: title.into(), origin: Origin::Imported, geonames_id: None };
            builder.add_entity(EntityId(id as u32), &entity);
        }
        let finder = builder.finish();
        let title = |mention: Mention| titles[finder.senses(mention.name)[0].entity.0 as usize].to_owned();
        let (words, mut found) = (Words::of(text), Vec::new());
        finder.find(&words, &Vec::from_iter(words.hashes()), |mention| found.push(title(mention)));
        found
    }

    #[test]
    fn the_longest_name_wins_and_a_false_start_loses_nothing() {
        let titles = ["New York", "New York Knicks", "York", "New York Stock Exchange"];
        assert_eq!(found(&titles, "new york knicks, York, new york stock"), [titles[1], "York", "New York"]);
    }

    #[test]
    fn case_accents_and_missing_spaces_do_not_matter() {
        for text in ["SAO PAULO", "#SãoPaulo", "saopaulo!", "sAo PaUlO"] {
            assert_eq!(found(&["São Paulo"], text), ["São Paulo"], "{text}");
        }
        assert_eq!(found(&["札幌ドーム"], "今日は札幌ドームで"), ["札幌ドーム"]);
    }

    #[test]
    fn words_are_neither_joined_nor_cut_to_make_a_name() {
        assert!(found(&["Aman", "A Coruña", "Ham"], "a man with a hamster").is_empty());
    }

    #[test]
    fn qualifiers_may_be_left_out() {
        let titles = ["Paris, Texas", "Paris", "de/Kraftwerk (band)"];
        assert_eq!(found(&titles, "paris texas; paris; kraftwerk"), titles);
    }
}
