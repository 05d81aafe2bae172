//! Decodes the zstd blocks that a sequential reader will want next, on other threads.
//!
//! A [`Source`](crate::Source) stays on its own thread, which reads each record and hands its bytes over. Nothing is
//! reported from here: a block that is not ready-made, for whatever reason, is decoded by the reader as usual.

use alloc::{collections::VecDeque, sync::Arc, vec, vec::Vec};
use core::ops::Range;
use std::{
    sync::{Mutex, OnceLock, mpsc},
    thread,
};

use super::{decoder::Decoder, zstd::BLOCK_BYTES};
use crate::container::Codec;

/// Enough that a thread finds its next block waiting.
const BLOCKS_PER_THREAD: usize = 4;
/// Bounds the memory: 8 MiB of decoded blocks.
const MOST_BLOCKS: usize = 64;
/// A run of reads earns one block of read-ahead for this many that it has used. What is decoded in vain when it ends
/// is therefore a fraction of what was needed, and hopping over payloads starts no thread.
const READS_PER_BLOCK_AHEAD: usize = 2;

/// Its threads start when they are first needed, and end when it is dropped.
pub struct ReadAhead {
    jobs: mpsc::Sender<Job>,
    queue: Arc<Mutex<mpsc::Receiver<Job>>>,
    threads: usize,
    cores: usize,
    /// The records that follow the last one read, in order.
    pending: VecDeque<Pending>,
    /// Where the last record that was read ends in the file.
    position: u64,
    /// How many records before it were read in order.
    run: usize,
    /// Buffers to decode into, which saves zeroing new ones.
    spare: Vec<Vec<u8>>,
}

struct Job {
    input: Vec<u8>,
    out: Vec<u8>,
    reply: mpsc::SyncSender<Vec<u8>>,
}

struct Pending {
    record: Range<u64>,
    /// Closed without a block if the record is damaged.
    reply: mpsc::Receiver<Vec<u8>>,
}

impl ReadAhead {
    pub fn new() -> Self {
        Self::on(cores())
    }

    fn on(cores: usize) -> Self {
        let (jobs, queue) = mpsc::channel();
        let queue = Arc::new(Mutex::new(queue));
        Self { jobs, queue, threads: 0, cores, pending: VecDeque::new(), position: 0, run: 0, spare: Vec::new() }
    }

    /// Notes that `record` is being read, and sets those after it going. If it was decoded ahead itself, its block
    /// takes the place of `out`, and this gives true.
    ///
    /// `read` gives the compressed block of the record at an offset, and where that record ends.
    pub fn take(&mut self, record: Range<u64>, out: &mut Vec<u8>, read: &dyn Fn(u64) -> Option<Stored>) -> bool {
        let place = self.pending.iter().position(|pending| pending.record == record);
        let is_in_order = place.is_some() || record.start == self.position;
        self.run = if is_in_order { self.run + 1 } else { 0 };
        self.position = record.end;
        let wanted = self.pending.drain(..place.map_or(self.pending.len(), |place| place + 1)).next_back();
        self.fill(read);

        let Some(block) = wanted.filter(|_| place.is_some()).and_then(|wanted| wanted.reply.recv().ok()) else {
            return false;
        };
        let unused = core::mem::replace(out, block);
        if unused.len() == BLOCK_BYTES {
            self.spare.push(unused);
        }
        true
    }

    fn fill(&mut self, read: &dyn Fn(u64) -> Option<Stored>) {
        let earned = self.run / READS_PER_BLOCK_AHEAD;
        if earned == 0 || self.cores == 1 {
            return;
        }
        while self.pending.len() < earned.min(self.cores * BLOCKS_PER_THREAD).min(MOST_BLOCKS) {
            if self.threads <= self.pending.len() && self.threads < self.cores {
                self.start_thread();
            }
            if self.threads == 0 {
                return;
            }
            let start = self.pending.back().map_or(self.position, |last| last.record.end);
            let Some(Stored { input, end }) = read(start) else { return };
            let out = self.spare.pop().unwrap_or_else(|| vec![0; BLOCK_BYTES]);
            let (sender, reply) = mpsc::sync_channel(1);
            self.jobs.send(Job { input, out, reply: sender }).expect("`self` holds the queue's other end");
            self.pending.push_back(Pending { record: start..end, reply });
        }
    }

    /// If the system refuses, there is one thread less.
    fn start_thread(&mut self) {
        let queue = self.queue.clone();
        let started = thread::Builder::new().name("zstd".into()).spawn(move || work(&queue));
        self.threads += usize::from(started.is_ok());
    }
}

/// A record, as it is in the file.
pub struct Stored {
    /// Its compressed block.
    pub input: Vec<u8>,
    /// The offset after it.
    pub end: u64,
}

fn work(queue: &Mutex<mpsc::Receiver<Job>>) {
    let mut decoder = Decoder::new(Codec::Zstd);
    let next_job = || queue.lock().ok()?.recv().ok();
    while let Some(Job { input, mut out, reply }) = next_job() {
        if let Ok(length) = decoder.decode(&input, &[], &mut out) {
            out.truncate(length);
            // The reader may have gone elsewhere.
            _ = reply.send(out);
        }
    }
}

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

#[cfg(test)]
mod tests {
    use core::{cell::Cell, time::Duration};
    use std::time::Instant;

    use super::{super::zstd::MAGIC, *};

    const DAMAGED: u64 = 50;

    /// Record `n` is the one byte at offset `n`, and its block is that number, repeated.
    fn stored(start: u64) -> Option<Stored> {
        let run = (BLOCK_BYTES << 3 | 3).to_le_bytes();
        let mut input = [&MAGIC[..], &[0, 0x58], &run[..3], &[start as u8]].concat();
        if start == DAMAGED {
            input.pop();
        }
        Some(Stored { input, end: start + 1 })
    }

    fn is_ready(ahead: &mut ReadAhead, record: u64) -> bool {
        let mut out = vec![0xee; BLOCK_BYTES];
        let is_ready = ahead.take(record..record + 1, &mut out, &stored);
        assert!(out == vec![if is_ready { record as u8 } else { 0xee }; BLOCK_BYTES], "record {record}");
        is_ready
    }

    #[test]
    fn a_run_is_decoded_ahead_but_for_its_start_and_its_damage() {
        let mut ahead = ReadAhead::on(3);
        let missed: Vec<_> = (10..100).filter(|&record| !is_ready(&mut ahead, record)).collect();
        assert_eq!(missed, [10, 11, 12, DAMAGED]);
        assert_eq!(ahead.threads, 3);
        assert!(is_ready(&mut ahead, 103), "a short hop stays within what is pending");
        assert!(!is_ready(&mut ahead, 20));
        assert!(ahead.pending.is_empty());
    }

    #[test]
    fn hopping_reads_nothing_ahead() {
        let mut ahead = ReadAhead::on(4);
        let reads = Cell::new(0);
        let read = |start| {
            reads.set(reads.get() + 1);
            stored(start)
        };
        for record in [5, 6, 20, 21, 40, 7, 8] {
            assert!(!ahead.take(record..record + 1, &mut Vec::new(), &read));
        }
        assert_eq!((reads.get(), ahead.threads), (0, 0));
    }

    #[test]
    fn memory_is_bounded_and_dropping_ends_the_threads() {
        let mut ahead = ReadAhead::on(32);
        for record in 0..300 {
            is_ready(&mut ahead, record);
            assert!(ahead.pending.len() + ahead.spare.len() <= MOST_BLOCKS + 1);
        }
        let queue = Arc::downgrade(&ahead.queue);
        drop(ahead);
        let start = Instant::now();
        while queue.strong_count() > 0 {
            assert!(start.elapsed() < Duration::from_secs(60), "a thread is still running");
            thread::sleep(Duration::from_millis(1));
        }
    }
}
