//! `hereabouts eval counts`

use std::path::PathBuf;
use std::process::ExitCode;

use super::sitting::Sitting;
use crate::eval::counts;
use crate::posts::{Authors, Input, InputOptions, Reading, Want};

#[derive(clap::Args)]
pub struct Command {
    /// Score the saved answers in this file, matched to the users by id, in place of the model's
    #[arg(long, value_name = "FILE", conflicts_with_all = ["model", "sources", "threshold"])]
    answers: Vec<PathBuf>,
    /// As `count` takes it
    #[arg(long)]
    threshold: Option<f32>,
    #[command(flatten)]
    sitting: Sitting,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { answers, threshold, sitting } = self;
        let (engine, exam, mut tally) = sitting.begin()?;
        let placements = if answers.is_empty() {
            counts::place(&engine, &exam, &sitting.options(threshold))?
        } else {
            let defaults = InputOptions::default();
            let reading = Reading::new(&defaults, Want::UsersOrAnswers);
            let (read, own_tally) = Authors::gather(&Input::Files(&answers), &reading, usize::MAX)?;
            tally.absorb(own_tally);
            counts::look_up(engine.gazetteer(), &exam, &read.answers)?
        };
        sitting.print(&counts::score(engine.gazetteer(), &exam, placements))?;
        Ok(tally.exit_code())
    }
}
