//! Entities and components, and the text that names them.

use ferritas::{ComponentInfo, Context, Entity, Schema};

/// Reads `5v2`, or `Game#5v2` as `Debug` prints it.
pub fn handle<C: Schema>(text: &str) -> Result<Entity<C>, String> {
    let (home, handle) = text.split_once('#').unwrap_or(("", text));
    if !home.is_empty() && !home.eq_ignore_ascii_case(C::NAME) {
        return Err(format!("`{text}` is an entity of {home}, not of {}.", C::NAME));
    }
    handle.parse().map_err(|error| format!("{error}."))
}

/// The component with this name, or else with this name in another case.
pub fn component<C: Schema>(name: &str) -> Result<&'static ComponentInfo, String> {
    let exact = C::components().iter().find(|info| info.name() == name);
    let found = exact.or_else(|| C::components().iter().find(|info| info.name().eq_ignore_ascii_case(name)));
    found.ok_or_else(|| format!("{} has no component called `{name}`.", C::NAME))
}

pub fn from_bits<C>(bits: u64) -> Entity<C> {
    Entity::from_bits(bits).expect("the bits are those of a handle")
}

/// Also of a destroyed entity that is retained.
pub fn name_of<C: Schema>(context: &Context<C>, entity: Entity<C>) -> Option<&str> {
    context.name_of(entity).or_else(|| context.inspect().retained_name(entity))
}
