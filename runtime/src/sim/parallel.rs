//! Runs a query loop whose entities are independent, in fixed chunks of slots.
//!
//! Every chunk starts with the same fuel, and their outcomes are read in order. So the same error, for the
//! same entity, comes at any thread count.

use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use ludic_compiler::ir::LoopId;
use micropool::iter::*;
use micropool::{ThreadPool, ThreadPoolBuilder};

use super::{Context, OVER_BUDGET};
use crate::codegen::Body;
use crate::fault::{Fault, Outcome};
use crate::limits::STACK_BYTES;

/// In blocks of 64 slots. At eight or more, no two chunks share a cache line of any bitset.
pub const CHUNK: usize = 32;
/// Columns that two threads write must cross between their caches, which can take longer than a light loop does. So a
/// world of fewer blocks than this, which one core's cache can hold, shares only its heavy loops.
pub const LARGE_WORLD: usize = 400;
/// In steps a chunk.
const HEAVY: i64 = 2_000_000;
/// Handing work over takes about as long as this many steps.
const HAND_OVER: i64 = 200_000;

/// The steps that a chunk used, and its error.
type Ran = (i64, Option<Fault>);

#[derive(Default)]
pub struct Workers {
    count: usize,
    pool: Option<&'static ThreadPool>,
    forks: Vec<Fork>,
    /// For each thread, what is left of its stretch of the running loop's chunks.
    stretches: Vec<Stretch>,
    /// By chunk, for those that threads have run.
    outcomes: Vec<Mutex<Option<Ran>>>,
}

/// Threads write to these all the time, so each has cache lines of its own.
#[repr(align(128))]
struct Fork(Context);
#[repr(align(128))]
struct Stretch(Mutex<Range<usize>>);

impl Workers {
    pub fn new(threads: usize) -> Self {
        let count =
            if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads.min(256) };
        Self { count, ..Self::default() }
    }

    /// For when the world's memory has moved.
    pub fn forget_forks(&mut self) {
        self.forks.clear();
    }

    /// The threads that help the caller's; `None` without any. Simulations with the same thread count share them.
    pub fn pool(&mut self) -> Option<&'static ThreadPool> {
        static POOLS: Mutex<Vec<&ThreadPool>> = Mutex::new(Vec::new());
        if self.pool.is_none() && self.count > 1 {
            let mut pools = lock(&POOLS);
            let known = pools.iter().copied().find(|pool| pool.num_threads() == self.count - 1);
            self.pool = known.or_else(|| Some(*pools.push_mut(Box::leak(Box::new(new_pool(self.count - 1))))));
        }
        self.pool
    }
}

fn new_pool(threads: usize) -> ThreadPool {
    let spawn = |_, work| std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread can start");
    ThreadPoolBuilder::default().num_threads(threads).spawn_handler(spawn).build()
}

/// `captures` is the address of the outer locals that the loop reads.
pub fn run_loop(context: &mut Context, id: LoopId, captures: u64, searches: bool) -> Outcome {
    let (blocks, fuel) = (context.world().blocks(), context.fuel);
    let chunks = blocks.div_ceil(CHUNK);
    let body = Body::Loop { id, form: 0 }.number(&context.world().shape.ir);
    let run = |context: &mut Context, chunk: usize| {
        context.fuel = fuel;
        let outcome = context.call(body, &[captures, (chunk * CHUNK) as u64, blocks.min((chunk + 1) * CHUNK) as u64]);
        (fuel - context.fuel, outcome.err())
    };
    let (mut used, mut shared) = (0, false);
    for chunk in 0..chunks {
        let (each, left) = (used / chunk.max(1) as i64, (chunks - chunk) as i64);
        let worthwhile = !shared && left > 1 && (each > HEAVY || blocks >= LARGE_WORLD && each * left > HAND_OVER);
        if let Some(pool) = (worthwhile && !context.shared).then(|| context.machine_mut().workers.pool()).flatten() {
            if searches {
                context.world_mut().update_index();
            }
            share(context, pool, chunk..chunks, fuel, &run);
            shared = true;
        }
        let ran = shared.then(|| lock(&context.machine().workers.outcomes[chunk]).take()).flatten();
        let (steps, fault) = ran.unwrap_or_else(|| run(context, chunk));
        used += steps;
        fault.map_or_else(|| if used > fuel { Err(OVER_BUDGET.into()) } else { Ok(()) }, Err)?;
    }
    context.fuel = fuel - used;
    Ok(())
}

/// A thread starts on the same stretch of slots in every loop, which its cache may still hold, and then takes from
/// the far ends of the others. They all stop at an error or when the fuel is gone, and may then leave gaps.
fn share(
    context: &mut Context,
    pool: &ThreadPool,
    chunks: Range<usize>,
    fuel: i64,
    run: &(impl Fn(&mut Context, usize) -> Ran + Sync),
) {
    let threads = context.machine().workers.count;
    let mut forks = std::mem::take(&mut context.machine_mut().workers.forks);
    forks.resize_with(threads, || Fork(context.fork()));
    let machine = context.machine_mut();
    machine.world.heap.shared = true;
    let Workers { outcomes, stretches, .. } = &mut machine.workers;
    outcomes.clear();
    outcomes.resize_with(chunks.end, Mutex::default);
    let start = |thread: usize| chunks.start + chunks.len() * thread / threads;
    stretches.clear();
    stretches.extend((0..threads).map(|thread| Stretch(Mutex::new(start(thread)..start(thread + 1)))));
    let (left, depths) = (AtomicI64::new(fuel), (context.call_depth, context.event_depth));
    let work = |(own, Fork(fork)): (usize, &mut Fork)| {
        for thread in (own..threads).chain(0..own) {
            let take = if thread == own { Range::next } else { Range::next_back };
            while left.load(Relaxed) >= 0 {
                let Some(chunk) = take(&mut lock(&fork.machine().workers.stretches[thread].0)) else { break };
                (fork.call_depth, fork.event_depth) = depths;
                fork.gathered.clear();
                let outcome = run(fork, chunk);
                left.fetch_sub(if outcome.1.is_some() { fuel + 1 } else { outcome.0 }, Relaxed);
                *lock(&fork.machine().workers.outcomes[chunk]) = Some(outcome);
            }
        }
    };
    // The caller takes the last item, and has just run the first chunk.
    forks.par_iter_mut().enumerate().rev().with_thread_pool(pool.split_per_item()).for_each(work);
    let machine = context.machine_mut();
    machine.world.heap.shared = false;
    machine.workers.forks = forks;
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}
