//! Users and their posts, and the readers of the files that they come in.
//!
//! One thread opens the inputs (`sources`) and cuts them into chunks (`text`, `delimited`, `frames`). All
//! cores turn the chunks into records (`chunk`), which `group` gathers by author.

mod archive;
mod bluesky;
mod cells;
mod checksum;
mod chunk;
mod columns;
mod delimited;
mod flat;
mod frames;
mod group;
mod header;
mod json;
mod mastodon;
mod objects;
mod options;
mod ordered;
mod record;
mod saved;
mod sources;
mod tally;
mod text;
mod time;
mod twitter;
mod user;

use std::path::PathBuf;

use serde_json::value::RawValue;

pub use cells::Cell;
pub use checksum::Checksum;
pub use chunk::Batch;
pub use group::Authors;
pub use json::Json;
pub use options::{InputOptions, Reading, Want};
pub use ordered::in_order;
pub use record::Record;
pub use saved::SavedAnswer;
pub use sources::Input;
pub use tally::Tally;
pub use user::{Post, User};

/// Runs `work` on each batch of records, on all cores, and gives its results to `consume` in the input's order.
pub fn read<T: Send>(
    input: &Input,
    reading: &Reading,
    work: impl Fn(Batch) -> anyhow::Result<T> + Sync,
    mut consume: impl FnMut(T) -> anyhow::Result<()>,
) -> anyhow::Result<Tally> {
    let sources = sources::Sources::list(input)?;
    let mut tally = Tally::default();
    in_order(
        |emit| sources.cut(reading, emit),
        |chunk| {
            let (batch, notes) = chunk.parse(reading);
            Ok((batch.map(&work).transpose()?, notes))
        },
        |(result, notes)| {
            tally.add(notes, |line| sources.report(line));
            result.map_or(Ok(()), &mut consume)
        },
    )?;
    tally.check(reading.want, matches!(input, Input::Files(_)))?;
    Ok(tally)
}

/// Every author with all of their posts, in the order in which they first appear. No files means standard input.
pub fn read_users(files: &[PathBuf], options: &InputOptions) -> anyhow::Result<(Vec<User>, Tally)> {
    collect_users(&Input::Files(files), &Reading::new(options, Want::Labelled))
}

/// As [`read_users`], for a file in memory. Nothing is printed and nothing touches the disk.
pub fn read_users_from_bytes(
    name: &str,
    bytes: impl Into<bytes::Bytes>,
    max_decoded_bytes: u64,
    max_users: usize,
    options: &InputOptions,
) -> anyhow::Result<(Vec<User>, Tally)> {
    let input = Input::Memory { name, bytes: bytes.into(), max_decoded_bytes, max_users };
    collect_users(&input, &Reading::new(options, Want::UsersOrAnswers))
}

fn collect_users(input: &Input, reading: &Reading) -> anyhow::Result<(Vec<User>, Tally)> {
    let (authors, mut tally) = Authors::gather(input, reading, usize::MAX)?;
    Ok((authors.users(&mut tally)?, tally))
}

/// As [`read_users`], for records that have been read.
pub fn authors_of(records: Vec<Record>, tally: &mut Tally) -> anyhow::Result<Vec<User>> {
    Authors::of(records)?.users(tally)
}

/// Every record on its own, with the values of the `extra` fields or columns.
pub fn read_records(
    files: &[PathBuf],
    options: &InputOptions,
    extra: &[&str],
) -> anyhow::Result<(Vec<Record>, Tally)> {
    let mut all = Vec::new();
    let reading = Reading { options, want: Want::Labelled, extra };
    let tally = read(&Input::Files(files), &reading, Ok, |batch| {
        all.extend(batch.records);
        Ok(())
    })?;
    Ok((all, tally))
}

/// An item of `tweets` that is no post. The message holds none of its text.
#[derive(Debug, thiserror::Error)]
#[error("`tweets[{index}]`: {problem}")]
pub struct BadTweet {
    pub index: usize,
    pub problem: &'static str,
}

/// The user whose posts these are, each a string or a platform's own object.
pub fn user_from_tweets(tweets: &[&RawValue]) -> Result<User, BadTweet> {
    objects::timeline(tweets.iter().map(|&tweet| tweet.into()), &InputOptions::default())
}
