//! Maps of every format. The first byte chooses the extension, and any file that the map names has the same bytes.
#![no_main]

use ludic_fuzz::{files, read, sow};

const EXTENSIONS: [&str; 4] = ["txt", "map", "tmx", "tmj"];

libfuzzer_sys::fuzz_target!(init: sow("map", seeds()), |bytes: &[u8]| {
    let Some((&kind, bytes)) = bytes.split_first() else { return };
    let path = format!("level.{}", EXTENSIONS[usize::from(kind) % EXTENSIONS.len()]);
    match ludic_maps::read(&path, &|_| Ok(Some(bytes.to_vec()))) {
        Ok(map) => {
            for (_, value) in map.objects.iter().flat_map(|object| &object.properties) {
                assert!(!matches!(value, ludic_maps::Value::Object(index) if *index >= map.objects.len()));
            }
        }
        Err(error) => assert!(!error.cause.is_empty()),
    }
});

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = vec![b"\x01type octile\nheight 2\nwidth 3\nmap\n.@T\n..W\n".to_vec()];
    for (kind, extension) in (0..).zip(EXTENSIONS) {
        seeds.extend(files(&[extension]).iter().map(|path| [vec![kind], read(path)].concat()));
    }
    // The reader's own tests have the rarer parts of Tiled's formats, in raw strings.
    let tests = String::from_utf8(read("runtime/maps/tests/reading.rs")).unwrap();
    let samples = tests.split("r#\"").skip(1).filter_map(|rest| rest.split("\"#").next());
    seeds.extend(samples.map(|text| [&[if text.starts_with('<') { 2 } else { 3 }], text.as_bytes()].concat()));
    seeds
}
