//! Building centroids. Each distinct string is embedded once, and every variant is a mean of those vectors.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::names::{covered_places, written_names};
use super::{FORMAT, file_name, table};
use crate::encoder::{Encoder, normalise};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::geo::Point;
use crate::link::Method;
use crate::progress;
use crate::stored::Writer;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "centroid_options")]
pub struct TrainOptions {
    /// Also write all six of Masis and O'Connor's variants, each to a folder under DIR that --models can name
    #[arg(long, value_name = "DIR")]
    pub centroid_variants: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Recipe {
    method: Method,
    variants: bool,
    pruning: bool,
}

const NAMEGEO: Recipe = Recipe { method: Method::Namegeo, variants: false, pruning: false };
const USERGEO: Recipe = Recipe { method: Method::Usergeo, ..NAMEGEO };
const SERVED: [Recipe; 2] = [Recipe { variants: true, ..NAMEGEO }, Recipe { pruning: true, ..USERGEO }];
const POSTER: [Recipe; 6] = [
    NAMEGEO,
    Recipe { variants: true, ..NAMEGEO },
    USERGEO,
    Recipe { pruning: true, ..USERGEO },
    Recipe { variants: true, ..USERGEO },
    Recipe { variants: true, pruning: true, ..USERGEO },
];

/// What one place's centroid is made from.
struct Members<'a> {
    /// The full name first.
    names: Vec<String>,
    /// One string a user, so a common string counts often.
    users: Vec<&'a str>,
}

type Vectors<'a> = FxHashMap<&'a str, Vec<f32>>;

/// Writes `namegeo.bin` and `usergeo.bin` into `output`, from each user's profile string and geotag.
pub fn train<'a>(
    users: impl IntoIterator<Item = (&'a str, Point)>,
    gazetteer: &Gazetteer,
    encoder: &Encoder,
    options: &TrainOptions,
    output: &Path,
) -> anyhow::Result<()> {
    let places = covered_places(gazetteer);
    ensure!(!places.is_empty(), "the gazetteer has no country, admin1 or city of 15,000 people");
    let members = gather(users, gazetteer, &places);
    let vectors = embed_distinct(encoder, &members)?;
    let geonames_ids: Vec<u32> = places.iter().map(|&place| gazetteer[place].geonames_id).collect();
    let user_count: usize = members.iter().map(|place| place.users.len()).sum();

    let mut jobs = SERVED.map(|recipe| (recipe, output.to_owned())).to_vec();
    if let Some(folder) = &options.centroid_variants {
        jobs.extend(POSTER.map(|recipe| (recipe, folder.join(recipe.name()))));
    }
    for (recipe, folder) in jobs {
        let centroids: Vec<_> = members.par_iter().map(|place| recipe.centroid(place, &vectors)).collect();
        let (rows, scales) = table::pack(&centroids);
        let about = serde_json::json!({
            "recipe": recipe.name(),
            "encoder": encoder.identity(),
            "places": places.len(),
            "users": if recipe.method == Method::Usergeo { user_count } else { 0 },
            "command": FORMAT.rebuild,
        });
        let path = folder.join(file_name(recipe.method));
        Writer::new(FORMAT, about)
            .json("encoder", encoder.identity())
            .array("places", &geonames_ids)
            .array("rows", &rows)
            .array("scales", &scales)
            .save(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn gather<'a>(
    users: impl IntoIterator<Item = (&'a str, Point)>,
    gazetteer: &Gazetteer,
    places: &[PlaceId],
) -> Vec<Members<'a>> {
    let mut by_city: FxHashMap<PlaceId, Vec<&str>> = FxHashMap::default();
    for (text, point) in users {
        if let Some(city) = gazetteer.nearest_major_city(point).filter(|_| !text.trim().is_empty()) {
            by_city.entry(city).or_default().push(text.trim());
        }
    }
    let members = places.iter().map(|&place| Members {
        names: written_names(gazetteer, place),
        users: by_city.remove(&place).unwrap_or_default(),
    });
    members.collect()
}

fn embed_distinct<'a>(encoder: &Encoder, members: &'a [Members]) -> anyhow::Result<Vectors<'a>> {
    let mut texts: Vec<&str> = members
        .iter()
        .flat_map(|place| place.names.iter().map(String::as_str).chain(place.users.iter().copied()))
        .collect();
    texts.sort_unstable();
    texts.dedup();
    let bar = progress::steps("Embedding", texts.len() as u64);
    texts.into_par_iter().inspect(|_| bar.inc(1)).map(|text| Ok((text, encoder.embed(text)?))).collect()
}

impl Recipe {
    fn name(self) -> String {
        let suffix = |wanted, text| if wanted { text } else { "" };
        [self.method.name(), suffix(self.variants, "+variants"), suffix(self.pruning, "+pruning")].concat()
    }

    fn centroid(self, members: &Members, vectors: &Vectors) -> Vec<f32> {
        let names = &members.names[..if self.variants { members.names.len() } else { 1 }];
        let users = if self.method == Method::Usergeo { &members.users[..] } else { &[] };
        let names: Vec<&[f32]> = names.iter().map(|name| &vectors[name.as_str()][..]).collect();
        let mut users: Vec<&[f32]> = users.iter().map(|text| &vectors[text][..]).collect();
        if self.pruning {
            users = without_outliers(&names, &users);
        }
        direction(&[names, users].concat())
    }
}

/// The users' strings that are at least as near the centroid as its members are on average.
fn without_outliers<'a>(names: &[&'a [f32]], users: &[&'a [f32]]) -> Vec<&'a [f32]> {
    // With one name and one user, both lie exactly at the average: rounding must not decide.
    const ROUNDING: f32 = 1e-4;
    let members = [names, users].concat();
    let centroid = direction(&members);
    let cosine = |vector: &[f32]| vector.iter().zip(&centroid).map(|(a, b)| a * b).sum::<f32>();
    let average = members.iter().map(|member| cosine(member)).sum::<f32>() / members.len() as f32;
    users.iter().copied().filter(|user| cosine(user) >= average - ROUNDING).collect()
}

/// The mean, at unit length.
fn direction(vectors: &[&[f32]]) -> Vec<f32> {
    let mut sum: Vec<f32> =
        (0..vectors[0].len()).map(|axis| vectors.iter().map(|vector| vector[axis]).sum()).collect();
    normalise(&mut sum);
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_recipe_averages_its_own_members() {
        let vectors: Vectors =
            [("full", vec![1.0, 0.0, 0.0]), ("short", vec![0.0, 1.0, 0.0]), ("joke", vec![0.0, 0.0, 1.0])]
                .into_iter()
                .collect();
        let members =
            Members { names: vec!["full".into(), "short".into()], users: vec!["full", "full", "joke"] };
        let sums = [[1., 0., 0.], [1., 1., 0.], [3., 0., 1.], [3., 0., 0.], [3., 1., 1.], [3., 1., 0.]];
        for (recipe, mut expected) in POSTER.into_iter().zip(sums) {
            normalise(&mut expected);
            assert_eq!(recipe.centroid(&members, &vectors), expected, "{}", recipe.name());
        }
    }
}
