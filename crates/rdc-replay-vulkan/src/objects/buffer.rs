//! A live buffer, and what the frame writes of it.

use std::{cell::Cell, ops::Range, rc::Rc};

use ash::vk;
use rdc_core::ResourceId;
use rdc_replay::{Result, require};

use crate::{
    driver::{Location, Owned},
    plan::fits,
};

/// A run of captured memory that stays in one piece, because the buffers in it overlap.
pub struct Extent {
    pub captured: Range<u64>,
    /// A buffer of our own over all of it, which can be copied to and from.
    window: Owned<vk::Buffer>,
    written: Cell<Option<Written>>,
}

/// From the first byte of an extent that the frame may write, to the last.
#[derive(Clone, Copy)]
pub struct Written {
    pub start: u64,
    pub end: u64,
    pub first_step: usize,
}

impl Extent {
    pub(super) fn new(captured: Range<u64>, window: Owned<vk::Buffer>) -> Self {
        Self { captured, window, written: Cell::new(None) }
    }

    pub fn at(&self, offset: u64) -> Location {
        Location { buffer: *self.window, offset }
    }

    pub fn written(&self) -> Option<Written> {
        self.written.get()
    }

    pub fn mark_written(&self, offset: u64, size: u64, step: usize) {
        let mut written = self.written().unwrap_or(Written { start: u64::MAX, end: 0, first_step: step });
        written.start = written.start.min(offset);
        written.end = written.end.max(offset + size);
        self.written.set(Some(written));
    }
}

pub struct Buffer {
    pub id: ResourceId,
    pub handle: Owned<vk::Buffer>,
    pub size: u64,
    pub(super) extent: Rc<Extent>,
    /// Where it begins in its extent.
    pub(super) offset: u64,
}

impl Buffer {
    /// Where our own copies find a byte of it. The buffer itself may not allow them.
    pub fn at(&self, offset: u64) -> Location {
        self.extent.at(self.offset + offset)
    }

    /// Checks that a range lies in the buffer. Gives its size, which can be `VK_WHOLE_SIZE`, in bytes.
    pub fn check(&self, offset: u64, size: u64) -> Result<u64> {
        let Self { id, size: room, .. } = *self;
        let size = if size == vk::WHOLE_SIZE { room.saturating_sub(offset) } else { size };
        require!(fits(offset, size, room), Invalid, "{size} bytes at {offset} do not fit in the {room} of buffer {id}");
        Ok(size)
    }

    /// Checks a range as [`Self::check`] does, and records that `step` writes it.
    pub fn check_write(&self, offset: u64, size: u64, step: usize) -> Result<u64> {
        let size = self.check(offset, size)?;
        self.extent.mark_written(self.offset + offset, size, step);
        Ok(size)
    }

    /// Records that `step` may write any of it.
    pub fn mark_written(&self, step: usize) {
        self.extent.mark_written(self.offset, self.size, step);
    }

    /// Whether any step of the frame may write some of a range.
    pub fn is_written(&self, offset: u64, size: u64) -> bool {
        let start = self.offset.saturating_add(offset);
        let end = start.saturating_add(size);
        self.extent.written().is_some_and(|written| start < written.end && written.start < end)
    }
}
