//! From the nearest centroids to an answer.

use super::{Centroids, Cosines, Near};
use crate::encoder::Encoder;
use crate::gazetteer::{Gazetteer, Kind, PlaceId};
use crate::link::{LinkAlternative, LinkAnswer, LinkEvidence, LinkOptions, MatchKind};

/// A city's districts count as one place, so more centroids are taken than places are wanted.
const SPARE_CENTROIDS: usize = 8;

impl Centroids {
    /// Every confidence is a cosine. Below the threshold the nearest places are only alternatives.
    pub fn link<'a>(
        &'a self,
        encoder: &Encoder,
        gazetteer: &'a Gazetteer,
        text: &str,
        options: &LinkOptions,
        countries: &[PlaceId],
    ) -> anyhow::Result<LinkAnswer<'a>> {
        let mut answer = LinkAnswer { model: &self.version, ..LinkAnswer::default() };
        if text.trim().is_empty() {
            return Ok(answer);
        }
        let cosines = self.compare(encoder, text)?;
        let mut nearest =
            nearest_places(&cosines, gazetteer, options.top_k, countries).into_iter().peekable();
        if let Some(winner) = nearest.next_if(|near| near.cosine.max(0.0) >= options.threshold()) {
            fill_levels(&mut answer, gazetteer, winner, options.threshold());
            if options.threshold() == 0.0
                && let Some(city) = nearest_city_within(&cosines, gazetteer, winner.place)
            {
                fill_levels(&mut answer, gazetteer, city, 0.0);
            }
            answer.evidence.extend(evidence(gazetteer, text, winner.place));
        }
        answer.alternatives = nearest.map(|near| alternative(gazetteer, near)).collect();
        Ok(answer)
    }
}

fn nearest_places(
    cosines: &Cosines,
    gazetteer: &Gazetteer,
    top_k: usize,
    countries: &[PlaceId],
) -> Vec<Near> {
    let allowed = |place: PlaceId| {
        countries.is_empty() || gazetteer[place].country().is_some_and(|own| countries.contains(&own))
    };
    let wanted = top_k.max(1);
    let mut places: Vec<Near> = Vec::new();
    for near in cosines.nearest(wanted.saturating_add(SPARE_CENTROIDS), allowed) {
        let place = gazetteer[near.place].city().unwrap_or(near.place);
        if places.len() < wanted && places.iter().all(|earlier| earlier.place != place) {
            places.push(Near { place, ..near });
        }
    }
    places
}

/// The best guess at the finer levels, where an admin1 or a country won.
fn nearest_city_within(cosines: &Cosines, gazetteer: &Gazetteer, area: PlaceId) -> Option<Near> {
    if !matches!(gazetteer[area].kind(), Kind::Country | Kind::Admin1) {
        return None;
    }
    let inside = |id: PlaceId| {
        let place = &gazetteer[id];
        place.city().is_some() && [place.country(), place.admin1()].contains(&Some(area))
    };
    cosines.nearest(1, inside).pop()
}

/// Fills the levels that are still empty.
fn fill_levels<'a>(answer: &mut LinkAnswer<'a>, gazetteer: &'a Gazetteer, near: Near, threshold: f32) {
    let LinkAlternative { city, admin1, country, .. } = alternative(gazetteer, near);
    let admin2 = gazetteer.admin2_of(near.place, near.cosine, threshold);
    answer.city = answer.city.take().or(city);
    answer.admin2 = answer.admin2.take().or(admin2);
    answer.admin1 = answer.admin1.take().or(admin1);
    answer.country = answer.country.take().or(country);
}

fn alternative(gazetteer: &Gazetteer, Near { place, cosine }: Near) -> LinkAlternative<'_> {
    let place = &gazetteer[place];
    LinkAlternative {
        city: place.city().map(|id| gazetteer.show_city(id, cosine)),
        admin1: place.admin1().map(|id| gazetteer.show_admin1(id, cosine)),
        country: place.country().map(|id| gazetteer.show_country(id, cosine)),
        confidence: crate::gazetteer::round_confidence(cosine),
    }
}

/// The whole string is the evidence, unless it has digits: they may be coordinates or a house number.
fn evidence<'a>(gazetteer: &'a Gazetteer, text: &str, place: PlaceId) -> Option<LinkEvidence<'a>> {
    (!text.contains(char::is_numeric)).then(|| LinkEvidence {
        text: text.to_owned(),
        start: 0,
        end: text.chars().count(),
        kind: MatchKind::Embedding,
        geonames_id: gazetteer[place].geonames_id,
        name: gazetteer.name(place),
    })
}
