//! From the places that a string may name to one answer, with a confidence at each level.

use std::ops::Range;

use smallvec::SmallVec;

use super::{LinkAlternative, LinkAnswer, LinkEvidence, LinkOptions, MatchKind, Reading};
use crate::gazetteer::{Gazetteer, PlaceId, round_confidence};
use crate::geo::Point;

const COUNTRY: usize = 0;
const ADMIN1: usize = 1;
const ADMIN2: usize = 2;
const CITY: usize = 3;
pub(super) const LEAST_ALTERNATIVE: f32 = 0.02;
/// The most places that can share a string and each still be an answer.
const MOST_SHARING: f32 = 4.5;

/// Two countries are a toss-up when each has this much of the probability for the same words. Where one has
/// half, the ranker is right about as often as the encoder.
const TOSS_UP: Range<f32> = 0.42..0.5;
/// The share of a toss-up that goes to the country that the encoder favours.
const FAVOURED_SHARE: f32 = 0.6;

/// One place that a string may name.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    /// Its country, admin1, admin2 and city, as far as the string settles them.
    pub levels: [Option<PlaceId>; 4],
    pub named: PlaceId,
    /// Where to look for the writer: the place itself, or an informal region's main city.
    pub pointed: PlaceId,
    /// The words that it accounts for, as a set.
    pub cover: u64,
    pub probability: f32,
    pub marks: SmallVec<[Mark; 2]>,
}

/// A part of the string, and the place that it matched.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub bytes: Range<usize>,
    pub kind: MatchKind,
    pub place: PlaceId,
}

/// What a string may mean. What the choices leave of 1 is the probability of no place.
#[derive(Clone, Debug)]
pub struct Interpretation {
    pub(super) choices: SmallVec<[Choice; 2]>,
    /// The coordinates that were typed, if any.
    pub(super) point: Option<Point>,
}

impl Choice {
    pub fn new(gazetteer: &Gazetteer, named: PlaceId, probability: f32) -> Self {
        let place = &gazetteer[named];
        let levels = [place.country(), place.admin1(), place.admin2(), place.city()];
        Self { levels, named, pointed: named, cover: u64::MAX, probability, marks: SmallVec::new() }
    }

    pub fn country(&self) -> Option<PlaceId> {
        self.levels[COUNTRY]
    }

    pub fn city(&self) -> Option<PlaceId> {
        self.levels[CITY]
    }

    /// A ward of Tokyo settles the city as well as the county.
    pub fn settle_city(&mut self, city: PlaceId) {
        self.levels[CITY] = Some(city);
    }

    pub fn lies_in(&self, countries: &[PlaceId]) -> bool {
        countries.is_empty() || self.country().is_some_and(|own| countries.contains(&own))
    }

    /// Moves a share of an area's probability to a guess at the city.
    pub fn guess_city(&mut self, gazetteer: &Gazetteer, city: PlaceId, share: f32) -> Self {
        let guess = Self { cover: self.cover, ..Self::new(gazetteer, city, self.probability * share) };
        self.probability -= guess.probability;
        self.levels[ADMIN2] = None;
        guess
    }

    /// What it is grouped by on the way down. Some cities lie in no division.
    fn path(&self) -> [Option<PlaceId>; 3] {
        let within = self.levels[CITY].or(self.levels[ADMIN2]);
        [self.levels[COUNTRY], self.levels[ADMIN1].or(within), within]
    }

    /// The first steps of that path as one number, which compares without branching.
    fn path_to(&self, steps: usize) -> u128 {
        let path = self.path().map(|place| u128::from(place.unwrap_or(PlaceId::NONE).0));
        (path[0] | path[1] << 32 | path[2] << 64) & !(u128::MAX << (32 * steps))
    }
}

/// The likeliest city of the likeliest division of the likeliest country, as far as any is named.
pub(super) fn lead(choices: &[Choice]) -> Option<&Choice> {
    if let [only] = choices {
        return only.country().and(Some(only));
    }
    let mut lead: Option<&Choice> = None;
    for depth in 0..3 {
        let is_in_play = |choice: &&Choice| {
            choice.path()[depth].is_some()
                && lead.is_none_or(|lead| lead.path_to(depth) == choice.path_to(depth))
        };
        let weight = |choice: &Choice| {
            let group = choices.iter().filter(|other| other.path_to(depth + 1) == choice.path_to(depth + 1));
            (group.map(|other| other.probability).sum::<f32>(), choice.probability)
        };
        let weighed = choices.iter().filter(is_in_play).map(|choice| (weight(choice), choice));
        match weighed.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
            Some((_, best)) => lead = Some(best),
            None => break,
        }
    }
    lead
}

impl Interpretation {
    /// Two countries that read the same words about equally well, as for "Newcastle".
    pub fn toss_up(&self) -> Option<[PlaceId; 2]> {
        let mut contenders = self.choices.iter().filter(|choice| TOSS_UP.contains(&choice.probability));
        let (one, other) = (contenders.next()?, contenders.next()?);
        let countries = [one.country()?, other.country()?];
        (one.cover == other.cover && countries[0] != countries[1]).then_some(countries)
    }

    /// Settles a toss-up for `country`.
    pub fn favour(&mut self, country: PlaceId) {
        let is_contender = |choice: &Choice| TOSS_UP.contains(&choice.probability);
        let total: f32 =
            self.choices.iter().filter(|choice| is_contender(choice)).map(|choice| choice.probability).sum();
        for choice in self.choices.iter_mut().filter(|choice| is_contender(choice)) {
            let is_favoured = choice.country() == Some(country);
            choice.probability = total * if is_favoured { FAVOURED_SHARE } else { 1.0 - FAVOURED_SHARE };
            let verdict =
                choice.marks.first().map(|mark| Mark { kind: MatchKind::Embedding, ..mark.clone() });
            choice.marks.extend(verdict.filter(|_| is_favoured));
        }
    }

    /// Where the writer may be, likeliest first.
    pub fn readings(&self) -> Vec<Reading> {
        let mut readings: Vec<Reading> = Vec::new();
        for choice in &self.choices {
            let place = choice.named;
            match readings.iter_mut().find(|reading| reading.place == place) {
                Some(reading) => reading.probability += choice.probability,
                None => readings.push(Reading { place, probability: choice.probability }),
            }
        }
        readings.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        readings
    }

    /// The probability that the string names `choice`'s place at each level. "NYC ✈ LA" names both, so
    /// the readings of other words are no rivals.
    pub(super) fn confidences(&self, choice: &Choice) -> [f32; 4] {
        let (mut all, mut same_words, mut other_words) = ([0.0f32; 4], [0.0f32; 4], 0.0);
        for other in &self.choices {
            let is_apart = other.cover & choice.cover == 0;
            other_words += if is_apart { other.probability } else { 0.0 };
            for level in 0..all.len() {
                if other.levels[level].is_some() && other.levels[level] == choice.levels[level] {
                    all[level] += other.probability;
                    same_words[level] += if is_apart { 0.0 } else { other.probability };
                }
            }
        }
        let scale = (1.0 - other_words).max(1.0 / MOST_SHARING);
        std::array::from_fn(|level| round_confidence(all[level].max(same_words[level] / scale)))
    }

    /// `guess` stands in for the likeliest reading when the caller wants a place whatever the string.
    pub(super) fn answer<'a>(
        &self,
        gazetteer: &'a Gazetteer,
        text: &str,
        guess: Option<&Choice>,
        options: &LinkOptions,
    ) -> LinkAnswer<'a> {
        let Some(lead) = guess.or_else(|| lead(&self.choices)) else { return LinkAnswer::default() };
        let confidences = self.confidences(lead);
        let threshold = options.threshold();
        let shown: [_; 4] =
            std::array::from_fn(|level| lead.levels[level].filter(|_| confidences[level] >= threshold));
        LinkAnswer {
            country: shown[COUNTRY].map(|id| gazetteer.show_country(id, confidences[COUNTRY])),
            admin1: shown[ADMIN1].map(|id| gazetteer.show_admin1(id, confidences[ADMIN1])),
            admin2: gazetteer.admin2_of(lead.named, confidences[ADMIN2].max(confidences[CITY]), threshold),
            city: shown[CITY].map(|id| gazetteer.show_city(id, confidences[CITY])),
            model: "",
            evidence: self.evidence(gazetteer, text, &shown),
            alternatives: self.alternatives(gazetteer, &shown, options.top_k),
        }
    }

    /// The spans of the likeliest reading that bears out the finest level that it can.
    fn evidence<'a>(
        &self,
        gazetteer: &'a Gazetteer,
        text: &str,
        shown: &[Option<PlaceId>; 4],
    ) -> Vec<LinkEvidence<'a>> {
        let witness = (0..shown.len()).rev().filter(|&level| shown[level].is_some()).find_map(|level| {
            let agreeing = self.choices.iter().filter(|choice| choice.levels[level] == shown[level]);
            agreeing.max_by(|a, b| a.probability.total_cmp(&b.probability))
        });
        let marks = witness.iter().flat_map(|choice| &choice.marks);
        let mut evidence: Vec<_> = marks
            .map(|mark| {
                let (start, typed) = (text[..mark.bytes.start].chars().count(), &text[mark.bytes.clone()]);
                let place = gazetteer[mark.place].city().unwrap_or(mark.place);
                LinkEvidence {
                    text: if mark.kind == MatchKind::Coordinates { String::new() } else { typed.to_owned() },
                    start,
                    end: start + typed.chars().count(),
                    kind: mark.kind,
                    geonames_id: gazetteer[place].geonames_id,
                    name: gazetteer.name(place),
                }
            })
            .collect();
        evidence.sort_by_key(|span| span.start);
        evidence.dedup_by_key(|span| (span.start, span.geonames_id, span.kind));
        evidence
    }

    fn alternatives<'a>(
        &self,
        gazetteer: &'a Gazetteer,
        shown: &[Option<PlaceId>; 4],
        top_k: usize,
    ) -> Vec<LinkAlternative<'a>> {
        let mut others: SmallVec<[(f32, PlaceId, &Choice); 4]> = SmallVec::new();
        for choice in self.choices.iter().filter(|choice| choice.probability >= LEAST_ALTERNATIVE) {
            // An alternative has no county, so a county stands for its division.
            let level = if choice.city().is_some() { CITY } else { ADMIN1 };
            let level = if choice.levels[level].is_some() { level } else { COUNTRY };
            if let Some(place) = choice.levels[level]
                && shown[level] != Some(place)
                && others.iter().all(|other| other.1 != place)
            {
                others.push((self.confidences(choice)[level], place, choice));
            }
        }
        others.sort_by(|a, b| b.0.total_cmp(&a.0));
        others.truncate(top_k.saturating_sub(usize::from(shown[COUNTRY].is_some())));
        (others.into_iter())
            .map(|(confidence, _, choice)| LinkAlternative {
                city: choice.levels[CITY].map(|id| gazetteer.show_city(id, confidence)),
                admin1: choice.levels[ADMIN1].map(|id| gazetteer.show_admin1(id, confidence)),
                country: choice.levels[COUNTRY].map(|id| gazetteer.show_country(id, confidence)),
                confidence,
            })
            .collect()
    }
}
