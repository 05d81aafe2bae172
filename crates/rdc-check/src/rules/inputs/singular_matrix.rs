//! A matrix that places vertices, and flattens them onto a plane, a line or a point.
//!
//! One of all zeros has mostly never been set. Others are sometimes meant: a scale of 0 hides an object, and a planar
//! shadow is flat. A matrix that only drops z, as 2D drawing does, is passed over.

use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;
use rdc_shader::ir::BuiltIn;

use super::matrices::rank;
use crate::{
    Work,
    code::{Block, Field},
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "singular-matrix",
    summary: "A transform that is all zeros, or singular",
    remedy: "Check that it is set, for this program or buffer, and that no scale, field of view or near plane in it is 0.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<SingularMatrix>,
};

const MATRIX_BYTES: u64 = 64;

#[derive(Default)]
struct SingularMatrix;

impl Check for SingularMatrix {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let stages = cx.stages(work);
        let Some(last) = stages.last_before_fragments(work) else { return Ok(()) };
        for stage in stages.iter().rev().skip_while(|stage| stage.shader.stage != last.shader.stage) {
            // A later stage can give extent to vertices that are all in one place.
            let worst = if stage.shader.stage == last.shader.stage { Severity::Error } else { Severity::Warning };
            for block in cx.blocks(work, stage)? {
                check_rows(cx, work, &block, worst);
                check_matrices(cx, work, &block, worst);
            }
            if !stage.survey.reach_of(BuiltIn::Position).moves_position() {
                break;
            }
        }
        Ok(())
    }
}

fn check_matrices(cx: &mut Context, work: Work, block: &Block, worst: Severity) {
    let matrices = block.fields().filter(|field| field.numeric.matrix.is_some() && field.element.is_none());
    for field in matrices.filter(|field| field.reach.surely_moves_position()) {
        // Denormals are another rule's.
        let Some(numbers) = block.floats(field).filter(|all| !all.iter().any(|it| it.is_subnormal())) else {
            continue;
        };
        let (severity, effect) = match rank(&numbers, field.numeric.columns.into()) {
            Some(0) if block.collapses(field, field.end()) => {
                (worst, "is all zeros, so every vertex lands in one place")
            }
            Some(0) => (Severity::Warning, "is all zeros, and the position depends on it"),
            Some(1 | 2) if numbers.len() == 16 => {
                (Severity::Warning, "is singular: it puts all vertices on a line or a point")
            }
            Some(3) if numbers.len() == 16 && !drops_z(&numbers) => {
                (Severity::Warning, "is singular: it puts all vertices in one plane")
            }
            _ => continue,
        };
        cx.report(work.eid, severity, (block.resource.label(), &field.name, effect), |problem| {
            problem.say(format!("The matrix `{}` {effect}.", field.name));
            block.cite(problem, work, field);
        });
    }
}

/// Slang's code, and D3D's with no names, have a matrix as four vectors.
fn check_rows(cx: &mut Context, work: Work, block: &Block, worst: Severity) {
    let rows =
        block.fields().filter(|it| it.numeric.matrix.is_none() && it.numeric.columns == 4 && it.element.is_none());
    let is_unset = |first: &&Field| {
        let end = first.offset + MATRIX_BYTES;
        (first.offset..end).step_by(4).all(|offset| block.word(offset) == Some(0)) && block.collapses(first, end)
    };
    if let Some(first) = rows.filter(|row| row.reach.surely_moves_position()).find(is_unset) {
        cx.report(work.eid, worst, (block.resource.label(), &first.name), |problem| {
            problem.say(format!(
                "The four vectors from `{}` on are all zeros, so every vertex lands in one place.",
                first.name
            ));
            block.cite(problem, work, first);
        });
    }
}

/// Whether a 4 × 4 matrix ignores z or gives a constant one, in either convention.
fn drops_z(numbers: &[f32]) -> bool {
    (0..3).all(|index| numbers[8 + index] == 0.0) || (0..3).all(|index| numbers[4 * index + 2] == 0.0)
}
