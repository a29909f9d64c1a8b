//! A single field, as people read and type it.

use serde_json::value::RawValue;

use super::fields::{escaped, significant};

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The content of a string that can do without its quotes.
fn bare(json: &str) -> Option<String> {
    let text: String = serde_json::from_str(json).ok()?;
    (!matches!(&*text, "null" | "\"null\"") && !text.contains(['\n', '\r'])).then_some(text)
}

/// What the field's input shows.
pub fn text(json: &str) -> String {
    bare(escaped(json, "$float").unwrap_or(json)).unwrap_or_else(|| significant(json).collect())
}

/// The JSON that `text` may stand for in a field that holds `present`, likeliest first.
pub fn readings(present: &str, text: &str) -> Vec<String> {
    let trimmed = text.trim();
    let is_json = serde_json::from_str::<&RawValue>(trimmed).is_ok();
    let (value, string) = (
        number(trimmed).or_else(|| is_json.then(|| trimmed.to_owned())).or_else(|| not_finite(trimmed)),
        Some(quoted(text)),
    );
    let means_string = match text {
        "null" | "\"null\"" => false,
        _ => bare(present).is_some() || present.starts_with('"') && !text.starts_with('"'),
    };
    // A variant's name or a handle may have been pasted with a space.
    let word = (trimmed != text).then(|| quoted(trimmed));
    let readings = if means_string { [string, value, word] } else { [value, string, word] };
    readings.into_iter().flatten().collect()
}

fn not_finite(text: &str) -> Option<String> {
    let number: f64 = text.replace('∞', "inf").parse().ok()?;
    (!number.is_finite()).then(|| format!(r#"{{"$float": "{number}"}}"#))
}

/// `+5`, `.5`, `5.`, `007` or `1_000` as JSON spells it. The digits stay text, so that none is rounded.
fn number(text: &str) -> Option<String> {
    let text = text.replace('_', "").replace('−', "-");
    let (sign, rest) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(&text)),
    };
    let (digits, exponent) = rest.split_at(rest.find(['e', 'E']).unwrap_or(rest.len()));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let all_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    if !all_digits || whole.len() + fraction.len() == 0 {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    let json = format!("{sign}{:0>1}{point}{fraction}{exponent}", whole.trim_start_matches('0'));
    serde_json::from_str::<&RawValue>(&json).is_ok().then_some(json)
}
