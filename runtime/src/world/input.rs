//! The players' keys and pointers.

/// Both lists are sorted and hold nothing that is at rest, so equal input is equal data.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Input {
    /// Player, key and flags.
    pub(super) keys: Vec<((i32, i32), u8)>,
    pub(super) pointers: Vec<(i32, [i32; 2])>,
}

const HELD: u8 = 1;
const PRESSED: u8 = 2;
const RELEASED: u8 = 4;
/// Changes wait this many bits higher until a frame starts, so a tap between two frames is not lost.
const WAITING: u32 = 2;

impl Input {
    /// Bit 1 is down, 2 is pressed this frame, and 4 is released this frame.
    pub fn key(&self, player: i32, key: i32) -> u8 {
        let flags = lookup(&self.keys, (player, key)) & (HELD | PRESSED | RELEASED);
        flags | u8::from(flags & PRESSED != 0)
    }

    pub fn is_held(&self, player: i32, key: i32) -> bool {
        lookup(&self.keys, (player, key)) & HELD != 0
    }

    pub fn set_key(&mut self, player: i32, key: i32, down: bool) {
        let flags = lookup(&self.keys, (player, key));
        if down != (flags & HELD != 0) {
            let change = if down { PRESSED } else { RELEASED };
            store(&mut self.keys, (player, key), (flags ^ HELD) | change << WAITING);
        }
    }

    pub fn pointer(&self, player: i32) -> [i32; 2] {
        lookup(&self.pointers, player)
    }

    pub fn set_pointer(&mut self, player: i32, at: [i32; 2]) {
        store(&mut self.pointers, player, at);
    }

    pub fn begin_frame(&mut self) {
        self.keys.retain_mut(|(_, flags)| {
            *flags = *flags & HELD | *flags >> WAITING & (PRESSED | RELEASED);
            *flags != 0
        });
    }

    pub fn len(&self) -> usize {
        self.keys.len() + self.pointers.len()
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.keys.clone_from(&other.keys);
        self.pointers.clone_from(&other.pointers);
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = [i32; 3]> {
        let keys = self.keys.iter().map(|&((player, key), flags)| [player, key, flags.into()]);
        let pointers = self.pointers.iter().map(|&(player, [x, y])| [player, x, y]);
        [[self.keys.len() as i32, self.pointers.len() as i32, 0]].into_iter().chain(keys).chain(pointers)
    }
}

fn lookup<K: Ord + Copy, V: Default + Copy>(entries: &[(K, V)], key: K) -> V {
    entries.binary_search_by_key(&key, |entry| entry.0).map_or(V::default(), |at| entries[at].1)
}

fn store<K: Ord + Copy, V: Default + PartialEq>(entries: &mut Vec<(K, V)>, key: K, value: V) {
    let found = entries.binary_search_by_key(&key, |entry| entry.0);
    let (Ok(at) | Err(at)) = found;
    entries.splice(at..at + usize::from(found.is_ok()), (value != V::default()).then_some((key, value)));
}
