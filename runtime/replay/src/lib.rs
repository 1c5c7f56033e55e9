//! Records Ludic games, plays them back, and says where two runs differ. It opens no file itself.
//!
//! ```
//! use ludic::{Options, Program, Settings, Sim};
//! use ludic_replay::{Player, Recorder, Replay};
//!
//! let program = Program::from_source("count.ludic", "var n = 0\nhandler Count { n += 1 }")?;
//! let mut sim = Sim::new(&program, Options::default())?;
//! let mut recorder = Recorder::new(Vec::new(), &mut sim)?;
//! sim.start()?;
//! for _ in 0..1000 {
//!     sim.step()?;
//!     recorder.write(&mut sim)?;
//! }
//! let replay = Replay::from_bytes(recorder.finish(&mut sim)?)?;
//!
//! let mut player = Player::new(&replay, &Settings::default(), Options::default())?;
//! player.seek(1000)?;
//! assert_eq!(player.sim_mut().checksum(), sim.checksum());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blame;
mod compare;
mod differences;
mod error;
mod file;
mod player;
mod private;
mod recorder;
mod synctest;

pub use compare::{Comparison, Parting, check_program, compare};
pub use differences::{Difference, differences};
pub use error::{Error, Moment};
pub use file::Replay;
pub use player::{Played, Player};
pub use recorder::{Recorder, rerecord};
pub use synctest::{Desync, SyncTest, Trial};
