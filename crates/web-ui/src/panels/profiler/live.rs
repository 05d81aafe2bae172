//! A rolling graph of the frame's GPU time. The frame replays for as long as the graph is shown.

use std::collections::VecDeque;

use rdc_protocol::{Command, Reply, counters};
use rdc_views::profile::FrameTimes;

use crate::prelude::*;

/// The frames in the graph, and in its percentiles.
const WINDOW: usize = 300;

pub fn view(session: Session) -> View {
    let (times, total) = (create_signal(VecDeque::new()), create_signal(0));
    let looping = load(move || {
        let request = session.replay.request(Command::Counters(counters::Command::Live { frames: None }));
        async move {
            let mut replies = request.await?;
            while let Some(reply) = replies.next().await {
                if let Reply::Counters(counters::Reply::FrameTimes(new)) = reply?.0 {
                    total.update(|total| *total += new.len() as u64);
                    times.update(|times| {
                        times.extend(new);
                        times.drain(..times.len().saturating_sub(WINDOW));
                    });
                }
            }
            Ok(())
        }
    });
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
    let count =
        move || format!("GPU time of the last {} of {} frames", times.with(VecDeque::len), text::count(total.get()));
    let stopped = move || looping.outcome.get_clone().and_then(Result::err).as_ref().map(failure);
    let legend = el("legend").children((el("muted grow").children(count), figures));
    el("live")
        .children((stopped, legend, graph.attr("role", "img").attr("aria-label", "Frame time").children(lines)))
        .into()
}
