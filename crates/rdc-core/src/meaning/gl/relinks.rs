//! Programs that the frame links again. RenderDoc stores every link before the frame, so only its time says when it was.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use crate::{Capture, ResourceId};

/// A link that replaces a program's code inside the frame.
#[derive(Clone)]
pub struct Relink<T> {
    /// The program that is linked.
    pub program: ResourceId,
    /// As [`relink_time`] gives it.
    pub time: u64,
    /// What the link makes.
    pub executable: T,
}

/// The links that wait for their place in the frame.
#[derive(Clone)]
pub struct Relinks<T> {
    /// In the order in which they were made.
    all: Rc<Vec<Relink<T>>>,
    /// The place in `all` of each program's last.
    last: Rc<BTreeMap<ResourceId, usize>>,
    /// How many have taken effect.
    done: usize,
}

impl<T> Default for Relinks<T> {
    fn default() -> Self {
        Self { all: Rc::default(), last: Rc::default(), done: 0 }
    }
}

impl<T: Clone> Relinks<T> {
    /// Adds a link that was made after all the others.
    pub fn defer(&mut self, relink: Relink<T>) {
        Rc::make_mut(&mut self.last).insert(relink.program, self.all.len());
        Rc::make_mut(&mut self.all).push(relink);
    }

    /// What the program's last link makes, if that is still to come. RenderDoc describes a program anew at each link
    /// in the frame, so the initial contents are those of this link, and the program's present link has none.
    pub fn last_of(&self, program: ResourceId) -> Option<&T> {
        Some(&self.all[self.last_index(program)?].executable)
    }

    /// As [`last_of`](Self::last_of), to edit.
    pub fn last_of_mut(&mut self, program: ResourceId) -> Option<&mut T> {
        let index = self.last_index(program)?;
        Some(&mut Rc::make_mut(&mut self.all)[index].executable)
    }

    fn last_index(&self, program: ResourceId) -> Option<usize> {
        self.last.get(&program).copied().filter(|&index| index >= self.done)
    }

    /// The next link, if it came before the frame's call in `chunk`.
    pub fn take_due(&mut self, capture: &Capture, chunk: u32) -> Option<Relink<T>> {
        let next = self.all.get(self.done)?;
        if time_of(capture, chunk)? < next.time {
            return None;
        }
        self.done += 1;
        Some(next.clone())
    }

    /// Goes back to the start of the frame, where all are still to come.
    pub fn rewind(&mut self) {
        self.done = 0;
    }
}

/// The time of the `glLinkProgram` in `chunk`, if it has to wait for its place in the frame. A program's first link
/// replaces nothing, so it need not.
pub fn relink_time(capture: &Capture, chunk: u32, is_first_link: bool) -> Option<u64> {
    let capture_begin = capture.frame_chunks().start.checked_sub(1)?;
    if is_first_link || chunk >= capture_begin {
        return None;
    }
    let frame_start = time_of(capture, capture_begin)?;
    time_of(capture, chunk).filter(|&time| time > frame_start)
}

/// `None` for a chunk that was not timed.
fn time_of(capture: &Capture, chunk: u32) -> Option<u64> {
    capture.chunk(chunk).header.timestamp.filter(|&time| time != 0)
}
