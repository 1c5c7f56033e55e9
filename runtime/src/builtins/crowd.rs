//! Crowds: scratch sets of points. Generated code fills their columns in place, and kernels answer from them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use arrayvec::ArrayVec;
use ludic_kernels::spatial::{self, Members, Search, SimdLevel};
use ludic_kernels::tiles::Walls;

use super::lanes::{self, MOST_LANES};
use super::search::{SEARCH, charge_gathered};
use super::word::CrowdAddress;
use crate::Entity;
use crate::fault::{Outcome, fail};
use crate::limits::MAX_CROWDS;
use crate::sim::{Context, LARGE_WORLD, Machine};
use crate::world::region::{Region, set_bits};

/// Offsets from a crowd's address. Each column has an `i32` for every slot, but that of groups a byte.
pub mod columns {
    use crate::world::layout::SLOTS;

    /// A `u32` of the flags below.
    pub const STAGE: usize = 0;
    pub const ASKED: u32 = 1;
    pub const PUSHES_SUMMED: u32 = 2;
    pub const GROUPS_SUMMED: u32 = 4;

    pub(super) const NUMBER: usize = 8;
    /// Bitsets of the members, and of those that were given something to carry.
    pub const PRESENT: usize = 64;
    pub const CARRYING: usize = PRESENT + SLOTS / 8;
    pub const HANDLE: usize = column(0);
    pub const PLACE: [usize; 2] = [column(1), column(2)];
    pub const GROUP: usize = column(3);
    pub const SCALE: usize = column(4);
    pub const RADIUS: usize = column(5);
    pub const CARRIED: [usize; 2] = [column(6), column(7)];
    /// Push, centre and mean.
    pub const RESULTS: [[usize; 2]; 3] = [[column(8), column(9)], [column(10), column(11)], [column(12), column(13)]];
    pub(super) const SIZE: usize = column(14);

    /// The gap keeps one slot's rows out of the same cache set.
    const fn column(index: usize) -> usize {
        SLOTS + index * (4 * SLOTS + 7 * 4096 + 3 * 64)
    }
}
use columns::*;

/// A stack of crowds. Those above `in_use` keep their memory for the next frame.
pub struct Crowds {
    all: Vec<Crowd>,
    in_use: usize,
    simd: SimdLevel,
}

struct Crowd {
    memory: Region,
    /// The kernel moves here when the first search, from whichever thread, has built it.
    built: OnceLock<Box<spatial::Crowd>>,
    idle: Mutex<Option<Box<spatial::Crowd>>>,
}

super::natives! {
    /// An empty crowd. It lasts until the end of the running system.
    [Exclusive] fn new in Crowd(context) -> CrowdAddress {
        context.charge(100 + context.world().blocks())?;
        let machine = context.machine_mut();
        machine.crowds.open(machine.world.most_blocks())
    }

    /// The nearest member within `range` pixels times its scale, or `none`. Ties go to the lower slot. It must be in one
    /// of `groups` (a bit each) and in the cone of `fov` degrees around `facing`, and come later in that order than
    /// `after`. When `tile`, a tile's side in pixels, is above 0, no `wall` or `also` glyph may hide it.
    [ReadsCrowd] fn nearest in Crowd(
        context, crowd: CrowdAddress, x: i32, y: i32, range: i32, groups: i64 = "-1", facing: i32 = "0", fov: i32 = "360",
        except: Entity = "none", after: Entity = "none", tile: i32 = "0", wall: i32 = "-1", also: i32 = "-1",
    ) -> Entity {
        context.charge(SEARCH)?;
        let (machine, crowd, kernel) = searchable(context, crowd);
        let search = crowd.search(groups as u64, [x, y, range, facing, fov, except.0, after.0, tile, wall, also]);
        Ok(kernel.nearest(&search, machine.world.map()).map_or(Entity::NONE, |slot| crowd.handle(slot)))
    }

    /// Pushes members on the scratch stack, and gives its height before.
    [ReadsCrowd] fn gather_crowd in Core(context, crowd: CrowdAddress, x: i32, y: i32, radius: i32) -> i32 {
        context.charge(SEARCH)?;
        let mut gathered = std::mem::take(&mut context.gathered);
        let ((_, crowd, kernel), height) = (searchable(context, crowd), gathered.len());
        kernel.within([x, y], radius, &mut gathered);
        gathered[height..].iter_mut().for_each(|slot| *slot = crowd.handle(*slot).0 as u32);
        context.gathered = gathered;
        charge_gathered(context, height)
    }

    /// Works out how each member is pushed by the others within its radius. `Crowd.push` then tells.
    [Exclusive] fn sum_pushes in Crowd(context, crowd: CrowdAddress) {
        sum(context, crowd, PUSHES_SUMMED, |kernel, members, [push, ..], threads| kernel.sum_pushes(members, push, threads))
    }

    /// Works out, for each member, the centre of the others of its group within its radius and the mean of what they
    /// carry. `Crowd.center` and `Crowd.mean` then tell.
    [Exclusive] fn sum_groups in Crowd(context, crowd: CrowdAddress) {
        let machine = context.machine_mut();
        let number = machine.crowds.number(crowd);
        machine.crowds.all[number].zero_uncarried(machine.world.most_blocks());
        sum(context, crowd, GROUPS_SUMMED, |kernel, members, [_, center, mean], threads| {
            kernel.sum_groups(members, center, mean, threads);
        })
    }
}

/// `Crowd.nearest` for the lanes of a wide form, which is quicker than one search after another.
pub extern "C" fn nearest_in_lanes(context: &mut Context, _: usize, mask: u32) {
    let Some(first) = lanes::each(mask).next() else { return };
    let address = context.lanes.argument(0, first);
    searchable(context, CrowdAddress(address as usize));
    let (machine, call) = (context.machine(), &context.lanes);
    let crowd = &machine.crowds.all[machine.crowds.number(CrowdAddress(address as usize))];
    let asking = lanes::each(mask).fold(0, |all, lane| all | u32::from(call.argument(0, lane) == address) << lane);
    let mut searches = ArrayVec::<_, MOST_LANES>::new();
    for lane in lanes::each(asking) {
        let int = |nth: usize| call.words[2 * nth][lane];
        let ints = [int(1), int(2), int(3), int(5), int(6), int(7), int(8), int(9), int(10), int(11)];
        searches.push(crowd.search(call.argument(4, lane), ints));
    }
    let (kernel, mut found) = (crowd.built.get().expect("it was just built"), [None; MOST_LANES]);
    kernel.nearest_each(&searches, machine.world.map(), &mut found[..searches.len()]);
    let mut handles = [Entity::NONE.0; MOST_LANES];
    for (lane, &slot) in lanes::each(asking).zip(&found) {
        handles[lane] = slot.map_or(Entity::NONE, |slot| crowd.handle(slot)).0;
    }
    context.lanes.words[0] = handles;
    context.lanes.steps =
        std::array::from_fn(|lane| if asking >> lane & 1 != 0 { SEARCH as i32 } else { lanes::FAILED });
}

#[inline]
fn searchable(context: &mut Context, address: CrowdAddress) -> (&Machine, &Crowd, &spatial::Crowd) {
    let crowds = &context.machine().crowds;
    let number = crowds.number(address);
    if crowds.all[number].built.get().is_none() {
        let pool = if context.shared { None } else { pool(context.machine_mut()) };
        let (crowd, blocks) = (&context.machine().crowds.all[number], context.world().most_blocks());
        crowd.built.get_or_init(|| {
            let mut kernel =
                crowd.idle.lock().expect("kernels do not panic").take().expect("an unbuilt kernel is idle");
            crowd.reach(ASKED);
            on(pool, |threads| kernel.build(&crowd.members(blocks), threads));
            kernel
        });
    }
    let crowd = &context.machine().crowds.all[number];
    (context.machine(), crowd, crowd.built.get().expect("it was just built"))
}

fn sum(
    context: &mut Context,
    address: CrowdAddress,
    stage: u32,
    run: impl FnOnce(&mut spatial::Crowd, &Members, [[&mut [i32]; 2]; 3], bool) + Send,
) -> Outcome {
    context.charge(100 + 400 * context.world().slots())?;
    let machine = context.machine_mut();
    let (pool, blocks, number) = (pool(machine), machine.world.most_blocks(), machine.crowds.number(address));
    let crowd = &mut machine.crowds.all[number];
    let built = crowd.built.take();
    let was_built = built.is_some();
    let mut kernel = built.or_else(|| crowd.idle().take()).expect("a kernel is built or idle");
    crowd.reach(ASKED | stage);
    // SAFETY: no code is running on the crowd, and its results are apart from each other and from its members.
    let results = RESULTS.map(|pair| pair.map(|column| unsafe { crowd.memory.claim(column, 64 * blocks) }));
    on(pool, |threads| run(&mut kernel, &crowd.members(blocks), results, threads));
    if was_built {
        crowd.built = kernel.into()
    } else {
        *crowd.idle() = Some(kernel)
    }
    Ok(())
}

fn pool(machine: &mut Machine) -> Option<&'static micropool::ThreadPool> {
    if machine.world.blocks() < LARGE_WORLD { None } else { machine.workers.pool() }
}

fn on(pool: Option<&'static micropool::ThreadPool>, work: impl FnOnce(bool) + Send) {
    match pool {
        Some(pool) => pool.install(|| work(true)),
        None => work(false),
    }
}

impl Crowds {
    pub fn new(simd: SimdLevel) -> Self {
        Self { all: Vec::new(), in_use: 0, simd }
    }

    pub fn in_use(&self) -> usize {
        self.in_use
    }

    /// Ends every crowd but the first `keep`.
    pub fn release(&mut self, keep: usize) {
        self.in_use = keep;
    }

    fn open(&mut self, blocks: usize) -> Outcome<CrowdAddress> {
        if self.in_use == MAX_CROWDS {
            fail!("there would be more than 1,024 crowds at once");
        }
        if self.in_use == self.all.len() {
            let idle = Mutex::new(Some(Box::new(spatial::Crowd::with_level(self.simd))));
            self.all.push(Crowd { memory: Region::reserve(SIZE)?, built: OnceLock::new(), idle });
        }
        let crowd = &mut self.all[self.in_use];
        if let Some(mut kernel) = crowd.built.take() {
            kernel.clear();
            *crowd.idle() = Some(kernel);
        }
        *crowd.memory.at(STAGE, 0) = 0u32;
        *crowd.memory.at(NUMBER, 0) = self.in_use;
        [PRESENT, CARRYING].into_iter().for_each(|bitset| crowd.memory.slice_mut::<u64>(bitset, blocks).fill(0));
        self.in_use += 1;
        Ok(CrowdAddress(crowd.memory.start() as usize))
    }

    #[inline]
    fn number(&self, address: CrowdAddress) -> usize {
        // SAFETY: a script only gets such an address from `open`, and a crowd's memory lasts as long as its `Sim`.
        unsafe { ((address.0 + NUMBER) as *const usize).read() }
    }
}

impl Crowd {
    fn members(&self, blocks: usize) -> Members<'_> {
        let column = |offset| self.memory.slice::<i32>(offset, 64 * blocks);
        Members {
            present: self.memory.slice(PRESENT, blocks),
            x: column(PLACE[0]),
            y: column(PLACE[1]),
            group: self.memory.slice(GROUP, 64 * blocks),
            scale: column(SCALE),
            radius: column(RADIUS),
            carried: CARRIED.map(column),
        }
    }

    #[inline(always)]
    fn search(&self, groups: u64, [x, y, range, facing, fov, except, after, tile, wall, also]: [i32; 10]) -> Search {
        let place = |slot: u32| [self.memory.get(PLACE[0], slot as usize), self.memory.get(PLACE[1], slot as usize)];
        let after = self.slot(Entity(after)).map(|slot| (slot, place(slot)));
        // A slot that is not present is never found, whatever handle it last held.
        let except = Some(Entity(except).slot() as u32).filter(|&slot| except >= 0 && self.handle(slot).0 == except);
        Search { at: [x, y], range, groups, facing, fov, except, after, tile, walls: Walls { wall, also } }
    }

    #[inline]
    fn handle(&self, slot: u32) -> Entity {
        self.memory.get(HANDLE, slot as usize)
    }

    #[inline]
    fn slot(&self, entity: Entity) -> Option<u32> {
        let slot = entity.slot() as u32;
        (entity.0 >= 0 && self.memory.bit(PRESENT, entity.slot()) && self.handle(slot) == entity).then_some(slot)
    }

    fn reach(&self, stage: u32) {
        // SAFETY: the word is aligned and inside the region, and while threads run it is only written here.
        unsafe { AtomicU32::from_ptr(self.memory.start().add(STAGE).cast()) }.fetch_or(stage, Relaxed);
    }

    fn idle(&mut self) -> &mut Option<Box<spatial::Crowd>> {
        self.idle.get_mut().expect("kernels do not panic")
    }

    fn zero_uncarried(&mut self, blocks: usize) {
        for block in 0..blocks {
            let empty_handed = [self.memory.get::<u64>(PRESENT, block) & !self.memory.get::<u64>(CARRYING, block)];
            for slot in set_bits(&empty_handed).map(|bit| 64 * block + bit) {
                CARRIED.into_iter().for_each(|column| *self.memory.at(column, slot) = 0i32);
            }
        }
    }
}
