//! Files through the engine, and the tables that come out.

pub mod count;
pub mod pseudonym;

mod answers;
mod destination;
mod encode;
mod geolocate;
mod link;
mod output;
mod table;

pub use encode::{Format, csv};
pub use geolocate::{Corpus, place_users, write_users};
pub use link::link_files;
pub use output::{Output, OutputOptions, is_closed_pipe};
pub use table::TableBuilder;

/// How many answers name a place at some level, and how many are NULL at all of them.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Answered {
    pub placed: u64,
    pub null: u64,
}

impl Answered {
    fn count(&mut self, is_placed: bool) {
        *if is_placed { &mut self.placed } else { &mut self.null } += 1;
    }

    fn add(&mut self, other: Self) {
        self.placed += other.placed;
        self.null += other.null;
    }
}
