//! Flags, messages and exit codes. Each command has a file of its own.

mod count;
mod download;
mod eval;
mod files;
mod gazetteer;
mod geolocate;
mod kb;
mod link;
mod record;
mod serve;
mod train;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::engine::EngineError;

/// As clap exits for a flag that it cannot parse.
const WRONG_FLAG: u8 = 2;

/// Says where social-media users are, from their profile strings and posts
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer over HTTP
    Serve(Box<serve::Command>),
    /// Link each profile string in some files to a place
    Link(Box<link::Command>),
    /// Place each author of some posts
    Geolocate(Box<geolocate::Command>),
    /// Train a model
    #[command(subcommand)]
    Train(train::Command),
    /// Score a model
    #[command(subcommand)]
    Eval(eval::Command),
    /// Count users by country, state, county or city, from their posts or from geolocate's output
    Count(Box<count::Command>),
    /// Compile GeoNames' dump files
    #[command(subcommand)]
    Gazetteer(gazetteer::Command),
    /// Add to the knowledge base, or look into it
    #[command(subcommand)]
    Kb(kb::Command),
    /// Fetch the sentence encoder ahead of its first use, and print its folder
    Download(download::Command),
}

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(command) => command.run(),
        Command::Link(command) => command.run(),
        Command::Geolocate(command) => command.run(),
        Command::Train(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Count(command) => command.run(),
        Command::Gazetteer(command) => command.run(),
        Command::Kb(command) => command.run(),
        Command::Download(command) => command.run(),
    };
    outcome.unwrap_or_else(|error| {
        if crate::batch::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        crate::progress::say(format_args!("hereabouts: {error:#}"));
        if matches!(error.downcast_ref(), Some(EngineError::BadOption { .. })) {
            ExitCode::from(WRONG_FLAG)
        } else {
            ExitCode::FAILURE
        }
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    /// clap checks this only in debug builds.
    #[test]
    fn no_command_has_two_flags_of_one_name() {
        let mut commands = vec![super::Cli::command()];
        while let Some(command) = commands.pop() {
            let mut seen = std::collections::BTreeSet::new();
            for id in command.get_arguments().map(clap::Arg::get_id) {
                assert!(seen.insert(id), "{} has two of {id}", command.get_name());
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
