//! Makes the summary of an open capture.

use rdc_core::{
    Capture,
    about::About,
    contents::Contents,
    frame::{Action, Eid, Frame, Kind, Work},
};
use rdc_protocol::counters::{Per, Unit};

use super::{
    Column, Counts, Handover, Memory, Pass, Row, Selection, Summary, fingerprint,
    summary::{MOST_COLUMNS, MOST_PASSES},
    thumbnail,
};
use crate::{events, profile::Profile, shader::Shaders, text};

impl Summary {
    /// All that there is to share. [`link`](Self::link) and [`for_report`](Self::for_report) cut it to size.
    pub fn of(capture: &Capture, frame: &Frame, contents: &Contents, shaders: &Shaders) -> Self {
        let (container, about) = (capture.container(), About::of(capture));
        let file_name = |path: String| path.rsplit(['/', '\\']).next().map(String::from);
        Self {
            fingerprint: fingerprint(capture),
            api: container.header.api_name().into(),
            renderdoc: container.header.writer.clone(),
            program: about.program.and_then(file_name),
            gpu: about.gpu,
            frame: about.frame_number,
            back_buffer: about.back_buffer,
            counts: Counts::of(frame, contents, shaders),
            memory: Memory::of(capture, contents),
            tree: tree(capture, frame),
            thumbnail: container.thumbnail().ok().flatten().and_then(|it| thumbnail::shrink(&it)).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Adds the most expensive passes, and the counters of regions and actions.
    pub fn add_counters(&mut self, profile: &Profile) {
        let pass = |(row, time): (usize, rdc_protocol::counters::Summary)| {
            let row = &profile.rows()[row];
            Pass { eid: row.eid, name: row.name.clone(), seconds: time.median as f32 }
        };
        let mark = if profile.is_partial() { " (partial results)" } else { "" };
        self.measured_on = Some(format!("{}{mark}", profile.plan.device.name));
        self.passes = profile.most_expensive(Per::Pass, MOST_PASSES).into_iter().map(pass).collect();

        let place = |row: &Row| profile.find(if row.is_marker { Per::Marker } else { Per::Action }, row.eid);
        let places: Vec<_> = self.tree.iter().map(place).collect();
        let value = |place: Option<usize>, column| profile.median(place?, column);
        let has_values = |(column, _): &(usize, _)| places.iter().any(|&place| value(place, *column).is_some());
        let columns: Vec<_> = profile.plan.counters.iter().enumerate().filter(has_values).take(MOST_COLUMNS).collect();
        for (row, &place) in self.tree.iter_mut().zip(&places) {
            row.values = columns.iter().map(|(column, _)| value(place, *column)).collect();
        }
        let unit = |unit| match unit {
            Unit::Seconds => "seconds",
            Unit::Bytes => "bytes",
            Unit::Percent => "percent",
            Unit::Cycles | Unit::Count => "count",
        };
        self.columns =
            columns.iter().map(|(_, it)| Column { name: it.name.clone(), unit: unit(it.unit).into() }).collect();
    }

    /// Without the text that the program chose: its own name, and those of markers and passes.
    pub fn without_names(mut self) -> Self {
        let markers = self.tree.iter_mut().filter(|row| row.is_marker).map(|row| &mut row.name);
        let passes = self.passes.iter_mut().map(|pass| &mut pass.name);
        markers.chain(passes).chain(self.selection.iter_mut().map(|it| &mut it.name)).for_each(String::clear);
        self.program = None;
        self.handover.iter_mut().for_each(Handover::drop_text_settings);
        self.left_out.names = true;
        self
    }
}

impl Selection {
    /// `None` if the frame has no such event.
    pub fn of(capture: &Capture, frame: &Frame, eid: Eid, view: &str) -> Option<Self> {
        Some(Self { eid, name: events::name(capture, frame, eid)?.into(), view: view.into() })
    }
}

impl Counts {
    pub(crate) fn of(frame: &Frame, contents: &Contents, shaders: &Shaders) -> Self {
        let count = |kind| frame.actions().iter().filter(|action| action.kind == kind).count() as u32;
        Self {
            events: frame.last_eid(),
            draws: count(Kind::Draw),
            dispatches: count(Kind::Dispatch),
            clears: count(Kind::Clear),
            copies: count(Kind::Copy),
            markers: count(Kind::Region),
            textures: contents.textures().count() as u32,
            buffers: contents.buffers().count() as u32,
            shaders: shaders.all().len() as u32,
        }
    }
}

impl Memory {
    pub(crate) fn of(capture: &Capture, contents: &Contents) -> Self {
        Self {
            textures: contents.textures().filter_map(|texture| texture.bytes()).fold(0, u64::saturating_add),
            buffers: contents.buffers().map(|buffer| buffer.size).fold(0, u64::saturating_add),
            capture: capture.stream_size(),
        }
    }
}

fn tree(capture: &Capture, frame: &Frame) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    // The row and the last event of each region that is open.
    let mut open: Vec<(usize, Eid)> = Vec::new();
    for action in frame.actions().iter().filter(|action| action.kind == Kind::Region || action.kind.is_work()) {
        while open.pop_if(|region| region.1 < action.eid).is_some() {}
        let (depth, is_marker) = (open.len().try_into().unwrap_or(u8::MAX), action.kind == Kind::Region);
        if is_marker {
            open.push((rows.len(), action.last));
        } else if matches!(action.kind, Kind::Draw | Kind::Dispatch) {
            open.iter().for_each(|region| rows[region.0].work += 1);
        }
        rows.push(Row { eid: action.eid, depth, is_marker, name: name(capture, frame, action), ..Row::default() });
    }
    rows
}

fn name(capture: &Capture, frame: &Frame, action: &Action) -> String {
    let name = events::name(capture, frame, action.eid).unwrap_or_default();
    match action.work {
        Work::Draw(draw) if draw.instances == 1 => format!("{name} ({})", text::count(draw.vertices.into())),
        Work::Draw(draw) => format!("{name} ({} × {})", text::count(draw.vertices.into()), draw.instances),
        Work::Groups([x, y, z]) => format!("{name} ({x}, {y}, {z})"),
        _ => name.into(),
    }
}
