//! Chooses what Measure reads, from the counters that the device offers.

use std::collections::BTreeSet;

use rdc_protocol::counters::Counter;
use wasm_bindgen::JsValue;

use super::choices::Choices;
use crate::prelude::*;

/// A category can have thousands of counters. It lists so many at first, and so many more at each asking.
const LISTED: usize = 50;

pub fn view(session: Session, choices: Choices) -> View {
    let search = session.setting("profiler.search", String::new());
    let only_chosen = session.setting("profiler.only_chosen", false);
    let groups = load(move || choices.offered()).view(move |offered| {
        View::from_dynamic(move || {
            let (search, only_chosen) = (search.get_clone(), only_chosen.get());
            // A counter that is turned off stays in the list, so that the slip can be undone.
            untrack(|| groups(choices, &offered, &search, only_chosen))
        })
    });
    let toolbar = (search_box("Search counters", search).class("grow"), checkbox("Chosen", only_chosen));
    let list = scroller("", session.setting("profiler.picker_scroll", 0)).children(groups);
    el("stack aside picker").children((el("toolbar").children(toolbar), list)).into()
}

fn groups(choices: Choices, offered: &Rc<Vec<Counter>>, search: &str, only_chosen: bool) -> View {
    let words = text::Words::of(search);
    let is_found = |it: &&Counter| {
        words.are_in(&[&it.key, &it.name, &it.description, &it.category]) && (!only_chosen || choices.has(it))
    };
    let found: Vec<_> = offered.iter().filter(is_found).cloned().collect();
    let groups = found.chunk_by(|a, b| a.category == b.category);
    let groups: Vec<_> = groups.map(|counters| group(choices, offered.clone(), counters.to_vec())).collect();
    if groups.is_empty() { empty("No counter matches.") } else { groups.into() }
}

fn group(choices: Choices, offered: Rc<Vec<Counter>>, counters: Vec<Counter>) -> View {
    let (count, listed) = (counters.len(), create_signal(LISTED));
    let title =
        (switch(choices, &offered, &counters), counters[0].category.clone(), txt("badge", text::count(count as u64)));
    let entry = move |counter: &Counter| {
        let about =
            counter.unavailable.as_ref().map_or(counter.description.clone(), |why| format!("Unavailable: {why}"));
        let switch = switch(choices, &offered, std::slice::from_ref(counter));
        let content = (switch, counter.name.clone(), txt("muted about", about));
        View::from(tags::label().title(counter.key.clone()).children(content))
    };
    let entries = move || counters.iter().take(listed.get()).map(&entry).collect::<Vec<_>>();
    let rest = move || format!("Show more ({} left)", text::count(count.saturating_sub(listed.get()) as u64));
    let more =
        button(rest, move || listed.set(listed.get() + LISTED)).bool_attr("hidden", move || listed.get() >= count);
    section(tags::label().children(title), (entries, more))
}

/// A checkbox that selects all of `counters` that the device has.
fn switch(choices: Choices, offered: &Rc<Vec<Counter>>, counters: &[Counter]) -> View {
    let own: Rc<[Counter]> = counters.iter().filter(|counter| counter.unavailable.is_none()).cloned().collect();
    let (offered, shown, is_unavailable) = (offered.clone(), own.clone(), own.is_empty());
    let is_on = create_selector(move || !is_unavailable && shown.iter().all(|counter| choices.has(counter)));
    let toggle = move |_| {
        let was_on = is_on.get();
        let keys: BTreeSet<_> = own.iter().map(|counter| &counter.key).collect();
        choices.choose(&offered, |counter| if keys.contains(&counter.key) { !was_on } else { choices.has(counter) });
    };
    let input = tags::input().r#type("checkbox").disabled(is_unavailable).on(on::change, toggle);
    input.prop("checked", move || JsValue::from(is_on.get())).into()
}
