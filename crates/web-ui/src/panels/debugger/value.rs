//! A value as it stands on a line, and in the lists beside the code.

use rdc_protocol::explain::{Entry, EntryKind, Number};
use rdc_views::debugger::swatch;

use super::position::Position;
use crate::{panels::shaders, prelude::*};

/// The significant digits of a number that is rounded.
const DIGITS: usize = 4;
/// A list has so many rows at first, and as many more with each click.
const LISTED: usize = 50;

pub fn exact(value: &[Number]) -> String {
    value.iter().map(Number::to_string).collect::<Vec<_>>().join(" ")
}

/// The pointer shows it in full.
pub fn rounded(value: &[Number], colour: Option<[f64; 4]>) -> View {
    let words = value.iter().map(|number| format!("{number:.DIGITS$}")).collect::<Vec<_>>().join(" ");
    let class = if value.iter().all(|number| number.is_finite()) { "numbers" } else { "numbers bad" };
    (shaders::swatch(colour), txt(class, words).title(exact(value))).into()
}

pub fn colour_of(position: Position, entry: &Entry) -> Option<[f64; 4]> {
    let is_pixel = entry.kind == EntryKind::Texture || entry.kind == EntryKind::Output && position.is_fragment();
    swatch(&entry.name, &entry.value, is_pixel)
}

pub fn kind_name(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Input => "input",
        EntryKind::Output => "output",
        EntryKind::Constant => "constant",
        EntryKind::Load => "load",
        EntryKind::Store => "store",
        EntryKind::Texture => "sample",
        _ => "variable",
    }
}

/// An entry's name and value. A click shows its origins.
pub fn view(position: Position, index: u32) -> tags::HtmlA {
    let execution = position.execution();
    let entry = execution.entry(index);
    let content = (txt("name", printable(&entry.name)), " ", rounded(&entry.value, colour_of(position, entry)));
    link(content, move || position.choose_value(index))
        .class("value")
        .attr("data-kind", kind_name(entry.kind))
        .title("Where did this come from?")
        .flag("aria-current", move || position.value.get() == Some(index))
        .flag("data-origin", move || position.origins.with(|it| it.as_ref().is_some_and(|it| it.contains(index))))
}

/// A titled list of entries, each with its line, unless there are none.
pub fn list(position: Position, title: &'static str, entries: Vec<u32>) -> Option<View> {
    if entries.is_empty() {
        return None;
    }
    let (count, listed) = (entries.len(), create_signal(LISTED));
    let row = move |&index: &u32| -> View {
        let step = position.execution().entry(index).step;
        let row = el("entry").flag("data-now", move || position.step.get() == step);
        row.children((view(position, index), line_number(position, step))).into()
    };
    let rows = move || entries.iter().take(listed.get()).map(row).collect::<Vec<_>>();
    let more = move || {
        let rest = count.checked_sub(listed.get()).filter(|&rest| rest > 0)?;
        Some(View::from(link(format!("{} more", text::count(rest as u64)), move || listed.set(listed.get() + LISTED))))
    };
    Some(section(title, el("entries").attr("aria-label", title).children((rows, more))))
}

pub fn line_number(position: Position, step: u32) -> View {
    let number = position.execution().line_of(step).map(|line| format!(":{}", line.number));
    txt("at muted", number.unwrap_or_default()).into()
}
