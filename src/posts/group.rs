//! Gathers records by author, however they are spread over the files, without keeping their text in memory.
//!
//! Authors are numbered as they appear, and a run of consecutive numbers shares a bucket. When the buckets grow
//! too large they move to a temporary file, which has no name and so goes when the process does.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;

use anyhow::Context;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::options::Reading;
use super::record::{Record, merge};
use super::{Input, SavedAnswer, Tally, User};

const BUCKET_AUTHORS: usize = 128;
/// About how many bytes of buckets are handed on at once for each core: few enough to stay in its cache.
const HANDFUL_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Authors {
    numbers: FxHashMap<Box<str>, usize>,
    count: usize,
    buckets: Vec<Bucket>,
    bytes_in_memory: usize,
    disk: Option<File>,
    bytes_on_disk: u64,
    /// Records that are answers already, each with its user's id. They are no authors.
    pub answers: Vec<(Option<String>, SavedAnswer)>,
}

/// Packed records, each after a byte that says which of the bucket's authors it is by.
#[derive(Default)]
struct Bucket {
    recent: Vec<u8>,
    /// The offset and length of each earlier part.
    on_disk: Vec<(u64, usize)>,
}

/// Records packed one after another, the author and length of each, and the saved answers.
struct Packed(Vec<u8>, Vec<(Option<String>, usize)>, Vec<(Option<String>, SavedAnswer)>);

impl Authors {
    /// Reads all of the input, with at most about `memory_bytes` of it in memory.
    pub fn gather(input: &Input, reading: &Reading, memory_bytes: usize) -> anyhow::Result<(Self, Tally)> {
        let mut authors = Self::default();
        let tally = super::read(
            input,
            reading,
            |batch| pack(batch.records),
            |packed| {
                authors.add(packed);
                if let &Input::Memory { name, max_users, .. } = input {
                    anyhow::ensure!(authors.count <= max_users, "{name} holds more than {max_users} users");
                    anyhow::ensure!(
                        authors.answers.is_empty(),
                        "{name} holds answers, not users; `hereabouts count` counts those"
                    );
                }
                if authors.bytes_in_memory > memory_bytes {
                    authors
                        .spill()
                        .context("cannot set posts aside on disk; point TMPDIR at a folder with room")?;
                }
                Ok(())
            },
        )?;
        authors.numbers = FxHashMap::default();
        Ok((authors, tally))
    }

    pub(super) fn of(records: Vec<Record>) -> anyhow::Result<Self> {
        let mut authors = Self::default();
        authors.add(pack(records)?);
        Ok(authors)
    }

    /// Every author at once.
    pub(super) fn users(self, tally: &mut Tally) -> anyhow::Result<Vec<User>> {
        let mut all = Vec::with_capacity(self.count);
        self.drain(tally, |users, _| {
            all.extend(users);
            Ok(())
        })?;
        Ok(all)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn add(&mut self, Packed(bytes, records, answers): Packed) {
        self.answers.extend(answers);
        self.bytes_in_memory += bytes.len();
        let mut rest = &bytes[..];
        for (author, length) in records {
            let number =
                author.map_or(self.count, |key| *self.numbers.entry(key.into()).or_insert(self.count));
            self.count = self.count.max(number + 1);
            self.buckets.resize_with(self.count.div_ceil(BUCKET_AUTHORS), Bucket::default);
            let bucket = &mut self.buckets[number / BUCKET_AUTHORS].recent;
            bucket.push((number % BUCKET_AUTHORS) as u8);
            bucket.extend_from_slice(rest.split_off(..length).expect("the lengths add up"));
        }
    }

    fn spill(&mut self) -> std::io::Result<()> {
        let disk = match &mut self.disk {
            Some(disk) => disk,
            none => none.insert(tempfile::tempfile()?),
        };
        for bucket in self.buckets.iter_mut().filter(|bucket| !bucket.recent.is_empty()) {
            let bytes = std::mem::take(&mut bucket.recent);
            disk.write_all(&bytes)?;
            bucket.on_disk.push((self.bytes_on_disk, bytes.len()));
            self.bytes_on_disk += bytes.len() as u64;
        }
        self.bytes_in_memory = 0;
        Ok(())
    }

    /// Hands on every author once, in order, some at a time, with whether each one's id was a number.
    pub fn drain(
        self,
        tally: &mut Tally,
        mut take: impl FnMut(Vec<User>, Vec<bool>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut buckets = self.buckets.into_iter().peekable();
        while buckets.peek().is_some() {
            let (mut handful, mut bytes) = (Vec::new(), 0);
            while let Some(bucket) = buckets.next_if(|_| bytes < HANDFUL_BYTES * rayon::current_num_threads())
            {
                bytes +=
                    bucket.recent.len() + bucket.on_disk.iter().map(|&(_, length)| length).sum::<usize>();
                handful.push(bucket);
            }
            let merged = handful.into_par_iter().map(|bucket| bucket.users(self.disk.as_ref()));
            let (mut users, mut numbered) = (Vec::new(), Vec::new());
            for ((user, repeats), id_is_number) in
                merged.collect::<anyhow::Result<Vec<_>>>()?.into_iter().flatten()
            {
                tally.leave_out(Tally::REPEAT, repeats);
                users.push(user);
                numbered.push(id_is_number);
            }
            take(users, numbered)?;
        }
        Ok(())
    }
}

impl Bucket {
    fn users(self, disk: Option<&File>) -> anyhow::Result<Vec<((User, u64), bool)>> {
        let mut by_author = vec![Vec::<Record>::new(); BUCKET_AUTHORS];
        let mut unpack = |mut bytes: &[u8]| {
            while let Some((&author, packed)) = bytes.split_first() {
                let (record, rest) = postcard::take_from_bytes(packed)?;
                by_author[usize::from(author)].push(record);
                bytes = rest;
            }
            anyhow::Ok(())
        };
        for (offset, length) in self.on_disk {
            let mut bytes = vec![0; length];
            disk.expect("a part was written").read_exact_at(&mut bytes, offset)?;
            unpack(&bytes)?;
        }
        unpack(&self.recent)?;
        let merged = by_author.into_iter().filter(|records| !records.is_empty()).map(|records| {
            let id_is_number = records.iter().all(|record| record.id_is_number);
            (merge(records), id_is_number)
        });
        Ok(merged.collect())
    }
}

fn pack(unpacked: Vec<Record>) -> anyhow::Result<Packed> {
    let (mut bytes, mut records) = (Vec::new(), Vec::with_capacity(unpacked.len()));
    let mut answers = Vec::new();
    for record in unpacked {
        if let Some(answer) = record.answer {
            answers.push((record.user.id, *answer));
            continue;
        }
        let start = bytes.len();
        postcard::to_io(&record, &mut bytes)?;
        let author = record.user.id.or(record.sole_author.map(|folder| format!("\0{folder}")));
        records.push((author, bytes.len() - start));
    }
    Ok(Packed(bytes, records, answers))
}
