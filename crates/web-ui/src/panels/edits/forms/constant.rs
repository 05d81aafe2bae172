//! Sets a constant in its row.

use rdc_protocol::edits::{Change, Events};
use rdc_session::queries::shaders::{Key, ListBound};
use rdc_views::shader::rows::Settable;
use web_sys::{HtmlElement, KeyboardEvent};

use crate::{
    panels::edits::{Edits, entries, list::Entry},
    prelude::*,
};

/// Serves the constants of one event.
#[derive(Clone, Copy)]
pub struct Setter {
    edits: Edits,
    eid: ReadSignal<Eid>,
    bound: Loaded<Vec<Key>>,
    /// The constant whose form is open.
    open: Signal<Option<Settable>>,
}

/// What a constant's row gains.
pub struct Controls {
    pub button: View,
    /// The numbers that an edit has put in its place, and the form while that is open.
    pub below: View,
}

#[derive(Clone, Copy)]
struct Constant {
    setter: Setter,
    captured: ReadSignal<Settable>,
    /// The edit that sets it at this event.
    entry: ReadSignal<Option<Entry>>,
}

impl Setter {
    pub fn new(session: Session, eid: ReadSignal<Eid>) -> Self {
        let open = create_signal(None);
        create_effect(on(eid, move || open.set(None)));
        Self { edits: Edits::of(session), eid, bound: session.query(move || ListBound { eid: eid.get() }), open }
    }

    pub fn controls(self, captured: Settable) -> Controls {
        let captured = *create_signal(captured);
        let entry = create_selector(move || {
            let captured = captured.get_clone();
            self.edits.find(|change| self.is_set_by(change, &captured))
        });
        let constant = Constant { setter: self, captured, entry };
        let is_open = create_selector(move || self.open.get_clone() == Some(captured.get_clone()));
        let toggle = move || self.open.set((!is_open.get()).then(|| captured.get_clone()));
        let button = button("", toggle)
            .class("quiet set")
            .attr("aria-label", format!("Set {}", printable(&captured.get_clone().name)))
            .title("Give it another value")
            .flag("aria-pressed", move || is_open.get());
        let below = move || if is_open.get() { Some(untrack(|| constant.form())) } else { constant.edited() };
        Controls { button: button.into(), below: View::from_dynamic(below) }
    }

    /// It is tracked.
    fn is_set_by(self, change: &Change, constant: &Settable) -> bool {
        let Change::Constant { shader, block, name, events, .. } = change else { return false };
        *name == constant.name
            && block.as_ref().is_none_or(|block| *block == constant.block)
            && events.as_ref().is_none_or(|events| events.contains(self.eid.get()))
            && self.bound.get().is_some_and(|bound| {
                bound.iter().any(|key| key.resource == *shader && key.stage == Some(constant.stage))
            })
    }
}

impl Constant {
    /// The numbers that the device has in its place. It is tracked.
    fn edited(self) -> Option<View> {
        let (captured, in_force) = (self.captured.get_clone(), self.setter.edits.applier.in_force.get_clone());
        let own = in_force.iter().rfind(|own| self.setter.is_set_by(&own.entry.change, &captured))?;
        let cells: Vec<View> = numbers(&own.entry.change).into_iter().map(|number| txt("", number).into()).collect();
        let matrix = el("matrix").css(move || format!("--columns: {}", captured.columns)).children(cells);
        Some(el("edited").children((txt("badge", "edited"), matrix)).into())
    }

    fn form(self) -> View {
        let Setter { edits, eid, open, .. } = self.setter;
        let shown = create_selector(move || match self.entry.get_clone() {
            Some(entry) => numbers(&entry.change),
            None => self.captured.get_clone().numbers,
        });
        let events = move || super::events_of(&self.entry.get_clone()?.change);
        let is_everywhere = create_signal(self.entry.with(Option::is_some) && events().is_none());
        let here = move || (!is_everywhere.get()).then(|| events().unwrap_or_else(|| (eid.get()..=eid.get()).into()));
        let choose = move |everywhere| {
            is_everywhere.set(everywhere);
            if let Some(Change::Constant { values, .. }) = self.entry.get_clone().as_ref().map(|it| &*it.change) {
                self.set(values.clone(), here());
            }
        };
        let scopes = vec![(false, "For this event".into()), (true, "For all draws of this shader".into())];
        let reset =
            button("Reset", move || self.entry.get_clone().into_iter().for_each(|entry| edits.remove(entry.id)));

        let node = create_node_ref();
        on_mount(move || {
            let first = node.get().unchecked_into::<HtmlElement>().query_selector("input").ok().flatten();
            first.inspect(|input| _ = input.unchecked_ref::<HtmlElement>().focus());
        });
        // The row around it moves the focus with the arrows.
        let key = move |event: KeyboardEvent| match event.key().as_str() {
            "Escape" => open.set(None),
            key if key.starts_with("Arrow") => event.stop_propagation(),
            _ => (),
        };
        el("edit-form")
            .r#ref(node)
            .on(on::keydown, key)
            .children((
                grid(shown, self.captured.get_clone().columns.into(), move |values| self.set(values, here())),
                choice_of("Where it is set", scopes, move || is_everywhere.get(), choose),
                reset.disabled(move || self.entry.with(Option::is_none)),
                move || self.entry.get_clone().map(|entry| entries::outcome(edits, &entry)),
            ))
            .into()
    }

    fn set(self, values: Vec<f64>, events: Option<Events>) {
        let Setter { edits, bound, .. } = self.setter;
        let Settable { stage, block, name, .. } = self.captured.get_clone();
        let Some(key) = bound.get().and_then(|bound| bound.iter().find(|key| key.stage == Some(stage)).copied()) else {
            return edits.session.app.report("the constant cannot be set, as its shader is not known".into());
        };
        let block = Some(block).filter(|block| !block.is_empty());
        let change = Change::Constant { shader: key.resource, block, name, values, events };
        edits.put(self.entry.get_clone().map(|entry| entry.id), change);
    }
}

/// Those of an edit that sets a constant.
pub fn numbers(change: &Change) -> Vec<String> {
    let Change::Constant { values, .. } = change else { return Vec::new() };
    // Unlike `Display`, `Debug` has exponents.
    values.iter().map(|value| format!("{value:?}").trim_end_matches(".0").into()).collect()
}

/// A box for each of `shown`. `set` is given their numbers whenever one is finished, if all are numbers.
pub fn grid(shown: ReadSignal<Vec<String>>, columns: usize, set: impl Fn(Vec<f64>) + Copy + 'static) -> View {
    let cells: Rc<[_]> = shown.get_clone().into_iter().map(create_signal).collect();
    let followers = cells.clone();
    create_effect(move || followers.iter().zip(shown.get_clone()).for_each(|(cell, number)| cell.set(number)));
    let all = cells.clone();
    let values = create_memo(move || all.iter().map(|cell| parse(&cell.get_clone())).collect::<Option<Vec<_>>>());

    let columns = columns.max(1);
    let input = |(index, &cell): (usize, &Signal<String>)| -> View {
        tags::input()
            .attr("aria-label", format!("Row {}, column {}", index / columns + 1, index % columns + 1))
            .attr("inputmode", "decimal")
            .flag("aria-invalid", move || parse(&cell.get_clone()).is_none())
            .bind(bind::value, cell)
            .on(on::change, move |_| values.get_clone().into_iter().for_each(set))
            .into()
    };
    let inputs: Vec<_> = cells.iter().enumerate().map(input).collect();
    let count = cells.len();
    let identity = move || set((0..count).map(|index| f64::from(index / columns == index % columns)).collect());
    let refusal = move || values.with(Option::is_none).then(|| View::from(txt("bad", "Each must be a finite number.")));
    (
        el("numbers").css(move || format!("--columns: {columns}")).children(inputs),
        (count > columns).then(|| View::from(button("Identity", identity))),
        refusal,
    )
        .into()
}

fn parse(typed: &str) -> Option<f64> {
    match typed.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}
