//! Rows of cells as aligned lines.

use rdc_views::text::printable;

/// One very long cell must not widen every row.
const WIDEST: usize = 80;

/// A heading that begins with `>` sets its column to the right; with no headings there is no heading row. Cells can hold
/// text from a capture.
pub fn align(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let heading_row = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned()).collect();
    let rows = (!headings.is_empty()).then_some(heading_row).into_iter().chain(rows);
    let rows: Vec<Vec<_>> =
        rows.map(|row: Vec<_>| row.iter().map(|cell| printable(cell).to_string()).collect()).collect();
    let widest = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths: Vec<_> = (0..).map_while(widest).map(|width| width.min(WIDEST)).collect();

    let line = |row: Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let is_right = headings.get(column).is_some_and(|heading| heading.starts_with('>'));
            if is_right { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.into_iter().map(line).collect()
}
