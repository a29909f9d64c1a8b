//! The prefabs of a game by name, and changing them all at once or not at all.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::definition::{Definition, DefinitionReader};
use super::document::parse;
use super::error::Position;
use super::expand::expand;
use super::limits::check_file_size;
use super::suggest::suggest;
use super::template::{Setup, Template};
use super::{Error, ErrorKind};
use crate::save::error::Excerpt;
use crate::schema;
use crate::util::prelude::*;

/// Where prefabs came from.
pub(super) struct File {
    /// As the game spelt it, for errors.
    pub(super) name: String,
    /// The same however it is spelt.
    pub(super) identity: String,
}

#[derive(Clone)]
pub(super) struct Source {
    /// `None` for one from code.
    pub(super) file: Option<Arc<File>>,
    pub(super) definition: Arc<Definition>,
}

impl Source {
    fn file_name(&self) -> Option<&str> {
        self.file.as_ref().map(|file| &*file.name)
    }

    fn blame(&self, error: Error, name: &str, at: Position) -> Error {
        error.at(at).in_prefab(name).in_file(self.file_name())
    }
}

#[derive(Clone)]
pub(super) struct Entry {
    source: Source,
    pub(super) template: Arc<Template>,
}

/// A position among the entries, to be tried first. Spawns come in bursts, and all of a spawn would wait for a hash.
#[derive(Default)]
struct Hint(AtomicUsize);

impl Clone for Hint {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone)]
pub(super) struct Library {
    pub(super) setup: Setup,
    pub(super) entries: IndexMap<Arc<str>, Entry, RandomState>,
    last_spawned: Hint,
    /// The sum of the sizes of the entries.
    size: usize,
}

pub(super) type Sources = Vec<(Arc<str>, Source)>;

impl Library {
    pub(super) fn new(setup: Setup) -> Self {
        Self { setup, entries: IndexMap::default(), last_spawned: Hint::default(), size: 0 }
    }

    #[inline]
    pub(super) fn template(&self, name: &str) -> Result<&Arc<Template>, schema::Error> {
        match self.entries.get_index(self.last_spawned.0.load(Relaxed)) {
            Some((last, entry)) if **last == *name => Ok(&entry.template),
            _ => self.look_up(name).ok_or_else(|| self.refuse_unknown(name)),
        }
    }

    fn look_up(&self, name: &str) -> Option<&Arc<Template>> {
        let (position, _, entry) = self.entries.get_full(name)?;
        self.last_spawned.0.store(position, Relaxed);
        Some(&entry.template)
    }

    #[cold]
    fn refuse_unknown(&self, name: &str) -> schema::Error {
        let (context, hint) = (self.setup.schema.name, suggest(name, self.entries.keys().map(|name| &**name)));
        let message =
            format!("cannot spawn `{}` in {context}: there is no such prefab.{}", Excerpt(name), Excerpt(&hint));
        schema::Error::new(schema::ErrorKind::UnknownPrefab, message)
    }

    pub(super) fn read(&self, file: File, bytes: &[u8]) -> Result<Sources, Error> {
        let read = || {
            check_file_size(bytes.len())?;
            DefinitionReader::new(self.setup.schema.declared()).file(parse(bytes)?)
        };
        let definitions = read().map_err(|error| error.in_file(Some(&file.name)))?;
        let file = Some(Arc::new(file));
        let source = |definition| Source { file: file.clone(), definition: Arc::new(definition) };
        Ok(definitions.into_iter().map(|(name, definition)| (name, source(definition))).collect())
    }

    /// The prefabs that came from the files that `is_meant` picks.
    pub(super) fn names_from(&self, is_meant: &dyn Fn(&File) -> bool) -> HashSet<Arc<str>> {
        let meant = self.entries.iter().filter(|(_, entry)| entry.source.file.as_deref().is_some_and(is_meant));
        meant.map(|(name, _)| Arc::clone(name)).collect()
    }

    /// Adds prefabs from code, in place of those from code that have their names.
    pub(super) fn insert(&mut self, definitions: Vec<(Arc<str>, Definition)>) -> Result<(), Error> {
        let is_from_code = |name: &&Arc<str>| self.entries.get(*name).is_some_and(|entry| entry.source.file.is_none());
        let old = definitions.iter().map(|(name, _)| name).filter(is_from_code).cloned().collect();
        let source = |definition| Source { file: None, definition: Arc::new(definition) };
        self.replace(old, definitions.into_iter().map(|(name, definition)| (name, source(definition))).collect())
    }

    /// Removes the `old` prefabs, adds the `new` ones, and expands again all that extend an old one.
    pub(super) fn replace(&mut self, mut old: HashSet<Arc<str>>, new: Sources) -> Result<(), Error> {
        // Sorted, so that the first of several faults is the same in every run.
        let mut pending = BTreeMap::new();
        for (name, source) in new {
            let kept = self.entries.get(&name).filter(|_| !old.contains(&name)).map(|entry| &entry.source);
            if let Some(other) = kept.or(pending.get(&name)) {
                let place = other.file_name().unwrap_or("the game's code");
                let error = Error::new(
                    ErrorKind::DuplicatePrefab,
                    format_args!("{place} has a prefab of this name too. Rename one."),
                );
                return Err(source.blame(error, &name, source.definition.sections[0].at));
            }
            pending.insert(name, source);
        }
        for name in self.heirs_of(&old) {
            pending.insert(Arc::clone(name), self.entries[name].source.clone());
            old.insert(Arc::clone(name));
        }
        let size = self.size - old.iter().map(|name| self.entries[name].template.size).sum::<usize>();
        let mut update = Update { library: self, old: &old, pending: &pending, done: HashMap::default(), size };
        pending.keys().try_for_each(|name| update.expand_with_bases(name))?;
        let Update { done, size, .. } = update;
        old.iter().for_each(|name| drop(self.entries.swap_remove(name)));
        self.entries.extend(done);
        self.size = size;
        Ok(())
    }

    /// The other prefabs that extend one of `bases`, directly or not.
    fn heirs_of(&self, bases: &HashSet<Arc<str>>) -> HashSet<&Arc<str>> {
        let mut extended_by: HashMap<&str, Vec<&Arc<str>>> = HashMap::default();
        if !bases.is_empty() {
            for (name, entry) in self.entries.iter().filter(|(name, _)| !bases.contains(*name)) {
                entry.source.definition.bases().for_each(|(base, _)| extended_by.entry(base).or_default().push(name));
            }
        }
        let (mut heirs, mut unvisited): (HashSet<_>, Vec<&str>) =
            (HashSet::default(), bases.iter().map(|name| &**name).collect());
        while let Some(base) = unvisited.pop() {
            unvisited.extend(
                extended_by.remove(base).into_iter().flatten().filter(|&name| heirs.insert(name)).map(|name| &**name),
            );
        }
        heirs
    }
}

/// A change to a library, before any of it is made.
struct Update<'a> {
    library: &'a Library,
    old: &'a HashSet<Arc<str>>,
    pending: &'a BTreeMap<Arc<str>, Source>,
    done: HashMap<Arc<str>, Entry>,
    size: usize,
}

impl Update<'_> {
    fn template(&self, name: &str) -> Option<&Template> {
        let kept = || self.library.entries.get(name).filter(|_| !self.old.contains(name));
        self.done.get(name).or_else(kept).map(|entry| &*entry.template)
    }

    fn expand_with_bases(&mut self, name: &Arc<str>) -> Result<(), Error> {
        if self.done.contains_key(name) {
            return Ok(());
        }
        let pending = self.pending;
        let mut chain = vec![(name, pending[name].definition.bases())];
        let mut entered = HashSet::from_iter([&**name]);
        while let Some(&mut (name, ref mut bases)) = chain.last_mut() {
            let source = &pending[name];
            let Some((base, at)) = bases.find(|(base, _)| self.template(base).is_none()) else {
                self.expand(name, source)?;
                chain.pop();
                continue;
            };
            let Some((base, next)) = pending.get_key_value(&**base) else {
                return Err(source.blame(self.unknown(base), name, *at));
            };
            if !entered.insert(base) {
                let circle =
                    chain.iter().map(|(name, _)| &***name).skip_while(|name| *name != &**base).chain([&**base]);
                let reason = format!("`extends` goes in a circle: {}.", circle.collect::<Vec<_>>().join(" → "));
                return Err(source.blame(Error::new(ErrorKind::Cycle, reason), name, *at));
            }
            chain.push((base, next.definition.bases()));
        }
        Ok(())
    }

    fn expand(&mut self, name: &Arc<str>, source: &Source) -> Result<(), Error> {
        let base = |name: &str| self.template(name).expect("bases are expanded first");
        let template = expand(&self.library.setup, (name, &source.definition), &base, self.size);
        let template = Arc::new(template.map_err(|error| error.in_file(source.file_name()))?);
        self.size += template.size;
        self.done.insert(Arc::clone(name), Entry { source: source.clone(), template });
        Ok(())
    }

    fn unknown(&self, name: &str) -> Error {
        let kept = self.library.entries.keys().filter(|name| !self.old.contains(*name));
        let hint = suggest(name, kept.chain(self.pending.keys()).map(|name| &**name));
        Error::new(ErrorKind::UnknownPrefab, format_args!("there is no prefab `{name}` to extend.{hint}"))
    }
}
