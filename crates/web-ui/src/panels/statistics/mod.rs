//! The statistics panel: the frame's totals, and the same by marker and by call.

use rdc_session::queries::{
    Order,
    statistics::{Amount, CallCount, Figure, RegionRow, Regions, Summary, Totals},
};

use crate::prelude::*;

/// A column of the table of markers.
struct FigureColumn {
    title: &'static str,
    figure: Figure,
    format: fn(u64) -> String,
}

/// They follow the column of names.
const FIGURES: [FigureColumn; 7] = [
    FigureColumn { title: "Calls", figure: Figure::Calls, format: text::count },
    FigureColumn { title: "Draws", figure: Figure::Draws, format: text::count },
    FigureColumn { title: "Dispatches", figure: Figure::Dispatches, format: text::count },
    FigureColumn { title: "Primitives", figure: Figure::Primitives, format: text::count },
    FigureColumn { title: "Changes", figure: Figure::Changes, format: text::count },
    FigureColumn { title: "Uploads", figure: Figure::UploadBytes, format: text::bytes },
    FigureColumn { title: "Memory", figure: Figure::MemoryBytes, format: text::bytes },
];

fn order(sort: Sort) -> Order<Option<Figure>> {
    let column = sort.column.checked_sub(1).map(|index| &FIGURES[index]);
    Order { by: column.map(|column| column.figure), is_descending: sort.is_descending }
}

pub fn view(session: Session) -> View {
    session.query(|| Totals).view(move |summary| {
        let by_marker = session.shared(|| ByMarker(create_signal(summary.regions > 0))).0;
        let by = if summary.are_passes { "By pass" } else { "By marker" };
        let choices = tabs(vec![(true, by.into()), (false, "By call".into())], by_marker);
        let totals = totals(&summary);
        let table = View::from_dynamic(move || match by_marker.get() {
            true => untrack(|| regions(session, &summary)),
            false => untrack(|| calls(summary.clone())),
        });
        View::from((totals, el("toolbar").children(choices), table))
    })
}

#[derive(Clone, Copy)]
struct ByMarker(Signal<bool>);

fn totals(summary: &Summary) -> View {
    let it = &summary.totals;
    let counts =
        |all: &[(&'static str, u64)]| facts(all.iter().map(|&(name, count)| (name, text::count(count).into())));
    let sized =
        |name, Amount { count, bytes }| (format!("{name} ({})", text::count(count)), View::from(text::bytes(bytes)));
    let work = [
        ("Calls", it.calls),
        ("Draws", it.draws),
        ("Dispatches", it.dispatches),
        ("Clears", it.clears),
        ("Copies", it.copies),
    ];
    let geometry =
        [("Vertices", it.vertices), ("Primitives", it.primitives), ("Draws of unknown size", it.unsized_draws)];
    let memory = facts([
        sized("Textures", summary.textures),
        sized("Buffers", summary.buffers),
        ("Used by the frame".into(), text::bytes(it.memory_bytes).into()),
        sized("Uploads", Amount { count: it.uploads, bytes: it.upload_bytes }),
    ]);
    let sections = (
        section("Work", counts(&work)),
        section("Geometry", counts(&geometry[..if it.unsized_draws > 0 { 3 } else { 2 }])),
        section("State changes", counts(&it.changes.parts())),
        section("Memory", memory),
    );
    el("totals").children(sections).into()
}

fn regions(session: Session, summary: &Summary) -> View {
    let (count, title) = (summary.regions, if summary.are_passes { "Pass" } else { "Marker" });
    if count == 0 {
        return empty("This frame has no marker regions.");
    }
    let sort = create_signal(Sort { column: 0, is_descending: false });
    let list = List::new(move || count);
    let window = list.window(move |rows| session.ask(Regions { order: order(sort.get()), rows }));
    let list = list.on_pick(move |index, _| {
        if let Some(RegionRow { region, .. }) = untrack(|| window.get(index)) {
            session.step(|place| place.select(region.eid));
        }
    });
    let figures = FIGURES.iter().map(|column| Column::number(column.title, "88px"));
    let columns = [Column::text(title, "minmax(160px, 1fr)")].into_iter().chain(figures).collect();
    let cells = move |index| {
        let Some(RegionRow { region, name }) = window.get(index) else { return Vec::new() };
        let depth = if sort.get().column == 0 { region.depth } else { 0 };
        let figures = FIGURES.iter().map(|column| (column.format)(column.figure.of(&region.totals)).into());
        [View::from((twisty(depth, None, || ()), name))].into_iter().chain(figures).collect()
    };
    table(list, "Markers", columns, Some(sort), cells).into()
}

fn calls(summary: Rc<Summary>) -> View {
    let count = summary.calls.len() as u32;
    let columns = vec![
        Column::text("Call", "minmax(160px, 1fr)"),
        Column::number("Count", "88px"),
        Column::number("Share", "88px"),
    ];
    let cells = move |index: u32| {
        let Some(CallCount { name, count }) = summary.calls.get(index as usize) else { return Vec::new() };
        let share = 100.0 * *count as f64 / summary.totals.calls as f64;
        vec![name.clone().into(), text::count(*count).into(), format!("{share:.1}%").into()]
    };
    table(List::new(move || count), "Calls", columns, None, cells).into()
}
