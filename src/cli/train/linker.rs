//! `hereabouts train linker`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::encoder::Encoder;
use crate::engine::Settings;
use crate::eval::link::profiles_with_homes;
use crate::gazetteer::{self, Gazetteer};
use crate::geo::Point;
use crate::link::train::{Alias, Sources, Training};
use crate::link::{self, centroids, lexical};
use crate::posts::{self, InputOptions, Record, Tally};
use crate::progress::say;

#[derive(clap::Args)]
pub struct Command {
    /// Users with a profile string and coordinates or geotags. Without any, only the gazetteer and the word
    /// lists teach the linker
    files: Vec<PathBuf>,
    /// The folder of models to write into. If it has a gazetteer, that one is used
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// A table of your own names for places, with the columns alias, geonames_id and optionally level
    #[arg(long, value_name = "FILE")]
    aliases: Option<PathBuf>,
    /// Build one part alone. The centroids need the encoder, and take minutes
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A fair sample of posts, with the fields country and text
    #[arg(long, value_name = "FILE")]
    country_texts: Option<PathBuf>,
    /// TSV of language, word and zipf [default: those of the linker in use]
    #[arg(long, value_name = "FILE")]
    word_frequencies: Option<PathBuf>,
    /// TSV of iata, name, country, lat and lon [default: those of the linker in use]
    #[arg(long, value_name = "FILE")]
    airports: Option<PathBuf>,
    /// TSV of prefix and place, for North America [default: those of the linker in use]
    #[arg(long, value_name = "FILE")]
    phone_prefixes: Option<PathBuf>,
    #[command(flatten)]
    centroids: centroids::TrainOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// linker.bin, for `auto` and `lexical`
    Ranker,
    /// usergeo.bin and namegeo.bin
    Centroids,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let own_gazetteer = Some(self.output.join(gazetteer::FILE_NAME)).filter(|path| path.exists());
        let gazetteer =
            Gazetteer::open(&own_gazetteer.unwrap_or_else(|| self.settings.find(gazetteer::FILE_NAME)))?;
        let (users, mut tally) = match self.files.is_empty() {
            true => Default::default(),
            false => posts::read_users(&self.files, &self.input)?,
        };
        let pairs = profiles_with_homes(&users);
        ensure!(
            self.files.is_empty() || !pairs.is_empty(),
            "no user has both a profile string and coordinates"
        );
        if !users.is_empty() {
            say(format_args!(
                "{} of {} users have a profile string and coordinates; {}",
                pairs.len(),
                users.len(),
                tally.skipped()
            ));
        }
        if self.only != Some(Part::Centroids) {
            self.train_ranker(&pairs, &gazetteer, &mut tally)?;
        }
        if self.only != Some(Part::Ranker) {
            let encoder = Encoder::load(&self.settings.encoder_source())?;
            centroids::train(pairs, &gazetteer, &encoder, &self.centroids, &self.output)?;
            say(format_args!("Wrote the centroids to {}", self.output.display()));
        }
        Ok(tally.exit_code())
    }

    fn train_ranker(
        &self,
        pairs: &[(&str, Point)],
        gazetteer: &Gazetteer,
        tally: &mut Tally,
    ) -> anyhow::Result<()> {
        let aliases = self
            .aliases
            .as_deref()
            .map(|path| self.read_aliases(path, gazetteer))
            .transpose()?
            .unwrap_or_default();
        let mut posts = Vec::new();
        if let Some(path) = &self.country_texts {
            let (records, read) =
                posts::read_records(std::slice::from_ref(path), &InputOptions::default(), &["country"])?;
            tally.absorb(read);
            posts = records;
        }
        let country_texts: Vec<(&str, &str)> = (posts.iter())
            .filter_map(|post| Some((post.extra[0].as_deref()?, post.user.posts.first()?.text.as_str())))
            .collect();
        ensure!(
            self.country_texts.is_none() || !country_texts.is_empty(),
            "--country-texts has no record with both a country and a text"
        );
        let sources = self.sources(gazetteer)?;
        let path = self.output.join(lexical::FILE_NAME);
        let training =
            Training { pairs, country_texts: &country_texts, aliases: &aliases, sources, seed: self.seed };
        link::train::train(training, gazetteer, &path)?;
        say(format_args!("Wrote {}", path.display()));
        Ok(())
    }

    fn sources(&self, gazetteer: &Gazetteer) -> anyhow::Result<Sources> {
        let mut sources = match [&self.word_frequencies, &self.airports, &self.phone_prefixes] {
            [Some(_), Some(_), Some(_)] => Sources::default(),
            _ => Sources::of_linker(&self.settings.find(lexical::FILE_NAME))?,
        };
        self.word_frequencies.iter().try_for_each(|path| sources.read_word_frequencies(path))?;
        self.airports.iter().try_for_each(|path| sources.read_airports(path, gazetteer))?;
        self.phone_prefixes.iter().try_for_each(|path| sources.read_phone_prefixes(path, gazetteer))?;
        Ok(sources)
    }

    fn read_aliases(&self, path: &Path, gazetteer: &Gazetteer) -> anyhow::Result<Vec<Alias>> {
        let options = InputOptions {
            location_column: Some("alias".into()),
            text_column: Some("geonames_id".into()),
            encoding: self.input.encoding,
            ..InputOptions::default()
        };
        let (rows, tally) = posts::read_records(&[path.to_owned()], &options, &["geonames_id", "level"])?;
        ensure!(tally.bad == 0, "some of {} could not be read", path.display());
        let alias = |Record { user, extra, .. }: &Record| {
            let [name, geonames_id, level] =
                [&user.location, &extra[0], &extra[1]].map(|cell| cell.as_deref().unwrap_or_default());
            Alias::new(gazetteer, name, geonames_id, level)
                .with_context(|| format!("{}: the alias {name:?}", path.display()))
        };
        rows.iter().map(alias).collect()
    }
}
