//! The links of every program over the whole frame, for those who need a program and no other state.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::{Programs, links::Executable};
use crate::{
    Api, Capture, ResourceId,
    api::gl::Call,
    state::{Link, Origin, Program},
};

/// What each GL program was linked from, at any call. Making it reads only the calls before the frame.
#[derive(Clone, Debug, Default)]
pub struct ProgramHistory {
    /// Each program's in order.
    links: BTreeMap<ResourceId, Vec<LinkedProgram>>,
}

/// A GL program from one link until the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkedProgram {
    /// The first chunk for which it holds.
    pub first_chunk: u32,
    /// Its shaders.
    pub link: Rc<Link>,
    /// Its variables, with the values that they have at first.
    pub program: Rc<Program>,
}

impl ProgramHistory {
    /// It is empty for any other API.
    pub fn of(capture: &Capture) -> Self {
        let mut history = Self::default();
        if capture.api() != Api::Gl {
            return history;
        }
        let mut programs = Programs::default();
        for chunk in 0..capture.frame_chunks().start {
            // A call that cannot be read is among the state's faults.
            if let Ok(call) = Call::read(&capture.chunk(chunk)) {
                programs.apply(&call, Origin { eid: 0, chunk }, capture);
            }
        }
        for executable in programs.executables.0.values() {
            history.add(executable, executable.link.chunk);
        }
        for chunk in capture.frame_chunks() {
            while let Some(relink) = programs.relinks.take_due(capture, chunk) {
                history.add(&relink.executable, chunk);
            }
        }
        history
    }

    fn add(&mut self, executable: &Executable, first_chunk: u32) {
        let linked = LinkedProgram { first_chunk, link: executable.link.clone(), program: executable.program.clone() };
        self.links.entry(executable.program.id).or_default().push(linked);
    }

    /// A program as the call in `chunk` finds it. `None` before the link with which the frame begins.
    pub fn at(&self, program: ResourceId, chunk: u32) -> Option<&LinkedProgram> {
        let links = self.links.get(&program)?;
        links[..links.partition_point(|linked| linked.first_chunk <= chunk)].last()
    }
}
