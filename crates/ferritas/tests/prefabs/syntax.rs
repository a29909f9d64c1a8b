//! JSON5, as people type it and editors save it.

use std::collections::BTreeMap;

use ferritas::prefab::ErrorKind;

use crate::support::*;

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form; 5] = [
        &|text| format!("\u{feff}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
    ];
    let misspelt = UNITS.replace("Speed", "Sped");
    for form in forms {
        let mut prefabs = empty();
        prefabs.load_bytes("test.json5", form(UNITS)).unwrap();
        assert_eq!(prefabs.checksum(), loaded(UNITS).checksum());
        let error = prefabs.load_bytes("test.json5", form(&misspelt)).unwrap_err();
        assert_eq!(error.to_string(), refusal(&misspelt).to_string());
    }
}

#[test]
fn a_file_in_a_legacy_encoding_is_refused_with_its_line() {
    let error = empty().load_bytes("old.json5", b"{\n it: { Label: \"f\xfcr\" } }").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Syntax);
    assert!(error.to_string().contains("line 2") && error.to_string().contains("UTF-8"), "{error}");
}

#[test]
fn numbers_may_be_spelt_in_every_way_of_json5() {
    for (text, number) in
        [("+1", 1.0), ("-.5", -0.5), ("5.", 5.0), ("1e3", 1e3), ("-0xFf", -255.0), ("-Infinity", f32::NEG_INFINITY)]
    {
        assert_eq!(spawned::<Speed>(&format!("{{ it: {{ Speed: {text} }} }}")), Speed(number));
    }
    assert!(spawned::<Speed>("{ it: { Speed: NaN } }").0.is_nan());
}

#[test]
fn strings_take_both_quotes_and_every_escape() {
    let label = spawned::<Label>("{ 'it': { \"Label\": 'a\"\\'\\x41\\u00e9\\ud83d\\ude00\\t\\0\\/\\\r\n// @b' } }");
    assert_eq!(label.0, "a\"'Aé😀\t\0/// @b");
}

#[test]
fn values_are_spelt_as_in_saves() {
    let odd = spawned::<Odd>(
        r#"{ it: { Odd: {
            far: { $float: "inf" },
            maybe: { $some: null },
            grid: { $map: [[[1, 2], -170141183460469231731687303715884105728]] },
            slots: { "1": "a", 2: "b" },
        } } }"#,
    );
    let (grid, slots) = (BTreeMap::from([((1, 2), i128::MIN)]), BTreeMap::from([(1, 'a'), (2, 'b')]));
    assert_eq!(odd, Odd { far: f64::INFINITY, maybe: Some(None), grid, slots });
}

#[test]
fn a_flag_is_an_empty_object_or_null() {
    assert_eq!(spawned::<Frozen>("{ it: { Frozen: {} } }"), Frozen);
    assert_eq!(spawned::<Frozen>("{ it: { Frozen: null } }"), Frozen);
    assert!(refusal("{ it: { Frozen: false } }").to_string().contains("list it in `remove`"));
}

#[test]
fn a_slip_of_the_hand_is_named_with_its_line_and_column() {
    for (text, expected) in [
        ("", "line 1, column 1: the file is empty"),
        ("{ a: {}\n  b: {} }", "line 2, column 3: expected `,` or `}`, but found `b`"),
        ("{\n a: {\n Frozen: {},\n}", "line 1, column 1: this bracket is never closed"),
        ("{ a: {} }\n}", "line 2, column 1: expected the end of the file"),
        ("{ a = {} }", "column 5: expected `:` after `a`"),
        ("{ a: { Label: \"é }\n}", "column 15: this string is not closed"),
        ("{ é: { Label: “x” } }", "column 15: expected a value, but found `“`. Use straight quotes"),
        ("# units\n{}", "A comment starts with `//`"),
        ("{} /* to do", "column 4: this comment is never closed"),
        ("{ a: { extends: unit } }", "If it is text, put it in quotes"),
        ("{ a: { Label: 'art\\tanks\\gun.png' } }", "column 25: this is not an escape"),
        ("{ a: { Label: '\\ud83d' } }", "this is not an escape"),
        ("{ a: { Speed: 010 } }", "starts with a zero"),
        ("{ a: { Speed: 1e999 } }", "too large"),
        ("{ a: { Speed: 1.5f } }", "`1.5f` is not a number"),
        ("{ a: {},, }", "expected a name, but found `,`"),
        ("{ a: {},\n 'a': {} }", "line 2, column 2: the key `a` is there twice"),
    ] {
        let error = refusal(text);
        assert!(error.kind() == ErrorKind::Syntax && error.to_string().contains(expected), "{text}: {error:?}");
    }
}
