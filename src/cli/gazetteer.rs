//! `hereabouts gazetteer`

use std::path::PathBuf;
use std::process::ExitCode;

use crate::gazetteer;
use crate::progress::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build a gazetteer from dump files, zipped or not, given in any order
    Build {
        /// countryInfo.txt and a file of places such as cities15000.txt or allCountries.txt; optionally
        /// admin1CodesASCII.txt, admin2Codes.txt and alternateNamesV2.txt, us-atlas's counties-10m.json for
        /// the outlines of US counties, and iso-codes' iso_3166-2.json for ISO codes
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// The folder of models to write gazetteer.bin into
        #[arg(long, short, value_name = "DIR")]
        output: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Build { files, output } = self;
        let path = output.join(gazetteer::FILE_NAME);
        let places = gazetteer::build(&files, &path)?;
        say(format_args!("Wrote {places} places to {}", path.display()));
        Ok(ExitCode::SUCCESS)
    }
}
