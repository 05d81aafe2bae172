//! Chooses what Measure reads, from the counters that the device offers.

use rdc_protocol::counters::Counter;
use wasm_bindgen::JsValue;

use super::choices::Choices;
use crate::prelude::*;

pub fn view(session: Session, choices: Choices) -> View {
    let search = session.setting("profiler.search", String::new());
    let groups = load(move || choices.offered())
        .view(move |offered| View::from_dynamic(move || groups(choices, &offered, &search.get_clone())));
    let toolbar = el("toolbar").children(search_box("Search counters", search).class("grow"));
    let list = scroller("", session.setting("profiler.picker_scroll", 0)).children(groups);
    el("stack aside picker").children((toolbar, list)).into()
}

fn groups(choices: Choices, offered: &Rc<Vec<Counter>>, search: &str) -> View {
    let words = text::Words::of(search);
    let is_found = |it: &Counter| words.are_in(&[&it.key, &it.name, &it.description, &it.category]);
    let found: Vec<_> = offered.iter().filter(|counter| is_found(counter)).collect();
    let group = |group: &[&Counter]| {
        let entry = |counter: &&Counter| {
            let about =
                counter.unavailable.as_ref().map_or(counter.description.clone(), |why| format!("Unavailable: {why}"));
            let content = (switch(choices, offered, &[counter]), counter.name.clone(), txt("muted about", about));
            View::from(tags::label().title(counter.key.clone()).children(content))
        };
        let title = tags::label().children((switch(choices, offered, group), group[0].category.clone()));
        section(title, group.iter().map(entry).collect::<Vec<_>>())
    };
    let groups: Vec<_> = found.chunk_by(|a, b| a.category == b.category).map(group).collect();
    if groups.is_empty() { empty("No counter matches.") } else { groups.into() }
}

/// A checkbox that selects all of `counters` that the device has.
fn switch(choices: Choices, offered: &Rc<Vec<Counter>>, counters: &[&Counter]) -> View {
    let own: Rc<[Counter]> =
        counters.iter().copied().filter(|counter| counter.unavailable.is_none()).cloned().collect();
    let (offered, shown, is_unavailable) = (offered.clone(), own.clone(), own.is_empty());
    let is_on = create_selector(move || !is_unavailable && shown.iter().all(|counter| choices.has(counter)));
    let toggle = move |_| {
        let was_on = is_on.get();
        choices.choose(&offered, |counter| if own.contains(counter) { !was_on } else { choices.has(counter) });
    };
    let input = tags::input().r#type("checkbox").disabled(is_unavailable).on(on::change, toggle);
    input.prop("checked", move || JsValue::from(is_on.get())).into()
}
