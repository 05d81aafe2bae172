//! The profiler panel, the Measure button, and the results that other parts of the page show.

mod bounds;
mod cells;
mod choices;
mod details;
mod groups;
mod indicators;
mod live;
mod measuring;
mod picker;
mod rows;
mod summary;
mod timeline;
mod tree;

use rdc_views::profile::{Format, Profile};

use self::measuring::Profiler;
pub use self::{
    details::view as details,
    indicators::{columns, toolbar},
    measuring::measure,
};
use crate::{
    prelude::*,
    saving::{self, FileName},
};

/// The results on show, which can be [partial](Profile::is_partial).
pub fn results(session: Session) -> ReadSignal<Option<Rc<Profile>>> {
    *Profiler::of(session).profile
}

/// The results, unless they are partial, or from other edits or another device. It is tracked.
pub fn current_results(session: Session) -> Option<Rc<Profile>> {
    let profiler = Profiler::of(session);
    profiler.profile.get_clone().filter(|profile| !profile.is_partial() && profiler.is_of_this_replay(profile))
}

pub fn view(session: Session) -> View {
    let profiler = Profiler::of(session);
    let is_picking = session.setting("profiler.picker", false);
    let is_live = session.setting("profiler.live", false);
    let has_replay = create_selector(move || session.replay.absence().is_none());
    let has_results = create_selector(move || profiler.profile.with(Option::is_some));

    let pick = button("Counters…", move || is_picking.set(!is_picking.get()));
    let pick = pick.flag("aria-pressed", move || is_picking.get());
    // The cost arrives late, so it comes last, where it moves no control from under the pointer.
    let choices = profiler.choices;
    let is_timed = create_selector(move || !session.replay.is_on_cpu());
    let timing = move || {
        is_timed.get().then(|| {
            untrack(|| (choices.repeats_choice(), checkbox("Calls", choices.has_calls), checkbox("Live", is_live)))
                .into()
        })
    };
    let settings = (pick, View::from_dynamic(move || -> Option<View> { timing() }), choices.cost());
    let settings = el("settings").bool_attr("hidden", move || !has_replay.get()).children(settings);
    let toolbar = el("toolbar").children((settings, move || has_results.get().then(|| downloads(profiler))));

    let results = move || match has_results.get() {
        true => untrack(|| {
            View::from((
                summary::view(profiler),
                bounds::view(profiler),
                timeline::view(profiler),
                rows::view(profiler),
            ))
        }),
        false => no_results(session),
    };
    let main = scroller("column", session.setting("profiler.scroll", 0)).children((
        move || profiler.failure.with(|cause| cause.as_ref().map(failure)),
        move || (is_live.get() && is_timed.get()).then(|| untrack(|| live::view(profiler))),
        results,
    ));
    let shows_picker = create_selector(move || is_picking.get() && has_replay.get());
    let picker = move || shows_picker.get().then(|| untrack(|| picker::view(session, choices)));
    (toolbar, el("body").children((main, picker))).into()
}

/// What the panel says until something has been measured. It is tracked.
fn no_results(session: Session) -> View {
    if let Some(shared) = crate::panels::share::measurements(session) {
        return shared;
    }
    let message = match session.replay.absence() {
        Some(absence) => absence,
        None if Profiler::of(session).is_measuring() => "Measuring…".into(),
        None if session.replay.is_on_cpu() => {
            "Press Measure to count the work of every pass, marker and draw. The cpu device gives no GPU times.".into()
        }
        None => "Press Measure to replay the frame and time every pass, marker and draw.".into(),
    };
    empty(message)
}

fn downloads(profiler: Profiler) -> View {
    let offer = |label, format, extension| button(label, move || save(profiler, format, extension));
    let offers = (offer("CSV", Format::Csv, "csv"), offer("JSON", Format::Json, "json"));
    el("downloads").children((txt("muted", "Download"), offers, offer("Trace", Format::Trace, "trace.json"))).into()
}

fn save(profiler: Profiler, format: Format, extension: &str) {
    let Some(profile) = profiler.profile.get_clone_untracked() else { return };
    let name = if profile.is_partial() { FileName::new().part("partial") } else { FileName::new() };
    let mut bytes = Vec::new();
    match profile.write(format, &mut bytes) {
        Ok(()) => saving::save(profiler.session, name.part("counters"), extension, &bytes),
        Err(cause) => profiler.session.app.report(format!("the results cannot be saved: {cause}").into()),
    }
}
