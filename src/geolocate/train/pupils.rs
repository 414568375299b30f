//! The training users, placed in the gazetteer and then in the model's regions.

use rayon::prelude::*;

use super::{Example, FOLDS, Group, Label, Role};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::geo::Point;
use crate::geolocate::Knowledge;
use crate::geolocate::model::Frame;
use crate::geolocate::regions::{NONE, Target};
use crate::geolocate::terms::Terms;

pub(super) struct Resident<'a> {
    pub example: &'a Example,
    pub group: usize,
    pub role: Role,
    pub weight: f32,
    pub country: PlaceId,
    /// `None` where only the country is known.
    pub home: Option<(PlaceId, Point)>,
}

pub(super) struct Pupil<'a> {
    pub resident: &'a Resident<'a>,
    pub terms: Terms,
    pub truth: Target,
    pub fold: usize,
}

/// Users far out at sea are left out.
pub(super) fn locate<'a>(groups: &'a [Group], gazetteer: &Gazetteer) -> Vec<Resident<'a>> {
    let in_group = |(group, &Group { role, weight, ref examples, .. }): (usize, &'a Group)| {
        examples.par_iter().filter_map(move |example| {
            let (country, home) = match example.label {
                Label::Country(country) => (country, None),
                Label::Point(point) => {
                    let located = gazetteer.locate(point);
                    let city = located.country.and(
                        located.city.or_else(|| gazetteer.settlements_near(point).next().map(|(id, _)| id)),
                    )?;
                    (gazetteer[city].country()?, Some((city, point)))
                }
            };
            Some(Resident { example, group, role, weight, country, home })
        })
    };
    groups.par_iter().enumerate().flat_map(in_group).collect()
}

/// Reads the posts of those in the covered countries, and deals them into folds.
pub(super) fn enrol<'a>(
    residents: &'a [Resident],
    frame: &Frame,
    knowledge: Knowledge,
    random: &mut fastrand::Rng,
) -> Vec<Pupil<'a>> {
    let (regions, gazetteer) = (&frame.regions, knowledge.gazetteer);
    let pupil = |resident: &'a Resident| {
        let truth = match resident.home {
            Some((city, _)) => regions.target(city, gazetteer).filter(|target| target.region != NONE)?,
            None => Target {
                place: None,
                region: NONE,
                admin1: NONE,
                country: regions.country_zone(resident.country)?,
            },
        };
        let mut terms = Terms::read(&resident.example.user.posts, &frame.atlas, knowledge.kb);
        terms.terms.shrink_to_fit();
        Some(Pupil { resident, terms, truth, fold: 0 })
    };
    let mut pupils: Vec<_> = residents.par_iter().filter_map(pupil).collect();
    for group in pupils.chunk_by_mut(|a, b| a.resident.group == b.resident.group) {
        random.shuffle(group);
    }
    pupils.iter_mut().enumerate().for_each(|(at, pupil)| pupil.fold = at % FOLDS);
    pupils
}
