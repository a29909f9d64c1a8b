//! Writing what decides the handles and creation indices to come.

use super::LINES;
use crate::save::document::{Style, Writer};
use crate::save::format::INDEX_SPAN;
use crate::save::{Error, ErrorKind, Options};
use crate::storage::Slots;
use crate::storage::slots::layout::ALLOCATOR;
use crate::util::bits::BLOCK;
use crate::util::prelude::*;

pub(super) fn write(slots: &Slots, context: &str, options: &Options, out: &mut Writer) -> Result<(), Error> {
    let (start, next) = slots.counters();
    if next.wrapping_sub(start) > INDEX_SPAN {
        let reason = format!("the next creation index of {context} is more than 2^63 after its first.");
        return Err(Error::new(ErrorKind::TooLarge, reason));
    }
    let count = (slots.blocks() * BLOCK) as u64;
    options.check_slots(count).map_err(|error| error.within(format_args!("context {context}")))?;
    out.key("start_index").plain(start);
    out.key("next_index").plain(next);
    out.key("generations").array(Style::Lines(32), |out| write_generations(slots, out));
    out.key("layout").object(LINES, |out| write_layout(slots, out));
    Ok(())
}

fn write_generations(slots: &Slots, out: &mut Writer) {
    let mut runs = slots.last_generations().peekable();
    while let Some((count, generation)) = runs.next() {
        match core::iter::from_fn(|| runs.next_if(|run| run.1 == generation)).fold(count, |count, run| count + run.0) {
            1 => out.plain(generation),
            count => out.plain((count, generation)),
        }
    }
}

fn write_layout(slots: &Slots, out: &mut Writer) {
    out.key("allocator").plain(ALLOCATOR);
    out.key("shapes").array(LINES, |out| {
        for shape in slots.layout() {
            out.object(Style::Inline, |out| {
                // Text, since tools that read JSON numbers as floats would round it.
                out.key("key").plain(format!("{:016x}", shape.key));
                shape.current.into_iter().for_each(|current| out.key("current").plain(current));
                out.key("others").plain(&shape.others);
            });
        }
    });
    let moved = slots.strays();
    if !moved.is_empty() {
        out.key("moved").array(Style::Lines(16), |out| moved.iter().for_each(|pair| out.plain(pair)));
    }
    if slots.pack_start() != 0 {
        out.key("pack_start").plain(slots.pack_start());
    }
}
