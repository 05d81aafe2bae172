//! What could not be compared, in sentences.

use rdc_core::{
    Severity,
    frame::Eid,
    state::{Omission, State},
};

use super::{Side, outline::Outliner};

/// What the states of a frame's actions lack, each with the first event that lacks it.
#[derive(Default)]
pub struct Gaps {
    /// Descriptors that only the GPU can find.
    unlisted: Option<Eid>,
    /// What an unreadable call set.
    faulty: Option<Eid>,
    omissions: Vec<(Omission, Eid)>,
}

impl Gaps {
    pub fn note(&mut self, state: &State, eid: Eid) {
        if state.has_unlisted_bindings && state.arrays.is_empty() && state.omissions.is_empty() {
            self.unlisted.get_or_insert(eid);
        }
        if !state.faults.is_empty() {
            self.faulty.get_or_insert(eid);
        }
        for &omission in &state.omissions {
            if self.omissions.iter().all(|(known, _)| *known != omission) {
                self.omissions.push((omission, eid));
            }
        }
    }
}

pub fn of(outliners: &[Outliner; 2]) -> Vec<String> {
    let mut notes = Vec::new();
    for (name, outliner) in ["A", "B"].into_iter().zip(outliners) {
        let gaps = of_capture(outliner.side).into_iter().chain(of_actions(outliner));
        notes.extend(gaps.map(|gap| format!("In {name}, {gap}.")));
    }
    let [a, b] = outliners.each_ref().map(|outliner| outliner.side.capture.container().header.api_name());
    notes.extend((a != b).then(|| format!("A is of {a}, and B of {b}.")));
    notes
}

fn of_capture(Side { capture, frame, .. }: Side) -> Vec<String> {
    let mut gaps = Vec::new();
    if capture.findings().iter().any(|finding| finding.problem.severity() == Severity::Damage) {
        gaps.push("the file is damaged, so only what could be read was compared".to_owned());
    }
    if !capture.api().is_decoded() {
        gaps.push("its API is not decoded, so calls were compared as bytes".to_owned());
    }
    gaps.extend(frame.provisional_after().map(|eid| format!("only replay can tell the draws of event {eid}")));
    gaps
}

fn of_actions(outliner: &Outliner) -> Vec<String> {
    let Outliner { side, gaps, data, arrays, .. } = outliner;
    let since = |eid: Eid, what: &str| {
        let mark = if side.frame.provisional_after().is_some_and(|call| eid > call) { "?" } else { "" };
        format!("from event {eid}{mark} on, {what}")
    };
    let starts = [
        (data.unread_from, "some buffers were too large or too damaged to compare"),
        (arrays.unread_from, "some arrays of descriptors were too many to compare"),
        (gaps.unlisted, "some descriptors are beyond what the capture lists, and were not compared"),
        (gaps.faulty, "the state lacks what an unreadable call set"),
    ];
    let mut notes: Vec<_> = starts.into_iter().filter_map(|(eid, what)| Some(since(eid?, what))).collect();
    let omitted = |&(omission, eid)| since(eid, &format!("{} were not compared", omitted(omission)));
    notes.extend(gaps.omissions.iter().map(omitted));
    notes.extend(arrays.fault.iter().map(|fault| format!("some descriptors could not be read: {fault}")));
    notes
}

fn omitted(omission: Omission) -> &'static str {
    match omission {
        Omission::DescriptorBuffers => "the descriptors in buffers",
        Omission::RayTracing => "the shaders and tables of ray tracing",
        Omission::ShadingRate => "shading rates",
        Omission::YcbcrConversion => "YCbCr conversions",
        Omission::IndirectBindings => "the bindings that indirect arguments change",
        Omission::RootSignature => "the bindings of a missing root signature",
        _ => "some features",
    }
}
