//! The resources panel: a table of every object, above the totals or the details of the chosen one.

mod details;

use rdc_session::queries::{
    Order,
    resources::{Column as Key, Listing, Locate, Rows, Totals},
};
use rdc_views::inventory::{Row, Total};

use crate::prelude::*;

/// The user's choices, which outlive the panel.
#[derive(Clone, Copy)]
struct Choices {
    filter: Signal<String>,
    kind: Signal<Option<String>>,
    sort: Signal<Sort>,
}

fn columns() -> Vec<Column> {
    vec![
        Column::number("ID", "72px"),
        Column::text("Name", "minmax(120px, 3fr)"),
        Column::text("Kind", "minmax(80px, 2fr)"),
        Column::text("Format", "minmax(80px, 2fr)"),
        Column::text("Shape", "minmax(80px, 2fr)"),
        Column::number("Size", "80px"),
    ]
}

fn order(sort: Sort) -> Order<Key> {
    /// One for each of the `columns`.
    const KEYS: [Key; 6] = [Key::Id, Key::Name, Key::Kind, Key::Format, Key::Shape, Key::Size];
    Order { by: KEYS[sort.column], is_descending: sort.is_descending }
}

fn cells(row: Row) -> Vec<View> {
    let [format, shape, size] = [row.format, row.shape, row.bytes.map(text::bytes)].map(Option::unwrap_or_default);
    [row.id.to_string(), row.name, row.kind, format, shape, size].map(View::from).into()
}

pub fn view(session: Session) -> View {
    let Choices { filter, kind, sort } = session.shared(|| Choices {
        filter: create_signal(String::new()),
        kind: create_signal(None),
        sort: create_signal(Sort { column: columns().len() - 1, is_descending: true }),
    });
    let listing = move || Listing { filter: filter.get_clone(), kind: kind.get_clone(), order: order(sort.get()) };
    let located = session.query(move || Locate { listing: listing(), id: session.resource_in(Panel::Resources).get() });
    let list = List::new(move || located.get().map_or(0, |located| located.count));
    let rows = list.window(move |rows| session.ask(Rows { listing: listing(), rows }));
    let list = list.on_pick(move |index, is_click| {
        // The row may be far from those that have been fetched.
        let asked = session.ask(Rows { listing: listing(), rows: index..index + 1 });
        session.spawn(async move {
            let Some(id) = asked.await.ok().and_then(|rows| Some(rows.first()?.id)) else { return };
            let select = |_: &mut Place| session.resource_in(Panel::Resources).set(Some(id));
            if is_click { session.go(select) } else { session.step(select) }
        });
    });
    create_effect(move || {
        let place = located.get().and_then(|located| located.row);
        list.cursor.set(place);
        place.inspect(|&place| list.reveal(place));
    });

    let totals = session.query(Totals::default);
    let kinds = move || {
        let mut kinds: Vec<_> =
            totals.get()?.iter().map(|total| (Some(total.kind.clone()), total.kind.clone())).collect();
        kinds.sort();
        kinds.insert(0, (None, "All kinds".into()));
        Some(choice("Kind", kinds, kind))
    };
    let show_totals = button("Totals", move || session.go(|_| session.resource_in(Panel::Resources).set(None)));
    let toolbar = el("toolbar").children((
        search_box("Filter by name, kind, format or ID", filter).class("grow"),
        kinds,
        tags::span().class("muted").children(move || format!("{} listed", text::count(list.count.get().into()))),
        show_totals.disabled(move || session.resource_in(Panel::Resources).get().is_none()),
    ));
    let table =
        table(list, "Resources", columns(), Some(sort), move |index| rows.get(index).map(cells).unwrap_or_default());
    let below = move || match session.resource_in(Panel::Resources).get() {
        Some(id) => untrack(|| details::view(session, id)),
        None => totals.view(move |totals| totals_view(&totals, kind)),
    };
    let above = el("stack inventory").children((toolbar, rows.0.marking(table)));
    split("resources", Axis::Column, 0.55, above, View::from_dynamic(below))
}

fn totals_view(totals: &[Total], chosen: Signal<Option<String>>) -> View {
    let largest = totals.iter().map(|total| total.bytes).max().unwrap_or(0).max(1);
    let row = |total: &Total| -> View {
        let (kind, share) = (total.kind.clone(), 100.0 * total.bytes as f64 / largest as f64);
        let size = Some(total.bytes).filter(|&bytes| bytes > 0).map(text::bytes).unwrap_or_default();
        let cells = (
            tags::td().children(link(kind.clone(), move || chosen.set(Some(kind.clone())))),
            tags::td().class("number").children(text::count(total.count)),
            tags::td().class("number").children(size),
            tags::td().children(el("share").css(move || format!("width: {share}%"))),
        );
        tags::tr().children(cells).into()
    };
    let titles = [("Kind", ""), ("Count", "number"), ("Size", "number"), ("", "")];
    let titles: Vec<View> = titles.map(|(title, class)| tags::th().class(class).children(title).into()).into();
    let table = tags::table().class("totals").children((
        tags::thead().children(tags::tr().children(titles)),
        tags::tbody().children(totals.iter().map(row).collect::<Vec<_>>()),
    ));
    let caveat = "Textures count with tight rows. Memory objects and heaps hold resources of other kinds, so sizes do not add up.";
    el("scroll").children(section("Totals by kind", (table, tags::p().class("muted").children(caveat)))).into()
}
