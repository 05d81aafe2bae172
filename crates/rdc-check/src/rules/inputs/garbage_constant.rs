//! A constant that the shader uses, and that holds what no program means: NaN, the fill of a debug heap, or denormals,
//! which are the bits of integers or pointers. An infinity counts where it reaches the position.
//!
//! The end of an array that the shader indexes is often left unset, so garbage there is passed over. A NaN before it
//! is not: the program has computed that. But it is an error only where no vertex is likely to avoid it.

use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;

use super::matrices::rank;
use crate::{
    Work,
    code::{Block, Field, Reach},
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "garbage-constant",
    summary: "A constant that is NaN, denormal garbage or a debug heap's fill",
    remedy: "Check what is copied into it: the pointer, the size, the layout's padding, and that it is set at all.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<GarbageConstant>,
};

/// What debuggers and allocators put in memory that the program has not written, or has freed.
const FILLS: [(u32, &str); 8] = [
    (0xCDCD_CDCD, "what MSVC's debug heap puts in new memory"),
    (0xCCCC_CCCC, "what MSVC's debug builds put in a variable that is not set"),
    (0xDDDD_DDDD, "what MSVC's debug heap puts in freed memory"),
    (0xFDFD_FDFD, "what MSVC's debug heap puts past the end of an allocation"),
    (0xFEEE_FEEE, "what Windows's debug heap puts in freed memory"),
    (0xBAAD_F00D, "what Windows's debug heap puts in new memory"),
    (0xABAB_ABAB, "what Windows's debug heap puts past the end of an allocation"),
    (0xDEAD_BEEF, "a common mark of memory that is not set"),
];
/// The NaN that arithmetic makes, but for its sign.
const COMPUTED_NAN: u32 = 0x7FC0_0000;

#[derive(Default)]
struct GarbageConstant;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Garbage {
    Fill(u32, &'static str),
    Nan { is_computed: bool },
    Infinity,
    Denormal,
}

/// One word of garbage.
#[derive(Clone, Copy)]
struct Finding<'a> {
    severity: Severity,
    garbage: Garbage,
    field: &'a Field,
    reach: Reach,
}

impl Check for GarbageConstant {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let stages = cx.stages(work);
        for stage in stages.iter() {
            for block in cx.blocks(work, stage)? {
                let Some(Finding { severity, garbage, field, reach }) = worst(&block) else { continue };
                cx.report(work.eid, severity, (block.resource.label(), &field.name), |problem| {
                    let holds = match garbage {
                        Garbage::Fill(bits, meaning) => format!("{bits:#X}, which is {meaning}"),
                        Garbage::Nan { .. } => "NaN".into(),
                        Garbage::Infinity => "an infinity".into(),
                        Garbage::Denormal => "denormal garbage, as when other bytes are read as floats".into(),
                    };
                    let user = problem.facts.stage(block.shader);
                    let verb = if field.element.is_none() && reach.is_surely_used() { "uses" } else { "can use" };
                    let purpose = if reach.moves_position() { " for the position" } else { "" };
                    problem.say(format!("`{}` holds {holds}, and the {user} {verb} it{purpose}.", field.name));
                    block.cite(problem.concerns(block.shader), work, field);
                });
            }
        }
        Ok(())
    }
}

fn worst<'a>(block: &'a Block) -> Option<Finding<'a>> {
    // Nearly every block is cleared by this.
    block.fields().flat_map(|field| garbage_in(block, field)).next()?;
    let fields: Vec<_> = block.fields().collect();
    let runs = fields.chunk_by(|a, b| a.element.zip(b.element).is_some_and(|(a, b)| a <= b));
    let findings = runs.filter_map(|run| match run[0].element {
        None => worst_among(block, run),
        Some(_) => worst_of_array(block, run),
    });
    findings.min_by_key(|finding| finding.severity)
}

fn worst_among<'a>(block: &Block, fields: &[&'a Field]) -> Option<Finding<'a>> {
    let findings = fields.iter().flat_map(|&field| {
        garbage_in(block, field).filter_map(move |(garbage, reach)| {
            Some(Finding { severity: severity(block, field, garbage, reach)?, garbage, field, reach })
        })
    });
    findings.min_by_key(|finding| (finding.severity, finding.garbage))
}

/// Of an array that the shader indexes as it runs.
fn worst_of_array<'a>(block: &Block, fields: &[&'a Field]) -> Option<Finding<'a>> {
    let is_unset = |element: &[&Field]| {
        let worst = |field: &&Field| garbage_in(block, field).map(|(garbage, _)| garbage).min();
        element.iter().filter_map(worst).any(|garbage| garbage != Garbage::Nan { is_computed: true })
    };
    let elements: Vec<_> = fields.chunk_by(|a, b| a.element == b.element).collect();
    let set = 1 + elements[1..].iter().take_while(|element| !is_unset(element)).count();
    let findings: Vec<_> = elements[..set].iter().map(|element| worst_among(block, element)).collect();
    let worst = *findings.iter().flatten().min_by_key(|finding| finding.severity)?;

    let is_fatal = |finding: &Option<Finding>| finding.is_some_and(|it| it.severity == Severity::Error);
    let fatal = findings.iter().filter(|finding| is_fatal(finding)).count();
    // A program that computes the whole array, needed or not, can make NaN of the spare elements at its end.
    let may_be_spare = fatal < set && findings.get(elements.len() - 1).is_some_and(is_fatal);
    let is_unavoidable = 2 * fatal > set && !may_be_spare;
    Some(Finding { severity: if is_unavoidable { Severity::Error } else { Severity::Warning }, ..worst })
}

fn garbage_in(block: &Block, field: &Field) -> impl Iterator<Item = (Garbage, Reach)> {
    field.used.iter().filter_map(|(&offset, &reach)| Some((garbage(block.word(offset)?)?, reach)))
}

fn garbage(bits: u32) -> Option<Garbage> {
    let number = f32::from_bits(bits);
    match FILLS.iter().find(|(fill, _)| *fill == bits) {
        Some(&(bits, meaning)) => Some(Garbage::Fill(bits, meaning)),
        None if number.is_nan() => Some(Garbage::Nan { is_computed: bits << 1 == COMPUTED_NAN << 1 }),
        None if number.is_infinite() => Some(Garbage::Infinity),
        None => number.is_subnormal().then_some(Garbage::Denormal),
    }
}

fn severity(block: &Block, field: &Field, garbage: Garbage, reach: Reach) -> Option<Severity> {
    let places_vertices = reach.surely_moves_position();
    match garbage {
        Garbage::Fill(..) | Garbage::Nan { .. } if places_vertices => Some(Severity::Error),
        Garbage::Fill(..) | Garbage::Nan { .. } => Some(Severity::Warning),
        Garbage::Infinity if field.numeric.matrix.is_some() => places_vertices.then_some(Severity::Error),
        Garbage::Infinity => places_vertices.then_some(Severity::Warning),
        // A value that decays to 0 ends as a denormal too, but leaves its matrix sound.
        Garbage::Denormal if field.numeric.matrix.is_some() => {
            let full = field.numeric.rows.min(field.numeric.columns).into();
            let is_sound = rank(&block.floats(field)?, field.numeric.columns.into()) == Some(full);
            (!is_sound).then_some(if places_vertices { Severity::Error } else { Severity::Warning })
        }
        Garbage::Denormal => reach.is_surely_used().then_some(Severity::Warning),
    }
}
