//! The prelude's `native.ludic` is generated from the builtins' tables.
#![allow(clippy::disallowed_methods, reason = "this test reads and rewrites a source file")]

#[test]
fn the_prelude_declares_the_builtins() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../stdlib/ludic.prelude/native.ludic");
    let wanted = ludic::native_declarations();
    if std::env::var_os("LUDIC_BLESS").is_some() {
        std::fs::write(path, &wanted).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == wanted,
        "native.ludic is stale; run this test with LUDIC_BLESS=1"
    );
}
