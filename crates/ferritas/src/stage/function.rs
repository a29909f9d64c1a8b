//! Functions and closures as members.
#![allow(unsafe_code)]

use core::marker::PhantomData;

use super::declaration::{Buffers, Declaration};
use super::param::{Argument, Arguments, Borrows, Param};
use crate::context::Fields;
use crate::schema::Error;
use crate::schema::terms::{Access, for_tuples};
use crate::util::const_text::{ConstText, equal};
use crate::util::prelude::*;
use crate::util::short_name;

/// Something that a [`Stage`](super::Stage) on `W` takes: a function or a closure of up to 12 [parameters](Param) that
/// returns nothing and is `Send`. `Params` are their types, and are inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a member of a stage on `{W}`",
    note = "a member is `Send`, returns nothing, and takes only `Query`, `Commands` and `Sender` from `ferritas::stage`, a `Batch`, and references to fields of the world",
    note = "annotate a closure's arguments; a member cannot use a `local` context"
)]
pub trait IntoMember<W, Params>: Convert<Params> {}

pub trait Convert<Params>: Sized {
    /// Stops the build if two queries alias. The error shows the user's line only if the function that the user calls
    /// reads it.
    const UNALIASED: ();

    fn name(&self) -> String;

    fn declare(self, declaration: &mut Declaration<'_>) -> Result<Box<dyn Function>, Error>;
}

/// The function of a member.
pub trait Function: Send {
    /// # Safety
    ///
    /// `buffers` are those that it declared. During the call, nothing uses the world in a way that aliases the usages
    /// that it declared. The marks of its tracked terms are covered.
    unsafe fn call(&mut self, world: &Fields<'_>, buffers: &mut Buffers);
}

struct WithParams<F, Params>(F, PhantomData<fn(Params)>);

#[track_caller]
const fn refuse_aliasing(mut parameters: &[Borrows]) {
    while let [first, rest @ ..] = parameters {
        let mut other = 0;
        while other < rest.len() {
            if equal(first.context, rest[other].context) {
                refuse_aliasing_pair(first, &rest[other]);
            }
            other += 1;
        }
        parameters = rest;
    }
}

#[track_caller]
const fn refuse_aliasing_pair(left: &Borrows, right: &Borrows) {
    let mut pair = 0;
    while pair < left.terms.len() * right.terms.len() {
        let (first, second) = (left.terms.nth(pair / right.terms.len()), right.terms.nth(pair % right.terms.len()));
        let name = left.components[first.0].name();
        if equal(name, right.components[second.0].name())
            && !matches!((first.1, second.1), (Access::Read, Access::Read))
        {
            let fix = "` is borrowed mutably by one query of this member, and again by another. Take it in one query, and reach other entities with `get_mut` or `component`.";
            ConstText::refuse(&["`", name, fix]);
        }
        pair += 1;
    }
}

macro_rules! member_function {
    ($($type:ident $value:ident)*) => {
        impl<W, F: Convert<($($type,)*)> + FnMut($($type),*), $($type: Param<W>),*> IntoMember<W, ($($type,)*)> for F {}

        // The first bound infers the parameters' types, and the second lets the items borrow for one call only.
        impl<F, $($type: Argument + 'static),*> Convert<($($type,)*)> for F
        where
            F: FnMut($($type),*) + for<'a> FnMut($($type::Item<'a>),*) + Send + 'static,
        {
            const UNALIASED: () = refuse_aliasing(&[$($type::BORROWS),*]);

            fn name(&self) -> String {
                short_name::<F>()
            }

            fn declare(self, _declaration: &mut Declaration<'_>) -> Result<Box<dyn Function>, Error> {
                $($type::declare(_declaration)?;)*
                Ok(Box::new(WithParams::<F, ($($type,)*)>(self, PhantomData)))
            }
        }

        impl<F: for<'a> FnMut($($type::Item<'a>),*) + Send, $($type: Argument),*> Function for WithParams<F, ($($type,)*)> {
            unsafe fn call(&mut self, world: &Fields<'_>, buffers: &mut Buffers) {
                let _arguments = &mut Arguments::new(world, buffers);
                // SAFETY: they are lent in the order declared, and `Declaration::add` has refused usages that alias
                // each other. The caller promises the rest.
                $(let $value = unsafe { $type::lend(_arguments) };)*
                self.0($($value),*);
            }
        }
    };
}
for_tuples!(member_function);

/// The same member under another name, which is also that of its collector unless its trigger has one.
pub fn named<W, Params>(
    name: impl Into<String>,
    member: impl IntoMember<W, Params>,
) -> impl IntoMember<W, Renamed<Params>> {
    Named(name.into(), member)
}

struct Named<M>(String, M);

pub struct Renamed<Params>(PhantomData<Params>);

impl<W, Params, M: IntoMember<W, Params>> IntoMember<W, Renamed<Params>> for Named<M> {}

impl<Params, M: Convert<Params>> Convert<Renamed<Params>> for Named<M> {
    const UNALIASED: () = M::UNALIASED;

    fn name(&self) -> String {
        self.0.clone()
    }

    fn declare(self, declaration: &mut Declaration<'_>) -> Result<Box<dyn Function>, Error> {
        self.1.declare(declaration)
    }
}
