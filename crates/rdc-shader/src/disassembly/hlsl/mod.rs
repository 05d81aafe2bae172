//! DXBC and DXIL as pseudocode in the manner of HLSL, printed from the IR.
//!
//! `facts` finds each value's definition and type, and `pruning` drops the work that nothing reads. `flow` then writes
//! the statements, and `pending` holds each expression back until its use, unless that would change its meaning.
//! For a debugger, `lines` puts the result back into the IR.

mod breaks;
mod declarations;
mod expressions;
mod facts;
mod flow;
mod lines;
mod pending;
mod pruning;
mod resources;
mod spelling;
mod swizzles;
mod text;

use std::mem;

pub use self::declarations::{declarations, name_resources, system_value};
use self::{facts::Facts, flow::Writer, lines::Annotator};
use super::{
    Error, Listing,
    decompile::statement::{Mark, Printer, Statement},
};
use crate::{
    Entry, d3d,
    ir::{self, Named, Shader},
    limits::{self, Budget},
    translate::{Source, translate},
};

pub fn list(code: &[u8]) -> Result<Listing, Error> {
    let refusal = |error: ir::Error| Error::Untranslated(error.to_string());
    let mut shader = translate(Source::new(d3d::language(code), &[code.into()], &Entry::default())).map_err(refusal)?;
    let (printed, _) = print(&mut shader, Some(code)).map_err(refusal)?;
    Ok(Listing { entry_line: printed.marks.get(&Mark::Statement(0)).copied(), text: printed.text })
}

/// The text of any shader, and the shader with that text's lines and names. `container` is a D3D shader's code.
pub fn view(mut shader: Shader, container: Option<&[u8]>) -> ir::Result<(Shader, String)> {
    let (printed, named) = print(&mut shader, container)?;
    shader.body = Annotator::new(printed.marks, named, &mut shader.constants).function(mem::take(&mut shader.body));
    Ok((shader, printed.text))
}

/// Also gives what the lines assign. The shader is left with only the work that it needs.
fn print(shader: &mut Shader, container: Option<&[u8]>) -> ir::Result<(Printer, Vec<(Mark, Named)>)> {
    let reflection = container.map(d3d::reflect).unwrap_or_default();
    name_resources(shader, &reflection);

    let mut body = mem::take(&mut shader.body);
    let mut budget = Budget::new(limits::DECOMPILING_STEPS);
    let mut facts = Facts::of(shader, &body);
    let uses = pruning::prune(&mut body, &facts, &mut budget);
    facts.infer_kinds(&body);
    let mut writer = Writer::new(&facts, uses, budget);
    let statements = writer.function(&body);
    if writer.budget.is_spent() {
        return Err(ir::Error::TooLarge { what: "steps of work to fold", limit: limits::DECOMPILING_STEPS });
    }
    let named = writer.named;

    let head = declarations(&reflection) + &declarations::of_shader(&facts);
    let name = container.and_then(d3d::entry_point).unwrap_or_else(|| "main".into());
    let function = [Statement::Mark(Mark::Statement(0)), Statement::braced(format!("void {name}()"), statements)];
    shader.body = body;
    Ok((Printer::after(head, &function), named))
}
