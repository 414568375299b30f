//! `hereabouts eval linker`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use crate::engine::{Engine, Needs, Settings};
use crate::eval::{self, report};
use crate::link::{LinkOptions, Method};
use crate::posts::{self, InputOptions};

#[derive(clap::Args)]
pub struct Command {
    /// Users with a profile string and coordinates or geotags. Or a table of `location` and `countries`,
    /// which lists the right ISO codes and is blank for no place
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The threshold to score beside the best guess [default: the method's]
    #[arg(long)]
    threshold: Option<f32>,
    /// Print the counts as JSON, not as tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report: report::ReportOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    settings: Settings,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let engine = Engine::load(&self.settings, &Needs::Link(self.method))?;
        let options =
            LinkOptions { method: self.method, threshold: self.threshold, ..LinkOptions::default() };
        let (records, mut tally) = posts::read_records(&self.files, &self.input, &["countries"])?;
        let labelled: Vec<(String, String)> = (records.iter())
            .filter_map(|row| Some((row.user.location.clone()?, row.extra[0].clone().unwrap_or_default())))
            .collect();
        let users = posts::authors_of(records, &mut tally)?;
        let pairs = eval::link::profiles_with_homes(&users);
        if pairs.is_empty() {
            self.score_labels(&engine, &options, &labelled)?;
        } else {
            let (scores, outcomes) = eval::link::against_geotags(&engine, &options, &pairs)?;
            self.print(&scores)?;
            let model = engine.link("", &options)?.model;
            let subject =
                report::Subject { model, files: &self.files, default_threshold: options.threshold() };
            self.report.write(&subject, &outcomes)?;
        }
        Ok(tally.exit_code())
    }

    fn score_labels(
        &self,
        engine: &Engine,
        options: &LinkOptions,
        strings: &[(String, String)],
    ) -> anyhow::Result<()> {
        ensure!(
            strings.iter().any(|(_, countries)| !countries.is_empty()),
            "no record has a profile string with coordinates, a geotag or `countries`"
        );
        ensure!(
            !self.report.is_wanted(),
            "--report needs users with coordinates, and these have only countries"
        );
        self.print(&eval::link::against_labels(engine, options, strings)?)
    }

    fn print(&self, scores: &(impl serde::Serialize + ToString)) -> anyhow::Result<()> {
        let text = if self.json { serde_json::to_string_pretty(scores)? } else { scores.to_string() };
        println!("{}", text.trim());
        Ok(())
    }
}
