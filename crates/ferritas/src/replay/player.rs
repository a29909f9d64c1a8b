//! Playing a replay.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;

use serde::de::DeserializeOwned;

use super::format::{self, Layout};
use super::keyframes::Keyframes;
use super::{Error, ErrorKind};
use crate::context::{Contexts, replaying};
use crate::encoding::Decoder;
use crate::save::{Options, Persist};
use crate::snapshot::Rewind;
use crate::util::prelude::*;

/// Text from a file is quoted up to this many characters.
const QUOTED: usize = 200;

/// Plays a recording of inputs `I` on a world `W`, and checks each frame against the checksum that was recorded.
///
/// Its methods take a function that plays one frame, as the game did: it hands the input to the world, and ticks. Make
/// no other change to the world's state meanwhile. A file that a crash cut short plays up to the cut.
pub struct Replay<W, I> {
    file: Vec<u8>,
    layout: Layout,
    frame: u64,
    keyframes: Keyframes<W>,
    input: PhantomData<fn() -> I>,
}

impl<W: Contexts, I: DeserializeOwned> Replay<W, I> {
    /// Takes a recording, and loads its frame 0 into `world`, whose systems must be built and initialized as for any
    /// [load](crate::save).
    ///
    /// # Errors
    ///
    /// If it is no replay, is damaged, or was recorded under another name than `game`. Nothing has changed then.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, game: &str, world: &mut W) -> Result<Self, Error> {
        Self::start(bytes.into(), game, world).map_err(|error| error.attempting("play the replay"))
    }

    pub(super) fn start(file: Vec<u8>, game: &str, world: &mut W) -> Result<Self, Error> {
        format::check_preamble(&file)?;
        if file.len() > format::MAX_BYTES {
            return Err(format::too_large());
        }
        let layout = Layout::of(&file)?;
        if file[layout.game.clone()] != *game.as_bytes() {
            let reason = format!("it is of {:?}, and this is {game:?}.", quote(&file, &layout.game));
            return Err(Error::new(ErrorKind::OtherGame, reason));
        }
        Options::new()
            .load_bytes(world, &file[layout.start.clone()])
            .map_err(|error| Error::new(ErrorKind::Start, error))?;
        let keyframes = Keyframes::new(world, layout.frames.len() as u64);
        Ok(Self { file, layout, frame: 0, keyframes, input: PhantomData })
    }

    /// The frame that the world is in.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The number of frames that were recorded.
    pub fn last_frame(&self) -> u64 {
        self.layout.frames.len() as u64
    }

    /// Whether the recording was [finished](super::Recorder::finish), and not cut short.
    pub fn is_finished(&self) -> bool {
        self.layout.finished
    }

    /// Plays the next frame. Returns `false` if there is none.
    ///
    /// # Errors
    ///
    /// If its input is no `I`. Or if it leads to another checksum than was recorded; the world is then in that frame.
    pub fn step(&mut self, world: &mut W, advance: impl FnOnce(&mut W, &I)) -> Result<bool, Error> {
        let Some(record) = self.layout.frames.get(self.frame as usize) else { return Ok(false) };
        let (checksum, input) = format::split_frame(&self.file[record.clone()]).expect("checked when it was opened");
        let frame = self.frame + 1;
        advance(world, &decode(input).map_err(|error| error.in_frame("play", frame))?);
        self.frame = frame;
        checksum.map_or(Ok(()), |recorded| self.check(world.checksum(), recorded))?;
        self.keyframes.offer(frame, world);
        Ok(true)
    }

    fn check(&self, checksum: u64, recorded: u64) -> Result<(), Error> {
        if checksum == recorded {
            return Ok(());
        }
        let cause = match quote(&self.file, &self.layout.library) {
            library if library == format::LIBRARY => {
                "The game's rules or data have changed, or it is not deterministic: run a sync test.".into()
            }
            library => format!("It was recorded with ferritas {library:?}, and this is {:?}.", format::LIBRARY),
        };
        let reason = format!("its checksum is {checksum:016x}, and was {recorded:016x}. {cause}");
        Err(Error::new(ErrorKind::Desync, reason).in_frame("reproduce", self.frame))
    }

    /// Goes back or forward to `frame`, by playing from the nearest of up to 16 snapshots that it has taken on the way.
    /// Listeners hear the net change.
    ///
    /// # Errors
    ///
    /// If the replay ends before `frame`, and as [`step`](Self::step).
    pub fn seek(&mut self, world: &mut W, frame: u64, mut advance: impl FnMut(&mut W, &I)) -> Result<(), Error> {
        if frame > self.last_frame() {
            let reason = format!("it ends with frame {}.", self.last_frame());
            return Err(Error::new(ErrorKind::NoSuchFrame, reason).in_frame("seek", frame));
        }
        let (keyframe, snapshot) = self.keyframes.before(frame);
        if !(keyframe..=frame).contains(&self.frame) {
            world.try_restore(snapshot).map_err(|error| Error::new(ErrorKind::Start, error).in_frame("seek", frame))?;
            self.frame = keyframe;
        }
        replaying(world, |world| (self.frame..frame).try_for_each(|_| self.step(world, &mut advance).map(drop)))
    }

    /// Plays on to the last frame, and so checks every checksum. It fails as [`step`](Self::step) does.
    pub fn verify(&mut self, world: &mut W, advance: impl FnMut(&mut W, &I)) -> Result<(), Error> {
        self.seek(world, self.last_frame(), advance)
    }
}

fn decode<I: DeserializeOwned>(input: &[u8]) -> Result<I, Error> {
    I::deserialize(&mut Decoder::new(input)).map_err(|error| {
        Error::new(ErrorKind::Input, format_args!("its input is no `{}`: {error}", core::any::type_name::<I>()))
    })
}

fn quote(file: &[u8], text: &Range<usize>) -> String {
    file[text.clone()].utf8_chunks().flat_map(|chunk| chunk.valid().chars()).take(QUOTED).collect()
}

impl<W, I> fmt::Debug for Replay<W, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut replay = f.debug_struct("Replay");
        replay.field("frame", &self.frame).field("last_frame", &self.layout.frames.len()).finish_non_exhaustive()
    }
}
