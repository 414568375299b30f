//! What `eval geolocator` and `eval counts` share: the labelled users, and the model that places them.

use std::path::PathBuf;

use crate::engine::{Engine, Needs, Settings};
use crate::eval::geolocate::Exam;
use crate::geolocate::{GeolocateOptions, Source};
use crate::posts::{InputOptions, Tally, read_users};

#[derive(clap::Args)]
pub struct Sitting {
    /// Users with a lat and lon, or with geotagged posts. The model sees neither
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// world, geotext, or a model in the --models folder
    #[arg(long, default_value = GeolocateOptions::DEFAULT_MODEL)]
    model: String,
    /// The sources that answers may rest on
    #[arg(long = "use", value_delimiter = ',', default_value = "profile,text,mentions")]
    sources: Vec<Source>,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    pub input: InputOptions,
}

impl Sitting {
    pub fn begin(&self) -> anyhow::Result<(Engine, Exam, Tally)> {
        let engine = Engine::load(&self.settings, &Needs::Geolocate(self.model.clone()))?;
        let (users, tally) = read_users(&self.files, &self.input)?;
        let exam = Exam::new(users);
        anyhow::ensure!(!exam.is_empty(), "no user has a lat and lon or a geotag to be scored against");
        Ok((engine, exam, tally))
    }

    pub fn options(&self, threshold: Option<f32>) -> GeolocateOptions {
        let (model, sources) = (self.model.clone(), self.sources.clone());
        GeolocateOptions { model, sources, threshold, ..GeolocateOptions::default() }
    }

    pub fn print(&self, scores: &(impl serde::Serialize + ToString)) -> anyhow::Result<()> {
        print!("{}", if self.json { serde_json::to_string(scores)? + "\n" } else { scores.to_string() });
        Ok(())
    }
}
