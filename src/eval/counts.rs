//! Compares counts by place with the true ones, and shows who is left out of them.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::geolocate::Exam;
use crate::batch::count::{Counter, Level, Placement, Row, RowKind, TableOptions};
use crate::engine::Engine;
use crate::gazetteer::{Gazetteer, Located, PlaceId};
use crate::geolocate::GeolocateOptions;
use crate::posts::SavedAnswer;

/// A country with fewer users gets no row.
const FEWEST_USERS: u64 = 20;
/// The least population of each size of place.
const SIZES: [(&str, u32); 4] = [
    ("1,000,000 or more", 1_000_000),
    ("100,000 to 999,999", 100_000),
    ("15,000 to 99,999", 15_000),
    ("Smaller, or none", 0),
];

#[derive(Serialize)]
pub struct CountScores {
    country: LevelScores,
    admin1: LevelScores,
    us_county: LevelScores,
    by_country: Vec<CountryScores>,
    by_size: Vec<SizeScores>,
}

/// The shares are of the users who really are in a place at this level.
#[derive(Serialize)]
struct LevelScores {
    users: usize,
    coverage: f64,
    accuracy: f64,
    precision: f64,
    /// The total variation distance between the shares of placed users and the true shares of all users.
    distance: f64,
    /// The same for `expected_users`.
    expected_distance: f64,
}

#[derive(Serialize)]
struct CountryScores {
    name: String,
    true_users: u64,
    /// How many of those users got any country.
    true_placed: usize,
    users: u64,
    expected_users: f64,
    expected_low: f64,
    expected_high: f64,
}

#[derive(Serialize)]
struct SizeScores {
    population: &'static str,
    users: usize,
    /// At each level.
    coverage: [f64; 4],
}

/// Where a user is, and where they were placed.
type Case = (Located, Placement);

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Half the sum of the differences between two sets of shares, each given as counts.
fn total_variation(counts: [impl Iterator<Item = (PlaceId, f64)>; 2]) -> f64 {
    let (mut places, mut totals) = (BTreeMap::<PlaceId, [f64; 2]>::new(), [0.0; 2]);
    for (side, counts) in counts.into_iter().enumerate() {
        for (place, count) in counts {
            places.entry(place).or_default()[side] += count;
            totals[side] += count;
        }
    }
    if totals.contains(&0.0) {
        return 1.0;
    }
    places.values().map(|[one, other]| (one / totals[0] - other / totals[1]).abs()).sum::<f64>() / 2.0
}

/// The rows that `hereabouts count --include-empty` gives to the places of this level.
fn table<'a>(gazetteer: &'a Gazetteer, cases: &[Case], level: Level, countries: &[PlaceId]) -> Vec<Row<'a>> {
    let mut counter = Counter::new(gazetteer, level);
    cases.iter().for_each(|(_, placement)| counter.add(placement));
    let mut rows = counter.finish(&TableOptions { min_count: None, empty_in: Some(countries.to_vec()) });
    rows.retain(|row| row.kind == RowKind::Place);
    rows
}

impl LevelScores {
    fn new(gazetteer: &Gazetteer, cases: &[Case], level: Level, country: Option<PlaceId>) -> Self {
        let is_wanted = |id: &PlaceId| country.is_none() || gazetteer[*id].country() == country;
        let pairs: Vec<(PlaceId, Option<PlaceId>)> = (cases.iter())
            .filter_map(|(truth, placement)| {
                let truth = [truth.country, truth.admin1, truth.admin2, truth.city][level as usize];
                Some((truth.filter(is_wanted)?, placement.place(level)))
            })
            .collect();
        let placed = pairs.iter().filter(|(_, guess)| guess.is_some()).count();
        let right = pairs.iter().filter(|(truth, guess)| *guess == Some(*truth)).count();
        let rows = table(gazetteer, cases, level, country.as_slice());
        let distance = |column: fn(&Row) -> Option<f64>| {
            let counted = rows.iter().filter_map(|row| Some((row.place.filter(is_wanted)?, column(row)?)));
            total_variation(
                [counted.collect::<Vec<_>>(), pairs.iter().map(|pair| (pair.0, 1.0)).collect()]
                    .map(Vec::into_iter),
            )
        };
        Self {
            users: pairs.len(),
            coverage: share(placed, pairs.len()),
            accuracy: share(right, pairs.len()),
            precision: share(right, placed),
            distance: distance(|row| Some(row.users? as f64)),
            expected_distance: distance(|row| row.expected_users),
        }
    }
}

/// Where the engine places each user.
pub fn place(engine: &Engine, exam: &Exam, options: &GeolocateOptions) -> Result<Vec<Placement>> {
    let mut corpus = engine.corpus(options)?;
    corpus.add(&exam.users)?;
    Ok(Placement::of_users(engine.gazetteer(), &corpus.finish(), 0..exam.users.len()))
}

/// Where saved answers place each user. A user without one is unplaced.
pub fn look_up(
    gazetteer: &Gazetteer,
    exam: &Exam,
    saved: &[(Option<String>, SavedAnswer)],
) -> Result<Vec<Placement>> {
    let by_id: BTreeMap<&String, _> =
        saved.iter().filter_map(|(id, answer)| Some((id.as_ref()?, answer))).collect();
    let answers: Vec<_> = exam.users.iter().map(|user| by_id.get(user.id.as_ref()?)).collect();
    ensure!(answers.iter().any(Option::is_some), "no saved answer has the id of any of the users");
    let placement = |answer: Option<&&SavedAnswer>| {
        answer.map_or(Ok(Placement::default()), |answer| Placement::saved(gazetteer, answer))
    };
    answers.into_iter().map(placement).collect()
}

pub fn score(gazetteer: &Gazetteer, exam: &Exam, placements: Vec<Placement>) -> CountScores {
    let cases: &Vec<Case> =
        &exam.truths.par_iter().map(|&truth| gazetteer.locate(truth)).zip(placements).collect();
    let us = gazetteer.country_by_code("US").unwrap_or(PlaceId::NONE);
    CountScores {
        country: LevelScores::new(gazetteer, cases, Level::Country, None),
        admin1: LevelScores::new(gazetteer, cases, Level::Admin1, None),
        us_county: LevelScores::new(gazetteer, cases, Level::Admin2, Some(us)),
        by_country: by_country(gazetteer, cases),
        by_size: by_size(gazetteer, cases),
    }
}

fn by_country(gazetteer: &Gazetteer, cases: &[Case]) -> Vec<CountryScores> {
    let scores = table(gazetteer, cases, Level::Country, &[]).into_iter().filter_map(|row| {
        let own = || cases.iter().filter(|(truth, _)| truth.country == row.place);
        Some(CountryScores {
            name: row.name?.to_owned(),
            true_users: own().count() as u64,
            true_placed: own().filter(|(_, placement)| placement.place(Level::Country).is_some()).count(),
            users: row.users?,
            expected_users: row.expected_users?,
            expected_low: row.expected_low?,
            expected_high: row.expected_high?,
        })
    });
    let mut scores: Vec<_> =
        scores.filter(|country| country.true_users.max(country.users) >= FEWEST_USERS).collect();
    scores.sort_by_key(|country| std::cmp::Reverse(country.true_users));
    scores
}

fn by_size(gazetteer: &Gazetteer, cases: &[Case]) -> Vec<SizeScores> {
    let size_of = |truth: &Located| {
        let people = truth.city.map_or(0, |city| gazetteer[city].population);
        SIZES.into_iter().find(|&(_, least)| people >= least)
    };
    let scores = SIZES.map(|size| {
        let own: Vec<_> = cases.iter().filter(|(truth, _)| size_of(truth) == Some(size)).collect();
        let placed = |level| own.iter().filter(|(_, placement)| placement.place(level).is_some()).count();
        SizeScores {
            population: size.0,
            users: own.len(),
            coverage: Level::ALL.map(|level| share(placed(level), own.len())),
        }
    });
    scores.into()
}

impl fmt::Display for CountScores {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let percent = |share: f64| format!("{:.1}", 100.0 * share);
        writeln!(
            out,
            "| Level | Users | Coverage | Accuracy | Precision | Distance, `users` | Distance, `expected_users` |"
        )?;
        writeln!(out, "|---|---|---|---|---|---|---|")?;
        for (name, level) in
            [("Country", &self.country), ("Admin1", &self.admin1), ("US county", &self.us_county)]
        {
            let LevelScores { users, distance, expected_distance, .. } = level;
            let shares = [level.coverage, level.accuracy, level.precision].map(percent).join(" | ");
            writeln!(out, "| {name} | {users} | {shares} | {distance:.3} | {expected_distance:.3} |")?;
        }
        writeln!(out, "\n| Country | True | Coverage | `users` | `expected_users` |\n|---|---|---|---|---|")?;
        for country in &self.by_country {
            let CountryScores {
                name, true_users, users, expected_users, expected_low, expected_high, ..
            } = country;
            let coverage = percent(share(country.true_placed, *true_users as usize));
            let expected = format!("{expected_users:.0} ({expected_low:.0} to {expected_high:.0})");
            writeln!(out, "| {name} | {true_users} | {coverage} | {users} | {expected} |")?;
        }
        writeln!(
            out,
            "\n| Coverage by population of the true place | Users | Country | Admin1 | Admin2 | City |"
        )?;
        writeln!(out, "|---|---|---|---|---|---|")?;
        self.by_size.iter().try_for_each(|size| {
            writeln!(
                out,
                "| {} | {} | {} |",
                size.population,
                size.users,
                size.coverage.map(percent).join(" | ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_compares_shares_and_not_counts() {
        let distance = |one: [f64; 2], other: [f64; 2]| {
            total_variation([one, other].map(|counts| (0..).map(PlaceId).zip(counts)))
        };
        assert_eq!(distance([3.0, 1.0], [30.0, 10.0]), 0.0);
        assert_eq!(distance([3.0, 1.0], [1.0, 1.0]), 0.25);
        assert_eq!(distance([0.0, 0.0], [1.0, 1.0]), 1.0);
    }
}
