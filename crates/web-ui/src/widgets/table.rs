//! A list with columns.

use std::borrow::Cow;

use sycamore::web::tags::HtmlDiv;

use crate::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Column {
    pub title: String,
    /// A grid track, such as `80px` or `minmax(120px, 1fr)`.
    pub width: Cow<'static, str>,
    pub is_numeric: bool,
}

impl Column {
    pub fn text(title: impl Into<String>, width: impl Into<Cow<'static, str>>) -> Self {
        Self { title: title.into(), width: width.into(), is_numeric: false }
    }

    /// Its cells are aligned to the right, and it sorts largest first.
    pub fn number(title: impl Into<String>, width: impl Into<Cow<'static, str>>) -> Self {
        Self { is_numeric: true, ..Self::text(title, width) }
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
    changing_table(list, label, *create_signal(columns), sort, cells)
}

/// A [`table`] that keeps its place and the focus when its columns change.
pub fn changing_table(
    list: List,
    label: &'static str,
    columns: ReadSignal<Vec<Column>>,
    sort: Option<Signal<Sort>>,
    cells: impl Fn(u32) -> Vec<View> + 'static,
) -> HtmlDiv {
    let tracks = move || columns.with(|columns| columns.iter().map(|it| &*it.width).collect::<Vec<_>>().join(" "));
    let titles = move || -> Vec<View> {
        columns.get_clone().into_iter().enumerate().map(|(index, column)| title(index, column, sort)).collect()
    };
    let header = el("row header").attr("role", "row").children(titles);
    let are_numeric = create_selector(move || columns.with(|all| Vec::from_iter(all.iter().map(|it| it.is_numeric))));
    let cells = Rc::new(cells);
    let fill = move |index, row: HtmlDiv| {
        let cells = cells.clone();
        row.attr("role", "row").children(move || -> Vec<View> {
            let cells = are_numeric.get_clone().into_iter().zip(cells(index));
            cells.map(|(is_numeric, content)| cell(is_numeric, "gridcell").children(content).into()).collect()
        })
    };
    list.frame("grid", label, Some(header.into()), fill).css(move || format!("--columns: {}", tracks()))
}

fn cell(is_numeric: bool, role: &'static str) -> HtmlDiv {
    el(if is_numeric { "cell number" } else { "cell" }).attr("role", role)
}

fn title(index: usize, Column { title, is_numeric, .. }: Column, sort: Option<Signal<Sort>>) -> View {
    let cell = cell(is_numeric, "columnheader").title(title.clone());
    let Some(sort) = sort else { return cell.children(title).into() };
    let order = move || Some(sort.get()).filter(|sort| sort.column == index).map(|sort| sort.is_descending);
    let toggle = move || sort.set(Sort { column: index, is_descending: order().map_or(is_numeric, |was| !was) });
    let name = move || order().map_or("none", |is_descending| if is_descending { "descending" } else { "ascending" });
    cell.attr("aria-sort", name).children(button(title, toggle)).into()
}
