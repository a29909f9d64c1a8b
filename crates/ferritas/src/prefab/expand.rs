//! Making a template from a definition, once the prefabs that it extends have theirs.

use alloc::sync::Arc;

use super::cycles::refuse_cycles;
use super::definition::{Change, Definition, Role, Section, Setting};
use super::limits::{ENTITIES, EXPANDED_BYTES};
use super::suggest::suggest;
use super::template::{Part, Setup, Template, find_part, scenes};
use super::value::{PartValue, duplicate};
use super::{Error, ErrorKind};
use crate::schema::RawEntity;
use crate::util::prelude::*;

/// `used` is the size of the other templates.
pub(super) fn expand<'a>(
    setup: &Setup,
    (name, definition): (&str, &Definition),
    base: &dyn Fn(&str) -> &'a Template,
    used: usize,
) -> Result<Template, Error> {
    let mut draft = Draft { setup, parts: Vec::new(), states: Vec::new(), used, size: 0 };
    let locate = |number: usize| {
        move |error: Error| {
            error.at(definition.sections[number].at).in_prefab(format_args!("{name}{}", definition.path(number)))
        }
    };
    // All parts come before any value, since a value may name a part that is written after it.
    let mut part_of_section: Vec<usize> = Vec::with_capacity(definition.sections.len());
    for (number, section) in definition.sections.iter().enumerate() {
        let parent = part_of_section.get(section.parent).copied();
        let base = section.extends.as_ref().map(|(name, _)| base(name));
        part_of_section.push(draft.place(section, parent, base).map_err(locate(number))?);
    }
    draft.link_to_scenes().map_err(locate(0))?;
    for (number, (section, &part)) in definition.sections.iter().zip(&part_of_section).enumerate() {
        for setting in &section.settings {
            let applied = draft.apply(part, setting).map_err(|error| error.at(setting.at).about(setting.info.name()));
            applied.map_err(locate(number))?;
        }
    }
    draft.finish().map_err(locate(0))
}

struct Draft<'a> {
    setup: &'a Setup,
    /// Removed ones too, so that no number changes until the end.
    parts: Vec<Part>,
    states: Vec<State>,
    used: usize,
    /// Of all that was made, also what was removed or overridden later.
    size: usize,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// Whether a section of this definition is about the part.
    is_claimed: bool,
    is_removed: bool,
    /// The parts directly below it with a lower number belonged to what it replaced.
    first_below: usize,
    /// The part whose base this one was copied from.
    copied_for: Option<usize>,
}

fn malformed(reason: &str) -> Error {
    Error::new(ErrorKind::Malformed, reason)
}

impl Draft<'_> {
    /// Called before the work is done, so that a file that asks for too much fails early.
    fn charge(&mut self, parts: usize, size: usize) -> Result<(), Error> {
        self.size = self.size.saturating_add(size);
        let reason = if self.parts.len() + parts > ENTITIES {
            format!("an instance would have more than {ENTITIES} entities.")
        } else if self.used.saturating_add(self.size) > EXPANDED_BYTES {
            format!("with every `extends` written out, the prefabs take more than {} MiB.", EXPANDED_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::TooLarge, reason))
    }

    /// Finds or adds the part that a section is about.
    fn place(&mut self, section: &Section, parent: Option<usize>, base: Option<&Template>) -> Result<usize, Error> {
        let inherited = parent.zip(section.name.as_ref()).and_then(|(parent, name)| self.parts[parent].named.get(name));
        let (part, is_new) = match inherited {
            Some(&part) => (part, false),
            None => (self.add(section, parent)?, true),
        };
        if core::mem::replace(&mut self.states[part].is_claimed, true) {
            return Err(malformed("two parts have this name. Rename one."));
        }
        if let (Some(parent), Some(name), true) = (parent, &section.name, section.is_removal) {
            self.states[part].is_removed = true;
            self.parts[parent].named.remove(name);
        } else if self.parts[part].role != section.role {
            return Err(malformed(&format!(
                "the part is inherited in `{}`. Change it there.",
                self.parts[part].role.key()
            )));
        }
        if let Some(base) = base {
            self.copy_in(part, base)?;
        }
        if let Some(parent) = parent.filter(|_| is_new || base.is_some()) {
            self.link(part, section.role, parent)?;
        }
        Ok(part)
    }

    fn add(&mut self, section: &Section, parent: Option<usize>) -> Result<usize, Error> {
        self.charge(1, size_of::<Part>())?;
        let Section { role, ref name, is_removal, .. } = *section;
        if let Some((parent, name)) = parent.zip(name.as_ref()) {
            let number = self.parts.len();
            let siblings = &mut self.parts[parent].named;
            if is_removal {
                let hint = suggest(name, siblings.keys().map(|name| &**name));
                return Err(Error::new(ErrorKind::UnknownPart, format_args!("there is no such part to remove.{hint}")));
            } else if name.is_empty() || name.contains('/') {
                return Err(malformed("the name of a part cannot be empty, or hold a `/`."));
            }
            siblings.insert(Arc::clone(name), number);
        }
        self.parts.push(Part { parent: parent.unwrap_or(0), role, name: name.clone(), ..Part::default() });
        self.states.push(State::default());
        Ok(self.parts.len() - 1)
    }

    /// Makes `part` the root of a copy of `base`.
    fn copy_in(&mut self, part: usize, base: &Template) -> Result<(), Error> {
        self.charge(base.parts.len() - 1, base.size)?;
        let first = self.parts.len();
        let mut copies = base.parts.iter().cloned().map(|mut copy| {
            copy.renumber(&|number| if number == 0 { part } else { first + number - 1 });
            copy
        });
        if let Some(Part { named, values, .. }) = copies.next() {
            (self.parts[part].named, self.parts[part].values) = (named, values);
        }
        self.parts.extend(copies);
        self.states.resize(self.parts.len(), State { copied_for: Some(part), ..State::default() });
        self.states[part].first_below = first;
        Ok(())
    }

    fn relation(&self, role: Role) -> Result<&PartValue, Error> {
        self.setup.relations[role as usize].as_ref().ok_or_else(|| {
            let call = if role == Role::Child { "with_children(ChildOf)" } else { "with_scenes(InScene)" };
            let reason = format!("`{}` need a relation. Name one, as in `Prefabs::new().{call}`.", role.key());
            Error::new(ErrorKind::NoRelation, reason)
        })
    }

    fn link(&mut self, part: usize, role: Role, target: usize) -> Result<(), Error> {
        self.set(part, self.relation(role)?.pointing_to(target))
    }

    fn set(&mut self, part: usize, value: PartValue) -> Result<(), Error> {
        self.charge(0, value.size()).map(|()| self.parts[part].set(value))
    }

    /// The children of a scene's entities belong to the scene too, wherever the game moves them later.
    fn link_to_scenes(&mut self) -> Result<(), Error> {
        for (part, scene) in scenes(&self.parts).into_iter().enumerate() {
            // A scene that came with the base has its links, or has had them removed.
            if let Some(scene) = scene
                && self.states[part].copied_for.is_none_or(|top| scene < top)
                && self.parts[part].get(self.relation(Role::Member)?.info().index()).is_none()
            {
                self.link(part, Role::Member, scene)?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, part: usize, &Setting { info, ref change, .. }: &Setting) -> Result<(), Error> {
        let handle_type = self.setup.handle_type;
        let inherited = self.parts[part].get(info.index());
        let absent = |verb: &str| {
            let hint = suggest(info.name(), self.parts[part].values.iter().map(|value| value.info().name()));
            Error::new(ErrorKind::UnknownComponent, format_args!("there is none to {verb}.{hint}"))
        };
        let value = match change {
            Change::Data(node) => {
                PartValue::read(info, handle_type, (node, inherited), &|path| find_part(&self.parts, path))?
            }
            Change::Value(value) => {
                let copy = duplicate(value.get(0).expect("the list holds one value"), handle_type)?;
                PartValue::new(copy, handle_type, &|_| None)?
            }
            Change::Link(path, make) => {
                let target =
                    find_part(&self.parts, path).map_err(|reason| Error::new(ErrorKind::UnknownPart, reason))?;
                PartValue::linking(make(RawEntity::placeholder(target)), handle_type)?
            }
            Change::Modify(edit) => inherited.ok_or_else(|| absent("modify"))?.modified(&mut |value| edit(value))?,
            Change::Remove => {
                inherited.ok_or_else(|| absent("remove"))?;
                self.parts[part].remove(info.index());
                return Ok(());
            }
        };
        self.set(part, value)
    }

    /// Drops the removed parts. A link to one of them goes to the part that has taken its path.
    fn finish(mut self) -> Result<Template, Error> {
        let (mut heirs, mut numbers, mut count) = (vec![Some(0)], vec![0], 1);
        for (number, Part { parent, name, .. }) in self.parts.iter().enumerate().skip(1) {
            let State { is_removed, first_below, .. } = self.states[*parent];
            let is_removed = is_removed || number < first_below || self.states[number].is_removed;
            let same_name = || self.parts[heirs[*parent]?].named.get(name.as_ref()?).copied();
            heirs.push(if is_removed { same_name() } else { Some(number) });
            numbers.push(count);
            count += usize::from(!is_removed);
            self.states[number].is_removed = is_removed;
        }
        let kept = || self.parts.iter().zip(&self.states).filter(|(_, state)| !state.is_removed);
        for value in kept().flat_map(|(part, _)| &part.values) {
            if let Some(link) = value.links.iter().find(|link| heirs[link.part].is_none()) {
                let name = self.parts[link.part].name.as_deref().unwrap_or_default();
                let reason =
                    format!("it points to the part `{name}`, which is removed. Override it, or remove it too.");
                return Err(Error::new(ErrorKind::UnknownPart, reason).about(value.info().name()));
            }
        }
        let mut states = self.states.iter();
        self.parts.retain(|_| states.next().is_some_and(|state| !state.is_removed));
        self.parts.iter_mut().for_each(|part| part.renumber(&|number| heirs[number].map_or(0, |heir| numbers[heir])));
        refuse_cycles(&self.parts)?;
        Ok(Template::new(self.parts, self.setup))
    }
}
