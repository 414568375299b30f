//! What is known of a term without any training user: the places that it names, how common it is as
//! a word, and the languages that it belongs to.

use bytemuck::{Pod, Zeroable};

use super::maths::quick_exp;
use super::table::{read_keys, read_rows, write_keys, write_rows};
use super::terms::{KEY_BITS, Key, Terms};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::keyed::Keyed;
use crate::memory::prefetch;
use crate::stored::{Reader, StoredError, Writer};

/// Frequencies are on the Zipf scale (log10 of uses in a billion words), in steps of this size.
pub(super) const ZIPF_STEP: f32 = 0.1;
/// A language's list holds the terms above this frequency.
pub(super) const LEAST_LISTED_ZIPF: f32 = 4.0;
/// Terms are far from independent, so each counts for much less than its frequency implies.
const LANGUAGE_SHARPNESS: f32 = 1.2;
/// A sample of this many settles the language.
const TERMS_FOR_LANGUAGE: usize = 48;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Entry {
    /// Where its senses start, or else its languages. Neither is stored.
    senses_at: u32,
    languages_at: u32,
    senses: u8,
    languages: u8,
    /// In the language where it is commonest.
    zipf: u8,
    /// `STARTS_NAME` and `STANDS_OUT`.
    marks: u8,
}

impl Entry {
    const STARTS_NAME: u8 = 1;
    const STANDS_OUT: u8 = 2;

    /// Whether it is taken for a name even in lower case, amid a sentence.
    pub fn stands_out(self) -> bool {
        self.marks & Self::STANDS_OUT > 0
    }

    pub fn is_name(self) -> bool {
        self.senses > 0
    }

    pub fn starts_name(self) -> bool {
        self.marks & Self::STARTS_NAME > 0
    }

    pub fn zipf(self) -> f32 {
        f32::from(self.zipf) * ZIPF_STEP
    }
}

/// One place that a name may mean.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Sense {
    /// A `PlaceId`, and in the file a GeoNames id.
    pub place: u32,
    /// Of all people in places of this name, in 255ths.
    pub share: u8,
    /// The name's frequency in English or the place's own languages, as if each had as many speakers.
    pub home_zipf: u8,
    /// Log10 of its population, in tenths.
    pub size: u8,
    /// 0 for its main name, 1 for an alternate and 2 for an abbreviation.
    pub kind: u8,
}

impl Sense {
    /// Below 0, the name is far more often an ordinary word. Nearly every word is a village somewhere.
    pub fn salience(&self) -> f32 {
        (f32::from(self.size) - f32::from(self.home_zipf)) * ZIPF_STEP
    }
}

/// An entry while an atlas is put together.
#[derive(Default)]
pub(super) struct Draft {
    pub senses: Vec<Sense>,
    /// Languages, each with its steps above [`LEAST_LISTED_ZIPF`].
    pub languages: Vec<[u8; 2]>,
    pub zipf: u8,
    pub starts_name: bool,
}

pub(super) struct Atlas {
    pub entries: Keyed<Entry, KEY_BITS>,
    senses: Vec<Sense>,
    frequencies: Vec<[u8; 2]>,
    /// ISO 639 codes.
    pub languages: Vec<String>,
}

impl Atlas {
    pub fn new(languages: Vec<String>, drafts: impl IntoIterator<Item = (Key, Draft)>) -> Self {
        let mut drafts: Vec<_> = drafts.into_iter().collect();
        drafts.sort_unstable_by_key(|&(key, _)| key);
        let (mut senses, mut frequencies) = (Vec::new(), Vec::new());
        let entries = Keyed::new(drafts.into_iter().map(|(key, draft)| {
            let entry = Entry {
                senses_at: senses.len() as u32,
                languages_at: frequencies.len() as u32,
                senses: draft.senses.len() as u8,
                languages: draft.languages.len() as u8,
                zipf: draft.zipf,
                marks: u8::from(draft.starts_name) * Entry::STARTS_NAME
                    + u8::from(draft.senses.iter().any(|sense| sense.salience() >= 0.0)) * Entry::STANDS_OUT,
            };
            senses.extend(draft.senses);
            frequencies.extend(draft.languages);
            (key, entry)
        }));
        Self { entries, senses, frequencies, languages }
    }

    /// A copy that names only the wanted places.
    pub fn narrowed(&self, wanted: impl Fn(PlaceId) -> bool) -> Self {
        let drafts = self.entries.iter().filter_map(|(key, entry)| {
            let draft = Draft {
                senses: self
                    .senses(entry)
                    .iter()
                    .filter(|sense| wanted(PlaceId(sense.place)))
                    .copied()
                    .collect(),
                languages: self.frequencies(entry).to_vec(),
                zipf: entry.zipf,
                starts_name: entry.starts_name(),
            };
            (!draft.senses.is_empty() || draft.zipf > 0 || draft.starts_name).then_some((key, draft))
        });
        Self::new(self.languages.clone(), drafts)
    }

    /// The most populous first.
    pub fn senses(&self, entry: Entry) -> &[Sense] {
        &self.senses[entry.senses_at as usize..][..entry.senses.into()]
    }

    fn frequencies(&self, entry: Entry) -> &[[u8; 2]] {
        &self.frequencies[entry.languages_at as usize..][..entry.languages.into()]
    }

    /// A term's frequency in one language, or 0 where that language's list lacks it.
    pub fn zipf_in(&self, entry: Entry, language: u8) -> f32 {
        let listed = self.frequencies(entry).iter().find(|pair| pair[0] == language);
        listed.map_or(0.0, |pair| LEAST_LISTED_ZIPF + f32::from(pair[1]) * ZIPF_STEP)
    }

    /// How well each language explains the terms, the best at 1.
    pub fn language_fits(&self, terms: &Terms) -> Vec<f32> {
        let mut fits = vec![0.0; self.languages.len()];
        let sample = terms.terms.iter().step_by(terms.terms.len().div_ceil(TERMS_FOR_LANGUAGE).max(1));
        sample.clone().for_each(|term| prefetch(self.frequencies(term.entry)));
        for term in sample {
            for &[language, steps] in self.frequencies(term.entry) {
                fits[usize::from(language)] += f32::from(steps) * term.strength();
            }
        }
        let best = fits.iter().copied().fold(0.0, f32::max);
        fits.iter().map(|fit| quick_exp((fit - best) * ZIPF_STEP * LANGUAGE_SHARPNESS)).collect()
    }

    pub fn write(&self, file: &mut Writer, gazetteer: &Gazetteer) {
        let entries = || self.entries.iter().map(|(_, entry)| entry);
        let stored = |sense: &Sense| Sense { place: gazetteer[PlaceId(sense.place)].geonames_id, ..*sense };
        let senses: Vec<_> = entries().flat_map(|entry| self.senses(entry)).map(stored).collect();
        let frequencies: Vec<_> = entries().flat_map(|entry| self.frequencies(entry)).copied().collect();
        let bare: Vec<_> = entries().map(|entry| Entry { senses_at: 0, languages_at: 0, ..entry }).collect();
        write_keys(file, "atlas keys", self.entries.iter().map(|(key, _)| key));
        write_rows(file, "atlas entries", &bare);
        write_rows(file, "atlas senses", &senses);
        write_rows(file, "atlas frequencies", &frequencies);
        file.json("atlas languages", &self.languages);
    }

    /// Senses whose place the gazetteer lacks are left out.
    pub fn read(file: &Reader, gazetteer: &Gazetteer) -> Result<Self, StoredError> {
        let mut stored = read_rows::<Sense>(file, "atlas senses")?.into_iter();
        let mut entries: Vec<Entry> = read_rows(file, "atlas entries")?;
        let (mut senses, mut languages_at) = (Vec::with_capacity(stored.len()), 0);
        for entry in &mut entries {
            let senses_at = senses.len();
            let known =
                |sense: Sense| Some(Sense { place: gazetteer.by_geonames_id(sense.place)?.0, ..sense });
            senses.extend(stored.by_ref().take(entry.senses.into()).filter_map(known));
            (entry.senses_at, entry.senses) = (senses_at as u32, (senses.len() - senses_at) as u8);
            entry.languages_at = languages_at;
            languages_at += u32::from(entry.languages);
        }
        Ok(Self {
            entries: Keyed::new(read_keys(file, "atlas keys")?.into_iter().zip(entries)),
            senses,
            frequencies: read_rows(file, "atlas frequencies")?,
            languages: file.json("atlas languages")?,
        })
    }
}
