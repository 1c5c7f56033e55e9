//! Runs a query loop whose entities are independent, in fixed chunks of slots.
//!
//! Every chunk starts with the same fuel, and their outcomes are read in order. So the same error, for the
//! same entity, comes at any thread count.

use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use ludic_compiler::ir::LoopId;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Context, OVER_BUDGET};
use crate::codegen::Body;
use crate::fault::{Fault, Outcome};
use crate::limits::STACK_BYTES;

/// In blocks of 64 slots. At eight or more, no two chunks share a cache line of any bitset.
const CHUNK: usize = 16;
/// Waking a thread takes about as long as this many steps.
const WORTH_WAKING: i64 = 1_500_000;

pub struct Workers {
    count: usize,
    pool: Option<Arc<ThreadPool>>,
    /// What each chunk of the running loop used, and its error.
    outcomes: Vec<Mutex<(i64, Option<Fault>)>>,
    forks: Vec<Context>,
}

impl Workers {
    pub fn new(threads: usize) -> Self {
        let count =
            if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads.min(256) };
        Self { count, pool: None, outcomes: Vec::new(), forks: Vec::new() }
    }

    /// For when the world's memory has moved.
    pub fn forget_forks(&mut self) {
        self.forks.clear();
    }

    /// `None` on one thread. Simulations with the same thread count share a pool.
    pub fn pool(&mut self) -> Option<Arc<ThreadPool>> {
        static POOLS: Mutex<Vec<Arc<ThreadPool>>> = Mutex::new(Vec::new());
        if self.pool.is_none() && self.count > 1 {
            let mut pools = POOLS.lock().expect("nothing panics under this lock");
            if !pools.iter().any(|pool| pool.current_num_threads() == self.count) {
                pools.extend(
                    ThreadPoolBuilder::new().num_threads(self.count).stack_size(STACK_BYTES).build().map(Arc::new),
                );
            }
            self.pool = pools.iter().find(|pool| pool.current_num_threads() == self.count).cloned();
        }
        self.pool.clone()
    }
}

/// `captures` is the address of the outer locals that the loop reads.
pub fn run_loop(context: &mut Context, id: LoopId, captures: u64, searches: bool) -> Outcome {
    let (blocks, fuel) = (context.world().blocks(), context.fuel);
    let chunks = blocks.div_ceil(CHUNK);
    let body = Body::Loop { id, wide: false }.number(&context.world().shape.ir);
    let run = |context: &mut Context, chunk: usize| {
        context.fuel = fuel;
        let outcome = context.call(body, &[captures, (chunk * CHUNK) as u64, blocks.min((chunk + 1) * CHUNK) as u64]);
        (fuel - context.fuel, outcome.err())
    };
    let mut used = 0;
    let mut fold = |(steps, fault): (i64, Option<Fault>)| -> Outcome<i64> {
        used += steps;
        fault.map_or_else(|| if used > fuel { Err(OVER_BUDGET.into()) } else { Ok(used) }, Err)
    };
    let (mut done, mut so_far) = (0, 0);
    while done < chunks {
        so_far = fold(run(context, done))?;
        done += 1;
        let worthwhile = so_far / done as i64 * (chunks - done) as i64 > WORTH_WAKING && chunks - done > 1;
        if let Some(pool) = (worthwhile && !context.shared).then(|| context.machine_mut().workers.pool()).flatten() {
            if searches {
                context.world_mut().update_index();
            }
            share(context, &pool, done..chunks, fuel, &run);
            for outcome in &mut context.machine_mut().workers.outcomes[done..chunks] {
                so_far = fold(std::mem::take(outcome.get_mut().expect("no worker panicked")))?;
            }
            break;
        }
    }
    context.fuel = fuel - so_far;
    Ok(())
}

/// Chunks are taken in ascending order, so those that ran are always the first ones.
fn share(
    context: &mut Context,
    pool: &ThreadPool,
    chunks: std::ops::Range<usize>,
    fuel: i64,
    run: &(impl Fn(&mut Context, usize) -> (i64, Option<Fault>) + Sync),
) {
    let mut forks = std::mem::take(&mut context.machine_mut().workers.forks);
    forks.resize_with(pool.current_num_threads(), || context.fork());
    let machine = context.machine_mut();
    machine.world.heap.shared = true;
    machine.workers.outcomes.clear();
    machine.workers.outcomes.resize_with(chunks.end, Mutex::default);
    let (next, left) = (AtomicUsize::new(chunks.start), AtomicI64::new(fuel));
    let depths = (context.call_depth, context.event_depth);
    let work = |fork: &mut Context| {
        while left.load(Relaxed) >= 0 {
            let chunk = next.fetch_add(1, Relaxed);
            if chunk >= chunks.end {
                break;
            }
            (fork.call_depth, fork.event_depth) = depths;
            fork.gathered.clear();
            let outcome = run(fork, chunk);
            left.fetch_sub(if outcome.1.is_some() { fuel + 1 } else { outcome.0 }, Relaxed);
            *fork.machine().workers.outcomes[chunk].lock().expect("no worker panicked") = outcome;
        }
    };
    let (own, others) = forks.split_first_mut().expect("a pool has a thread");
    pool.in_place_scope(|scope| {
        others.iter_mut().for_each(|fork| scope.spawn(|_| work(fork)));
        work(own);
    });
    let machine = context.machine_mut();
    machine.world.heap.shared = false;
    machine.workers.forks = forks;
}
