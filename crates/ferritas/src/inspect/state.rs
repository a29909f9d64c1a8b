//! State fields, for tools that do not know their types.

use core::any::Any;
use core::fmt;

use crate::context::{Context, Contexts, Includes, StateField, Visitor};
use crate::schema::{Schema, SerdeOps, Value};
use crate::util::prelude::*;

/// A borrowed field marked `#[contexts(state)]`. It is `Serialize` as far as its type is.
#[derive(Clone, Copy)]
pub struct StateRef<'a> {
    name: &'static str,
    serde: Option<SerdeOps>,
    is_messages: bool,
    value: &'a dyn Any,
}

/// The state fields of `world`, in declared order.
pub fn state_fields<W: Contexts>(world: &W) -> Vec<StateRef<'_>> {
    struct List<'a, W>(&'a W, Vec<StateRef<'a>>);

    impl<W> Visitor<W> for List<'_, W> {
        fn context<C: Schema>(&mut self, _: &'static str)
        where
            W: Includes<Context<C>>,
        {
        }

        fn state<T: 'static>(&mut self, field: StateField<W, T>) {
            let StateField { name, serde, end_tick, get, .. } = field;
            self.1.push(StateRef { name, serde, is_messages: end_tick.is_some(), value: get(self.0) });
        }
    }

    let mut list = List(world, Vec::new());
    W::visit(&mut list);
    list.1
}

/// Assigns `value` to the state field called `name`.
///
/// # Errors
///
/// Gives the value back if no state field has that name and its type.
pub fn replace_state_field<W: Contexts>(world: &mut W, name: &str, value: Box<dyn Any>) -> Result<(), Box<dyn Any>> {
    struct Replace<'a, W>(&'a mut W, &'a str, Option<Box<dyn Any>>);

    impl<W> Visitor<W> for Replace<'_, W> {
        fn context<C: Schema>(&mut self, _: &'static str)
        where
            W: Includes<Context<C>>,
        {
        }

        fn state<T: 'static>(&mut self, field: StateField<W, T>) {
            match self.2.take_if(|_| field.name == self.1).map(|value| value.downcast()) {
                Some(Ok(value)) => *(field.get_mut)(self.0) = *value,
                Some(Err(value)) => self.2 = Some(value),
                None => {}
            }
        }
    }

    let mut replace = Replace(world, name, Some(value));
    W::visit(&mut replace);
    replace.2.map_or(Ok(()), Err)
}

impl StateRef<'_> {
    /// The name of the field.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether its type is `Serialize` and `Deserialize`.
    pub fn is_serializable(self) -> bool {
        self.serde.is_some()
    }

    /// Whether it is a [`Messages`](crate::Messages).
    pub fn is_messages(self) -> bool {
        self.is_messages
    }

    /// Looks at `value` as if the field held it. Returns `None` if it is of another type.
    pub fn view(self, value: &dyn Any) -> Option<StateRef<'_>> {
        let Self { name, serde, is_messages, .. } = self;
        (value.type_id() == self.value.type_id()).then_some(StateRef { name, serde, is_messages, value })
    }

    /// Reads a value of the field's type, for [`replace_state_field`].
    ///
    /// # Errors
    ///
    /// Fails if the data does not fit the type, or the type is not [serializable](Self::is_serializable).
    pub fn deserialize<'de, D: serde::Deserializer<'de>>(self, deserializer: D) -> Result<Box<dyn Any>, D::Error> {
        use serde::de::Error;
        let serde = self.serde.ok_or_else(|| D::Error::custom(LACKS_SERDE))?;
        serde.read(deserializer, None)
    }
}

const LACKS_SERDE: &str = "the state field is not serializable. Derive `Serialize` and `Deserialize` for its type.";

impl serde::Serialize for StateRef<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let serde = self.serde.ok_or_else(|| serde::ser::Error::custom(LACKS_SERDE))?;
        Value { ops: serde, any: self.value }.serialize(serializer)
    }
}

impl fmt::Debug for StateRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateRef").field("name", &self.name).finish_non_exhaustive()
    }
}
