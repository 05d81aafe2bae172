//! DXBC to the IR: shader models 4.0 to 5.1.
//!
//! DXBC is structured already, and its registers have no types, so each instruction becomes a few statements for each
//! component that it writes. Minimum precision runs at full precision, as D3D allows.
//!
//! The `dxbc` crate, which disassembles, is not used here: damaged code can make it panic.

mod arithmetic;
mod debug;
mod declarations;
mod doubles;
mod flow;
mod instruction;
mod memory;
mod registers;
mod sections;
mod signatures;
mod textures;

use std::collections::HashMap;

use self::{
    declarations::Declarations,
    instruction::{Instruction, Operand},
    registers::Word,
    sections::Sections,
    signatures::Slots,
};
use crate::{
    Scalar, SourceLine, Stage,
    d3d::{container::Container, opcodes::Opcode, pdb::Symbols},
    ir::{Builder, Error, Result, Shader, Value, Variable},
    limits::{self, Budget},
};

const FLOAT: Scalar = Scalar::Float(4);
const INT: Scalar = Scalar::Int(4);
const UINT: Scalar = Scalar::Uint(4);
const ZERO: Value = Builder::ZERO;

/// With `symbols`, it has the lines and names of the source. Without, it names registers.
pub fn translate(code: &[u8], symbols: Option<&Symbols>) -> Result<Shader> {
    let container = Container::new(code).unwrap_or_default();
    let (program, profile) = container.tokens().zip(container.profile()).ok_or_else(|| invalid("it has no program"))?;
    let stage = profile.stage().filter(|stage| !matches!(stage, Stage::Mesh | Stage::Task));
    let stage = stage.ok_or_else(|| Error::Unsupported(format!("the profile {}", profile.name())))?;

    let mut builder = Builder::new(stage);
    let mut declarations = Declarations::new(code, profile);
    let sections = Sections::read(program, &mut declarations, &mut builder)?;
    let slots = Slots::declare(container, &declarations, &mut builder)?;
    let mut translator = Translator {
        builder,
        declarations,
        sections: &sections,
        slots,
        temporaries: HashMap::new(),
        latest: HashMap::new(),
        phase_instance: None,
        call_depth: 0,
        instructions: Budget::new(limits::STATEMENTS),
        symbols,
        next_offset: 0,
        line: None,
        loop_line: None,
        naming: Budget::new(limits::NAMING_STEPS),
    };
    translator.builder.is_listed = symbols.is_some();
    if stage == Stage::TessControl {
        translator.hull_shader()?;
    } else {
        translator.function(symbols.map_or("main", |symbols| &symbols.entry_point), &sections.main)?;
    }
    translator.builder.finish()
}

struct Translator<'a> {
    builder: Builder,
    declarations: Declarations,
    sections: &'a Sections,
    slots: Slots,
    temporaries: HashMap<Word, Variable>,
    /// What each temporary is known to hold, since the last instruction that steers.
    latest: HashMap<Variable, Value>,
    /// The instance of the fork or join phase that is being written.
    phase_instance: Option<u32>,
    call_depth: usize,
    /// Those that may still be translated. A subroutine's count at each call.
    instructions: Budget,
    symbols: Option<&'a Symbols>,
    /// That of the instruction after the current one. Only with symbols is it kept.
    next_offset: u32,
    /// The current instruction's, and that of the latest loop to begin.
    line: Option<SourceLine>,
    loop_line: Option<SourceLine>,
    naming: Budget,
}

impl Translator<'_> {
    /// Translates an instruction that does not steer.
    fn operation(&mut self, it: &Instruction) -> Result<()> {
        use Opcode::*;
        if let Some(status) = &it.status {
            // The device has every tile.
            let is_mapped = self.builder.constant(u32::MAX);
            self.write(status, [is_mapped; 4], UINT)?;
        }
        match it.opcode {
            Nop | Abort | DebugBreak => Ok(()),
            Dp2 => self.dot_product(it, 2),
            Dp3 => self.dot_product(it, 3),
            Dp4 => self.dot_product(it, 4),
            DAdd | DMax | DMin | DMul | DDiv | DFma | DRcp | DMov | DMovC | FToD | IToD | UToD => self.make_doubles(it),
            DEq | DGe | DLt | DNe | DToF | DToI | DToU => self.narrow_doubles(it),
            EvalSnapped | EvalSampleIndex | EvalCentroid => self.evaluate_input(it),
            Emit | Cut | EmitThenCut | EmitStream | CutStream | EmitThenCutStream => self.emit(it),
            Sample | SampleB | SampleL | SampleD | SampleC | SampleCLz | Lod => self.sample(it),
            Gather4 | Gather4C | Gather4Po | Gather4PoC => self.sample(it),
            Ld | LdMs | LdUavTyped => self.fetch(it),
            StoreUavTyped => self.store_texel(it),
            ResInfo => self.texture_size(it),
            SampleInfo | SamplePos => self.sample_pattern(it),
            BufInfo => self.buffer_size(it),
            LdRaw | LdStructured => self.load(it),
            StoreRaw | StoreStructured => self.store(it),
            ImmAtomicAlloc | ImmAtomicConsume => self.count(it),
            opcode if (AtomicAnd..=ImmAtomicUMin).contains(&opcode) => self.atomic(it),
            Sync => {
                self.synchronise(it);
                Ok(())
            }
            _ => self.component_wise(it),
        }
    }

    /// Writes the result of an instruction to its first operand.
    fn finish(&mut self, it: &Instruction, words: [Value; 4], scalar: Scalar) -> Result<()> {
        self.write_result(it, it.operand(0)?, words, scalar)
    }

    /// As [`finish`](Self::finish), for what was read from `resource`, whose swizzle applies to it.
    fn finish_read(&mut self, it: &Instruction, resource: &Operand, words: [Value; 4], scalar: Scalar) -> Result<()> {
        self.finish(it, resource.swizzle.map(|component| words[component]), scalar)
    }
}

fn invalid(reason: impl Into<String>) -> Error {
    Error::Invalid(reason.into())
}
