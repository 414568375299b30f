//! `hereabouts eval geolocator`

use std::path::PathBuf;
use std::process::ExitCode;

use super::sitting::Sitting;
use crate::eval::geolocate::Table;
use crate::eval::report::{ReportOptions, Subject};
use crate::geolocate::{Estimate, GeolocateOptions, Omission};
use crate::posts::read_users;

#[derive(clap::Args)]
pub struct Command {
    /// The threshold for the last two columns. The others are of the best guess
    #[arg(long)]
    threshold: Option<f32>,
    #[arg(long, value_enum, default_value_t)]
    estimate: Estimate,
    /// Users whose places inform those they are connected to. Any who are also scored are left out
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    /// Use only one in this many of the known users
    #[arg(long, value_name = "N", default_value = "1")]
    known_one_in: std::num::NonZeroUsize,
    /// Score again without the local terms, the knowledge base and the names of places
    #[arg(long)]
    ablation: bool,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    sitting: Sitting,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let sitting = &self.sitting;
        let (mut engine, exam, tally) = sitting.begin()?;
        let known =
            if self.known.is_empty() { Vec::new() } else { read_users(&self.known, &sitting.input)?.0 };
        let known: Vec<_> = exam.strangers(known).into_iter().step_by(self.known_one_in.get()).collect();
        let options =
            GeolocateOptions { top_k: 1, estimate: self.estimate, ..sitting.options(self.threshold) };

        let (scores, outcomes) = exam.sit(&engine, &options, &known)?;
        let info = engine.geolocation_models().remove(0);
        let subject = Subject {
            model: &info.version,
            files: &sitting.files,
            default_threshold: info.default_threshold,
        };
        self.report.write(&subject, &outcomes)?;
        let mut table = Table(vec![(info.version, scores)]);
        let ablations: [(&str, &[Omission]); 3] = [
            ("without local terms", &[Omission::LocalTerms]),
            ("without the knowledge base", &[Omission::Kb]),
            ("without it and place names", &[Omission::Kb, Omission::PlaceNames]),
        ];
        for (name, omitted) in ablations.into_iter().filter(|_| self.ablation) {
            engine.omit(omitted);
            table.0.push((name.to_owned(), exam.sit(&engine, &options, &known)?.0));
        }
        sitting.print(&table)?;
        Ok(tally.exit_code())
    }
}
