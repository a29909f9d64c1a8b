//! Writing the order of each target's sources, where it is not that in which they were created.

use super::LINES;
use crate::save::document::Writer;
use crate::save::view::ContextView;
use crate::schema::{ComponentInfo, RawEntity};
use crate::util::prelude::*;

pub(super) fn write(context: ContextView<'_>, out: &mut Writer) {
    let relations = context.schema.declared().iter().filter(|info| info.is_relation());
    let mut relations: Vec<_> = relations.map(|info| (info, reordered_targets(context, info))).collect();
    relations.retain(|(_, targets)| !targets.is_empty());
    if relations.is_empty() {
        return;
    }
    out.key("order").object(LINES, |out| {
        for (info, targets) in relations {
            out.key(info.name()).object(LINES, |out| {
                for target in targets {
                    let sources: Vec<_> = context.graph(info).sources(target).map(RawEntity::typed::<()>).collect();
                    out.key(target.typed::<()>()).plain(sources);
                }
            });
        }
    });
}

fn reordered_targets(context: ContextView<'_>, relation: &ComponentInfo) -> Vec<RawEntity> {
    let (slots, graph) = (context.slots(), context.graph(relation));
    let targets = graph.targets().map(|slot| slots.entity(slot));
    targets.filter(|&target| !graph.sources(target).is_sorted_by_key(|source| slots.creation_index(source))).collect()
}
