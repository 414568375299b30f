//! Invented strings that name a place.

use fastrand::Rng;

use super::{Invention, Inventor, capitalise, slip};
use crate::gazetteer::{Kind, PlaceId, Seat};
use crate::link::lexical::candidates::named_place;
use crate::link::lexical::lexicon::{KeyHash, Role, Tag};
use crate::text::{Script, is_unspaced, key};

const SEPARATORS: [&str; 14] =
    [", ", ", ", ", ", ", ", ",", " ", " ", " ", " - ", "-", "/", " | ", ". ", " ("];
const BETWEEN_PLACES: [&str; 10] = [", ", " ✈ ", "/", " / ", " | ", " & ", " → ", " • ", " - ", " and "];

impl Inventor<'_> {
    pub(super) fn bare(&self, random: &mut Rng) -> Option<Invention> {
        let place = *self.well_known.draw(random)?;
        let name = self.name(place, None, random)?;
        // Those who live in a lesser namesake know to add a qualifier.
        let senses = self.lexicon.get(KeyHash::of(key(name))).iter();
        let best_known =
            senses.filter(|fact| fact.tag() == Tag::Main).map(|fact| fact.place()).find(|&other| {
                self.priors.fame(other) > self.priors.fame(place) + 0.7
                    && self.gazetteer[other].kind() == self.gazetteer[place].kind()
            });
        let place = best_known.filter(|_| random.u8(..10) < 6).unwrap_or(place);
        Some((name.to_owned(), Some(self.usual_sense(place, name))))
    }

    /// A country is known by name however few live there.
    pub(super) fn any_country(&self, random: &mut Rng) -> Option<Invention> {
        let country = PlaceId(random.choice(self.gazetteer.countries())?.place);
        Some((self.name(country, Some(Script::Latin), random)?.to_owned(), Some(country)))
    }

    pub(super) fn with_foreign_flag(&self, random: &mut Rng) -> Option<Invention> {
        let (name, place) = self
            .any_name(random)
            .filter(|(_, place)| place.is_some_and(|place| self.priors.size(place) > 11.0))?;
        let flag = self.flag(self.gazetteer[*self.areas.draw(random)?].country()?)?;
        Some((if random.u8(..4) == 0 { format!("{flag} {name}") } else { format!("{name} {flag}") }, place))
    }

    /// "Madrid" is the city, although a region of more people has the name too.
    pub(super) fn usual_sense(&self, place: PlaceId, name: &str) -> PlaceId {
        let senses = self.lexicon.get(KeyHash::of(key(name))).iter().filter(|fact| fact.tag().is_full_name());
        let is_main_city = |&city: &PlaceId| {
            let town = &self.gazetteer[city];
            let is_large_part = self.priors.size(city)
                > self.priors.size(place) - if town.seat() >= Seat::Admin1 { 2.7 } else { 1.4 };
            // Lima lies in a division of its own, beside the one that shares its name.
            let area = &self.gazetteer[place];
            let is_beside = area.kind() == Kind::Admin1
                && town.seat() == Seat::Country
                && town.country() == area.country()
                && town.population > area.population / 2;
            town.kind() == Kind::City && (town.admin1() == Some(place) && is_large_part || is_beside)
        };
        senses.map(|fact| fact.place()).find(is_main_city).unwrap_or(place)
    }

    pub(super) fn with_holders(&self, random: &mut Rng) -> Option<Invention> {
        let place = *self.qualified.draw(random)?;
        let name = self.name(place, None, random)?;
        Some((self.qualify(name, place, random)?, Some(self.usual_sense(place, name))))
    }

    pub(super) fn qualify(&self, name: &str, id: PlaceId, random: &mut Rng) -> Option<String> {
        let (place, script) = (&self.gazetteer[id], Script::of_text(name));
        let holders = match random.u8(..100) {
            0..42 => [place.admin1(), None],
            42..72 => [place.country(), None],
            72..88 => [place.admin1(), place.country()],
            88..94 => [place.admin2(), place.country().filter(|_| random.bool())],
            _ => [self.larger_neighbour(id), None],
        };
        let holders = holders.into_iter().flatten().filter(|&holder| holder != id);
        let mut parts: Vec<String> = [name.to_owned()]
            .into_iter()
            .chain(holders.filter_map(|holder| self.holder_name(holder, script, random)))
            .collect();
        let is_unspaced = name.starts_with(is_unspaced);
        if random.f32() < if is_unspaced { 0.8 } else { 0.12 } {
            parts.reverse();
        }
        let separator = if random.f32() < if is_unspaced { 0.7 } else { 0.02 } {
            ""
        } else {
            random.choice(SEPARATORS)?
        };
        (parts.len() > 1).then(|| parts.join(separator))
    }

    pub(super) fn larger_neighbour(&self, id: PlaceId) -> Option<PlaceId> {
        let place = &self.gazetteer[id];
        let near = self.gazetteer.settlements_near(place.point).take_while(|&(_, km)| km < 25.0).take(60);
        let largest = near.map(|(city, _)| city).max_by_key(|&city| self.gazetteer[city].population);
        largest.filter(|&city| {
            place.kind().is_settlement() && self.gazetteer[city].population > 4 * place.population.max(50_000)
        })
    }

    pub(super) fn alias(&self, random: &mut Rng) -> Option<Invention> {
        let (alias, fact) = *self.aliases.draw(random)?;
        let place = named_place(self.gazetteer, *fact);
        let text = if random.u8(..4) == 0 { self.qualify(alias, place, random)? } else { alias.clone() };
        Some((text, Some(place)))
    }

    pub(super) fn any_place(&self, random: &mut Rng) -> Option<Invention> {
        if random.u8(..5) == 0 { self.alias(random) } else { self.any_name(random) }
    }

    pub(super) fn any_name(&self, random: &mut Rng) -> Option<Invention> {
        if random.u8(..8) < 5 { self.bare(random) } else { self.with_holders(random) }
    }

    pub(super) fn among_words(&self, random: &mut Rng) -> Option<Invention> {
        let is_nickname = random.u8(..5) == 0;
        let (name, place) = if is_nickname { self.alias(random) } else { self.any_name(random) }?;
        let role = match (random.u8(..10), self.gazetteer[place?].kind()) {
            (0..3, _) => Some(Role::Filler),
            (3..5, _) => Some(Role::Area),
            (5..7, Kind::City) => Some(if random.u8(..6) == 0 { Role::Admin2 } else { Role::City }),
            (5..7, Kind::Admin1) => Some(Role::Admin1),
            (5..7, Kind::Admin2) => Some(Role::Admin2),
            _ => None,
        };
        let (words, gap) = match role.and_then(|role| self.place_word(role, &name, random)) {
            Some(word) => (word.to_owned(), if word.starts_with(is_unspaced) { "" } else { " " }),
            None if random.u8(..6) == 0 => (random.u32(1..99_999).to_string(), " "),
            None if name.len() <= 3 || is_nickname && random.bool() => return None,
            None => (self.chatter(random)?.0, random.choice([" ", " ", ", ", " | ", " ("])?),
        };
        Some((
            if random.bool() { format!("{words}{gap}{name}") } else { format!("{name}{gap}{words}") },
            place,
        ))
    }

    /// A town that the gazetteer lacks often has a namesake elsewhere: the area after it decides.
    pub(super) fn unknown_town(&self, random: &mut Rng) -> Option<Invention> {
        let (town, area) = (*self.qualified.draw(random)?, *self.areas.draw(random)?);
        let place = &self.gazetteer[town];
        let is_elsewhere = ![place.admin1(), place.country()].contains(&Some(area));
        let is_town = place.kind().is_settlement() && place.population < 400_000;
        let holder = self
            .holder_name(area, Some(Script::Latin), random)
            .filter(|holder| is_town && is_elsewhere && holder.starts_with(char::is_alphabetic))?;
        let more = self
            .words
            .draw(random)
            .filter(|_| random.u8(..4) == 0)
            .map(|word| format!(" {}", capitalise(word)));
        let separator = random.choice([", ", ", ", ", ", " ", " - "])?;
        let postcode =
            if random.u8(..8) == 0 { format!(" {}", random.u32(10_000..99_999)) } else { String::new() };
        let text =
            format!("{}{}{separator}{holder}{postcode}", self.gazetteer.name(town), more.unwrap_or_default());
        Some((text, Some(self.usual_sense(area, &holder))))
    }

    pub(super) fn several(&self, random: &mut Rng) -> Option<Invention> {
        let places: Vec<Invention> =
            (0..[2, 2, 2, 2, 3, 3, 4][random.usize(..7)]).filter_map(|_| self.any_place(random)).collect();
        let home = if random.u8(..4) == 0 { places.first() } else { random.choice(&places) }?.1;
        let names: Vec<&str> = places.iter().map(|(name, _)| name.as_str()).collect();
        // After a comma, an area says where the name before it is.
        let are_cities = places
            .iter()
            .all(|(_, place)| place.is_some_and(|place| self.priors.kind(place).is_settlement()));
        let separator = random.choice(BETWEEN_PLACES).filter(|&separator| are_cities || separator != ", ")?;
        Some((names.join(separator), home))
    }

    /// A street that is named after a place is not that place.
    pub(super) fn address(&self, random: &mut Rng) -> Option<Invention> {
        let (namesake, number) = (self.bare(random)?.0, random.u32(1..400));
        let street = match random.bool() {
            true => format!(
                "{number} {namesake} {}",
                capitalise(self.place_word(Role::StreetAfter, &namesake, random)?)
            ),
            false => {
                format!("{} {namesake}", capitalise(self.place_word(Role::StreetBefore, &namesake, random)?))
            }
        };
        let (town, place) = self.any_name(random)?;
        Some(if random.bool() {
            (street, None)
        } else {
            (format!("{street}{}{town}", random.choice([", ", " "])?), place)
        })
    }

    /// Where someone is now outweighs where they come from.
    pub(super) fn moved(&self, random: &mut Rng) -> Option<Invention> {
        let ((then, _), (now, place)) = (self.any_name(random)?, self.any_name(random)?);
        let (past, present) = (
            self.place_word(Role::Origin, &then, random)?,
            random.choice(["", "living in ", "now ", "in "])?,
        );
        let then = if random.bool() { format!("{past} {then}") } else { format!("{then} {past}") };
        let separator = random.choice([", ", ", ", " | ", ". ", "/"])?;
        Some((
            if random.u8(..4) == 0 {
                format!("{now}{separator}{then}")
            } else {
                format!("{then}{separator}{present}{now}")
            },
            place,
        ))
    }

    pub(super) fn misspelt(&self, random: &mut Rng) -> Option<Invention> {
        let place = *self.well_known.draw(random)?;
        let name = self.gazetteer.name(place);
        let typed = slip(name, random)?;
        let text = if random.bool() { self.qualify(&typed, place, random)? } else { typed };
        Some((text, Some(self.usual_sense(place, name))))
    }
}
