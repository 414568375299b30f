//! The knowledge base: entities and their relations in SQLite, their names in memory, and a bounded
//! cache of neighbourhoods in between.

mod cache;
mod finder;
mod graph;
mod import;
mod neighbourhood;
mod relations;
mod store;

use std::path::Path;
use std::sync::Arc;

pub use cache::CacheStats;
pub use finder::{Mention, NameId, Sense};
pub use import::{Summary, build, import};
pub use neighbourhood::{Link, Located, Neighbourhood};
pub use relations::{Channel, RelationId};

use crate::stored::StoredError;
use crate::text::Words;

pub const FILE_NAME: &str = "kb.sqlite";
const CACHE_BYTES: usize = 64 << 20;

/// An entity's position in one store. Anything stored apart from it uses titles instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u32);

/// Where a name came from, which says how far it can be trusted. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    GeoNames = 0,
    Imported = 1,
    LocalTerm = 2,
    Airport = 3,
    AreaCode = 4,
    AirportCode = 5,
    /// A Wikipedia redirect: a nickname, a misspelling or a related subject.
    Redirect = 6,
}

impl Origin {
    pub const ALL: [Self; 7] = [
        Self::GeoNames,
        Self::Imported,
        Self::LocalTerm,
        Self::Airport,
        Self::AreaCode,
        Self::AirportCode,
        Self::Redirect,
    ];
}

pub struct KnowledgeBase {
    store: store::Store,
    relations: relations::Relations,
    finder: finder::Finder,
    cache: cache::Cache,
}

impl KnowledgeBase {
    pub fn open(path: &Path) -> Result<Self, StoredError> {
        Self::open_with_cache(path, CACHE_BYTES)
    }

    pub fn open_with_cache(path: &Path, cache_bytes: usize) -> Result<Self, StoredError> {
        let store = store::Store::open(path)?;
        let mut names = finder::Builder::default();
        store.each_entity(|id, entity| names.add_entity(id, &entity))?;
        store.each_alias(|alias| names.add_alias(&alias))?;
        let relations = store.relations()?;
        Ok(Self { store, relations, finder: names.finish(), cache: cache::Cache::new(cache_bytes) })
    }

    pub fn checksum(&self) -> u64 {
        self.store.checksum()
    }

    /// The longest names in a text, from left to right, in any letter case. Reads only memory.
    pub fn find(&self, text: &Words) -> Vec<Mention> {
        let mut mentions = Vec::new();
        self.find_hashed(text, &Vec::from_iter(text.hashes()), |mention| mentions.push(mention));
        mentions
    }

    /// The same, for a caller who has the text's [`Words::hashes`].
    #[inline]
    pub fn find_hashed(&self, text: &Words, hashes: &[u64], found: impl FnMut(Mention)) {
        self.finder.find(text, hashes, found);
    }

    /// Starts to fetch what [`KnowledgeBase::find_hashed`] will read.
    #[inline]
    pub fn prefetch(&self, text: &Words, hashes: &[u64]) {
        self.finder.prefetch(text, hashes);
    }

    /// What a name may mean: an entity of that very title first, then the more prominent.
    pub fn senses(&self, name: NameId) -> &[Sense] {
        self.finder.senses(name)
    }

    /// An entity's links and the places that they lead to, from the cache where it can be.
    pub fn neighbourhood(&self, entity: EntityId) -> Result<Arc<Neighbourhood>, StoredError> {
        self.cache.get_or_load(entity, || Neighbourhood::load(&self.store, &self.relations, entity))
    }

    /// Something for each entity's title, in the order of their ids.
    pub fn map_titles<T>(&self, map: impl Fn(&str) -> T) -> Result<Vec<T>, StoredError> {
        let mut mapped = Vec::new();
        self.store.each_entity(|_, entity| mapped.push(map(&entity.title)))?;
        Ok(mapped)
    }

    pub fn relations(&self) -> impl Iterator<Item = (RelationId, &str)> {
        self.relations.iter()
    }

    /// The relation of this name, however it is spaced or capitalised.
    pub fn relation(&self, name: &str) -> Option<RelationId> {
        self.relations.get(name)
    }

    pub fn relation_name(&self, relation: RelationId) -> &str {
        self.relations.name(relation)
    }

    pub fn cache_stats(&self) -> CacheStats {
        self.cache.stats()
    }
}
