//! A list with columns.

use sycamore::web::tags::HtmlDiv;

use crate::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Column {
    pub title: String,
    /// A grid track, such as `80px` or `minmax(120px, 1fr)`.
    pub width: &'static str,
    pub is_numeric: bool,
}

impl Column {
    pub fn text(title: impl Into<String>, width: &'static str) -> Self {
        Self { title: title.into(), width, is_numeric: false }
    }

    /// Its cells are aligned to the right, and it sorts largest first.
    pub fn number(title: impl Into<String>, width: &'static str) -> Self {
        Self { title: title.into(), width, is_numeric: true }
    }

    fn cell(&self, role: &'static str) -> HtmlDiv {
        el(if self.is_numeric { "cell number" } else { "cell" }).attr("role", role)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: usize,
    pub is_descending: bool,
}

/// With `sort`, a click on a title sets it; putting the rows in that order is the caller's part. `cells` is called
/// again when a signal that it reads changes.
pub fn table(
    list: List,
    label: &'static str,
    columns: Vec<Column>,
    sort: Option<Signal<Sort>>,
    cells: impl Fn(u32) -> Vec<View> + 'static,
) -> HtmlDiv {
    let tracks = columns.iter().map(|column| column.width).collect::<Vec<_>>().join(" ");
    let titles: Vec<_> = columns.iter().enumerate().map(|(index, column)| title(index, column, sort)).collect();
    let header = el("row header").attr("role", "row").children(titles);
    let shared = Rc::new((columns, cells));
    let fill = move |index, row: HtmlDiv| {
        let shared = shared.clone();
        row.attr("role", "row").children(move || {
            let cells = shared.0.iter().zip(shared.1(index));
            cells.map(|(column, cell)| column.cell("gridcell").children(cell).into()).collect::<Vec<View>>()
        })
    };
    list.frame("grid", label, Some(header.into()), fill).css(move || format!("--columns: {tracks}"))
}

fn title(index: usize, column: &Column, sort: Option<Signal<Sort>>) -> View {
    let cell = column.cell("columnheader").title(column.title.clone());
    let Some(sort) = sort else { return cell.children(column.title.clone()).into() };
    let is_numeric = column.is_numeric;
    let order = move || Some(sort.get()).filter(|sort| sort.column == index).map(|sort| sort.is_descending);
    let toggle = move || sort.set(Sort { column: index, is_descending: order().map_or(is_numeric, |was| !was) });
    let name = move || order().map_or("none", |is_descending| if is_descending { "descending" } else { "ascending" });
    cell.attr("aria-sort", name).children(button(column.title.clone(), toggle)).into()
}
