//! `hereabouts kb`

use std::path::PathBuf;
use std::process::ExitCode;

use crate::engine::Settings;
use crate::gazetteer::{self, Gazetteer};
use crate::kb::{self, KnowledgeBase, Summary};
use crate::progress::say;
use crate::text::Words;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add facts to your knowledge base, which starts as a copy of the shipped one
    Import(Sources),
    /// Make a knowledge base of the gazetteer's places and these files alone
    Build(Sources),
    /// Print the entities that a text names, and the places that they lead to
    Show {
        text: String,
        #[command(flatten)]
        settings: Settings,
    },
}

#[derive(clap::Args)]
pub struct Sources {
    /// YAGO3 TSV files, or rows of subject, relation and object
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The folder of models to keep kb.sqlite in. Give the same to `serve`
    #[arg(long, short = 'o', visible_alias = "output", env = "HEREABOUTS_MODELS", value_name = "DIR")]
    models: PathBuf,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Import(sources) => {
                let shipped = Settings::default().find(kb::FILE_NAME);
                sources.report(kb::import(&sources.files, &shipped, &sources.models, &sources.gazetteer()?)?);
            }
            Self::Build(sources) => {
                sources.report(kb::build(&sources.files, &sources.models, &sources.gazetteer()?)?)
            }
            Self::Show { text, settings } => {
                show(&text, &KnowledgeBase::open(&settings.find(kb::FILE_NAME))?)?
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Sources {
    fn gazetteer(&self) -> anyhow::Result<Gazetteer> {
        let settings = Settings { models: Some(self.models.clone()), ..Settings::default() };
        Ok(Gazetteer::open(&settings.find(gazetteer::FILE_NAME))?)
    }

    fn report(&self, Summary { entities, facts, aliases, unused_rows, placeless }: Summary) {
        let path = self.models.join(kb::FILE_NAME);
        say(format_args!(
            "{} has {entities} entities, {facts} facts and {aliases} other names",
            path.display()
        ));
        if unused_rows > 0 {
            say(format_args!(
                "Passed over {unused_rows} rows that link no two entities, such as classes and dates"
            ));
        }
        if let Some((count, example)) = placeless {
            say(format_args!(
                "{count} new entities, such as `{example}`, have something said to be in them but are no known \
                 place and lie in none. Name a place as `Austin, Texas` or `geonames:4671654`"
            ));
        }
    }
}

fn show(text: &str, kb: &KnowledgeBase) -> anyhow::Result<()> {
    use std::io::Write;
    let (words, mut out) = (Words::of(text), std::io::stdout().lock());
    for mention in kb.find(&words) {
        writeln!(out, "{}", &text[words.source(mention.words)])?;
        for sense in kb.senses(mention.name) {
            let around = kb.neighbourhood(sense.entity)?;
            if around.places.is_empty() {
                writeln!(out, "  {} (no place)", around.title)?;
            }
            for place in &around.places {
                writeln!(out, "  {} (geonames:{})", place.path.join(" > "), place.geonames_id)?;
            }
        }
    }
    Ok(())
}
