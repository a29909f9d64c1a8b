//! One component of each sort that the library treats differently, and contexts that have them all.

use ferritas::prelude::*;
use ferritas::{ComponentRef, Edits, EntityBuilder, Error, Inbox};

use crate::ledger::{Label, Token, Weightless, trip};

/// A component that stands for a number. Zero-sized ones stand for 0.
pub trait Part: Component + Clone + Send + Sync {
    const KIND: Kind;
    fn of(number: u32) -> Self;
    fn number(&self) -> u32;
    /// Writes in place, which keeps its tokens.
    fn write(&mut self, number: u32);
}

/// The number in every element, so that a torn move is noticed.
fn uniform(numbers: &[u32]) -> u32 {
    assert!(numbers.iter().all(|&number| number == numbers[0]), "a large value is torn: {numbers:?}");
    numbers[0]
}

macro_rules! parts {
    ($(
        $(#[$attribute:meta])* $name:ident $(($($field:tt)*))?:
        |$number:pat_param, $this:pat_param| $of:expr, $read:expr, $write:expr;
    )*) => {
        $(
            #[derive(Component, Clone, Debug)]
            #[component(no_accessors)]
            $(#[$attribute])*
            pub struct $name $(($($field)*))?;

            impl Part for $name {
                const KIND: Kind = Kind::$name;

                fn of($number: u32) -> Self {
                    $of
                }

                fn number(&self) -> u32 {
                    let $this = self;
                    $read
                }

                fn write(&mut self, $number: u32) {
                    let $this = self;
                    $write
                }
            }
        )*

        /// The parts, in the order that every context declares them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind { $($name),* }

        pub const KINDS: [Kind; [$(Kind::$name),*].len()] = [$(Kind::$name),*];

        /// A kind of context that has every part.
        pub trait Kit: Copy + Default + Eq + std::fmt::Debug $(+ Has<$name>)* {}
        impl<C: Copy + Default + Eq + std::fmt::Debug $(+ Has<$name>)*> Kit for C {}

        impl Kind {
            pub fn calls<C: Kit>(self) -> Calls<C> {
                match self { $(Self::$name => Calls::of::<$name>()),* }
            }
        }

        pub fn decode(value: ComponentRef<'_>) -> (Kind, u32) {
            None$(.or_else(|| Some((Kind::$name, value.downcast::<$name>()?.number()))))*.expect("only parts are used")
        }
    };
}

parts! {
    #[derive(Copy)]
    Small(u32): |number, this| Self(number), this.0, this.0 = number;
    /// Packed, and `Copy`.
    #[derive(Copy)]
    Large([u32; 20]): |number, this| Self([number; 20]), uniform(&this.0), this.0.fill(number);
    #[component(event)]
    Heap(Box<u32>, #[expect(dead_code)] Token): |number, this| Self(Box::new(number), Token::new()), *this.0, *this.0 = number;
    /// Packed, with a destructor.
    Bulky([u32; 17], #[expect(dead_code)] Token): |number, this| Self([number; 17], Token::new()), uniform(&this.0), this.0.fill(number);
    #[derive(Copy)]
    Marked: |_, _| Self, 0, ();
    /// Zero-sized, with a destructor.
    Ghost(Weightless): |_, _| Self(Weightless::new()), 0, ();
    Team(#[component(index)] Label): |number, this| Self(Label::new(number)), this.0.number, this.0.number = number;
    Id(#[component(primary_index)] Label): |number, this| Self(Label::new(number)), this.0.number, this.0.number = number;
    #[component(key)]
    Cell(u32): |number, this| Self(number), this.0, this.0 = number;
    #[component(unique)]
    Boss(u32, #[expect(dead_code)] Token): |number, this| Self(number, Token::new()), this.0, this.0 = number;
    #[component(cleanup = remove)]
    Hit(u32, #[expect(dead_code)] Token): |number, this| Self(number, Token::new()), this.0, this.0 = number;
    #[component(cleanup = destroy)]
    Doomed: |_, _| Self, 0, ();
    #[component(transient)]
    View(u32, #[expect(dead_code)] Token): |number, this| Self(number, Token::new()), this.0, this.0 = number;
}

impl Kind {
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }
}

context!(pub Narrow: Small, Large, Heap, Bulky, Marked, Ghost, Team, Id, Cell, Boss, Hit, Doomed, View);

#[derive(Component, Clone, Copy)]
#[component(no_accessors)]
pub struct Pad<const N: usize>;

macro_rules! wide_context {
    ($($first:tt)*) => {
        context!(pub Wide:
            Small, Large, Heap, $(Pad<$first>,)* Bulky, Marked, Ghost, Team, Id, Cell, Boss, Hit, Doomed, View
        );
    };
}

// The parts lie on both sides of the 64th component.
wide_context!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
    40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59
);

type Write<C> = fn(&mut Context<C>, Entity<C>, u32) -> Result<(), Error>;
type Swap<C> = fn(&mut Context<C>, Entity<C>, Entity<C>) -> Result<(), Error>;
type Listing<C> = Vec<(Entity<C>, u32)>;

/// A change of one entity, or beside it, that can be made at once or queued.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Add(Kind, u32),
    Replace(Kind, u32),
    Modify(Kind, u32),
    Remove(Kind),
    Mark(bool),
    Destroy,
    SpawnSmall(u32),
}

/// The typed calls for one part, so that a test can choose the part at run time.
pub struct Calls<C: Schema> {
    pub index: usize,
    pub boxed: fn(u32) -> Box<dyn std::any::Any>,
    pub get: fn(&Context<C>, Entity<C>) -> Option<u32>,
    pub list: fn(&Context<C>) -> Listing<C>,
    pub add: Write<C>,
    pub replace: Write<C>,
    pub modify: Write<C>,
    pub remove: fn(&mut Context<C>, Entity<C>) -> Result<(), Error>,
    pub take: fn(&mut Context<C>, Entity<C>) -> Result<u32, Error>,
    pub swap: Swap<C>,
    pub with: for<'a> fn(EntityBuilder<'a, C>, u32) -> EntityBuilder<'a, C>,
}

impl<C: Schema> Calls<C> {
    fn of<T: Part>() -> Self
    where
        C: Has<T>,
    {
        Self {
            index: C::INDEX,
            boxed: |number| Box::new(T::of(number)),
            get: |context, entity| context.get(entity).map(T::number),
            list: |context| {
                context.entities().filter_map(|entity| Some((entity, context.get::<T>(entity)?.number()))).collect()
            },
            add: |context, entity, number| context.try_add(entity, T::of(number)),
            replace: |context, entity, number| context.try_replace(entity, T::of(number)),
            modify: |context, entity, number| context.try_modify(entity, writer::<T>(number)),
            remove: |context, entity| context.try_remove::<T>(entity),
            take: |context, entity| context.try_take::<T>(entity).map(|value| value.number()),
            swap: Context::try_swap::<T>,
            with: |builder, number| builder.with(T::of(number)),
        }
    }
}

fn writer<T: Part>(number: u32) -> impl FnOnce(&mut T) + Send {
    move |value| {
        value.write(number);
        trip("modify closure");
    }
}

/// Queues an edit through the method that `Edits` and `Inbox` both have for it. Few parts can be queued, since
/// each costs time to compile.
macro_rules! queue_edit {
    ($edit:expr, $queue:expr, $entity:expr) => {
        match $edit {
            Edit::Add(Kind::Id, number) => $queue.add($entity, Id::of(number)),
            Edit::Replace(Kind::Heap, number) => $queue.replace($entity, Heap::of(number)),
            Edit::Modify(Kind::Small, number) => $queue.modify($entity, writer::<Small>(number)),
            Edit::Remove(Kind::Small) => $queue.remove::<Small>($entity),
            Edit::Mark(on) => $queue.set::<Marked>($entity, on),
            Edit::Destroy => $queue.destroy($entity),
            Edit::SpawnSmall(number) => $queue.spawn(Small::of(number)),
            edit => panic!("{edit:?} is not among the edits that are queued"),
        }
    };
}

impl Edit {
    pub fn apply<C: Kit>(self, context: &mut Context<C>, entity: Entity<C>) -> Result<(), Error> {
        match self {
            Self::Add(kind, number) => (kind.calls().add)(context, entity, number),
            Self::Replace(kind, number) => (kind.calls().replace)(context, entity, number),
            Self::Modify(kind, number) => (kind.calls().modify)(context, entity, number),
            Self::Remove(kind) => (kind.calls().remove)(context, entity),
            Self::Mark(on) => context.try_set::<Marked>(entity, on),
            Self::Destroy => context.try_destroy(entity),
            Self::SpawnSmall(number) => context.try_spawn(Small::of(number)).map(drop),
        }
    }

    pub fn queue<C: Kit>(self, edits: &mut Edits<C>, entity: Entity<C>) {
        queue_edit!(self, edits, entity);
    }

    pub fn post<C: Kit>(self, inbox: &Inbox<C>, entity: Entity<C>) {
        queue_edit!(self, inbox, entity);
    }
}
