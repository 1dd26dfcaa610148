//! Runs jobs on several threads, and hands their results over in order.
//!
//! The results, and which error comes back, are as if one thread had run the jobs one by one.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::ir::sort_by_rank;

/// With less text than this to compile, a thread costs more to start than it saves.
const BYTES_PER_THREAD: usize = 48 << 10;

/// A job is big if it is more than this fraction of one thread's share.
const BIG_JOB_DIVISOR: usize = 16;

/// How many threads are worth using on jobs of these sizes. A `limit` of zero means one for each core.
pub fn thread_count(sizes: &[usize], limit: usize) -> usize {
    let useful = (sizes.iter().sum::<usize>() / BYTES_PER_THREAD).min(sizes.len());
    match limit {
        _ if useful < 2 => 1,
        0 => thread::available_parallelism().map_or(1, |cores| cores.get().min(useful)),
        _ => limit.min(useful),
    }
}

/// Big jobs go first, so that none is left to run alone at the end, and a worker's buffers grow just once.
/// The rest keep their order, so that few results have to wait for an earlier one.
fn starting_order(sizes: &[usize], threads: usize) -> Vec<usize> {
    let largest = sizes.iter().copied().max().unwrap_or(0);
    let big = (sizes.iter().sum::<usize>() / threads / BIG_JOB_DIVISOR).min(largest.saturating_sub(1));
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    sort_by_rank(&mut order, |&job| if sizes[job] > big { -(sizes[job] as i64) } else { 0 });
    order
}

/// Each thread gets a worker from `new_worker`, and gives it the numbers of jobs. The calling thread
/// is one of them, and also calls `merge`.
pub fn run<W, T: Send, E: Send>(
    sizes: &[usize],
    threads: usize,
    new_worker: impl Fn() -> W + Sync,
    mut merge: impl FnMut(T),
) -> Result<(), E>
where
    W: FnMut(usize) -> Result<T, E>,
{
    let (queue, first_failed) = (Mutex::new(starting_order(sizes, threads).into_iter()), AtomicUsize::new(usize::MAX));
    // Taking and skipping are one step, so that no job starts which would wait for one that was skipped.
    let take = || queue.lock().expect("taking does not panic").find(|&job| job < first_failed.load(Relaxed));
    let work = |deliver: &mut dyn FnMut(usize, Result<T, E>)| {
        let mut worker = new_worker();
        while let Some(job) = take() {
            let result = worker(job);
            if result.is_err() {
                first_failed.fetch_min(job, Relaxed);
                worker = new_worker();
            }
            deliver(job, result);
        }
    };

    let mut waiting: Vec<Option<Result<T, E>>> = sizes.iter().map(|_| None).collect();
    let (mut merged, mut outcome) = (0, Ok(()));
    let mut accept = |job: usize, result| {
        waiting[job] = Some(result);
        while let Some(next) = waiting.get_mut(merged).and_then(Option::take) {
            outcome = next.map(&mut merge);
            if outcome.is_err() {
                return;
            }
            merged += 1;
        }
    };
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 1..threads {
            let sender = sender.clone();
            let helper = move || work(&mut |job, result| drop(sender.send((job, result))));
            // If the system refuses a thread, the others do its share.
            drop(thread::Builder::new().spawn_scoped(scope, helper));
        }
        drop(sender);
        work(&mut |job, result| {
            accept(job, result);
            receiver.try_iter().for_each(|(job, result)| accept(job, result));
        });
        receiver.iter().for_each(|(job, result)| accept(job, result));
    });
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(threads: usize, failing: &[usize]) -> (Vec<usize>, Result<(), usize>) {
        let sizes: Vec<usize> = (0..500).map(|job| if job % 100 == 99 { 10_000 } else { 1 }).collect();
        let mut seen = Vec::new();
        let worker = || |job| if failing.contains(&job) { Err(job) } else { Ok(job) };
        let outcome = run(&sizes, threads, worker, |job| seen.push(job));
        (seen, outcome)
    }

    #[test]
    fn results_arrive_in_order() {
        for threads in [1, 2, 7] {
            assert_eq!(merged(threads, &[]), ((0..500).collect(), Ok(())));
        }
    }

    #[test]
    fn the_first_failure_wins_even_if_a_later_one_happens_sooner() {
        for threads in [1, 2, 7] {
            assert_eq!(merged(threads, &[250, 399]), ((0..250).collect(), Err(250)));
        }
    }

    #[test]
    fn big_jobs_start_first() {
        assert_eq!(starting_order(&[1, 2, 500, 1, 900], 2), [4, 2, 0, 1, 3]);
    }

    #[test]
    fn small_modules_stay_on_the_calling_thread() {
        assert_eq!(thread_count(&[1000; 20], 8), 1);
        assert_eq!(thread_count(&[1 << 30], 8), 1);
        assert_eq!(thread_count(&[1 << 20; 20], 8), 8);
    }
}
