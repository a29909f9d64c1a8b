//! The inspector's own edits, each with the opposite edit that takes it back.

use std::collections::VecDeque;

use crate::limits::{EDITS, push_bounded};
use crate::request::Request;
use crate::value::Revision;

#[derive(Default)]
pub struct Edits {
    /// Oldest first.
    done: VecDeque<Edit>,
    last_number: u64,
    /// The latest frame at which the inspector has made a change that the list lacks, and so could not make again.
    incomplete_frame: Option<u64>,
}

struct Edit {
    number: u64,
    /// Completes "undo …".
    label: String,
    undo: Undo,
    /// With a timeline, the frame that it stood at, and how to make the edit again.
    moment: Option<(u64, Request)>,
}

impl Edit {
    fn frame(&self) -> Option<u64> {
        self.moment.as_ref().map(|moment| moment.0)
    }
}

pub enum Undo {
    Entity { context: &'static str, entity: u64, inverse: Inverse, is_transient: bool },
    State { field: &'static str, revision: Revision },
}

/// A component by its lookup index, with its JSON if it has any.
pub type Saved = (usize, Option<String>);

/// The opposite of an edit.
pub enum Inverse {
    /// With the other parts of its instance, if it has any.
    Destroy(Vec<u64>),
    Rebuild {
        name: String,
        components: Vec<Saved>,
    },
    Rename(String),
    Add(Saved),
    Remove(usize),
    Revise(usize, Revision),
}

impl Undo {
    /// Whether it is of a component that no timeline holds.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Entity { is_transient: true, .. })
    }
}

impl Inverse {
    pub fn component(&self) -> Option<usize> {
        match *self {
            Self::Add((index, _)) | Self::Remove(index) | Self::Revise(index, _) => Some(index),
            Self::Destroy(_) | Self::Rebuild { .. } | Self::Rename(_) => None,
        }
    }
}

impl Edits {
    pub fn push(&mut self, label: String, undo: Undo) {
        self.last_number += 1;
        let edit = Edit { number: self.last_number, label, undo, moment: None };
        if let Some(oldest) = push_bounded(&mut self.done, edit, EDITS) {
            self.mark_incomplete(oldest.frame());
        }
    }

    pub fn mark_incomplete(&mut self, frame: Option<u64>) {
        self.incomplete_frame = self.incomplete_frame.max(frame);
    }

    pub fn date_latest(&mut self, frame: u64, request: Request) {
        self.done.back_mut().expect("every edit is noted").moment = Some((frame, request));
    }

    /// Its number and its label.
    pub fn latest(&self) -> Option<(u64, &str)> {
        self.done.back().map(|edit| (edit.number, &*edit.label))
    }

    /// `None` unless a seek to that frame, and making its earlier edits again, undoes it.
    pub fn frame_of_latest(&self) -> Option<u64> {
        let edit = self.done.back().filter(|edit| !edit.undo.is_transient())?;
        edit.frame().filter(|&frame| Some(frame) > self.incomplete_frame)
    }

    /// The edits that were made while the timeline stood at `frame`, oldest first.
    pub fn made_at(&self, frame: u64) -> Vec<Request> {
        let moments = self.done.iter().filter_map(|edit| edit.moment.as_ref());
        moments.filter(|moment| moment.0 == frame).map(|moment| moment.1.clone()).collect()
    }

    /// Forgets the edits that a seek to `frame` takes back, and returns their number.
    pub fn forget_since(&mut self, frame: u64) -> usize {
        let before = self.done.len();
        self.done.retain(|edit| edit.frame() < Some(frame));
        self.incomplete_frame = self.incomplete_frame.filter(|&incomplete| incomplete < frame);
        before - self.done.len()
    }

    /// By its number, so that a page which is behind cannot undo an edit that it has not shown. If it then cannot be
    /// undone it stays out, or it would bar the way to the earlier ones.
    pub fn take_latest(&mut self, number: u64) -> Option<(String, Undo)> {
        self.done.back().filter(|edit| edit.number == number)?;
        self.done.pop_back().map(|edit| (edit.label, edit.undo))
    }

    /// The earlier edits of a destroyed entity are undone on the one that takes its place.
    pub fn redirect(&mut self, home: &str, old: u64, new: u64) {
        for edit in &mut self.done {
            if let Undo::Entity { context, entity, .. } = &mut edit.undo
                && (*context, *entity) == (home, old)
            {
                *entity = new;
            }
        }
    }
}
