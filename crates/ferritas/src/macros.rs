//! The declarative faces of the procedural macros. They pass on `$crate`, so the library may be renamed.

/// Declares a kind of context and its fixed list of components.
///
/// ```
/// # use ferritas::prelude::*;
/// # #[derive(Component)] pub struct Position;
/// # #[derive(Component)] pub struct Velocity;
/// # #[derive(Component)] struct Health;
/// # #[derive(Component)] struct Sprite(std::rc::Rc<str>);
/// component_set!(pub Physics: Position, Velocity);
///
/// context!(pub Game: Health, ..Physics);
/// context!(local Scene: Position, Sprite as "Image");
///
/// let names: Vec<_> = Game::components().iter().map(|info| info.name()).collect();
/// assert_eq!(names, ["Health", "Position", "Velocity"]);
/// ```
///
/// - `..Set` includes a [`component_set!`](crate::component_set).
/// - `Type as "Name"` gives a component another name in this context. Two with one name are a compile error.
/// - A context is `Send + Sync`, and its components must be. One declared `local` is not, and takes any.
/// - A context has at most 4,096 components.
#[macro_export]
macro_rules! context {
    ($($declaration:tt)*) => {
        $crate::__private::declare! { $crate context $($declaration)* }
    };
}

/// Declares a set of components that a [`context!`](crate::context) or another set can include as `..Name`.
///
/// It lets a module or a crate export its components as one.
#[macro_export]
macro_rules! component_set {
    ($($declaration:tt)*) => {
        $crate::__private::declare! { $crate set $($declaration)* }
    };
}
