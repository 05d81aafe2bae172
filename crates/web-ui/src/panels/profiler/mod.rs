//! The profiler panel, the Measure button, and the results that other parts of the page show.

mod details;
mod live;
mod measuring;
mod picker;
mod rows;
mod timeline;

pub use details::view as details;
use rdc_protocol::counters::{Command, Per, Reply, Summary, Unit};
use rdc_views::profile::{Format, Profile, format_with_spread};
pub use rows::columns;

use self::measuring::Profiler;
use crate::prelude::*;

/// How many passes and actions the summary lists.
const TOP: usize = 5;

/// What has been measured so far.
pub fn results(session: Session) -> ReadSignal<Option<Rc<Profile>>> {
    *Profiler::of(session).profile
}

/// What the profiler puts in the page's top bar: the Measure button.
pub fn toolbar(session: Session) -> View {
    let profiler = Profiler::of(session);
    let show_panel = move || session.go_to(Panel::Profiler, |_| ());
    // The panel says why there is no replay.
    let start = move || if session.replay.absence().is_some() { show_panel() } else { profiler.is_measuring.set(true) };
    let measure = button("Measure", start).class("primary").attr("data-key", "m");
    let measure =
        measure.title("Replay the frame and time every draw (M)").disabled(move || profiler.is_measuring.get());
    let state = move || match (profiler.is_measuring.get(), profiler.failure.with(Option::is_some)) {
        (true, _) => {
            View::from((progress_bar(*profiler.progress), button("Stop", move || profiler.is_measuring.set(false))))
        }
        (false, true) => link("Measuring failed", show_panel).class("bad").into(),
        (false, false) => View::new(),
    };
    el("measure").children((measure, state)).into()
}

pub fn view(session: Session) -> View {
    let profiler = Profiler::of(session);
    let (is_picking, is_live) = (create_signal(false), create_signal(false));
    let has_replay = create_selector(move || session.replay.absence().is_none());
    let has_results = create_selector(move || profiler.profile.with(Option::is_some));

    let pick =
        button("Counters…", move || is_picking.set(!is_picking.get())).flag("aria-pressed", move || is_picking.get());
    let samples = |count| (count, if count == 1 { "1 sample".into() } else { format!("{count} samples") });
    let repeats = choice("Samples of each value", [1, 3, 5, 10, 30].map(samples).into(), profiler.repeats);
    let settings = View::from((pick, repeats, cost(session, profiler), checkbox("Live", is_live)));
    let settings = el("settings").bool_attr("hidden", move || !has_replay.get()).children(settings);
    let toolbar =
        el("toolbar").children((settings, el("grow"), move || has_results.get().then(|| downloads(session, profiler))));

    let results = move || match (has_results.get(), has_replay.get()) {
        (true, _) => untrack(|| {
            View::from((
                caveats(profiler),
                summary(session, profiler),
                timeline::view(session, profiler),
                rows::view(session, profiler),
            ))
        }),
        (false, true) if profiler.is_measuring.get() => empty("Measuring…"),
        (false, true) => empty("Press Measure to replay the frame and time every pass, marker and draw."),
        (false, false) => empty(session.replay.absence().unwrap_or_default()),
    };
    let main = el("stack").children((
        move || profiler.failure.with(|cause| cause.as_ref().map(failure)),
        move || (is_live.get() && !profiler.is_measuring.get()).then(|| untrack(|| live::view(session))),
        results,
    ));
    let picker = move || is_picking.get().then(|| untrack(|| picker::view(session, profiler)));
    (toolbar, el("body").children((main, picker))).into()
}

/// How many passes the settings need.
fn cost(session: Session, profiler: Profiler) -> View {
    let plan = load(move || session.replay.ask(rdc_protocol::Command::Counters(Command::Plan(profiler.settings()))));
    let text = move || match &plan.outcome.get_clone() {
        Some(Ok(answer)) if let rdc_protocol::Reply::Counters(Reply::Planned(plan)) = &answer.0 => {
            format!(
                "{} {}, {} runs of the frame",
                plan.passes,
                if plan.passes == 1 { "pass" } else { "passes" },
                plan.runs
            )
        }
        Some(Err(Failure(cause))) => cause.clone(),
        _ => String::new(),
    };
    tags::span().class("muted cost").children(text).into()
}

fn downloads(session: Session, profiler: Profiler) -> View {
    let formats = [("CSV", Format::Csv, "csv"), ("JSON", Format::Json, "json"), ("Trace", Format::Trace, "trace.json")];
    let offer = |(label, format, ending): (&'static str, Format, &'static str)| {
        let save = move || {
            let (mut bytes, name) = (Vec::new(), session.file.with(|file| file.name()));
            if let Some(Ok(())) = profiler.read(|profile| Some(profile.write(format, &mut bytes))) {
                download(&format!("{}-counters.{ending}", name.trim_end_matches(".rdc")), &bytes);
            }
        };
        View::from(button(label, save))
    };
    (txt("muted", "Download"), Vec::from(formats.map(offer))).into()
}

fn caveats(profiler: Profiler) -> View {
    let caveats = create_selector(move || profiler.read(|profile| Some(profile.caveats())).unwrap_or_default());
    el("caveats").children(move || caveats.get_clone().into_iter().map(notice).collect::<Vec<_>>()).into()
}

fn summary(session: Session, profiler: Profiler) -> View {
    let top = |title, per| {
        let entries = move || profiler.read(|profile| Some(View::from(most_expensive(session, profile, per))));
        section(title, tags::ol().class("ranking").attr("aria-label", title).children(entries))
    };
    let frame = move || {
        profiler.read(|profile| {
            let (row, time) = profile.most_expensive(Per::Frame, 1).pop()?;
            let (time, device) = (format_with_spread(Unit::Seconds, time), &profile.plan.device);
            let name = profile.rows()[row].name.clone();
            Some(View::from((name, " ", tags::strong().children(time), txt("muted", format!(" on {}", device.name)))))
        })
    };
    let lists =
        el("summary").children((top("Most expensive passes", Per::Pass), top("Most expensive draws", Per::Action)));
    (tags::p().class("frame-time").children(frame), lists).into()
}

fn most_expensive(session: Session, profile: &Profile, per: Per) -> Vec<View> {
    let top = profile.most_expensive(per, TOP);
    let peak = top.first().map_or(0.0, |first| first.1.median);
    let entry = |(index, time): (usize, Summary)| {
        let row = &profile.rows()[index];
        let name = event_link(session, row.eid, text::printable(&row.name).to_string());
        let place = txt("muted", format!(" {}", text::printable(row.markers.last().map_or("", String::as_str))));
        let time = rows::bar(format_with_spread(Unit::Seconds, time), time.median, peak);
        let cells = (txt("muted number", row.eid.to_string()), el("name").children((name, place)), time);
        tags::li().children(cells).into()
    };
    top.into_iter().map(entry).collect()
}
