//! Markers, passes and actions in time. It is a canvas, since a frame can have more draws than the screen has pixels.

use rdc_protocol::counters::Per;
use rdc_views::profile::{Clock, Lane, Profile, Slice, format_with_spread, timeline};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::Profiler;
use crate::prelude::*;

/// `--lane` in the style sheet.
const LANE: f64 = 16.0;
const NARROWEST_SECONDS: f64 = 1e-7;
/// A press that moves fewer pixels is a click.
const SLOP: i32 = 3;

/// The lanes that share one axis.
#[derive(Clone, Copy)]
struct Chart {
    session: Session,
    profiler: Profiler,
    lanes: ReadSignal<Vec<Lane>>,
    length: ReadSignal<f64>,
    /// The start and length of what is in sight. With none, all is.
    zoomed: Signal<Option<(f64, f64)>>,
    size: ReadSignal<(f64, f64)>,
}

pub fn view(session: Session, profiler: Profiler) -> View {
    let all = create_memo(move || profiler.read(|profile| Some(timeline(profile))).unwrap_or_default());
    let chart = |title, is_recorded| {
        // The CPU's lanes would only repeat the markers.
        let is_shown = move |lane: &&Lane| {
            (lane.clock == Clock::Recorded) == is_recorded
                && (lane.per == Per::Action || lane.clock == Clock::Gpu && lane.per != Per::Frame)
        };
        let lanes = create_memo(move || all.with(|all| all.iter().filter(is_shown).cloned().collect()));
        Chart::view(session, profiler, title, lanes)
    };
    el("timeline").children((chart("Replay", false), chart("As captured", true))).into()
}

impl Chart {
    fn view(session: Session, profiler: Profiler, title: &'static str, lanes: ReadSignal<Vec<Lane>>) -> View {
        let (canvas, pointed, pressed) = (create_node_ref(), create_signal(String::new()), create_signal(None));
        let end = |lane: &Lane| lane.slices.last().map_or(0.0, |slice| slice.end);
        let length =
            create_selector(move || lanes.with(|lanes| lanes.iter().map(end).fold(NARROWEST_SECONDS, f64::max)));
        let chart = Self { session, profiler, lanes, length, zoomed: create_signal(None), size: watch_size(canvas) };
        on_mount(move || create_effect(move || _ = chart.paint(&canvas.get().unchecked_into())));
        create_effect(move || {
            let eid = session.eid.get();
            untrack(|| chart.reveal(eid));
        });

        let press = move |event: PointerEvent| {
            _ = canvas.get().unchecked_into::<web_sys::Element>().set_pointer_capture(event.pointer_id());
            pressed.set(Some((event.client_x(), chart.window().0, false)));
        };
        let drag = move |event: PointerEvent| match pressed.get() {
            Some((from, start, was_dragged)) if was_dragged || (event.client_x() - from).abs() > SLOP => {
                pressed.set(Some((from, start, true)));
                chart.show(start - f64::from(event.client_x() - from) / chart.scale(), chart.window().1);
            }
            _ => pointed.set(chart.describe(&event).unwrap_or_default()),
        };
        let release = move |event: PointerEvent| {
            if let Some((_, _, false)) = pressed.take()
                && let Some(eid) = profiler.read(|profile| Some(profile.rows()[chart.under(&event)?.1.row].eid))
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
            .css(move || format!("height: {}px", LANE * lanes.with(Vec::len) as f64))
            .on(on::pointerdown, press)
            .on(on::pointermove, drag)
            .on(on::pointerup, release)
            .on(on::pointercancel, move |_| pressed.set(None))
            .on(on::pointerleave, move |_| pointed.set(String::new()))
            .on(on::wheel, wheel)
            .on(on::dblclick, move |_| chart.zoomed.set(None))
            .on(on::keydown, move |event| chart.key(&event));

        let names = move || {
            lanes.with(|lanes| lanes.iter().map(|lane| el("muted").children(name(lane)).into()).collect::<Vec<View>>())
        };
        let axis = el("axis").children((move || chart.ticks(), el("pointed").children(move || pointed.get_clone())));
        let parts = (tags::h3().children(title), axis, el("lanes").children(names), surface);
        el("chart").bool_attr("hidden", move || lanes.with(Vec::is_empty)).children(parts).into()
    }

    fn window(self) -> (f64, f64) {
        self.zoomed.get().unwrap_or((0.0, self.length.get()))
    }

    /// Pixels for each second.
    fn scale(self) -> f64 {
        self.size.get().0.max(1.0) / self.window().1
    }

    fn show(self, start: f64, length: f64) {
        let all = self.length.get();
        self.zoomed.set((length < all).then_some((start.min(all - length).max(0.0), length)));
    }

    /// `pivot` and `by` are shares of the width.
    fn zoom(self, factor: f64, pivot: f64) {
        let (start, before) = self.window();
        let after = (before * factor).max(NARROWEST_SECONDS);
        self.show(start + pivot * (before - after), after);
    }

    fn pan(self, by: f64) {
        let (start, length) = self.window();
        self.show(start + by * length, length);
    }

    fn key(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "+" | "=" => self.zoom(0.5, 0.5),
            "-" => self.zoom(2.0, 0.5),
            "ArrowLeft" => self.pan(-0.2),
            "ArrowRight" => self.pan(0.2),
            "0" => self.zoomed.set(None),
            _ => return,
        }
        event.prevent_default();
    }

    fn reveal(self, eid: Eid) -> Option<()> {
        let (start, length) = self.zoomed.get()?;
        let slices = self.lanes.with(|lanes| self.profiler.read(|profile| Some(slices_of(profile, lanes, eid))))?;
        let first = slices.first()?.1;
        if slices.iter().all(|(_, slice)| slice.end < start || slice.start > start + length) {
            self.show(first.start - length / 2.0, length);
        }
        Some(())
    }

    fn under(self, event: &MouseEvent) -> Option<(Clock, Slice)> {
        let (time, reach) = (self.window().0 + f64::from(event.offset_x()) / self.scale(), 2.0 / self.scale());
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
            let (row, column) = (&profile.rows()[slice.row], profile.column(clock.keys()[1])?);
            let time = profile
                .cell(slice.row, column)
                .map(|time| format_with_spread(profile.plan.counters[column].unit, time));
            Some(format!("{} {} {}", row.eid, text::printable(&row.name), time.unwrap_or_default()))
        })
    }

    /// Marks at round times. When zoomed, all but the first count from that one, which three figures could not tell apart.
    fn ticks(self) -> Vec<View> {
        let ((start, length), scale) = (self.window(), self.scale());
        let decade = 10_f64.powf((90.0 / scale).log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().map(|n| n * decade).find(|step| step * scale >= 90.0).unwrap_or(10.0 * decade);
        let first = (start / step).ceil() * step;
        let tick = |offset: f64| {
            let label = if first == 0.0 || offset == 0.0 {
                text::seconds(first + offset)
            } else {
                format!("+{}", text::seconds(offset))
            };
            txt("tick", label).css(move || format!("left: {:.1}px", (first + offset - start) * scale)).into()
        };
        (0..).map(|n| f64::from(n) * step).take_while(|offset| first + offset < start + length).map(tick).collect()
    }

    fn paint(self, canvas: &HtmlCanvasElement) -> Option<()> {
        let ((width, height), density) = (self.size.get(), window().device_pixel_ratio());
        canvas.set_width((width * density) as u32);
        canvas.set_height((height * density) as u32);
        let pen: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        pen.scale(density, density).ok()?;
        pen.set_font("11px system-ui, sans-serif");
        let (start, scale, eid) = (self.window().0, self.scale(), self.session.eid.get());
        let extent = |slice: &Slice| {
            let [left, right] = [slice.start, slice.end].map(|time| ((time - start) * scale).clamp(-2.0, width + 2.0));
            (left, (right - left - 1.0).max(1.0))
        };

        self.lanes.with(|lanes| {
            self.profiler.read(|profile| {
                for (index, lane) in lanes.iter().enumerate() {
                    let (top, mut from, mut rest) = (LANE * index as f64, start, &lane.slices[..]);
                    // Slices that end within a pixel of the last one drawn are passed over.
                    while let [slice, after @ ..] = &rest[rest.partition_point(|slice| slice.end < from)..]
                        && let (left, length) = extent(slice)
                        && left <= width
                    {
                        pen.set_fill_style_str(colour(lane));
                        pen.fill_rect(left, top, length, LANE - 1.0);
                        label(&pen, &profile.rows().get(slice.row)?.name, left, top, length);
                        (from, rest) = (slice.end + 1.0 / scale, after);
                    }
                }
                pen.set_fill_style_str("#ffb02e");
                for (index, slice) in slices_of(profile, lanes, eid) {
                    let ((left, length), top) = (extent(&slice), LANE * index as f64);
                    pen.save();
                    pen.fill_rect(left, top, length.max(2.0), LANE - 1.0);
                    label(&pen, &profile.rows()[slice.row].name, left, top, length);
                    pen.restore();
                }
                Some(())
            })
        })
    }
}

/// The slices that begin at an event, each with the index of its lane.
fn slices_of(profile: &Profile, lanes: &[Lane], eid: Eid) -> Vec<(usize, Slice)> {
    let find = |(index, lane): (usize, &Lane)| {
        let row = profile.find(lane.per, eid)?;
        Some((index, *lane.slices.iter().find(|slice| slice.row == row)?))
    };
    lanes.iter().enumerate().filter_map(find).collect()
}

fn label(pen: &CanvasRenderingContext2d, name: &str, left: f64, top: f64, length: f64) {
    // A generous guess at a letter's width. The canvas squeezes what would still be too long.
    let letters = ((length - 6.0) / 6.2) as usize;
    if letters >= 4 {
        let shown: String = name.chars().take(letters).collect();
        pen.set_fill_style_str("#16191d");
        _ = pen.fill_text_with_max_width(
            &text::printable(&shown).to_string(),
            left.max(0.0) + 3.0,
            top + 11.5,
            length - 6.0,
        );
    }
}

/// Middle tones, on which dark text reads in either theme.
fn colour(lane: &Lane) -> &'static str {
    match (lane.clock, lane.per) {
        (Clock::Gpu, Per::Pass) => "#b9a3ec",
        (Clock::Gpu, Per::Marker) => "#a9b8cc",
        (Clock::Gpu, _) => "#7fb0f5",
        (Clock::Cpu, _) => "#6cc79b",
        _ => "#d3a58a",
    }
}

fn name(lane: &Lane) -> &'static str {
    match (lane.clock, lane.per) {
        (Clock::Gpu, Per::Pass) => "Passes",
        (Clock::Gpu, Per::Marker) if lane.depth == 0 => "Markers",
        (Clock::Gpu, Per::Marker) => "",
        (Clock::Gpu, _) => "GPU",
        _ => "CPU",
    }
}
