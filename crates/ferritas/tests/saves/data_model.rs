//! Whatever serde can express comes back from both formats.

use std::collections::BTreeMap;
use std::ffi::CString;

use ferritas::prelude::*;
use ferritas::save::Format;
use indexmap::IndexMap;
use proptest::collection::vec;
use proptest::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::*;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Unit;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Newtype(Option<Box<Any>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Tuple(f32, Box<Any>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Fields {
    unit: Option<Unit>,
    rest: Box<Any>,
}

/// A map with keys of any kind, which may repeat.
#[derive(Clone, Debug)]
struct Entries<K>(Vec<(K, Any)>);

impl<K: Serialize> Serialize for Entries<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)).filter(|_| true))
    }
}

impl<'de, K: Deserialize<'de>> Deserialize<'de> for Entries<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de, K: Deserialize<'de>> serde::de::Visitor<'de> for Entries<K> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

/// Each of the 29 types of serde's data model.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Any {
    Nothing,
    Signed(i8, i16, i32, i64),
    Unsigned(u8, u16, u32, u64),
    Wide(i128, u128, Option<Option<u128>>),
    Floats { single: f32, double: f64 },
    Text(bool, char, String),
    Bytes(CString),
    Options(Option<Option<Option<()>>>),
    Handle(Entity<Game>),
    Nested(Option<Newtype>),
    Tuples((Tuple, ())),
    Fields(Fields),
    List(Vec<Any>),
    ByText(Entries<String>),
    ByNumber(Entries<Option<i16>>),
    ByFloat(Entries<f32>),
    ByValue(Entries<Any>),
}

fn single() -> impl Strategy<Value = f32> {
    proptest::num::f32::ANY
}

/// `wide` adds 128-bit integers, which serde cannot buffer.
fn values(wide: bool) -> BoxedStrategy<Any> {
    let reserved = || proptest::sample::select(&["$float", "$some", "$map", "1", "inf"]).prop_map(String::from);
    let text = move || prop_oneof![vec(any::<char>(), 0..=40).prop_map(String::from_iter), reserved()];
    let leaves = prop_oneof![
        Just(Any::Nothing),
        any::<(i8, i16, i32, i64)>().prop_map(|(a, b, c, d)| Any::Signed(a, b, c, d)),
        any::<(u8, u16, u32, u64)>().prop_map(|(a, b, c, d)| Any::Unsigned(a, b, c, d)),
        (any::<(i128, u128, Option<Option<u128>>)>(), 0..128).prop_map(move |((a, b, c), shift)| match wide {
            true => Any::Wide(a >> shift, b >> shift, c),
            false => Any::Nothing,
        }),
        (single(), proptest::num::f64::ANY).prop_map(|(single, double)| Any::Floats { single, double }),
        (any::<(bool, char)>(), text()).prop_map(|((a, b), c)| Any::Text(a, b, c)),
        vec(1..=255u8, 0..20).prop_map(|bytes| Any::Bytes(CString::new(bytes).unwrap())),
        any::<Option<Option<Option<()>>>>().prop_map(Any::Options),
        Just(Any::Handle(Entity::DANGLING)),
    ];
    let compounds = move |inner: BoxedStrategy<Any>| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            prop::option::of(prop::option::of(boxed()).prop_map(Newtype)).prop_map(Any::Nested),
            (single(), boxed()).prop_map(|(a, b)| Any::Tuples((Tuple(a, b), ()))),
            (prop::option::of(Just(Unit)), boxed()).prop_map(|(unit, rest)| Any::Fields(Fields { unit, rest })),
            vec(inner.clone(), 0..20).prop_map(Any::List),
            vec((text(), inner.clone()), 0..4).prop_map(|all| Any::ByText(Entries(all))),
            vec((prop::option::of(-3..3i16), inner.clone()), 0..4).prop_map(|all| Any::ByNumber(Entries(all))),
            vec((single(), inner.clone()), 0..4).prop_map(|all| Any::ByFloat(Entries(all))),
            vec((inner.clone(), inner.clone()), 0..4).prop_map(|all| Any::ByValue(Entries(all))),
        ]
    };
    leaves.prop_recursive(4, 40, 4, compounds).boxed()
}

/// The ways in which serde reads a value before it knows the type.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Buffered {
    untagged: Untagged,
    tagged: Tagged,
    #[serde(flatten)]
    flat: BTreeMap<String, Any>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(u8),
    Other(Any),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Only { value: Any },
}

round_trip!(plain: Any);
round_trip!(buffered: Buffered);

// Values are compared as they print, where a NaN equals a NaN and the two zeros differ.
proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_value_of_serdes_data_model_comes_back(value in values(true)) {
        for format in FORMATS {
            prop_assert_eq!(format!("{:?}", plain(value.clone(), format).unwrap()), format!("{value:?}"));
        }
    }

    #[test]
    fn every_value_comes_back_from_untagged_enums_tagged_enums_and_flattened_fields(value in values(false)) {
        let flat = [("flat".into(), value.clone())].into();
        let value = Buffered { untagged: Untagged::Other(value.clone()), tagged: Tagged::Only { value }, flat };
        for format in FORMATS {
            prop_assert_eq!(format!("{:?}", buffered(value.clone(), format).unwrap()), format!("{value:?}"));
        }
    }
}

#[test]
fn the_types_of_glam_uuid_indexmap_and_smallvec_come_back() {
    use glam::{IVec2, Mat3, Quat, Vec3};
    type Foreign = ((Vec3, Quat, Mat3), IndexMap<IVec2, uuid::Uuid>, smallvec::SmallVec<[Option<f32>; 2]>);
    round_trip!(foreign: Foreign);
    let value: Foreign = (
        (Vec3::INFINITY, Quat::from_rotation_y(1.0), Mat3::IDENTITY),
        [(IVec2::Y, uuid::Uuid::max()), (IVec2::NEG_X, uuid::Uuid::nil())].into(),
        smallvec::smallvec![None, Some(f32::NEG_INFINITY), Some(0.1)],
    );
    for format in FORMATS {
        assert_eq!(format!("{:?}", foreign(value.clone(), format).unwrap()), format!("{value:?}"));
    }
}

#[test]
fn json_escapes_only_what_it_lacks() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Odd(f32, Option<Option<u8>>, BTreeMap<(i8, i8), u8>, BTreeMap<u8, Option<Option<u8>>>);
    context!(Lone: Odd);
    let mut lone = Context::<Lone>::new();
    lone.spawn(Odd(f32::NEG_INFINITY, Some(None), [((0, -1), 5)].into(), [(1, Some(Some(2))), (3, None)].into()));
    let expected = r#"[{"$float":"-inf"},{"$some":null},{"$map":[[[0,-1],5]]},{"1":2,"3":null}]"#;
    assert!(json(&lone).contains(expected), "{}", json(&lone));
}

#[test]
fn a_wide_integer_in_an_untagged_enum_is_refused_since_serde_cannot_read_it() {
    let value = || Any::Wide(0, u128::MAX, None);
    let value =
        Buffered { untagged: Untagged::Other(value()), tagged: Tagged::Only { value: value() }, flat: [].into() };
    let error = buffered(value, Format::Binary).unwrap_err();
    assert_error(&error, ferritas::save::ErrorKind::Unsavable, &["would not load", "untagged enum Untagged"]);
}

#[test]
fn a_number_of_serde_json_counts_the_same_with_and_without_arbitrary_precision() {
    /// Shows serde what a `Number` does if any crate of the program turns that feature on.
    #[derive(Clone, Debug, Deserialize)]
    #[serde(untagged)]
    enum Number {
        Plain(serde_json::Value),
        #[serde(skip)]
        Exact(String),
    }
    impl Serialize for Number {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            #[derive(Serialize)]
            #[serde(rename = "$serde_json::private::Number")]
            struct Exact<'a> {
                #[serde(rename = "$serde_json::private::Number")]
                text: &'a str,
            }
            match self {
                Self::Plain(value) => value.serialize(serializer),
                Self::Exact(text) => Exact { text }.serialize(serializer),
            }
        }
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Held(Vec<Number>);
    context!(Lone: Held);
    let with = |number| {
        let mut lone = Context::<Lone>::new();
        lone.spawn(Held(vec![number]));
        lone
    };
    for text in ["3", "-3", "0.1", "1e300"] {
        let [plain, exact] = [Number::Plain(text.parse().unwrap()), Number::Exact(text.into())].map(with);
        assert_eq!(exact.checksum(), plain.checksum());
        assert_eq!(FORMATS.map(|format| saved(&exact, format)), FORMATS.map(|format| saved(&plain, format)));
    }
    let error = try_saved(&with(Number::Exact("0.12345678901234567890123".into())), Format::Json).unwrap_err();
    assert_error(&error, ferritas::save::ErrorKind::Unsavable, &["`arbitrary_precision`"]);
}
