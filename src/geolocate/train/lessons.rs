//! What a model that never saw a user hears from them: the material that its weights are fitted on.

use rayon::prelude::*;

use super::pupils::Pupil;
use crate::geolocate::Knowledge;
use crate::geolocate::assess::{Assessment, Weighed};
use crate::geolocate::clues::{hear, profile_clues};
use crate::geolocate::gate::Clue;
use crate::geolocate::model::{Frame, Learned, Weights};
use crate::geolocate::voices::Voices;

/// The weights are few, and more users than this would only cost memory.
const MOST_LESSONS_A_FOLD: usize = 20_000;

pub(super) struct Lesson<'a> {
    pub pupil: &'a Pupil<'a>,
    pub voices: Voices,
    pub clues: Vec<Clue>,
    pub profile: Vec<Clue>,
}

pub(super) fn hear_fold<'a>(
    pupils: &'a [Pupil<'a>],
    fold: usize,
    frame: &Frame,
    learned: &Learned,
    knowledge: Knowledge,
    random: &mut fastrand::Rng,
) -> anyhow::Result<Vec<Lesson<'a>>> {
    let mut held_out: Vec<_> = pupils.iter().filter(|pupil| pupil.fold == fold).collect();
    random.shuffle(&mut held_out);
    held_out.truncate(MOST_LESSONS_A_FOLD);
    let lesson = |pupil: &'a Pupil<'a>| {
        let mut clues = Vec::new();
        let voices = hear(&pupil.terms, frame, learned, knowledge, |clue, _| clues.push(clue.clone()))?;
        clues.shrink_to_fit();
        let profile = profile_clues(&pupil.resident.example.readings, &frame.regions, knowledge.gazetteer);
        Ok(Lesson { pupil, voices, clues, profile })
    };
    held_out.into_par_iter().map(lesson).collect()
}

impl Lesson<'_> {
    /// As the model would assess the user when serving.
    pub fn assess(&self, with_profile: bool, weights: &Weights, frame: &Frame) -> Assessment {
        let pulls = self.clues.iter().map(|clue| Weighed::new(clue, weights, &frame.regions)).collect();
        Assessment::new(&self.voices, pulls, if with_profile { &self.profile } else { &[] }, weights, frame)
    }
}
