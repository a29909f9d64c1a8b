//! What a diff says.

use ferritas::prelude::*;

use crate::support::*;

#[test]
fn equal_states_have_no_difference() {
    assert_eq!(sample().0.diff(&sample().0).to_string(), "no difference");
}

#[test]
fn a_diff_names_entities_components_and_fields_in_order() {
    let (left, mut right) = (sample().0, sample().0);
    right.seed = 1;
    right.game.replace(entity("0v1"), Health(8));
    right.game.set::<Stunned>(entity("0v1"), true);
    right.game.rename(entity("0v1"), "");
    right.game.destroy(entity("66v1"));
    right.input.create();
    let diff = left.diff(&right);
    let expected = [
        r#"Game entity 0v1: name "Zoë" != """#,
        "Game entity 0v1, Health: Health(9) != Health(8)",
        "Game entity 0v1, Stunned: absent != present",
        "Game entity 66v1: 66v1 is alive != 66v1 is destroyed",
        "Input entity 64v1: never created != 64v1 is alive",
        "Input: next creation index 1 != 2",
        "seed: 12345678901234567890 != 1",
    ];
    assert_eq!(diff.to_string(), expected.join("\n"));
    let health = &diff.differences()[1];
    assert_eq!((health.part(), health.entity(), health.component()), ("Game", Some(entity("0v1")), Some("Health")));
    assert_eq!(health.entity::<Input>(), None);
}

#[test]
fn a_diff_names_entities_that_differ_only_in_their_creation_index() {
    let [mut left, mut right] = [(); 2].map(|()| Context::<Game>::new());
    for (game, order) in [(&mut left, [0, 1]), (&mut right, [1, 0])] {
        game.spawn(Health(0));
        game.spawn(Team(0));
        order.into_iter().for_each(|kind| _ = if kind == 0 { game.spawn(Health(0)) } else { game.spawn(Team(0)) });
    }
    assert_eq!(left.diff(&right).differences()[0].to_string(), "Game entity 1v1: creation index 2 != 3");
    assert_ne!(left.checksum(), right.checksum());
}

#[test]
fn a_diff_stops_after_32_differences_and_says_so() {
    let with = |count: i32, health: i32| {
        let mut game = Context::<Game>::new();
        game.spawn_batch((0..count).map(|_| Health(health)));
        game
    };
    let [all, cut] = [32, 33].map(|count| with(count, 1).diff(&with(count, 2)));
    assert_eq!((all.differences().len(), cut.differences().len()), (32, 32));
    assert_eq!([all, cut].map(|diff| diff.to_string().ends_with("and more")), [false, true]);
}

#[test]
fn a_diff_names_the_latest_entity_of_a_slot_that_is_free_on_both_sides() {
    let [once, twice] = [1, 2].map(|uses| {
        let mut game = Context::<Game>::new();
        for _ in 0..uses {
            let entity = game.create();
            game.destroy(entity);
        }
        game
    });
    for diff in [once.diff(&twice), twice.diff(&once)] {
        assert_eq!(diff.differences()[0].entity(), Some(entity("0v2")));
    }
}

#[test]
fn a_diff_reaches_the_last_slot_and_shows_a_component_without_debug_as_json() {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Secret(u8);
    context!(Vault: Secret);
    let [left, right] = [1, 2].map(|last| {
        let mut vault = Context::<Vault>::new();
        vault.spawn_batch((0..191).map(|_| Secret(0)).chain([Secret(last)]));
        vault
    });
    assert_eq!(left.diff(&right).to_string(), "Vault entity 191v1, Secret: 1 != 2");
}
