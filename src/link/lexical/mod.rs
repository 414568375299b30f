//! The lexical linker: looks a string's spans up, and ranks the places that they may name.

pub(super) mod candidates;
pub(super) mod coordinates;
pub(super) mod features;
pub(super) mod lexicon;
pub(super) mod priors;
pub(super) mod ranker;
pub(super) mod repair;
pub(super) mod spans;
pub(super) mod spelling;
pub(super) mod tokens;

use std::cell::RefCell;
use std::path::Path;

use smallvec::{SmallVec, smallvec};

use super::decide::{Choice, Interpretation, LEAST_ALTERNATIVE, Mark};
use super::{LinkAnswer, LinkOptions, MatchKind};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::stored::{Format, Reader, StoredError};
use candidates::{Candidate, Candidates};
use features::Describer;
use lexicon::{Fact, Lexicon, Tag};
use priors::Priors;
use ranker::{HIDDEN, Ranker, softmax};
use spans::Parse;
use spelling::Spelling;

pub const FILE_NAME: &str = "linker.bin";
pub(super) const FORMAT: Format = Format { kind: "linker", version: 1, rebuild: "hereabouts train linker" };
/// A reading less likely than this changes no answer.
const NEGLIGIBLE: f32 = 0.004;
/// Typed coordinates are sometimes a landmark's or a joke.
const COORDINATES_PROBABILITY: f32 = 0.99;

pub struct Linker {
    checksum: u64,
    lexicon: Lexicon,
    priors: Priors,
    ranker: Box<Ranker>,
    spelling: Spelling,
}

thread_local! {
    static SCRATCH: RefCell<(Parse, Candidates)> = RefCell::default();
}

/// The slow part of opening a linker, which need not wait for the gazetteer.
pub struct Unpacked {
    file: Reader,
    lexicon: Lexicon,
}

impl Unpacked {
    pub fn open(path: &Path) -> Result<Self, StoredError> {
        let file = Reader::open(path, FORMAT)?;
        Ok(Self { lexicon: Lexicon::read(&file)?, file })
    }
}

impl Linker {
    pub fn new(Unpacked { file, mut lexicon }: Unpacked, gazetteer: &Gazetteer) -> Result<Self, StoredError> {
        if file.json::<u64>("gazetteer_checksum")? != gazetteer.checksum() {
            let geonames_ids: Vec<u32> = file.array("geonames_ids")?;
            lexicon = lexicon.renumbered(|place| gazetteer.by_geonames_id(*geonames_ids.get(place.index())?));
        }
        let ranker = file.array("ranker")?.pop().ok_or_else(|| file.refuse("it has no ranker"))?;
        Ok(Self {
            checksum: file.checksum(),
            lexicon,
            priors: Priors::new(gazetteer, &file.json("audience")?),
            ranker: Box::new(ranker),
            spelling: Spelling::read(&file)?,
        })
    }

    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// The places that `text` may name. Unless `countries` is empty, they lie in those.
    pub fn interpret(&self, gazetteer: &Gazetteer, text: &str, countries: &[PlaceId]) -> Interpretation {
        if let Some((point, bytes)) = coordinates::find(text) {
            let choice = |city| {
                let mark = Mark { bytes, kind: MatchKind::Coordinates, place: city };
                Choice { marks: smallvec![mark], ..Choice::new(gazetteer, city, COORDINATES_PROBABILITY) }
            };
            let around = gazetteer.city_around(point).map(choice);
            let choices = around.into_iter().filter(|choice| choice.lies_in(countries)).collect();
            return Interpretation { choices, point: Some(point) };
        }
        SCRATCH.with_borrow_mut(|(parse, candidates)| {
            parse.read(text, &self.lexicon, gazetteer);
            candidates.find(parse, gazetteer, &self.priors, countries);
            // What the answer will show arrives from memory while the ranker works.
            let favourites = candidates.all.iter().filter(|candidate| candidate.is_favourite());
            for Candidate { named, place, .. } in favourites {
                gazetteer.prefetch_label(*named);
                [place.admin1(), place.admin2()]
                    .into_iter()
                    .flatten()
                    .for_each(|area| gazetteer.prefetch(area));
            }
            self.rank(parse, &mut candidates.all);
            if !countries.is_empty() {
                confine(&mut candidates.all, countries);
            }
            let likely = candidates.all.iter().filter(|candidate| candidate.probability >= NEGLIGIBLE);
            Interpretation {
                choices: likely.map(|candidate| choice(gazetteer, &self.priors, parse, candidate)).collect(),
                point: None,
            }
        })
    }

    pub fn answer<'a>(
        &self,
        gazetteer: &'a Gazetteer,
        text: &str,
        interpretation: &Interpretation,
        options: &LinkOptions,
        countries: &[PlaceId],
    ) -> LinkAnswer<'a> {
        let lead = match options.threshold() {
            0.0 => self.best_guess(gazetteer, text, interpretation, countries),
            _ => None,
        };
        interpretation.answer(gazetteer, text, lead.as_ref(), options)
    }

    /// The likeliest city to find the writer in, whether or not the string names one.
    fn best_guess(
        &self,
        gazetteer: &Gazetteer,
        text: &str,
        interpretation: &Interpretation,
        countries: &[PlaceId],
    ) -> Option<Choice> {
        /// About how many of an area's users are in its main city.
        const HUB_SHARE: f32 = 0.15;
        let mut guesses = interpretation.choices.clone();

        let unnamed = 1.0 - guesses.iter().map(|choice| choice.probability).sum::<f32>();
        if let Some(point) = interpretation.point {
            let nearest =
                gazetteer.nearest_major_city(point).map(|city| Choice::new(gazetteer, city, unnamed));
            guesses.extend(nearest.filter(|choice| choice.lies_in(countries)));
        }
        if unnamed > 0.1 && (interpretation.point.is_none() || guesses.is_empty()) {
            let spelt = self.spelling.guess(text).filter_map(|(code, probability)| {
                Some((gazetteer.country_by_code(code)?, probability * unnamed))
            });
            // An allowed country that training never saw must still be guessed.
            let allowed = countries.iter().map(|&country| (country, f32::MIN_POSITIVE));
            let spelt = spelt.filter(|&(_, probability)| probability > 1e-3 || !countries.is_empty());
            let choices = spelt.chain(allowed).map(|(country, share)| Choice::new(gazetteer, country, share));
            guesses.extend(choices.filter(|choice| choice.lies_in(countries)));
        }
        for at in 0..guesses.len() {
            let area = &guesses[at];
            if area.city().is_none()
                && let Some(hub) = self.priors.hub(gazetteer, area.pointed)
                && gazetteer[hub].country() == area.country()
            {
                let guess = guesses[at].guess_city(gazetteer, hub, HUB_SHARE);
                guesses.push(guess);
            }
        }
        super::decide::lead(&guesses).cloned()
    }

    fn rank(&self, parse: &Parse, candidates: &mut [Candidate]) {
        if candidates.is_empty() {
            return;
        }
        let mut scores = score(&self.ranker, &Describer::new(parse, &self.priors, candidates), candidates);
        softmax(&mut scores);
        for (candidate, probability) in candidates.iter_mut().zip(scores) {
            candidate.probability = probability;
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+popcnt+bmi1+lzcnt"))]
fn score(ranker: &Ranker, describer: &Describer, candidates: &[Candidate]) -> SmallVec<[f32; 16]> {
    let mut scores = SmallVec::new();
    for candidate in candidates {
        let mut hidden = [0.0; HIDDEN];
        describer.describe(candidate, |feature, value| ranker.add(&mut hidden, feature, value));
        scores.push(ranker.score(&hidden));
    }
    scores
}

/// Gives the probability of each reading outside `countries` to those inside that explain its words.
/// So in the US "Paris" is the one in Texas, while "Paris, France" is no place.
fn confine(candidates: &mut Vec<Candidate>, countries: &[PlaceId]) {
    let is_outside =
        |candidate: &mut Candidate| !candidate.place.country().is_some_and(|own| countries.contains(&own));
    let outside: Vec<Candidate> = candidates.extract_if(.., is_outside).collect();
    for lost in outside {
        // A slip of the pen or an old name is too thin a claim on a well-known place's words.
        let is_heir = |heir: &Candidate| {
            heir.cover & lost.cover == lost.cover && !matches!(heir.fact.tag(), Tag::Typo | Tag::Historic)
        };
        let total: f32 = candidates.iter().filter(|heir| is_heir(heir)).map(|heir| heir.probability).sum();
        for heir in candidates.iter_mut().filter(|heir| is_heir(heir) && total > 0.0) {
            heir.probability += lost.probability * (heir.probability / total);
        }
    }
}

fn choice(gazetteer: &Gazetteer, priors: &Priors, parse: &Parse, candidate: &Candidate) -> Choice {
    let mark = |span: usize, fact: Fact, place| Mark {
        bytes: parse.text.source(parse.spans[span].words.clone()),
        kind: match_kind(fact.tag()),
        place,
    };
    let mut choice = Choice::new(gazetteer, candidate.named, candidate.probability);
    if candidate.probability >= LEAST_ALTERNATIVE {
        choice.levels.into_iter().flatten().for_each(|level| gazetteer.prefetch_label(level));
    }
    (choice.pointed, choice.cover) = (candidate.fact.place(), candidate.cover);
    if let Some(city) = priors.city_of_ward(gazetteer, &candidate.place) {
        choice.settle_city(city);
    }
    choice.marks.push(mark(candidate.span, candidate.fact, candidate.named));
    choice
        .marks
        .extend(candidate.qualifiers.iter().flatten().map(|other| mark(other.span, other.fact, other.place)));
    choice
}

fn match_kind(tag: Tag) -> MatchKind {
    match tag {
        Tag::Alias | Tag::Learned => MatchKind::Alias,
        Tag::Alternate | Tag::Shortened | Tag::Historic => MatchKind::AlternateName,
        Tag::Abbreviation => MatchKind::Abbreviation,
        Tag::Airport => MatchKind::AirportCode,
        Tag::AreaCode => MatchKind::AreaCode,
        Tag::Flag => MatchKind::Flag,
        Tag::Typo => MatchKind::Misspelling,
        Tag::Main | Tag::Word | Tag::Role | Tag::NonPlace | Tag::Uses => MatchKind::Name,
    }
}
