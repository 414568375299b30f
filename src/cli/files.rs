//! What the commands that work through files share: their inputs, their threads and their summary.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::batch::Answered;
use crate::engine::{Engine, EngineError, Needs, Settings};
use crate::posts::{Input, InputOptions, Tally};
use crate::progress::say;
use crate::stored::AtomicFile;

#[derive(clap::Args)]
pub struct Files {
    /// Posts, tables or lists of strings, plain or compressed, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// How many cores to use [default: all]
    #[arg(long, short = 'j', env = "HEREABOUTS_THREADS", value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Print no closing summary
    #[arg(long, short)]
    quiet: bool,

    /// Write a JSON record of the run: the inputs' checksums, the versions, every setting and what was left out
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    #[command(flatten)]
    pub settings: Settings,

    #[command(flatten)]
    options: InputOptions,
}

impl Files {
    pub fn load_engine(&self, needs: &Needs) -> anyhow::Result<Engine> {
        if let (Some(since), Some(until)) = (self.options.since, self.options.until) {
            let problem = "it must be before --until, which is itself left out";
            anyhow::ensure!(since < until, EngineError::bad_option("--since", problem));
        }
        if let Some(path) = &self.record {
            // Better known before the run than after it.
            anyhow::ensure!(
                !path.is_dir(),
                "--record needs the name of a file, and {} is a folder",
                path.display()
            );
            AtomicFile::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
        }
        if self.files.is_empty() && std::io::stdin().is_terminal() {
            say("Reading what you type, until Ctrl-D. Name a file to read that instead.");
        }
        Engine::load(&self.settings, needs)
    }

    pub fn input(&self) -> Input<'_> {
        Input::Files(&self.files)
    }

    pub fn options(&self) -> InputOptions {
        InputOptions { checksums: self.record.is_some(), ..self.options.clone() }
    }

    /// `outcome` says what became of the records.
    pub fn close(
        &self,
        engine: &Engine,
        tally: &Tally,
        answered: Answered,
        outcome: &str,
    ) -> anyhow::Result<ExitCode> {
        if let Some(path) = &self.record {
            super::record::write(path, engine, &self.settings, tally, answered)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        if tally.undated > 0 {
            say(format_args!(
                "hereabouts: {} records have no time, so --since and --until kept them",
                tally.undated
            ));
        }
        if !self.quiet {
            say(format_args!("{} read, {outcome}, {}", tally.records, tally.skipped()));
        }
        Ok(tally.exit_code())
    }
}

/// The options that both kinds of answer take.
#[derive(clap::Args)]
pub struct Cut {
    /// From 0 to 1: a level that is less sure than this is NULL, and 0 gives the best guess at every level
    #[arg(long, short, allow_negative_numbers = true)]
    pub threshold: Option<f32>,

    /// The most places to give, the answer included
    #[arg(long, short = 'k', value_name = "N", default_value = "3")]
    pub top_k: NonZeroUsize,
}
