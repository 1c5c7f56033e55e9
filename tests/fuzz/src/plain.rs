//! Saves and replays without their checks and compression, which would turn every mutation away at the door.

use ludic::container::{Format, Reader, Writer};

/// Starts each chunk of a plain replay, in place of a length that a mutation would put out of step.
const MARK: u8 = 0xfd;

pub fn unwrap_save(save: &[u8]) -> Vec<u8> {
    decompress(&Reader::new(save, Format::Save).unwrap().chunk().unwrap().bytes)
}

pub fn wrap_save(plain: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), Format::Save).unwrap();
    writer.chunk(b'W', &compress(plain)).unwrap();
    writer.into_inner()
}

pub fn unwrap_replay(replay: &[u8]) -> Vec<u8> {
    let mut reader = Reader::new(replay, Format::Replay).unwrap();
    let chunks = std::iter::from_fn(|| reader.chunk().ok()).flat_map(|chunk| {
        let body = match chunk.kind {
            b'H' | b'Z' => decompress(&chunk.bytes),
            b'K' => unwrap_save(&chunk.bytes),
            _ => chunk.bytes,
        };
        [vec![MARK, MARK, MARK, chunk.kind], body].concat()
    });
    chunks.collect()
}

pub fn wrap_replay(plain: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), Format::Replay).unwrap();
    let mut rest = plain;
    while let [MARK, MARK, MARK, kind, tail @ ..] = rest {
        let next = tail.windows(4).position(|it| matches!(it, [MARK, MARK, MARK, kind] if *kind != MARK));
        let (body, after) = tail.split_at(next.unwrap_or(tail.len()));
        let body = match kind {
            b'H' | b'Z' => compress(body),
            b'K' => wrap_save(body),
            _ => body.to_vec(),
        };
        writer.chunk(*kind, &body).unwrap();
        rest = after;
    }
    writer.into_inner()
}

fn compress(plain: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(plain, 1).unwrap()
}

fn decompress(packed: &[u8]) -> Vec<u8> {
    zstd::decode_all(packed).unwrap()
}
