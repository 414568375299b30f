//! Clues from the names in a text: places from the atlas, and entities that the knowledge base locates.

use std::sync::Arc;

use smallvec::SmallVec;

use super::atlas::ZIPF_STEP;
use super::clues::{Basis, Hearing, kind_features, lies_in};
use super::gate::{Clue, Family, features};
use super::maths::{keep_best, quick_ln};
use super::regions::{NONE, Target};
use super::terms::{Term, Use};
use crate::gazetteer::{Kind, PlaceId};
use crate::kb::{KnowledgeBase, NameId, Neighbourhood, Origin};
use crate::memory::prefetch;
use crate::stored::StoredError;

/// Further senses count only where the name beside them agrees, as in "Paris, Texas".
const MOST_SENSES: usize = 5;
const LEAST_SALIENCE: f32 = 0.3;
/// However long a timeline, only its most promising names are weighed.
const MOST_NAMES: usize = 16;
const MOST_PLACES_AN_ENTITY: usize = 4;
/// What is left of a clue for each hop after the first, and for a relation that only hints.
const INDIRECT: f32 = 0.5;

/// How a name leads to its place.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    MainName,
    Alternate,
    Abbreviation,
    Landmark,
    Team,
    Nickname,
    Dialect,
    AirportCode,
    AreaCode,
    Redirect,
}

impl Route {
    const COUNT: usize = Self::Redirect as usize + 1;

    /// With its strength. What users import is read as the shipped terms of the same relation are.
    fn through_kb(origin: Origin, relation: Option<&str>) -> (Self, f32) {
        match (origin, relation) {
            (Origin::AirportCode, _) => (Self::AirportCode, 1.0),
            (Origin::AreaCode, _) => (Self::AreaCode, 1.0),
            (Origin::Redirect, _) => (Self::Redirect, 1.0),
            (_, Some("playsIn")) => (Self::Team, 1.0),
            (_, Some("isNicknameOf") | None) => (Self::Nickname, 1.0),
            (_, Some("isSaidIn")) => (Self::Dialect, 1.0),
            (_, Some("wasBornIn" | "diedIn" | "isCitizenOf" | "happenedIn" | "isKnownFor")) => {
                (Self::Team, INDIRECT)
            }
            _ => (Self::Landmark, 1.0),
        }
    }
}

struct Candidate {
    term: usize,
    place: PlaceId,
    target: Target,
    route: Route,
    share: f32,
    /// How common the name is as a word, for this user or in this place.
    zipf: f32,
    /// Whether the name after it contains it, and whether it contains the name before.
    agrees: [bool; 2],
    strength: f32,
    /// Decides which candidates are weighed at all.
    promise: f32,
    path: Option<(Arc<Neighbourhood>, usize)>,
}

impl Hearing<'_> {
    pub(super) fn name_clues(&self, mut found: impl FnMut(&Clue, Basis)) -> Result<(), StoredError> {
        for term in self.terms.terms.iter().filter(|term| term.uses != 0) {
            let senses = self.atlas.senses(term.entry).iter().take(MOST_SENSES);
            senses.for_each(|sense| self.regions.prefetch(PlaceId(sense.place), self.knowledge.gazetteer));
            term.entity.zip(self.knowledge.kb).inspect(|&(name, kb)| prefetch(kb.senses(name)));
        }
        let mut candidates = Vec::with_capacity(4 * MOST_NAMES);
        for (at, term) in self.terms.terms.iter().enumerate() {
            if term.uses != 0 && self.knowledge.uses_place_names {
                self.add_places(at, term, &mut candidates);
            }
            if let (Some(name), Some(kb)) = (term.entity, self.knowledge.kb) {
                self.add_entities(at, name, kb, &mut candidates)?;
            }
        }
        if candidates.len() > MOST_NAMES {
            for candidate in &mut candidates {
                let repeats = quick_ln(self.terms.terms[candidate.term].posts as f32);
                candidate.promise +=
                    repeats + 0.5 * self.voices.credence(candidate.target.country, self.regions);
            }
            keep_best(&mut candidates, MOST_NAMES, |candidate| candidate.promise);
            candidates.sort_by_key(|candidate| candidate.term);
        }
        let zone = |candidate: &Candidate| (candidate.target.country, candidate.target.admin1);
        let weight = |candidate: &Candidate| candidate.share * (1.0 - candidate.zipf / 6.0).max(0.0);
        let all: f32 = candidates.iter().map(weight).sum();
        for senses in candidates.chunk_by(|a, b| a.term == b.term) {
            for candidate in senses {
                let twins = senses.iter().filter(|other| zone(other) == zone(candidate));
                let own: f32 = twins.clone().map(weight).sum();
                let in_zone: f32 =
                    candidates.iter().filter(|other| zone(other) == zone(candidate)).map(weight).sum();
                let company = [
                    quick_ln(1.0 + (in_zone - own).max(0.0)),
                    quick_ln(1.0 + (all - in_zone).max(0.0)).min(3.0) / 2.0,
                    (twins.count() - 1).min(2) as f32,
                    f32::from(senses.iter().any(|other| other.agrees[0])),
                ];
                let path = candidate.path.as_ref().map_or(&[][..], |(around, at)| &around.places[*at].path);
                found(&self.clue(candidate, company), Basis { term: candidate.term, path });
            }
        }
        Ok(())
    }

    fn add_places(&self, at: usize, term: &Term, candidates: &mut Vec<Candidate>) {
        let gazetteer = self.knowledge.gazetteer;
        let own_zipf = self.atlas.zipf_in(term.entry, self.language);
        let marked = [Use::Capitalised, Use::Caseless, Use::Upper, Use::Hashtag, Use::AfterIn]
            .into_iter()
            .any(|how| term.was(how));
        let emphasis = 0.7 * f32::from(marked) + f32::from(term.was(Use::AfterAtSign));
        let has_company = term.beside != [None; 2];
        let mut taken = 0;
        for sense in self.atlas.senses(term.entry) {
            let place = PlaceId(sense.place);
            let zipf = f32::from(sense.home_zipf) * ZIPF_STEP;
            let agrees = if has_company { self.agreement(term, place) } else { [false; 2] };
            let salience = sense.salience() + emphasis;
            let is_plausible = taken < MOST_SENSES && salience >= LEAST_SALIENCE;
            if !(is_plausible || agrees[0] || (agrees[1] && (zipf < 5.0 || term.was(Use::Upper)))) {
                continue;
            }
            let Some(target) = self.regions.target(place, gazetteer) else { continue };
            // "hasse" is an old name of Hessen, but in a German post it is the verb.
            let is_a_word = sense.kind != 0 && own_zipf > 0.0 && emphasis == 0.0 && agrees == [false; 2];
            if is_a_word && self.writers(at, target).1 == 0.0 {
                continue;
            }
            let is_abroad = self.voices.language[usize::from(target.country)] < 0.0;
            let zipf = if is_abroad { zipf.max(own_zipf) } else { zipf };
            let route = [Route::MainName, Route::Alternate, Route::Abbreviation][usize::from(sense.kind)];
            let share = (f32::from(sense.share) + 1.0) / 256.0;
            candidates.push(Candidate {
                term: at,
                place,
                target,
                route,
                share,
                zipf,
                agrees,
                strength: 1.0,
                promise: salience.min(3.0) + quick_ln(share) + 3.0 * f32::from(agrees[0]),
                path: None,
            });
            taken += 1;
        }
    }

    fn agreement(&self, term: &Term, place: PlaceId) -> [bool; 2] {
        let gazetteer = self.knowledge.gazetteer;
        let lies_in = |inner, outer| lies_in(inner, outer, gazetteer);
        let senses = |side: usize| {
            let other = term.beside[side].map(|other| self.terms.terms[other as usize].entry);
            self.atlas.senses(other.unwrap_or_default()).iter().map(|sense| PlaceId(sense.place))
        };
        [senses(1).any(|outer| lies_in(place, outer)), senses(0).any(|inner| lies_in(inner, place))]
    }

    fn add_entities(
        &self,
        at: usize,
        name: NameId,
        kb: &KnowledgeBase,
        candidates: &mut Vec<Candidate>,
    ) -> Result<(), StoredError> {
        let (term, gazetteer) = (&self.terms.terms[at], self.knowledge.gazetteer);
        let zipf = self.atlas.zipf_in(term.entry, self.language).max(term.entry.zipf() - 1.0);
        let is_wanted = |origin: Origin| match origin {
            // The atlas knows these better.
            Origin::GeoNames => false,
            Origin::LocalTerm => self.knowledge.uses_local_terms,
            Origin::Imported => true,
            Origin::AirportCode if term.was(Use::Upper) => zipf < 5.0,
            Origin::Redirect | Origin::AirportCode if !term.was(Use::Capitalised) => zipf < 3.8,
            _ => zipf < 4.5,
        };
        let mut found: SmallVec<[Candidate; 4]> = SmallVec::new();
        for sense in kb.senses(name).iter().filter(|sense| is_wanted(sense.origin)).take(MOST_SENSES) {
            let around = kb.neighbourhood(sense.entity)?;
            for (index, located) in around.places.iter().enumerate().take(MOST_PLACES_AN_ENTITY) {
                let Some(place) = gazetteer.by_geonames_id(located.geonames_id) else { continue };
                let Some(target) = self.regions.target(place, gazetteer) else { continue };
                let (route, strength) =
                    Route::through_kb(sense.origin, located.relation.map(|id| kb.relation_name(id)));
                let strength = strength * INDIRECT.powi(i32::from(located.hops.max(2)) - 2);
                if found.iter().all(|other| other.target != target) {
                    let (share, agrees, path) = (1.0, [false; 2], Some((around.clone(), index)));
                    found.push(Candidate {
                        term: at,
                        place,
                        target,
                        route,
                        share,
                        zipf,
                        agrees,
                        strength,
                        promise: 3.0 - (zipf - 3.0).max(0.0) - 2.0 * f32::from(route == Route::Redirect),
                        path,
                    });
                }
            }
        }
        let share = 1.0 / found.len() as f32;
        candidates.extend(found.into_iter().map(|candidate| Candidate { share, ..candidate }));
        Ok(())
    }

    fn clue(&self, candidate: &Candidate, company: [f32; 4]) -> Clue {
        let (term, target) = (&self.terms.terms[candidate.term], candidate.target);
        let place = &self.knowledge.gazetteer[candidate.place];
        let mut uses: [f32; Use::COUNT] = std::array::from_fn(|bit| f32::from(term.uses >> bit & 1));
        // Training has few users in scripts without case, so their names are read as ordinary ones.
        if term.was(Use::Caseless) && term.size() > 3 {
            (uses[Use::Caseless as usize], uses[Use::Capitalised as usize]) = (0.0, 0.5);
        }
        let route: [f32; Route::COUNT] = std::array::from_fn(|at| f32::from(at == candidate.route as usize));
        let size = if place.kind() == Kind::Admin2 {
            place.population.max(50_000)
        } else {
            place.population.max(300)
        };
        let (writers, locals) = self.writers(candidate.term, target);
        let rest = [
            ((size as f32).log10() - 5.0) / 1.5,
            candidate.share.ln() / 3.0,
            candidate.zipf / 3.0,
            (term.entry.zipf() - candidate.zipf - 1.0).max(0.0) / 2.0,
            f32::from(candidate.agrees[0]),
            f32::from(candidate.agrees[1]),
            f32::from(term.words > 1 && !term.was(Use::Caseless)),
            (term.size().min(14) as f32 - 7.0) / 4.0,
            writers,
            locals,
            f32::from(locals > 0.0),
        ];
        Clue {
            family: Family::Name,
            target,
            features: features(&[
                &uses,
                &route,
                &kind_features(place.kind()),
                &rest,
                &company,
                &self.setting(term, target),
            ]),
            log_share: if candidate.agrees[0] { 0.0 } else { candidate.share.ln() },
            strength: candidate.strength * term.strength(),
        }
    }

    /// How many training users wrote the name, and the share of them who were near its target.
    fn writers(&self, term: usize, target: Target) -> (f32, f32) {
        let Some(row) = self.rows[term] else { return (0.0, 0.0) };
        let is_there = |region: u16| match (region, target.region) {
            (NONE, _) => target.admin1 == NONE,
            (_, NONE) => self.regions.cell(region).admin1 == target.admin1,
            _ => self.regions.cell(region).km_to(self.regions.cell(target.region).unit) < 200.0,
        };
        let peaks = self.lexicon.peaks(row).iter();
        let there = peaks.filter(|peak| peak.country == target.country && is_there(peak.region));
        let writers = f32::from(self.lexicon.rows[row as usize].placed);
        let locals =
            there.map(|peak| f32::from(peak.shares[1]) / 255.0 * f32::from(peak.among)).fold(0.0, f32::max);
        (quick_ln(writers.max(1.0)) / 3.0, (2.0 * locals / (writers + 1.0)).min(2.0))
    }
}
