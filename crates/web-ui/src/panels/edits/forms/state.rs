//! Overrides a draw's fixed-function state.

use rdc_protocol::edits::{Blend, Change, Comparison, Cull, Events, Scissor, StateChange};
use rdc_views::edits::describe;

use super::text_box;
use crate::{
    panels::edits::{Edits, entries},
    prelude::*,
};

const AS_CAPTURED: &str = "As captured";
const SWITCH: &[(bool, &str)] = &[(true, "On"), (false, "Off")];
const COMPARISONS: &[(Comparison, &str)] = &[
    (Comparison::Never, "Never"),
    (Comparison::Less, "Less"),
    (Comparison::LessOrEqual, "Less or equal"),
    (Comparison::Equal, "Equal"),
    (Comparison::NotEqual, "Not equal"),
    (Comparison::GreaterOrEqual, "Greater or equal"),
    (Comparison::Greater, "Greater"),
    (Comparison::Always, "Always"),
];
const BLENDS: &[(Blend, &str)] = &[
    (Blend::Off, "Off"),
    (Blend::Alpha, "Alpha"),
    (Blend::Premultiplied, "Premultiplied"),
    (Blend::Additive, "Additive"),
];
const CULLS: &[(Cull, &str)] = &[(Cull::None, "None"), (Cull::Front, "Front"), (Cull::Back, "Back")];
/// In the order of a write mask's bits.
const CHANNELS: &str = "RGBA";

/// The form for one event while `is_open`, and else a line for each edit that overrides the state on show.
pub fn overrides(session: Session, eid: ReadSignal<Eid>, is_open: ReadSignal<bool>) -> View {
    let edits = Edits::of(session);
    let here = move || Events::from(eid.get()..=eid.get());
    let entry = create_selector(move || {
        edits.find(|change| matches!(change, Change::State { events, .. } if *events == here()))
    });
    let current = create_selector(move || entry.get_clone().map(|entry| of(&entry.change)).unwrap_or_default());
    let set = move |set: StateChange| match entry.get_clone().map(|entry| entry.id) {
        Some(id) if set == StateChange::default() => edits.remove(id),
        None if set == StateChange::default() => (),
        id => edits.put(id, Change::State { events: here(), set }),
    };
    let form = move || {
        let reset = button("Reset", move || set(StateChange::default())).disabled(move || entry.with(Option::is_none));
        let outcome = move || entry.get_clone().map(|entry| entries::outcome(edits, &entry));
        View::from(el("edit-form overrides").children((fields(current, set), reset, outcome)))
    };
    let lines = move || {
        let line = |change: &Change| notice(format!("Below is the captured state. Edited: {}", describe(change)));
        let all = edits.applier.in_force.get_clone();
        let own = all.iter().filter(|own| own.effect.events.contains(eid.get())).map(|own| &*own.entry.change);
        own.filter(|change| matches!(change, Change::State { .. })).map(line).collect::<Vec<_>>()
    };
    (move || is_open.get().then(|| untrack(form)), lines).into()
}

pub fn of(change: &Change) -> StateChange {
    if let Change::State { set, .. } = change { *set } else { StateChange::default() }
}

pub fn fields(current: ReadSignal<StateChange>, set: impl Fn(StateChange) + Copy + 'static) -> View {
    let form = Form { current, set };
    let scissor_hint = "off, or x y w h";
    let fields = vec![
        form.list("Depth test", SWITCH, |it| &mut it.depth_test),
        form.list("Depth write", SWITCH, |it| &mut it.depth_write),
        form.list("Depth function", COMPARISONS, |it| &mut it.depth_function),
        form.list("Stencil test", SWITCH, |it| &mut it.stencil_test),
        form.list("Stencil function", COMPARISONS, |it| &mut it.stencil_function),
        form.typed(
            "Stencil reference",
            "0 to 255",
            |it| &mut it.stencil_reference,
            |it| it.to_string(),
            |it| it.parse().ok(),
        ),
        form.list("Blend", BLENDS, |it| &mut it.blend),
        form.list("Cull", CULLS, |it| &mut it.cull),
        form.typed("Scissor", scissor_hint, |it| &mut it.scissor, write_scissor, read_scissor),
        form.typed("Write mask", "RGBA, or none", |it| &mut it.write_mask, write_mask, read_mask),
    ];
    el("fields").children(fields).into()
}

#[derive(Clone, Copy)]
struct Form<F> {
    current: ReadSignal<StateChange>,
    set: F,
}

type Field<T> = fn(&mut StateChange) -> &mut Option<T>;

impl<F: Fn(StateChange) + Copy + 'static> Form<F> {
    fn get<T: Copy>(self, field: Field<T>) -> Option<T> {
        *field(&mut self.current.get())
    }

    fn put<T>(self, field: Field<T>, value: Option<T>) {
        let mut state = self.current.get();
        *field(&mut state) = value;
        (self.set)(state);
    }

    fn labelled<T: Copy + 'static>(self, label: &'static str, field: Field<T>, control: View) -> View {
        tags::label().flag("data-set", move || self.get(field).is_some()).children((txt("", label), control)).into()
    }

    fn list<T: Copy + PartialEq + 'static>(self, label: &'static str, values: &[(T, &str)], field: Field<T>) -> View {
        let values = values.iter().map(|&(value, name)| (Some(value), name.into()));
        let options = [(None, AS_CAPTURED.into())].into_iter().chain(values).collect();
        self.labelled(label, field, choice_of(label, options, move || self.get(field), move |it| self.put(field, it)))
    }

    /// An empty box leaves the state as it was captured.
    fn typed<T: Copy + 'static>(
        self,
        label: &'static str,
        hint: &'static str,
        field: Field<T>,
        write: fn(T) -> String,
        read: fn(&str) -> Option<T>,
    ) -> View {
        let take = move |typed: &str| {
            let value = (!typed.is_empty()).then(|| read(typed).ok_or(format!("Type {hint}"))).transpose()?;
            self.put(field, value);
            Ok(())
        };
        self.labelled(label, field, text_box(label, hint, move || self.get(field).map(write).unwrap_or_default(), take))
    }
}

fn write_scissor(scissor: Scissor) -> String {
    match scissor {
        Scissor::Off => "off".into(),
        Scissor::Rectangle(numbers) => numbers.map(|number| number.to_string()).join(" "),
    }
}

fn read_scissor(typed: &str) -> Option<Scissor> {
    if typed.eq_ignore_ascii_case("off") {
        return Some(Scissor::Off);
    }
    let numbers = typed.split([' ', ',']).filter(|part| !part.is_empty()).map(|part| part.parse().ok());
    Some(Scissor::Rectangle(numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?))
}

fn write_mask(mask: u8) -> String {
    let letters: String = CHANNELS.char_indices().filter(|(bit, _)| mask >> bit & 1 == 1).map(|(_, it)| it).collect();
    if letters.is_empty() { "none".into() } else { letters }
}

fn read_mask(typed: &str) -> Option<u8> {
    if typed.eq_ignore_ascii_case("none") {
        return Some(0);
    }
    typed.chars().try_fold(0, |mask, letter| Some(mask | 1 << CHANNELS.find(letter.to_ascii_uppercase())?))
}
