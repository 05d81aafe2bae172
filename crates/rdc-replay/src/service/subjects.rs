//! Names the frame's draws, which spares a client that only measures from opening the capture too.

use rdc_core::contents::Contents;
use rdc_protocol::{Reply, counters};
use rdc_views::{extras, pipeline::Sources, profile::Subjects, shader::Library};

use super::{Answer, Service};

impl Service {
    pub(super) fn subjects(&self) -> Answer {
        let (capture, frame) = (&*self.capture, &*self.frame);
        let subjects = Subjects::of(Sources {
            capture,
            frame,
            resources: &extras::named_resources(capture),
            contents: &Contents::build(capture, frame),
            library: &Library::new(capture),
        });
        Answer { reply: Reply::Counters(counters::Reply::Subjects), data: rdc_protocol::encode(&subjects, &[]) }
    }
}
