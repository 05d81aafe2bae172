//! Changes of state from one draw to the next, or one dispatch. A call that sets what was already set is none.

use rdc_core::state::State;
use serde::{Deserialize, Serialize};

/// How many draws and dispatches differ from the one before in each part of their state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Changes {
    pub shaders: u64,
    pub targets: u64,
    pub vertex_input: u64,
    /// Textures, buffers and samplers.
    pub bindings: u64,
    /// Push constants, root constants and GL's uniforms.
    pub constants: u64,
    pub fixed_function: u64,
}

impl Changes {
    /// Each with its name.
    pub fn parts(&self) -> [(&'static str, u64); 6] {
        [
            ("Shaders", self.shaders),
            ("Targets", self.targets),
            ("Vertex input", self.vertex_input),
            ("Bindings", self.bindings),
            ("Constants", self.constants),
            ("Fixed function", self.fixed_function),
        ]
    }

    pub fn total(&self) -> u64 {
        self.parts().iter().map(|(_, count)| count).sum()
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.shaders += other.shaders;
        self.targets += other.targets;
        self.vertex_input += other.vertex_input;
        self.bindings += other.bindings;
        self.constants += other.constants;
        self.fixed_function += other.fixed_function;
    }

    /// Fixed function counts only for states that have their [`settings`](State::settings).
    pub fn between(old: &State, new: &State) -> Self {
        // Which call set a value does not count, so each part is compared without its origins.
        macro_rules! differ {
            ($(|$state:ident| $values:expr),+) => {
                u64::from($(!Iterator::eq({ let $state = old; $values }, { let $state = new; $values }))||+)
            };
        }
        Self {
            shaders: differ!(|s| s.shaders.iter().map(|it| (
                it.resource,
                it.code_chunk,
                &it.entry_point,
                &it.specialisation
            ))),
            targets: differ!(|s| s.targets.iter().map(|it| (it.attachment, it.view))),
            vertex_input: differ!(
                |s| s.index_buffer.iter().map(|it| (it.buffer, it.offset)),
                |s| s.vertex_buffers.iter().map(|it| (it.slot, it.buffer, it.offset, it.stride)),
                |s| s.attributes.iter().map(|it| (it.location, it.slot, it.offset, it.format, it.divisor, it.constant))
            ),
            bindings: differ!(
                |s| {
                    let bound = s.bindings.iter().filter(|it| it.bytes.is_none());
                    bound.map(|it| (it.space, it.slot, it.view, it.sampler.as_ref().map(|it| (it.id, &it.sampling))))
                },
                |s| s.arrays.iter().map(|it| it.version)
            ),
            constants: differ!(|s| s.bindings.iter().filter_map(|it| it.bytes.as_ref()), |s| {
                s.programs.iter().flat_map(|program| program.uniforms.values()).map(|it| &it.values)
            }),
            fixed_function: differ!(|s| s.settings.entries().iter().map(|it| (it.setting, it.index, it.value))),
        }
    }
}
