//! Steps every `countdown` field toward 0.

use super::World;
use super::region::set_bits;

impl World {
    pub fn step_countdowns(&mut self) {
        let (layout, blocks) = (&self.shape.layout, self.blocks());
        for (id, property) in layout.properties.iter().enumerate() {
            if property.countdowns.is_empty() || self.memory.get::<u32>(layout.counts, id) == 0 {
                continue;
            }
            for field in property.countdowns.iter().map(|id| layout.fields[id.0]) {
                let width = field.size / 4;
                for block in 0..blocks {
                    let active = self.memory.get::<u64>(property.active, block);
                    let rows = self.memory.slice_mut(field.column + 64 * block * field.size, 64 * width);
                    match active {
                        u64::MAX => step(rows),
                        _ => set_bits(&[active]).for_each(|bit| step(&mut rows[bit * width..][..width])),
                    }
                }
            }
        }
    }
}

#[inline]
fn step(values: &mut [i32]) {
    // An untouched page stays untouched.
    if values.iter().fold(0, |any, value| any | value) == 0 {
        return;
    }
    values.iter_mut().for_each(|value| *value = value.wrapping_sub(i32::from(*value > 0) - i32::from(*value < 0)));
}
