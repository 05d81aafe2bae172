//! The table of touches.

use rdc_protocol::explain::{Spot, Touch, TouchKind};

use super::{Choices, Listed, moves, values};
use crate::prelude::*;

/// A column, which is there only if some touch has a use for it.
struct Field {
    column: Column,
    is_used: fn(&Touch) -> bool,
    cell: fn(&Listed, &Touch) -> View,
}

pub fn view(session: Session, choices: Choices, listed: Rc<Listed>, selected: ReadSignal<Option<u32>>) -> View {
    let listed = *create_signal(listed);
    // The index of each row's touch.
    let shown = create_memo(move || {
        let (listed, hides_rejected) = (listed.get_clone(), choices.hides_rejected.get());
        let touches = listed.history.touches.iter().zip(0..);
        Vec::from_iter(touches.filter(|(touch, _)| touch.passed || !hides_rejected).map(|(_, index): (_, u32)| index))
    });
    let index_of = move |row: u32| shown.with(|shown| shown.get(row as usize).copied());
    let pick = move |row, is_click| {
        let (listed, index) = (listed.get_clone(), index_of(row));
        let Some(touch) = index.and_then(|index| listed.touch(index)) else { return };
        session.go_or_step(is_click, |place| {
            choices.touch.set(index);
            moves::visit(session, Spot { eid: touch.eid, ..listed.history.spot }, place);
        });
    };
    let list = List::new(move || shown.with(Vec::len) as u32).keep_place(choices.scroll).on_pick(pick);
    create_effect(move || {
        let selected = selected.get();
        list.cursor.set(shown.with(|shown| Some(shown.binary_search(&selected?).ok()? as u32)));
    });
    create_effect(on((selected, list.height), move || {
        if let Some(row) = list.cursor.get().filter(|_| choices.touch.get().is_none()) {
            list.reveal(row);
        }
    }));

    let mut fields = fields();
    fields.retain(|field| listed.with(|listed| listed.history.touches.iter().any(field.is_used)));
    let columns = fields.iter().map(|field| field.column.clone()).collect();
    let cells = move |row| {
        let listed = listed.get_clone();
        let Some(touch) = index_of(row).and_then(|index| listed.touch(index)) else { return Vec::new() };
        fields.iter().map(|field| (field.cell)(&listed, touch)).collect()
    };
    table(list, "Touches", columns, None, cells).into()
}

/// What matters most comes first, since the panel is often narrow.
fn fields() -> Vec<Field> {
    let field = |column, is_used, cell| Field { column, is_used, cell };
    vec![
        field(Column::number("EID", "46px"), |_| true, |_, touch| touch.eid.to_string().into()),
        field(Column::text("Event", "minmax(112px, 1fr)"), |_| true, |listed, touch| listed.names.event(touch.eid)),
        field(Column::text("Primitive", "66px"), |_| true, primitive),
        field(Column::number("Instance", "62px"), |it| it.instance > Some(0), |_, it| optional(it.instance)),
        field(Column::text("After", "minmax(280px, 1.5fr)"), |_| true, outcome),
        field(Column::text("GPU after", "210px"), |it| it.gpu_after.is_some(), gpu_after),
        field(Column::text("Samples", "62px"), |it| !it.samples.is_empty(), |listed, it| samples(listed, it).into()),
        field(Column::text("Shader output", "210px"), |it| it.output.is_some(), output),
        field(Column::text("Before", "210px"), |_| true, |listed, it| values::brief(&it.before, aspect(listed))),
        field(
            Column::text("Depth", "150px"),
            |it| it.after.depth.is_some(),
            |_, it| values::change(it.before.depth, it.after.depth),
        ),
        field(
            Column::text("Stencil", "76px"),
            |it| it.after.stencil.is_some(),
            |_, it| values::change(it.before.stencil, it.after.stencil),
        ),
        field(Column::text("Note", "minmax(320px, 1fr)"), |it| it.note.is_some(), note),
    ]
}

fn aspect(listed: &Listed) -> rdc_protocol::Aspect {
    listed.history.spot.image.aspect
}

fn optional(number: Option<u32>) -> View {
    number.map(|number| View::from(number.to_string())).into()
}

fn primitive(_: &Listed, touch: &Touch) -> View {
    match touch.kind {
        TouchKind::Fragment => optional(touch.primitive),
        kind => txt("muted", kind.label()).title(kind.label()).into(),
    }
}

/// The style sheet quietens a row that has a `.rejected`.
fn outcome(listed: &Listed, touch: &Touch) -> View {
    let doubt = touch.note.as_ref().map(|note| View::from(txt("warn", "⚠ ").title(values::sentence(note))));
    let outcome = match &touch.rejection {
        Some(rejection) => {
            let words = printable(&rejection.to_string());
            txt("rejected", format!("✕ {words}")).title(words).into()
        }
        None if !touch.passed => txt("rejected", "no change").into(),
        None => values::brief(&touch.after, aspect(listed)),
    };
    (doubt, outcome).into()
}

fn gpu_after(listed: &Listed, touch: &Touch) -> View {
    let value = touch.gpu_after.as_ref().map(|contents| values::brief(contents, aspect(listed)));
    value.map(|value| View::from(tags::span().class("changed").children(value))).into()
}

fn output(listed: &Listed, touch: &Touch) -> View {
    touch.output.as_ref().map(|output| values::brief(output, aspect(listed))).into()
}

fn note(_: &Listed, touch: &Touch) -> View {
    touch.note.as_deref().map(|note| View::from(values::sentence(note))).into()
}

pub fn samples(listed: &Listed, touch: &Touch) -> String {
    match touch.samples.len() as u32 == listed.history.samples {
        true => "all".into(),
        false => Vec::from_iter(touch.samples.iter().map(u32::to_string)).join(" "),
    }
}
