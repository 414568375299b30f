//! Estimates which languages each country writes in: from GeoNames, corrected by the training users.

use super::atlas::languages_of;
use super::pupils::Pupil;
use crate::gazetteer::Gazetteer;
use crate::geolocate::maths::add_scaled;
use crate::geolocate::model::Frame;
use crate::geolocate::voices::Speech;

/// GeoNames' list counts for as much as this many users.
const LISTED_USERS: f32 = 25.0;
const ENGLISH_SHARE: f32 = 0.15;
/// The share of a country's users who write as anyone in the world might.
const STRAY_SHARE: f32 = 0.02;
/// With this many users, the network half knows a country.
const USERS_TO_KNOW: f32 = 30.0;

pub(super) fn estimate(pupils: &[Pupil], frame: &Frame, gazetteer: &Gazetteer) -> Speech {
    let (languages, countries) = (&frame.atlas.languages, frame.regions.countries.len());
    let mut listed = vec![vec![1e-7; languages.len()]; countries];
    for country in gazetteer.countries() {
        let Some(zone) = frame.regions.country_zone(crate::gazetteer::PlaceId(country.place)) else {
            continue;
        };
        let shares = &mut listed[usize::from(zone)];
        for (rank, language) in (1i16..).zip(languages_of(&country.languages, languages)) {
            shares[usize::from(language)] += f32::from(rank).powi(-2);
        }
        for language in languages_of(&["en".to_owned()], languages) {
            shares[usize::from(language)] += ENGLISH_SHARE;
        }
        normalise(shares, LISTED_USERS);
    }
    let mut anywhere = vec![0.0; languages.len()];
    for (shares, zone) in listed.iter().zip(&frame.regions.countries) {
        add_scaled(&mut anywhere, zone.prior, shares);
    }
    listed.iter_mut().for_each(|shares| add_scaled(shares, STRAY_SHARE, &anywhere));
    let mut writers = vec![0.0; languages.len()];
    let (mut counts, mut users) = (listed.clone(), vec![0.0; countries]);
    let heaviest = pupils.iter().map(|pupil| pupil.resident.weight).sum::<f32>() / pupils.len() as f32 * 3.0;
    for pupil in pupils {
        let (country, weight) =
            (usize::from(pupil.truth.country), (pupil.resident.weight / heaviest).min(1.0));
        let mut fits = frame.atlas.language_fits(&pupil.terms);
        fits.iter_mut().zip(&listed[country]).for_each(|(fit, share)| *fit *= share);
        normalise(&mut fits, weight);
        add_scaled(&mut counts[country], 1.0, &fits);
        add_scaled(&mut writers, 1.0, &fits);
        users[country] += weight;
    }
    counts.iter_mut().for_each(|shares| normalise(shares, 1.0));
    let unknown =
        |users: Vec<f32>, enough: f32| users.iter().map(|users| enough / (enough + users)).collect();
    Speech {
        shares: (0..languages.len())
            .map(|language| counts.iter().map(|shares| shares[language]).collect())
            .collect(),
        unseen: unknown(users, USERS_TO_KNOW),
        unheard: unknown(writers, 2.0 * USERS_TO_KNOW),
    }
}

fn normalise(values: &mut [f32], total: f32) {
    let scale = total / values.iter().sum::<f32>();
    values.iter_mut().for_each(|value| *value *= scale);
}
