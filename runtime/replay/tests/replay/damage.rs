//! Damaged files get an error. Files that pass their checks but lie never reach generated code.

use ludic::container::{self, Format, FormatError, Writer};
use ludic::image::{Base, Image};
use ludic::{Drops, LoadError};
use ludic_replay::{Replay, differences};

use crate::support::{ZOO, after, compile, record_with, unstarted, verified};

fn save() -> Vec<u8> {
    after(&compile(ZOO), 12).save().unwrap()
}

fn replay() -> Vec<u8> {
    record_with(&compile(ZOO), 6, |frame, sim| sim.set_key(0, 'f' as i32, frame == 2))
}

fn flips(bytes: &[u8]) -> impl Iterator<Item = (usize, Vec<u8>)> {
    (0..bytes.len()).map(|at| {
        let mut flipped = bytes.to_vec();
        flipped[at] ^= 1 << (at % 8);
        (at, flipped)
    })
}

#[test]
fn every_flipped_byte_is_an_error() {
    flips(&save()).for_each(|(at, save)| assert!(Image::from_save(&save).is_err(), "byte {at} of the save"));
    flips(&replay()).for_each(|(at, replay)| assert!(Replay::from_bytes(replay).is_err(), "byte {at} of the replay"));
}

#[test]
fn a_save_of_any_other_length_is_an_error() {
    let save = save();
    for length in 8..save.len() {
        assert!(matches!(Image::from_save(&save[..length]), Err(FormatError::CutShort)), "{length} bytes");
    }
    assert!(matches!(Image::from_save(&[&save[..], &[0]].concat()), Err(FormatError::Damaged(_))));
}

#[test]
fn a_truncated_replay_plays_its_whole_steps_and_says_so() {
    let (bytes, mut counts) = (replay(), Vec::new());
    for length in 8..bytes.len() {
        match Replay::from_bytes(bytes[..length].to_vec()) {
            Ok(replay) if counts.last() != Some(&replay.frames().len()) => {
                assert!(replay.is_cut_short());
                assert_eq!(verified(&replay).frame(), replay.frames().end);
                counts.push(replay.frames().len());
            }
            Ok(replay) => assert!(replay.is_cut_short()),
            Err(error) => assert!(counts.is_empty() && matches!(error, FormatError::CutShort), "{length}: {error}"),
        }
    }
    assert_eq!(counts, [0, 1, 2, 3, 4, 5, 6]);
    assert!(!Replay::from_bytes(bytes).unwrap().is_cut_short());
}

#[test]
fn the_wrong_file_and_a_newer_one_are_named() {
    let error = |save: &[u8]| Image::from_save(save).unwrap_err().to_string();
    assert_eq!(error(b""), "it is not a Ludic save");
    assert_eq!(error(ZOO.as_bytes()), "it is not a Ludic save");
    assert_eq!(error(&replay()), "it is a replay, not a save");
    let mut newer = save();
    newer[8] = 2;
    assert!(error(&newer).starts_with("it is of format version 2"));
}

#[test]
fn impossible_values_are_refused() {
    fn column(image: &mut Image, base: Base, lists: u16) -> &mut [u8] {
        let mut columns = image.properties.iter_mut().flat_map(|it| &mut it.fields).chain(&mut image.globals);
        &mut columns.find(|it| (it.ty.base, it.ty.lists) == (base, lists) && !it.rows.is_empty()).unwrap().rows
    }
    let lies: [fn(&mut Image); 11] = [
        |image| column(image, Base::Bool, 0)[0] = 2,
        |image| column(image, Base::String, 0)[2] = 1,
        |image| column(image, Base::Function, 0)[0] = 99,
        |image| column(image, Base::Int, 1)[2] = 1,
        |image| column(image, Base::String, 1)[0] += 1,
        |image| image.objects.iter_mut().for_each(|object| object.bytes.push(0)),
        |image| image.free.push(0),
        |image| image.slots.iter_mut().for_each(|slot| slot.generation = 2048),
        |image| image.slots.iter_mut().for_each(|slot| slot.model = slot.model.map(|_| 9)),
        |image| image.properties.iter_mut().for_each(|property| property.slots.reverse()),
        |image| image.map.width = 5,
    ];
    let mut sim = after(&compile(ZOO), 12);
    for (number, lie) in lies.iter().enumerate() {
        let mut image = sim.image();
        lie(&mut image);
        let outcome = sim.load(&image.to_save(), Drops::Allow);
        assert!(matches!(outcome, Err(LoadError::Format(FormatError::Damaged(_)))), "lie {number}: {outcome:?}");
    }
}

/// Changes the bytes beneath the compression and the checks, so that they reach the decoder and the loader.
#[test]
fn a_world_that_loads_is_safe_to_run() {
    let program = compile(ZOO);
    let original = after(&program, 12).image();
    let (plain, mut random, mut loaded) = (container::encode(&original), fastrand::Rng::with_seed(1), 0);
    for _ in 0..1500 {
        let mut bytes = plain.clone();
        for _ in 0..random.usize(1..3) {
            bytes[random.usize(..plain.len())] = if random.bool() { random.u8(..) } else { random.u8(..12) };
        }
        let Ok(image) = container::decode::<Image>(&bytes) else { continue };
        let mut sim = unstarted(&program);
        if sim.load(&image.to_save(), Drops::Allow).is_ok() {
            differences(&original, &image);
            let _ = (0..3).try_for_each(|_| sim.step());
            Image::from_save(&sim.image().to_save()).unwrap();
            loaded += 1;
        }
    }
    assert!(loaded > 300, "only {loaded} loaded");
}

#[test]
fn a_huge_stated_length_allocates_nothing() {
    let mut writer = Writer::new(Vec::new(), Format::Save).unwrap();
    // The hash, frame and seed, and then a count of 2^60 enums.
    writer.chunk(b'W', &container::pack(&(0, 0, 0, 1u64 << 60))).unwrap();
    assert!(matches!(Image::from_save(&writer.into_inner()), Err(FormatError::Damaged(_))));
}
