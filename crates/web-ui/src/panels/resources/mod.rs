//! The resources panel: a table of every object, above the totals or the details of the chosen one.

mod details;
pub mod following;
pub mod reached;
mod uses;

use rdc_session::queries::{
    Order,
    resources::{Column as Key, Listing, Locate, Rows, Totals},
};
use rdc_views::inventory::{Row, Total};

use crate::prelude::*;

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
    Order { by: KEYS.get(sort.column).copied().unwrap_or(Key::Size), is_descending: sort.is_descending }
}

fn cells(row: Row) -> Vec<View> {
    let [format, shape, size] = [row.format, row.shape, row.bytes.map(text::bytes)].map(Option::unwrap_or_default);
    [row.id.to_string(), printable(&row.name), row.kind, format, shape, size].map(View::from).into()
}

pub fn view(session: Session) -> View {
    let filter = session.setting("resources.filter", String::new());
    let kind = session.setting("resources.kind", None);
    let sort = session.setting("resources.sort", Sort { column: columns().len() - 1, is_descending: true });
    let chosen = session.resource_in(Panel::Resources);
    let selected = create_selector(move || chosen.get());
    let listing = move || Listing { filter: filter.get_clone(), kind: kind.get_clone(), order: order(sort.get()) };
    let located = session.query(move || Locate { listing: listing(), id: selected.get() });
    let list = List::new(move || located.get().map_or(0, |located| located.count));
    let ask_rows = move |rows| session.ask(Rows { listing: listing(), rows });
    let rows = list.window(ask_rows);
    let list = list.keep_place(session.setting("resources.scroll", 0)).on_pick(move |index, is_click| {
        rows.with_row(session, index, ask_rows, move |row| session.go_or_step(is_click, |_| chosen.set(Some(row.id))));
    });
    // The selection is brought into sight when it or the listing changes, and not when the panel comes back.
    let revealed = session.setting("resources.revealed", None);
    let revealed_in = create_signal(untrack(listing));
    create_effect(on(located.outcome, move || {
        let Some(located) = located.get() else { return };
        list.cursor.set(located.row);
        if revealed.get() != selected.get() || revealed_in.get_clone() != listing() {
            revealed.set(selected.get());
            revealed_in.set(listing());
            list.reveal(located.row.unwrap_or(0));
        }
    }));

    let totals = session.query(Totals::default);
    let kinds = move || {
        let mut kinds: Vec<_> =
            totals.get()?.iter().map(|total| (Some(total.kind.clone()), total.kind.clone())).collect();
        kinds.sort();
        kinds.insert(0, (None, "All kinds".into()));
        Some(choice("Kind", kinds, kind))
    };
    let show_totals = button("Totals", move || session.go(|_| chosen.set(None)));
    let toolbar = el("toolbar").children((
        search_box("Filter by name, kind, format or ID", filter).class("grow"),
        kinds,
        tags::span().class("muted").children(move || format!("{} listed", text::count(list.count.get().into()))),
        show_totals.disabled(move || selected.get().is_none()),
    ));
    let table =
        table(list, "Resources", columns(), Some(sort), move |index| rows.get(index).map(cells).unwrap_or_default());
    let is_unmatched = create_selector(move || located.get().is_some_and(|located| located.count == 0));
    let status =
        (located.failure(), rows.0.failure(), move || is_unmatched.get().then(|| empty("No resource matches.")));
    let table = table.bool_attr("hidden", move || is_unmatched.get());
    let below = move || match selected.get() {
        Some(id) => untrack(|| details::view(session, id)),
        None => totals.view(move |totals| totals_view(&totals, kind)),
    };
    let above = el("stack inventory").children((toolbar, status, located.marking(rows.0.marking(table))));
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
