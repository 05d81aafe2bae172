//! One buffer: its controls, its layout and its table.

use rdc_session::{At, queries::buffers::Records};
use rdc_views::buffer::{Fault, Form, Layout, Rules};
use wasm_bindgen::JsValue;
use web_sys::{Event, HtmlInputElement};

use super::{
    editor,
    provenance::Remarks,
    reading::{Choices, Edit, Reading},
    rows, saving,
};
use crate::{
    panels::notes::{self, Topic},
    prelude::*,
};

/// A layout that could be read, and the buffer that it is for.
#[derive(Clone, PartialEq)]
struct Sound {
    buffer: ResourceId,
    text: String,
    rules: Option<Rules>,
    layout: Rc<Layout>,
}

impl Sound {
    fn read(buffer: ResourceId, text: &str, rules: Option<Rules>) -> std::result::Result<Self, Fault> {
        Ok(Self { buffer, text: text.into(), rules, layout: Layout::read(text, rules)?.into() })
    }

    /// What a buffer shows until the user's text can be read.
    fn unedited(reading: &Reading) -> Self {
        let read = |text| Self::read(reading.buffer.id, text, None);
        read(&reading.given_layout).or_else(|_| read("")).expect("an empty layout is hex")
    }
}

#[derive(Clone, Copy)]
struct Viewer {
    session: Session,
    choices: Choices,
    reading: ReadSignal<Reading>,
    /// The last layout that could be read.
    sound: Signal<Sound>,
    is_before: Signal<bool>,
}

/// It lives only while there is a `reading`.
pub fn view(session: Session, reading: ReadSignal<Option<Reading>>) -> View {
    let Some(first) = reading.get_clone() else { return View::new() };
    let sound = create_signal(Sound::unedited(&first));
    let reading = create_selector(move || reading.get_clone().unwrap_or_else(|| first.clone()));
    let is_before = session.setting("buffers.before", false);
    let viewer = Viewer { session, choices: Choices::of(session), reading, sound, is_before };

    let fault = create_signal(None);
    create_effect(move || {
        let reading = reading.get_clone();
        let outcome = Sound::read(reading.buffer.id, reading.layout(), reading.edit.rules);
        fault.set(outcome.as_ref().err().cloned());
        match outcome {
            Ok(read) => sound.set(read),
            Err(_) if sound.with_untracked(|it| it.buffer != reading.buffer.id) => sound.set(Sound::unedited(&reading)),
            Err(_) => {}
        }
    });
    let text = create_selector(move || reading.with(|reading| reading.layout().to_owned()));
    let editor = editor::view(text, *fault, move |text| {
        viewer.change(|edit| {
            edit.layout = Some(text);
            edit.form.take_if(|form| *form == Form::Hex);
        });
    });

    let remarks = Remarks::new(session);
    let records = move |rows| viewer.records(rows);
    let table = rows::view(session, "Buffer", records, viewer.choices.scroll, viewer.choices.cursor);
    el("stack buffer").children((viewer.heading(remarks), editor, viewer.toolbar(), remarks.view(), table)).into()
}

impl Viewer {
    fn change(self, change: impl FnOnce(&mut Edit)) {
        self.choices.change(&self.reading.get_clone_untracked(), change);
    }

    fn form(self) -> Form {
        let wanted = self.reading.with(|reading| reading.edit.form);
        self.sound.with(|sound| sound.layout.form(wanted))
    }

    fn records(self, rows: std::ops::Range<u64>) -> Records {
        let Sound { buffer, text, rules, .. } = self.sound.get_clone();
        Records {
            at: At::event(self.session.eid.get()),
            is_before: self.is_before.get(),
            buffer,
            offset: self.reading.with(Reading::offset),
            layout: text,
            rules,
            form: Some(self.form()),
            rows,
        }
    }

    fn heading(self, remarks: Remarks) -> View {
        let Self { session, choices, reading, .. } = self;
        let buffer = create_selector(move || reading.with(|reading| reading.buffer.clone()));
        let name = move || {
            let buffer = buffer.get_clone();
            let name = resource_link(session, buffer.id, printable(&buffer.name));
            View::from((tags::strong().children(name), txt("muted", text::bytes(buffer.size))))
        };
        let follow = move || {
            let follow = button("Follow the event", move || session.go(|_| choices.follow_event()));
            choices.chosen.get().map(|_| View::from(follow.title("Show the first buffer that each event has bound")))
        };
        let moment = move || {
            let eid = session.eid.get();
            let options = vec![(false, format!("After event {eid}")), (true, format!("Before event {eid}"))];
            untrack(|| choice("When", options, self.is_before))
        };
        let marks = notes::controls(session, move || Some(Topic::Resource(buffer.with(|buffer| buffer.id))));
        let save = saving::button(session, remarks, buffer, move || self.records(0..0));
        el("toolbar heading").children((name, marks, el("grow"), follow, moment, save)).into()
    }

    fn toolbar(self) -> View {
        let reading = self.reading;
        let forms = [(Form::Records, "Records"), (Form::Fields, "Fields"), (Form::Hex, "Hex")];
        let forms: Vec<_> = forms.into_iter().map(|(form, name)| self.form_tab(form, name)).collect();

        let named = Rules::ALL.iter().map(|&rules| (Some(rules), rules.name().into()));
        let options = [(None, "As written".into())].into_iter().chain(named).collect();
        let chosen = move || reading.with(|reading| reading.edit.rules);
        let packing = choice_of("Packing", options, chosen, move |rules| self.change(|edit| edit.rules = rules));

        let reset = button("Reset", move || {
            self.change(|edit| {
                edit.layout = None;
                edit.offset = None;
                edit.rules = None;
            });
        });
        let reset = reset.title("Go back to the layout and the offset that the buffer is bound with");
        let parts = (
            el("segments").attr("role", "tablist").children(forms),
            tags::label().children(("From byte", self.offset_input())),
            tags::label().children(("Packing", packing)),
            reset.disabled(move || !reading.with(Reading::is_edited)),
            tags::span().class("summary muted").children(move || self.summary()),
        );
        el("toolbar").children(parts).into()
    }

    fn form_tab(self, form: Form, name: &'static str) -> View {
        let tab = button(name, move || self.change(|edit| edit.form = Some(form))).attr("role", "tab");
        let is_possible = move || self.sound.with(|sound| sound.layout.form(Some(form)) == form);
        tab.flag("aria-selected", move || self.form() == form).disabled(move || !is_possible()).into()
    }

    fn offset_input(self) -> View {
        let offset = create_selector(move || self.reading.with(Reading::offset));
        let edited = move |event: Event| {
            let typed = event.target().map_or(f64::NAN, |it| it.unchecked_into::<HtmlInputElement>().value_as_number());
            let size = self.reading.with(|reading| reading.buffer.size);
            if typed.is_finite() {
                self.change(|edit| edit.offset = Some(size.min(typed as u64)));
            }
        };
        let input = tags::input().r#type("number").min("0").attr("aria-label", "From byte");
        input.prop("value", move || JsValue::from(offset.get().to_string())).on(on::input, edited).into()
    }

    /// `std430, stride 32`, or where the layout comes from.
    fn summary(self) -> String {
        let reading = self.reading.get_clone();
        let layout = self.sound.with(|sound| sound.layout.clone());
        match reading.bound_at {
            _ if self.form() == Form::Hex => String::new(),
            _ if reading.edit.layout.is_some() || reading.edit.rules.is_some() || reading.role.is_none() => {
                format!("{}, stride {}", layout.rules().name(), layout.stride())
            }
            Some(eid) => format!("as bound at event {eid}"),
            None => "as bound here".into(),
        }
    }
}
