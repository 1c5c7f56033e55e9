//! Finds the system that wrote each difference, by playing one step again on both sides and comparing after each.

use std::sync::mpsc;

use ludic::image::Image;
use rustc_hash::FxHashMap;

use crate::differences::public_then_private;
use crate::private::Private;
use crate::{Difference, Error, Moment, Player};

/// A system's name, and a save of the world after it. Saves are many times smaller than images.
type Stage = (String, Vec<u8>);

/// Names a system for each difference, and puts the earliest first, since later ones tend to follow from it.
/// Private ones stay after the public.
pub fn blame(players: [&mut Player; 2], at: Moment, private: &Private, found: &mut [Difference]) -> Result<(), Error> {
    let [left, right] = players.map(|player| stages(player, at));
    let (left, right) = (left?, right?);
    let mut writers: FxHashMap<(Option<i32>, String), (usize, &str)> = FxHashMap::default();
    for (turn, (name, [a, b])) in aligned(&left, &right).into_iter().enumerate() {
        let now = public_then_private([&Image::from_save(a)?, &Image::from_save(b)?], private);
        let now = now.into_iter().map(|it| (it.entity, it.place));
        // A difference that comes and goes, as when two systems swap places, belongs to whatever brings it back.
        writers = now.map(|key| (key.clone(), writers.get(&key).copied().unwrap_or((turn, name)))).collect();
    }
    let writer = |difference: &Difference| writers.get(&(difference.entity, difference.place.clone())).copied();
    found.iter_mut().for_each(|difference| difference.system = writer(difference).map(|it| it.1.to_owned()));
    found.sort_by_cached_key(|difference| (difference.is_private, writer(difference).map(|it| it.0)));
    Ok(())
}

/// It leaves the player where it was: after the step.
fn stages(player: &mut Player, at: Moment) -> Result<Vec<Stage>, Error> {
    match at {
        Moment::Before(_) => player.restart()?,
        Moment::During(frame) => player.seek(frame)?,
    }
    let (sender, stages) = mpsc::channel();
    let observer = move |name: &str, image: Image| drop(sender.send((name.to_owned(), image.to_save())));
    player.sim_mut().observe_systems(Some(Box::new(observer)));
    let played = player.step();
    player.sim_mut().observe_systems(None);
    played.map(|_| stages.into_iter().collect())
}

/// The points at which both sides have run the same systems, or one has run a system that the other lacks.
fn aligned<'s>(mut left: &'s [Stage], mut right: &'s [Stage]) -> Vec<(&'s str, [&'s [u8]; 2])> {
    let mut points = Vec::new();
    let (Some(a), Some(b)) = (left.first(), right.first()) else { return points };
    let mut saves = [&a.1[..], &b.1[..]];
    while !left.is_empty() || !right.is_empty() {
        let comes_later = |own: &[Stage], other: &[Stage]| {
            own.first()
                .is_none_or(|own| other.first().is_some_and(|it| it.0 != own.0) && other.iter().any(|it| it.0 == own.0))
        };
        let right_waits = comes_later(right, left) && !left.is_empty();
        let left_waits = comes_later(left, right) && !right_waits;
        let mut name = "";
        for (side, (stages, waits)) in [(&mut left, left_waits), (&mut right, right_waits)].into_iter().enumerate() {
            if let Some(stage) = (!waits).then(|| stages.split_off_first()).flatten() {
                (name, saves[side]) = (&stage.0, &stage.1);
            }
        }
        points.push((name, saves));
    }
    points
}
