//! GL's typed state, held against the scenes' sources and against what the driver draws from the same calls.

mod fixed;
mod inputs;
mod sampling;
mod window_guess;

use rdc_core::{
    Capture, ResourceId,
    frame::{Eid, Frame, Kind},
    resources::Resources,
    state::{State, States},
};
use tempfile::TempDir;

use crate::{
    replaying::replay,
    support::{Picture, Ran, fixture},
};

/// A scene in which each marker holds one draw.
struct Scene {
    name: &'static str,
    capture: Capture,
    frame: Frame,
}

impl Scene {
    fn open(name: &'static str) -> Self {
        let capture = Capture::open(std::fs::read(fixture(name)).unwrap()).unwrap();
        let frame = Frame::build(&capture);
        Self { name, capture, frame }
    }

    fn draws(&self) -> impl Iterator<Item = Eid> {
        self.frame.actions().iter().filter(|action| action.kind == Kind::Draw).map(|action| action.eid)
    }

    #[track_caller]
    fn cell(&self, marker: &str) -> usize {
        self.draws().position(|eid| self.frame.markers(eid) == [marker]).unwrap()
    }

    #[track_caller]
    fn event(&self, marker: &str) -> Eid {
        self.draws().nth(self.cell(marker)).unwrap()
    }

    #[track_caller]
    fn state(&self, marker: &str) -> State {
        let state = States::new(&self.capture).at(&self.capture, &self.frame, self.event(marker)).unwrap();
        assert!(state.faults.is_empty());
        state
    }

    fn name_of(&self, id: ResourceId) -> String {
        Resources::scan(&self.capture).name(id).into()
    }

    /// Checks the colour that replay paints in each marker's cell.
    #[track_caller]
    fn assert_paints(&self, expected: &[(&str, [u8; 3])]) {
        let out = TempDir::new().unwrap();
        let last = self.frame.last_eid();
        Ran::of(&mut replay(&fixture(self.name), &[last], &[], &out)).expect(0);
        let picture = Picture::read(&out.path().join(format!("{last}.png")));
        for &(marker, colour) in expected {
            let cell = self.cell(marker) as u32;
            assert_eq!(picture.rgb(8 * (cell % 8) + 2, 8 * (cell / 8) + 4), colour, "{}: {marker}", self.name);
        }
    }
}
