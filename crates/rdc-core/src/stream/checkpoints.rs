//! Saved LZ4 windows, from which decoding can start in mid-stream.

use alloc::{rc::Rc, vec::Vec};

const MIB: usize = 1 << 20;

/// Their spacing doubles as the stream grows, so that both their memory and the longest seek grow with the square root
/// of its size: 2 MiB of windows, 1 MiB apart, at 32 MiB; 32 MiB of windows, 16 MiB apart, at 8 GiB.
pub struct Checkpoints {
    /// The block that each window comes before, in order.
    windows: Vec<(usize, Rc<Vec<u8>>)>,
    spacing_mib: usize,
}

impl Default for Checkpoints {
    fn default() -> Self {
        Self { windows: Vec::new(), spacing_mib: 1 }
    }
}

impl Checkpoints {
    pub fn offer(&mut self, block: usize, block_size: usize, window: &[u8]) {
        let step = self.spacing_mib * (MIB / block_size);
        if !block.is_multiple_of(step) || self.windows.last().is_some_and(|last| last.0 >= block) {
            return;
        }
        self.windows.push((block, Rc::new(window.to_vec())));
        if self.windows.len() > 32 * self.spacing_mib {
            self.windows.retain(|kept| kept.0.is_multiple_of(2 * step));
            self.spacing_mib *= 2;
        }
    }

    /// The last one at or before `block`.
    pub fn nearest(&self, block: usize) -> Option<(usize, Rc<Vec<u8>>)> {
        self.windows[..self.windows.partition_point(|window| window.0 <= block)].last().cloned()
    }
}
