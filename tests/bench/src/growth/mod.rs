//! What ten times the work costs. The growth of replays is in `tools`.

use crate::Settings;
use crate::product::{Product, with_constants};
use crate::report;
use crate::skirmish::{self, Variant};
use crate::targets::{TENFOLD, Target};
use crate::timing::{Samples, take_turns, timed};
use anyhow::Result;

/// Gives the milliseconds that some work takes at a size.
pub type Work<'a> = &'a dyn Fn(u32) -> Result<f64>;

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let cases: [(&str, u32, Work); 5] = [
        ("NPCs, a frame", 1_000, &frame),
        ("NPCs, a frame", 10_000, &frame),
        ("NPCs, a frame", 100_000, &frame),
        ("source lines, to the end of the first frame", 5_000, &compile),
        ("map tiles, to the first path across", 100_000, &cross_map),
    ];
    let wanted = |&(name, size, _): &(&str, u32, Work)| settings.includes(name) && (!settings.quick || size < 100_000);
    compare("Growth", settings, cases.into_iter().filter(wanted))
}

/// Times each case at its size and at ten times that.
pub fn compare<'a>(
    title: &str,
    settings: &Settings,
    cases: impl IntoIterator<Item = (&'a str, u32, Work<'a>)>,
) -> Result<Vec<Target>> {
    let (mut lines, mut targets) = (Vec::new(), Vec::new());
    for (name, size, work) in cases {
        let times = take_turns(&mut [size, 10 * size], settings.rounds().min(3), |size| work(*size))?;
        let [small, large] = [0, 1].map(|nth| Samples::from_iter(times[nth].iter().copied()).median());
        let name = format!("{size} {name}");
        targets.push(Target::new(format!("Growth: ten times {name}"), large / small, TENFOLD));
        lines.push(vec![name, format!("{small:.3}"), format!("{large:.3}"), report::ratio(large / small)]);
    }
    report::table(title, &["work", "ms", "ms for ten times as many", "growth"], lines);
    Ok(targets)
}

fn frame(npcs: u32) -> Result<f64> {
    const FRAMES: u32 = 30;
    let mut product = Product::start("skirmish.ludic", &skirmish::source(npcs, "Fsm", Variant::Settled)?, 1)?;
    let mut play = || timed(|| (0..FRAMES).try_for_each(|_| product.step()));
    play()?;
    Ok(play()?.1 / f64::from(FRAMES))
}

/// Every line of the program is reached on its first frame, so all of it becomes native code.
pub fn source_of(lines: u32) -> String {
    let unit = include_str!("unit.ludic");
    let copies = 0..lines as usize / unit.lines().count();
    copies.map(|copy| unit.replace("_0", &format!("_{copy}"))).collect()
}

fn compile(lines: u32) -> Result<f64> {
    let source = source_of(lines);
    Ok(timed(|| Product::start("large.ludic", &source, 1)?.step())?.1)
}

fn cross_map(tiles: u32) -> Result<f64> {
    let source = with_constants(include_str!("crossing.ludic"), &[("TILES", &tiles)])?;
    let mut product = Product::start("crossing.ludic", &source, 1)?;
    Ok(timed(|| product.step())?.1)
}
