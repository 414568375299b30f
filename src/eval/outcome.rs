//! How one labelled user fared: the record that the report is drawn from.

use crate::text::Script;

/// The lowest threshold above 0 that the report shows.
pub const LOWEST_THRESHOLD: f32 = 0.01;

/// The best guess for one user (`threshold: 0`), and what is left of it at any other threshold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The profile string, or the posts. Only the list of worst mistakes shows it.
    pub text: String,
    pub script: Option<Script>,
    /// The name of the country that the user is really in.
    pub true_country: String,
    /// Names for a reader, such as "Natal, Rio Grande do Norte, BR". The guess is empty if there is none.
    pub true_place: String,
    pub guessed_place: String,
    /// Each is `None` where even the best guess is NULL.
    pub country: Option<Guess>,
    pub admin1: Option<Guess>,
    pub city: Option<Guess>,
    /// Right when the guessed point lies within 161 km of the user.
    pub near: Option<Guess>,
    pub error_km: Option<f32>,
    /// The [`levels`](Self::levels) at [`LOWEST_THRESHOLD`], which the report cuts by confidence. They
    /// differ from the best guess, since a threshold of 0 also lifts the other rules about NULL.
    pub offered: [Option<Guess>; 4],
    /// How many posts the user has. `None` for a linker.
    pub posts: Option<usize>,
    /// How many knowledge-base entities the posts name. `None` for a linker.
    pub entities: Option<usize>,
}

impl Outcome {
    pub fn script_name(&self) -> String {
        self.script.map_or("No letters".into(), |script| format!("{script:?}"))
    }

    pub fn levels(&self) -> [Option<Guess>; 4] {
        [self.country, self.admin1, self.city, self.near]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// The figure that a threshold is compared with at this level.
    pub confidence: f32,
    pub right: bool,
}

/// A place's names at each level that has one, for a reader.
pub(super) fn joined(names: [Option<&str>; 3]) -> String {
    names.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
