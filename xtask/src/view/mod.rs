//! `x view`: writes the inspector, one HTML page that needs nothing else. The page's own files are in `inspector/`.

mod reel;
mod tracks;

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use ludic::{Entity, Settings};
use ludic_replay::{Error, Parting, Player, compare};
use serde_json::{Value, json};

use crate::simulate::EngineArgs;
use crate::{disk, replay, terminal};
use reel::Reel;

#[derive(clap::Args)]
pub struct Args {
    /// A file made by `--record`, or two to show side by side from where they part
    #[arg(value_name = "REPLAY", required = true, num_args = 1..=2)]
    replays: Vec<PathBuf>,
    /// The page to write [default: the first replay's name, with `.html`]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The first frame to include
    #[arg(long, value_name = "N")]
    from: Option<i32>,
    /// The last frame to include
    #[arg(long, value_name = "N")]
    to: Option<i32>,
    /// Include only these entities
    #[arg(long, value_name = "E,...", value_delimiter = ',', value_parser = clap::value_parser!(i32).range(0..))]
    entity: Vec<i32>,
    #[command(flatten)]
    engine: EngineArgs,
}

const PAGE: &str = include_str!("../../inspector/src/page.html");
const STYLE: &str = include_str!("../../inspector/src/page.css");
/// Each comes after those that it imports.
const SCRIPTS: [&str; 7] = [
    include_str!("../../inspector/src/tracks.js"),
    include_str!("../../inspector/src/data.js"),
    include_str!("../../inspector/src/dom.js"),
    include_str!("../../inspector/src/stage.js"),
    include_str!("../../inspector/src/timeline.js"),
    include_str!("../../inspector/src/details.js"),
    include_str!("../../inspector/src/main.js"),
];

/// Frames shown ahead of the one on which two replays part.
const RUN_UP: i32 = 120;
const MOST_DIFFERENCES: usize = 50;

pub fn run(args: &Args) -> Result<ExitCode> {
    let output = args.output.clone().unwrap_or_else(|| args.replays[0].with_extension("html"));
    let is_output = |path: &PathBuf| path.canonicalize().is_ok_and(|path| Some(path) == output.canonicalize().ok());
    ensure!(
        !args.replays.iter().any(is_output),
        "`{}` is the replay itself; name another page with `-o`",
        output.display()
    );
    let mut players = args.replays.iter().map(|path| open(path, args)).collect::<Result<Vec<_>>>()?;
    let parting = match &mut players[..] {
        [left, right] => {
            let comparison = compare(left, right).map_err(|error| replay::unplayable(&args.replays[0], error))?;
            comparison.parting.or(comparison.inputs)
        }
        _ => None,
    };
    let held = players.iter().map(|player| player.replay().frames());
    let held = held.reduce(|a, b| a.start.max(b.start)..a.end.max(b.end)).expect("there is at least one replay");
    let frames = choose_frames(args, &held, parting.as_ref())?;

    let chosen: Vec<_> = args.entity.iter().copied().map(Entity).collect();
    let mut reels = Vec::new();
    for (path, player) in args.replays.iter().zip(&mut players) {
        let own = frames.start..frames.end.min(player.replay().frames().end);
        let reel = match own.is_empty() {
            true => Err(Error::NoSuchFrame { frame: own.start, frames: player.replay().frames() }),
            false => Reel::film(player, own, &chosen),
        };
        reels.push(reel.map_err(|error| replay::unplayable(path, error))?);
    }
    let frames = frames.start..reels.iter().map(|reel| reel.frames.end).max().unwrap_or(frames.end);
    if let Some(absent) = chosen.iter().find(|&&entity| !reels.iter().any(|reel| reel.has_seen(entity))) {
        bail!("there is no entity {} on any of frames {} to {}", absent.0, frames.start, frames.end - 1);
    }

    let left_out = left_out(args, &held, &frames, &reels);
    left_out.iter().for_each(terminal::note);
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut bytes = Vec::new();
    let sides: Vec<_> =
        reels.into_iter().zip(&args.replays).map(|(reel, path)| reel.finish(name(path), &mut bytes)).collect();
    let parting = parting.as_ref().map(parting_json);
    let header =
        json!({ "start": frames.start, "end": frames.end, "leftOut": left_out, "parting": parting, "sides": sides });
    let page = page(&header, &bytes)?;
    disk::replace_file(&output, &page)?;
    say!("wrote `{}` ({} KB)", output.display(), page.len().div_ceil(1000));
    Ok(ExitCode::SUCCESS)
}

fn open(path: &Path, args: &Args) -> Result<Player> {
    let settings = Settings { trace: true, ..Settings::default() };
    Player::new(&replay::open(path)?, &settings, args.engine.options()).map_err(|error| replay::unplayable(path, error))
}

/// A `--to` past the end means the end.
fn choose_frames(args: &Args, held: &Range<i32>, parting: Option<&Parting>) -> Result<Range<i32>> {
    let run_up = parting.map_or(held.start, |parting| (parting.at.frame() - RUN_UP).max(held.start));
    let from = args.from.unwrap_or(if args.to.is_some_and(|to| to < run_up) { held.start } else { run_up });
    if !held.contains(&from) {
        return Err(replay::unplayable(&args.replays[0], Error::NoSuchFrame { frame: from, frames: held.clone() }));
    }
    let to = args.to.unwrap_or(i32::MAX).min(held.end - 1);
    ensure!(from <= to, "`--to {to}` is before the first frame, {from}");
    Ok(from..to + 1)
}

fn left_out(args: &Args, held: &Range<i32>, frames: &Range<i32>, reels: &[Reel]) -> Vec<String> {
    let mut notes = Vec::new();
    if frames != held {
        let ([from, to], [first, last]) = ([frames.start, frames.end - 1], [held.start, held.end - 1]);
        notes.push(format!(
            "the page holds frames {from} to {to} of {first} to {last}; `--from` and `--to` choose others"
        ));
    }
    if !args.entity.is_empty() {
        let entities: Vec<_> = args.entity.iter().map(i32::to_string).collect();
        notes.push(format!("the page holds only these entities: {}", entities.join(", ")));
    }
    if let Some(stride) = reels.iter().map(|reel| reel.stride).max().filter(|&stride| stride > 1) {
        notes.push(format!(
            "fields and explanations are kept as seldom as every {stride} frames, and explanations also whenever a state \
             changes; for every frame, narrow the page with `--from`, `--to` or `--entity`, or use `x why`"
        ));
    }
    notes
}

fn parting_json(parting: &Parting) -> Value {
    let difference = |it: &ludic_replay::Difference| json!({ "entity": it.entity, "subject": it.subject(), "values": it.values, "system": it.system });
    let listed: Vec<_> = parting.differences.iter().take(MOST_DIFFERENCES).map(difference).collect();
    json!({ "frame": parting.at.frame(), "differences": listed, "count": parting.differences.len() })
}

/// All that comes from the game is in one block of Base64, so none of it can be taken for markup.
fn page(header: &Value, tracks: &[u8]) -> Result<String> {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
    packer.write_all(format!("{header}\n").as_bytes())?;
    packer.write_all(tracks)?;
    let lines = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !line.starts_with("import "));
    let page = PAGE.replace("/* style */", STYLE).replace("/* script */", &lines.collect::<Vec<_>>().join("\n"));
    Ok(page.replace("/* data */", &BASE64_STANDARD.encode(packer.finish()?)))
}
