//! `hereabouts train geolocator`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde_json::json;

use crate::engine::{Engine, Needs, Settings};
use crate::eval::geolocate::{Scores, Table};
use crate::geolocate::train::{self, Example, Group, Label, Role, Setting, Start, Trial};
use crate::geolocate::{
    EXTENSION, GeolocateOptions, Knowledge, Model, Omission, home_of, paper, profile_city,
};
use crate::kb::{self, KnowledgeBase};
use crate::link::Method;
use crate::posts::{InputOptions, Record, User, read_records, read_users};
use crate::progress::say;

/// What the extra users count for together, beside all of the main ones.
const EXTRA_WEIGHT: f32 = 0.3;
/// When groups are balanced, a larger one counts for no more than one of this size.
const LARGEST_GROUP: f32 = 8000.0;

#[derive(clap::Args)]
pub struct Command {
    /// Users with a lat and lon or geotagged posts, in any format that `geolocate` reads
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// What requests will call the model
    #[arg(long, value_parser = model_name)]
    name: String,
    /// The folder of models to write it into
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// What says where a user is
    #[arg(long, value_enum, default_value_t)]
    label: LabelSource,
    /// Users of another kind, who teach words but not where users tend to be
    #[arg(long, value_name = "FILE")]
    extra: Vec<PathBuf>,
    /// A fair sample of posts with a `country` code each, which sets the countries' priors
    #[arg(long, value_name = "FILE")]
    countries: Vec<PathBuf>,
    /// Let each value of this field, and each file, count by the square root of its users. Takes one record a user
    #[arg(long, value_name = "FIELD")]
    balance_by: Option<String>,
    /// Learn everything afresh, with this table of language, word and Zipf frequency [default: start from
    /// the names, frequencies and weights of `world`]
    #[arg(long, value_name = "FILE")]
    word_frequencies: Option<PathBuf>,
    /// Train without some knowledge, to see from the held-out scores what it adds
    #[arg(long, value_delimiter = ',')]
    without: Vec<Omission>,
    #[command(flatten)]
    options: train::Options,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    paper: paper::Options,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum LabelSource {
    /// Their lat and lon or their geotags, and failing those their profile
    #[default]
    Any,
    /// Their lat and lon or their geotags
    Geotag,
    /// Their profile, where it surely names a city
    Profile,
}

fn model_name(name: &str) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    ((1..=60).contains(&name.len()) && name.chars().all(is_plain))
        .then(|| name.to_owned())
        .ok_or("use up to 60 letters, digits, - and _")
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let engine = Engine::load(&self.settings, &Needs::Link(Method::Lexical))?;
        let (gazetteer, kb) = (engine.gazetteer(), KnowledgeBase::open(&self.settings.find(kb::FILE_NAME))?);
        std::fs::create_dir_all(&self.output)
            .with_context(|| format!("cannot write to {}", self.output.display()))?;
        let (groups, exit_code) = self.read(&engine)?;
        let path = self.output.join(format!("{}.{EXTENSION}", self.name));
        if self.paper.paper {
            let train::Options { regions, seed, .. } = self.options;
            train_paper(
                &paper::Job { options: &self.paper, regions, seed, kb: &kb, gazetteer },
                &groups,
                &path,
            )?;
            return Ok(exit_code);
        }
        let world;
        let start = match &self.word_frequencies {
            Some(path) => Start::WordFrequencies(path),
            None => {
                world = Model::open(
                    &self.settings.find(&format!("{}.{EXTENSION}", GeolocateOptions::DEFAULT_MODEL)),
                    gazetteer,
                )?;
                Start::Model(&world)
            }
        };
        let (model, trials) =
            train::train(&groups, start, &self.options, Knowledge::new(gazetteer, Some(&kb), &self.without))?;

        let table = held_out(trials, &groups);
        let users: BTreeMap<_, _> = groups.iter().map(|group| (&group.name, group.examples.len())).collect();
        let about = json!({ "users": users, "options": self.options, "regions": model.region_count(), "held_out": table });

        model.save(&path, about, gazetteer).with_context(|| format!("cannot write {}", path.display()))?;
        print!("Held-out users, with 95% intervals:\n\n{table}");
        say(format_args!("Wrote {} regions to {}", model.region_count(), path.display()));
        Ok(exit_code)
    }

    fn read(&self, engine: &Engine) -> anyhow::Result<(Vec<Group>, ExitCode)> {
        let (mut groups, mut tallies) = (Vec::new(), Vec::new());
        let mut add = |name: String, role, examples: Vec<Example>| {
            let size = examples.len() as f32;
            let weight = if self.balance_by.is_some() { size.min(LARGEST_GROUP).sqrt() / size } else { 1.0 };
            groups.extend((!examples.is_empty()).then_some(Group { name, role, weight, examples }));
        };
        if let Some(field) = &self.balance_by {
            for file in &self.files {
                let (records, tally) = read_records(std::slice::from_ref(file), &self.input, &[field])?;
                let mut by_value: BTreeMap<_, Vec<_>> = BTreeMap::new();
                for Record { user, extra: mut values, .. } in records {
                    by_value
                        .entry(values.pop().flatten().unwrap_or_else(|| file_name(file)))
                        .or_default()
                        .push(user);
                }
                by_value
                    .into_iter()
                    .for_each(|(name, users)| add(name, Role::Main, self.label(users, engine)));
                tallies.push(tally);
            }
        }
        let plain = [(&self.files, Role::Main, "users"), (&self.extra, Role::Extra, "extra users")];
        for (files, role, name) in plain
            .into_iter()
            .skip(usize::from(self.balance_by.is_some()))
            .filter(|(files, ..)| !files.is_empty())
        {
            let (users, tally) = read_users(files, &self.input)?;
            add(name.to_owned(), role, self.label(users, engine));
            tallies.push(tally);
        }
        for file in &self.countries {
            let (records, tally) = read_records(std::slice::from_ref(file), &self.input, &["country"])?;
            let example = |Record { user, extra: codes, .. }| {
                let country = engine.gazetteer().country_by_code(codes[0].as_ref()?.trim())?;
                Some(Example { user, label: Label::Country(country), readings: Vec::new() })
            };
            let examples: Vec<_> = records.into_iter().filter_map(example).collect();
            ensure!(!examples.is_empty(), "no post in {} has an ISO code in `country`", file.display());
            add(file_name(file), Role::Countries, examples);
            tallies.push(tally);
        }
        let total = |groups: &[Group], role| {
            groups
                .iter()
                .filter(|group| group.role == role)
                .map(|group| group.weight * group.examples.len() as f32)
                .sum::<f32>()
        };
        let scale = (EXTRA_WEIGHT * total(&groups, Role::Main) / total(&groups, Role::Extra)).min(1.0);
        groups.iter_mut().filter(|group| group.role == Role::Extra).for_each(|group| group.weight *= scale);
        let worst = tallies.iter().max_by_key(|tally| tally.bad);
        Ok((groups, worst.map_or(ExitCode::SUCCESS, |tally| tally.exit_code())))
    }

    /// A profile that gives a user's label is not also evidence of it.
    fn label(&self, users: Vec<User>, engine: &Engine) -> Vec<Example> {
        let count = users.len();
        let example = |user: User| {
            let readings = user.location.as_deref().map_or(Vec::new(), |location| engine.readings(location));
            let geotag =
                user.label.or_else(|| home_of(&user.posts)).filter(|_| self.label != LabelSource::Profile);
            let (point, readings) = match geotag {
                Some(point) => (point, readings),
                None if self.label == LabelSource::Geotag => return None,
                None => (profile_city(&readings, engine.gazetteer())?, Vec::new()),
            };
            Some(Example { user, label: Label::Point(point), readings })
        };
        let examples: Vec<_> = users.into_par_iter().filter_map(example).collect();
        if examples.len() < count {
            say(format_args!(
                "{} of {count} users are left out, since nothing says where they are",
                count - examples.len()
            ));
        }
        examples
    }
}

fn train_paper(job: &paper::Job, groups: &[Group], path: &Path) -> anyhow::Result<()> {
    let users = groups.iter().flat_map(|group| &group.examples).filter_map(|example| match example.label {
        Label::Point(point) => Some((&example.user.posts[..], point)),
        Label::Country(_) => None,
    });
    let paper::Trained { regions, epochs, held_out_errors_km } = job.train(users.collect(), path)?;
    let table = Table(vec![(format!("after {epochs} epochs"), Scores::of_errors(&held_out_errors_km))]);
    print!("Held-out users, who chose the epoch, with 95% intervals:\n\n{table}");
    say(format_args!("Wrote {regions} regions to {}", path.display()));
    Ok(())
}

fn held_out(mut trials: Vec<Trial>, groups: &[Group]) -> Table {
    let key = |trial: &Trial| (trial.group, trial.setting);
    trials.sort_by_key(key);
    let row = |trials: &[Trial]| {
        let by = match trials[0].setting {
            Setting::Text => "text".to_owned(),
            Setting::TextAndProfile => "text and profile".to_owned(),
            Setting::Mentions(percent) => format!("mentions too, {percent}% known"),
        };
        (format!("{}: {by}", groups[trials[0].group].name), Scores::of_trials(trials))
    };
    Table(trials.chunk_by(|a, b| key(a) == key(b)).map(row).collect())
}
