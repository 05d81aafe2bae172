//! A table of vertices or records, fetched as it scrolls.

use std::ops::Range;

use rdc_session::ReadsBuffers;
use rdc_views::mesh::{Provenance, Table};

use super::provenance::provenance_notice;
use crate::prelude::*;

/// `query` follows signals. `picked` is set to the cells of the row at the cursor.
pub fn view<Q: ReadsBuffers<Answer = Table>>(
    session: Session,
    label: &'static str,
    query: impl Fn(Range<u64>) -> Q + 'static,
    picked: Signal<Option<Vec<String>>>,
) -> View {
    let (length, columns) = (create_signal(0), create_signal(Vec::new()));
    let (list, provenance) = (List::new(move || length.get()), create_signal(Provenance::default()));
    let window = list.window(move |rows| {
        // The first answer tells how many rows there are.
        let end = rows.end.max(rows.start.saturating_add(1));
        let table = session.ask_current(query(rows.start.into()..end.into()));
        async move {
            let table = table.await?;
            batch(|| {
                columns.set(table.columns);
                provenance.set(table.provenance);
                length.set(table.length.try_into().unwrap_or(u32::MAX));
            });
            Ok(table.rows)
        }
    });
    create_effect(move || picked.set(list.cursor.get().and_then(|row| window.get(row))));

    let columns = create_selector(move || columns.get_clone());
    let grid = move || {
        let columns = columns.with(|columns| columns.iter().map(column).collect::<Vec<_>>());
        let cells = move |row| window.get(row).unwrap_or_default().into_iter().map(View::from).collect();
        untrack(|| View::from(table(list, label, columns, None, cells)))
    };
    let status = move || match window.0.outcome.get_clone() {
        Some(Err(cause)) => failure(&cause),
        _ => provenance.with(|provenance| provenance_notice(session, provenance)),
    };
    window.0.marking((status, grid))
}

/// Wide enough for its numbers.
fn column((name, kind): &(String, String)) -> Column {
    const WIDTHS: [&str; 4] = ["130px", "210px", "290px", "370px"];
    let components = match kind.chars().last().and_then(|last| last.to_digit(5)) {
        Some(count) if kind.starts_with(char::is_lowercase) => count as usize,
        _ => kind.split('_').next().unwrap_or_default().matches(['R', 'G', 'B', 'A']).count(),
    };
    match name.as_str() {
        _ if !kind.is_empty() => {
            Column::text(format!("{name}  {kind}").trim_start(), WIDTHS[components.clamp(1, 4) - 1])
        }
        "Bytes" => Column::text(name, "375px"),
        "Text" => Column::text(name, "140px"),
        _ => Column::number(name, "76px"),
    }
}
