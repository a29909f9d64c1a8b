//! A failed load changes nothing, and says where and why.

use ferritas::prelude::*;
use ferritas::save::ErrorKind::{self, *};
use ferritas::save::{Format, Options};

use crate::support::*;

/// Loads `bytes` into a world that differs from the sample in every part.
#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, kind: ErrorKind, phrases: &[&str]) {
    let (mut world, _wounds) = blank_sample();
    let viewed = world.game.spawn((Health(1), Badge(1), Sprite(1)));
    world.game.listen::<Health>().added(|world: &mut World, _, _| world.volume += 1);
    assert_refused(&mut world, bytes, kind, phrases);
    world.notify_listeners();
    assert_eq!((world.game.entity_with::<Badge>(&1), world.game.has::<Sprite>(viewed)), (Some(viewed), true));
    assert_eq!(world.volume, 0, "a listener heard of the failed load");
}

#[track_caller]
fn refused_edit(from: &str, to: &str, kind: ErrorKind, phrases: &[&str]) {
    let (world, _wounds) = sample();
    refused(edited(&json(&world), from, to), kind, phrases);
}

#[test]
fn a_save_that_is_cut_anywhere_is_truncated() {
    let (world, _wounds) = sample();
    for save in [json(&world).trim_end().into(), saved(&world, Format::Binary)] {
        (0..save.len()).for_each(|length| refused(&save[..length], Truncated, &[]));
    }
}

#[test]
fn a_binary_save_with_any_bit_flipped_or_a_byte_added_is_refused() {
    let (mut world, _wounds) = sample();
    let save = saved(&world, Format::Binary);
    for bit in 0..save.len() * 8 {
        let mut damaged = save.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(load(&mut world, damaged).is_err(), "bit {bit}");
    }
    refused([save.as_slice(), b"\n"].concat(), Malformed, &["damaged"]);
}

#[test]
fn other_files_are_not_saves() {
    for file in [b"\x89PNG\r\n\x1a\n".as_slice(), b"[1, 2]", b"hello", br#"{"name": "package"}"#] {
        refused(file, NotASave, &[]);
    }
}

#[test]
fn utf_16_without_a_byte_order_mark_is_refused_with_the_fix() {
    let text = json(&sample().0);
    refused(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), NotASave, &["as UTF-8"]);
}

#[test]
fn a_newer_version_is_refused_whatever_else_it_has() {
    refused(r#"{"worlds": [], "ferritas": 3}"#, NewerVersion, &["version 3", "up to 2"]);
    refused(b"\x89ferritas\x03\0\0\0", NewerVersion, &["version 3"]);
    refused(r#"{"ferritas": 0}"#, Malformed, &["no version 0"]);
}

#[test]
fn a_save_of_other_contexts_or_state_fields_is_refused() {
    for format in FORMATS {
        let save = saved(&Context::<Input>::new(), format);
        assert_refused(&mut Context::<Game>::new(), save, WrongContexts, &["has the context `Input`", "`Game`"]);
    }
    refused_edit(r#""seed""#, r#""luck""#, WrongContexts, &["line 5, column 5", "state field `luck`"]);
    refused(r#"{"ferritas": 2, "contexts": {}}"#, WrongContexts, &["none of the contexts"]);
}

#[test]
fn an_unknown_component_is_refused_with_its_entity_and_the_cure() {
    refused_edit(
        "Badge",
        "Medal",
        UnknownComponent,
        &["line 10,", "Game entity 0v1, Medal", "skip_unknown_components"],
    );
    refused_edit("Badge", "Sprite", UnknownComponent, &["transient"]);
}

#[test]
fn a_value_of_the_wrong_type_is_refused_with_its_line_column_entity_and_component() {
    let save =
        game_with("\"entities\": [\n{\"id\": \"3v1\", \"components\": {\"Position\": {\"x\": 1,\n \"y\": true}}}]");
    let error = load(&mut Context::<Game>::new(), save).unwrap_err();
    let expected =
        "cannot load: line 3, column 10, Game entity 3v1, Position: invalid type: boolean `true`, expected f32";
    assert_eq!(
        (error.to_string().as_str(), error.kind(), error.component()),
        (expected, InvalidValue, Some("Position"))
    );

    refused_edit("12345678901234567890", "-1", InvalidValue, &["state field `seed`"]);
    refused_edit(r#""Stunned": {}"#, r#""Stunned": false"#, InvalidValue, &["Stunned", "remove its key"]);
    refused_edit(r#""Follow":"0v1""#, r#""Follow":"0v0""#, InvalidValue, &["Input entity 0v1, Order", "not an entity"]);
    refused_edit(r#""previous": 10"#, r#""previous": """#, InvalidValue, &["`wounds`, kept for entity 0v1, Health"]);
}

#[test]
fn two_entities_with_one_primary_key_or_one_unique_are_refused() {
    let orc = r#""Health": 1,"#;
    refused_edit(orc, r#""Badge": 7,"#, DuplicateKey, &["0v1 and 64v1", "Badge"]);
    refused_edit(orc, r#""Boss": 1,"#, DuplicateUnique, &["Game entity 128v1, Boss", "slot 64"]);
}

#[test]
fn two_entities_with_one_slot_or_one_creation_index_are_refused() {
    refused_edit(
        r#""id": "66v1""#,
        r#""id": "64v2""#,
        Malformed,
        &["entity 64v2", "64v1 has that slot", "Leave out `id`"],
    );
    refused_edit(r#""index": 3"#, r#""index": 1"#, Malformed, &["entity 66v1", "has the index 1", "Leave out `index`"]);
}

#[test]
fn a_handle_or_an_index_that_would_be_issued_again_is_refused() {
    let check =
        |members: &str, phrase| assert_refused(&mut Context::<Game>::new(), game_with(members), Malformed, &[phrase]);
    check(r#""entities": [{"id": "0v2"}], "generations": [5]"#, "has got to 0v5");
    check(r#""entities": [], "generations": [2147483648]"#, "below 2^31");
    check(r#""entities": [{"index": 4}], "start_index": 5"#, "after `start_index`");
    check(r#""entities": [], "next_index": 18446744073709551615"#, "after `start_index`");
}

#[test]
fn a_key_that_is_there_twice_is_refused_wherever_it_is() {
    refused_edit(
        r#""Health": 9,"#,
        r#""Health": 9, "Health": 1,"#,
        Malformed,
        &["line 10,", "`Health` is there twice"],
    );
    refused_edit(r#""0v1":1,"#, r#""0v1":1,"\u0030v1":2,"#, Malformed, &["`0v1` is there twice"]);
    refused(framed(2, b"\x82\xa5state\x80\xa5state\x80"), Malformed, &["byte 29", "`state` is there twice"]);
}

#[test]
fn a_slip_of_the_keyboard_is_refused_with_its_line() {
    refused_edit(r#""name": "Zo"#, r#""nmae": "Zo"#, Malformed, &["line 10,", "unknown key `nmae`"]);
    refused_edit(r#""index": 1,"#, r#""index": 1"#, Malformed, &["line 11,", "expected `,`"]);
    refused_edit(r#""id": "64v1""#, r#""id": "64""#, Malformed, &["line 11,", "not an entity handle"]);
    refused_edit("0.1", "NaN", Malformed, &["line 10,", "no NaN"]);
    refused_edit("-2.5", "-Infinity", Malformed, &["line 10,", "no NaN or infinity"]);
    refused_edit(r#""seed""#, "// lucky\n\"seed\"", Malformed, &["line 5,", "no comments"]);
    refused("// mine\n{}", NotASave, &[r#"not with "// mine""#]);
    refused(json(&World::default()) + "}", Malformed, &["trailing characters"]);
    refused(b"{\n\"ferritas\": \"Zo\xeb\"}", Malformed, &["line 2, column 16", "UTF-8"]);
}

#[test]
fn pending_reactions_without_a_collector_are_refused_unless_the_caller_drops_them() {
    let (mut world, wounds) = sample();
    for save in FORMATS.map(|format| saved(&world, format)) {
        let mut bare = World::default();
        assert_refused(&mut bare, &save, UnknownCollector, &["Game collector `wounds`", "Build the systems first"]);
        Options::new().skip_unknown_collectors(true).read(&mut bare, save.as_slice()).unwrap();
        assert_eq!(bare.checksum(), world.checksum());
    }
    wounds.clear(&mut world.game);
    assert_eq!(loaded::<World>(json(&world)).checksum(), world.checksum());
}

#[test]
fn a_pending_entity_that_is_listed_twice_or_never_existed_is_refused() {
    refused_edit(r#"["0v1","#, r#"["0v1","0v1","#, Malformed, &["`wounds`", "0v1 is pending twice"]);
    refused_edit(r#"["0v1","#, r#"["0v2","#, Malformed, &["never been an entity 0v2"]);
}

#[test]
fn a_small_file_cannot_claim_much_memory_or_stack() {
    let huge = b"\xff\xff\xff\xff";
    let in_game = |entities: &[u8]| framed(1, &[b"\x81\xa8contexts\x81\xa4Game\x81\xa8entities", entities].concat());
    let files = [
        (game_with(r#""entities": [{"id": "2000000000v1"}]"#).into_bytes(), Malformed),
        (game_with(r#""entities": [], "collectors": [{"name": "", "pending": ["2000000000v1"]}]"#).into(), Malformed),
        (game_with(&format!(r#""entities": {}"#, "[".repeat(20_000))).into(), TooLarge),
        (game_with(r#""entities": [], "generations": [[2000000000, 1]]"#).into(), TooLarge),
        (game_with(&format!(r#""entities": [], "unsettled": ["{}"]"#, "x".repeat(1001))).into(), TooLarge),
        (in_game(b"\x91\x93\xce\x77\x35\x94\x00\x00\x80"), Malformed),
        (in_game(&[0x91; 20_000]), Malformed),
        ([b"\x89ferritas\x01\0\0\0".as_slice(), huge, huge].concat(), Truncated),
    ];
    // An array, a map, a text and bytes, each said to be of the greatest length.
    let lengths = [0xdd, 0xdf, 0xdb, 0xc6].map(|marker| (in_game(&[&[marker], huge.as_slice()].concat()), Malformed));
    for (file, kind) in files.into_iter().chain(lengths) {
        let mut game = Context::<Game>::new();
        let memory = allocation_counter::measure(|| assert_error(&load(&mut game, &file).unwrap_err(), kind, &[]));
        assert!(memory.bytes_max < 100_000, "{memory:?}");
    }
}

#[test]
fn an_error_quotes_little_of_a_long_text_and_no_control_characters() {
    let save = game_with(&format!(r#""entities": [], "\u001b[2J{}": 1"#, "x".repeat(10_000)));
    let text = load(&mut Context::<Game>::new(), save).unwrap_err().to_string();
    assert!(text.len() < 600 && !text.contains('\x1b') && text.contains("`layout`"), "{text}");
}

#[test]
fn a_binary_save_in_which_one_value_became_another_is_refused_by_its_hash() {
    let mut file = saved(&sample().0, Format::Binary);
    let gold = file.windows(4).position(|bytes| bytes == b"gold").unwrap();
    file[gold] = b'm';
    let (mut world, _wounds) = blank_sample();
    assert_refused(&mut world, file, ErrorKind::Malformed, &["does not match its hash"]);
}

#[test]
fn a_column_counts_characters_rather_than_bytes() {
    assert_refused(&mut World::default(), r#"{"Zoë": 1, ?}"#, ErrorKind::Malformed, &["line 1, column 12"]);
}

#[test]
fn a_list_in_place_of_an_object_and_the_reverse_are_refused() {
    refused(r#"{"ferritas": 1, "contexts": []}"#, Malformed, &["expected an object"]);
    let mut game = Context::<Game>::new();
    for entities in ["{}", "7"] {
        assert_refused(&mut game, game_with(&format!(r#""entities": {entities}"#)), Malformed, &["expected an array"]);
    }
}

#[test]
fn a_binary_value_that_nests_too_deep_is_refused() {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Free(serde_json::Value);
    context!(Game: Free);
    let start = b"\x81\xa8contexts\x81\xa4Game\x83\xaacomponents\x91\xa4Free\xabgenerations\x91\x01\xa8entities\x91\x93\0\0\x81\0";
    for level in [b"\x81\xa0".as_slice(), b"\x91"] {
        let file = framed(1, &[start.as_slice(), &level.repeat(20_000), b"\0"].concat());
        let error = load(&mut Context::<Game>::new(), file).unwrap_err();
        assert!(error.to_string().contains("more than 100 levels"), "{error}");
    }
}

#[test]
fn a_binary_save_that_is_longer_than_its_header_says_is_damaged() {
    refused([saved(&sample().0, Format::Binary), vec![0]].concat(), Malformed, &["and its header says"]);
}
