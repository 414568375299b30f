//! Decides the answer: the point, how sure it is, and which levels the evidence leaves NULL.

use super::assess::{Assessment, LEAST_LOCAL_BOOST, Weighed};
use super::belief::{Belief, Rings};
use super::explain::Grounds;
use super::levels::{named_in, shares, usual_share};
use super::maths::logit;
use super::model::{Calibration, Model};
use super::regions::{NONE, Regions};
use super::{Estimate, GeolocateOptions, Region, Shares, UserAlternative, UserAnswer};
use crate::gazetteer::{Gazetteer, PlaceId, round_confidence};
use crate::geo::{NEAR_KM, Point};
use crate::link::Reading;

/// A place must be this much likelier than it is for anyone in its country, in log-odds.
const LEAST_LIFT: f32 = 0.7;
const LEAST_COUNTRY_LIFT: f32 = 1.0;
const SURE_COUNTRY: f32 = 0.97;
/// Seven terms, as a length.
const SHORT_TEXT: f32 = 2.1;

/// The best guess from everything but geotags.
pub(super) struct Guess {
    pub region: u16,
    /// The city that clues name, where it holds most of the region's probability.
    pub city: Option<PlaceId>,
    pub point: Point,
    /// The probability of being within 161 km, before calibration.
    pub near: f32,
}

impl Guess {
    pub fn new(
        belief: &Belief,
        pulls: &[Weighed],
        estimate: Estimate,
        regions: &Regions,
        gazetteer: &Gazetteer,
    ) -> Self {
        let region = belief.choose(estimate);
        let named = named_in(region, pulls);
        let all = 1.0 + named.iter().map(|reading| reading.probability).sum::<f32>();
        let holds_most = |reading: &&Reading| {
            reading.probability + usual_share(&gazetteer[reading.place], regions.record(region)) > all / 2.0
        };
        let city = named.iter().filter(holds_most).find_map(|reading| gazetteer[reading.place].city());
        let point = city.map_or(regions.record(region).point, |city| gazetteer[city].point);
        Self { region, city, point, near: belief.around(region).0 }
    }
}

/// Where the answer is, once geotags have had their say.
struct Spot {
    /// `None` for a geotag outside the model's countries.
    region: Option<u16>,
    point: Point,
    confidence: f32,
    /// The city, admin2, admin1 and country there, where they are known.
    places: [Option<PlaceId>; 4],
}

struct Judge<'a, 'u> {
    model: &'a Model,
    regions: &'a Regions,
    gazetteer: &'a Gazetteer,
    user: &'u Assessment,
    ties: &'u [Weighed],
    belief: Belief<'a>,
}

impl Model {
    /// The answer for a user on their own, and the probabilities behind it.
    pub fn answer<'a>(
        &'a self,
        user: &Assessment,
        options: &GeolocateOptions,
        gazetteer: &'a Gazetteer,
    ) -> (UserAnswer<'a>, Shares) {
        self.answer_with_ties(user, &[], options, gazetteer)
    }

    pub(super) fn answer_with_ties<'a>(
        &'a self,
        user: &Assessment,
        ties: &[Weighed],
        options: &GeolocateOptions,
        gazetteer: &'a Gazetteer,
    ) -> (UserAnswer<'a>, Shares) {
        let regions = &self.frame.regions;
        Judge { model: self, regions, gazetteer, user, ties, belief: user.belief(regions, ties) }
            .answer(options)
    }
}

impl<'a> Judge<'a, '_> {
    fn answer(&self, options: &GeolocateOptions) -> (UserAnswer<'a>, Shares) {
        let (gazetteer, geotags) = (self.gazetteer, self.user.geotags.as_deref());
        let threshold = options.threshold.unwrap_or(GeolocateOptions::DEFAULT_THRESHOLD);
        let spot = self.spot(options.estimate);
        let grounds = Grounds::new(self.user, self.ties, spot.region, self.regions, gazetteer);
        let mut shares = shares(&self.belief, &self.user.pulls, geotags, self.regions, gazetteer);

        let is_forced = threshold == 0.0;
        let has_grounds = is_forced || !grounds.sources.is_empty();
        let is_beyond_doubt = is_forced || geotags.is_some();
        let is_placed = has_grounds
            && spot.confidence >= threshold
            && (is_beyond_doubt || self.says_more_than_country(&spot, grounds.local_boost));
        if is_forced {
            self.fill_in(&spot, &mut shares);
        }
        // Each level is that of the point, or else the likeliest inside the level above it.
        let [_, at_admin2, at_admin1, at_country] = spot.places.map(|place| place.filter(|_| is_placed));
        let pick = |level: &mut Vec<Reading>, at_spot: Option<PlaceId>, fits: &dyn Fn(&Reading) -> bool| {
            let found = level
                .iter()
                .find(|reading| at_spot.is_none_or(|place| place == reading.place) && fits(reading));
            let found = found.copied().filter(|reading| has_grounds && reading.probability >= threshold);
            if found.is_none() {
                level.clear();
            }
            found
        };
        let at_country = at_country.or(shares.country.first().map(|likeliest| likeliest.place));
        let country =
            pick(&mut shares.country, at_country, &|reading| is_placed || self.is_more_than_usual(reading));
        let in_country = |reading: &Reading| {
            country.is_some_and(|outer| gazetteer[reading.place].country() == Some(outer.place))
        };
        let at_admin1 = at_admin1.or(shares
            .admin1
            .iter()
            .find(|reading| in_country(reading))
            .map(|likeliest| likeliest.place));
        let admin1 = pick(&mut shares.admin1, at_admin1, &|reading| {
            in_country(reading) && (is_placed || self.stands_out(reading))
        });
        let is_inside = |reading: &Reading| {
            let outer = gazetteer[reading.place].admin1();
            in_country(reading)
                && (geotags.is_some() || outer.is_none() || outer == admin1.map(|admin1| admin1.place))
        };
        let city = pick(&mut shares.city, spot.places[0], &|reading| {
            (is_forced || is_placed && spot.places[0].is_some()) && is_inside(reading)
        });
        let is_split = city.is_some_and(|city| gazetteer[city.place].admin2().is_none());
        let admin2 = pick(&mut shares.admin2, at_admin2, &|reading| {
            is_placed && is_inside(reading) && (is_beyond_doubt || !is_split)
        });

        let is_answered = is_placed || country.is_some();
        let answer = UserAnswer {
            region: spot.region.filter(|_| is_placed).map(|region| self.show(region)),
            lat: is_placed.then_some(spot.point.lat),
            lon: is_placed.then_some(spot.point.lon),
            confidence: round_confidence(spot.confidence),
            radius_km: is_placed.then(|| self.radius_km(&spot)),
            city: city.map(|city| gazetteer.show_city(city.place, city.probability)),
            admin2: admin2.map(|admin2| gazetteer.show_admin2(admin2.place, admin2.probability)),
            admin1: admin1.map(|admin1| gazetteer.show_admin1(admin1.place, admin1.probability)),
            country: country.map(|country| gazetteer.show_country(country.place, country.probability)),
            sources_disagree: grounds.sources_disagree(),
            model: &self.model.version,
            evidence: if is_answered { grounds.evidence() } else { Vec::new() },
            alternatives: if has_grounds {
                self.alternatives(is_placed.then_some(spot.point), options.top_k)
            } else {
                Vec::new()
            },
            sources: if is_answered { grounds.sources } else { Vec::new() },
        };
        (answer, shares)
    }

    fn spot(&self, estimate: Estimate) -> Spot {
        let (regions, gazetteer) = (self.regions, self.gazetteer);
        if let Some(geotags) = &self.user.geotags {
            let (home, located) = (geotags.home(), geotags.home().located);
            let region =
                regions.target_at(home.point, gazetteer).map(|target| target.region).filter(|&at| at != NONE);
            let confidence =
                self.confidence(home.point, region.map_or(0.0, |region| self.belief.around(region).0));
            let places = [located.city, located.admin2, located.admin1, located.country];
            return Spot { region, point: home.point, confidence, places };
        }
        let Guess { region, city, point, near } =
            Guess::new(&self.belief, &self.user.pulls, estimate, regions, gazetteer);
        let cell = regions.cell(region);
        let admin1 = match city {
            Some(city) => gazetteer[city].admin1(),
            None => regions.admin1s.get(usize::from(cell.admin1)).and_then(|zone| zone.place),
        };
        let places = [
            city,
            city.and_then(|city| gazetteer[city].admin2()),
            admin1,
            regions.countries[usize::from(cell.country)].place,
        ];
        Spot { region: Some(region), point, confidence: self.confidence(point, near), places }
    }

    /// The probability of being within 161 km of a point, given the belief's own.
    fn confidence(&self, point: Point, near: f32) -> f32 {
        let believed = self
            .model
            .weights
            .calibration
            .confidence(Calibration::inputs(near, self.user.setting(self.ties)));
        let Some(geotags) = &self.user.geotags else { return believed };
        let stays = geotags.stays.iter().filter(|stay| stay.point.km_to(point) <= NEAR_KM);
        stays.map(|stay| stay.probability).sum::<f32>() + (1.0 - geotags.weight()) * believed
    }

    fn radius_km(&self, spot: &Spot) -> u32 {
        let mut rings: Rings = self.belief.rings(spot.point.unit());
        let mut share = self.model.weights.calibration.radius_share;
        if let Some(geotags) = &self.user.geotags {
            let reach = spot.places[0].map_or(NEAR_KM, |city| self.gazetteer[city].reach_km() + 10.0);
            let stays =
                geotags.stays.iter().map(|stay| (stay.point.km_to(spot.point) + reach, stay.probability));
            rings.mix(1.0 - geotags.weight(), stays);
            share = super::RADIUS_SHARE;
        }
        // The two are calibrated apart, and must not contradict each other.
        let km = rings.radius_km(share).ceil();
        (if spot.confidence >= super::RADIUS_SHARE { km.min(NEAR_KM) } else { km.max(NEAR_KM + 1.0) }) as u32
    }

    /// Whether there is more to the guess than that many of a country's people live there.
    fn says_more_than_country(&self, spot: &Spot, local_boost: f32) -> bool {
        let Some(region) = spot.region else { return false };
        let country = usize::from(self.regions.cell(region).country);
        let usual = self.regions.surroundings(region).near_prior / self.regions.countries[country].prior;
        let believed = self.belief.around(region).0 / self.belief.by_country[country];
        // A profile that names a state or a country moves the belief, but names no region of it.
        let is_named = self.user.profile.is_some_and(|reading| {
            reading.probability >= 0.5
                && self
                    .regions
                    .target(reading.place, self.gazetteer)
                    .is_some_and(|target| target.region == NONE)
        });
        local_boost >= LEAST_LOCAL_BOOST
            || (!is_named && usual < 0.9 && logit(believed) - logit(usual) >= LEAST_LIFT)
    }

    /// Whether there is more to a country than that many users live there. A word or two must say more.
    fn is_more_than_usual(&self, country: &Reading) -> bool {
        let Some(zone) = self.regions.country_zone(country.place) else { return true };
        let lift = logit(country.probability) - logit(self.regions.countries[usize::from(zone)].prior);
        let has_more = self.user.geotags.is_some() || self.user.profile.is_some() || !self.ties.is_empty();
        let shortfall = if has_more { 0.0 } else { (SHORT_TEXT - self.user.length).max(0.0) };
        country.probability >= SURE_COUNTRY || lift >= LEAST_COUNTRY_LIFT + 2.0 * shortfall
    }

    /// The same question of an admin1.
    fn stands_out(&self, admin1: &Reading) -> bool {
        let Some(target) = self.regions.target(admin1.place, self.gazetteer) else { return false };
        let country = usize::from(target.country);
        let usual = self.regions.log_prior(target).exp() / self.regions.countries[country].prior;
        self.user.geotags.is_some()
            || logit(admin1.probability / self.belief.by_country[country]) - logit(usual) >= LEAST_LIFT
    }

    /// Gives every level a best guess, from the region's seat where nothing names a place.
    fn fill_in(&self, spot: &Spot, shares: &mut Shares) {
        let Some(region) = spot.region.filter(|_| self.user.geotags.is_none()) else { return };
        let record = self.regions.record(region);
        let Some(city) = spot.places[0].or_else(|| self.gazetteer.by_geonames_id(record.seat)) else {
            return;
        };
        let in_region = self.belief.by_region[usize::from(region)];
        let in_city = in_region * usual_share(&self.gazetteer[city], record);
        let lead = |level: &mut Vec<Reading>, place: Option<PlaceId>, probability: f32| {
            let Some(place) = place else { return };
            let listed = level.iter().position(|reading| reading.place == place).map(|at| level.remove(at));
            level.insert(0, listed.unwrap_or(Reading { place, probability }));
        };
        lead(&mut shares.city, Some(city), in_city);
        if let Some((county, share)) = self.gazetteer.counties_of(city).next() {
            lead(&mut shares.admin2, Some(county), in_city * share);
        }
        lead(&mut shares.admin1, spot.places[2], in_region);
        lead(&mut shares.country, spot.places[3], in_region);
    }

    /// Other regions, each over 161 km from the answer and from those before it.
    fn alternatives(&self, answer: Option<Point>, top_k: usize) -> Vec<UserAlternative<'a>> {
        let wanted = top_k.saturating_sub(usize::from(answer.is_some()));
        if wanted == 0 {
            return Vec::new();
        }
        let stays = self.user.geotags.iter().flat_map(|geotags| &geotags.stays);
        let visited = stays
            .filter_map(|stay| self.regions.target_at(stay.point, self.gazetteer))
            .map(|target| target.region);
        let mut taken: Vec<_> = answer.map(Point::unit).into_iter().collect();
        let mut found = Vec::new();
        let likely = self.belief.ranked(0..self.regions.cells.len(), 8 + 4 * wanted.min(100));
        for region in visited.chain(likely.into_iter().map(|(region, _)| region)) {
            let Some(cell) = self.regions.cells.get(usize::from(region)).filter(|_| found.len() < wanted)
            else {
                continue;
            };
            if taken.iter().all(|&other| cell.km_to(other) > NEAR_KM) {
                taken.push(cell.unit);
                let point = self.regions.record(region).point;
                let confidence = round_confidence(self.confidence(point, self.belief.around(region).0));
                found.push(UserAlternative {
                    region: self.show(region),
                    lat: point.lat,
                    lon: point.lon,
                    confidence,
                });
            }
        }
        found.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        found
    }

    fn show(&self, region: u16) -> Region<'a> {
        let record = self.regions.record(region);
        Region { id: region.into(), geonames_id: record.seat, name: &record.name }
    }
}
