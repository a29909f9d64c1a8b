//! Edits of an entity. Each notes how to take it back.

use ferritas::{ComponentInfo, Context, Entity, Error, Schema};

use crate::edits::{Edits, Inverse, Saved, Undo};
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
        let undo = Undo::Entity { context: C::NAME, entity: entity.to_bits(), inverse };
        self.edits.push(format!("{what} {entity:?}"), undo);
        Ok(())
    }

    fn name_of(&self, entity: Entity<C>) -> String {
        self.context.name_of(entity).unwrap_or_default().to_owned()
    }

    pub fn create(self) -> Result<Entity<C>, String> {
        let entity = self.context.try_spawn(()).map_err(message)?;
        self.note("creating", entity, Inverse::Destroy).map(|()| entity)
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
            Self::Destroy => context.try_destroy(entity).map_err(message)?,
            Self::Rename(name) => context.try_rename(entity, &name).map_err(message)?,
            Self::Add(saved) => put_back(context, entity, saved)?,
            Self::Remove(index) => context.try_remove_by_index(entity, index).map_err(message)?,
            Self::Revise(index, revision) => _ = revise(context, entity, &C::components()[index], &revision, homes)?,
            Self::Rebuild { .. } if context.contains(entity) => return Err("a restore has brought it back.".into()),
            Self::Rebuild { name, components } => {
                let entity = context.try_spawn(()).map_err(message)?;
                context.try_rename(entity, &name).map_err(message)?;
                let lost = components.into_iter().filter_map(|saved| put_back(context, entity, saved).err()).collect();
                return Ok(Entity::from_bits(entity.to_bits()).map(|entity| Rebuilt { entity, lost }));
            }
        }
        Ok(None)
    }
}
