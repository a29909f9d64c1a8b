//! Writing a replay.

use core::fmt;
use core::marker::PhantomData;

use serde::Serialize;

use super::{Error, ErrorKind, Sink, format};
use crate::context::Contexts;
use crate::encoding::Encoder;
use crate::save::Options;
use crate::util::prelude::*;

/// Writes a replay: a world's state, and then the input `I` of each frame with the checksum that it led to.
///
/// Each frame is written at once, so after a crash the file plays up to the last one.
pub struct Recorder<I: ?Sized, Out> {
    /// `None` once a write has failed, since half a record may stand at its end.
    out: Option<Out>,
    written: usize,
    frames: u64,
    content: Vec<u8>,
    record: Vec<u8>,
    input: PhantomData<fn(&I)>,
}

impl<I: Serialize + ?Sized, Out: Sink> Recorder<I, Out> {
    /// Starts a recording in `out`, with the present state of `world` as frame 0.
    ///
    /// `game` names the game and the version of its rules and data, as in `"skirmish 1.2"`. Playing needs the same.
    pub fn new(out: Out, game: &str, world: &impl Contexts) -> Result<Self, Error> {
        head(game, world).and_then(|head| Self::start(out, &head)).map_err(|error| error.attempting("record a replay"))
    }

    pub(super) fn start(mut out: Out, head: &[u8]) -> Result<Self, Error> {
        out.put(head)?;
        let (content, record) = Default::default();
        Ok(Self { out: Some(out), written: head.len(), frames: 0, content, record, input: PhantomData })
    }

    /// Adds a frame: its input, and the checksum after it. Record a frame once no rollback can undo it.
    ///
    /// A timeline has each frame's checksum at hand. Without one, a large game can pass `None` in most frames.
    pub fn record(&mut self, input: &I, checksum: impl Into<Option<u64>>) -> Result<(), Error> {
        self.write_frame(input, checksum.into()).map_err(|error| error.in_frame("record", self.frames + 1))?;
        self.frames += 1;
        Ok(())
    }

    fn write_frame(&mut self, input: &I, checksum: Option<u64>) -> Result<(), Error> {
        self.content.clear();
        format::push_checksum(&mut self.content, checksum);
        input.serialize(Encoder::new(&mut self.content)).map_err(|error| Error::new(ErrorKind::Input, error))?;
        self.record.clear();
        format::push_record(&mut self.record, self.written, &self.content)?;
        self.out = Some(write(self.out.take(), &self.record)?);
        self.written += self.record.len();
        Ok(())
    }

    /// Marks the replay as [finished](super::Replay::is_finished), and returns what it was written to.
    pub fn finish(self) -> Result<Out, Error> {
        write(self.out, format::END).map_err(|error| error.attempting("finish the replay"))
    }
}

fn write<Out: Sink>(out: Option<Out>, bytes: &[u8]) -> Result<Out, Error> {
    let mut out =
        out.ok_or_else(|| Error::new(ErrorKind::Io, "an earlier write failed. The frames before it play."))?;
    out.put(bytes)?;
    Ok(out)
}

/// All that comes before the first frame.
pub(super) fn head(game: &str, world: &impl Contexts) -> Result<Vec<u8>, Error> {
    let start = Options::new().to_bytes(world).map_err(|error| Error::new(ErrorKind::Start, error))?;
    let mut head = format::preamble();
    for content in [game.as_bytes(), format::LIBRARY.as_bytes(), &start] {
        format::push_record(&mut head, 0, content)?;
    }
    Ok(head)
}

impl<I: ?Sized, Out> fmt::Debug for Recorder<I, Out> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("frames", &self.frames).finish_non_exhaustive()
    }
}
