//! The two hidden columns of a relation, which make the sources of each target a doubly linked list.
//!
//! Since the lists are column values that name entities by number, whatever copies, rewinds, hashes or moves columns
//! does the same for them. The same links in the same order are the same values, however they came about.

use super::component::Component;
use super::info::{ComponentInfo, Role};
use super::probe::{Abilities, Lacking, Probe};
use crate::util::const_text::{ConstText, equal};
use crate::util::prelude::*;

/// Stands for no entity at the end of a list.
pub(crate) const END: u32 = u32::MAX;

/// On a source: one of its live targets, and its neighbours among that target's sources.
#[derive(crate::Component, Clone, Copy, PartialEq, Eq)]
#[component(no_accessors)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Link {
    pub(crate) target: u32,
    pub(crate) previous: u32,
    pub(crate) next: u32,
}

/// On a source that may have several targets: its links, by target. Never empty.
#[derive(crate::Component, Clone)]
#[component(no_accessors)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Links(pub(crate) Vec<Link>);

/// On a target that has sources.
#[derive(crate::Component, Clone, Copy)]
#[component(no_accessors)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SourceList {
    pub(crate) first: u32,
    pub(crate) last: u32,
    pub(crate) len: u32,
}

impl SourceList {
    pub(crate) const EMPTY: Self = Self { first: END, last: END, len: 0 };
}

/// The value of a hidden column. A column whose role is `ROLE` holds this type.
pub(crate) trait Hidden: Component {
    const ROLE: Role;
    const INFO: ComponentInfo;
}

macro_rules! hidden {
    ($($type:ident),*) => {$(
        impl Hidden for $type {
            const ROLE: Role = Role::$type;
            const INFO: ComponentInfo = ComponentInfo::of::<Self>("", 0, Abilities {
                clone: Probe::<$type>::CLONE,
                copy: Probe::<$type>::COPY,
                thread_safe: Probe::<$type>::THREAD_SAFE,
                debug: Probe::<$type>::DEBUG,
                serde: Probe::<$type>::SERDE,
            })
            .with_role(Self::ROLE);
        }
    )*};
}
hidden!(Link, Links, SourceList);

/// The number of columns of a context with these components.
#[doc(hidden)]
pub const fn column_count(mut declared: &[ComponentInfo]) -> usize {
    let mut count = declared.len();
    while let [info, rest @ ..] = declared {
        count += if info.is_relation() { 2 } else { 0 };
        declared = rest;
    }
    count
}

/// The components of `context`, and after them the hidden columns of those that are relations.
#[doc(hidden)]
#[track_caller]
pub const fn with_hidden_columns<const N: usize>(context: &str, declared: &[ComponentInfo]) -> [ComponentInfo; N] {
    let (mut columns, mut index, mut links) = ([Link::INFO; N], 0, declared.len());
    while index < declared.len() {
        let (info, name) = (&declared[index], declared[index].name());
        columns[index] = info.placed(name, index, links);
        if let Some(relation) = info.relation {
            if !equal(relation.context, context) {
                refuse_foreign_targets(name, relation.context, context);
            }
            columns[links] = if relation.many { Links::INFO } else { Link::INFO }.placed(name, links, links);
            columns[links + 1] = SourceList::INFO.placed(name, links + 1, links);
            links += 2;
        }
        index += 1;
    }
    columns
}

#[track_caller]
const fn refuse_foreign_targets(relation: &str, of_targets: &str, context: &str) {
    ConstText::refuse(&[
        "the relation `",
        relation,
        "` points to entities of `",
        of_targets,
        "`, so it cannot be a component of `",
        context,
        "`. To point into another context, hold the handle in a plain component with an `index`.",
    ]);
}
