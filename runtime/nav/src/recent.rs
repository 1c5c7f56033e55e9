//! A small cache that forgets what was used longest ago.

pub struct Recent<K, V, const MOST: usize> {
    /// The latest is first.
    entries: Vec<(K, Box<V>)>,
}

impl<K: Clone + PartialEq, V: Default, const MOST: usize> Recent<K, V, MOST> {
    /// The value for `key`, and whether it is a blank one.
    pub fn get(&mut self, key: &K) -> (&mut V, bool) {
        let known = self.entries.iter().position(|entry| entry.0 == *key);
        match known {
            Some(at) => self.entries[..=at].rotate_right(1),
            None => {
                self.entries.truncate(MOST - 1);
                self.entries.insert(0, (key.clone(), Box::default()));
            }
        }
        (&mut self.entries[0].1, known.is_none())
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.iter().map(|entry| &*entry.1)
    }
}

impl<K, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}
