//! A file's text, and the paths that it names.

use crate::{MapError, Open};

pub struct Source {
    pub path: String,
    /// Without a byte-order mark.
    pub text: String,
}

impl Source {
    pub fn open(path: &str, open: Open) -> Result<Self, String> {
        let bytes = open(path)?.ok_or("there is no such file")?;
        let text = decode(bytes)?;
        Ok(Self { path: path.to_owned(), text })
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.path.rsplit_once('.').map_or("", |parts| parts.1).to_ascii_lowercase()
    }

    pub fn error(&self, place: impl Into<String>, cause: impl Into<String>) -> MapError {
        MapError::new(&self.path, place, cause)
    }
}

/// The path of `relative` as the file at `path` names it.
pub fn beside(path: &str, relative: &str) -> String {
    let relative = relative.replace('\\', "/");
    if relative.starts_with('/') {
        return relative;
    }
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| !["", ".", ".."].contains(last)) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn decode(mut bytes: Vec<u8>) -> Result<String, String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes[2..].as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16(&units).map_err(|_| "it is damaged UTF-16; save it as UTF-8".to_owned())
    };
    match bytes[..] {
        [0xff, 0xfe, ..] => return utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => return utf16(u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        format!("line {line} is not UTF-8 text; save it as UTF-8")
    })
}
