//! The list of a filter's fields, from which a click adds one to the search.

use rdc_session::filter::{self, Description};

use super::Search;
use crate::prelude::*;

const TITLE: &str = "Filter by fields";

const EXAMPLES: [&str; 4] = [
    "kind == draw and samples_passed == 0",
    "blend and not depth_test",
    "target ~ shadow and primitives > 10k",
    "eid in 100..250 and has writes",
];

pub fn view(search: Search) -> View {
    let is_open = create_signal(false);
    let opener = button("ƒ", move || is_open.set(true)).class("quiet").attr("aria-label", TITLE).title(TITLE);
    let choose = move |text| {
        // The box can take the focus only once the dialog has gone.
        is_open.set(false);
        search.type_in(text);
    };
    (opener, dialog(TITLE, is_open, move || content(search, choose))).into()
}

fn content(search: Search, choose: impl Fn(String) + Copy + 'static) -> View {
    let example = |text: &'static str| View::from(button(text, move || choose(text.into())).class("mono"));
    let syntax = tags::p().class("muted").children(
        "Compare with == != < <= > >=, ~ for “contains”, in (a, b), in 1..9 or has. Join with and, or, not and \
         parentheses. Numbers can be 0x1f, 2ms or 256MiB, and a resource is its ID or its name.",
    );
    let wanted = create_signal(String::new());
    let rows = move || {
        let words = text::Words::of(&wanted.get_clone());
        let is_wanted = |field: &Description| words.are_in(&[&field.name, &field.group, &field.meaning]);
        filter::fields().into_iter().filter(is_wanted).map(|field| row(search, field, choose)).collect::<Vec<_>>()
    };
    let examples = el("examples").children(Vec::from(EXAMPLES.map(example)));
    el("filter-fields")
        .children((syntax, examples, search_box("Find a field", wanted), el("all").children(rows)))
        .into()
}

fn row(search: Search, field: Description, choose: impl Fn(String) + 'static) -> View {
    // The capitals of such as `state.ROW` are for the user to fill in.
    let start = field.name.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    let test = match &*field.of {
        _ if start != field.name => start.replace("VENDOR.", ""),
        "flag" => format!("{start} == true"),
        _ => format!("{start} == "),
    };
    let add = move || {
        let typed = search.typed.get_clone_untracked();
        choose(if filter::is_filter(&typed) { format!("{} and {test}", typed.trim()) } else { test.clone() });
    };
    let choices = if field.choices.is_empty() { String::new() } else { format!(": {}", field.choices.join(", ")) };
    let parts = (txt("mono", field.name), txt("muted", field.of), txt("meaning", field.meaning + &choices));
    button(parts, add).class("quiet").into()
}
