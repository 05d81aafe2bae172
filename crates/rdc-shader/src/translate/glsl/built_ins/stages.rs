//! The functions that belong to particular stages: derivatives, interpolation, emission and barriers.

use super::Arguments;
use crate::{
    Stage,
    ir::{Axis, Expression, Result, SamplePlace, library::Function},
    translate::glsl::{
        compiler::Compiler,
        invalid,
        places::{Home, Place},
        types::{Datum, FLOAT, INT},
    },
};

impl Compiler<'_> {
    pub(super) fn call_stage(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let effect = match name {
            "EmitVertex" => Expression::EmitVertex { stream: 0 },
            "EndPrimitive" => Expression::EndPrimitive { stream: 0 },
            "EmitStreamVertex" => Expression::EmitVertex { stream: self.take_constant(arguments)? },
            "EndStreamPrimitive" => Expression::EndPrimitive { stream: self.take_constant(arguments)? },
            "barrier" => Expression::Barrier,
            "memoryBarrier"
            | "memoryBarrierBuffer"
            | "memoryBarrierImage"
            | "memoryBarrierShared"
            | "memoryBarrierAtomicCounter"
            | "groupMemoryBarrier" => return Ok(Some(self.memory_barrier(name))),
            // Fragments run in order.
            "beginInvocationInterlock" | "endInvocationInterlock" => return Ok(Some(Datum::VOID)),
            _ => return self.call_fragment(name, arguments),
        };
        let stages: &[_] = if name == "barrier" { &[Stage::Compute, Stage::TessControl] } else { &[Stage::Geometry] };
        self.require_stage(name, stages)?;
        self.builder.effect(effect);
        Ok(Some(Datum::VOID))
    }

    /// The IR's invocations see each other's writes at once. A GPU's must be told to.
    fn memory_barrier(&mut self, name: &str) -> Datum {
        if self.vulkan.is_some() {
            self.builder.begin_function(name);
            self.builder.end();
        }
        Datum::VOID
    }

    fn require_stage(&self, name: &str, stages: &[Stage]) -> Result<()> {
        if stages.contains(&self.stage) { Ok(()) } else { invalid(format!("this stage cannot call `{name}`")) }
    }

    fn call_fragment(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let is_fine = !name.ends_with("Coarse");
        let result = match name {
            "dFdx" | "dFdxFine" | "dFdxCoarse" => self.derivative(&arguments.next()?.datum, Axis::X, is_fine)?,
            "dFdy" | "dFdyFine" | "dFdyCoarse" => self.derivative(&arguments.next()?.datum, Axis::Y, is_fine)?,
            "fwidth" | "fwidthFine" | "fwidthCoarse" => {
                let operand = &arguments.next()?.datum;
                let [across, down] = [Axis::X, Axis::Y].map(|axis| {
                    let change = self.derivative(operand, axis, is_fine)?;
                    self.componentwise(Function::Abs, &[change])
                });
                self.binary("+", across?, down?)?
            }
            "interpolateAtCentroid" | "interpolateAtSample" | "interpolateAtOffset" => {
                self.interpolate(name, arguments)?
            }
            _ => return Ok(None),
        };
        self.require_stage(name, &[Stage::Fragment])?;
        Ok(Some(result))
    }

    fn derivative(&mut self, operand: &Datum, axis: Axis, is_fine: bool) -> Result<Datum> {
        let mut datum = self.cast(operand, FLOAT)?;
        for number in &mut datum.numbers {
            number.words[0] = self.builder.value(Expression::Derivative { axis, is_fine, value: number.word() });
        }
        Ok(datum)
    }

    fn interpolate(&mut self, name: &str, arguments: &mut Arguments) -> Result<Datum> {
        let Some(input @ Place { home: Home::Input { first_slot, .. }, .. }) = &arguments.next()?.place else {
            return arguments.mismatch();
        };
        let at = Some(match name {
            "interpolateAtSample" => SamplePlace::Sample(self.take_word(arguments, INT)?),
            "interpolateAtOffset" => {
                let offset = self.take_words(arguments, FLOAT, 2)?;
                SamplePlace::Offset([offset[0], offset[1]])
            }
            _ => SamplePlace::Centroid,
        });
        self.read(&Place { home: Home::Input { first_slot: *first_slot, at }, ..input.clone() })
    }
}
