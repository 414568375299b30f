//! Says what an answer rests on: its sources, its evidence, and whether the sources disagree.

use super::assess::{Assessment, Weighed};
use super::belief::Belief;
use super::maths::{keep_best, quick_exp};
use super::regions::Regions;
use super::{Estimate, Source, UserEvidence};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::geo::{NEAR_KM, Point};

const MOST_EVIDENCE: usize = 5;
/// What a source must add to the answer's log-odds to be named, and a word to be listed.
const LEAST_SOURCE: f32 = 0.25;
const LEAST_EVIDENCE: f32 = 0.05;
/// How sure a source must be on its own to disagree with another.
const SURE: f32 = 0.7;

pub(super) struct Grounds<'a> {
    user: &'a Assessment,
    ties: &'a [Weighed],
    regions: &'a Regions,
    gazetteer: &'a Gazetteer,
    /// Each pull with what it adds to the answer.
    boosts: Vec<(&'a Weighed, f32)>,
    /// What they add together at scales finer than an admin1.
    pub local_boost: f32,
    pub sources: Vec<Source>,
}

/// Where one source alone is sure that the user is.
struct Claim {
    point: Option<Point>,
    admin1: Option<PlaceId>,
    country: Option<PlaceId>,
}

impl Claim {
    fn contradicts(&self, other: &Self) -> bool {
        let differ =
            |one: Option<PlaceId>, other: Option<PlaceId>| one.zip(other).is_some_and(|(a, b)| a != b);
        match self.point.zip(other.point) {
            Some((one, other)) => one.km_to(other) > NEAR_KM,
            None => differ(self.country, other.country) || differ(self.admin1, other.admin1),
        }
    }
}

impl<'a> Grounds<'a> {
    pub fn new(
        user: &'a Assessment,
        ties: &'a [Weighed],
        region: Option<u16>,
        regions: &'a Regions,
        gazetteer: &'a Gazetteer,
    ) -> Self {
        let (mut boosts, mut local_boost, mut by_source) =
            (Vec::with_capacity(32), 0.0, [0.0; Source::ALL.len()]);
        if let Some(region) = region {
            for weighed in user.pulls.iter().chain(ties) {
                let (boost, local) = weighed.pull.boost_at(region, regions);
                boosts.push((weighed, boost));
                local_boost += local;
                by_source[weighed.source as usize] += boost;
            }
            if user.has_text() {
                let scores = user.area_scores();
                let anywhere: f32 = scores
                    .iter()
                    .zip(&regions.areas)
                    .map(|(&score, area)| quick_exp(score) * area.prior)
                    .sum();
                by_source[Source::Text as usize] += scores[regions.area(region)] - anywhere.ln();
            }
        }
        by_source[Source::Geotag as usize] = f32::from(user.geotags.is_some());
        let mut sources: Vec<_> =
            Source::ALL.into_iter().filter(|&source| by_source[source as usize] >= LEAST_SOURCE).collect();
        if sources.is_empty() && user.has_text() {
            sources.push(Source::Text);
        }
        Self { user, ties, regions, gazetteer, boosts, local_boost, sources }
    }

    pub fn evidence(&self) -> Vec<UserEvidence> {
        let mut words: Vec<(&Weighed, &str, &str, f32)> = Vec::new();
        let (mut tie_count, mut tie_boost) = (0, 0.0);
        for &(weighed, boost) in self
            .boosts
            .iter()
            .filter(|&&(weighed, boost)| boost >= LEAST_EVIDENCE && self.sources.contains(&weighed.source))
        {
            if weighed.source == Source::Mentions {
                (tie_count, tie_boost) = (tie_count + 1, tie_boost + boost);
                continue;
            }
            let note = &self.user.notes[weighed.note.start as usize..weighed.note.end as usize];
            let (text, path) = note.split_once('\t').unwrap_or((note, ""));
            match words.iter_mut().find(|(other, same, ..)| other.source == weighed.source && *same == text) {
                Some(kept)
                    if kept.2.is_empty() && (!path.is_empty() || kept.0.pull.target.place.is_none()) =>
                {
                    *kept = (weighed, text, path, kept.3 + boost);
                }
                Some(kept) => kept.3 += boost,
                None => words.push((weighed, text, path, boost)),
            }
        }
        keep_best(&mut words, MOST_EVIDENCE, |word| word.3);
        let counted = |source, count: usize, noun: &str, weight| {
            let text = format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
            UserEvidence { source, text, weight, path: Vec::new() }
        };
        let mut evidence: Vec<_> = words
            .into_iter()
            .map(|(weighed, text, path, weight)| self.show(weighed, text, path, weight))
            .collect();
        if tie_count > 0 {
            evidence.push(counted(Source::Mentions, tie_count, "connected user", tie_boost));
        }
        keep_best(&mut evidence, MOST_EVIDENCE, |item| item.weight);
        if let Some(geotags) = &self.user.geotags {
            evidence.insert(
                0,
                counted(Source::Geotag, geotags.count, "geotag", super::maths::logit(geotags.weight())),
            );
        }
        evidence.iter_mut().for_each(|item| item.weight = (item.weight * 100.0).round() / 100.0);
        evidence
    }

    fn show(&self, weighed: &Weighed, text: &str, path: &str, weight: f32) -> UserEvidence {
        let (gazetteer, place) = (self.gazetteer, weighed.pull.target.place);
        // A profile is shown by the place that it names, since it may hold typed coordinates.
        let text =
            place.filter(|_| weighed.source == Source::Profile).map_or(text, |place| gazetteer.name(place));
        let path = match place.filter(|_| path.is_empty()) {
            Some(id) => {
                let outer = [gazetteer[id].admin1(), gazetteer[id].country()]
                    .into_iter()
                    .flatten()
                    .find(|&outer| outer != id);
                let steps = outer.into_iter().flat_map(|outer| ["isLocatedIn", gazetteer.name(outer)]);
                [gazetteer.name(id)].into_iter().chain(steps).map(str::to_owned).collect()
            }
            None => path.split_terminator('\t').map(str::to_owned).collect(),
        };
        UserEvidence { source: weighed.source, text: text.to_owned(), weight, path }
    }

    pub fn sources_disagree(&self) -> bool {
        let user = self.user;
        let has = [user.geotags.is_some(), user.profile.is_some(), user.has_text(), !self.ties.is_empty()];
        if has.into_iter().filter(|&has| has).count() < 2 {
            return false;
        }
        let claims: Vec<_> = Source::ALL
            .into_iter()
            .filter(|&source| has[source as usize])
            .filter_map(|source| self.claim(source))
            .collect();
        claims.iter().enumerate().any(|(at, claim)| claims[..at].iter().any(|other| claim.contradicts(other)))
    }

    fn claim(&self, source: Source) -> Option<Claim> {
        match source {
            Source::Geotag => {
                let home = self.user.geotags.as_ref()?.home();
                Some(Claim {
                    point: Some(home.point),
                    admin1: home.located.admin1,
                    country: home.located.country,
                })
            }
            Source::Profile => {
                let place =
                    &self.gazetteer[self.user.profile.filter(|reading| reading.probability >= 0.5)?.place];
                let point = place.kind().is_settlement().then_some(place.point);
                Some(Claim { point, admin1: place.admin1(), country: place.country() })
            }
            Source::Text => self.believed(&self.user.area_scores(), &self.user.pulls, source),
            Source::Mentions => self.believed(&[], self.ties, source),
        }
    }

    fn believed(&self, area_scores: &[f32], pulls: &[Weighed], source: Source) -> Option<Claim> {
        let pulls = pulls.iter().filter(|weighed| weighed.source == source).map(|weighed| &weighed.pull);
        let belief = Belief::new(self.regions, area_scores, pulls);
        let (region, country) = (belief.choose(Estimate::Likeliest), usize::from(belief.likeliest_country()));
        let point = (belief.around(region).0 >= SURE).then(|| self.regions.record(region).point);
        // A language alone is no reason to doubt a profile, so a country takes more.
        let is_sure =
            point.is_some() || (belief.by_country[country] >= 0.9 && self.regions.countries.len() > 1);
        is_sure.then(|| Claim { point, admin1: None, country: self.regions.countries[country].place })
    }
}
