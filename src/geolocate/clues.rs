//! Hears a user's text, and turns it and their profile into clues. Training and serving both do so here.

use super::Knowledge;
use super::atlas::Atlas;
use super::gate::{Clue, Family, features};
use super::lexicon::{Lexicon, Peak};
use super::maths::{keep_best, logit, position_of_largest, quick_ln};
use super::model::{Frame, Learned};
use super::regions::{NONE, Regions, Target};
use super::terms::{Term, Terms};
use super::voices::Voices;
use crate::gazetteer::{Gazetteer, Kind, PlaceId};
use crate::link::Reading;
use crate::memory::prefetch;

/// However long a timeline, only its most promising peaks are weighed.
const MOST_PEAKS: usize = 16;
const MOST_READINGS: usize = 6;
const LEAST_READING: f32 = 0.01;
/// Longer texts are treated as the longest that training commonly sees.
const LONGEST: f32 = 6.5;

/// The term that a clue comes from, and its path through the knowledge base if it took one.
#[derive(Clone, Copy)]
pub(super) struct Basis<'a> {
    pub term: usize,
    pub path: &'a [String],
}

/// One user's terms, as one model hears them.
pub(super) struct Hearing<'a> {
    pub terms: &'a Terms,
    pub atlas: &'a Atlas,
    pub regions: &'a Regions,
    pub lexicon: &'a Lexicon,
    pub knowledge: Knowledge<'a>,
    /// Each term's row of the lexicon.
    pub rows: Vec<Option<u32>>,
    /// The language that fits best.
    pub language: u8,
    pub voices: &'a Voices,
}

/// Gives `found` every clue in the terms, and returns what they say as a whole.
pub(super) fn hear(
    terms: &Terms,
    frame: &Frame,
    learned: &Learned,
    knowledge: Knowledge,
    mut found: impl FnMut(&Clue, Basis),
) -> anyhow::Result<Voices> {
    if terms.terms.is_empty() {
        return Ok(Voices::default());
    }
    let (Frame { atlas, regions, speech }, Learned { lexicon, network }) = (frame, learned);
    // Each step asks memory for what a later one reads.
    lexicon.prefetch(terms);
    let fits = atlas.language_fits(terms);
    let rows = lexicon.look_up(terms);
    rows.iter().flatten().for_each(|&row| network.prefetch(row));
    let scores = network.area_scores(&lexicon.bag(terms, &rows))?;
    let languages = speech.log_ratios(&fits, regions);
    let english_fit = atlas.languages.iter().position(|code| code == "en").map_or(0.0, |at| fits[at]);
    let length = terms.length().min(LONGEST);
    let voices = Voices::new(length, scores, languages, speech.novelty(&fits), english_fit, regions);
    let language = position_of_largest(&fits) as u8;
    let hearing = Hearing { terms, atlas, regions, lexicon, knowledge, rows, language, voices: &voices };
    hearing.name_clues(&mut found)?;
    hearing.peak_clues(&mut found);
    Ok(voices)
}

impl Hearing<'_> {
    /// The features that every clue from text has.
    pub fn setting(&self, term: &Term, target: Target) -> [f32; 5] {
        let country = usize::from(target.country);
        let within_country = self.regions.log_prior(target) - quick_ln(self.regions.countries[country].prior);
        [
            quick_ln(term.posts.min(12) as f32),
            (self.voices.length - 4.0) / 1.5,
            (within_country + 3.0) / 2.5,
            self.voices.credence(target.country, self.regions) / 3.0,
            self.voices.language[country].clamp(-5.0, 0.5) / 3.0,
        ]
    }

    fn peak_clues(&self, mut found: impl FnMut(&Clue, Basis)) {
        let (mut terms, mut count) = (vec![(0, 0, 0); self.rows.len()], 0);
        for (at, row) in self.rows.iter().enumerate() {
            let Some(row) = *row else { continue };
            // Whether a term has peaks cannot be guessed, so this does not branch on it.
            terms[count] = (at, row, self.lexicon.rows[row as usize].potency);
            count += usize::from(terms[count].2 > 0);
        }
        terms.truncate(count);
        terms.iter().for_each(|&(_, row, _)| prefetch(self.lexicon.peaks(row)));
        keep_best(&mut terms, 2 * MOST_PEAKS, |&(.., potency)| potency.into());
        let mut peaks = Vec::with_capacity(3 * terms.len());
        for (at, row, _) in terms {
            let promise =
                |peak: &Peak| peak.potency() + 0.2 * self.voices.credence(peak.country, self.regions);
            peaks.extend(self.lexicon.peaks(row).iter().map(|peak| (at, row, peak, promise(peak))));
        }
        keep_best(&mut peaks, MOST_PEAKS, |&(.., promise)| promise);
        for (at, row, peak, _) in peaks {
            let row = &self.lexicon.rows[row as usize];
            let clue = self.peak_clue(&self.terms.terms[at], peak, row.users as f32, row.peaks.into());
            found(&clue, Basis { term: at, path: &[] });
        }
    }

    fn peak_clue(&self, term: &Term, peak: &Peak, writers: f32, peaks: usize) -> Clue {
        let target = match peak.region {
            NONE => Target { place: None, region: NONE, admin1: NONE, country: peak.country },
            region => self.regions.region_target(region),
        };
        let among = f32::from(peak.among);
        let shares = peak.shares.map(|share| (f32::from(share) + 0.5) / 256.0);
        let at_scale = |scale: usize| {
            let (log_share, log_chance) =
                (quick_ln(shares[scale]), f32::from(peak.chances[scale]) * Peak::CHANCE_STEP);
            let (count, lift) = (shares[scale] * among, log_share - log_chance);
            [
                shares[scale],
                lift / 2.0,
                quick_ln(1.0 + count) / 2.0,
                quick_ln(1.0 + (count * lift).max(0.0)) - 2.0,
                1.5 / (count + 0.5),
            ]
        };
        let rest = [
            f32::from(peak.region == NONE),
            (quick_ln(writers) - 2.5) / 2.0,
            among / writers,
            (peaks - 1) as f32 / 2.0,
            term.entry.zipf() / 3.0,
            self.atlas.zipf_in(term.entry, self.language) / 4.0,
            f32::from(term.entry.is_name()),
            f32::from(term.entity.is_some()),
            f32::from(term.words == 0),
            f32::from(term.words > 1),
            (term.size().min(14) as f32 - 6.0) / 4.0,
            f32::from(self.terms.typed(term).starts_with(char::is_uppercase)),
            f32::from(self.terms.typed(term).starts_with(char::is_numeric)),
        ];
        Clue {
            family: Family::Peak,
            target,
            features: features(&[&at_scale(0), &at_scale(1), &rest, &self.setting(term, target)]),
            log_share: quick_ln(shares[1] * among / (writers + 1.0)),
            strength: term.strength(),
        }
    }
}

pub(super) fn lies_in(inner: PlaceId, outer: PlaceId, gazetteer: &Gazetteer) -> bool {
    let place = &gazetteer[inner];
    inner != outer && [place.city(), place.admin2(), place.admin1(), place.country()].contains(&Some(outer))
}

pub(super) fn kind_features(kind: Kind) -> [f32; 4] {
    [Kind::Country, Kind::Admin1, Kind::Admin2, Kind::District].map(|other| f32::from(kind == other))
}

/// A clue for each place that the linker reads in a profile.
pub(super) fn profile_clues(readings: &[Reading], regions: &Regions, gazetteer: &Gazetteer) -> Vec<Clue> {
    let mut placed: Vec<(Reading, Target)> = Vec::new();
    for &reading in readings.iter().take(MOST_READINGS).filter(|reading| reading.probability >= LEAST_READING)
    {
        match placed.first_mut() {
            // "Alaska" may mean Anchorage, but says no more than Alaska.
            Some((best, _)) if lies_in(reading.place, best.place, gazetteer) => {
                best.probability += reading.probability
            }
            _ => placed.extend(regions.target(reading.place, gazetteer).map(|target| (reading, target))),
        }
    }
    let clue = |(rank, &(reading, target)): (usize, &(Reading, Target))| {
        let place = &gazetteer[reading.place];
        let mass = |among: &[(Reading, Target)], fits: &dyn Fn(Target) -> bool| -> f32 {
            among.iter().filter(|&&(_, other)| fits(other)).map(|(other, _)| other.probability).sum()
        };
        let country = regions.countries[usize::from(target.country)].prior.ln();
        let rest = [
            logit(reading.probability) / 3.0,
            reading.probability,
            f32::from(rank == 0),
            mass(&placed, &|_| true),
            logit(mass(&placed, &|other| other.country == target.country)) / 3.0,
            mass(&placed[..rank], &|other| other.country == target.country),
            mass(&placed[..rank], &|other| (other.country, other.admin1) == (target.country, target.admin1)),
            ((place.population.max(if target.region == NONE { 2_000_000 } else { 300 }) as f32).log10()
                - 5.0)
                / 1.5,
            f32::from(place.kind() == Kind::Region),
            (regions.log_prior(target) - country + 3.0) / 2.5,
            country.max(-6.0) / 4.0,
        ];
        let features = features(&[&rest, &kind_features(place.kind())]);
        Clue { family: Family::Profile, target, features, log_share: reading.probability.ln(), strength: 1.0 }
    };
    placed.iter().enumerate().map(clue).collect()
}
