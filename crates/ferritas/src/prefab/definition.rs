//! A prefab as it is written, before `extends` is followed, and how a document spells it.

use alloc::sync::Arc;
use core::any::Any;

use super::document::{Node, Value};
use super::error::Position;
use super::suggest::suggest;
use super::{Error, ErrorKind};
use crate::schema::{ComponentInfo, RawEntity};
use crate::storage::ErasedVec;
use crate::util::prelude::*;

pub(super) const EXTENDS: &str = "extends";
pub(super) const REMOVE: &str = "remove";
pub(super) const PART: &str = "part";

/// How an entity belongs to the one above it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Child,
    /// It is one of the `entities` of a scene.
    Member,
}

impl Role {
    pub(super) const ALL: [Self; 2] = [Self::Child, Self::Member];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Child => "children",
            Self::Member => "entities",
        }
    }
}

/// The root comes first, and each section after its parent.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) sections: Vec<Section>,
}

/// What a definition says about one entity.
#[derive(Clone, Default)]
pub(super) struct Section {
    pub(super) at: Position,
    pub(super) parent: usize,
    pub(super) role: Role,
    pub(super) name: Option<Arc<str>>,
    /// Whether it takes away the inherited part of this name.
    pub(super) is_removal: bool,
    pub(super) extends: Option<(Box<str>, Position)>,
    pub(super) settings: Vec<Setting>,
}

#[derive(Clone)]
pub(super) struct Setting {
    pub(super) info: &'static ComponentInfo,
    pub(super) at: Position,
    pub(super) change: Change,
}

pub(super) type Modify = dyn Fn(&mut dyn Any) + Send + Sync;

#[derive(Clone)]
pub(super) enum Change {
    /// Some or all of the fields.
    Data(Node),
    Value(Arc<ErasedVec>),
    /// A value that is made from the handle of the part at a path.
    Link(Box<str>, Arc<dyn Fn(RawEntity) -> ErasedVec + Send + Sync>),
    Modify(Arc<Modify>),
    Remove,
}

impl Definition {
    /// The prefabs that must be resolved before this one.
    pub(super) fn bases(&self) -> impl Iterator<Item = &(Box<str>, Position)> {
        self.sections.iter().filter_map(|section| section.extends.as_ref())
    }

    /// The way from the root to a section, as in `/turret/barrel`.
    pub(super) fn path(&self, mut section: usize) -> String {
        let mut steps = Vec::new();
        while section != 0 {
            let Section { name, parent, role, .. } = &self.sections[section];
            let is_sibling = |other: &&Section| (other.parent, other.role) == (*parent, *role);
            let number = || self.sections[1..section].iter().filter(is_sibling).count();
            steps.push(
                name.as_ref().map_or_else(|| format!("/{}[{}]", role.key(), number()), |name| format!("/{name}")),
            );
            section = *parent;
        }
        steps.into_iter().rev().collect()
    }
}

/// Turns documents into definitions.
pub(super) struct DefinitionReader {
    /// Also by their aliases.
    by_name: HashMap<&'static str, &'static ComponentInfo>,
    components: &'static [ComponentInfo],
}

fn malformed(at: Position, reason: &str) -> Error {
    Error::new(ErrorKind::Malformed, reason).at(at)
}

fn into_text(node: Node, expected: &str) -> Result<(Box<str>, Position), Error> {
    if let Value::Text(text) = node.value { Ok((text, node.at)) } else { Err(malformed(node.at, expected)) }
}

fn into_entries(node: Node, expected: &str) -> Result<Box<[(Node, Node)]>, Error> {
    if let Value::Object(entries) = node.value { Ok(entries) } else { Err(malformed(node.at, expected)) }
}

impl DefinitionReader {
    pub(super) fn new(components: &'static [ComponentInfo]) -> Self {
        let names = |info: &'static ComponentInfo| {
            info.aliases().iter().copied().chain([info.name()]).map(move |name| (name, info))
        };
        Self { by_name: components.iter().flat_map(names).collect(), components }
    }

    pub(super) fn file(&self, root: Node) -> Result<Vec<(Arc<str>, Definition)>, Error> {
        let named = |(key, value): (Node, Node)| {
            let name = key.text().unwrap_or_default();
            Ok((name.into(), self.prefab(value, key.at).map_err(|error| error.in_prefab(name))?))
        };
        into_entries(root, "a file holds prefabs by name, as in `{ tank: { … } }`.")?.into_iter().map(named).collect()
    }

    pub(super) fn prefab(&self, node: Node, at: Position) -> Result<Definition, Error> {
        let mut definition = Definition { sections: Vec::new() };
        let mut pending = vec![(Section { at, ..Section::default() }, node)];
        while let Some((mut section, node)) = pending.pop() {
            let (number, earlier) = (definition.sections.len(), pending.len());
            if node.value == Value::Null && section.name.is_some() {
                section.is_removal = true;
            } else {
                for (key, value) in into_entries(node, "a prefab is an object, as in `{ Health: 10 }`.")? {
                    self.entry(&mut section, number, (&key, value), &mut pending)?;
                }
            }
            pending[earlier..].reverse();
            check_settings(&section.settings)?;
            definition.sections.push(section);
        }
        Ok(definition)
    }

    fn entry(
        &self,
        section: &mut Section,
        number: usize,
        (key, value): (&Node, Node),
        pending: &mut Vec<(Section, Node)>,
    ) -> Result<(), Error> {
        let word = key.text().unwrap_or_default();
        if let Some(role) = Role::ALL.into_iter().find(|role| role.key() == word) {
            let below = |at, name| Section { at, name, parent: number, role, ..Section::default() };
            match value.value {
                Value::List(items) => pending.extend(items.into_iter().map(|item| (below(item.at, None), item))),
                Value::Object(entries) => {
                    pending.extend(
                        entries.into_iter().map(|(key, item)| (below(key.at, key.text().map(Arc::from)), item)),
                    );
                }
                _ => return Err(malformed(value.at, "expected prefabs by name, or a list of them.")),
            }
            return Ok(());
        }
        match word {
            EXTENDS => section.extends = Some(into_text(value, "`extends` takes the name of one prefab, in quotes.")?),
            PART if number == 0 || section.name.is_some() => {
                return Err(malformed(key.at, "`part` names an item of a list. This one has its key for a name."));
            }
            PART => section.name = Some(into_text(value, "`part` takes a name, in quotes.")?.0.into()),
            REMOVE => {
                let expected = "`remove` takes a list of components, as in `[\"Frozen\"]`.";
                let Value::List(names) = value.value else { return Err(malformed(value.at, expected)) };
                for name in names {
                    let (name, at) = into_text(name, expected)?;
                    section.settings.push(Setting { info: self.component(&name, at)?, at, change: Change::Remove });
                }
            }
            _ => {
                let info = self.component(word, key.at)?;
                section.settings.push(Setting { info, at: key.at, change: Change::Data(value) });
            }
        }
        Ok(())
    }

    fn component(&self, name: &str, at: Position) -> Result<&'static ComponentInfo, Error> {
        self.by_name.get(name).copied().ok_or_else(|| {
            let words = [EXTENDS, REMOVE, PART].into_iter().chain(Role::ALL.map(Role::key));
            let hint = match name {
                "components" => " Write the components directly in the prefab.".into(),
                _ => suggest(name, self.components.iter().map(ComponentInfo::name).chain(words)),
            };
            Error::new(ErrorKind::UnknownComponent, format_args!("there is no component `{name}`.{hint}")).at(at)
        })
    }
}

/// The order of keys must not matter, so a component is named once: not also by an alias, or in `remove`.
fn check_settings(settings: &[Setting]) -> Result<(), Error> {
    let mut seen = HashSet::default();
    match settings.iter().find(|setting| !seen.insert(setting.info.index())) {
        Some(again) => Err(malformed(again.at, "the component is named twice. Keep one.").about(again.info.name())),
        None => Ok(()),
    }
}
