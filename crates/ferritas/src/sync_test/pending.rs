//! What waits in collectors and inboxes. It is state, but no part of the checksum.
//!
//! A system that makes the same writes in another order differs only here, and its reactive systems act on that in
//! the next frame, where both runs start alike.

use crate::context::{Context, Contexts, Core, Includes, TickEdit, TickEdits, Visitor};
use crate::schema::{RawEntity, Schema};
use crate::util::platform::lock;
use crate::util::prelude::*;

/// For each context.
pub(super) struct Pending(Vec<Waiting>);

struct Waiting {
    context: &'static str,
    /// Each simulated collector's name, and what it has pending.
    collectors: Vec<(String, Vec<RawEntity>)>,
    inbox: TickEdits,
}

impl Pending {
    pub(super) fn of<W: Contexts>(world: &W) -> Self {
        let mut gather = Gather { world, contexts: Vec::new() };
        W::visit(&mut gather);
        Self(gather.contexts)
    }

    /// The first difference, in words.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        self.0.iter().zip(&other.0).find_map(|(left, right)| {
            let in_collectors = left.collectors.iter().zip(&right.collectors).find_map(|((name, left), (_, right))| {
                let difference = first_difference([left, right], RawEntity::eq, RawEntity::to_string)?;
                Some(format!("collector `{name}`, pending entity {difference}"))
            });
            let in_inbox = || first_difference([&left.inbox.edits, &right.inbox.edits], is_same_edit, describe_edit);
            let difference = in_collectors.or_else(|| Some(format!("inbox, edit {}", in_inbox()?)))?;
            Some(format!("{} {difference}", left.context))
        })
    }
}

fn first_difference<T>(lists: [&Vec<T>; 2], is_same: fn(&T, &T) -> bool, show: fn(&T) -> String) -> Option<String> {
    let same = lists[0].iter().zip(lists[1]).take_while(|(left, right)| is_same(left, right)).count();
    let [left, right] = lists.map(|list| list.get(same).map_or("none".to_owned(), show));
    lists.iter().any(|list| list.len() > same).then(|| format!("number {}: {left} != {right}", same + 1))
}

fn is_same_edit(left: &TickEdit, right: &TickEdit) -> bool {
    fn hashes(edit: &TickEdit) -> impl Iterator<Item = (usize, Option<u64>)> {
        edit.values().map(|value| (value.info().index(), value.as_value().and_then(|value| value.hash().ok())))
    }
    left.action == right.action && hashes(left).eq(hashes(right))
}

fn describe_edit(edit: &TickEdit) -> String {
    let entity = edit.action.entity().map(|entity| format!(" {entity}")).unwrap_or_default();
    format!("{}{entity} {:?}", edit.action.verb(), edit.values().collect::<Vec<_>>())
}

struct Gather<'a, W> {
    world: &'a W,
    contexts: Vec<Waiting>,
}

impl<W> Visitor<W> for Gather<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        self.contexts.push(Waiting::of(self.world.part().core()));
    }
}

impl Waiting {
    fn of(core: &Core) -> Self {
        let (all, mut inbox) = (core.collectors(), TickEdits::default());
        let collectors =
            all.simulated().into_iter().map(|(id, entry)| (lock(&entry.name).clone(), all.pending(id).to_vec()));
        core.copy_tick_edits(&mut inbox);
        Self { context: core.schema().name, collectors: collectors.collect(), inbox }
    }
}
