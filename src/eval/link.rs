//! Scores a linking method as Masis and O'Connor do: against geotags, or against labelled countries.

use std::collections::BTreeMap;
use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::outcome::{LOWEST_THRESHOLD, joined};
use super::{Guess, Outcome};
use crate::engine::{Engine, EngineError};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::geo::{NEAR_KM, Point};
use crate::geolocate::home_of;
use crate::link::{LinkAnswer, LinkOptions};
use crate::posts::User;
use crate::text::Script;

const LEVELS: [&str; 4] = ["Country", "Admin1", "City", "161 km"];
/// Where the bands of confidence start.
const BANDS: [f32; 5] = [0.0, 0.25, 0.5, 0.75, 0.95];
/// A script or a country with fewer users gets no row.
const FEWEST_USERS: usize = 20;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Score {
    users: usize,
    answered: usize,
    right: usize,
}

/// Country, admin1, city and within 161 km.
type Scores = [Score; 4];

#[derive(Serialize)]
pub struct GeotagScores {
    threshold: f32,
    best_guess: Scores,
    at_threshold: Scores,
    /// These three are of the best guess.
    by_confidence: [Scores; BANDS.len()],
    by_script: BTreeMap<String, Scores>,
    by_country: BTreeMap<String, Scores>,
}

#[derive(Serialize)]
pub struct LabelScores {
    threshold: f32,
    /// NULL is right for a string that is labelled as no place.
    at_threshold: Score,
    /// The best guess at the country in each band of confidence, and its mean confidence there.
    by_confidence: [(Score, f32); BANDS.len()],
    calibration_error: f32,
}

impl Score {
    fn add(&mut self, guess: Option<Guess>) {
        self.users += 1;
        self.answered += usize::from(guess.is_some());
        self.right += usize::from(guess.is_some_and(|guess| guess.right));
    }

    fn accuracy(self) -> f32 {
        percent(self.right, self.users)
    }
}

fn percent(part: usize, whole: usize) -> f32 {
    100.0 * part as f32 / whole.max(1) as f32
}

fn band(guess: Guess) -> usize {
    BANDS.partition_point(|&start| start <= guess.confidence) - 1
}

fn best_guess(options: &LinkOptions) -> LinkOptions {
    LinkOptions { threshold: Some(0.0), ..options.clone() }
}

/// The profile string and the place of each user who has both.
pub fn profiles_with_homes(users: &[User]) -> Vec<(&str, Point)> {
    fn pair(user: &User) -> Option<(&str, Point)> {
        let home = user.label.or_else(|| home_of(&user.posts))?;
        Some((user.location.as_deref().filter(|text| !text.trim().is_empty())?, home))
    }
    users.iter().filter_map(pair).collect()
}

/// The scores, and how the best guess fared for each user.
pub fn against_geotags(
    engine: &Engine,
    options: &LinkOptions,
    users: &[(&str, Point)],
) -> Result<(GeotagScores, Vec<Outcome>), EngineError> {
    let run = |options: &LinkOptions| -> Result<Vec<Outcome>, EngineError> {
        let outcome = |&(text, point): &(&str, Point)| {
            Ok(judge(engine.gazetteer(), text, point, &engine.link(text, options)?))
        };
        users.par_iter().map(outcome).collect()
    };
    let mut scores = GeotagScores {
        threshold: options.threshold(),
        best_guess: Scores::default(),
        at_threshold: Scores::default(),
        by_confidence: Default::default(),
        by_script: BTreeMap::new(),
        by_country: BTreeMap::new(),
    };
    let add = |scores: &mut Scores, outcome: &Outcome| {
        scores.iter_mut().zip(outcome.levels()).for_each(|(score, guess)| score.add(guess))
    };
    let (mut outcomes, cut) = (run(&best_guess(options))?, run(options)?);
    let offers = run(&LinkOptions { threshold: Some(LOWEST_THRESHOLD), ..options.clone() })?;
    outcomes.iter_mut().zip(offers).for_each(|(outcome, offer)| outcome.offered = offer.levels());
    for (outcome, cut) in outcomes.iter().zip(&cut) {
        add(&mut scores.at_threshold, cut);
        add(&mut scores.best_guess, outcome);
        add(scores.by_script.entry(outcome.script_name()).or_default(), outcome);
        add(scores.by_country.entry(outcome.true_country.clone()).or_default(), outcome);
        for (level, guess) in
            outcome.levels().into_iter().enumerate().filter_map(|(level, guess)| Some((level, guess?)))
        {
            scores.by_confidence[band(guess)][level].add(Some(guess));
        }
    }
    Ok((scores, outcomes))
}

/// A user's true place is the nearest city of 15,000 or more. A city is right if its own nearest is that.
fn judge(gazetteer: &Gazetteer, text: &str, point: Point, answer: &LinkAnswer) -> Outcome {
    let truth = gazetteer.nearest_major_city(point);
    let true_levels =
        truth.map_or([None; 3], |city| [Some(city), gazetteer[city].admin1(), gazetteer[city].country()]);
    let is = |level: usize, geonames_id: u32| {
        true_levels[level].is_some_and(|id| gazetteer[id].geonames_id == geonames_id)
    };
    let guessed = answer.city.as_ref().map(|city| (city.confidence, Point { lat: city.lat, lon: city.lon }));
    let name = |id: Option<PlaceId>| id.map(|id| gazetteer.name(id));
    let LinkAnswer { city, admin1, country, .. } = answer;
    Outcome {
        text: text.to_owned(),
        script: Script::of_text(text),
        true_country: name(true_levels[2]).unwrap_or_default().to_owned(),
        true_place: joined(true_levels.map(name)),
        guessed_place: joined([
            city.as_ref().map(|it| it.name),
            admin1.as_ref().map(|it| it.name),
            country.as_ref().map(|it| it.name),
        ]),
        country: country.as_ref().map(|it| Guess { confidence: it.confidence, right: is(2, it.geonames_id) }),
        admin1: admin1.as_ref().map(|it| Guess { confidence: it.confidence, right: is(1, it.geonames_id) }),
        city: guessed
            .map(|(confidence, at)| Guess { confidence, right: gazetteer.nearest_major_city(at) == truth }),
        near: guessed.map(|(confidence, at)| Guess { confidence, right: at.km_to(point) <= NEAR_KM }),
        error_km: guessed.map(|(_, at)| at.km_to(point)),
        ..Outcome::default()
    }
}

/// Each string comes with the ISO codes of the countries that it names, or with none for no place.
pub fn against_labels(
    engine: &Engine,
    options: &LinkOptions,
    strings: &[(String, String)],
) -> Result<LabelScores, EngineError> {
    let mut scores = LabelScores {
        threshold: options.threshold(),
        at_threshold: Score::default(),
        by_confidence: Default::default(),
        calibration_error: 0.0,
    };
    for (text, label) in strings {
        let codes: Vec<&str> =
            label.split(|mark: char| !mark.is_alphabetic()).filter(|code| !code.is_empty()).collect();
        let guess = |options: &LinkOptions| {
            let is_listed = |code: &str| codes.iter().any(|listed| listed.eq_ignore_ascii_case(code));
            let country = engine.link(text, options)?.country;
            Ok::<_, EngineError>(
                country
                    .map(|country| Guess { confidence: country.confidence, right: is_listed(country.code) }),
            )
        };
        let answer = guess(options)?;
        scores.at_threshold.add(answer);
        scores.at_threshold.right += usize::from(answer.is_none() && codes.is_empty());
        if let Some(guess) = guess(&best_guess(options))? {
            let (score, confidence) = &mut scores.by_confidence[band(guess)];
            score.add(Some(guess));
            *confidence += guess.confidence;
        }
    }
    for (score, confidence) in &mut scores.by_confidence {
        scores.calibration_error += (*confidence - score.right as f32).abs() / strings.len().max(1) as f32;
        *confidence /= score.users.max(1) as f32;
    }
    Ok(scores)
}

/// One Markdown table, with a column for each level.
fn table(
    out: &mut fmt::Formatter,
    corner: &str,
    rows: impl IntoIterator<Item = (String, [String; 4])>,
) -> fmt::Result {
    writeln!(out, "\n| {corner} | {} |\n|---|---|---|---|---|", LEVELS.join(" | "))?;
    rows.into_iter().try_for_each(|(name, cells)| writeln!(out, "| {name} | {} |", cells.join(" | ")))
}

fn band_name(band: usize) -> String {
    format!("{} to {}", BANDS[band], BANDS.get(band + 1).unwrap_or(&1.0))
}

impl fmt::Display for GeotagScores {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let accuracies = |scores: &Scores| scores.map(|score| format!("{:.1}", score.accuracy()));
        let cut = |measure: &str, value: fn(Score) -> f32| {
            (
                format!("{measure} at {}", self.threshold),
                self.at_threshold.map(|score| format!("{:.1}", value(score))),
            )
        };
        let overall = [
            ("Best guess".to_owned(), accuracies(&self.best_guess)),
            cut("Accuracy", Score::accuracy),
            cut("Precision", |score| percent(score.right, score.answered)),
            cut("Coverage", |score| percent(score.answered, score.users)),
        ];
        table(out, &format!("{} users", self.best_guess[0].users), overall)?;
        let precision = |score: Score| format!("{:.1} ({})", score.accuracy(), score.users);
        let bands = self
            .by_confidence
            .iter()
            .enumerate()
            .map(|(band, scores)| (band_name(band), scores.map(precision)));
        table(out, "Precision (users) by confidence", bands)?;
        for (corner, groups) in
            [("Best guess by script", &self.by_script), ("Best guess by country", &self.by_country)]
        {
            let mut groups: Vec<_> =
                groups.iter().filter(|(_, scores)| scores[0].users >= FEWEST_USERS).collect();
            groups.sort_by_key(|(_, scores)| std::cmp::Reverse(scores[0].users));
            table(
                out,
                corner,
                groups
                    .into_iter()
                    .map(|(name, scores)| (format!("{name} ({})", scores[0].users), accuracies(scores))),
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for LabelScores {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { threshold, at_threshold, calibration_error, .. } = self;
        writeln!(
            out,
            "\n{:.1}% of {} labelled strings are right at {threshold}.",
            at_threshold.accuracy(),
            at_threshold.users
        )?;
        writeln!(out, "The calibration error is {calibration_error:.3}.")?;
        writeln!(out, "\n| Confidence | Strings | Mean confidence | Right |\n|---|---|---|---|")?;
        self.by_confidence.iter().enumerate().try_for_each(|(band, (score, confidence))| {
            writeln!(
                out,
                "| {} | {} | {confidence:.2} | {:.2} |",
                band_name(band),
                score.users,
                score.accuracy() / 100.0
            )
        })
    }
}
