//! Draws a chart's slices and tracks.

use rdc_protocol::counters::Per;
use rdc_views::profile::{Clock, Lane, Profile, Slice, Track};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::{
    Chart, LANE, selected_slices,
    tracks::{self, TRACK},
};
use crate::prelude::*;

const SELECTED: &str = "#ffb02e";

struct Painter<'a> {
    pen: CanvasRenderingContext2d,
    profile: &'a Profile,
    /// The time at the left edge.
    start: f64,
    /// Pixels for each second.
    scale: f64,
    width: f64,
}

pub fn paint(chart: Chart, canvas: &HtmlCanvasElement) -> Option<()> {
    let (width, height) = chart.size.get();
    let density = window().device_pixel_ratio();
    canvas.set_width((width * density) as u32);
    canvas.set_height((height * density) as u32);
    let pen: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    pen.scale(density, density).ok()?;
    pen.set_font("11px system-ui, sans-serif");
    let profile = chart.profiler.profile.get_clone()?;
    let painter = Painter { pen, profile: &profile, start: chart.window().start, scale: chart.scale(), width };
    let eid = chart.profiler.session.eid.get();
    chart.lanes.with(|lanes| {
        for (index, lane) in lanes.iter().enumerate() {
            painter.lane(index, lane);
        }
        for (index, slice) in selected_slices(&profile, lanes, eid) {
            painter.slice(index, slice, SELECTED);
        }
    });
    let below_lanes = LANE * chart.lanes.with(Vec::len) as f64;
    let shown = chart.tracks.shown.get_clone();
    for (index, track) in shown.iter().enumerate() {
        painter.track(track, below_lanes + TRACK * (index + 1) as f64 - 1.0);
    }
    if !shown.is_empty()
        && let Some(x) = chart.pointer.get()
    {
        painter.pen.set_fill_style_str("#808080");
        painter.pen.fill_rect(x, 0.0, 1.0, height);
    }
    Some(())
}

impl Painter<'_> {
    fn lane(&self, index: usize, lane: &Lane) {
        let mut from = self.start;
        let mut rest = &lane.slices[..];
        // Slices that end within a pixel of the last one drawn are passed over.
        while let [slice, after @ ..] = &rest[rest.partition_point(|slice| slice.end < from)..]
            && self.x(slice.start) <= self.width
        {
            self.slice(index, *slice, self.colour(lane, *slice));
            from = slice.end + 1.0 / self.scale;
            rest = after;
        }
    }

    /// The bars are one path, so that no seam shows between them.
    fn track(&self, track: &Track, baseline: f64) {
        let top = tracks::top(self.profile, track).max(f64::MIN_POSITIVE);
        self.pen.set_fill_style_str("#80808050");
        self.pen.fill_rect(0.0, baseline, self.width, 1.0);
        self.pen.begin_path();
        for point in track.points.iter().filter(|point| point.value > 0.0) {
            let (left, height) = (self.x(point.start), ((TRACK - 3.0) * point.value / top).max(0.5));
            self.pen.rect(left, baseline - height, (self.x(point.end) - left).max(0.5), height);
        }
        self.pen.set_fill_style_str("#3fa7b8");
        self.pen.fill();
    }

    fn x(&self, time: f64) -> f64 {
        ((time - self.start) * self.scale).clamp(-4.0, self.width + 2.0)
    }

    fn slice(&self, lane: usize, slice: Slice, colour: &str) {
        let (left, top) = (self.x(slice.start), LANE * lane as f64);
        let length = (self.x(slice.end) - left - 1.0).max(if colour == SELECTED { 2.0 } else { 1.0 });
        self.pen.set_fill_style_str(colour);
        self.pen.fill_rect(left, top, length, LANE - 1.0);
        // A generous guess at a letter's width. The canvas squeezes what would still be too long.
        let letters = ((length - 6.0) / 6.2) as usize;
        if let Some(row) = self.profile.rows().get(slice.row).filter(|_| letters >= 4) {
            let shown = printable(&row.name.chars().take(letters).collect::<String>());
            self.pen.set_fill_style_str("#16191d");
            _ = self.pen.fill_text_with_max_width(&shown, left.max(0.0) + 3.0, top + 11.5, length - 6.0);
        }
    }

    /// Middle tones, on which dark text reads in either theme. Actions change their shade from pass to pass.
    fn colour(&self, lane: &Lane, slice: Slice) -> &'static str {
        let eid = self.profile.rows().get(slice.row).map_or(0, |row| row.eid);
        let is_in_even_pass = self.profile.within(Per::Pass, 0, eid).len().is_multiple_of(2);
        match (lane.clock, lane.per) {
            (Clock::Gpu, Per::Pass) => "#b9a3ec",
            (Clock::Gpu, Per::Marker) => "#a9b8cc",
            (Clock::Gpu, _) if is_in_even_pass => "#b3d1fa",
            (Clock::Gpu, _) => "#7fb0f5",
            (Clock::Cpu, _) => "#6cc79b",
            _ => "#d3a58a",
        }
    }
}
