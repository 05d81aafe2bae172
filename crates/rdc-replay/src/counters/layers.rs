//! Sorts rows into layers, because one run cannot measure spans that overlap.

use std::cmp::Reverse;

use rdc_core::frame::{Frame, Kind};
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

/// Actions have a layer to themselves, and so have calls, so that each set shares one run's clock. Containers take the
/// first layer in which they fit, which needs no more layers than they nest deep.
pub fn layers(rows: &[Boundary]) -> Vec<Layer> {
    let family = |row: &Boundary| if row.is_container() { Per::Marker } else { row.per };
    let mut order: Vec<_> = (0..).zip(rows).collect();
    order.sort_by_key(|(_, row)| (family(row), row.span.first, Reverse(row.span.last)));

    let mut all = Vec::new();
    for members in order.chunk_by(|(_, one), (_, next)| family(one) == family(next)) {
        let mut layers = Vec::<Layer>::new();
        for &(row, &Boundary { span, .. }) in members {
            let shared = layers.iter().position(|layer| layer.spans.last() == Some(&span));
            let free = || layers.iter().position(|layer| layer.spans.last().is_some_and(|end| end.last < span.first));
            let chosen = shared.or_else(free).unwrap_or(layers.len());
            if chosen == layers.len() {
                layers.push(Layer::anchored());
            }
            layers[chosen].push(row, span);
        }
        all.extend(layers);
    }
    all
}
