//! Lists of component types, and what is known about them at compile time.

use super::component::Component;
use super::info::ComponentInfo;
use super::kind::{Has, Schema};
use super::shape::ShapeKey;
use crate::util::bits::locate;
use crate::util::const_text::ConstText;

/// Calls `$each` for every tuple arity, with a type name and a value name for each element.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!(@ $each [] T0 v0 T1 v1 T2 v2 T3 v3 T4 v4 T5 v5 T6 v6 T7 v7 T8 v8 T9 v9 T10 v10 T11 v11);
    };
    (@ $each:ident [$($done:tt)*] $type:ident $value:ident $($rest:tt)*) => {
        $each!($($done)*);
        for_tuples!(@ $each [$($done)* $type $value] $($rest)*);
    };
    (@ $each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
}
pub(crate) use for_tuples;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Every value handed out counts as written.
    Write,
    /// Only the values that were marked count as written.
    Tracked,
}

/// The components that a type names, nested as its tuples are.
pub enum Terms {
    One(usize, Access),
    Many(&'static [Terms]),
}

impl Terms {
    pub(crate) const NONE: Self = Self::Many(&[]);

    pub(crate) const fn len(&self) -> usize {
        let Self::Many(mut parts) = *self else { return 1 };
        let mut len = 0;
        while let [part, rest @ ..] = parts {
            len += part.len();
            parts = rest;
        }
        len
    }

    pub(crate) const fn nth(&self, mut position: usize) -> (usize, Access) {
        let mut parts = match *self {
            Self::One(index, access) => return (index, access),
            Self::Many(parts) => parts,
        };
        while let [part, rest @ ..] = parts {
            if position < part.len() {
                return part.nth(position);
            }
            position -= part.len();
            parts = rest;
        }
        unreachable!()
    }

    /// A component that is named twice; if `writes_only`, one that is also written.
    const fn repeated(&self, writes_only: bool) -> Option<usize> {
        let mut second = 1;
        while second < self.len() {
            let mut first = 0;
            while first < second {
                let ((left, left_access), (right, right_access)) = (self.nth(first), self.nth(second));
                if left == right
                    && !(writes_only && matches!((left_access, right_access), (Access::Read, Access::Read)))
                {
                    return Some(left);
                }
                first += 1;
            }
            second += 1;
        }
        None
    }

    #[track_caller]
    pub(crate) const fn refuse_aliasing<C: Schema>(&self) {
        if let Some(index) = self.repeated(true) {
            let name = C::COMPONENTS[index].name();
            ConstText::refuse(&["`", name, "` is borrowed mutably and borrowed again at the same time. Name it once."]);
        }
    }

    /// For the terms of a query, followed by those that are read through its `Others`.
    #[track_caller]
    pub(crate) const fn refuse_reading_written<C: Schema>(&self) {
        if let Some(index) = self.repeated(true) {
            let fix = "` cannot be read through `others`, because the query writes it. Write the results to another component and apply them in a second query, or use `modify_many`.";
            ConstText::refuse(&["`", C::COMPONENTS[index].name(), fix]);
        }
    }

    #[track_caller]
    pub(crate) const fn refuse_repeats<C: Schema>(&self) {
        if let Some(index) = self.repeated(false) {
            let name = C::COMPONENTS[index].name();
            ConstText::refuse(&["the bundle has `", name, "` twice, but an entity can have it only once. Remove one."]);
        }
    }

    /// The sum of the components' shapes, and whether a write of any of them may be refused.
    pub(crate) const fn placement(&self, components: &[ComponentInfo]) -> (ShapeKey, bool) {
        let (mut shape, mut refusable, mut position) = (ShapeKey::EMPTY, false, 0);
        while position < self.len() {
            let info = &components[self.nth(position).0];
            shape = shape.with(ShapeKey::of(info));
            refusable |= info.is_unique() || info.key;
            position += 1;
        }
        (shape, refusable)
    }

    /// For the terms of a member's query, and those that are read through it.
    #[track_caller]
    pub(crate) const fn refuse_unnamed<C: Schema>(&self, read: &Self) {
        let mut wanted = 0;
        while wanted < read.len() {
            let (column, mut position) = (read.nth(wanted).0, 0);
            while position < self.len() && self.nth(position).0 != column {
                position += 1;
            }
            if position == self.len() {
                let fix = "` cannot be read through this query, which does not borrow it. Use a query that does.";
                ConstText::refuse(&["`", C::COMPONENTS[column].name(), fix]);
            }
            wanted += 1;
        }
    }

    /// Whether any of the components is borrowed with `access`.
    pub(crate) const fn has_access(&self, access: Access) -> bool {
        let mut position = 0;
        while position < self.len() && self.nth(position).1 as u8 != access as u8 {
            position += 1;
        }
        position < self.len()
    }

    /// The columns that are written, as bits modulo 64.
    pub(crate) const fn written_bits(&self) -> u64 {
        let (mut bits, mut position) = (0, 0);
        while position < self.len() {
            if let (column, Access::Write | Access::Tracked) = self.nth(position) {
                bits |= locate(column).1;
            }
            position += 1;
        }
        bits
    }

    pub(crate) fn each(&self, visit: &mut dyn FnMut(usize, Access)) {
        match *self {
            Self::One(index, access) => visit(index, access),
            Self::Many(parts) => parts.iter().for_each(|part| part.each(visit)),
        }
    }

    pub(crate) fn each_written(&self, visit: &mut dyn FnMut(usize, Access)) {
        self.each(&mut |index, access| {
            if access != Access::Read {
                visit(index, access);
            }
        });
    }
}

pub trait Listed<C> {
    const TERMS: Terms;

    fn each(visit: &mut impl FnMut(usize));
}

/// One component type of the context `C`, or a tuple of up to 12; tuples may nest.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component of the context `{C}`, nor a tuple of them",
    note = "name the types themselves, without `&`: `Position` or `(Position, Velocity)`"
)]
pub trait ComponentList<C>: Listed<C> {}

impl<C: Has<T>, T: Component> Listed<C> for T {
    const TERMS: Terms = Terms::One(C::INDEX, Access::Read);

    #[inline(always)]
    fn each(visit: &mut impl FnMut(usize)) {
        visit(C::INDEX);
    }
}

impl<C: Has<T>, T: Component> ComponentList<C> for T {}

macro_rules! list_tuple {
    ($($type:ident $value:ident)*) => {
        impl<C, $($type: Listed<C>),*> Listed<C> for ($($type,)*) {
            const TERMS: Terms = Terms::Many(&[$($type::TERMS),*]);

            #[inline(always)]
            fn each(_visit: &mut impl FnMut(usize)) {
                $($type::each(_visit);)*
            }
        }

        impl<C, $($type: ComponentList<C>),*> ComponentList<C> for ($($type,)*) {}
    };
}
for_tuples!(list_tuple);
