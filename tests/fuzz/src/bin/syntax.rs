//! The parser and the formatter: what parses is formatted, and formatting again changes nothing.
#![no_main]

use ludic_fuzz::{files, read, sow};
use ludic_syntax::{FileId, format, parse};

libfuzzer_sys::fuzz_target!(init: sow("syntax", files(&["ludic"]).iter().map(read)), |bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let parses = parse(FileId(0), &text).1.is_empty();
    let formatted = format(&text);
    assert_eq!(formatted.is_ok(), parses);
    if let Ok(once) = formatted {
        assert_eq!(format(&once).expect("formatted text parses"), once);
    }
});
