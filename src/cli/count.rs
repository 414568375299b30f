//! `hereabouts count`

use std::process::ExitCode;

use anyhow::ensure;

use super::geolocate::Placing;
use crate::batch::count::{self, Counter, Level, TableOptions};
use crate::batch::{Format, Output, OutputOptions};
use crate::posts::Want;

#[derive(clap::Args)]
pub struct Command {
    /// The level of the places to count users in
    #[arg(long, value_name = "LEVEL", default_value = "country", ignore_case = true)]
    by: Level,

    /// List places with no users too: all of them, or those in some countries, as in --include-empty=US,CA
    #[arg(long, value_name = "CODES", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    include_empty: Option<Vec<String>>,

    /// For publishing: show no count below this, nor any from which one could be worked out
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,

    #[command(flatten)]
    placing: Placing,

    #[command(flatten)]
    output: OutputOptions,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { by, include_empty, min_count, placing, output } = self;
        let engine = placing.load_engine()?;
        let country = |code: &String| engine.country("--include-empty", code);
        let empty_in = include_empty.map(|codes| codes.iter().map(country).collect()).transpose()?;
        let mut output = Output::create(&output, Format::Csv)?;

        let (mut corpus, options) = (placing.place(&engine, Want::UsersOrAnswers)?, placing.options());
        ensure!(
            corpus.saved.is_empty() || (options.threshold.is_none() && placing.known.is_empty()),
            "--threshold and --known cannot change saved answers; count the posts themselves, or give them to geolocate"
        );
        let mut counter = Counter::new(engine.gazetteer(), by);
        let answered = counter.add_corpus(&mut corpus, &options.sources)?;
        output.write_table(&count::table(&counter.finish(&TableOptions { min_count, empty_in })))?;
        output.finish()?;
        let (placed, unplaced) = (answered.placed, answered.null);
        let outcome = format!("{} users, {placed} placed, {unplaced} unplaced", placed + unplaced);
        placing.files.close(&engine, &corpus.tally, answered, &outcome)
    }
}
