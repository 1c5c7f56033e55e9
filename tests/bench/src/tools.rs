//! What a user waits for. Runs of `x` are timed as whole processes, from start to exit.

use crate::Settings;
use crate::growth::{self, Work};
use crate::product::Product;
use crate::report;
use crate::skirmish::{self, Variant};
use crate::targets::{Goal, Target};
use crate::timing::{Samples, timed};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// Small enough that the tool, and not the game, takes the time.
const FEW_NPCS: u32 = 20;

pub fn run(settings: &Settings) -> Result<Vec<Target>> {
    let desk = Desk::new(settings)?;
    desk.write_game("game.ludic", FEW_NPCS)?;
    let waits: [(&str, f64, Wait); 2] = [
        ("`x run` to the end of the first frame", 150.0, |desk| desk.x("run game.ludic --frames 1")),
        ("hot reload of 1000 NPCs to the end of the next frame", 200.0, |_| hot_reload()),
    ];
    let (mut lines, mut targets) = (Vec::new(), Vec::new());
    for (name, most, wait) in waits.into_iter().filter(|(name, ..)| settings.includes(name)) {
        let times: Samples = (0..3 * settings.rounds()).map(|_| wait(&desk)).collect::<Result<_>>()?;
        lines.push(vec![name.into(), format!("{:.1}", times.median()), report::percent(times.spread())]);
        targets.push(Target::new(format!("{name}, ms"), times.median(), Goal::AtMost(most)));
    }
    report::table("Waits, importing ludic.npcai", &["work", "median ms", "spread"], lines);

    targets.extend(inspection(settings, &desk)?);

    let cases: [(&str, u32, Work); 6] = [
        ("frames, `x run --record`", 5_000, &|frames| desk.record("a.replay", frames, 1)),
        ("frames, `x replay`", 5_000, &|frames| desk.replay(frames)),
        ("frames, `x diff` of equal replays", 5_000, &|frames| desk.diff(frames)),
        ("NPCs, `x run --save`", 10_000, &|npcs| desk.save(npcs)),
        ("NPCs, `x run --load`", 10_000, &|npcs| desk.load(npcs)),
        ("files, `x test`", 20, &|files| desk.test(files)),
    ];
    targets.extend(growth::compare("Tools", settings, cases.into_iter().filter(|case| settings.includes(case.0)))?);
    Ok(targets)
}

type Wait = fn(&Desk) -> Result<f64>;

/// Compiles an edited skirmish and carries a running world over to it, as `x play` does when a file is saved.
fn hot_reload() -> Result<f64> {
    let mut product = Product::start("game.ludic", &skirmish::source(1_000, "Fsm", Variant::Settled)?, 0)?;
    (0..60).try_for_each(|_| product.step())?;
    let edited = skirmish::source(1_000, "Fsm", Variant::Scattered)?;
    Ok(timed(|| product.reload("game.ludic", &edited).and_then(|()| product.step()))?.1)
}

/// `x why` on ten minutes of 1,000 NPCs, and `x view` on one minute of 200.
fn inspection(settings: &Settings, desk: &Desk) -> Result<Vec<Target>> {
    let (mut lines, mut targets) = (Vec::new(), Vec::new());
    let mut add = |name: &str, figure: f64, most: f64| {
        lines.push(vec![name.into(), format!("{figure:.1}")]);
        targets.push(Target::new(name.to_owned(), figure, Goal::AtMost(most)));
    };
    if settings.includes("`x why`") {
        desk.write_game("long.ludic", 1_000)?;
        desk.x("run long.ludic --frames 36000 --record long.replay")?;
        let mut slowest = 0.0_f64;
        // Together these fall at every distance from a keyframe.
        for frame in (0..12).map(|step| 35_999 - step * 3_025) {
            let ask = |_| desk.x(&format!("why long.replay --entity 500 --frame {frame}"));
            slowest = slowest.max((0..settings.rounds()).map(ask).collect::<Result<Samples>>()?.median());
        }
        add("`x why` at its slowest frame, ms", slowest, 300.0);
    }
    if settings.includes("`x view`") {
        desk.write_game("minute.ludic", 200)?;
        desk.x("run minute.ludic --frames 3600 --record minute.replay")?;
        desk.x("view minute.replay")?;
        add("`x view` page, MB", fs::metadata(desk.folder.path().join("minute.html"))?.len() as f64 / 1e6, 5.0);
    }
    report::table("Inspecting the skirmish", &["work", "figure"], lines);
    Ok(targets)
}

/// An `x`, and a scratch folder to run it in.
pub struct Desk {
    x: PathBuf,
    folder: TempDir,
}

impl Desk {
    pub fn new(settings: &Settings) -> Result<Self> {
        let x = match &settings.x {
            Some(x) => std::path::absolute(x)?,
            None => {
                let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/../../xtask/Cargo.toml");
                escargot::CargoBuild::new().manifest_path(manifest).bin("x").release().run()?.path().into()
            }
        };
        Ok(Self { x, folder: TempDir::new()? })
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.x);
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command
    }

    /// Gives the milliseconds that a run takes.
    pub fn x(&self, arguments: &str) -> Result<f64> {
        let mut command = self.command(arguments);
        let (output, time) = timed(|| command.output().with_context(|| format!("cannot run {}", self.x.display())))?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "x {arguments}: {}\n{said}", output.status);
        Ok(time)
    }

    pub fn write_game(&self, name: &str, npcs: u32) -> Result<()> {
        Ok(fs::write(self.folder.path().join(name), skirmish::source(npcs, "Fsm", Variant::Scattered)?)?)
    }

    fn record(&self, name: &str, frames: u32, threads: u32) -> Result<f64> {
        self.x(&format!("run game.ludic --frames {frames} --threads {threads} --record {name}"))
    }

    fn replay(&self, frames: u32) -> Result<f64> {
        self.record("a.replay", frames, 1)?;
        self.x("replay a.replay")
    }

    fn diff(&self, frames: u32) -> Result<f64> {
        self.record("a.replay", frames, 1)?;
        self.record("b.replay", frames, 2)?;
        self.x("diff a.replay b.replay")
    }

    fn save(&self, npcs: u32) -> Result<f64> {
        self.write_game("army.ludic", npcs)?;
        self.x("run army.ludic --frames 1 --save army.save")
    }

    fn load(&self, npcs: u32) -> Result<f64> {
        self.save(npcs)?;
        self.x("run army.ludic --frames 1 --load army.save")
    }

    /// Each file imports the packages and plays a second of its own fight.
    fn test(&self, files: u32) -> Result<f64> {
        const TEST: &str =
            "test \"a second passes\" {\n  start()\n  tick_fixed(60)\n  expect_eq(Brain.count(), NPCS)\n}\n";
        let folder = self.folder.path().join(format!("tests{files}"));
        fs::create_dir_all(&folder)?;
        for file in 0..files {
            let source = skirmish::source(FEW_NPCS + file % 10, "Fsm", Variant::Settled)?;
            fs::write(folder.join(format!("case{file}.ludic")), source + TEST)?;
        }
        self.x(&format!("test tests{files}"))
    }
}
