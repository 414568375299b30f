//! As much of one user's answer as counting needs.

use std::ops::Range;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Level;
use crate::engine::Placed;
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::geolocate::{Shares, Source, UserAnswer};
use crate::link::Reading;
use crate::posts::SavedAnswer;

#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// The answer and its confidence at each [`Level`].
    pub best: [Option<Reading>; 4],
    /// Where a level has none, the answer's confidence is all that is known.
    pub shares: Shares,
    pub sources: Vec<Source>,
    pub sources_disagree: bool,
}

impl Placement {
    pub fn new(gazetteer: &Gazetteer, answer: &UserAnswer, shares: Shares) -> Self {
        let reading = |geonames_id, probability| {
            Some(Reading { place: gazetteer.by_geonames_id(geonames_id)?, probability })
        };
        let best = [
            answer.country.as_ref().and_then(|it| reading(it.geonames_id, it.confidence)),
            answer.admin1.as_ref().and_then(|it| reading(it.geonames_id, it.confidence)),
            answer.admin2.as_ref().and_then(|it| reading(it.geonames_id, it.confidence)),
            answer.city.as_ref().and_then(|it| reading(it.geonames_id, it.confidence)),
        ];
        Self { best, shares, sources: answer.sources.clone(), sources_disagree: answer.sources_disagree }
    }

    /// These users of a corpus, worked out on all cores.
    pub fn of_users(gazetteer: &Gazetteer, corpus: &Placed, users: Range<usize>) -> Vec<Self> {
        let answers = users.into_par_iter().map(|user| corpus.answer_with_shares(user));
        answers.map(|(answer, shares)| Self::new(gazetteer, &answer, shares)).collect()
    }

    pub fn saved(gazetteer: &Gazetteer, answer: &SavedAnswer) -> Result<Self> {
        let mut best = [None; 4];
        for (level, found) in Level::ALL.into_iter().zip(answer.levels) {
            let Some((id, probability)) = found else { continue };
            let place =
                gazetteer.by_geonames_id(id).filter(|&place| level.holder(&gazetteer[place]) == Some(place));
            let place = place.with_context(|| {
                format!(
                    "the gazetteer has no {} with the GeoNames id {id}; give the --models that geolocate had",
                    level.name()
                )
            })?;
            best[level as usize] = Some(Reading { place, probability });
        }
        let is_named = |source: &Source| answer.sources.contains(source.name());
        let sources = Source::ALL.into_iter().filter(is_named).collect();
        Ok(Self { best, shares: Shares::default(), sources, sources_disagree: answer.sources_disagree })
    }

    pub fn place(&self, level: Level) -> Option<PlaceId> {
        self.best[level as usize].map(|reading| reading.place)
    }

    pub(super) fn shares(&self, level: Level) -> &[Reading] {
        let Shares { country, admin1, admin2, city } = &self.shares;
        let shares = [country, admin1, admin2, city][level as usize];
        if shares.is_empty() { self.best[level as usize].as_slice() } else { shares }
    }
}
