//! Trains a geolocator. Words are learned fold by fold, so that the weights which say how far to
//! trust them are fitted on users whose own posts taught nothing.

mod atlas;
mod calibrate;
mod fit;
mod lessons;
mod lexicon;
mod mentions;
mod network;
mod pupils;
mod regions;
mod speech;

use std::path::Path;

use anyhow::ensure;
pub use calibrate::{Setting, Trial};

use super::Knowledge;
use super::model::{Frame, Learned, Model, Weights};
use super::regions::MOST_REGIONS;
use super::voices::Speech;
use crate::gazetteer::PlaceId;
use crate::geo::Point;
use crate::link::Reading;
use crate::posts::User;
use crate::progress;
use lessons::Lesson;
use pupils::Pupil;

const FOLDS: usize = 5;
const FEWEST_USERS: usize = 2 * FOLDS;

#[derive(Clone, Debug, serde::Serialize, clap::Args)]
#[group(id = "geolocator")]
pub struct Options {
    /// The most regions to choose among [default: one for every 8 users, from 32 to 3000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_REGIONS as i64))]
    pub regions: Option<u32>,
    /// Cover every country, not only those that the users are in
    #[arg(long)]
    pub everywhere: bool,
    /// Score every user as held out, not one in five. It calibrates better, and takes longer
    #[arg(long)]
    pub cross_validate: bool,
    /// The same data and seed give the same model
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

/// What a group of users is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The users whom the model is meant for.
    Main,
    /// Users of another kind, who teach words but not where users tend to be.
    Extra,
    /// A fair sample of posts, labelled by country alone, which sets each country's prior.
    Countries,
}

#[derive(Clone, Copy)]
pub enum Label {
    Point(Point),
    Country(PlaceId),
}

pub struct Example {
    pub user: User,
    pub label: Label,
    /// Of the profile. Empty where the label came from it.
    pub readings: Vec<Reading>,
}

pub struct Group {
    pub name: String,
    pub role: Role,
    /// What each of its users counts for.
    pub weight: f32,
    pub examples: Vec<Example>,
}

/// Where the names of places, the frequencies of words and the first weights come from.
pub enum Start<'a> {
    /// A table of language, word and Zipf frequency. Everything is learned afresh.
    WordFrequencies(&'a Path),
    Model(&'a Model),
}

/// The model, and how it fared on held-out users.
pub fn train(
    groups: &[Group],
    start: Start,
    options: &Options,
    knowledge: Knowledge,
) -> anyhow::Result<(Model, Vec<Trial>)> {
    let gazetteer = knowledge.gazetteer;
    let mut random = fastrand::Rng::with_seed(options.seed);
    let mut located = pupils::locate(groups, gazetteer);
    let users = located.iter().filter(|user| user.role == Role::Main).count();
    ensure!(users >= FEWEST_USERS, "{users} users have a place on land, and training needs {FEWEST_USERS}");

    let bar = progress::steps("Training", 2 * FOLDS as u64 + 4);
    let stage = |name: &'static str| {
        bar.inc(1);
        bar.set_message(name);
    };
    stage("regions and names");
    let count = options.regions.map_or((users / 8).clamp(32, 3000), |count| count as usize);
    let regions = regions::draw(&mut located, count, options.everywhere, gazetteer);
    let is_covered =
        |place| gazetteer[place].country().is_some_and(|country| regions.country_zone(country).is_some());
    let (atlas, first) = match start {
        Start::WordFrequencies(path) => {
            (atlas::compile(path, gazetteer)?.narrowed(is_covered), fit::untrained(&mut random))
        }
        Start::Model(model) => (model.frame.atlas.narrowed(is_covered), *model.weights),
    };
    let mut frame = Frame { atlas, regions, speech: Speech::default() };
    let pupils = pupils::enrol(&located, &frame, knowledge, &mut random);
    frame.speech = speech::estimate(&pupils, &frame, gazetteer);

    let mut lessons: Vec<Lesson> = Vec::new();
    for fold in 0..FOLDS {
        stage("words");
        let learned = learn(pupils.iter().filter(|pupil| pupil.fold != fold), &frame, &mut random)?;
        lessons.extend(lessons::hear_fold(&pupils, fold, &frame, &learned, knowledge, &mut random)?);
    }
    let graph = mentions::graph(&lessons);
    let weigh = |held_out: Option<usize>, random: &mut fastrand::Rng| -> Box<Weights> {
        let is_taught = |lesson: &Lesson| Some(lesson.pupil.fold) != held_out;
        let mut weights = Box::new(first);
        fit::own_evidence(&mut weights, &lessons, is_taught, &frame, gazetteer, random);
        mentions::fit(&mut weights, &graph, &lessons, is_taught, &frame, gazetteer, random);
        weights
    };
    let mut trials = Vec::new();
    for fold in 0..if options.cross_validate { FOLDS } else { 1 } {
        stage("held-out scores");
        trials.extend(calibrate::try_fold(
            &weigh(Some(fold), &mut random),
            &graph,
            &lessons,
            fold,
            &frame,
            gazetteer,
        ));
    }
    stage("weights");
    let mut weights = weigh(None, &mut random);
    weights.calibration = calibrate::calibrate(&mut trials);
    stage("words");
    let learned = learn(pupils.iter(), &frame, &mut random)?;
    Ok((Model { frame, learned, weights, checksum: 0, version: String::new() }, trials))
}

fn learn<'a>(
    pupils: impl Iterator<Item = &'a Pupil<'a>>,
    frame: &Frame,
    random: &mut fastrand::Rng,
) -> anyhow::Result<Learned> {
    let pupils: Vec<_> = pupils.collect();
    let lexicon = lexicon::count(&pupils, &frame.regions);
    let network = network::train(&pupils, &lexicon, &frame.regions, random)?;
    Ok(Learned { lexicon, network })
}
