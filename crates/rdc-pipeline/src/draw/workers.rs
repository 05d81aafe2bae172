//! Shares numbered tasks among threads. The caller's own thread takes part, so small work never waits for another.

use std::{
    cell::Cell,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::fragment_shader::Buffers;
use crate::{Storage, Tick, machine::Batch};

thread_local! {
    /// The registers outlive a run, as most runs are short.
    static REGISTERS: Cell<Batch> = Cell::default();
}

/// What a task has at hand. Only the caller's own thread has its storage and its tick.
pub struct Worker<'a> {
    pub batch: &'a mut Batch,
    pub buffers: &'a mut Buffers,
    pub storage: &'a mut Storage,
    pub tick: Tick<'a>,
}

/// What the caller lends to the threads of some work.
pub struct Workers<'a> {
    pub storage: &'a mut Storage,
    pub tick: Tick<'a>,
}

impl Workers<'_> {
    /// Runs one task, on this thread.
    pub(super) fn alone<T>(&mut self, task: impl FnOnce(&mut Worker) -> T) -> T {
        with_worker(self.storage, self.tick, task)
    }

    /// Tasks start in order. They all run on this thread if there is any storage, or unless the work `is_large`.
    pub(super) fn for_each(&mut self, tasks: usize, is_large: bool, task: &(dyn Fn(usize, &mut Worker) + Sync)) {
        let next = AtomicUsize::new(0);
        let work = |storage: &mut Storage, tick: Tick| {
            with_worker(storage, tick, |worker| {
                let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for index in taken.take_while(|&index| index < tasks) {
                    task(index, worker);
                    (worker.tick)();
                }
            });
        };

        let has_storage = !self.storage.buffers.is_empty() || !self.storage.textures.is_empty();
        let threads = if is_large && !has_storage { rayon::current_num_threads().min(tasks) } else { 1 };
        if threads <= 1 {
            return work(self.storage, self.tick);
        }
        rayon::in_place_scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|_| work(&mut Storage::default(), &mut || {}));
            }
            work(self.storage, self.tick);
        });
    }

    pub(super) fn map<'t, T: Sync, U: Send + Sync>(
        &mut self,
        items: &'t [T],
        is_large: bool,
        task: impl Fn(&'t T, &mut Worker) -> U + Sync,
    ) -> Vec<U> {
        let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
        self.for_each(items.len(), is_large, &|index, worker| {
            results[index].get_or_init(|| task(&items[index], worker));
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}

fn with_worker<T>(storage: &mut Storage, tick: Tick, task: impl FnOnce(&mut Worker) -> T) -> T {
    let mut batch = REGISTERS.take();
    let outcome = task(&mut Worker { batch: &mut batch, buffers: &mut Buffers::default(), storage, tick });
    REGISTERS.set(batch);
    outcome
}
