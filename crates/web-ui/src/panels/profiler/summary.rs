//! What to know of the results, and where the frame's time goes.

use rdc_core::frame::Kind;
use rdc_protocol::counters::{Per, Summary, Unit};
use rdc_views::profile::{Profile, TIMING_METHOD, format_with_spread};

use super::{Profiler, cells::bar};
use crate::{panels::textures, prelude::*};

/// How many rows a ranking lists.
const TOP: usize = 5;

pub fn view(profiler: Profiler) -> View {
    let rankings = move || profiler.read(|profile| Some(View::from(rankings(profiler.session, profile))));
    let method = "Passes and markers are timed whole, and actions one by one, so their times do not add up";
    let method = tags::details().class("method muted").children((tags::summary().children(method), TIMING_METHOD));
    let method = method.bool_attr("hidden", move || profiler.read(|it| Some(it.plan.device.is_cpu())) == Some(true));
    (notices(profiler), frame_time(profiler), el("summary").children(rankings), method).into()
}

fn notices(profiler: Profiler) -> View {
    let standing = create_selector(move || {
        let has_stopped = profiler.is_overtaken.get() && !profiler.is_measuring();
        let stopped =
            has_stopped.then(|| "The last measurement did not finish. These results are from before it.".into());
        let absence = profiler.session.replay.absence().filter(|_| profiler.failure.with(Option::is_none));
        [stopped, profiler.other_origin(), absence].into_iter().flatten().collect::<Vec<String>>()
    });
    let caveats = create_selector(move || profiler.read(|profile| Some(profile.caveats())).unwrap_or_default());
    let list = |class, texts: ReadSignal<Vec<String>>| {
        el(class).children(move || texts.get_clone().into_iter().map(notice).collect::<Vec<_>>())
    };
    (list("standing", standing), list("caveats", caveats)).into()
}

fn frame_time(profiler: Profiler) -> View {
    let frame = move || {
        profiler.read(|profile| {
            let time = profile.most_expensive(Per::Frame, 1).pop();
            let time = time.map(|(_, time)| format_with_spread(Unit::Seconds, time));
            let device = txt("muted", format!(" on {}", profile.plan.device.name));
            Some(View::from(("Frame ", tags::strong().children(time.unwrap_or_else(|| "not timed".into())), device)))
        })
    };
    let again = move || {
        let is_again = profiler.is_measuring() && profiler.is_overtaken.get();
        is_again.then(|| View::from(txt("badge", "Earlier results, until the new ones are whole")))
    };
    tags::p().class("frame-time").children((frame, " ", heat_map(profiler), " ", again)).into()
}

/// It leads to the last draw of the costliest pass that has any.
fn heat_map(profiler: Profiler) -> View {
    let last_draw = create_selector(move || {
        profiler.read(|profile| {
            let rows = profile.rows();
            profile.most_expensive(Per::Pass, usize::MAX).into_iter().find_map(|(pass, _)| {
                let actions = &rows[profile.within(Per::Action, rows[pass].eid, rows[pass].last)];
                Some(actions.iter().rfind(|row| row.kind == Some(Kind::Draw))?.eid)
            })
        })
    });
    let show = button("Heat map", move || _ = last_draw.get().map(|eid| textures::show_cost(profiler.session, eid)));
    let show = show.title("Show where the costliest pass spends its time, on its picture");
    show.bool_attr("hidden", move || last_draw.get().is_none()).into()
}

fn rankings(session: Session, profile: &Profile) -> Vec<View> {
    let rankings = [
        ("Most expensive passes", profile.most_expensive(Per::Pass, TOP)),
        ("Most expensive draws", profile.most_expensive_actions(Kind::Draw, TOP)),
        ("Most expensive dispatches", profile.most_expensive_actions(Kind::Dispatch, TOP)),
    ];
    let ranking = |(title, top): (&'static str, Vec<(usize, Summary)>)| {
        let peak = top.first()?.1.median;
        let entries: Vec<_> = top.into_iter().map(|(row, time)| entry(session, profile, row, time, peak)).collect();
        Some(section(title, tags::ol().class("ranking").attr("aria-label", title).children(entries)))
    };
    rankings.into_iter().filter_map(ranking).collect()
}

fn entry(session: Session, profile: &Profile, row: usize, time: Summary, peak: f64) -> View {
    let (draw, row) = (profile.describe_draw(row), &profile.rows()[row]);
    let marker = row.markers.last().map_or("", String::as_str);
    let (name, place) = draw.as_deref().map_or((row.name.as_str(), marker), |draw| (draw, row.name.as_str()));
    let place = txt("muted", format!(" {}", text::printable(place)));
    let name = event_link(session, row.eid, printable(name));
    let time = bar(format_with_spread(Unit::Seconds, time), time.median, peak);
    tags::li().children((txt("muted number", row.eid.to_string()), el("name").children((name, place)), time)).into()
}
