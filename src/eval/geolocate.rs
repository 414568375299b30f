//! Scores a geolocator as Miyazaki et al. do, by the distance from each best guess to the truth.

use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::report::measures::{Curve, Level};
use super::{Guess, Outcome};
use crate::engine::{Engine, EngineError};
use crate::gazetteer::PlaceId;
use crate::geo::{NEAR_KM, Point};
use crate::geolocate::train::Trial;
use crate::geolocate::{GeolocateOptions, UserAnswer, home_of};
use crate::kb::{KnowledgeBase, Origin};
use crate::posts::User;
use crate::text::{Script, Words};

const RESAMPLES: usize = 1000;

/// Users whose places are known to the scorer alone.
pub struct Exam {
    pub(super) users: Vec<User>,
    pub(super) truths: Vec<Point>,
}

impl Exam {
    /// Takes each user's label and geotags from them. Those who have neither are left out.
    pub fn new(users: Vec<User>) -> Self {
        let hide = |mut user: User| {
            let truth = user.label.take().or_else(|| home_of(&user.posts))?;
            user.posts.iter_mut().for_each(|post| post.geotag = None);
            Some((user, truth))
        };
        let (users, truths) = users.into_iter().filter_map(hide).unzip();
        Self { users, truths }
    }

    pub fn is_empty(&self) -> bool {
        self.users.is_empty()
    }

    /// Leaves out the known users who are also being scored, since they would give the answers away.
    pub fn strangers(&self, mut known: Vec<User>) -> Vec<User> {
        let names = |user: &User| {
            [&user.id, &user.handle].into_iter().flatten().map(|name| name.to_lowercase()).collect::<Vec<_>>()
        };
        let scored: rustc_hash::FxHashSet<_> = self.users.iter().flat_map(names).collect();
        known.retain(|user| names(user).iter().all(|name| !scored.contains(name)));
        known
    }

    fn answers<'a>(
        &self,
        engine: &'a Engine,
        options: &GeolocateOptions,
        known: &[User],
    ) -> Result<Vec<UserAnswer<'a>>, EngineError> {
        let mut corpus = engine.corpus(options)?;
        corpus.add(&self.users)?;
        corpus.add_known(known);
        let placed = corpus.finish();
        Ok((0..placed.len()).into_par_iter().map(|user| placed.answer(user)).collect())
    }

    /// The scores, and how the best guess fared for each user.
    pub fn sit(
        &self,
        engine: &Engine,
        options: &GeolocateOptions,
        known: &[User],
    ) -> Result<(Scores, Vec<Outcome>), EngineError> {
        let at = |threshold| GeolocateOptions { threshold: Some(threshold), ..options.clone() };
        let guesses = self.answers(engine, &at(0.0), known)?;
        let offers = self.answers(engine, &at(super::outcome::LOWEST_THRESHOLD), known)?;
        let outcomes: Vec<_> = (&self.users, &self.truths, &guesses, &offers)
            .into_par_iter()
            .map(|(user, &truth, guess, offer)| Outcome {
                offered: judge(engine, &User::default(), truth, offer).levels(),
                ..judge(engine, user, truth, guess)
            })
            .collect();
        let within_radius = |(answer, &truth): (&UserAnswer, &Point)| {
            Some(error_km(answer, truth)? <= answer.radius_km? as f32)
        };
        let cut = self.answers(engine, options, known)?;
        let near: Vec<_> = cut
            .iter()
            .zip(&self.truths)
            .filter_map(|(answer, &truth)| Some(error_km(answer, truth)? <= NEAR_KM))
            .collect();
        let scores = Scores {
            within_radius: percent(guesses.iter().zip(&self.truths).filter_map(within_radius)),
            answered: Some(100.0 * near.len() as f32 / cut.len() as f32),
            answered_acc_161: percent(near.into_iter()),
            ..Scores::of(&outcomes)
        };
        Ok((scores, outcomes))
    }
}

fn error_km(answer: &UserAnswer, truth: Point) -> Option<f32> {
    Some(truth.km_to(Point { lat: answer.lat?, lon: answer.lon? }))
}

fn judge(engine: &Engine, user: &User, truth: Point, answer: &UserAnswer) -> Outcome {
    let gazetteer = engine.gazetteer();
    let located = gazetteer.locate(truth);
    let guess = |confidence, geonames_id, truth: Option<PlaceId>| Guess {
        confidence,
        right: truth.is_some_and(|id| gazetteer[id].geonames_id == geonames_id),
    };
    let name = |id: Option<PlaceId>| id.map(|id| gazetteer.name(id));
    let text = user.posts.iter().map(|post| post.text.as_str()).collect::<Vec<_>>().join("\n");
    let UserAnswer { region, city, admin1, country, .. } = answer;
    let error_km = error_km(answer, truth);
    Outcome {
        script: Script::of_text(&text),
        true_country: name(located.country).unwrap_or_default().to_owned(),
        true_place: super::outcome::joined([located.city, located.admin1, located.country].map(name)),
        guessed_place: super::outcome::joined([
            region.as_ref().map(|it| it.name),
            admin1.as_ref().map(|it| it.name),
            country.as_ref().map(|it| it.name),
        ]),
        country: country.as_ref().map(|it| guess(it.confidence, it.geonames_id, located.country)),
        admin1: admin1.as_ref().map(|it| guess(it.confidence, it.geonames_id, located.admin1)),
        city: city.as_ref().map(|it| guess(it.confidence, it.geonames_id, located.city)),
        near: error_km.map(|km| Guess { confidence: answer.confidence, right: km <= NEAR_KM }),
        error_km,
        posts: Some(user.posts.len()),
        entities: engine.kb().map(|kb| entities_in(kb, &text)),
        text,
        ..Outcome::default()
    }
}

/// Each name counts once. Codes do not count, since most short words are some airport's.
fn entities_in(kb: &KnowledgeBase, text: &str) -> usize {
    let is_code = |origin| matches!(origin, Origin::AirportCode | Origin::AreaCode);
    let names: rustc_hash::FxHashSet<_> =
        kb.find(&Words::of(text)).iter().map(|mention| mention.name).collect();
    names.into_iter().filter(|&name| kb.senses(name).iter().any(|sense| !is_code(sense.origin))).count()
}

/// A figure with its 95% bootstrap interval.
#[derive(Clone, Copy, Serialize)]
pub struct Figure {
    value: f32,
    low: f32,
    high: f32,
}

/// Shares are in percent. All but the last two are of the best guess.
#[derive(Serialize)]
pub struct Scores {
    users: usize,
    acc_161: Option<Figure>,
    mean_km: Option<Figure>,
    median_km: Option<Figure>,
    country: Option<f32>,
    calibration_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    within_radius: Option<f32>,
    /// The users who get a point at the threshold, and how many of those are within 161 km.
    #[serde(skip_serializing_if = "Option::is_none")]
    answered: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answered_acc_161: Option<f32>,
}

fn percent(verdicts: impl Iterator<Item = bool>) -> Option<f32> {
    let (all, right) =
        verdicts.fold((0, 0), |(all, right), is_right| (all + 1, right + usize::from(is_right)));
    (all > 0).then(|| 100.0 * right as f32 / all as f32)
}

/// Acc@161, the mean and the median.
fn distances(errors: &mut [f32]) -> [f32; 3] {
    let mean = errors.iter().map(|&km| f64::from(km)).sum::<f64>() / errors.len() as f64;
    let median = *errors.select_nth_unstable_by(errors.len() / 2, f32::total_cmp).1;
    [percent(errors.iter().map(|&km| km <= NEAR_KM)).unwrap_or_default(), mean as f32, median]
}

impl Scores {
    fn of(outcomes: &[Outcome]) -> Self {
        let mut errors: Vec<f32> = outcomes.iter().filter_map(|outcome| outcome.error_km).collect();
        let mut figures = [None; 3];
        if !errors.is_empty() {
            let resample = |seed: usize| {
                let mut random = fastrand::Rng::with_seed(seed as u64);
                distances(
                    &mut errors.iter().map(|_| errors[random.usize(..errors.len())]).collect::<Vec<_>>(),
                )
            };
            let mut resamples: Vec<_> = (0..RESAMPLES).into_par_iter().map(resample).collect();
            for (at, value) in distances(&mut errors).into_iter().enumerate() {
                resamples.sort_by(|a, b| a[at].total_cmp(&b[at]));
                figures[at] = Some(Figure {
                    value,
                    low: resamples[RESAMPLES / 40][at],
                    high: resamples[RESAMPLES - RESAMPLES / 40][at],
                });
            }
        }
        let [acc_161, mean_km, median_km] = figures;
        Self {
            users: outcomes.len(),
            acc_161,
            mean_km,
            median_km,
            country: percent(outcomes.iter().map(|outcome| outcome.country.is_some_and(|guess| guess.right))),
            calibration_error: Curve::new(Level::Near, outcomes.iter()).calibration_error(),
            within_radius: None,
            answered: None,
            answered_acc_161: None,
        }
    }

    pub fn of_errors(errors_km: &[f32]) -> Self {
        let outcomes: Vec<_> =
            errors_km.iter().map(|&km| Outcome { error_km: Some(km), ..Outcome::default() }).collect();
        Self { country: None, ..Self::of(&outcomes) }
    }

    /// Of the users who were held out in training.
    pub fn of_trials(trials: &[Trial]) -> Self {
        let outcome = |trial: &Trial| Outcome {
            country: Some(Guess { confidence: 1.0, right: trial.is_in_country }),
            near: trial.error_km.map(|km| Guess { confidence: trial.confidence, right: km <= NEAR_KM }),
            error_km: trial.error_km,
            ..Outcome::default()
        };
        Self::of(&trials.iter().map(outcome).collect::<Vec<_>>())
    }
}

/// Named scores, shown as a Markdown table or as one JSON object.
#[derive(Default)]
pub struct Table(pub Vec<(String, Scores)>);

impl Serialize for Table {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, scores)| (name, scores)))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut titles = vec!["", "Users", "Acc@161", "Mean km", "Median km", "Country", "Calibration error"];
        if self.0.iter().any(|(_, scores)| scores.answered.is_some()) {
            titles.extend(["Within radius", "Answered", "Their Acc@161"]);
        }
        writeln!(out, "| {} |\n|{}", titles.join(" | "), "---|".repeat(titles.len()))?;
        for (name, scores) in &self.0 {
            let figure = |figure: Option<Figure>, digits: usize| {
                figure.map(|Figure { value, low, high }| {
                    format!("{value:.digits$} ({low:.digits$} to {high:.digits$})")
                })
            };
            let share = |share: Option<f32>| share.map(|share| format!("{share:.1}"));
            let cells = [
                Some(name.clone()),
                Some(scores.users.to_string()),
                figure(scores.acc_161, 1),
                figure(scores.mean_km, 0),
                figure(scores.median_km, 0),
                share(scores.country),
                scores.calibration_error.map(|error| format!("{error:.3}")),
                share(scores.within_radius),
                share(scores.answered),
                share(scores.answered_acc_161),
            ];
            writeln!(out, "| {} |", cells.map(Option::unwrap_or_default)[..titles.len()].join(" | "))?;
        }
        Ok(())
    }
}
