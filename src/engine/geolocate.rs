//! The engine's geolocating half.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Engine, EngineError, ModelInfo, Needs, Settings, error::check_threshold};
use crate::gazetteer::Gazetteer;
use crate::geolocate::{
    Assessment, EXTENSION, GeolocateOptions, Knowledge, Model, Omission, Shares, Source, UserAnswer, paper,
};
use crate::kb::{self, KnowledgeBase};
use crate::link::Reading;
use crate::posts::User;

pub(super) enum Geolocator {
    Own(Box<Model>),
    /// Miyazaki et al.'s network, which reads each user's text alone.
    Paper(Box<paper::Model>),
}

#[derive(Default)]
pub(super) struct Geolocators {
    models: BTreeMap<String, Geolocator>,
    /// `None` in a run that only links.
    kb: Option<KnowledgeBase>,
    omitted: Vec<Omission>,
}

impl Geolocators {
    pub fn load(settings: &Settings, needs: &Needs, gazetteer: &Gazetteer) -> anyhow::Result<Self> {
        let mut files = model_files(settings)?;
        match needs {
            Needs::Link(_) => return Ok(Self::default()),
            Needs::Geolocate(name) => {
                anyhow::ensure!(files.contains_key(name), unknown_model(name, files.keys()));
                files.retain(|other, _| other == name);
            }
            Needs::Everything => {
                let name = GeolocateOptions::DEFAULT_MODEL;
                files.entry(name.to_owned()).or_insert_with(|| settings.find(&format!("{name}.{EXTENSION}")));
            }
        }
        let (papers, own): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(_, path)| paper::FORMAT.is_kind_of(path));
        let open = |(name, path): (String, PathBuf)| Ok((name, Box::new(Model::open(&path, gazetteer)?)));
        let (own, kb) = rayon::join(
            || own.into_iter().map(open).collect::<anyhow::Result<Vec<_>>>(),
            || KnowledgeBase::open(&settings.find(kb::FILE_NAME)),
        );
        let (own, kb, mut models) = (own?, kb?, BTreeMap::new());
        for (name, mut model) in own {
            model.call(&name, &kb);
            models.insert(name, Geolocator::Own(model));
        }
        for (name, path) in papers {
            let model = paper::Model::open(&path, &name, &kb)?;
            models.insert(name, Geolocator::Paper(model.into()));
        }
        Ok(Self { models, kb: Some(kb), omitted: Vec::new() })
    }
}

/// Every model's file by its name, with the user's in place of the shipped.
fn model_files(settings: &Settings) -> anyhow::Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    for folder in settings.folders().filter(|folder| folder.is_dir()) {
        for entry in std::fs::read_dir(folder)? {
            let path = entry?.path();
            let name = path.file_stem().and_then(|name| name.to_str()).filter(|name| !name.starts_with('.'));
            if let Some(name) =
                name.filter(|_| path.extension().is_some_and(|extension| extension == EXTENSION))
            {
                files.entry(name.to_owned()).or_insert_with(|| path.clone());
            }
        }
    }
    Ok(files)
}

fn unknown_model<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> EngineError {
    let known: Vec<_> = known.map(String::as_str).collect();
    EngineError::bad_option(
        "model",
        format!("there is no model called `{name:.60}`, only {}", known.join(", ")),
    )
}

impl Engine {
    /// The default model comes first.
    pub fn geolocation_models(&self) -> Vec<ModelInfo> {
        let info = |(name, model): (&String, &Geolocator)| ModelInfo {
            name: name.clone(),
            version: match model {
                Geolocator::Own(model) => model.version().to_owned(),
                Geolocator::Paper(model) => model.version.clone(),
            },
            default_threshold: GeolocateOptions::DEFAULT_THRESHOLD,
        };
        let mut models: Vec<_> = self.geolocators.models.iter().map(info).collect();
        models.sort_by_key(|model| model.name != GeolocateOptions::DEFAULT_MODEL);
        models
    }

    /// `None` if no geolocator is loaded.
    pub fn kb(&self) -> Option<&KnowledgeBase> {
        self.geolocators.kb.as_ref()
    }

    /// Makes every geolocator answer without some of its knowledge, to measure what that adds.
    pub fn omit(&mut self, omitted: &[Omission]) {
        self.geolocators.omitted = omitted.to_vec();
    }

    pub fn geolocate(&self, user: &User, options: &GeolocateOptions) -> Result<UserAnswer<'_>, EngineError> {
        Ok(match self.geolocator(options)? {
            Geolocator::Own(model) => {
                model.answer(&self.assess(model, user, options)?, options, &self.gazetteer).0
            }
            Geolocator::Paper(model) => self.ask_paper(model, user, options)?.0,
        })
    }

    pub(super) fn ask_paper<'a>(
        &'a self,
        model: &'a paper::Model,
        user: &User,
        options: &GeolocateOptions,
    ) -> anyhow::Result<(UserAnswer<'a>, Shares)> {
        anyhow::ensure!(
            self.geolocators.omitted.is_empty(),
            "for this network, compare one trained with --relations none"
        );
        model.answer(
            &user.posts,
            options,
            self.kb().expect("it is loaded with any geolocator"),
            &self.gazetteer,
        )
    }

    /// The model that the options ask for, once they are checked.
    pub(super) fn geolocator(&self, options: &GeolocateOptions) -> Result<&Geolocator, EngineError> {
        check_threshold(options.threshold)?;
        let models = &self.geolocators.models;
        models.get(&options.model).ok_or_else(|| unknown_model(&options.model, models.keys()))
    }

    pub(super) fn assess(
        &self,
        model: &Model,
        user: &User,
        options: &GeolocateOptions,
    ) -> anyhow::Result<Assessment> {
        let knowledge = Knowledge::new(&self.gazetteer, self.kb(), &self.geolocators.omitted);
        model.assess(user, &self.profile_readings(user, options), &options.sources, knowledge)
    }

    pub(super) fn profile_readings(&self, user: &User, options: &GeolocateOptions) -> Vec<Reading> {
        let location = user.location.as_deref().filter(|_| options.sources.contains(&Source::Profile));
        location.map_or(Vec::new(), |location| self.readings(location))
    }
}
