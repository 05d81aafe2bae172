//! The vertices that are NaN, behind the eye or clipped: how many there are, and how each kind looks.

use rdc_protocol::explain::{VertexMark, Vertices};

use crate::prelude::*;

pub const ALL: [VertexMark; 3] = [VertexMark::NotFinite, VertexMark::BehindTheEye, VertexMark::Clipped];

pub struct Census {
    /// Of each row.
    marks: Vec<Option<VertexMark>>,
    /// The marks that there are, each with its number of rows.
    pub counts: Vec<(VertexMark, u64)>,
}

impl Census {
    pub fn of(vertices: &Vertices) -> Self {
        let marks = Vec::from_iter((0..vertices.mesh.rows).map(|row| vertices.mark(row)));
        let count = |mark| (mark, marks.iter().flatten().filter(|&&own| own == mark).count() as u64);
        Self { counts: ALL.into_iter().map(count).filter(|&(_, count)| count > 0).collect(), marks }
    }

    pub fn mark(&self, row: u32) -> Option<VertexMark> {
        *self.marks.get(row as usize)?
    }

    /// The first row with a mark after `row`, or else from the start.
    pub fn next(&self, mark: VertexMark, row: Option<u32>) -> Option<u32> {
        let mut rows = (0..self.marks.len() as u32).filter(|&own| self.mark(own) == Some(mark));
        rows.clone().find(|&own| Some(own) > row).or_else(|| rows.next())
    }
}

/// Kinds differ in shape as well as in colour.
pub struct Look {
    pub class: &'static str,
    pub sign: char,
    pub colour: [u8; 4],
    /// Whether the sign covers a pixel, given as its distances across and down from the vertex, up to `REACH`.
    pub covers: fn(i32, i32) -> bool,
}

impl Look {
    pub const REACH: i32 = 4;

    pub fn of(mark: VertexMark) -> Self {
        match mark {
            VertexMark::NotFinite => {
                Self { class: "mark bad", sign: '✕', colour: [232, 64, 64, 255], covers: |x, y| (x - y).abs() <= 1 }
            }
            VertexMark::BehindTheEye => {
                Self { class: "mark behind", sign: '◆', colour: [176, 104, 232, 255], covers: |x, y| x + y <= 4 }
            }
            VertexMark::Clipped => {
                Self { class: "mark warn", sign: '▪', colour: [214, 150, 0, 255], covers: |x, y| x.max(y) <= 1 }
            }
        }
    }
}

/// `◆ behind the eye`
pub fn words(mark: VertexMark) -> String {
    format!("{} {}", Look::of(mark).sign, mark.label())
}

pub fn view(mark: VertexMark) -> View {
    txt(Look::of(mark).class, words(mark)).into()
}
