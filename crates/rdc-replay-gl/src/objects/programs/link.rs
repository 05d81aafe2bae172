//! One link of a program, which waits until the frame needs its result.
//!
//! # Safety
//!
//! The calls here ask about a program that has linked, through glow, which sizes the answers.

use std::{cell::OnceCell, rc::Rc};

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, api::gl::InitialContents, state::Stage};
use rdc_protocol::NoteKind;
use rdc_replay::{
    Fault, FaultKind, Result,
    edits::{self, Culprit, Refusal},
};

use super::{interface::Interface, replaced::Replacements};
use crate::{
    driver::{Gl, logs},
    objects::{
        Env,
        shaders::{self, Code},
        uniforms::{Dimensions, Uniforms},
    },
};

/// A program as one call linked it.
pub struct Link {
    code: Vec<Rc<Code>>,
    /// What runs in place of some of that code.
    edits: Replacements,
    interface: Interface,
    /// It is stored before the frame, so its uniforms begin as the initial contents have them.
    takes_initial_uniforms: bool,
    /// Holds `None` if the link failed.
    linked: OnceCell<Option<Rc<Linked>>>,
}

/// What the capture says of a program's variables.
#[derive(Clone, Copy)]
pub struct Description<'a> {
    pub contents: Option<&'a InitialContents>,
    /// The link that `contents` describe, if the frame has yet to come to it.
    pub later_link: Option<&'a Link>,
}

/// A program of the driver's.
pub struct Linked {
    pub name: gl::Program,
    pub uniforms: Uniforms,
    /// A bit for each attribute location that it reads.
    pub attributes: u32,
    pub may_read_draw_id: bool,
}

impl Link {
    pub fn new(code: Vec<Rc<Code>>, interface: Interface, takes_initial_uniforms: bool) -> Self {
        Self { code, edits: Replacements::new(), interface, takes_initial_uniforms, linked: OnceCell::new() }
    }

    /// The same link, to be made anew.
    pub fn again(&self) -> Self {
        Self { takes_initial_uniforms: true, ..self.edited(&self.edits) }
    }

    /// The same link, to be made anew with those of `all` that are for its shaders.
    pub fn edited(&self, all: &Replacements) -> Self {
        let edits = self.code.iter().filter_map(|code| Some((code.key(), all.get(&code.key())?.clone()))).collect();
        Self { edits, ..Self::new(self.code.clone(), self.interface.clone(), self.takes_initial_uniforms) }
    }

    pub fn has(&self, shader: (ResourceId, Stage)) -> bool {
        self.code.iter().any(|code| code.key() == shader)
    }

    pub fn is_edited(&self) -> bool {
        !self.edits.is_empty()
    }

    pub fn has_edits_of(&self, other: &Self) -> bool {
        self.edits == other.edits
    }

    /// Links now, and gives a failure to the caller.
    pub fn try_link(&self, env: &Env, id: ResourceId, description: Description) -> Result<(), Refusal> {
        let linked = self.link(env, id, description)?;
        self.linked.get_or_init(|| Some(Rc::new(linked)));
        Ok(())
    }

    /// Deletes the driver's program, if it has been made.
    pub fn delete(&self, gl: &Gl) {
        if let Some(linked) = self.result() {
            unsafe { gl.delete_program(linked.name) };
        }
    }

    /// `None` until the driver has linked it.
    pub fn result(&self) -> Option<Rc<Linked>> {
        self.linked.get()?.clone()
    }

    /// Links on the first call. `None` if this driver cannot, which gets a note.
    pub fn get_or_link(&self, env: &Env, id: ResourceId, description: Description) -> Option<Rc<Linked>> {
        let link = || match self.link(env, id, description) {
            Ok(linked) => Some(Rc::new(linked)),
            Err(Refusal { fault, .. }) => {
                env.note(NoteKind::Suspect, format!("nothing is drawn with program {id}, because {fault}"));
                None
            }
        };
        self.linked.get_or_init(link).clone()
    }

    /// Whether a driver gives the variables of both the same locations.
    fn is_same_as(&self, other: &Self) -> bool {
        self.code == other.code && self.interface == other.interface
    }

    fn link(&self, env: &Env, id: ResourceId, description: Description) -> Result<Linked, Refusal> {
        let gl = &*env.gl;
        let Description { contents, later_link } = description;
        let contents = contents.filter(|_| later_link.is_none_or(|later| self.is_same_as(later)));
        if later_link.is_some() {
            let text = format!("the frame links program {id} again, so the capture lacks its earlier uniforms");
            env.journal.note(NoteKind::Pixels, None, text);
        }
        let is_spirv = self.code.iter().any(|code| code.is_spirv());
        let has_vertex_stage = self.code.iter().any(|code| code.stage == gl::VERTEX_SHADER);

        // SPIR-V states its own locations, and need not have names.
        let mut interface = self.interface.clone();
        if !is_spirv && let Some(contents) = contents {
            interface.add_captured(contents);
        }
        let name = self.link_on_driver(env, id, &interface)?;

        let captured = contents.map(|contents| &contents.uniforms);
        let mut uniforms = Uniforms::new(gl, name, is_spirv, captured);
        if self.is_edited() && !is_spirv {
            if captured.is_none()
                && let Ok(original) = self.edited(&Replacements::new()).link_on_driver(env, id, &interface)
            {
                uniforms = Uniforms::carried_over(gl, name, original);
                unsafe { gl.delete_program(original) };
            }
            for (code, edit) in self.code.iter().filter_map(|code| Some((code, self.edit_of(code)?))) {
                uniforms.add_stated_locations(code.reflect_edit(edit).uniform_locations.into_values());
            }
        }
        let attributes = if has_vertex_stage && !is_spirv { attributes_read(gl, name) } else { 0 };
        if self.takes_initial_uniforms
            && later_link.is_none()
            && let Some(captured) = captured
        {
            uniforms.set_all(gl, captured);
        }
        env.report_progress();
        let may_read_draw_id = self.is_edited() || self.code.iter().any(|code| code.may_read_draw_id());
        Ok(Linked { name, uniforms, attributes, may_read_draw_id })
    }

    fn edit_of(&self, code: &Code) -> Option<&Rc<edits::Code>> {
        self.edits.get(&code.key())
    }

    fn link_on_driver(&self, env: &Env, id: ResourceId, interface: &Interface) -> Result<gl::Program, Refusal> {
        let gl = &*env.gl;
        let mut edited_shaders = Vec::new();
        let compile = |code: &Rc<Code>| match self.edit_of(code) {
            Some(edit) => {
                let compiled = code.compile_edit(env, edit).inspect(|&shader| edited_shaders.push(shader));
                let (shader, stage) = code.key();
                compiled.map_err(|log| refusal(Culprit::Shader(shader, stage), "it does not compile", log))
            }
            None => code.compiled(env).map_err(|fault| Refusal { culprit: self.culprit(), ..fault.into() }),
        };
        let linked = self.code.iter().map(compile).collect::<Result<Vec<_>, _>>().and_then(|compiled| {
            shaders::link(gl, &compiled, |program| interface.apply(gl, program)).map_err(|log| match self.culprit() {
                Some(culprit) => refusal(culprit, &format!("program {id} does not link"), log),
                None => log.about("it does not link").into(),
            })
        });
        // A program keeps its shaders for as long as it lasts.
        edited_shaders.into_iter().for_each(|shader| unsafe { gl.delete_shader(shader) });
        linked
    }

    /// The edited shader of the latest stage, which is the one whose inputs must match.
    fn culprit(&self) -> Option<Culprit> {
        self.edits.keys().max_by_key(|(_, stage)| stage).map(|&(id, stage)| Culprit::Shader(id, stage))
    }
}

/// The message of a driver's fault is its log.
fn refusal(culprit: Culprit, failure: &str, fault: Fault) -> Refusal {
    if fault.kind() != FaultKind::Driver {
        return culprit.refusal(fault);
    }
    let diagnostics = logs::diagnostics(&fault.to_string());
    Refusal { diagnostics, ..culprit.refusal(Fault::new(FaultKind::Invalid, failure)) }
}

fn attributes_read(gl: &Gl, program: gl::Program) -> u32 {
    let count = unsafe { gl.get_active_attributes(program) };
    (0..count).filter_map(|index| locations_of(gl, program, index)).fold(0, |all, mask| all | mask)
}

/// A bit for each location that an active attribute takes. `None` for a built-in one.
fn locations_of(gl: &Gl, program: gl::Program, index: u32) -> Option<u32> {
    let attribute = unsafe { gl.get_active_attribute(program, index) }?;
    let first = unsafe { gl.get_attrib_location(program, &attribute.name) }?;
    let count = Dimensions::of_type(attribute.atype).columns * attribute.size.unsigned_abs();
    let low_bits = u32::MAX.checked_shr(u32::BITS.saturating_sub(count))?;
    low_bits.checked_shl(first)
}
