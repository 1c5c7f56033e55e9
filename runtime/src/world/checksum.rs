//! A hash of the world by value. Handles, absent rows, spare capacity and garbage never reach it.

use bytemuck::Pod;
use ludic_compiler::ir::{FieldId, FunctionId, GlobalId, Type};
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::World;
use super::region::{runs, set_bits};

impl World {
    pub fn checksum(&self) -> i64 {
        let mut sum = Sum { world: self, pieces: Vec::new(), stand_ins: FxHashMap::default(), waiting: Vec::new() };
        sum.entities();
        for (id, global) in self.shape.ir.globals.iter().enumerate() {
            sum.values(&global.ty, self.global(GlobalId(id)));
        }
        sum.rows();
        sum.objects();
        sum.bytes(bytemuck::bytes_of(&[self.map.hash(), self.seed, self.header().frame as u64]));
        self.input.numbers().for_each(|numbers| sum.bytes(bytemuck::bytes_of(&numbers)));
        XxHash3_64::oneshot(&sum.pieces) as i64
    }
}

struct Sum<'w> {
    world: &'w World,
    /// Short pieces, and the hashes of long ones, since the hash is only fast on long input.
    pieces: Vec<u8>,
    /// For a string, its hash. For a list or record, its number in the order of first visits.
    stand_ins: FxHashMap<u32, u64>,
    waiting: Vec<(u32, &'w Type)>,
}

const LONGEST_COPIED: usize = 512;
const MOST_PIECES: usize = 16 << 10;

impl<'w> Sum<'w> {
    fn entities(&mut self) {
        let (world, layout) = (self.world, &self.world.shape.layout);
        self.bytes(&world.header().slots.to_le_bytes());
        self.bytes(world.memory.slice(layout.alive, 4 * world.slots()));
        self.bytes(world.memory.slice(layout.owner, 4 * world.slots()));
        self.bytes(bytemuck::cast_slice(&world.free_slots().collect::<Vec<_>>()));
        self.bytes(world.memory.slice(layout.paused_models, layout.models.len()));
        layout.models.iter().for_each(|&model| self.bytes(bytemuck::cast_slice(world.bitset(model))));
    }

    /// Full blocks are hashed where they lie. The rows of the others are gathered first.
    fn rows(&mut self) {
        let (world, mut full, mut scattered, mut gathered) = (self.world, Vec::new(), Vec::new(), Vec::new());
        for (id, property) in world.used_properties() {
            let present = world.bitset(property.present);
            self.bytes(&(id.0 as u32).to_le_bytes());
            self.bytes(bytemuck::cast_slice(present));
            self.bytes(bytemuck::cast_slice(world.bitset(property.paused)));
            full.clear();
            full.extend(runs(present, |word| word == u64::MAX));
            scattered.clear();
            for run in runs(present, |word| word != u64::MAX) {
                scattered.extend(set_bits(&present[run.start / 64..run.end / 64]).map(|bit| (run.start + bit) as u32));
            }
            for &field in &world.shape.ir[id].fields {
                let ty = world.shape.ir[field].ty.elements().0;
                full.iter().for_each(|slots| self.values(ty, world.rows(field, slots.clone())));
                gather(world, field, &scattered, &mut gathered);
                self.values(ty, &gathered);
            }
        }
    }

    fn objects(&mut self) {
        let (world, mut next) = (self.world, 0);
        while let Some(&(handle, ty)) = self.waiting.get(next) {
            next += 1;
            if let Type::List(_) = ty {
                self.bytes(&(world.heap.len(handle) as u32).to_le_bytes());
            }
            world.each_part(handle, ty, |ty, values| self.values(ty, values));
        }
    }

    /// References go in as runs of one value, since a column of them mostly repeats one.
    #[inline]
    fn values(&mut self, ty: &'w Type, bytes: &[u8]) {
        if !ty.is_reference() && !matches!(ty, Type::Function(_)) {
            return self.bytes(bytes);
        }
        let (mut rest, mut run) = (bytes.as_chunks::<4>().0, [0, 0]);
        while let Some(&first) = rest.first() {
            let whole = 16 * rest.as_chunks::<16>().0.iter().take_while(|&&group| group == [first; 16]).count();
            let count = whole + rest[whole..].iter().take_while(|&&value| value == first).count();
            let stand_in = self.stand_in(u32::from_le_bytes(first), ty);
            if stand_in != run[0] {
                self.bytes(bytemuck::bytes_of(&std::mem::replace(&mut run, [stand_in, 0])));
            }
            (rest, run[1]) = (&rest[count..], run[1] + count as u64);
        }
        self.bytes(bytemuck::bytes_of(&run));
    }

    /// A function goes by its name, because its number shifts whenever the compiler makes another function.
    fn stand_in(&mut self, value: u32, ty: &'w Type) -> u64 {
        let (ir, heap) = (&self.world.shape.ir, &self.world.heap);
        match ty {
            _ if value == 0 => 0,
            Type::Function(_) => XxHash3_64::oneshot(ir[FunctionId(value as usize - 1)].name.as_bytes()),
            _ => *self.stand_ins.entry(value).or_insert_with(|| {
                if *ty == Type::String {
                    return XxHash3_64::oneshot_with_seed(heap.kind(value).into(), heap.chars(value).bytes());
                }
                self.waiting.push((value, ty));
                self.waiting.len() as u64
            }),
        }
    }

    #[inline]
    fn bytes(&mut self, bytes: &[u8]) {
        if self.pieces.len() > MOST_PIECES {
            let so_far = XxHash3_64::oneshot(&self.pieces);
            so_far.to_le_bytes().as_slice().clone_into(&mut self.pieces);
        }
        if bytes.len() <= LONGEST_COPIED {
            self.pieces.extend_from_slice(bytes);
        } else {
            self.pieces.extend(XxHash3_64::oneshot(bytes).to_le_bytes());
        }
    }
}

fn gather(world: &World, field: FieldId, slots: &[u32], into: &mut Vec<u8>) {
    fn of<T: Pod>(column: &[u8], slots: &[u32], into: &mut [u8]) {
        let (column, into) = (bytemuck::cast_slice::<_, T>(column), bytemuck::cast_slice_mut(into));
        into.iter_mut().zip(slots).for_each(|(row, &slot)| *row = column[slot as usize]);
    }
    let (column, size) = (world.rows(field, 0..world.slots()), world.shape.layout.fields[field.0].size);
    into.resize(slots.len() * size, 0);
    match size {
        1 => of::<u8>(column, slots, into),
        4 => of::<[u8; 4]>(column, slots, into),
        8 => of::<[u8; 8]>(column, slots, into),
        _ => {
            for (at, &slot) in slots.iter().enumerate() {
                into[at * size..][..size].copy_from_slice(world.row(field, slot as usize));
            }
        }
    }
}
