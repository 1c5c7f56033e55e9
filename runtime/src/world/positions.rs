//! Keeps the spatial index up with `Position`. Writes only mark their block; a search pays for what has moved.

use ludic_compiler::ir::PropertyId;
use ludic_kernels::spatial::Index;

use super::World;

impl World {
    /// Current only after [`Self::update_index`].
    pub fn index(&self) -> &Index {
        &self.index
    }

    pub fn update_index(&mut self) {
        let (Some(fields), Some(position)) = (self.shape.ir.position, self.position_property()) else { return };
        let layout = &self.shape.layout;
        let [blocks, groups] = layout.moved;
        for group in 0..self.blocks().div_ceil(64) {
            if std::mem::take(self.memory.at::<u8>(groups, group)) == 0 {
                continue;
            }
            for block in group * 64..(group + 1) * 64 {
                if std::mem::take(self.memory.at::<u8>(blocks, block)) != 0 {
                    let rows =
                        |id: usize| &self.memory.slice(layout.fields[id].column + 256 * block, 64).as_chunks().0[0];
                    let present = self.memory.get(layout.properties[position.0].present, block);
                    self.index.sync_block(block, present, rows(fields[0].0), rows(fields[1].0));
                }
            }
        }
        self.index.settle();
    }

    /// For when any position may have changed.
    pub fn mark_all_moved(&mut self) {
        self.index.clear();
        (0..self.blocks()).for_each(|block| self.mark_moved(block * 64));
    }

    #[inline]
    pub(super) fn mark_moved(&mut self, slot: usize) {
        let [blocks, groups] = self.shape.layout.moved;
        *self.memory.at::<u8>(blocks, slot >> 6) = 1;
        *self.memory.at::<u8>(groups, slot >> 12) = 1;
    }

    #[inline]
    pub(super) fn position_property(&self) -> Option<PropertyId> {
        self.shape.ir.position.map(|[x, _]| self.shape.ir[x].property)
    }
}
