//! The statistics panel: the frame's totals, and the same by marker and by call.

use rdc_views::analysis::{Region, Statistics, Totals};

use crate::prelude::*;

/// A column of the table of markers: its title, its figure, and how that is written.
type Figure = (&'static str, fn(&Totals) -> u64, fn(u64) -> String);

const FIGURES: [Figure; 7] = [
    ("Calls", |it| it.calls, text::count),
    ("Draws", |it| it.draws, text::count),
    ("Dispatches", |it| it.dispatches, text::count),
    ("Primitives", |it| it.primitives, text::count),
    ("Changes", |it| it.changes.total(), text::count),
    ("Uploads", |it| it.upload_bytes, text::bytes),
    ("Memory", |it| it.memory_bytes, text::bytes),
];

pub fn register(registry: &mut Registry) {
    registry.query::<GetTotals>().query::<GetRegions>();
}

fn statistics(open: &Open) -> Rc<Statistics> {
    open.cached(|| Statistics::of(open.capture, open.frame, &open.contents(), &open.library(), &open.passes()))
}

#[derive(Serialize, Deserialize)]
struct GetTotals;

#[derive(Serialize, Deserialize)]
struct Summary {
    totals: Totals,
    regions: u32,
    are_passes: bool,
    calls: Vec<(String, u64)>,
    /// How many the capture holds, and their bytes.
    textures: (u64, u64),
    buffers: (u64, u64),
}

impl Query for GetTotals {
    type Answer = Summary;

    fn answer(self, open: &Open) -> Result<Summary> {
        let (statistics, contents) = (statistics(open), open.contents());
        let add = |(count, bytes): (u64, u64), size: u64| (count + 1, bytes.saturating_add(size));
        Ok(Summary {
            totals: statistics.frame,
            regions: statistics.regions.len() as u32,
            are_passes: !open.passes().is_empty(),
            calls: statistics.calls.clone(),
            textures: contents.textures().map(|it| it.bytes().unwrap_or(0)).fold((0, 0), add),
            buffers: contents.buffers().map(|it| it.size).fold((0, 0), add),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct GetRegions {
    sort: Sort,
    rows: std::ops::Range<u32>,
}

impl Query for GetRegions {
    type Answer = Vec<(Region, String)>;

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let statistics = statistics(open);
        let mut regions: Vec<_> = statistics.regions.iter().collect();
        if let Some((_, figure, _)) = self.sort.column.checked_sub(1).and_then(|column| FIGURES.get(column)) {
            regions.sort_by_key(|region| figure(&region.totals));
        }
        if self.sort.is_descending {
            regions.reverse();
        }
        let name = |region: &Region| {
            open.pass_at(region.eid)
                .map_or_else(|| open.short_name(region.eid), |pass| format!("{}   {}", pass.name, pass.targets))
        };
        let shown = regions.into_iter().skip(self.rows.start as usize).take(self.rows.len());
        Ok(shown.map(|region| (*region, text::printable(&name(region)).to_string())).collect())
    }
}

pub fn view(session: Session) -> View {
    session.query(|| GetTotals).view(move |summary| {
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
    let sized = |name, (count, bytes)| (format!("{name} ({})", text::count(count)), View::from(text::bytes(bytes)));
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
        sized("Uploads", (it.uploads, it.upload_bytes)),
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
    let window = list.window(move |rows| session.ask(GetRegions { sort: sort.get(), rows }));
    let list = list.on_pick(move |index, _| {
        if let Some((region, _)) = untrack(|| window.get(index)) {
            session.step(|place| place.select(region.eid));
        }
    });
    let figures = FIGURES.iter().map(|(title, ..)| Column::number(*title, "88px"));
    let columns = [Column::text(title, "minmax(160px, 1fr)")].into_iter().chain(figures).collect();
    let cells = move |index| {
        let Some((region, name)) = window.get(index) else { return Vec::new() };
        let depth = if sort.get().column == 0 { region.depth } else { 0 };
        let figures = FIGURES.iter().map(|(_, figure, write)| write(figure(&region.totals)).into());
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
        let Some((name, count)) = summary.calls.get(index as usize) else { return Vec::new() };
        let share = 100.0 * *count as f64 / summary.totals.calls as f64;
        vec![name.clone().into(), text::count(*count).into(), format!("{share:.1}%").into()]
    };
    table(List::new(move || count), "Calls", columns, None, cells).into()
}
