//! A rolling graph of the frame's GPU time. The frame replays while the graph is shown and replay is otherwise idle.

use std::collections::VecDeque;

use rdc_protocol::{Command, Reply, counters};
use rdc_views::profile::FrameTimes;

use super::Profiler;
use crate::{prelude::*, sidecar::Status};

/// The frames in the graph, and in its percentiles.
const WINDOW: usize = 300;

pub fn view(profiler: Profiler) -> View {
    let replay = profiler.session.replay;
    let (times, total) = (create_signal(VecDeque::new()), create_signal(0));
    let origin = create_signal(None);
    let hear = move |reply, _| {
        let Reply::Counters(counters::Reply::FrameTimes(new)) = reply else { return };
        let Status::Ready(current) = replay.status.get_clone_untracked() else { return };
        batch(|| {
            // One graph never has the frames of two devices, or of two lists of edits.
            let current = Some((current, replay.revision.get_untracked()));
            if origin.replace(current.clone()) != current {
                total.set(0);
                times.set(VecDeque::new());
            }
            total.update(|total| *total += new.len() as u64);
            times.update(|times| {
                times.extend(new);
                times.drain(..times.len().saturating_sub(WINDOW));
            });
        });
    };
    let looping = load(move || replay.in_background(Command::Counters(counters::Command::Live { frames: None }), hear));
    let percentiles = create_memo(move || times.with(|times| FrameTimes::of(times.iter().copied())));

    // The graph is 100 high, and its top is a little above the slowest frame.
    let y = move |seconds: f64| percentiles.get().map_or(100.0, |all| 100.0 - 90.0 * seconds / all.max.max(1e-12));
    let curve = move || {
        let point = |(index, seconds)| format!("{},{:.1} ", WINDOW - index, y(seconds));
        times.get_clone().into_iter().rev().enumerate().map(point).collect::<String>()
    };
    let level = move |class: &'static str, pick: fn(FrameTimes) -> f64| {
        let points =
            move || percentiles.get().map_or(String::new(), |all| format!("0,{0:.1} {WINDOW},{0:.1}", y(pick(all))));
        tags::polyline().class(class).attr("points", points)
    };
    let graph = tags::svg().attr("viewBox", format!("0 0 {WINDOW} 100")).attr("preserveAspectRatio", "none");
    let lines =
        (level("median", |all| all.median), level("p95", |all| all.p95), tags::polyline().attr("points", curve));
    let figures = move || {
        let figure =
            |(label, seconds)| View::from(tags::span().children((txt("muted", label), " ", text::seconds(seconds))));
        percentiles.get().map(|all| Vec::from(all.labelled().map(figure))).unwrap_or_default()
    };
    let count = move || {
        let pause = match replay.absence() {
            Some(_) => "Paused, as there is no replay. ",
            None if profiler.is_measuring() => "Paused while measuring. ",
            None => "",
        };
        format!("{pause}GPU time of the last {} of {} frames", times.with(VecDeque::len), text::count(total.get()))
    };
    // The panel itself says why there is no replay.
    let cause = move || looping.outcome.get_clone()?.err().filter(|_| replay.absence().is_none());
    let legend = el("legend").children((el("muted count").children(count), figures));
    let graph = graph.attr("role", "img").attr("aria-label", "Frame time").children(lines);
    let live = el("live").bool_attr("hidden", move || total.get() == 0 && replay.absence().is_some());
    live.children((move || cause().as_ref().map(failure), legend, graph)).into()
}
