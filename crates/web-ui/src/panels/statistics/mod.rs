//! The statistics panel: the frame's totals, and the same by marker and by call.

use rdc_session::queries::{
    Order,
    statistics::{Amount, CallCount, CountRegions, Figure, RegionRow, Regions, Summary, Totals},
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
    let column = sort.column.checked_sub(1).and_then(|index| FIGURES.get(index));
    Order { by: column.map(|column| column.figure), is_descending: sort.is_descending }
}

/// What a row of the table stands for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Grouping {
    Region,
    Call,
}

pub fn view(session: Session) -> View {
    let grouping = session.setting("statistics.by", Grouping::Region);
    let filter = session.setting("statistics.filter", String::new());
    session.query(|| Totals).view(move |summary| {
        let has_regions = summary.regions > 0;
        let by = if summary.are_passes { "By pass" } else { "By marker" };
        let choices = vec![(Grouping::Region, by.into()), (Grouping::Call, "By call".into())];
        let choices = has_regions.then(|| tabs(choices, grouping));
        let toolbar = el("toolbar").children((choices, search_box("Filter the statistics", filter).class("grow")));
        let totals = totals(&summary);
        let table = View::from_dynamic(move || match grouping.get() {
            Grouping::Region if has_regions => untrack(|| regions(session, &summary, *filter)),
            _ => untrack(|| calls(session, summary.clone(), *filter)),
        });
        let top = session.setting("statistics.scroll", 0);
        scroller("column", top).children((totals, toolbar, el("stack rows-of").children(table)))
    })
}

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

fn regions(session: Session, summary: &Summary, filter: ReadSignal<String>) -> View {
    let sort = session.setting("statistics.regions.sort", Sort { column: 0, is_descending: false });
    let count = session.query(move || CountRegions { filter: filter.get_clone() });
    let list = List::new(move || count.get().map_or(0, |count| *count));
    let list = list.keep_place(session.setting("statistics.regions.row", 0));
    let ask_rows = move |rows| session.ask(Regions { filter: filter.get_clone(), order: order(sort.get()), rows });
    let window = list.window(ask_rows);
    let list = list.on_pick(move |index, is_click| {
        window.with_row(session, index, ask_rows, move |row| {
            session.go_or_step(is_click, |place| place.select(row.region.eid));
        });
    });
    let title = if summary.are_passes { "Pass" } else { "Marker" };
    let figures = FIGURES.iter().map(|column| Column::number(column.title, "88px"));
    let columns = [Column::text(title, "minmax(150px, 1fr)")].into_iter().chain(figures).collect();
    let cells = move |index| {
        let Some(RegionRow { region, name }) = window.get(index) else { return Vec::new() };
        let depth = if sort.get().column == 0 { region.depth } else { 0 };
        let figures = FIGURES.iter().map(|column| (column.format)(column.figure.of(&region.totals)).into());
        [View::from((twisty(depth, None, || ()), name))].into_iter().chain(figures).collect()
    };
    let message = move || match count.outcome.get_clone()?.and(window.0.outcome.get_clone()?) {
        Ok(_) => (list.count.get() == 0).then(nothing_matches),
        Err(cause) => Some(failure(&cause)),
    };
    (message, count.marking(window.0.marking(table(list, "Markers", columns, Some(sort), cells)))).into()
}

fn calls(session: Session, summary: Rc<Summary>, filter: ReadSignal<String>) -> View {
    let sort = session.setting("statistics.calls.sort", Sort { column: 1, is_descending: true });
    let all = summary.clone();
    let listed = create_memo(move || listed_calls(&all.calls, &text::Words::of(&filter.get_clone()), sort.get()));
    let list = List::new(move || listed.with(Vec::len) as u32).keep_place(session.setting("statistics.calls.row", 0));
    let columns = vec![
        Column::text("Call", "minmax(150px, 1fr)"),
        Column::number("Count", "88px"),
        Column::number("Share", "72px"),
    ];
    let cells = move |index: u32| {
        let Some(at) = listed.with(|listed| listed.get(index as usize).copied()) else { return Vec::new() };
        let CallCount { name, count } = &summary.calls[at];
        let share = 100.0 * *count as f64 / summary.totals.calls as f64;
        vec![name.clone().into(), text::count(*count).into(), format!("{share:.1}%").into()]
    };
    let message = move || (list.count.get() == 0).then(nothing_matches);
    (message, table(list, "Calls", columns, Some(sort), cells)).into()
}

/// The indices of the calls that have `words`, in order.
fn listed_calls(calls: &[CallCount], words: &text::Words, sort: Sort) -> Vec<usize> {
    let mut listed: Vec<_> = (0..calls.len()).filter(|&at| words.are_in(&[&calls[at].name])).collect();
    listed.sort_by(|&a, &b| {
        let (a, b) = (&calls[a], &calls[b]);
        let rising = if sort.column == 0 { a.name.cmp(&b.name) } else { a.count.cmp(&b.count) };
        if sort.is_descending { rising.reverse() } else { rising }
    });
    listed
}

fn nothing_matches() -> View {
    el("nothing muted").children("Nothing matches.").into()
}
