//! `hereabouts eval`

mod counts;
mod geolocator;
mod linker;
mod sitting;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score a linking method against users' coordinates, or against labelled countries
    Linker(Box<linker::Command>),
    /// Score a geolocator on users whose places are known
    Geolocator(Box<geolocator::Command>),
    /// Compare counts by place with the true ones, and show coverage by country and size of place
    Counts(Box<counts::Command>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Linker(command) => command.run(),
            Self::Geolocator(command) => command.run(),
            Self::Counts(command) => command.run(),
        }
    }
}
