//! The engine's linking half.

use smallvec::SmallVec;

use super::centroids::CentroidLinkers;
use super::verdicts::Verdicts;
use super::{Engine, EngineError, ModelInfo, Needs, Settings, error::check_threshold};
use crate::gazetteer::{Gazetteer, PlaceId};
use crate::kb::CacheStats;
use crate::link::lexical::{self, Linker, Unpacked};
use crate::link::{LinkAnswer, LinkOptions, Method, Reading};
use crate::stored::versioned;

pub(super) struct Linkers {
    loaded: Vec<ModelInfo>,
    /// `None` in a run that uses only centroids.
    lexical: Option<Linker>,
    centroids: CentroidLinkers,
    verdicts: Verdicts,
}

impl Linkers {
    pub fn unpack(settings: &Settings, needs: &Needs) -> anyhow::Result<Option<Unpacked>> {
        Ok(match needs {
            Needs::Link(Method::Usergeo | Method::Namegeo) => None,
            _ => Some(Unpacked::open(&settings.find(lexical::FILE_NAME))?),
        })
    }

    pub fn load(
        settings: &Settings,
        needs: &Needs,
        unpacked: Option<Unpacked>,
        gazetteer: &Gazetteer,
    ) -> anyhow::Result<Self> {
        let centroids = CentroidLinkers::new(settings);
        let lexical = unpacked.map(|unpacked| Linker::new(unpacked, gazetteer)).transpose()?;
        let mut loaded: Vec<ModelInfo> = (lexical.iter())
            .flat_map(|linker| {
                [Method::Auto, Method::Lexical].map(|method| ModelInfo {
                    name: method.name().into(),
                    version: versioned(method.name(), linker.checksum()),
                    default_threshold: method.default_threshold(),
                })
            })
            .collect();
        loaded.extend(centroids.load_needed(needs, gazetteer)?);
        Ok(Self { loaded, lexical, centroids, verdicts: Verdicts::default() })
    }
}

impl Engine {
    pub fn link_methods(&self) -> Vec<ModelInfo> {
        self.linkers.loaded.clone()
    }

    pub fn link(&self, location: &str, options: &LinkOptions) -> Result<LinkAnswer<'_>, EngineError> {
        Ok(self.try_link(location, options, true)?.expect("a caller who waits gets an answer"))
    }

    /// As [`Engine::link`], but `None` where the answer would have to wait for the encoder.
    pub fn link_quickly(
        &self,
        location: &str,
        options: &LinkOptions,
    ) -> Option<Result<LinkAnswer<'_>, EngineError>> {
        self.try_link(location, options, false).transpose()
    }

    /// Of the cache in front of the encoder.
    pub fn link_cache_stats(&self) -> CacheStats {
        self.linkers.verdicts.stats()
    }

    fn try_link(
        &self,
        location: &str,
        options: &LinkOptions,
        may_wait: bool,
    ) -> Result<Option<LinkAnswer<'_>>, EngineError> {
        check_threshold(options.threshold)?;
        let countries = self.allowed_countries(options)?;
        let Linkers { loaded, lexical, centroids, verdicts } = &self.linkers;
        if matches!(options.method, Method::Usergeo | Method::Namegeo) {
            let link = || {
                let (centroids, encoder) = centroids.get(options.method, &self.gazetteer)?;
                centroids.link(encoder, &self.gazetteer, location, options, &countries)
            };
            return Ok(may_wait.then(link).transpose()?);
        }
        let unloaded =
            || EngineError::bad_option("method", format!("{} is not loaded", options.method.name()));
        let linker = lexical.as_ref().ok_or_else(unloaded)?;
        let mut interpretation = linker.interpret(&self.gazetteer, location, &countries);
        if let Some(rivals) = interpretation.toss_up().filter(|_| options.method == Method::Auto) {
            let verdict = match verdicts.get(location, rivals) {
                Some(verdict) => verdict,
                None if may_wait => self.ask_encoder(location, rivals)?,
                None => return Ok(None),
            };
            verdict.into_iter().for_each(|country| interpretation.favour(country));
        }
        let answer = linker.answer(&self.gazetteer, location, &interpretation, options, &countries);
        Ok(Some(LinkAnswer { model: &loaded[options.method as usize].version, ..answer }))
    }

    /// Which of two countries has the UserGeo centroid nearest to the string.
    fn ask_encoder(&self, location: &str, rivals: [PlaceId; 2]) -> anyhow::Result<Option<PlaceId>> {
        let (centroids, encoder) = self.linkers.centroids.get(Method::Usergeo, &self.gazetteer)?;
        let country =
            |place: PlaceId| self.gazetteer[place].country().filter(|country| rivals.contains(country));
        let nearest = centroids.compare(encoder, location)?.nearest(1, |place| country(place).is_some());
        let verdict = nearest.first().and_then(|near| country(near.place));
        self.linkers.verdicts.insert(location, rivals, verdict);
        Ok(verdict)
    }

    /// The places that a profile may name, likeliest first. What is left of 1 is "no place".
    pub fn readings(&self, location: &str) -> Vec<Reading> {
        let interpret = |linker: &Linker| linker.interpret(&self.gazetteer, location, &[]).readings();
        self.linkers.lexical.as_ref().map(interpret).unwrap_or_default()
    }

    fn allowed_countries(&self, options: &LinkOptions) -> Result<SmallVec<[PlaceId; 4]>, EngineError> {
        options.countries.iter().map(|code| self.country("countries", code)).collect()
    }

    /// The country that the option `field` names.
    pub fn country(&self, field: &'static str, code: &str) -> Result<PlaceId, EngineError> {
        let problem = || format!("`{code}` is not an ISO 3166-1 alpha-2 code, such as US or GB");
        self.gazetteer.country_by_code(code.trim()).ok_or_else(|| EngineError::bad_option(field, problem()))
    }
}
