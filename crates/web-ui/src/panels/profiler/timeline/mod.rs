//! Markers, passes and actions in time. It is a canvas, since a frame can have more draws than the screen has pixels.

mod axis;
mod paint;
mod tracks;

use rdc_protocol::counters::Per;
use rdc_views::profile::{Clock, Lane, Profile, Slice, TIMING_METHOD, Track, format_with_spread, is_region, timeline};
use web_sys::{MouseEvent, PointerEvent, WheelEvent};

use self::{axis::Span, tracks::Tracks};
use super::Profiler;
use crate::prelude::*;

/// `--lane` in the style sheet.
const LANE: f64 = 16.0;
const NARROWEST_SECONDS: f64 = 1e-7;
/// A press that moves fewer pixels is a click.
const SLOP: i32 = 3;

/// Times from different runs of the frame do not line up, so each kind has its own axis.
#[derive(Clone, Copy)]
struct Part {
    title: &'static str,
    hint: &'static str,
    /// Its name in settings.
    key: &'static str,
    has: fn(&Lane) -> bool,
    has_track: fn(&Track) -> bool,
}

const PARTS: [Part; 3] = [
    Part {
        title: "Timed whole",
        hint: TIMING_METHOD,
        key: "regions",
        has_track: |track| is_region(track.per),
        has: |lane| lane.clock == Clock::Gpu && matches!(lane.per, Per::Pass | Per::Marker),
    },
    Part {
        title: "One by one",
        hint: TIMING_METHOD,
        key: "actions",
        has_track: |track| track.per == Per::Action,
        has: |lane| lane.clock != Clock::Recorded && lane.per == Per::Action,
    },
    Part {
        title: "As captured",
        hint: "When the program made each call, by its own clock",
        key: "recorded",
        has_track: |_| false,
        has: |lane| lane.clock == Clock::Recorded && lane.per == Per::Action,
    },
];

/// The lanes that share one axis.
#[derive(Clone, Copy)]
struct Chart {
    profiler: Profiler,
    lanes: ReadSignal<Vec<Lane>>,
    tracks: Tracks,
    /// How far the pointer is from the left edge, in pixels.
    pointer: Signal<Option<f64>>,
    length: ReadSignal<f64>,
    /// With none, all is in sight.
    zoomed: Signal<Option<Span>>,
    size: ReadSignal<(f64, f64)>,
}

pub fn view(profiler: Profiler) -> View {
    let all = create_memo(move || profiler.read(|profile| Some(timeline(profile))).unwrap_or_default());
    let sampled: ReadSignal<Vec<_>> = create_memo(move || {
        let found = profiler.read(|profile| Some(all.with(|lanes| rdc_views::profile::tracks(profile, lanes))));
        found.into_iter().flatten().map(Rc::new).collect()
    });
    let chart = |part: Part| {
        let own = move || sampled.with(|all| all.iter().filter(|track| (part.has_track)(track)).cloned().collect());
        // Two open sets of the same counters would push the table out of sight.
        let tracks = Tracks::new(profiler, part.key, part.key == PARTS[0].key, create_memo(own));
        let lanes = create_memo(move || all.with(|all| all.iter().filter(|lane| (part.has)(lane)).cloned().collect()));
        Chart::view(profiler, part, lanes, tracks)
    };
    el("timeline").children(Vec::from(PARTS.map(chart))).into()
}

impl Chart {
    fn view(
        profiler: Profiler,
        Part { title, hint, key, .. }: Part,
        lanes: ReadSignal<Vec<Lane>>,
        tracks: Tracks,
    ) -> View {
        let session = profiler.session;
        let (canvas, pointed, pressed) = (create_node_ref(), create_signal(String::new()), create_signal(None));
        let end = |lane: &Lane| lane.slices.last().map_or(0.0, |slice| slice.end);
        let length = create_selector(move || {
            let of_lanes = lanes.with(|lanes| lanes.iter().map(end).fold(NARROWEST_SECONDS, f64::max));
            tracks.all.with(|all| all.iter().filter_map(|it| Some(it.points.last()?.end)).fold(of_lanes, f64::max))
        });
        let (zoomed, pointer) = (session.setting(&format!("profiler.zoom.{key}"), None), create_signal(None));
        let chart = Self { profiler, lanes, tracks, pointer, length, zoomed, size: watch_size(canvas) };
        let moment = create_selector(move || Some(chart.window().start + pointer.get()? / chart.scale()));
        on_mount(move || create_effect(move || _ = paint::paint(chart, &canvas.get().unchecked_into())));
        let mut revealed = session.eid.get_untracked();
        create_effect(move || {
            let eid = session.eid.get();
            if std::mem::replace(&mut revealed, eid) != eid {
                untrack(|| chart.reveal(eid));
            }
        });

        let press = move |event: PointerEvent| {
            _ = canvas.get().unchecked_into::<web_sys::Element>().set_pointer_capture(event.pointer_id());
            pressed.set(Some((event.client_x(), chart.window().start, false)));
        };
        let drag = move |event: PointerEvent| {
            pointer.set(Some(event.offset_x().into()));
            match pressed.get() {
                Some((from, start, was_dragged)) if was_dragged || (event.client_x() - from).abs() > SLOP => {
                    pressed.set(Some((from, start, true)));
                    chart.show(start - f64::from(event.client_x() - from) / chart.scale(), chart.window().length);
                }
                _ => pointed.set(chart.describe(&event).unwrap_or_default()),
            }
        };
        let release = move |event: PointerEvent| {
            if let Some((_, _, false)) = pressed.take()
                && let Some(eid) = profiler.read(|profile| Some(profile.rows().get(chart.under(&event)?.1.row)?.eid))
            {
                session.select_event(eid);
            }
        };
        let wheel = move |event: WheelEvent| {
            event.prevent_default();
            let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { LANE };
            chart.pan(event.delta_x() * unit / chart.size.get().0);
            chart.zoom((event.delta_y() * unit / 300.0).exp(), f64::from(event.offset_x()) / chart.size.get().0);
        };
        let surface = tags::canvas()
            .r#ref(canvas)
            .attr("tabindex", "0")
            .attr("role", "img")
            .attr("aria-label", format!("{title} timeline. Plus and minus zoom, the arrows pan, and 0 shows all."))
            .css(move || format!("height: {}px", LANE * lanes.with(Vec::len) as f64 + tracks.height()))
            .on(on::pointerdown, press)
            .on(on::pointermove, drag)
            .on(on::pointerup, release)
            .on(on::pointercancel, move |_| pressed.set(None))
            .on(on::pointerleave, move |_| {
                pointed.set(String::new());
                pointer.set(None);
            })
            .on(on::wheel, wheel)
            .on(on::dblclick, move |_| chart.zoomed.set(None))
            .on(on::keydown, move |event| chart.key(&event));

        let names = move || {
            lanes.with(|lanes| lanes.iter().map(|lane| el("muted").children(name(lane)).into()).collect::<Vec<View>>())
        };
        let axis = el("axis").children((move || chart.ticks(), el("pointed").children(move || pointed.get_clone())));
        let labels = el("lanes").children((names, tracks.labels(moment)));
        let plot = el("plot").children((surface, tracks.scales()));
        let parts = (tags::h3().title(hint).children(title), axis, labels, plot, tracks.controls());
        let is_empty = move || lanes.with(Vec::is_empty) && tracks.all.with(Vec::is_empty);
        el("chart").bool_attr("hidden", is_empty).children(parts).into()
    }

    fn reveal(self, eid: Eid) -> Option<()> {
        let Span { start, length } = self.window();
        let slices =
            self.lanes.with(|lanes| self.profiler.read(|profile| Some(selected_slices(profile, lanes, eid))))?;
        let first = slices.first()?.1;
        if slices.iter().all(|(_, slice)| slice.end < start || slice.start > start + length) {
            self.show(first.start - length / 2.0, length);
        }
        Some(())
    }

    fn under(self, event: &MouseEvent) -> Option<(Clock, Slice)> {
        let (time, reach) = (self.window().start + f64::from(event.offset_x()) / self.scale(), 2.0 / self.scale());
        self.lanes.with(|lanes| {
            let Lane { slices, clock, .. } = lanes.get((f64::from(event.offset_y()) / LANE) as usize)?;
            let next = slices.partition_point(|slice| slice.end < time);
            let after = slices.get(next).filter(|slice| slice.start < time + reach);
            let before = slices.get(next.wrapping_sub(1)).filter(|slice| slice.end > time - reach);
            Some((*clock, *after.or(before)?))
        })
    }

    fn describe(self, event: &MouseEvent) -> Option<String> {
        let (clock, slice) = self.under(event)?;
        self.profiler.read(|profile| {
            let (row, column) = (profile.rows().get(slice.row)?, profile.column(clock.keys()[1])?);
            let time = profile
                .cell(slice.row, column)
                .map(|time| format_with_spread(profile.plan.counters[column].unit, time));
            Some(format!("{} {} {}", row.eid, text::printable(&row.name), time.unwrap_or_default()))
        })
    }
}

/// The action at an event, and the pass and the marker that hold it, each with the index of its lane.
fn selected_slices(profile: &Profile, lanes: &[Lane], eid: Eid) -> Vec<(usize, Slice)> {
    let find = |(index, lane): (usize, &Lane)| {
        let row = if is_region(lane.per) { profile.around(lane.per, eid) } else { profile.find(lane.per, eid) }?;
        Some((index, *lane.slices.iter().find(|slice| slice.row == row)?))
    };
    lanes.iter().enumerate().filter_map(find).collect()
}

fn name(lane: &Lane) -> &'static str {
    match (lane.clock, lane.per) {
        (Clock::Gpu, Per::Pass) => "Passes",
        (Clock::Gpu, Per::Marker) if lane.depth == 0 => "Markers",
        (Clock::Gpu, Per::Marker) => "",
        (Clock::Gpu, _) => "Actions, GPU",
        _ => "Actions, CPU",
    }
}
