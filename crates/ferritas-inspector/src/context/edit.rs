//! Edits of an entity. Each notes how to take it back.

use ferritas::{ComponentInfo, Context, Entity, Error, Schema};

use super::lookup::from_bits;
use crate::edits::{Edits, Inverse, Saved, Undo};
use crate::game::PrefabSets;
use crate::value::{Editable, Homes, Revision, from_json};

/// What takes the place of a destroyed entity, whose handle stays dead.
pub struct Rebuilt {
    pub entity: Entity<()>,
    /// Why each missing component could not be put back.
    pub lost: Vec<String>,
}

pub struct Editor<'a, C: Schema> {
    pub context: &'a mut Context<C>,
    pub edits: &'a mut Edits,
    pub homes: &'a Homes,
}

fn message(error: Error) -> String {
    error.to_string()
}

impl<C: Schema> Editor<'_, C> {
    fn note(self, what: &str, entity: Entity<C>, inverse: Inverse) -> Result<(), String> {
        let is_transient = inverse.component().is_some_and(|index| C::components()[index].is_transient());
        let undo = Undo::Entity { context: C::NAME, entity: entity.to_bits(), inverse, is_transient };
        self.edits.push(format!("{what} {entity:?}"), undo);
        Ok(())
    }

    fn name_of(&self, entity: Entity<C>) -> String {
        self.context.name_of(entity).unwrap_or_default().to_owned()
    }

    pub fn create(self) -> Result<Entity<C>, String> {
        let entity = self.context.try_spawn(()).map_err(message)?;
        self.note("creating", entity, Inverse::Destroy(Vec::new())).map(|()| entity)
    }

    pub fn spawn(self, prefabs: &PrefabSets, name: &str) -> Result<Entity<C>, String> {
        let prefabs =
            prefabs.get().ok_or_else(|| format!("{} has no prefabs. Pass them to `set_prefabs`.", C::NAME))?;
        let instance = prefabs.build(self.context, name).try_spawn_instance().map_err(message)?;
        let (root, parts) = (instance.root(), instance.entities().skip(1).map(Entity::to_bits));
        self.note(&format!("spawning {name} as"), root, Inverse::Destroy(parts.collect())).map(|()| root)
    }

    pub fn destroy(self, entity: Entity<C>) -> Result<(), String> {
        let values = self.context.components_of(entity);
        let components = values.map(|value| (value.info().index(), Editable::Component(value).json())).collect();
        let name = self.name_of(entity);
        self.context.try_destroy(entity).map_err(message)?;
        self.note("destroying", entity, Inverse::Rebuild { name, components })
    }

    pub fn rename(self, entity: Entity<C>, name: &str) -> Result<(), String> {
        let old = self.name_of(entity);
        self.context.try_rename(entity, name).map_err(message)?;
        self.note("renaming", entity, Inverse::Rename(old))
    }

    pub fn add(self, entity: Entity<C>, info: &ComponentInfo, json: &str) -> Result<(), String> {
        add(self.context, entity, info, json)?;
        self.note(&format!("adding {} to", info.name()), entity, Inverse::Remove(info.index()))
    }

    pub fn remove(self, entity: Entity<C>, info: &ComponentInfo) -> Result<(), String> {
        let json = self.context.get_by_index(entity, info.index()).and_then(|value| Editable::Component(value).json());
        self.context.try_remove_by_index(entity, info.index()).map_err(message)?;
        self.note(&format!("removing {} from", info.name()), entity, Inverse::Add((info.index(), json)))
    }

    pub fn revise(self, entity: Entity<C>, info: &ComponentInfo, revision: &Revision) -> Result<(), String> {
        let inverse = revise(self.context, entity, info, revision, self.homes)?;
        self.note(&format!("the edit of {} in", info.name()), entity, Inverse::Revise(info.index(), inverse))
    }
}

fn add<C: Schema>(context: &mut Context<C>, entity: Entity<C>, info: &ComponentInfo, json: &str) -> Result<(), String> {
    context.try_add_by_index(entity, info.index(), from_json(info, json)?).map_err(message)
}

fn put_back<C: Schema>(context: &mut Context<C>, entity: Entity<C>, (index, json): Saved) -> Result<(), String> {
    let info = &C::components()[index];
    let json = json.ok_or_else(|| format!("{} was read-only, so its value was not kept.", info.name()))?;
    add(context, entity, info, &json)
}

/// Returns the opposite revision.
fn revise<C: Schema>(
    context: &mut Context<C>,
    entity: Entity<C>,
    info: &ComponentInfo,
    revision: &Revision,
    homes: &Homes,
) -> Result<Revision, String> {
    let present = context.get_by_index(entity, info.index());
    let present = present.ok_or_else(|| format!("{entity:?} no longer has {}.", info.name()))?;
    let (value, inverse) = revision.apply(Editable::Component(present), homes)?;
    context.try_replace_by_index(entity, info.index(), value).map_err(message)?;
    Ok(inverse)
}

impl Inverse {
    pub fn apply<C: Schema>(
        self,
        context: &mut Context<C>,
        entity: Entity<C>,
        homes: &Homes,
    ) -> Result<Option<Rebuilt>, String> {
        match self {
            Self::Destroy(parts) => {
                context.try_destroy(entity).map_err(message)?;
                // A cascade may have taken them already.
                parts.into_iter().for_each(|part| _ = context.try_destroy(from_bits(part)));
            }
            Self::Rename(name) => context.try_rename(entity, &name).map_err(message)?,
            Self::Add(saved) => put_back(context, entity, saved)?,
            Self::Remove(index) => context.try_remove_by_index(entity, index).map_err(message)?,
            Self::Revise(index, revision) => _ = revise(context, entity, &C::components()[index], &revision, homes)?,
            Self::Rebuild { .. } if context.contains(entity) => return Err("a restore has brought it back.".into()),
            Self::Rebuild { name, components } => {
                let entity = context.try_spawn(()).map_err(message)?;
                context.try_rename(entity, &name).map_err(message)?;
                let lost = components.into_iter().filter_map(|saved| put_back(context, entity, saved).err()).collect();
                return Ok(Some(Rebuilt { entity: from_bits(entity.to_bits()), lost }));
            }
        }
        Ok(None)
    }
}
