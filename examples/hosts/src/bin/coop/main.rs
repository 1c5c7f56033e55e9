//! Two-player co-op on the `ggrs` rollback crate. Both peers run here, over loopback, with delayed and lost packets.

mod bad_link;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ggrs::{GgrsError, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use ludic::{Options, Program, Sim, Snapshot};

use bad_link::BadLink;

const FRAMES: i32 = 400;
/// A player's input has a bit for each of these.
const KEYS: [char; 5] = ['w', 'a', 's', 'd', 'f'];

struct Coop;

impl ggrs::Config for Coop {
    type Input = u8;
    type State = Snapshot;
    type Address = SocketAddr;
}

struct Peer {
    player: usize,
    session: P2PSession<Coop>,
    sim: Sim,
    /// Stands in for the player's hands.
    whims: fastrand::Rng,
    keys: u8,
    /// By frame. A rollback overwrites those that were guesses.
    checksums: BTreeMap<i32, i64>,
    rollbacks: u32,
}

fn main() -> Result<()> {
    let program = Program::from_source("coop.ludic", include_str!("../../../coop.ludic"))?;
    let [first, second] = [BadLink::open(1)?, BadLink::open(2)?];
    let addresses = [first.address()?, second.address()?];
    let mut peers = [Peer::new(&program, 0, first, addresses[1])?, Peer::new(&program, 1, second, addresses[0])?];

    // A few frames past the last, so that the last is no guess.
    while peers.iter().any(|peer| peer.session.confirmed_frame().min(peer.session.current_frame()) < FRAMES + 20) {
        peers.iter_mut().try_for_each(Peer::tick)?;
        std::thread::sleep(Duration::from_millis(1));
    }

    for peer in &peers {
        println!("player {}: checksum {} after {} rollbacks", peer.player, peer.checksums[&FRAMES], peer.rollbacks);
    }
    ensure!(peers[0].checksums.range(..=FRAMES).eq(peers[1].checksums.range(..=FRAMES)), "the peers disagree");
    Ok(())
}

impl Peer {
    fn new(program: &Program, player: usize, link: BadLink, other: SocketAddr) -> Result<Self> {
        let session = SessionBuilder::new()
            .with_disconnect_timeout(Duration::from_secs(60))
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(other), 1 - player)?
            .start_p2p_session(link)?;
        // The peers need the same source and seed, and nothing else.
        let mut sim = Sim::new(program, Options { seed: 7, threads: 1 + player, ..Options::default() })?;
        sim.start()?;
        let whims = fastrand::Rng::with_seed(player as u64);
        Ok(Self { player, session, sim, whims, keys: 0, checksums: BTreeMap::new(), rollbacks: 0 })
    }

    fn tick(&mut self) -> Result<()> {
        self.session.poll_remote_clients();
        if self.session.current_state() != SessionState::Running {
            return Ok(());
        }
        if self.whims.u8(..10) == 0 {
            self.keys = self.whims.u8(..1 << KEYS.len());
        }
        self.session.add_local_input(self.player, self.keys)?;
        match self.session.advance_frame() {
            Err(GgrsError::PredictionThreshold) => Ok(()),
            requests => requests?.into_iter().try_for_each(|request| self.serve(request)),
        }
    }

    fn serve(&mut self, request: GgrsRequest<Coop>) -> Result<()> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(self.sim.snapshot()), None),
            GgrsRequest::LoadGameState { cell, .. } => {
                self.sim.restore(&*cell.data().context("ggrs loads only what it has saved")?);
                self.rollbacks += 1;
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                for (player, (keys, _)) in inputs.into_iter().enumerate() {
                    for (bit, key) in KEYS.into_iter().enumerate() {
                        self.sim.set_key(player, key as i32, keys >> bit & 1 != 0);
                    }
                }
                self.sim.step()?;
                self.checksums.insert(self.sim.frame(), self.sim.checksum());
            }
        }
        Ok(())
    }
}
