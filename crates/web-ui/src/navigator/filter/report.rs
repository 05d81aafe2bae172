//! Gives the worker the counters that a filter names, and shows the filter's mistake at its place.

use rdc_session::{
    filter::{self, Counters, Mistake},
    queries::{
        events::Show,
        filter::{Needs, Supply, Verdict},
    },
};
use rdc_views::profile::Profile;

use super::Search;
use crate::{panels::profiler, prelude::*};

pub fn view(session: Session, search: Search) -> View {
    let is_filter = create_selector(move || search.text.with(|text| filter::is_filter(text)));
    let report = move || match (is_filter.get(), search.show.get()) {
        (false, _) => View::new(),
        (true, Show::Chunks) => notice("A filter chooses events. Chunks are found by plain words."),
        (true, _) => untrack(|| {
            let verdict = load(move || supply(session, search));
            el("filter-report").children(verdict.view(move |verdict| describe(session, search, &verdict))).into()
        }),
    };
    View::from_dynamic(report)
}

/// It follows the search and the profiler's results.
fn supply(session: Session, search: Search) -> impl Future<Output = Result<Verdict>> {
    let (filter, results) = (search.text.get_clone(), profiler::current_results(session));
    let needs = session.ask(Needs { filter: filter.clone(), columns: Vec::new() });
    async move {
        // The verdict has the mistake that makes this fail.
        let keys = needs.await.unwrap_or_default();
        let measured = results.filter(|_| !keys.is_empty()).map(|profile| Counters::of(&profile));
        let counters = measured.unwrap_or_default().only(keys.iter().map(String::as_str));
        let worker = session.worker();
        worker.keep_query(&Supply { filter: String::new(), counters: counters.clone() })?;
        let verdict = worker.ask(Supply { filter, counters }).await?;
        if !keys.is_empty() {
            search.supplied.set(());
        }
        Ok(verdict)
    }
}

fn describe(session: Session, search: Search, verdict: &Verdict) -> View {
    let Some(mistake) = &verdict.mistake else {
        return verdict.notes.iter().map(|note| notice(printable(note))).collect::<Vec<_>>().into();
    };
    let [before, place, after] = mistake.parts().map(printable);
    let remedy = match verdict.counters.iter().find(|key| key.eq_ignore_ascii_case(&place)).cloned() {
        Some(key) => View::from_dynamic(move || how_to_measure(session, &key)),
        None => offer_nearest(search, mistake),
    };
    let text = tags::code().children((before, tags::mark().children(place), after));
    let message = tags::p().children((format!("{}. ", printable(&mistake.message)), remedy));
    el("mistake").attr("role", "alert").children((text, message)).into()
}

fn offer_nearest(search: Search, mistake: &Mistake) -> View {
    let Some((nearest, mended)) = mistake.nearest.as_deref().zip(mistake.mended()) else { return View::new() };
    ("Did you mean ", button(printable(nearest), move || search.type_in(mended.clone())), "?").into()
}

/// It is tracked.
fn how_to_measure(session: Session, key: &str) -> View {
    if let Some(absence) = session.replay.absence() {
        return absence.to_string().into();
    }
    match profiler::current_results(session) {
        Some(profile) => why_missing(&profile, key).into(),
        None => button("Measure", move || profiler::measure(session)).into(),
    }
}

fn why_missing(profile: &Profile, key: &str) -> String {
    match profile.column(key).and_then(|column| profile.plan.counters[column].unavailable.as_deref()) {
        Some(reason) => format!("It is unavailable: {}.", printable(reason)),
        None => "Choose it under Counters… in the Profiler, and measure again.".into(),
    }
}
