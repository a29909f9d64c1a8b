//! Members that a stage does not take.

use ferritas::prelude::*;
use ferritas::stage::{IntoMember, Query, Sender, Stage, named};
use ferritas::{Error, ErrorKind};

use crate::support::*;

fn reason<W>(outcome: Result<Stage<W>, Error>) -> String {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidMember);
    error.to_string().strip_prefix("cannot add `it` to the stage `stage`: ").unwrap().to_owned()
}

fn refusal<Params>(member: impl IntoMember<World, Params>) -> String {
    reason(eager().try_with(named("it", member)))
}

#[test]
fn a_member_that_takes_what_the_world_lacks_is_refused() {
    let expected = "the world has no field of type Health. Add one, or if that is a component, take a `Query`.";
    assert_eq!(refusal(|_: &mut Health| ()), expected);
    assert!(refusal(|_: Sender<u8>| ()).starts_with("the world has no field of type Messages<u8>."));
}

#[test]
fn a_member_whose_parameters_alias_is_refused() {
    assert_eq!(
        refusal(|_: &Wind, _: &mut Wind| ()),
        "it borrows `wind` mutably and again at the same time. Take it once."
    );
    let expected = "it writes Health while it reads all of `game`. Read through a second `Query`.";
    assert_eq!(refusal(|_: Query<Game, &mut Health>, _: &Context<Game>| ()), expected);
    assert_eq!(refusal(|_: &Context<Game>, _: Query<Game, Option<Tracked<Health>>>| ()), expected);
    assert!(refusal(|_: &mut Context<Game>| ()).starts_with("a member cannot borrow a context mutably."));
}

#[test]
fn one_component_of_two_contexts_does_not_alias() {
    assert!(eager().try_with(|_: Query<Game, &mut Position>, _: Query<Sky, &mut Position>| ()).is_ok());
}

#[test]
fn a_batch_needs_a_trigger_of_its_context_and_a_trigger_needs_a_batch() {
    assert_eq!(refusal(|_: Batch<Game>| ()), "it takes a `Batch`. Add it with `on`, which takes a trigger.");
    let (mut game, trigger) = (Context::<Game>::new(), || Matcher::all_of::<Health>().added());
    let expected = "it has a trigger, so it must take one `Batch<Game>`.";
    assert_eq!(reason(eager().try_on(&mut game, trigger(), named("it", || ()))), expected);
    assert_eq!(reason(eager().try_on(&mut game, trigger(), named("it", |_: Batch<Sky>| ()))), expected);
    assert_eq!(game.inspect().collectors().count(), 0);
}

#[test]
fn a_type_that_two_fields_have_is_refused_unless_one_is_a_context() {
    #[derive(Contexts)]
    struct Twins {
        #[contexts(skip)]
        spare: Context<Game>,
        game: Context<Game>,
        #[contexts(state)]
        frame: u32,
        #[contexts(state)]
        score: u32,
    }
    let expected = "the fields `frame` and `score` are both of type u32. Give each a type of its own.";
    assert_eq!(reason(Stage::<Twins>::new("stage").try_with(named("it", |_: &u32| ()))), expected);

    let mut twins = Twins { spare: Context::new(), game: populated(1).game, frame: 0, score: 0 };
    let shift = |mut bodies: Query<Game, &mut Position>| bodies.for_each(|position| position.0 += 1);
    Stage::new("stage").with(shift).execute(&mut twins);
    assert_eq!(positions(&twins.game), [1]);
}
