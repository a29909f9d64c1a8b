//! The operations that create, change and destroy entities.

use ferritas::prelude::*;
use ferritas::{Bundle, ErrorKind};

use super::run::{Run, same};
use super::watchers::Change;
use crate::parts::*;
use crate::selector::Selector;

/// Calls `$method` with the parts of a random kind of bundle, and a function that makes one from their numbers.
macro_rules! with_bundle {
    ($run:ident.$method:ident: $($tickets:pat => [$($position:literal $part:ident),*],)*) => {
        match $run.dice.below(16) {
            $($tickets => $run.$method(&[$($part::KIND),*], |_parts| ($($part::of(_parts[$position].1),)*)),)*
        }
    };
    ($run:ident.$method:ident) => {
        with_bundle!($run.$method:
            0 => [],
            1 => [0 Boss, 1 Heap],
            2..4 => [0 Cell, 1 Id, 2 Small, 3 Team],
            4..7 => [0 View, 1 Heap, 2 Bulky, 3 Ghost, 4 Small],
            7..10 => [0 Small, 1 Large, 2 Heap],
            _ => [0 Small, 1 Marked],
        )
    };
}

type Parts = [(Kind, u32)];

impl<C: Kit> Run<C> {
    fn numbers(&mut self, kinds: &[Kind]) -> Vec<(Kind, u32)> {
        kinds.iter().map(|&kind| (kind, self.dice.number(kind))).collect()
    }

    pub fn spawn(&mut self) {
        with_bundle!(self.spawn_one);
    }

    fn spawn_one<B: Bundle<C>>(&mut self, kinds: &[Kind], make: fn(&Parts) -> B) {
        let parts = self.numbers(kinds);
        let expected = self.model.call(|model| model.spawn(&parts));
        same(self.context.try_spawn(make(&parts)), expected);
        self.recent = expected.unwrap_or(self.recent);
    }

    pub fn spawn_batch(&mut self) {
        with_bundle!(self.spawn_several);
    }

    fn spawn_several<B: Bundle<C>>(&mut self, kinds: &[Kind], make: fn(&Parts) -> B) {
        let refusable = kinds.contains(&Kind::Id) || kinds.contains(&Kind::Boss);
        let room = if refusable { 0 } else { self.population.saturating_sub(self.model.rows.len()).min(200) };
        let batch: Vec<_> = (0..self.dice.below(room + 6)).map(|_| self.numbers(kinds)).collect();
        let expected = self.model.call(|model| model.spawn_batch(&batch));
        same(self.context.try_spawn_batch(batch.iter().map(|parts| make(parts))), expected);
    }

    pub fn build(&mut self) {
        let (mut builder, mut parts) = (self.context.build(), Vec::<(Kind, u32)>::new());
        for _ in 0..self.dice.below(4) {
            let (kind, number) = self.dice.part();
            builder = (kind.calls().with)(builder, number);
            match parts.iter_mut().find(|part| part.0 == kind) {
                Some(earlier) => earlier.1 = number,
                None => parts.push((kind, number)),
            }
        }
        match self.dice.below(6) {
            0 => drop(builder),
            1 => std::mem::forget(builder),
            _ => same(builder.try_spawn(), self.model.call(|model| model.spawn(&parts))),
        }
    }

    pub fn edit(&mut self) {
        let (entity, edit) = (self.entity(), self.dice.edit());
        same(edit.apply(&mut self.context, entity), self.model.call(|model| model.apply(entity, edit)));
    }

    pub fn destroy(&mut self) {
        let entity = self.entity();
        same(self.context.try_destroy(entity), self.model.call(|model| model.destroy(entity)));
    }

    pub fn edit_by_index(&mut self) {
        let (entity, (kind, number)) = (self.entity(), self.dice.part());
        let Calls { index, boxed, .. } = kind.calls::<C>();
        let (actual, edit) = match self.dice.below(7) {
            0..2 => (self.context.try_add_by_index(entity, index, boxed(number)), Edit::Add(kind, number)),
            2..4 => (self.context.try_replace_by_index(entity, index, boxed(number)), Edit::Replace(kind, number)),
            4..6 => (self.context.try_remove_by_index(entity, index), Edit::Remove(kind)),
            _ => {
                return same(self.context.try_add_by_index(entity, index, Box::new("text")), Err(ErrorKind::WrongType));
            }
        };
        same(actual, self.model.call(|model| model.apply(entity, edit)));
    }

    pub fn take(&mut self) {
        let (entity, kind) = (self.entity(), self.dice.kind());
        let expected = self.model.call(|model| model.remove(entity, kind, Change::Taking));
        same((kind.calls().take)(&mut self.context, entity), expected);
    }

    pub fn swap(&mut self) {
        let (first, second, kind) = (self.entity(), self.entity(), self.dice.kind());
        let expected = self.model.call(|model| {
            let numbers = model.borrow_pair([first, second], kind)?;
            model.change(first, kind, Some(numbers[1]), Change::Taking);
            model.change(second, kind, Some(numbers[0]), Change::Taking);
            Ok(())
        });
        same((kind.calls().swap)(&mut self.context, first, second), expected);
        self.compare_entity(first);
    }

    pub fn remove_all(&mut self) {
        let entity = self.entity();
        same(self.context.try_remove_all(entity), self.model.call(|model| model.remove_all(entity)));
    }

    pub fn copy(&mut self) {
        let (source, target) = (self.entity(), self.entity());
        let copy = self.context.copy_of(source);
        let (copy, wanted) = match self.dice.below(3) {
            0 => (copy, !Kind::View.bit()),
            1 => (copy.except::<(Id, Boss)>(), !(Kind::View.bit() | Kind::Id.bit() | Kind::Boss.bit())),
            _ => (copy.only::<(Bulky, Team, View)>(), Kind::Bulky.bit() | Kind::Team.bit() | Kind::View.bit()),
        };
        let mut parts = self.model.parts(source);
        parts.iter_mut().for_each(|parts| parts.retain(|part| wanted & part.0.bit() != 0));
        match self.dice.below(3) {
            0 => same(copy.try_spawn(), self.model.call(|model| model.spawn(&parts?))),
            1 => same(copy.try_to(target), self.model.call(|model| model.copy_to(target, &parts?, false))),
            _ => same(copy.overwrite().try_to(target), self.model.call(|model| model.copy_to(target, &parts?, true))),
        }
    }

    pub fn edit_unique(&mut self) {
        let (number, holder) = (self.dice.number(Kind::Boss), self.model.boss());
        let (context, model) = (&mut self.context, &mut self.model);
        let parts = [(Kind::Boss, number)];
        match (self.dice.below(4), holder) {
            (0, _) => same(context.try_set_unique(Boss::of(number)), model.call(|model| model.spawn(&parts))),
            (1, None) => same(context.try_replace_unique(Boss::of(number)), model.call(|model| model.spawn(&parts))),
            (1, Some(holder)) => {
                let expected = model.call(|model| model.replace(holder, Kind::Boss, number));
                same(context.try_replace_unique(Boss::of(number)), expected.map(|()| holder));
            }
            (2, _) => {
                let edit = Edit::Modify(Kind::Boss, number);
                let expected = model.call(|model| model.apply(holder.ok_or(ErrorKind::Absent)?, edit));
                same(context.try_modify_unique(|boss: &mut Boss| boss.write(number)), expected);
            }
            (_, None) => same(context.try_remove_unique::<Boss>(), Err(ErrorKind::Absent)),
            (_, Some(holder)) => {
                let alone = model.parts(holder).iter().flatten().all(|part| matches!(part.0, Kind::Boss | Kind::View));
                let edit = if alone { Edit::Destroy } else { Edit::Remove(Kind::Boss) };
                same(context.try_remove_unique::<Boss>(), model.call(|model| model.apply(holder, edit)));
            }
        }
    }

    pub fn rename(&mut self) {
        let (entity, name) = (self.entity(), self.dice.pick(&["", "ash", "elm"]));
        let expected = self.model.rows.get_mut(&entity).map(|row| row.name = name).ok_or(ErrorKind::DeadEntity);
        same(self.context.try_rename(entity, name), expected);
    }

    pub fn retain_or_release(&mut self) {
        let new = (self.entity(), self.dice.pick(&["camera", "script"]));
        let (entity, owner) = self.model.retains.iter().copied().nth(self.dice.below(8)).unwrap_or(new);
        if self.dice.one_in(2) {
            same(self.context.try_retain(entity, owner), self.model.retain(entity, owner));
        } else {
            same(self.context.try_release(entity, owner), self.model.call(|model| model.release(entity, owner)));
        }
    }

    pub fn post(&mut self) {
        let (entity, edit) = (self.entity(), self.dice.queued_edit());
        edit.post(&self.context.inbox(), entity);
        self.model.inbox.push_back((entity, edit));
    }

    pub fn walk(&mut self) {
        let (group, selector) = self.group();
        let members = self.model.members(selector);
        let (model, dice, mut unvisited) = (&mut self.model, &mut self.dice, members.iter().copied());
        // The same edit of every member empties and fills whole blocks.
        let uniform = dice.one_in(2).then(|| dice.edit());
        self.context.walk(group, |context, entity| {
            assert_eq!(Some(entity), unvisited.find(|entity| model.rows.contains_key(entity)));
            let target = if dice.one_in(20) { dice.pick(&members) } else { entity };
            let edit = if dice.one_in(50) { dice.queued_edit() } else { uniform.unwrap_or_else(|| dice.edit()) };
            same(edit.apply(context, target), model.call(|model| model.apply(target, edit)));
        });
        assert_eq!(unvisited.find(|entity| model.rows.contains_key(entity)), None);
    }

    pub fn destroy_many(&mut self) {
        let (group, selector) = self.group();
        let (context, model, all) = (&mut self.context, &mut self.model, Selector::default());
        match self.dice.below(6) {
            0 => same(context.try_destroy_all(), model.call(|model| model.destroy_members(all))),
            1 => {
                model.next_creation_index = model.start_index;
                same(context.try_reset(), model.call(|model| model.destroy_members(all)));
            }
            _ => same(context.try_destroy_members(group), model.call(|model| model.destroy_members(selector))),
        }
    }

    pub fn manage_memory(&mut self) {
        match self.dice.below(3) {
            0 => self.context.shrink_to_fit(),
            1 => self.context.reserve::<(Small, Large, Heap, Marked)>(self.dice.below(300)),
            _ => self.context.force_portable(self.dice.one_in(2)),
        }
    }

    pub fn pack(&mut self) {
        let budget = self.dice.pick(&[None, Some(1), Some(10), Some(100)]);
        let pack = |context: &mut Context<C>| match budget {
            Some(moves) => ferritas::pack_some(context, moves),
            None => ferritas::pack(context),
        };
        let moves = pack(&mut self.context);
        assert!(budget.is_none_or(|budget| moves <= budget));
        assert_eq!(moves, self.model.pack(pack));
    }

    pub fn end_frame(&mut self) {
        same(self.context.try_apply_inbox(), self.model.apply_inbox());
        self.notify_listeners();
        same(self.context.try_run_cleanups(), self.model.run_cleanups());
    }
}
