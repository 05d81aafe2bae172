//! Overrides of the state that a draw's pipeline leaves to commands. Shader objects leave all of it.
//!
//! Soundness: each function is given the arguments of its signature, and a row has as many items as the program's did.

use ash::vk::{self, DynamicState as State};
use rdc_replay::Result;

use super::{Change, Run, bound::Bound};
use crate::{
    commands::dynamic_state::{Arguments, DynamicState, List},
    driver::{Arena, Gpu},
    objects::pipelines::Settings,
};

const BOTH_FACES: u32 = vk::StencilFaceFlags::FRONT_AND_BACK.as_raw();
const STENCIL_BITS: u32 = 0xff;
const SET_BLEND_ENABLE: &str = "vkCmdSetColorBlendEnableEXT";
const SET_BLEND_EQUATION: &str = "vkCmdSetColorBlendEquationEXT";
const SET_DEPTH_FUNCTION: &str = "vkCmdSetDepthCompareOp";
const SET_DEPTH_WRITE: &str = "vkCmdSetDepthWriteEnable";
const SET_STENCIL_OP: &str = "vkCmdSetStencilOp";
const SET_STENCIL_REFERENCE: &str = "vkCmdSetStencilReference";

/// Adds the calls for dynamic state to a run.
pub struct Overrider<'a> {
    pub gpu: &'a Gpu,
    pub arena: &'a Arena,
    pub bound: &'a Bound,
    pub run: &'a mut Run,
}

impl Overrider<'_> {
    pub fn add(&mut self, all: Settings) -> Result<()> {
        self.add_prerequisites(all)?;
        let settings = all.filter(|state| self.is_dynamic(state));
        let words = [
            ("vkCmdSetDepthTestEnable", settings.depth_test.map(u32::from)),
            (SET_DEPTH_WRITE, settings.depth_write.map(u32::from)),
            (SET_DEPTH_FUNCTION, settings.depth_function.map(word)),
            ("vkCmdSetStencilTestEnable", settings.stencil_test.map(u32::from)),
            ("vkCmdSetCullMode", settings.cull_mode.map(vk::CullModeFlags::as_raw)),
        ];
        for (name, value) in words {
            self.set(name, value.map(Arguments::Word))?;
        }
        self.set(SET_STENCIL_REFERENCE, settings.stencil_reference.map(|it| Arguments::TwoWords([BOTH_FACES, it])))?;
        if let Some(function) = settings.stencil_function {
            let calls = self.calls_or(SET_STENCIL_OP, keep_stencil())?.into_iter().map(|call| match call.arguments {
                Arguments::FiveWords([faces, fail, pass, depth_fail, _]) => {
                    Arguments::FiveWords([faces, fail, pass, depth_fail, word(function)])
                }
                other => other,
            });
            self.set(SET_STENCIL_OP, calls)?;
        }

        let pipeline = self.bound.graphics.pipeline.as_ref();
        let has_count = pipeline.is_none_or(|pipeline| pipeline.is_dynamic(State::SCISSOR_WITH_COUNT) == Some(true));
        let set_scissor = if has_count { "vkCmdSetScissorWithCount" } else { "vkCmdSetScissor" };
        self.fill_rows(set_scissor, set_scissor, settings.scissor)?;
        self.fill_rows("vkCmdSetColorWriteMaskEXT", "vkCmdSetColorWriteMaskEXT", settings.write_mask)?;
        self.fill_rows(SET_BLEND_ENABLE, SET_BLEND_ENABLE, settings.blends.map(u32::from))?;
        // A program that does not blend need not set an equation.
        let rows = if self.is_dynamic(State::COLOR_BLEND_ENABLE_EXT) { SET_BLEND_ENABLE } else { SET_BLEND_EQUATION };
        self.fill_rows(SET_BLEND_EQUATION, rows, settings.blend_factors.map(equation))
    }

    /// A program need not set the state of a test that it keeps off, so an edit that turns the test on must.
    fn add_prerequisites(&mut self, settings: Settings) -> Result<()> {
        let depth = [
            (State::DEPTH_COMPARE_OP, SET_DEPTH_FUNCTION, Arguments::Word(word(vk::CompareOp::LESS))),
            (State::DEPTH_WRITE_ENABLE, SET_DEPTH_WRITE, Arguments::Word(vk::FALSE)),
        ];
        let stencil = [
            (State::STENCIL_OP, SET_STENCIL_OP, keep_stencil()),
            (State::STENCIL_REFERENCE, SET_STENCIL_REFERENCE, Arguments::TwoWords([BOTH_FACES, 0])),
            (
                State::STENCIL_COMPARE_MASK,
                "vkCmdSetStencilCompareMask",
                Arguments::TwoWords([BOTH_FACES, STENCIL_BITS]),
            ),
            (State::STENCIL_WRITE_MASK, "vkCmdSetStencilWriteMask", Arguments::TwoWords([BOTH_FACES, STENCIL_BITS])),
        ];
        let depth = depth.into_iter().filter(|_| settings.depth_test == Some(true));
        for (state, name, default) in depth.chain(stencil.into_iter().filter(|_| settings.stencil_test == Some(true))) {
            if self.is_dynamic(state) {
                let calls = self.calls_or(name, default)?;
                self.run.before.extend(calls.into_iter().map(Change::Set));
            }
        }
        Ok(())
    }

    fn is_dynamic(&self, state: State) -> bool {
        self.bound.graphics.pipeline.as_ref().is_none_or(|pipeline| pipeline.is_dynamic(state) == Some(true))
    }

    fn calls_or(&self, name: &'static str, default: Arguments) -> Result<Vec<DynamicState>> {
        let calls = self.bound.calls_of(name);
        if calls.is_empty() { Ok(vec![unsafe { DynamicState::new(self.gpu, name, default) }?]) } else { Ok(calls) }
    }

    /// Makes some calls of a function before the run. If there are any, the program's own are repeated after it.
    fn set(&mut self, name: &'static str, calls: impl IntoIterator<Item = Arguments>) -> Result<()> {
        let earlier = self.run.before.len();
        for arguments in calls {
            self.run.before.push(Change::Set(unsafe { DynamicState::new(self.gpu, name, arguments) }?));
        }
        if self.run.before.len() > earlier {
            self.run.after.extend(self.bound.calls_of(name).into_iter().map(Change::Set));
        }
        Ok(())
    }

    /// Sets `item` for every viewport or target that the program's calls of `like` name.
    fn fill_rows<T: Copy>(&mut self, name: &'static str, like: &str, item: Option<T>) -> Result<()> {
        let Some(item) = item else { return Ok(()) };
        let arena = self.arena;
        let filled = |List { count, .. }| List { count, items: arena.keep(&vec![item; count as usize]).cast() };
        let rows = self.bound.calls_of(like).into_iter().filter_map(|call| match call.arguments {
            Arguments::List(list) => Some(Arguments::List(filled(list))),
            Arguments::ListFrom { first, list } => Some(Arguments::ListFrom { first, list: filled(list) }),
            _ => None,
        });
        self.set(name, rows)
    }
}

fn word(function: vk::CompareOp) -> u32 {
    function.as_raw().cast_unsigned()
}

/// The arguments of `vkCmdSetStencilOp` with which the test passes, and changes nothing.
fn keep_stencil() -> Arguments {
    let keep = vk::StencilOp::KEEP.as_raw().cast_unsigned();
    Arguments::FiveWords([BOTH_FACES, keep, keep, keep, word(vk::CompareOp::ALWAYS)])
}

fn equation([source, destination, source_alpha, destination_alpha]: [vk::BlendFactor; 4]) -> vk::ColorBlendEquationEXT {
    vk::ColorBlendEquationEXT {
        src_color_blend_factor: source,
        dst_color_blend_factor: destination,
        color_blend_op: vk::BlendOp::ADD,
        src_alpha_blend_factor: source_alpha,
        dst_alpha_blend_factor: destination_alpha,
        alpha_blend_op: vk::BlendOp::ADD,
    }
}
