//! The context of every trace, and its components as text.

use std::any::Any;

use ferritas::prelude::*;
use ferritas::{ComponentInfo, ComponentRef};

#[derive(Component)]
pub struct A(i32);
#[derive(Component)]
pub struct B(i32);
#[derive(Component)]
pub struct F;
#[derive(Component)]
pub struct C(i32);
#[derive(Component, Clone)]
pub struct K(#[component(index)] i32);
#[derive(Component)]
pub struct G;
#[derive(Component, Clone)]
pub struct P(#[component(primary_index)] i32);

context!(pub Trace: A, B, F, C, K, G, P);

pub fn component(name: &str) -> Result<&'static ComponentInfo, String> {
    let known = Trace::components().iter().find(|info| info.name() == name);
    known.ok_or_else(|| format!("`{name}` is not a component; expected one of A B F C K G P"))
}

macro_rules! valued {
    ($($name:ident)*) => {
        /// The number in a component that is not a flag.
        pub fn number(value: ComponentRef<'_>) -> Option<i32> {
            None$(.or_else(|| value.downcast::<$name>().map(|value| value.0)))*
        }

        /// A value of the component; a flag ignores `number`.
        pub fn make(info: &ComponentInfo, number: i32) -> Box<dyn Any> {
            match info.name() {
                $(stringify!($name) => Box::new($name(number)),)*
                _ => info.flag_value().expect("the other components are flags"),
            }
        }
    };
}
valued!(A B C K P);

/// Reads `A=5`, or the bare name of a flag.
pub fn parse(text: &str) -> Result<(&'static ComponentInfo, i32), String> {
    let (name, number) = text.split_once('=').map_or((text, None), |(name, number)| (name, Some(number)));
    let info = component(name)?;
    match (info.is_flag(), number) {
        (true, None) => Ok((info, 0)),
        (true, Some(_)) => Err(format!("{name} is a flag, and has no value")),
        (false, number) => match number.map(str::parse) {
            Some(Ok(number)) => Ok((info, number)),
            _ => Err(format!("expected `{name}=` and a 32-bit integer, found `{text}`")),
        },
    }
}

pub fn show(value: ComponentRef<'_>) -> String {
    let name = value.info().name();
    number(value).map_or(name.to_owned(), |number| format!("{name}={number}"))
}

pub fn set_flag(
    context: &mut Context<Trace>,
    entity: Entity<Trace>,
    name: &str,
    on: bool,
) -> Result<Result<(), ferritas::Error>, String> {
    match name {
        "F" => Ok(context.try_set::<F>(entity, on)),
        "G" => Ok(context.try_set::<G>(entity, on)),
        _ => Err(format!("`{name}` is not a flag; expected F or G")),
    }
}
