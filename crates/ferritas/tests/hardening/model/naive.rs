//! The model: a map from handles to numbers, searched from end to end for every question.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use ferritas::ErrorKind;
use ferritas::prelude::*;

use super::watchers::{Change, Hook, Watchers};
use crate::parts::{Edit, KINDS, Kind, Kit};
use crate::selector::{Selector, Values};

pub type Outcome<T = ()> = Result<T, ErrorKind>;

#[derive(Clone)]
pub struct Row {
    pub values: Values,
    pub creation_index: u64,
    /// Unlike handles and creation indices, it is not rewound.
    pub birth: u64,
    pub name: &'static str,
}

pub struct Model<C: Kit> {
    /// Indices list entities in the order of their handles, as this does.
    pub rows: BTreeMap<Entity<C>, Row>,
    /// Gives out the handles, and the order of queries. It is never watched or reserved, and is spared transient parts,
    /// so the context under test agrees with it only if none of those has any influence.
    pub registry: Context<C>,
    pub next_creation_index: u64,
    pub start_index: u64,
    births: u64,
    pub dead: Vec<Entity<C>>,
    pub retains: BTreeSet<(Entity<C>, &'static str)>,
    pub inbox: VecDeque<(Entity<C>, Edit)>,
    pub watchers: Watchers<C>,
}

fn refuse_if(condition: bool, kind: ErrorKind) -> Outcome {
    if condition { Err(kind) } else { Ok(()) }
}

impl<C: Kit> Model<C> {
    pub fn new(start_index: u64, groups: Vec<Selector>) -> Self {
        Self {
            rows: BTreeMap::new(),
            registry: Context::new(),
            next_creation_index: start_index,
            start_index,
            births: 0,
            dead: vec![Entity::DANGLING],
            retains: BTreeSet::new(),
            inbox: VecDeque::new(),
            watchers: Watchers::new(groups),
        }
    }

    pub fn values(&self, entity: Entity<C>) -> Outcome<Values> {
        self.rows.get(&entity).map(|row| row.values).ok_or(ErrorKind::DeadEntity)
    }

    pub fn get(&self, entity: Entity<C>, kind: Kind) -> Outcome<u32> {
        self.values(entity)?[kind as usize].ok_or(ErrorKind::Absent)
    }

    pub fn borrow_pair(&self, [first, second]: [Entity<C>; 2], kind: Kind) -> Outcome<[u32; 2]> {
        let numbers = [self.get(first, kind)?, self.get(second, kind)?];
        refuse_if(first == second, ErrorKind::RepeatedEntity).map(|()| numbers)
    }

    pub fn parts(&self, entity: Entity<C>) -> Outcome<Vec<(Kind, u32)>> {
        Ok(KINDS.into_iter().zip(self.values(entity)?).filter_map(|(kind, value)| Some((kind, value?))).collect())
    }

    pub fn find(&self, wanted: impl Fn(&Values) -> bool) -> Vec<Entity<C>> {
        self.rows.iter().filter(|(_, row)| wanted(&row.values)).map(|(&entity, _)| entity).collect()
    }

    pub fn members(&self, selector: Selector) -> Vec<Entity<C>> {
        self.registry.entities().filter(|entity| selector.matches(&self.rows[entity].values)).collect()
    }

    /// Has `pack` pack the registry, while that has the simulated parts. It is no change to anything else here.
    pub fn pack(&mut self, pack: impl FnOnce(&mut Context<C>) -> usize) -> usize {
        for &entity in self.rows.keys() {
            for (kind, number) in self.parts(entity).unwrap().into_iter().filter(|part| part.0 != Kind::View) {
                (kind.calls().add)(&mut self.registry, entity, number).unwrap();
            }
        }
        let moves = pack(&mut self.registry);
        self.rows.keys().for_each(|&entity| self.registry.remove_all(entity));
        moves
    }

    pub fn boss(&self) -> Option<Entity<C>> {
        self.find(|values| values[Kind::Boss as usize].is_some()).pop()
    }

    /// Refuses parts that an entity other than `owner` has a claim to.
    pub fn check_claims(&self, owner: Option<Entity<C>>, parts: &[(Kind, u32)]) -> Outcome {
        let number = |wanted: Kind| parts.iter().find(|part| part.0 == wanted).map(|part| part.1);
        let other = |holder: Option<Entity<C>>| holder.is_some() && holder != owner;
        refuse_if(number(Kind::Boss).is_some() && other(self.boss()), ErrorKind::DuplicateUnique)?;
        let holder = number(Kind::Id).and_then(|id| self.find(|values| values[Kind::Id as usize] == Some(id)).pop());
        refuse_if(other(holder), ErrorKind::DuplicateKey)
    }

    pub fn spawn(&mut self, parts: &[(Kind, u32)]) -> Outcome<Entity<C>> {
        self.check_claims(None, parts)?;
        let simulated = parts.iter().filter(|part| part.0 != Kind::View);
        let entity = simulated.fold(self.registry.build(), |new, &(kind, _)| (kind.calls().with)(new, 0)).spawn();
        self.registry.remove_all(entity);
        let mut values = Values::default();
        parts.iter().for_each(|&(kind, number)| values[kind as usize] = Some(number));
        let row = Row { values, creation_index: self.next_creation_index, birth: self.births, name: "" };
        assert!(self.rows.insert(entity, row).is_none(), "{entity} was issued twice");
        self.next_creation_index += 1;
        self.births += 1;
        self.watchers.spawned(entity, parts, &values);
        Ok(entity)
    }

    pub fn spawn_batch(&mut self, batch: &[Vec<(Kind, u32)>]) -> Outcome<Vec<Entity<C>>> {
        for (position, parts) in batch.iter().enumerate() {
            refuse_if(position > 0 && parts.iter().any(|part| part.0 == Kind::Boss), ErrorKind::DuplicateUnique)?;
            self.check_claims(None, parts)?;
            let repeats = |part| batch[..position].iter().any(|earlier| earlier.contains(part));
            refuse_if(parts.iter().any(|part| part.0 == Kind::Id && repeats(part)), ErrorKind::DuplicateKey)?;
        }
        batch.iter().map(|parts| self.spawn(parts)).collect()
    }

    pub fn change(&mut self, entity: Entity<C>, kind: Kind, value: Option<u32>, how: Change) {
        let values = &mut self.rows.get_mut(&entity).expect("only live entities change").values;
        let before = *values;
        values[kind as usize] = value;
        self.watchers.changed(entity, kind, &before, values, how);
    }

    pub fn replace(&mut self, entity: Entity<C>, kind: Kind, number: u32) -> Outcome {
        self.values(entity)?;
        self.check_claims(Some(entity), &[(kind, number)])?;
        self.change(entity, kind, Some(number), Change::Displacing);
        Ok(())
    }

    pub fn remove(&mut self, entity: Entity<C>, kind: Kind, how: Change) -> Outcome<u32> {
        self.get(entity, kind).inspect(|_| self.change(entity, kind, None, how))
    }

    pub fn remove_all(&mut self, entity: Entity<C>) -> Outcome {
        self.parts(entity)?.into_iter().try_for_each(|(kind, _)| self.apply(entity, Edit::Remove(kind)))
    }

    pub fn apply(&mut self, entity: Entity<C>, edit: Edit) -> Outcome {
        match edit {
            Edit::Add(kind, number) => {
                refuse_if(self.get(entity, kind).is_ok(), ErrorKind::AlreadyPresent)?;
                self.replace(entity, kind, number)
            }
            Edit::Replace(kind, number) => self.replace(entity, kind, number),
            Edit::Modify(kind @ (Kind::Team | Kind::Id | Kind::Cell), number) => {
                self.get(entity, kind)?;
                self.replace(entity, kind, number)
            }
            Edit::Modify(kind, number) => {
                self.get(entity, kind).map(|_| self.change(entity, kind, Some(number), Change::InPlace))
            }
            Edit::Remove(kind) => self.remove(entity, kind, Change::Displacing).map(drop),
            Edit::Mark(on) if self.values(entity)?[Kind::Marked as usize].is_some() == on => Ok(()),
            Edit::Mark(true) => self.apply(entity, Edit::Add(Kind::Marked, 0)),
            Edit::Mark(false) => self.apply(entity, Edit::Remove(Kind::Marked)),
            Edit::Destroy => self.destroy(entity),
            Edit::SpawnSmall(number) => self.spawn(&[(Kind::Small, number)]).map(drop),
        }
    }

    pub fn destroy(&mut self, entity: Entity<C>) -> Outcome {
        let row = self.rows.remove(&entity).ok_or(ErrorKind::DeadEntity)?;
        self.registry.destroy(entity);
        self.dead.push(entity);
        self.watchers.destroyed(entity, row.values);
        self.release_if_free(entity);
        Ok(())
    }

    pub fn destroy_members(&mut self, selector: Selector) -> Outcome {
        self.members(selector).into_iter().try_for_each(|entity| self.destroy(entity))
    }

    pub fn copy_to(&mut self, target: Entity<C>, parts: &[(Kind, u32)], overwrite: bool) -> Outcome {
        let values = self.values(target)?;
        refuse_if(!overwrite && parts.iter().any(|part| values[part.0 as usize].is_some()), ErrorKind::AlreadyPresent)?;
        self.check_claims(Some(target), parts)?;
        parts.iter().try_for_each(|&(kind, number)| self.replace(target, kind, number))
    }

    fn is_retained(&self, entity: Entity<C>) -> bool {
        self.retains.iter().any(|retain| retain.0 == entity)
    }

    fn release_if_free(&mut self, entity: Entity<C>) {
        if !self.rows.contains_key(&entity) && !self.is_retained(entity) {
            self.watchers.fire(Hook::Released, entity, None, None);
        }
    }

    pub fn retain(&mut self, entity: Entity<C>, owner: &'static str) -> Outcome {
        refuse_if(!self.rows.contains_key(&entity) && !self.is_retained(entity), ErrorKind::DeadEntity)?;
        refuse_if(!self.retains.insert((entity, owner)), ErrorKind::AlreadyRetained)
    }

    pub fn release(&mut self, entity: Entity<C>, owner: &'static str) -> Outcome {
        refuse_if(!self.retains.remove(&(entity, owner)), ErrorKind::NotRetained)?;
        self.release_if_free(entity);
        Ok(())
    }

    fn apply_queued(&mut self, entity: Entity<C>, edit: Edit) -> Outcome {
        let skipped = !matches!(edit, Edit::SpawnSmall(_)) && !self.rows.contains_key(&entity);
        if skipped { Ok(()) } else { self.apply(entity, edit) }
    }

    /// One public call: `body`, and then the edits that handlers have queued.
    pub fn call<T>(&mut self, body: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outcome = body(self);
        self.run_queue().and(outcome)
    }

    fn run_queue(&mut self) -> Outcome {
        while !self.watchers.queued.is_empty() {
            let mut round = std::mem::take(&mut self.watchers.queued);
            round.sort_by_key(|&(handler, ..)| handler);
            if round.into_iter().any(|(_, entity, edit)| self.apply_queued(entity, edit).is_err()) {
                self.watchers.queued.clear();
                return Err(ErrorKind::QueuedEdit);
            }
        }
        Ok(())
    }

    pub fn apply_inbox(&mut self) -> Outcome {
        while let Some((entity, edit)) = self.inbox.pop_front() {
            self.call(|model| model.apply_queued(entity, edit))?;
        }
        Ok(())
    }

    pub fn run_cleanups(&mut self) -> Outcome {
        let hit = self.members(Selector::all(Kind::Hit.bit()));
        self.call(|model| hit.into_iter().try_for_each(|entity| model.apply(entity, Edit::Remove(Kind::Hit))))?;
        self.call(|model| model.destroy_members(Selector::all(Kind::Doomed.bit())))
    }
}
