//! Buttons, inputs, and the standard ways to say something.

use std::borrow::Cow;

use rdc_core::Progress;
use sycamore::web::tags::{HtmlButton, HtmlInput};
use web_sys::{Event, HtmlSelectElement, KeyboardEvent};

use crate::prelude::*;

/// Add `.attr("data-key", "x")` to give it a key.
pub fn button(label: impl Into<View>, action: impl Fn() + 'static) -> HtmlButton {
    tags::button().r#type("button").on(on::click, move |_| action()).children(label.into())
}

pub fn checkbox(label: &'static str, is_on: Signal<bool>) -> View {
    tags::label().children((tags::input().r#type("checkbox").bind(bind::checked, is_on), label)).into()
}

/// Closes a message.
pub fn dismiss_button(dismiss: impl Fn() + 'static) -> HtmlButton {
    button("✕", dismiss).class("quiet").attr("aria-label", "Dismiss").title("Dismiss")
}

/// Escape empties it. Match its text with [`text::Words`].
pub fn search_box(label: &'static str, text: Signal<String>) -> HtmlInput {
    let clear = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !text.with(String::is_empty) {
            text.set(String::new());
        }
    };
    let input = tags::input().r#type("search").placeholder(label).attr("aria-label", label);
    input.attr("spellcheck", "false").bind(bind::value, text).on(on::keydown, clear)
}

/// A drop-down list.
pub fn choice<T: Clone + PartialEq + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    chosen: Signal<T>,
) -> View {
    choice_of(label, options, move || chosen.get_clone(), move |value| chosen.set(value))
}

/// A drop-down list whose value is no signal of its own. `chosen` is tracked.
pub fn choice_of<T: Clone + PartialEq + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    chosen: impl Fn() -> T + 'static,
    choose: impl Fn(T) + 'static,
) -> View {
    let chosen = create_selector(chosen);
    let option = |(value, name): (T, String)| -> View {
        let is_chosen = move || wasm_bindgen::JsValue::from(chosen.with(|chosen| *chosen == value));
        tags::option().prop("selected", is_chosen).children(name).into()
    };
    let views: Vec<_> = options.iter().cloned().map(option).collect();
    let change = move |event: Event| {
        let index = event.target().map_or(-1, |list| list.unchecked_into::<HtmlSelectElement>().selected_index());
        options.get(index as usize).inspect(|(value, _)| choose(value.clone()));
    };
    tags::select().attr("aria-label", label).title(label).on(on::change, change).children(views).into()
}

/// A row of buttons, of which one is chosen.
pub fn tabs<T: Clone + PartialEq + 'static>(options: Vec<(T, String)>, chosen: Signal<T>) -> View {
    tabs_of(options, move || chosen.get_clone(), move |value| chosen.set(value))
}

/// A row of buttons whose value is no signal of its own. `chosen` is tracked.
pub fn tabs_of<T: Clone + PartialEq + 'static>(
    options: Vec<(T, String)>,
    chosen: impl Fn() -> T + 'static,
    choose: impl Fn(T) + Copy + 'static,
) -> View {
    let chosen = create_selector(chosen);
    let tab = |(value, name): (T, String)| -> View {
        let own = value.clone();
        let tab = button(name, move || choose(value.clone())).attr("role", "tab");
        tab.flag("aria-selected", move || chosen.with(|chosen| *chosen == own)).into()
    };
    el("segments").attr("role", "tablist").children(options.into_iter().map(tab).collect::<Vec<_>>()).into()
}

/// A titled part of a scrolling panel.
pub fn section(title: impl Into<View>, body: impl Into<View>) -> View {
    tags::section().class("section").children((tags::h2().children(title.into()), body.into())).into()
}

/// Names, each with its value.
pub fn facts<N: Into<Cow<'static, str>>>(facts: impl IntoIterator<Item = (N, View)>) -> View {
    let fact = |(name, value): (N, View)| View::from((tags::dt().children(name.into()), tags::dd().children(value)));
    tags::dl().class("facts").children(facts.into_iter().map(fact).collect::<Vec<_>>()).into()
}

/// Fills a pane that has nothing to show, and says why.
pub fn empty(message: impl Into<View>) -> View {
    el("empty").children(tags::p().children(message.into())).into()
}

/// A line that qualifies what is shown.
pub fn notice(message: impl Into<View>) -> View {
    tags::p().class("notice").children(message.into()).into()
}

pub fn failure(Failure(message): &Failure) -> View {
    tags::p().class("failure").attr("role", "alert").children(message.clone()).into()
}

/// It moves by itself while there is no figure.
pub fn progress_bar(progress: ReadSignal<Option<Progress>>) -> View {
    let share = move || progress.get().map(|at| Cow::from((at.done * 1000 / at.total.max(1)).to_string()));
    tags::progress().attr("max", "1000").attr("value", share).into()
}
