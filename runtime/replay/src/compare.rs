//! Plays two runs side by side until they part.

use std::ops::Range;

use ludic::{Ending, Options, Program, Run, RuntimeError, Settings};

use crate::blame::blame;
use crate::differences::public_then_private;
use crate::private::Private;
use crate::{Difference, Error, Moment, Played, Player, Replay};

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    /// The frames that each side holds.
    pub frames: [Range<i32>; 2],
    /// Where the keys, pointers or seeds first differ, if that is before anything else does.
    pub inputs: Option<Parting>,
    /// Where the games first differ.
    pub parting: Option<Parting>,
    /// Where packages' private state first differs, if that is before the games do. It is no difference in behaviour.
    pub private: Option<Moment>,
    /// Set when the recorded source no longer plays, so that only keyframes could be compared.
    pub only_keyframes: bool,
}

#[derive(Debug, Clone)]
pub struct Parting {
    pub at: Moment,
    /// Public ones come first, and among them those written earliest in the frame.
    pub differences: Vec<Difference>,
    /// The runtime error of a side that has one.
    pub error: Option<RuntimeError>,
}

impl Comparison {
    pub fn is_same(&self) -> bool {
        self.inputs.is_none() && self.parting.is_none() && self.frames[0] == self.frames[1]
    }
}

/// Compares the frames that both hold, from the first. Each player is left just after the step where they part.
pub fn compare(left: &mut Player, right: &mut Player) -> Result<Comparison, Error> {
    let frames = [left.replay().frames(), right.replay().frames()];
    let shared = frames[0].start.max(frames[1].start)..frames[0].end.min(frames[1].end);
    let mut comparison = Comparison { frames: frames.clone(), ..Comparison::default() };
    if shared.start > shared.end {
        return Ok(comparison);
    }
    let start = match first_unequal_step(left, right)? {
        _ if frames[0].start != frames[1].start => Some(shared.start),
        Some(Moment::Before(_)) => None,
        Some(Moment::During(frame)) => Some(frame),
        None => return Ok(comparison),
    };
    for player in [&mut *left, &mut *right] {
        match start {
            Some(frame) => player.seek(frame)?,
            None => player.restart()?,
        }
    }
    while let (Some(a), Some(b)) = (left.step()?, right.step()?) {
        [&mut *left, &mut *right].into_iter().for_each(|player| drop(player.sim_mut().take_output()));
        if a.ending == b.ending {
            continue;
        }
        let mut found = unequal_endings(&a.ending, &b.ending);
        let error = b.error.or(a.error);
        let programs = [&*left, &*right].map(|player| player.sim().program().clone());
        let mut private = Private::default();
        if error.is_none() {
            let images = [&left.sim().image(), &right.sim().image()];
            private = Private::between(images, programs.each_ref());
            found.extend(public_then_private(images, &private));
        }
        if found.iter().all(|difference| difference.is_input || difference.is_private) {
            comparison.private = comparison.private.or(found.iter().any(|it| it.is_private).then_some(a.at));
            found.retain(|difference| difference.is_input);
            let parting = Parting { at: a.at, differences: found, error };
            comparison.inputs = comparison.inputs.or(Some(parting).filter(|it| !it.differences.is_empty()));
            continue;
        }
        found.retain(|difference| !difference.is_input || comparison.inputs.is_none());
        if error.is_none() && a.step.run != Run::Entry && b.step.run != Run::Entry {
            blame([left, right], a.at, &private, &mut found)?;
        }
        comparison.parting = Some(Parting { at: a.at, differences: found, error });
        break;
    }
    Ok(comparison)
}

/// Compares a replay, on the left, with its own inputs under `program`, on the right.
pub fn check_program(replay: &Replay, program: &Program, options: &Options) -> Result<Comparison, Error> {
    let mut today = Player::with_program(replay, program, options.clone())?;
    let mut comparison = Comparison { frames: [replay.frames(), replay.frames()], ..Comparison::default() };
    if first_played(&mut today, |_, played| Ok((played.ending != played.step.ending).then_some(())))?.is_none() {
        return Ok(comparison);
    }
    let recorded = Player::new(replay, &Settings::default(), options.clone());
    match recorded.and_then(|mut recorded| compare(&mut recorded, &mut today)) {
        Err(Error::Compile { .. } | Error::Diverged { .. }) => today.restart()?,
        outcome => return outcome,
    }
    comparison.only_keyframes = true;
    comparison.parting = first_played(&mut today, |player, played| {
        let mut found = unequal_endings(&played.step.ending, &played.ending);
        if let (Some(keyframe), None) = (&played.keyframe, &played.error) {
            let images = [&player.keyframe_image(keyframe)?, &player.sim().image()];
            found.extend(public_then_private(images, &Private::between(images, [program; 2])));
        }
        if !found.is_empty() && found.iter().all(|difference| difference.is_private) {
            comparison.private.get_or_insert(played.at);
            return Ok(None);
        }
        Ok((!found.is_empty()).then_some(Parting { at: played.at, differences: found, error: played.error }))
    })?;
    Ok(comparison)
}

fn first_played<T>(
    player: &mut Player,
    mut find: impl FnMut(&Player, Played) -> Result<Option<T>, Error>,
) -> Result<Option<T>, Error> {
    while let Some(played) = player.step()? {
        player.sim_mut().take_output();
        if let Some(found) = find(player, played)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Steps with equal recorded checksums need no playing.
fn first_unequal_step(left: &Player, right: &Player) -> Result<Option<Moment>, Error> {
    let mut frame = left.replay().frames().start;
    if !left.is_faithful() || !right.is_faithful() {
        return Ok(Some(Moment::Before(frame)));
    }
    let [mut left, mut right] = [left, right].map(|player| player.replay().steps(None));
    while let (Some(a), Some(b)) = (left.next()?, right.next()?) {
        let is_frame = a.step.run == Run::Frame;
        if a.step.ending != b.step.ending {
            return Ok(Some(if is_frame { Moment::During(frame) } else { Moment::Before(frame) }));
        }
        frame += i32::from(is_frame);
    }
    Ok(None)
}

/// Checksums aside, which only speak within one program.
pub(crate) fn unequal_endings(left: &Ending, right: &Ending) -> Vec<Difference> {
    let values = [left, right].map(|ending| match ending {
        Ending::Done { quit: false, .. } => "goes on".to_owned(),
        Ending::Done { quit: true, .. } => "quits".to_owned(),
        Ending::Failed { message } => format!("fails with \"{message}\""),
    });
    Vec::from_iter((values[0] != values[1]).then(|| Difference::of("the game", values)))
}
