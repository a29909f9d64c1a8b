//! A change to a part of a value. The rest keeps what the game has just given it.

use std::any::Any;

use serde::Deserialize;

use super::editable::Editable;
use super::handles::Homes;
use super::merge::merge;
use super::{fields, typed};
use crate::limits::VALUE_BYTES;

#[derive(Clone, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Revision {
    /// This JSON in one place.
    Json { path: Vec<String>, json: String },
    /// What somebody typed into one field.
    Text { path: Vec<String>, text: String },
    /// Whatever differs between two forms of the whole.
    Difference { from: String, to: String },
}

impl Revision {
    /// Returns the new value, and the revision that takes it back.
    pub fn apply(&self, value: Editable<'_>, homes: &Homes) -> Result<(Box<dyn Any>, Self), String> {
        let present = value.json().ok_or_else(|| {
            let name = value.name();
            format!("{name} cannot be edited: that takes serde, and a value of at most {VALUE_BYTES} bytes as JSON.")
        })?;
        let (new, written) = match self {
            Self::Json { path, json } => read(value, fields::replace(&present, path, json)?)?,
            Self::Text { path, text } => read_typed(value, &present, path, text, homes)?,
            Self::Difference { from, to } => read(value, merge(from, to, &present)?)?,
        };
        let from = value.view(&*new).json().unwrap_or(written);
        Ok((new, Self::Difference { from, to: present }))
    }
}

/// A value with the JSON that it was read from.
type Read = Result<(Box<dyn Any>, String), String>;

fn read(value: Editable<'_>, json: String) -> Read {
    // The position would be one in a text that the user has not seen.
    let without_position = |message: String| match message.rsplit_once(" at line ") {
        Some((reason, _)) => reason.to_owned(),
        None => message,
    };
    Ok((value.read(&json).map_err(without_position)?, json))
}

/// The field's type decides what the text means: it gets the first reading that it accepts.
fn read_typed(value: Editable<'_>, present: &str, path: &[String], text: &str, homes: &Homes) -> Read {
    let attempt = |json: &str| read(value, fields::replace(present, path, json)?);
    let mut complaint = None;
    for json in typed::readings(fields::part(present, path)?, text) {
        match attempt(&json) {
            Ok(read) => return Ok(read),
            Err(message) => _ = complaint.get_or_insert(message),
        }
    }
    if let Some((home, handle)) = text.trim().split_once('#')
        && let Ok((new, written)) = attempt(&typed::quoted(handle))
        && let new_value = value.view(&*new)
        && let Some(json) = new_value.json()
        && let Some(wanted) = homes.handles(&new_value, &json).home_of(fields::part(&json, path)?)
    {
        return match home.eq_ignore_ascii_case(wanted) {
            true => Ok((new, written)),
            false => Err(format!("this field takes an entity of {wanted}, not of {home}.")),
        };
    }
    Err(complaint.unwrap_or_default())
}
