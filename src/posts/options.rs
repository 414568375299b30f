//! What the user says about their files, and what a command wants from them.

use encoding_rs::Encoding;

use super::time;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// How to read text files [default: told from their contents]
    #[arg(long, value_name = "FORMAT")]
    pub input_format: Option<InputFormat>,

    /// The encoding of text files that have no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,

    /// The column or JSON field with the profile's location
    #[arg(long, visible_alias = "column", value_name = "NAME")]
    pub location_column: Option<String>,

    /// The column or JSON field with a post's text
    #[arg(long, value_name = "NAME")]
    pub text_column: Option<String>,

    /// The column or JSON field with the author's id
    #[arg(long, visible_alias = "user-column", value_name = "NAME")]
    pub id_column: Option<String>,

    /// The column or JSON field with the author's handle
    #[arg(long, value_name = "NAME")]
    pub handle_column: Option<String>,

    /// The column or JSON field with a post's time
    #[arg(long, value_name = "NAME")]
    pub time_column: Option<String>,

    /// The column or JSON field with the latitude
    #[arg(long, value_name = "NAME")]
    pub lat_column: Option<String>,

    /// The column or JSON field with the longitude
    #[arg(long, value_name = "NAME")]
    pub lon_column: Option<String>,

    /// What a table's latitude and longitude are [default: geotag beside a post's own id or time, else label]
    #[arg(long, value_name = "KIND")]
    pub coordinates: Option<Coordinates>,

    /// Leave out posts from before this time, such as 2020-03-01 or 2020-03-01T12:00:00+01:00
    #[arg(long, value_name = "TIME", value_parser = moment)]
    pub since: Option<i64>,

    /// Leave out posts from this time on. A date means its first moment, in UTC
    #[arg(long, value_name = "TIME", value_parser = moment)]
    pub until: Option<i64>,

    /// Whether the tally is to hold a checksum of each input.
    #[arg(skip)]
    pub checksums: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InputFormat {
    /// JSON Lines, or JSON in any layout
    #[value(alias = "jsonl")]
    Json,
    /// A table with a header, separated by commas, semicolons or bars
    Csv,
    /// A table with a header, separated by tabs
    Tsv,
    /// One string a line, with no header
    Lines,
    /// User, latitude, longitude and posts, separated by tabs, with no header
    Geotext,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Coordinates {
    /// Where the post was written: evidence for the answer
    Geotag,
    /// Where the user is known to be: read only by train, eval and --known
    Label,
}

impl InputOptions {
    pub(super) fn has_window(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub(super) fn in_window(&self, time: i64) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time < until)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// Ids and profile strings. The posts themselves are not parsed.
    Profiles,
    /// Profiles and posts, with no labels.
    Users,
    /// The same, or the answers that `geolocate` wrote for them.
    UsersOrAnswers,
    /// Labels too, which are enough to make a record.
    Labelled,
}

impl Want {
    /// What a file must have, and how to name it.
    pub(super) fn missing(self) -> &'static str {
        match self {
            Self::Profiles => "no location column or field; name it with --location-column",
            Self::UsersOrAnswers => {
                "no text or location column or field, and no `sources_disagree` as in a saved answer; name one \
                 with --text-column or --location-column"
            }
            Self::Users | Self::Labelled => {
                "no text or location column or field; name it with --text-column or --location-column"
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    pub options: &'a InputOptions,
    pub want: Want,
    /// Further fields or columns to hand back with each record.
    pub extra: &'a [&'a str],
}

impl<'a> Reading<'a> {
    pub fn new(options: &'a InputOptions, want: Want) -> Self {
        Self { options, want, extra: &[] }
    }

    pub(super) fn wants_posts(&self) -> bool {
        self.want != Want::Profiles
    }

    pub(super) fn wants_times(&self) -> bool {
        self.wants_posts() || self.options.has_window()
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.replace("latin-", "latin").as_bytes())
        .ok_or("unknown encoding; try windows-1252, latin1, macintosh, shift_jis, gbk or utf-16le")
}

fn moment(text: &str) -> Result<i64, &'static str> {
    time::written(text).ok_or("write a date such as 2020-03-01, or a time such as 2020-03-01T12:00:00Z")
}
