//! The sampled counters under a chart's lanes. There can be thousands, so they are filtered, and shown a page at a time.

use rdc_protocol::counters::{Counter, Unit};
use rdc_views::profile::{Profile, Track};

use crate::{panels::profiler::Profiler, prelude::*};

/// `--track` in the style sheet.
pub const TRACK: f64 = 24.0;
const PAGE: usize = 16;

#[derive(Clone, Copy)]
pub struct Tracks {
    profiler: Profiler,
    pub all: ReadSignal<Vec<Rc<Track>>>,
    /// Those of the page that is on show.
    pub shown: ReadSignal<Vec<Rc<Track>>>,
    found: ReadSignal<Vec<Rc<Track>>>,
    /// The place among `found` of the first on show.
    first: ReadSignal<usize>,
    is_open: Signal<bool>,
    filter: Signal<String>,
    page: Signal<usize>,
}

impl Tracks {
    /// `name` tells its settings from those of another chart.
    pub fn new(profiler: Profiler, name: &str, is_usually_open: bool, all: ReadSignal<Vec<Rc<Track>>>) -> Self {
        let session = profiler.session;
        let is_open = session.setting(&format!("profiler.tracks.{name}"), is_usually_open);
        let filter = session.setting(&format!("profiler.tracks.{name}.filter"), String::new());
        let page = session.setting(&format!("profiler.tracks.{name}.page"), 0_usize);
        let found = create_memo(move || {
            let words = text::Words::of(&filter.get_clone());
            let mut found = all.get_clone();
            profiler.read(|profile| {
                found.retain(|track| counter(profile, track).is_some_and(|it| words.are_in(&[&it.name, &it.key])));
                Some(())
            });
            found
        });
        let first = create_selector(move || PAGE * page.get().min(found.with(Vec::len).saturating_sub(1) / PAGE));
        let shown = create_memo(move || {
            let count = if is_open.get() { PAGE } else { 0 };
            found.with(|found| found.iter().skip(first.get()).take(count).cloned().collect())
        });
        Self { profiler, all, shown, found, first, is_open, filter, page }
    }

    /// It is tracked.
    pub fn height(self) -> f64 {
        TRACK * self.shown.with(Vec::len) as f64
    }

    /// Each track's name, and its value at the `moment` under the pointer.
    pub fn labels(self, moment: ReadSignal<Option<f64>>) -> View {
        let label = move |track: Rc<Track>| {
            let Counter { name, key, description, .. } = self.profiler.read(|it| counter(it, &track).cloned())?;
            let value = move || {
                let value = moment.get().and_then(|moment| value_at(&track, moment));
                self.profiler.read(|profile| spell(profile, &track, value?)).unwrap_or_default()
            };
            let parts = (txt("name", name), tags::span().class("value").children(value));
            Some(View::from(el("track").title(format!("{key}\n{description}")).children(parts)))
        };
        View::from_dynamic(move || self.shown.get_clone().into_iter().filter_map(label).collect::<Vec<_>>())
    }

    /// The value at the top of each track. The bottom is zero.
    pub fn scales(self) -> View {
        let scale = move |track: &Rc<Track>| {
            let top = self.profiler.read(|profile| spell(profile, track, top(profile, track)));
            View::from(tags::div().children(txt("muted", top.unwrap_or_default())))
        };
        el("scales").children(move || self.shown.get_clone().iter().map(scale).collect::<Vec<_>>()).into()
    }

    pub fn controls(self) -> View {
        let Self { first, found, page, is_open, .. } = self;
        let end = move || (first.get() + PAGE).min(found.with(Vec::len));
        let place = move || match found.with(Vec::len) {
            0 => "No track matches".into(),
            count => format!("{} to {} of {}", first.get() + 1, end(), text::count(count as u64)),
        };
        let step = |label, title, to: fn(usize) -> usize| {
            let step = button(label, move || page.set(to(first.get() / PAGE)));
            step.class("quiet").attr("aria-label", title).title(title)
        };
        let previous = step("‹", "Previous tracks", |page| page.saturating_sub(1)).disabled(move || first.get() == 0);
        let next = step("›", "Next tracks", |page| page + 1).disabled(move || end() == found.with(Vec::len));
        let search = search_box("Filter the tracks", self.filter).on(on::input, move |_| page.set(0));
        let paging = (search, previous, next, tags::span().class("muted place").children(place));
        let paging = el("paging").bool_attr("hidden", move || !is_open.get()).children(paging);
        let controls = el("track-controls").bool_attr("hidden", move || self.all.with(Vec::is_empty));
        controls.children((checkbox("Sampled counters", is_open), paging)).into()
    }
}

/// A track can outlast its results for a moment, while signals catch up.
fn counter<'a>(profile: &'a Profile, track: &Track) -> Option<&'a Counter> {
    profile.plan.counters.get(track.counter)
}

fn spell(profile: &Profile, track: &Track, value: f64) -> Option<String> {
    counter(profile, track).map(|_| track.spell(profile, value))
}

/// It is the same at any zoom. Percentages share one scale, so that units can be compared by eye.
pub fn top(profile: &Profile, track: &Track) -> f64 {
    let is_percentage = counter(profile, track).is_some_and(|counter| counter.unit == Unit::Percent);
    track.points.iter().map(|point| point.value).fold(if is_percentage { 100.0 } else { 0.0 }, f64::max)
}

fn value_at(track: &Track, moment: f64) -> Option<f64> {
    let point = track.points.get(track.points.partition_point(|point| point.end <= moment))?;
    (point.start <= moment).then_some(point.value)
}
