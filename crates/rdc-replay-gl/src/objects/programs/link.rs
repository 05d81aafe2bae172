//! One link of a program, which waits until the frame needs its result.
//!
//! # Safety
//!
//! The calls here ask about a program that has linked, through glow, which sizes the answers.

use std::{cell::OnceCell, rc::Rc};

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, api::gl::InitialContents};
use rdc_protocol::NoteKind;
use rdc_replay::Result;

use super::interface::Interface;
use crate::{
    driver::Gl,
    objects::{
        Env,
        shaders::{self, Code},
        uniforms::{Dimensions, Uniforms},
    },
};

/// A program as one call linked it.
pub struct Link {
    code: Vec<Rc<Code>>,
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
        Self { code, interface, takes_initial_uniforms, linked: OnceCell::new() }
    }

    /// The same link, to be made anew.
    pub fn again(&self) -> Self {
        Self::new(self.code.clone(), self.interface.clone(), true)
    }

    /// `None` until the driver has linked it.
    pub fn result(&self) -> Option<Rc<Linked>> {
        self.linked.get()?.clone()
    }

    /// Links on the first call. `None` if this driver cannot, which gets a note.
    pub fn get_or_link(&self, env: &Env, id: ResourceId, description: Description) -> Option<Rc<Linked>> {
        let link = || match self.link(env, id, description) {
            Ok(linked) => Some(Rc::new(linked)),
            Err(fault) => {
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

    fn link(&self, env: &Env, id: ResourceId, description: Description) -> Result<Linked> {
        let gl = &*env.gl;
        let Description { contents, later_link } = description;
        let contents = contents.filter(|_| later_link.is_none_or(|later| self.is_same_as(later)));
        if later_link.is_some() {
            let text = format!("the frame links program {id} again, so the capture lacks its earlier uniforms");
            env.journal.note(NoteKind::Pixels, None, text);
        }
        let compiled = self.code.iter().map(|code| code.compiled(env)).collect::<Result<Vec<_>>>()?;
        let is_spirv = self.code.iter().any(|code| code.is_spirv());
        let has_vertex_stage = self.code.iter().any(|code| code.stage == gl::VERTEX_SHADER);

        // SPIR-V states its own locations, and need not have names.
        let mut interface = self.interface.clone();
        if !is_spirv && let Some(contents) = contents {
            interface.add_captured(contents);
        }
        let name = shaders::link(gl, &compiled, |program| interface.apply(gl, program));
        let name = name.map_err(|fault| fault.about("it does not link"))?;

        let captured = contents.map(|contents| &contents.uniforms);
        let uniforms = Uniforms::new(gl, name, is_spirv, captured);
        let attributes = if has_vertex_stage && !is_spirv { attributes_read(gl, name) } else { 0 };
        if self.takes_initial_uniforms
            && later_link.is_none()
            && let Some(captured) = captured
        {
            uniforms.set_all(gl, captured);
        }
        env.report_progress();
        let may_read_draw_id = self.code.iter().any(|code| code.may_read_draw_id());
        Ok(Linked { name, uniforms, attributes, may_read_draw_id })
    }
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
