//! Sorts rows into layers, because one run cannot measure spans that overlap.

use std::{cmp::Reverse, ops::Range};

use rdc_core::frame::{Eid, Frame, Kind};
use rdc_protocol::counters::Per;

use super::boundaries::Boundary;
use crate::Span;

/// Spans that one run can measure, since none overlaps another.
pub struct Layer {
    pub spans: Vec<Span>,
    pub rows: Vec<Placed>,
}

/// A row that is measured in a layer.
#[derive(Clone, Copy)]
pub struct Placed {
    pub row: u32,
    /// An index into the layer's spans.
    pub span: usize,
}

impl Layer {
    /// Every draw and dispatch, whatever the rows are. A row's counts are sums of theirs.
    pub fn of_counted_actions(frame: &Frame) -> Self {
        let spans = frame.actions().iter().map(|action| Span { first: action.eid, last: action.eid });
        Self { spans: spans.filter(|&span| is_counted(frame, span)).collect(), rows: Vec::new() }
    }

    /// Starts count from the first edge of a run. A span at the first event makes that the same moment in every layer.
    fn anchored() -> Self {
        Self { spans: vec![Span { first: 1, last: 1 }], rows: Vec::new() }
    }

    fn push(&mut self, row: u32, span: Span) {
        self.spans.pop_if(|last| last.first == span.first);
        self.spans.push(span);
        self.rows.push(Placed { row, span: self.spans.len() - 1 });
    }
}

pub fn is_counted(frame: &Frame, span: Span) -> bool {
    span.first == span.last
        && frame.action(span.first).is_some_and(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch))
}

/// The span of the innermost marker round a pass, if that holds no other work.
fn marker_of_pass(frame: &Frame, pass: Span) -> Option<Span> {
    let marker = frame.ancestors(pass.first).find(|action| action.kind == Kind::Region && action.last >= pass.last)?;
    let has_work = |events: Range<Eid>| {
        let later = &frame.actions()[frame.actions().partition_point(|action| action.eid < events.start)..];
        let mut inside = later.iter().take_while(|action| action.eid < events.end);
        inside.any(|action| !matches!(action.kind, Kind::Region | Kind::Marker | Kind::Group | Kind::Pop))
    };
    let has_other_work = has_work(marker.eid..pass.first) || has_work(pass.last + 1..marker.last + 1);
    (!has_other_work).then_some(Span { first: marker.eid, last: marker.last })
}

/// Each row's span. People take a pass and a marker that holds only it for one thing, so those share their samples.
fn measured_spans(frame: &Frame, rows: &[Boundary]) -> Vec<Span> {
    let has_markers = rows.iter().any(|row| row.per == Per::Marker);
    let span = |row: &Boundary| match row.per {
        Per::Pass if has_markers => marker_of_pass(frame, row.span).unwrap_or(row.span),
        _ => row.span,
    };
    rows.iter().map(span).collect()
}

/// Actions have a layer to themselves, and so have calls, so that each set shares one run's clock. Containers take the
/// first layer in which they fit, which needs no more layers than they nest deep.
pub fn layers(frame: &Frame, rows: &[Boundary]) -> Vec<Layer> {
    let family = |row: &Boundary| if row.is_container() { Per::Marker } else { row.per };
    let spans = measured_spans(frame, rows);
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by_key(|&row| (family(&rows[row]), spans[row].first, Reverse(spans[row].last)));

    let mut all = Vec::new();
    for members in order.chunk_by(|&one, &next| family(&rows[one]) == family(&rows[next])) {
        let mut layers = Vec::<Layer>::new();
        for &row in members {
            let span = spans[row];
            let shared = layers.iter().position(|layer| layer.spans.last() == Some(&span));
            let free = || layers.iter().position(|layer| layer.spans.last().is_some_and(|end| end.last < span.first));
            let chosen = shared.or_else(free).unwrap_or(layers.len());
            if chosen == layers.len() {
                layers.push(Layer::anchored());
            }
            layers[chosen].push(row as u32, span);
        }
        all.extend(layers);
    }
    all
}
