//! `POST /page/count`: a file dropped on the page, counted as `hereabouts count` would count it.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, Request, State};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::batch;
use crate::batch::count::{Counter, Level, Placement, Row, RowKind, TableOptions};
use crate::engine::Engine;
use crate::gazetteer::Gazetteer;
use crate::geolocate::GeolocateOptions;
use crate::http::App;
use crate::http::answer::Task;
use crate::http::problem::Problem;
use crate::http::routes::admit_batch;
use crate::http::workers::Lane;
use crate::posts::{self, InputOptions, Tally, User};

/// A file is one long job and may unpack to far more than the gate reserved, so files take turns.
static TURN: Semaphore = Semaphore::const_new(1);
/// How many users are placed between looks at whether the client is still there.
const USERS_A_STEP: usize = 256;
const MOST_PROBLEMS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    /// The file's name, for its extension and for messages.
    name: String,
    by: Level,
    model: String,
    threshold: f32,
}

#[derive(Serialize)]
pub struct Counts {
    users: u64,
    unplaced: u64,
    /// Most users first.
    places: Vec<Place>,
    csv: String,
    bad_records: u64,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Place {
    name: String,
    /// The key of a country's or an admin1's outline, such as `US` or `US.TX`.
    code: Option<String>,
    lat: f32,
    lon: f32,
    users: u64,
}

pub async fn count(
    State(app): State<Arc<App>>,
    options: Result<Query<Options>, QueryRejection>,
    request: Request,
) -> Result<Json<Counts>, Problem> {
    let Query(options) = options.map_err(|rejection| Problem::Malformed(rejection.body_text()))?;
    let mut upload = admit_batch(&app, Task::Geolocate, request).await?;
    let turn = TURN.acquire().await.map_err(|_| Problem::Internal)?;
    let (engine, limits) = (app.engine(), app.limits);
    // Dropped with this future, when the client leaves.
    let client = Arc::new(());
    let waiting = Arc::downgrade(&client);
    let job = app.workers.run(Lane::Large, move || {
        let _turn = turn;
        upload.decompress()?;
        let (users, tally) = posts::read_users_from_bytes(
            &options.name,
            std::mem::take(&mut upload.bytes),
            limits.max_body_bytes as u64,
            limits.max_batch_items,
            &InputOptions::default(),
        )
        .map_err(|error| Problem::Malformed(format!("{error:#}")))?;
        let rows = table(&engine, &users, &options, || waiting.strong_count() > 0)?;
        Ok(Counts::new(engine.gazetteer(), options.by, &rows, tally))
    });
    job.result().await.map(Json)
}

fn table<'a>(
    engine: &'a Engine,
    users: &[User],
    options: &Options,
    is_wanted: impl Fn() -> bool,
) -> Result<Vec<Row<'a>>, Problem> {
    let (model, threshold) = (options.model.clone(), Some(options.threshold));
    let mut corpus = engine.corpus(&GeolocateOptions { model, threshold, ..GeolocateOptions::default() })?;
    for some in users.chunks(USERS_A_STEP) {
        if !is_wanted() {
            return Err(Problem::SlowClient);
        }
        corpus.add(some)?;
    }
    let placed = corpus.finish();
    let mut counter = Counter::new(engine.gazetteer(), options.by);
    for user in 0..placed.len() {
        let (answer, shares) = placed.answer_with_shares(user);
        counter.add(&Placement::new(engine.gazetteer(), &answer, shares));
    }
    Ok(counter.finish(&TableOptions::default()))
}

impl Counts {
    fn new(gazetteer: &Gazetteer, level: Level, rows: &[Row], tally: Tally) -> Self {
        let of_kind = |kind| rows.iter().filter(move |row| row.kind == kind);
        Self {
            users: rows.iter().filter_map(|row| row.users).sum(),
            unplaced: of_kind(RowKind::Unplaced).filter_map(|row| row.users).sum(),
            places: of_kind(RowKind::Place).filter_map(|row| Place::new(gazetteer, level, row)).collect(),
            csv: batch::csv(&batch::count::table(rows)),
            bad_records: tally.bad,
            problems: tally.problems.into_iter().take(MOST_PROBLEMS).collect(),
        }
    }
}

impl Place {
    fn new(gazetteer: &Gazetteer, level: Level, row: &Row) -> Option<Self> {
        let (name, country) = (row.name?, row.country.unwrap_or_default());
        let (name, code) = match (level, row.admin1) {
            (Level::Country, _) => (name.to_owned(), Some(country.to_owned())),
            (Level::Admin1, _) => {
                (format!("{name}, {country}"), Some(format!("{country}.{}", gazetteer.code(row.place?))))
            }
            (_, Some(admin1)) if admin1 != name => (format!("{name}, {admin1}, {country}"), None),
            _ => (format!("{name}, {country}"), None),
        };
        Some(Self { name, code, lat: row.lat?, lon: row.lon?, users: row.users? })
    }
}
