//! What one post or one row says, and how an author's records become one user.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Post, SavedAnswer, User, json::Json, options::Reading, time};
use crate::geo::{self, Point};

/// A tagged place wider than this is a state or a country, whose middle is not where anyone is.
const WIDEST_PLACE_KM: f32 = 150.0;

/// One post with its author, or one user with any number of posts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub user: User,
    /// Whether the id was a number in one of the API's own objects, which are answered in kind.
    pub id_is_number: bool,
    pub post_id: Option<String>,
    pub(super) time: Option<i64>,
    /// Stands for the author where the file has only one and does not name them.
    #[serde(skip)]
    pub(super) sole_author: Option<String>,
    /// Whether the record had none of the wanted fields, not even as `null`.
    #[serde(skip)]
    pub(super) is_bare: bool,
    /// The values of [`Reading::extra`].
    #[serde(skip)]
    pub extra: Vec<Option<String>>,
    #[serde(skip)]
    pub(super) answer: Option<Box<SavedAnswer>>,
}

impl Record {
    /// A platform's post. `post` is called only if the reading wants it.
    pub(super) fn post(
        mut author: User,
        id: Json,
        time: Json,
        reading: &Reading,
        post: impl FnOnce() -> Post,
    ) -> Self {
        if reading.wants_posts() {
            let post = post();
            author.posts.push(Post { is_retweet: post.is_retweet || post.text.starts_with("RT @"), ..post });
        }
        let time = reading.wants_times().then(|| time::parse(&time.cell()?)).flatten();
        Self { user: author, post_id: id.word(), time, ..Self::default() }
    }
}

impl Post {
    /// Someone else's words, written as Twitter writes them. Their geotag is not the retweeter's.
    pub(super) fn retweet(handle: Option<String>, text: &str, mentions: Vec<String>) -> Self {
        let text = handle.map_or_else(|| text.to_owned(), |handle| format!("RT @{handle}: {text}"));
        Self { text, is_retweet: true, geotag: None, mentions }
    }
}

/// The point of a GeoJSON position, or the middle of a box or polygon that is no wider than a city.
pub fn geotag(lon_lat: &[f64]) -> Option<Point> {
    let corners = lon_lat.chunks_exact(2).map(|pair| Point::checked(pair[1], pair[0]));
    let corners: Vec<Point> = corners.collect::<Option<_>>()?;
    let first = *corners.first()?;
    let furthest = *corners.iter().max_by(|a, b| first.km_to(**a).total_cmp(&first.km_to(**b)))?;
    let middle = if first == furthest { first } else { geo::centre([(first, 1.0), (furthest, 1.0)])? };
    // Devices with no fix write 0, 0.
    (first.km_to(furthest) <= WIDEST_PLACE_KM && middle != Point::default()).then_some(middle)
}

/// One user from all of their records, and how many of those were repeats.
pub fn merge(mut records: Vec<Record>) -> (User, u64) {
    if records.len() == 1 {
        return (records.remove(0).user, 0);
    }
    let mut user = User {
        id: newest(&records, |user| user.id.as_ref()).cloned(),
        handle: newest(&records, |user| user.handle.as_ref()).cloned(),
        location: newest(&records, |user| user.location.as_ref()).cloned(),
        label: newest(&records, |user| user.label.map(|point| (point.lat, point.lon)))
            .map(|(lat, lon)| Point { lat, lon }),
        posts: Vec::new(),
    };
    // Of two copies of a post, the fuller comes first and is kept.
    let fullness = |record: &Record| {
        let post = record.post_id.as_ref().and(record.user.posts.first());
        Reverse(post.map(|post| (post.text.len(), post.geotag.is_some(), post.mentions.len())))
    };
    records.sort_by(|a, b| (&a.post_id, fullness(a), a.time).cmp(&(&b.post_id, fullness(b), b.time)));
    let mut seen = FxHashSet::default();
    let is_new = records.iter().map(|Record { post_id, time, user, .. }| match post_id {
        Some(id) => seen.insert((Some(id), None, Vec::new())),
        None => seen.insert((None, *time, user.posts.iter().map(identity).collect())),
    });
    let is_new: Vec<bool> = is_new.collect();
    let repeats = is_new.iter().filter(|&&is_new| !is_new).count();
    let kept = records.into_iter().zip(is_new).filter(|&(_, is_new)| is_new);
    user.posts.extend(kept.flat_map(|(record, _)| record.user.posts));
    (user, repeats as u64)
}

/// What tells apart two posts that have no ids.
fn identity(post: &Post) -> (&str, Option<u64>) {
    (&post.text, post.geotag.map(bytemuck::cast))
}

/// The value on the newest record that has one. Ties go to the commonest, so that order never matters.
fn newest<'a, T: PartialOrd + Copy>(
    records: &'a [Record],
    value: impl Fn(&'a User) -> Option<T>,
) -> Option<T> {
    let dated = || records.iter().filter_map(|record| Some((record.time, value(&record.user)?)));
    let last = dated().map(|(time, _)| time).max()?;
    let mut values: Vec<T> = dated().filter(|&(time, _)| time == last).map(|(_, value)| value).collect();
    values.sort_by(|a, b| b.partial_cmp(a).expect("labels are on the globe"));
    values.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0])
}
