//! Turns the senses of a string's spans into readings of the whole string: a place, and the other
//! spans that agree with it.

use super::lexicon::{Fact, Role, Settles, Tag};
use super::priors::{Priors, sieve_number};
use super::spans::{COMMON, Parse, Span};
use crate::gazetteer::{Gazetteer, Kind, Place, PlaceId};
use crate::text::{Case, Gap};

/// Senses of a span that are ranked even though nothing else in the string speaks for them.
const UNSUPPORTED_SENSES: usize = 3;
/// Senses of a span that are checked for lying beside a city that the string names too.
const SENSES_BESIDE_A_CITY: usize = 16;
/// A namesake this far behind in `Priors::fame` has a fiftieth of the users.
const HOPELESS_FAME: f32 = 4.0;
const MOST_CANDIDATES: usize = 96;
/// `Priors::size` of a place that people use to say where a smaller one is: 100,000 people.
pub const LANDMARK_SIZE: f32 = 11.5;

/// How surely a span is meant as a place, from the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Name,
    /// In capitals, or set apart at the end of the string.
    PlainCode,
    Loose,
    /// Also a common word: "in", "or", "me".
    Wordlike,
}

/// A span read as a place that holds, or stands beside, a candidate.
#[derive(Clone, Copy, Debug)]
pub struct Qualifier {
    pub span: usize,
    pub fact: Fact,
    pub place: PlaceId,
    pub strength: Strength,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub span: usize,
    pub fact: Fact,
    /// How many senses of the span are better known.
    pub rank: usize,
    /// What the string names on this reading: the fact's place, or the area that it settles.
    pub named: PlaceId,
    pub place: Place,
    /// The spans that name its country, admin1, admin2 and a larger city beside it.
    pub qualifiers: [Option<Qualifier>; 4],
    /// The words that this reading accounts for.
    pub cover: u64,
    /// The roles of the words right beside the span.
    pub beside: u8,
    pub probability: f32,
}

impl Candidate {
    /// Whether it is the kind of reading that usually wins.
    pub fn is_favourite(&self) -> bool {
        self.rank == 0 || self.qualifiers.iter().any(Option::is_some)
    }
}

#[derive(Default)]
pub struct Candidates {
    pub all: Vec<Candidate>,
    areas: Vec<Qualifier>,
    landmarks: Vec<Qualifier>,
    /// The senses of one span that are worth a look, each with its rank.
    contenders: Vec<(usize, Fact)>,
}

/// The place that a sense settles. An informal region settles the division or country around it.
pub fn named_place(gazetteer: &Gazetteer, fact: Fact) -> PlaceId {
    let place = &gazetteer[fact.place()];
    match fact.settles() {
        Settles::Place if place.kind() != Kind::Region => None,
        Settles::Country => place.country(),
        _ => place.admin1().or(place.country()),
    }
    .unwrap_or(fact.place())
}

impl Candidates {
    /// `countries` are those that the caller allows: their places are ranked however little known.
    pub fn find(&mut self, parse: &Parse, gazetteer: &Gazetteer, priors: &Priors, countries: &[PlaceId]) {
        self.all.clear();
        fetch_ahead(parse, gazetteer, priors);
        self.find_qualifiers(parse, gazetteer, priors);
        // A sieve over the areas, since nearly every sense is in none of them.
        let sieve_bit = |place: PlaceId| 1u128 << sieve_number(place);
        for (at, span) in parse.spans.iter().enumerate() {
            if is_part_of_longer_name(parse, span, priors) {
                continue;
            }
            let is_apart = |other: &&Qualifier| parse.spans[other.span].mask & span.mask == 0;
            let sieve =
                self.areas.iter().filter(is_apart).fold(0, |sieve, area| sieve | sieve_bit(area.place));
            let read_in_full = match self.landmarks.iter().any(|city| is_apart(&city)) {
                _ if !countries.is_empty() => usize::MAX,
                true => SENSES_BESIDE_A_CITY,
                false => UNSUPPORTED_SENSES,
            };
            let senses = &parse.senses[span.senses.clone()];
            let (role_words, beside) = roles_beside(parse, span);
            let (mut allowed_seen, mut in_named_country) = (0, 0);
            let read =
                senses.iter().copied().enumerate().take(if sieve == 0 { read_in_full } else { usize::MAX });
            let read =
                read.filter(|&(rank, fact)| rank < read_in_full || priors.may_lie_in(fact.place(), sieve));
            self.contenders.clear();
            self.contenders.extend(read.inspect(|(_, fact)| gazetteer.prefetch(fact.place())));
            for &(rank, fact) in &self.contenders {
                let named = named_place(gazetteer, fact);
                let place = &gazetteer[named];
                let mut qualifiers = [None; 4];
                for (qualifier, holder) in
                    qualifiers.iter_mut().zip([place.country(), place.admin1(), place.admin2()])
                {
                    if let Some(holder) =
                        holder.filter(|&holder| holder != named && sieve & sieve_bit(holder) != 0)
                    {
                        let holders = self.areas.iter().filter(|area| area.place == holder).filter(is_apart);
                        *qualifier = holders
                            .min_by_key(|area| {
                                (area.strength, usize::MAX - parse.spans[area.span].words.len())
                            })
                            .copied();
                    }
                }
                if place.kind().is_settlement() {
                    qualifiers[3] = self
                        .landmarks
                        .iter()
                        .filter(is_apart)
                        .find(|city| is_beside(place, &gazetteer[city.place]))
                        .copied();
                }
                let is_allowed = place.country().is_some_and(|country| countries.contains(&country));
                allowed_seen += usize::from(is_allowed);
                in_named_country += usize::from(qualifiers[0].is_some());
                let is_supported = qualifiers[1..].iter().any(Option::is_some)
                    || qualifiers[0].is_some() && in_named_country <= UNSUPPORTED_SENSES
                    || is_allowed && allowed_seen <= UNSUPPORTED_SENSES;
                // "Earth" is a town only with its state beside it.
                let is_placed =
                    qualifiers[..2].iter().flatten().any(|area| area.strength != Strength::Wordlike);
                let is_joke = parse
                    .non_places
                    .iter()
                    .any(|&joke| joke & span.mask == span.mask && (joke != span.mask || !is_placed));
                if (rank < UNSUPPORTED_SENSES || is_supported) && !is_joke && self.all.len() < MOST_CANDIDATES
                {
                    let cover = qualifiers
                        .iter()
                        .flatten()
                        .fold(span.mask | role_words, |cover, other| cover | parse.spans[other.span].mask);
                    self.all.push(Candidate {
                        span: at,
                        fact,
                        rank,
                        named,
                        place: *place,
                        qualifiers,
                        cover,
                        beside,
                        probability: 0.0,
                    });
                }
            }
        }
        if countries.is_empty() {
            self.drop_hopeless(parse, gazetteer, priors);
        }
    }

    /// Lesser senses that could not win are not worth the ranker's time.
    fn drop_hopeless(&mut self, parse: &Parse, gazetteer: &Gazetteer, priors: &Priors) {
        let explains_all = |candidate: &Candidate| {
            let is_placed =
                candidate.qualifiers[..2].iter().flatten().any(|area| area.strength <= Strength::PlainCode);
            candidate.cover == parse.all_words() && candidate.fact.tag() == Tag::Main && is_placed
        };
        let is_explained = self.all.iter().any(explains_all);
        self.all.retain(|candidate| {
            let usual = parse.senses[parse.spans[candidate.span].senses.start];
            let is_eclipsed = || {
                let behind = priors.fame(usual.place()) - priors.fame(candidate.fact.place());
                // Alone, a country's name is the country, unless that is one city.
                let is_country = gazetteer[usual.place()].kind() == Kind::Country;
                let is_city_state = is_country
                    && candidate.place.kind() == Kind::City
                    && candidate.place.country() == Some(usual.place())
                    && behind < 0.7;
                usual.tag() <= Tag::Main
                    && !is_city_state
                    && (behind > HOPELESS_FAME
                        || is_country && (behind > -1.5 || candidate.place.country() == Some(usual.place())))
            };
            candidate.is_favourite()
                || !(is_explained && candidate.cover != parse.all_words() || is_eclipsed())
        });
    }

    fn find_qualifiers(&mut self, parse: &Parse, gazetteer: &Gazetteer, priors: &Priors) {
        self.areas.clear();
        self.landmarks.clear();
        if !can_qualify(parse) {
            return;
        }
        for (at, span) in parse.spans.iter().enumerate() {
            let mut has_landmark = false;
            for &fact in &parse.senses[span.senses.clone()] {
                let is_town = fact.settles() == Settles::Place && priors.kind(fact.place()).is_settlement();
                let is_itself = fact.settles() == Settles::Place && priors.kind(fact.place()) != Kind::Region;
                let place = if is_itself { fact.place() } else { named_place(gazetteer, fact) };
                let qualifier =
                    || Qualifier { span: at, fact, place, strength: strength(parse, span, fact.tag()) };
                if !is_town {
                    self.areas.push(qualifier());
                } else if !has_landmark && priors.size(place) >= LANDMARK_SIZE {
                    has_landmark = true;
                    self.landmarks.push(qualifier());
                }
            }
        }
    }
}

/// Asks for the rows that ranking will read, so that their trips to memory overlap.
fn fetch_ahead(parse: &Parse, gazetteer: &Gazetteer, priors: &Priors) {
    for span in &parse.spans {
        for fact in parse.senses[span.senses.clone()].iter().take(UNSUPPORTED_SENSES) {
            gazetteer.prefetch(fact.place());
            priors.prefetch(fact.place());
        }
    }
    if can_qualify(parse) {
        parse.senses.iter().for_each(|fact| priors.prefetch(fact.place()));
    }
}

/// Spans that all share a word cannot say where each other are.
fn can_qualify(parse: &Parse) -> bool {
    parse.spans.iter().fold(u64::MAX, |shared, span| shared & span.mask) == 0
}

pub fn strength(parse: &Parse, span: &Span, tag: Tag) -> Strength {
    let first = &parse.text.words[span.words.start];
    let is_short = parse.text.key(span.words.clone()).len() <= 3;
    let ends_a_part = parse.text.words.get(span.words.end).is_none_or(|next| next.gap >= Gap::Comma);
    match tag {
        Tag::Flag => Strength::Name,
        _ if tag.is_full_name() && !is_short => Strength::Name,
        Tag::Typo | Tag::Learned | Tag::Historic if !is_short => Strength::Loose,
        _ if first.case == Case::Upper || first.gap >= Gap::Comma && ends_a_part => Strength::PlainCode,
        _ if span.zipf >= COMMON && !ends_a_part => Strength::Wordlike,
        _ => Strength::Loose,
    }
}

/// "York" in "New York" is no candidate.
fn is_part_of_longer_name(parse: &Parse, span: &Span, priors: &Priors) -> bool {
    parse.spans.iter().filter(|longer| longer.mask != span.mask && longer.mask & span.mask == span.mask).any(
        |longer| {
            let best = parse.senses[longer.senses.start];
            matches!(best.tag(), Tag::Main | Tag::Alias | Tag::Alternate)
                && priors.size(best.place()) >= LANDMARK_SIZE
                && parse.text.words[longer.words.start + 1..longer.words.end]
                    .iter()
                    .all(|word| word.gap <= Gap::Space)
        },
    )
}

/// The words such as "county" or "greater" that touch a span, and their roles.
fn roles_beside(parse: &Parse, span: &Span) -> (u64, u8) {
    let words = &parse.text.words;
    let before = if words[span.words.start].gap <= Gap::Space { span.mask >> 1 } else { 0 };
    let after =
        if words.get(span.words.end).is_some_and(|next| next.gap <= Gap::Space) { span.mask << 1 } else { 0 };
    let part_of_name = Role::City.bit() | Role::Admin2.bit() | Role::Admin1.bit() | Role::Area.bit();
    let (mut words, mut roles) = (0, 0);
    for &(mask, bits) in parse.roles.iter().filter(|(mask, _)| mask & span.mask == 0) {
        let leading = if mask & before != 0 { bits & !Role::StreetAfter.bit() } else { 0 };
        let following = if mask & after != 0 { bits & !Role::StreetBefore.bit() } else { 0 };
        roles |= leading | following;
        words |= if (leading | following) & part_of_name != 0 { mask } else { 0 };
    }
    (words, roles)
}

fn is_beside(town: &Place, city: &Place) -> bool {
    town.population < city.population
        && (town.point.lat - city.point.lat).abs() < 0.5
        && town.point.km_to(city.point) < 40.0
}
