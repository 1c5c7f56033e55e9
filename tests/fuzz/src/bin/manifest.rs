//! Manifests and lock files: one is refused with a message, or reads the same after `x` has written it.
#![no_main]

// `x` is not a library, so its modules are built here.
#[allow(dead_code)]
#[path = "../../../../xtask/src"]
mod x {
    pub mod disk;
    pub mod packages {
        mod lines;
        pub mod lock;
        pub mod manifest;
        pub use manifest::Request;
    }
}

use ludic_fuzz::{files, read, sow};
use x::disk;
use x::packages::lock;
use x::packages::manifest::Manifest;

libfuzzer_sys::fuzz_target!(init: sow("manifest", seeds()), |bytes: &[u8]| {
    if let Ok(manifest) = Manifest::parse("package.ludic", String::from_utf8_lossy(bytes).into()) {
        for request in manifest.dependencies.iter().map(|dependency| &dependency.request) {
            let longer = manifest.requiring("added", request).expect("a request that was read can be written");
            assert!(longer.dependencies.iter().any(|it| it.name == "added" && it.request == *request));
        }
    }
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join(lock::FILE), bytes).unwrap();
    if let Ok(pins) = lock::read(project.path()) {
        lock::write(project.path(), &pins).unwrap();
        assert!(lock::read(project.path()).unwrap() == pins);
    }
});

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let manifests = files(&["ludic"]).into_iter().filter(|path| path.ends_with("package.ludic"));
    let others = [
        "package \"a\"\nversion \"1.0.0\"\nrequire \"b\" git \"../b\" version \"2.0.0\"\nrequire \"c\" folder \"c\"",
        "package \"b\" git \"../b\" version \"2.0.0\" commit \"0a\" sha256 \"1b\"",
    ];
    manifests.map(read).chain(others.map(Vec::from))
}
