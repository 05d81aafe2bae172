//! What several panels need to know of the open capture, each worked out when it is first wanted.

use std::{cell::RefCell, rc::Rc};

use rdc_core::{
    contents::Contents,
    frame::Eid,
    state::{State, States, Usage},
};
use rdc_views::{pipeline, shader::Library};

use super::Open;

impl Open {
    pub fn contents(&self) -> Rc<Contents> {
        self.cached(|| Contents::build(self.capture, self.frame))
    }

    pub fn library(&self) -> Rc<Library> {
        self.cached(|| Library::new(self.capture))
    }

    /// It takes a pass over the whole frame.
    pub fn usage(&self) -> Rc<Usage> {
        self.cached(|| pipeline::usage(self.capture, self.frame, &self.library()))
    }

    pub fn states(&self) -> Rc<RefCell<States>> {
        self.cached(|| RefCell::new(States::new(self.capture)))
    }

    pub fn state(&self, eid: Eid) -> Option<State> {
        self.states().borrow_mut().at(self.capture, self.frame, eid)
    }
}
