//! A buffer's bytes at an event, with no replay.

use rdc_core::{
    Capture, ResourceId,
    contents::{BufferBytes, Contents},
    frame::{Eid, Frame},
    resources::Resources,
};

use crate::support::fixture;

pub struct Scene {
    pub capture: Capture,
    pub contents: Contents,
    pub resources: Resources,
}

impl Scene {
    pub fn open(name: &str) -> Self {
        let capture = Capture::open(std::fs::read(fixture(name)).unwrap()).unwrap();
        let contents = Contents::build(&capture, &Frame::build(&capture));
        Self { contents, resources: Resources::scan(&capture), capture }
    }

    pub fn id(&self, name: &str) -> ResourceId {
        self.resources.iter().find(|resource| self.resources.label(resource.id) == Some(name)).unwrap().id
    }

    fn read(&self, name: &str, offset: u64, size: u64, eid: Eid) -> BufferBytes {
        self.contents.buffer_bytes(&self.capture, self.id(name), offset, size, eid).unwrap()
    }
}

#[test]
fn follows_copies_and_fills() {
    let scene = Scene::open("vk-shapes");
    assert_eq!(scene.read("Copied", 0, u64::MAX, 0).bytes, [0; 16]);
    let end = scene.read("Copied", 0, u64::MAX, Eid::MAX);
    let fill = (0..100).find(|&eid| scene.read("Copied", 8, 1, eid).bytes == [9]).unwrap();
    assert_eq!(end.bytes, [0, 0, 0, 0, 1, 2, 3, 4, 9, 9, 9, 9, 9, 9, 9, 9]);
    assert!(!end.has_gaps && end.stale_since.is_none());
    assert_eq!(scene.read("Copied", 6, 5, fill - 1).bytes, [3, 4, 5, 6, 7]);
    assert_eq!(scene.read("Copied", u64::MAX, u64::MAX, 0).bytes, [0; 0]);
}

#[test]
fn follows_mapped_writes() {
    let scene = Scene::open("vk-queues");
    let floats = |eid| -> Vec<_> {
        scene.read("Tint", 0, 16, eid).bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect()
    };
    assert_eq!([0, 22, 37].map(floats), [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
}

#[test]
fn says_which_bytes_the_gpu_may_have_changed() {
    for (name, copy, draw) in [("gl-steps", 6, 22), ("vk-steps", 10, 27)] {
        let scene = Scene::open(name);
        let read = |offset, size, eid| {
            let found = scene.read("Counter", offset, size, eid);
            (found.bytes, found.stale_since)
        };
        assert_eq!(read(0, 8, copy - 1), (vec![100, 0, 0, 0, 0, 0, 0, 0], None));
        assert_eq!(read(0, 8, copy), (vec![100, 0, 0, 0, 100, 0, 0, 0], None));
        assert_eq!(read(0, 4, draw), (vec![100, 0, 0, 0], Some(draw)));
        assert_eq!(read(0, 4, Eid::MAX).0, [7, 0, 0, 0]);
    }
}
