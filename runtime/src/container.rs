//! The framing that saves and replays share: a signature and a version, then chunks that are each checked.
//!
//! A chunk's head has a check of its own, so a damaged length is told apart from a file that stops early.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash3_64;

/// The version of both formats that this release writes.
pub const VERSION: u32 = 1;
/// The bytes before the first chunk.
pub const START: u64 = 12;

const HEAD: usize = 17;
/// A world holds at most 1 GiB, and its image is at most about twice that.
const LARGEST_VALUE: u64 = 3 << 30;
const COMPRESSION_LEVEL: i32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Save,
    Replay,
}

/// Why a save or a replay cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("it is not a Ludic {0}")]
    Unknown(Format),
    #[error("it is a {found}, not a {wanted}")]
    Other { found: Format, wanted: Format },
    #[error("it is of format version {0}, and this release reads up to version {VERSION}; use a newer Ludic")]
    Newer(u32),
    #[error("it is cut short")]
    CutShort,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error(transparent)]
    Io(io::Error),
}

pub struct Writer<W> {
    out: W,
    offset: u64,
}

pub struct Reader<R> {
    input: R,
    offset: u64,
}

pub struct Chunk {
    pub kind: u8,
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl Format {
    /// The format of a file that starts with these bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        [Self::Save, Self::Replay].into_iter().find(|format| start.starts_with(format.signature()))
    }

    fn signature(self) -> &'static [u8; 8] {
        match self {
            Self::Save => b"LUDICSAV",
            Self::Replay => b"LUDICREP",
        }
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(if *self == Self::Save { "save" } else { "replay" })
    }
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W, format: Format) -> io::Result<Self> {
        out.write_all(&[&format.signature()[..], &VERSION.to_le_bytes()].concat())?;
        Ok(Self { out, offset: START })
    }

    /// Hands the whole chunk to the output at once, and gives its offset.
    pub fn chunk(&mut self, kind: u8, bytes: &[u8]) -> io::Result<u64> {
        let length = u32::try_from(bytes.len()).map_err(|_| io::Error::other("a part of it is larger than 4 GiB"))?;
        let mut chunk = Vec::with_capacity(HEAD + bytes.len());
        chunk.push(kind);
        chunk.extend(length.to_le_bytes());
        chunk.extend(XxHash3_64::oneshot(bytes).to_le_bytes());
        chunk.extend(head_check(self.offset, &chunk));
        chunk.extend_from_slice(bytes);
        self.out.write_all(&chunk)?;
        self.out.flush()?;
        self.offset += chunk.len() as u64;
        Ok(self.offset - chunk.len() as u64)
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}

impl<R: Read> Reader<R> {
    pub fn new(input: R, wanted: Format) -> Result<Self, FormatError> {
        let mut reader = Self::resume(input, 0);
        let start = reader.take(START)?;
        let version = match (Format::of(&start), start.get(8..12)) {
            (Some(found), _) if found != wanted => return Err(FormatError::Other { found, wanted }),
            (Some(_), Some(version)) => u32::from_le_bytes(version.try_into().expect("it is four bytes")),
            (Some(_), None) => return Err(FormatError::CutShort),
            (None, _) => return Err(FormatError::Unknown(wanted)),
        };
        match version {
            0 => Err(FormatError::Damaged("its version is 0".into())),
            1..=VERSION => Ok(reader),
            _ => Err(FormatError::Newer(version)),
        }
    }

    /// Reads on from `input`, which stands at the chunk at `offset`.
    pub fn resume(input: R, offset: u64) -> Self {
        Self { input, offset }
    }

    /// Where the next chunk starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// [`FormatError::CutShort`] when no whole chunk is left.
    pub fn chunk(&mut self) -> Result<Chunk, FormatError> {
        let offset = self.offset;
        let damaged = || FormatError::Damaged(format!("the part at byte {offset} fails its check"));
        let head: [u8; HEAD] = self.take(HEAD as u64)?.try_into().map_err(|_| FormatError::CutShort)?;
        let (checked, check) = head.split_at(HEAD - 4);
        if head_check(offset, checked) != check {
            return Err(damaged());
        }
        let length = u32::from_le_bytes(head[1..5].try_into().expect("it is four bytes"));
        let bytes = self.take(length.into())?;
        if bytes.len() < length as usize {
            return Err(FormatError::CutShort);
        }
        if XxHash3_64::oneshot(&bytes).to_le_bytes() != head[5..13] {
            return Err(damaged());
        }
        Ok(Chunk { kind: head[0], offset, bytes })
    }

    /// Fails if anything is left.
    pub fn end(mut self) -> Result<(), FormatError> {
        if self.take(1)?.is_empty() { Ok(()) } else { Err(FormatError::Damaged("it goes on past its end".into())) }
    }

    /// Memory follows the bytes that are really there, not the count asked for.
    fn take(&mut self, count: u64) -> Result<Vec<u8>, FormatError> {
        let mut bytes = Vec::with_capacity(count.min(1 << 20) as usize);
        self.offset += (&mut self.input).take(count).read_to_end(&mut bytes).map_err(FormatError::Io)? as u64;
        Ok(bytes)
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("these types always serialise")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FormatError> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(FormatError::Damaged("a part of it does not hold what it should".into())),
    }
}

/// Encodes and compresses.
pub fn pack(value: &impl Serialize) -> Vec<u8> {
    zstd::bulk::compress(&encode(value), COMPRESSION_LEVEL).expect("any bytes can be compressed")
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, FormatError> {
    let mut plain = Vec::new();
    zstd::Decoder::with_buffer(bytes)
        .and_then(|decoder| decoder.take(LARGEST_VALUE).read_to_end(&mut plain))
        .map_err(|error| FormatError::Damaged(format!("a part of it cannot be decompressed: {error}")))?;
    decode(&plain)
}

/// The offset is part of the check, so that a chunk is only good in its own place.
fn head_check(offset: u64, head: &[u8]) -> [u8; 4] {
    (XxHash3_64::oneshot_with_seed(offset, head) as u32).to_le_bytes()
}
