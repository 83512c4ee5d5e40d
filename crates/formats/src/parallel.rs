//! Work on a stream with every core, in order and in bounded memory.
//!
//! Reading and delivering are each done by one thread at a time: whichever has just finished a batch
//! and finds the job free. No thread waits for another, so the work may itself use `rayon`.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::ScopeFifo;

/// The weight of a full batch, which takes about a millisecond to parse.
const BATCH_BYTES: usize = 256 << 10;
/// What the smallest item weighs, since its work and its result may be far larger than it is.
pub(crate) const LEAST_BYTES: usize = 16 << 10;
/// For each of several threads, reading runs this far ahead of delivery.
const AHEAD_BYTES: usize = 4 << 20;
/// Or two batches ahead for each thread, if those weigh less than this.
const MOST_AHEAD_BYTES: usize = 16 << 20;

/// Runs `work` on each item in parallel and hands the results to `sink` in the items' order.
///
/// `bytes` weighs an item, to bound how many are in memory. The first error in the items' order
/// ends the run, whatever the number of threads.
pub fn map_in_order<I: Send, T: Send, F: Send, E: From<F> + Send>(
    mut items: impl Iterator<Item = Result<I, F>> + Send,
    bytes: impl Fn(&I) -> usize + Sync,
    work: impl Fn(I) -> Result<T, F> + Sync,
    mut sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let state = Mutex::new(State {
        items: Some(&mut items),
        sink: Some(&mut sink),
        batches: VecDeque::new(),
        first: 0,
        held: 0,
        failure: None,
    });
    let pipeline = Pipeline { bytes: &bytes, work: &work, state };
    rayon::scope_fifo(|scope| pipeline.read(scope));
    pipeline.state().failure.take().map_or(Ok(()), Err)
}

type Items<'a, I, F> = &'a mut (dyn Iterator<Item = Result<I, F>> + Send);
type Sink<'a, T, E> = &'a mut (dyn FnMut(T) -> Result<(), E> + Send);

struct Pipeline<'a, I, T, F, E> {
    bytes: &'a (dyn Fn(&I) -> usize + Sync),
    work: &'a (dyn Fn(I) -> Result<T, F> + Sync),
    state: Mutex<State<'a, I, T, F, E>>,
}

/// The lock is never held while a caller's code runs: a thread takes `items` or `sink` away.
struct State<'a, I, T, F, E> {
    items: Option<Items<'a, I, F>>,
    sink: Option<Sink<'a, T, E>>,
    /// Those that are read and wait for delivery.
    batches: VecDeque<Batch<T, F>>,
    /// The number of the first of them.
    first: usize,
    /// The weight of all that are not yet delivered.
    held: usize,
    failure: Option<E>,
}

struct Batch<T, F> {
    weight: usize,
    results: Option<Vec<Result<T, F>>>,
}

impl<'a, I: Send, T: Send, F: Send, E: From<F> + Send> Pipeline<'a, I, T, F, E> {
    /// Starts work on batches while there is room, unless another thread is doing so.
    fn read<'s>(&'s self, scope: &ScopeFifo<'s>) {
        let mut state = self.state();
        while state.has_room()
            && let Some(items) = state.items.take()
        {
            let number = state.first + state.batches.len();
            drop(state);
            // The first batches are small, so that a few costly items are shared out too.
            let rounds = number / (4 * rayon::current_num_threads());
            let full = LEAST_BYTES.saturating_mul(1 + rounds).min(BATCH_BYTES);
            let (mut batch, mut weight, mut ended) = (Vec::new(), 0, false);
            while !ended && weight < full {
                let item = items.next();
                match &item {
                    Some(Ok(item)) => weight += (self.bytes)(item).max(LEAST_BYTES),
                    _ => ended = true,
                }
                batch.extend(item);
            }
            state = self.state();
            state.batches.push_back(Batch { weight, results: None });
            state.held += weight;
            state.items = (!ended).then_some(items);
            scope.spawn_fifo(move |scope| {
                let results = batch.into_iter().map(|item| (self.work)(item?)).collect();
                self.deliver(scope, number, results);
                self.read(scope);
            });
        }
    }

    /// Files a batch's results, and delivers all that are due, unless another thread is doing so.
    fn deliver<'s>(&'s self, scope: &ScopeFifo<'s>, number: usize, results: Vec<Result<T, F>>) {
        let mut state = self.state();
        let at = number - state.first;
        state.batches[at].results = Some(results);
        while state.is_due()
            && let Some(sink) = state.sink.take()
            && let Some(Batch { weight, results }) = state.batches.pop_front()
        {
            state.first += 1;
            drop(state);
            let outcome = results.into_iter().flatten().try_for_each(|result| sink(result?));
            state = self.state();
            state.held -= weight;
            match outcome {
                Ok(()) => state.sink = Some(sink),
                Err(error) => state.failure = Some(error),
            }
            if state.is_due() {
                // This thread stays busy, so another may use the room that it has made.
                scope.spawn_fifo(|scope| self.read(scope));
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State<'a, I, T, F, E>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<I, T, F, E> State<'_, I, T, F, E> {
    fn has_room(&self) -> bool {
        let threads = rayon::current_num_threads();
        let is_starved = self.batches.len() < 2 * threads;
        let ahead = if is_starved { MOST_AHEAD_BYTES } else { AHEAD_BYTES };
        // A lone thread has nobody to read ahead for, and what it has just read is still in its cache.
        let room = if threads == 1 { 1 } else { threads * ahead };
        self.failure.is_none() && self.held < room
    }

    fn is_due(&self) -> bool {
        self.batches.front().is_some_and(|batch| batch.results.is_some())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use std::sync::Condvar;
    use std::time::Duration;

    use proptest::prelude::*;
    use rayon::prelude::*;

    use super::*;

    fn on_threads<T: Send>(threads: usize, run: impl FnOnce() -> T + Send) -> T {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads").install(run)
    }

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(96))]

        #[test]
        fn it_does_what_a_plain_loop_does(
            threads in 1..6usize,
            sizes in prop::collection::vec(prop_oneof![9 => 0..1usize << 18, 1 => 0..1usize << 25], 0..300),
            [bad_read, bad_work, bad_sink] in [0..900usize, 0..900usize, 0..900usize],
        ) {
            let step = |stage, bad, at| if at == bad { Err((stage, at)) } else { Ok(at) };
            let items = || (0..sizes.len()).map(|at| step("read", bad_read, at));
            let work = |at| {
                // Work that waits for the pool lets its thread take up other batches meanwhile.
                (0..at % 50).into_par_iter().for_each(|_| std::thread::yield_now());
                step("work", bad_work, at)
            };
            let sink = |seen: &mut Vec<_>, at| step("sink", bad_sink, at).map(|at| seen.push(at));
            let (mut seen, mut expected) = (Vec::new(), Vec::new());
            let outcome = on_threads(threads, || {
                map_in_order(items(), |&at| sizes[at], work, |at| sink(&mut seen, at))
            });
            let plain = items().try_for_each(|at| sink(&mut expected, step("work", bad_work, at?)?));
            prop_assert_eq!((outcome, seen), (plain, expected));
        }
    }

    #[test]
    fn even_a_few_small_items_are_worked_on_at_once() {
        let (started, changed) = (Mutex::new(0), Condvar::new());
        let meet_the_others = |_| {
            let mut count = started.lock().unwrap();
            *count += 1;
            changed.notify_all();
            // The limit only turns a deadlock into a failure.
            let waited =
                changed.wait_timeout_while(count, Duration::from_secs(60), |count| *count < 4);
            if waited.unwrap().1.timed_out() { Err("alone") } else { Ok(()) }
        };
        let run = || map_in_order((0..4).map(Ok), |_| 1, meet_the_others, Ok::<_, &str>);
        assert_eq!(on_threads(4, run), Ok(()));
    }

    #[test]
    fn reading_runs_only_so_far_ahead() {
        // Small items fill the usual room; large ones come two to a thread; giants, one.
        for (megabytes, for_each_thread) in [(1, 4), (6, 2), (16, 1)] {
            for threads in [1, 3] {
                let (read, mut most_ahead) = (AtomicUsize::new(0), 0);
                let items = (0..300).map(|_| Ok::<_, ()>(read.fetch_add(1, SeqCst)));
                let sink = |at| {
                    std::thread::yield_now();
                    most_ahead = most_ahead.max(read.load(SeqCst) - at);
                    Ok::<_, ()>(())
                };
                on_threads(threads, || map_in_order(items, |_| megabytes << 20, Ok, sink)).unwrap();
                // The batch that is being delivered has left the queue, which may let in one more.
                let allowed = if threads == 1 { 1 } else { threads * for_each_thread + 1 };
                assert!((1..=allowed).contains(&most_ahead), "{most_ahead} of {megabytes} MB");
            }
        }
    }
}
