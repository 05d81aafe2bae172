//! One text of a shader. It opens at the entry point, and then stays where the user leaves it.

use std::ops::Range;

use web_sys::KeyboardEvent;

use super::code::Text;
use crate::prelude::*;

/// So many lines are in sight above the entry point, for its attributes and comment.
const LINES_ABOVE: u32 = 2;
/// The places of so many texts are kept.
const KEPT_PLACES: usize = 16;

/// Where the user has left a text.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Scrolled {
    text: String,
    line: u32,
}

/// `skipped_lines` are those that the preprocessor leaves out.
pub fn view(session: Session, text: Rc<Text>, skipped_lines: Rc<[Range<u32>]>) -> View {
    let (count, entry_line) = (text.lines.count(), text.entry_line);
    let opening_line = entry_line.unwrap_or(0).saturating_sub(LINES_ABOVE);
    let first_line = kept_line(session, text.id.clone(), opening_line);
    let list = List::new(move || count).keep_place(first_line);
    list.cursor.set(entry_line);

    let typed = session.setting("shaders.find", String::new());
    let wanted = create_selector(move || typed.with(|typed| typed.trim().to_owned()));
    let searched = text.clone();
    let found = create_memo(move || wanted.with(|wanted| searched.lines.find(wanted)));
    let to_entry = entry_line.map(|line| {
        let go = move || {
            list.cursor.set(Some(line));
            first_line.set(opening_line);
        };
        View::from(button("Entry point", go).title(format!("Go to line {}", line + 1)))
    });
    let row = move |number: u32| {
        let next = skipped_lines.partition_point(|lines| lines.end <= number);
        let is_skipped = skipped_lines.get(next).is_some_and(|lines| lines.contains(&number));
        let pieces = text.lines.pieces(number, &wanted.get_clone());
        let line = tags::span().class(if is_skipped { "line skipped" } else { "line" }).children(pieces);
        (txt("gutter", (number + 1).to_string()), line)
    };
    let toolbar = el("toolbar").children((search(list, typed, found), to_entry));
    (toolbar, el("code stack mono").children(list.view("Shader code", row))).into()
}

/// The first line in sight of one text, as a part of the setting that has those of all.
fn kept_line(session: Session, id: String, opening_line: u32) -> Signal<u32> {
    let places = session.setting("shaders.scroll", Vec::<Scrolled>::new());
    let own_id = id.clone();
    let kept = create_selector(move || {
        places.with(|places| places.iter().find(|place| place.text == own_id).map_or(opening_line, |place| place.line))
    });
    let first_line = create_signal(kept.get());
    create_effect(on(kept, move || {
        if first_line.get() != kept.get() {
            first_line.set(kept.get());
        }
    }));
    create_effect(on(first_line, move || {
        let line = first_line.get();
        if line != kept.get() {
            places.update(|places| {
                places.retain(|place| place.text != id);
                places.truncate(KEPT_PLACES - 1);
                places.insert(0, Scrolled { text: id.clone(), line });
            });
        }
    }));
    first_line
}

/// A box, and how many rows hold its text. Enter goes to the next, and with Shift to the one before.
pub fn search(list: List, typed: Signal<String>, found: ReadSignal<Vec<u32>>) -> View {
    let go = move |line: Option<u32>| line.into_iter().for_each(|line| list.pick(line, false));
    // A search that is left from another text does not move this one.
    let mut is_opening = true;
    create_effect(on(found, move || {
        if !std::mem::take(&mut is_opening) {
            go(found.with(|found| found.first().copied()));
        }
    }));
    let step = move |event: KeyboardEvent| {
        let (found, at) = (found.get_clone(), list.cursor.get());
        match (event.key() == "Enter", event.shift_key()) {
            (true, false) => go(found.iter().find(|&&line| Some(line) > at).or(found.first()).copied()),
            (true, true) => go(found.iter().rfind(|&&line| Some(line) < at).or(found.last()).copied()),
            _ => {}
        }
    };
    let count = move || {
        found.with(|found| match list.cursor.get().and_then(|at| found.binary_search(&at).ok()) {
            _ if typed.with(|typed| typed.trim().is_empty()) => String::new(),
            Some(at) => format!("{} of {}", at + 1, found.len()),
            None => format!("{} found", found.len()),
        })
    };
    let input = search_box("Find in the shader", typed).class("grow").on(on::keydown, step);
    (input, tags::span().class("found muted").children(count)).into()
}
