//! The frame as the lines of a tree: under its markers, or under its passes if it has no markers.

use std::ops::RangeInclusive;

use rdc_core::{
    Capture,
    frame::{Action, Eid, Frame, Kind},
    resources::Resources,
    state::{self, Attachment, Target},
};
use rdc_protocol::{Aspect, Subresource};

/// Events that draw into the same targets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    pub events: RangeInclusive<Eid>,
    pub name: String,
    /// Its targets' names.
    pub targets: String,
    /// The image that stands for it: its first colour target, or else its depth.
    pub image: Option<Subresource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its event, or the first of its pass.
    pub eid: Eid,
    /// The last event under it.
    pub last: Eid,
    pub depth: u32,
    /// The index of the pass that it stands for.
    pub pass: Option<u32>,
    pub standing: Standing,
}

/// Why a line is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is wanted, and was found for its own sake.
    Found,
    /// It is wanted, and under a line that was found.
    Inherited,
    /// It only holds such lines.
    Holder,
}

/// Whether the program's markers give the frame its structure.
pub fn has_regions(frame: &Frame) -> bool {
    frame.actions().iter().any(|action| action.kind == Kind::Region)
}

/// None, where markers give the frame its structure or one pass would hold it all.
pub fn passes(capture: &Capture, frame: &Frame, resources: &Resources) -> Vec<Pass> {
    if has_regions(frame) {
        return Vec::new();
    }
    let describe = |(pass, number): (state::Pass, u32)| {
        // A multi-draw's own event comes before its first draw.
        let around =
            frame.ancestors(pass.first).filter(|group| group.eid + 1 == pass.first && group.last <= pass.last + 1);
        let targets: Vec<_> = pass.targets.iter().map(|target| resources.name(target.view.resource)).collect();
        Pass {
            events: around.last().map_or(pass.first, |group| group.eid)..=pass.last,
            name: format!("{} {number}", if pass.draws == 0 && pass.dispatches > 0 { "Compute pass" } else { "Pass" }),
            targets: targets.join(", "),
            image: main_image(&pass.targets),
        }
    };
    let passes: Vec<_> = state::passes(capture, frame).into_iter().zip(1..).map(describe).collect();
    if passes.len() > 1 { passes } else { Vec::new() }
}

fn main_image(targets: &[Target]) -> Option<Subresource> {
    let colour = targets.iter().find(|target| matches!(target.attachment, Attachment::Colour(_)));
    let depth = targets.iter().find(|target| target.attachment == Attachment::Depth);
    let view = colour.or(depth)?.view;
    let aspect = if colour.is_some() { Aspect::Colour } else { Aspect::Depth };
    Some(Subresource { resource: view.resource, mip: view.mip, layer: view.layer, sample: None, aspect })
}

/// The events that are `wanted` and `found`, in order, with the lines that hold them. All that is under a line which is
/// found counts as found.
pub fn lines(
    frame: &Frame,
    passes: &[Pass],
    wanted: impl Fn(Option<&Action>) -> bool,
    found: impl FnMut(&Line) -> bool,
) -> Vec<Line> {
    list(frame, passes, wanted, found, true)
}

/// As [`lines`], where a line that is found does not bring what is under it.
pub fn exact_lines(
    frame: &Frame,
    passes: &[Pass],
    wanted: impl Fn(Option<&Action>) -> bool,
    found: impl FnMut(&Line) -> bool,
) -> Vec<Line> {
    list(frame, passes, wanted, found, false)
}

fn list(
    frame: &Frame,
    passes: &[Pass],
    wanted: impl Fn(Option<&Action>) -> bool,
    mut found: impl FnMut(&Line) -> bool,
    inherits: bool,
) -> Vec<Line> {
    let mut lines = Vec::new();
    // The lines around the event, each with whether it was found. The first `listed` are in `lines`.
    let (mut around, mut listed) = (Vec::<(Line, bool)>::new(), 0);
    let (mut actions, mut passes) = (frame.actions().iter().peekable(), (0..).zip(passes).peekable());
    for eid in 1..=frame.last_eid() {
        while around.pop_if(|(line, _)| line.last < eid).is_some() {}
        listed = around.len().min(listed);
        let action = actions.next_if(|action| action.eid == eid);
        let pass = passes.next_if(|(_, pass)| *pass.events.start() <= eid);
        let pass = pass.map(|(index, pass)| (*pass.events.end(), Some(index), false));
        let event = (action.map_or(eid, |action| action.last), None, wanted(action));
        for (last, pass, is_wanted) in pass.into_iter().chain([event]) {
            if !is_wanted && last == eid && pass.is_none() {
                continue;
            }
            let mut line = Line { eid, last, depth: around.len() as u32, pass, standing: Standing::Holder };
            let is_under_found = inherits && around.last().is_some_and(|&(_, is_found)| is_found);
            let is_found = is_under_found || found(&line);
            if is_wanted && is_found {
                line.standing = if is_under_found { Standing::Inherited } else { Standing::Found };
            }
            around.push((line, is_found));
            if is_wanted && is_found {
                lines.extend(around[listed..].iter().map(|&(line, _)| line));
                listed = around.len();
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_found_region_brings_its_contents_and_the_regions_around_it() {
        let capture = Capture::open(std::fs::read("../../tests/fixtures/gl-quads.rdc").unwrap()).unwrap();
        let frame = Frame::build(&capture);
        let name = |line: &Line| crate::events::name(&capture, &frame, line.eid).unwrap();
        let is_draw = |action: Option<&Action>| action.is_some_and(|action| action.kind == Kind::Draw);
        let lines = lines(&frame, &[], is_draw, |line| name(line) == "Textured");
        let lines: Vec<_> = lines.iter().map(|line| format!("{} {}", line.depth, name(line))).collect();
        assert_eq!(lines, ["0 Frame", "1 Quads", "2 Textured", "3 glDrawElements"]);
    }
}
