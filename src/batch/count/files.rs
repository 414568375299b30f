//! Counts the users of some files, and writes the table.

use anyhow::{Result, ensure};
use arrow_array::RecordBatch;
use rustc_hash::FxHashSet;

use super::{Counter, Level, Placement, Row};
use crate::batch::{Answered, Corpus, TableBuilder};
use crate::geolocate::Source;
use crate::progress;

const USERS_AT_ONCE: usize = 4096;

impl Counter<'_> {
    /// Counts the corpus's users, and then those of its saved answers who are not yet counted.
    pub fn add_corpus(&mut self, corpus: &mut Corpus, sources: &[Source]) -> Result<Answered> {
        let (gazetteer, users) = (self.gazetteer, corpus.ids.len());
        let mut answered = Answered::default();
        let mut add = |user: &Placement| {
            answered.count(user.place(Level::Country).is_some());
            self.add(user);
        };
        let bar = progress::steps("Counting", users as u64);
        for start in (0..users).step_by(USERS_AT_ONCE) {
            let placements =
                Placement::of_users(gazetteer, &corpus.placed, start..users.min(start + USERS_AT_ONCE));
            // Added in order, so that the sums do not depend on the threads.
            placements.iter().for_each(&mut add);
            bar.inc(placements.len() as u64);
        }
        if corpus.saved.is_empty() {
            return Ok(answered);
        }
        let mut counted: FxHashSet<&str> = corpus.ids.iter().filter_map(|id| id.text.as_deref()).collect();
        for (id, answer) in &corpus.saved {
            if id.as_ref().is_some_and(|id| !counted.insert(id)) {
                corpus.tally.leave_out("repeated_user", 1);
                continue;
            }
            let placement = Placement::saved(gazetteer, answer)?;
            ensure!(
                placement.sources.iter().all(|source| sources.contains(source)),
                "a saved answer rests on a source that --use drops; count the posts themselves, or give --use to geolocate"
            );
            add(&placement);
        }
        Ok(answered)
    }
}

pub fn table(rows: &[Row]) -> RecordBatch {
    let count = |users: Option<u64>| users.map(|users| users as i64);
    TableBuilder::new(rows)
        .text("level", |row| Some(row.level))
        .text("country", |row| row.country)
        .text("admin1", |row| row.admin1)
        .text("name", |row| row.name)
        .integer("geonames_id", |row| row.geonames_id)
        .text("iso_3166_2", |row| row.iso_3166_2)
        .text("fips", |row| row.fips)
        .number("lat", |row| row.lat)
        .number("lon", |row| row.lon)
        .integer("population", |row| row.population)
        .integer("users", |row| count(row.users))
        .number("expected_users", |row| row.expected_users)
        .number("expected_low", |row| row.expected_low)
        .number("expected_high", |row| row.expected_high)
        .integer("from_geotag", |row| count(row.from_geotag))
        .integer("from_profile", |row| count(row.from_profile))
        .integer("from_mentions", |row| count(row.from_mentions))
        .integer("from_text", |row| count(row.from_text))
        .integer("sources_disagree", |row| count(row.sources_disagree))
        .finish()
}
