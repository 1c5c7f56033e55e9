//! Puts declarations in source order with imports expanded, and works out which packages see which.

use ludic_syntax::FileId;

use super::{Loaded, UnitId};
use crate::with_stack;

pub fn arrange(loaded: &mut Loaded, prelude: FileId) {
    let mut direct = vec![Vec::new(); loaded.units.len()];
    for file in &loaded.files {
        direct[file.unit.0].extend(file.imports.iter().map(|(_, id)| loaded.files[id.0 as usize].unit));
    }
    let by_name = |unit: &UnitId| loaded.units[unit.0].name.clone();
    for imports in &mut direct {
        imports.sort_by_key(by_name);
        imports.dedup();
    }
    for index in 0..loaded.units.len() {
        let mut sees = Vec::new();
        dependencies_first(UnitId(index), &direct, &mut vec![false; direct.len()], &mut sees);
        loaded.units[index].sees = sees;
    }
    let mut packages: Vec<_> = (1..loaded.units.len()).map(UnitId).collect();
    packages.sort_by_key(|&unit| (unit != UnitId::PRELUDE, !is_standard(loaded, unit), &loaded.units[unit.0].name));
    let (mut seen, mut ranked) = (vec![false; direct.len()], Vec::new());
    for unit in packages.into_iter().chain([UnitId::GAME]) {
        dependencies_first(unit, &direct, &mut seen, &mut ranked);
    }
    for (rank, unit) in ranked.into_iter().enumerate() {
        loaded.units[unit.0].rank = rank;
    }

    let (mut seen, mut order) = (vec![false; loaded.files.len()], Vec::new());
    expand(loaded, prelude, &mut seen, &mut order);
    let prelude_items = order.len();
    expand(loaded, FileId(0), &mut seen, &mut order);
    pin_standard_packages(loaded, &mut order[prelude_items..]);
    loaded.order = order;
}

fn is_standard(loaded: &Loaded, unit: UnitId) -> bool {
    loaded.units[unit.0].name.starts_with("ludic.")
}

/// Gathers the standard packages where the first was imported, in an order that the game's imports cannot change.
fn pin_standard_packages(loaded: &Loaded, order: &mut [(FileId, usize)]) {
    let unit = |&(file, _): &(FileId, usize)| loaded.files[file.0 as usize].unit;
    if let Some(first) = order.iter().position(|item| is_standard(loaded, unit(item))) {
        let rank = |unit| if is_standard(loaded, unit) { loaded.units[unit.0].rank } else { usize::MAX };
        order[first..].sort_by_key(|item| rank(unit(item)));
    }
}

fn dependencies_first(unit: UnitId, direct: &[Vec<UnitId>], seen: &mut [bool], order: &mut Vec<UnitId>) {
    if !std::mem::replace(&mut seen[unit.0], true) {
        for &import in &direct[unit.0] {
            with_stack(|| dependencies_first(import, direct, seen, order));
        }
        order.push(unit);
    }
}

fn expand(loaded: &Loaded, id: FileId, seen: &mut [bool], order: &mut Vec<(FileId, usize)>) {
    if std::mem::replace(&mut seen[id.0 as usize], true) {
        return;
    }
    let file = &loaded.files[id.0 as usize];
    let mut imports = file.imports.iter().peekable();
    for place in 0..file.tree.items.len() {
        while let Some(&(_, import)) = imports.next_if(|(at, _)| *at == place) {
            with_stack(|| expand(loaded, import, seen, order));
        }
        order.push((id, place));
    }
}
