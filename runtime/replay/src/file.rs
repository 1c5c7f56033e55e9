//! A replay file: a header, then a chunk for each step with a keyframe now and then, then an end mark.

use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use ludic::container::{self, Chunk, Format, FormatError, Reader};
use ludic::{Ending, HostAction, Program, Run, Settings, Source, Step};
use serde::{Deserialize, Serialize};

use crate::Error;

/// A replay that has been checked from end to end. It keeps only an index in memory, and clones share that.
#[derive(Clone)]
pub struct Replay {
    index: Arc<Index>,
    watcher: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub release: String,
    /// Differs between any two builds that may give one game different checksums.
    pub rules: u64,
    pub seed: u64,
    pub first_frame: i32,
    pub source: Source,
}

pub(crate) mod kind {
    pub const HEADER: u8 = b'H';
    pub const STEP: u8 = b'S';
    pub const PACKED_STEP: u8 = b'Z';
    pub const KEYFRAME: u8 = b'K';
    pub const END: u8 = b'E';
}

/// A save of the world after the step that it follows.
#[derive(Clone)]
pub(crate) struct Keyframe {
    /// The frame that runs next.
    pub frame: i32,
    pub chunk: Range<u64>,
    /// The offset of the latest step that reloaded the program.
    pub reloaded_at: Option<u64>,
}

/// Reads steps in order, passing over keyframes.
pub(crate) struct Steps {
    replay: Replay,
    reader: Reader<BufReader<View>>,
}

/// A step as it was read.
pub(crate) struct Found {
    pub step: Step,
    pub offset: u64,
    pub keyframe: Option<Keyframe>,
}

struct Index {
    input: Input,
    header: Header,
    /// The offsets that the whole steps and keyframes lie between.
    body: Range<u64>,
    frames: Range<i32>,
    keyframes: Vec<Keyframe>,
    ending: Option<Ending>,
    cut_short: bool,
}

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

type Input = Arc<Mutex<dyn Seekable>>;

/// One reader's own place in the shared input.
struct View {
    input: Input,
    at: u64,
}

/// Raise it when the checksum, or the result of any builtin, changes.
const RULES_REVISION: u64 = 1;

impl Replay {
    pub fn read(input: impl Read + Seek + Send + 'static) -> Result<Self, FormatError> {
        let input: Input = Arc::new(Mutex::new(input));
        let mut reader = Reader::new(View::of(&input, 0), Format::Replay)?;
        let header: Header = container::unpack(&expect(reader.chunk()?, kind::HEADER)?)?;
        let (body, frames) = (reader.offset()..reader.offset(), header.first_frame..header.first_frame);
        let mut index = Index { input, header, body, frames, keyframes: Vec::new(), ending: None, cut_short: false };
        match index.scan(reader) {
            Err(FormatError::CutShort) if index.ending.is_some() => index.cut_short = true,
            outcome => outcome?,
        }
        Ok(Self { index: Arc::new(index), watcher: None })
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, FormatError> {
        Self::read(Cursor::new(bytes))
    }

    /// Whatever plays the result tells `watcher` how many frames in it is, after each step.
    pub fn watched(self, watcher: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// The frames that it holds. They count on from the first, even past a load that turns the game's own count back.
    pub fn frames(&self) -> Range<i32> {
        self.index.frames.clone()
    }

    pub fn seed(&self) -> u64 {
        self.index.header.seed
    }

    /// The source that the recording began with.
    pub fn source(&self) -> &Source {
        &self.index.header.source
    }

    /// The version of Ludic that recorded it.
    pub fn release(&self) -> &str {
        &self.index.header.release
    }

    /// Whether it lacks its end mark, because the run was killed or the file was truncated.
    pub fn is_cut_short(&self) -> bool {
        self.index.cut_short
    }

    /// How its last step ended.
    pub fn ending(&self) -> Option<&Ending> {
        self.index.ending.as_ref()
    }

    pub(crate) fn report_progress(&self, frame: i32) {
        self.watcher.iter().for_each(|watcher| watcher((self.frames().start..frame).len()));
    }

    pub(crate) fn has_other_rules(&self) -> bool {
        self.index.header.rules != rules()
    }

    /// The program from the start, or the one that the step at `reloaded_at` loaded.
    pub(crate) fn compile(&self, reloaded_at: Option<u64>, settings: &Settings) -> Result<Program, Error> {
        let step = reloaded_at.map(|offset| step_in(&self.reader_at(offset).chunk()?)).transpose()?;
        let source = step.as_ref().and_then(reload_in).unwrap_or(self.source());
        source.compile(settings).map_err(|error| Error::Compile { release: self.release().to_owned(), error })
    }

    /// The latest from which `frame` can be reached.
    pub(crate) fn keyframe_for(&self, frame: i32) -> Option<&Keyframe> {
        self.index.keyframes[..self.index.keyframes.partition_point(|keyframe| keyframe.frame <= frame)].last()
    }

    pub(crate) fn save_in(&self, keyframe: &Keyframe) -> Result<Vec<u8>, FormatError> {
        expect(self.reader_at(keyframe.chunk.start).chunk()?, kind::KEYFRAME)
    }

    /// From the first step, or from the one after a keyframe.
    pub(crate) fn steps(&self, after: Option<&Keyframe>) -> Steps {
        let offset = after.map_or(self.index.body.start, |keyframe| keyframe.chunk.end);
        Steps { replay: self.clone(), reader: self.reader_at(offset) }
    }

    fn reader_at(&self, offset: u64) -> Reader<BufReader<View>> {
        Reader::resume(View::of(&self.index.input, offset), offset)
    }
}

impl Index {
    fn scan(&mut self, mut reader: Reader<BufReader<View>>) -> Result<(), FormatError> {
        let (mut reloaded_at, mut after_step) = (None, false);
        loop {
            let chunk = reader.chunk()?;
            match chunk.kind {
                kind::END => return reader.end(),
                kind::KEYFRAME if after_step => {
                    let chunk = chunk.offset..reader.offset();
                    self.keyframes.push(Keyframe { frame: self.frames.end, chunk, reloaded_at });
                }
                _ => {
                    let step = step_in(&chunk)?;
                    reloaded_at = reload_in(&step).map(|_| chunk.offset).or(reloaded_at);
                    let end = self.frames.end.checked_add((step.run == Run::Frame).into());
                    self.frames.end = end.ok_or(FormatError::Damaged("it has too many frames".into()))?;
                    self.ending = Some(step.ending);
                }
            }
            (after_step, self.body.end) = (chunk.kind != kind::KEYFRAME, reader.offset());
        }
    }
}

impl Steps {
    pub fn next(&mut self) -> Result<Option<Found>, FormatError> {
        let index = &self.replay.index;
        if self.reader.offset() >= index.body.end {
            return Ok(None);
        }
        let chunk = self.reader.chunk()?;
        let following = index.keyframes.binary_search_by_key(&self.reader.offset(), |keyframe| keyframe.chunk.start);
        let keyframe = following.ok().map(|at| index.keyframes[at].clone());
        if let Some(keyframe) = &keyframe {
            self.reader = self.replay.reader_at(keyframe.chunk.end);
        }
        Ok(Some(Found { step: step_in(&chunk)?, offset: chunk.offset, keyframe }))
    }
}

impl View {
    fn of(input: &Input, at: u64) -> BufReader<Self> {
        BufReader::new(Self { input: input.clone(), at })
    }
}

impl Read for View {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut input = self.input.lock().expect("reading does not panic");
        input.seek(SeekFrom::Start(self.at))?;
        let count = input.read(buffer)?;
        self.at += count as u64;
        Ok(count)
    }
}

pub(crate) fn rules() -> u64 {
    ludic::prelude_fingerprint().wrapping_add(RULES_REVISION)
}

/// The last source that a step reloaded.
pub(crate) fn reload_in(step: &Step) -> Option<&Source> {
    step.actions.iter().rev().find_map(|action| match action {
        HostAction::Reload { source } => Some(source),
        _ => None,
    })
}

fn step_in(chunk: &Chunk) -> Result<Step, FormatError> {
    match chunk.kind {
        kind::STEP => container::decode(&chunk.bytes),
        kind::PACKED_STEP => container::unpack(&chunk.bytes),
        _ => Err(misplaced(chunk)),
    }
}

fn expect(chunk: Chunk, kind: u8) -> Result<Vec<u8>, FormatError> {
    if chunk.kind == kind { Ok(chunk.bytes) } else { Err(misplaced(&chunk)) }
}

fn misplaced(chunk: &Chunk) -> FormatError {
    FormatError::Damaged(format!("the part at byte {} is of the wrong kind", chunk.offset))
}
