//! A table of vertices or records, fetched as it scrolls.

use std::ops::Range;

use rdc_session::ReadsBuffers;
use rdc_views::mesh::Table;

use super::provenance::provenance_notice;
use crate::prelude::*;

/// In CSS pixels: a character of the cells' font, and a cell's padding.
const CHARACTER: f64 = 7.0;
const PADDING: f64 = 16.0;

/// `query` follows signals. `first_row` and `cursor` are settings.
pub fn view<Q: ReadsBuffers<Answer = Table>>(
    session: Session,
    label: &'static str,
    query: impl Fn(Range<u64>) -> Q + 'static,
    first_row: Signal<u32>,
    cursor: Signal<Option<u32>>,
) -> View {
    fetched(session, label, move |rows| session.ask_current(query(rows)), |_, text| text.into(), first_row, cursor)
}

/// The general form of [`view`]. `fetch` follows signals, and so does `cell`, which is given a row and a text of it.
pub fn fetched<F: Future<Output = Result<Table>> + 'static>(
    session: Session,
    label: &'static str,
    fetch: impl Fn(Range<u64>) -> F + 'static,
    cell: impl Fn(u32, String) -> View + 'static,
    first_row: Signal<u32>,
    cursor: Signal<Option<u32>>,
) -> View {
    // The latest answer, without its rows.
    let latest = create_signal(None::<Table>);
    let columns = create_signal(Columns::default());
    let length = move || latest.with(|it| it.as_ref().map_or(0, |table| table.length.try_into().unwrap_or(u32::MAX)));
    let list = List::new(length).keep_place(first_row).on_pick(move |row, _| cursor.set(Some(row)));
    create_effect(move || list.cursor.set(cursor.get()));
    let window = list.window(move |rows| {
        // The first answer tells how many rows there are.
        let end = rows.end.max(rows.start.saturating_add(1));
        let table = fetch(rows.start.into()..end.into());
        async move {
            let mut table = table.await?;
            columns.update(|columns| columns.fit(&table));
            let rows = std::mem::take(&mut table.rows);
            latest.set(Some(table));
            Ok(rows)
        }
    });

    let cells = move |row| window.get(row).unwrap_or_default().into_iter().map(|text| cell(row, text)).collect();
    let grid = changing_table(list, label, create_selector(move || columns.with(Columns::listed)), None, cells);
    let status = move || match (window.0.outcome.get_clone(), latest.get_clone()) {
        (Some(Err(cause)), _) => failure(&cause),
        (_, Some(table)) => (provenance_notice(session, &table.provenance), head(&table)).into(),
        _ => View::new(),
    };
    window.0.marking((status, el("stack values").children(grid)))
}

fn head(table: &Table) -> View {
    let values: Vec<View> = table.head.iter().map(|value| txt("", value.clone()).into()).collect();
    match table.length {
        _ if !values.is_empty() => el("head mono").children(values).into(),
        0 => tags::p().class("origin muted").children("There are no rows from here on.").into(),
        _ => View::new(),
    }
}

#[derive(Default)]
struct Columns {
    /// Each with its name and its type.
    titles: Vec<(String, String)>,
    /// The most characters that each has had. It only grows, so that the table stays still as it scrolls.
    widths: Vec<usize>,
}

impl Columns {
    fn fit(&mut self, table: &Table) {
        if self.titles != table.columns {
            self.titles.clone_from(&table.columns);
            self.widths = self.titles.iter().map(|it| title(it).chars().count()).collect();
        }
        for row in &table.rows {
            self.widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
        }
    }

    fn listed(&self) -> Vec<Column> {
        let column = |(own, &characters): (&(String, String), &usize)| {
            let width = format!("{}px", characters as f64 * CHARACTER + PADDING);
            let counts = own.1.is_empty() && ["Row", "Offset", "Vertex", "Index", "Primitive"].contains(&&*own.0);
            if counts { Column::number(title(own), width) } else { Column::text(title(own), width) }
        };
        self.titles.iter().zip(&self.widths).map(column).collect()
    }
}

fn title((name, type_name): &(String, String)) -> String {
    format!("{}  {type_name}", text::printable(name)).trim().into()
}
