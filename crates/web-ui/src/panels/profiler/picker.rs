//! Chooses what Measure reads, from the counters that the device offers.

use rdc_protocol::{
    Command, Reply,
    counters::{self, Counter},
};
use wasm_bindgen::JsValue;

use super::Profiler;
use crate::{prelude::*, sidecar::unexpected};

pub fn view(session: Session, profiler: Profiler) -> View {
    let offered = load(move || {
        let answer = session.replay.ask(Command::Counters(counters::Command::List));
        async move {
            match answer.await?.0 {
                Reply::Counters(counters::Reply::List(offered)) => Ok(offered),
                other => Err(unexpected(&other)),
            }
        }
    });
    let search = create_signal(String::new());
    let groups =
        offered.view(move |offered| View::from_dynamic(move || groups(profiler, &offered, &search.get_clone())));
    let toolbar = el("toolbar").children(search_box("Search counters", search).class("grow"));
    el("stack aside picker").children((toolbar, el("scroll").children(groups))).into()
}

fn groups(profiler: Profiler, offered: &Rc<Vec<Counter>>, search: &str) -> View {
    let search = search.to_lowercase();
    let is_found = |Counter { key, name, description, category, .. }: &Counter| {
        let text = format!("{key} {name} {description} {category}").to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    };
    let found: Vec<_> = offered.iter().filter(|counter| is_found(counter)).collect();
    let group = |group: &[&Counter]| {
        let entry = |counter: &&Counter| {
            let about =
                counter.unavailable.as_ref().map_or(counter.description.clone(), |why| format!("Unavailable: {why}"));
            let content = (switch(profiler, offered, &[counter]), counter.name.clone(), txt("muted about", about));
            View::from(tags::label().title(counter.key.clone()).children(content))
        };
        let title = tags::label().children((switch(profiler, offered, group), group[0].category.clone()));
        section(title, group.iter().map(entry).collect::<Vec<_>>())
    };
    let groups: Vec<_> = found.chunk_by(|a, b| a.category == b.category).map(group).collect();
    if groups.is_empty() { empty("No counter matches.") } else { groups.into() }
}

/// A checkbox that selects all of `counters` that the device has.
fn switch(profiler: Profiler, offered: &Rc<Vec<Counter>>, counters: &[&Counter]) -> View {
    let own: Rc<[Counter]> =
        counters.iter().copied().filter(|counter| counter.unavailable.is_none()).cloned().collect();
    let is_selected = move |counter: &Counter| {
        profiler.select.with(|names| names.contains(&counter.key) || names.contains(&counter.category))
    };
    let (offered, shown, is_unavailable) = (offered.clone(), own.clone(), own.is_empty());
    let is_on = create_selector(move || !is_unavailable && shown.iter().all(is_selected));
    let toggle = move |_| {
        let stays = |counter: &&Counter| if own.contains(counter) { !is_on.get() } else { is_selected(counter) };
        profiler.select.set(offered.iter().filter(stays).map(|counter| counter.key.clone()).collect());
    };
    let input = tags::input().r#type("checkbox").disabled(is_unavailable).on(on::change, toggle);
    input.prop("checked", move || JsValue::from(is_on.get())).into()
}
