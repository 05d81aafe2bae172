//! DXBC and DXIL as pseudocode in the manner of HLSL, printed from the IR.
//!
//! `facts` finds each value's definition and type, and `pruning` drops the work that nothing reads. `flow` then writes
//! the statements, and `pending` holds each expression back until its use, unless that would change its meaning.

mod breaks;
mod declarations;
mod expressions;
mod facts;
mod flow;
mod pending;
mod pruning;
mod resources;
mod spelling;
mod swizzles;
mod text;

use std::mem;

pub use self::declarations::declarations;
use self::{facts::Facts, flow::Writer};
use super::{
    Error, Listing,
    decompile::statement::{self, Statement},
};
use crate::{
    Entry, d3d, ir,
    limits::{self, Budget},
    translate::{Source, translate},
};

pub fn list(code: &[u8]) -> Result<Listing, Error> {
    let refusal = |error: ir::Error| Error::Untranslated(error.to_string());
    let mut shader = translate(Source::new(d3d::language(code), &[code.into()], &Entry::default())).map_err(refusal)?;
    let reflection = d3d::reflect(code);
    declarations::name_resources(&mut shader, &reflection);

    let mut body = mem::take(&mut shader.body);
    let mut budget = Budget::new(limits::DECOMPILING_STEPS);
    let mut facts = Facts::of(&shader, &body);
    let uses = pruning::prune(&mut body, &facts, &mut budget);
    facts.infer_kinds(&body);
    let mut writer = Writer::new(&facts, uses, budget);
    let statements = writer.function(&body);
    if writer.budget.is_spent() {
        return Err(refusal(ir::Error::TooLarge { what: "steps of work to fold", limit: limits::DECOMPILING_STEPS }));
    }

    let head = declarations(&reflection) + &declarations::of_shader(&facts);
    let name = d3d::entry_point(code).unwrap_or_else(|| "main".into());
    let function = statement::print(&[Statement::braced(format!("void {name}()"), statements)]);
    Ok(Listing { entry_line: Some(head.lines().count() as u32), text: head + &function })
}
