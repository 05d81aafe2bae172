//! Programs that the frame links again. RenderDoc stores every link before the frame, so only its time says when it was.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::links::Executable;
use crate::{Capture, ResourceId, state::Origin};

#[derive(Clone)]
struct Relink {
    time: u64,
    executable: Executable,
}

#[derive(Clone, Default)]
pub struct Relinks {
    /// In the order in which they were made.
    all: Rc<Vec<Relink>>,
    /// The place in `all` of each program's last.
    last: Rc<BTreeMap<ResourceId, usize>>,
    /// How many have taken effect.
    done: usize,
}

impl Relinks {
    pub fn defer(&mut self, time: u64, executable: Executable) {
        Rc::make_mut(&mut self.last).insert(executable.program.id, self.all.len());
        Rc::make_mut(&mut self.all).push(Relink { time, executable });
    }

    /// What the program's last link makes, if that is still to come.
    pub fn last_of(&mut self, program: ResourceId) -> Option<&mut Executable> {
        let &index = self.last.get(&program).filter(|&&index| index >= self.done)?;
        Some(&mut Rc::make_mut(&mut self.all)[index].executable)
    }

    /// What the next link makes, if it came before the call at `origin`.
    pub fn take_due(&mut self, capture: &Capture, origin: Origin) -> Option<Executable> {
        let next = self.all.get(self.done).filter(|_| origin.eid > 0)?;
        if time_of(capture, origin.chunk)? < next.time {
            return None;
        }
        self.done += 1;
        Some(next.executable.clone())
    }
}

/// The time of a call that is stored before the frame, if it was made inside it.
pub fn time_in_frame(capture: &Capture, origin: Origin) -> Option<u64> {
    let capture_begin = capture.frame_chunks().start.checked_sub(1).filter(|&begin| origin.chunk < begin)?;
    let frame_start = time_of(capture, capture_begin)?;
    time_of(capture, origin.chunk).filter(|&time| time > frame_start)
}

/// `None` for a chunk that was not timed.
fn time_of(capture: &Capture, chunk: u32) -> Option<u64> {
    capture.chunk(chunk).header.timestamp.filter(|&time| time != 0)
}
