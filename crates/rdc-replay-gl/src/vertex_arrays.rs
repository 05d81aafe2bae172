//! Vertex arrays. Calls edit our record, and the driver's object catches up with it whenever it is bound.

use api::AttribType;
use rdc_core::format::Format;

use super::prelude::*;

const SLOTS: usize = 32;
/// RenderDoc's mark for an offset that was a pointer into the program's memory.
const CLIENT_POINTER: u64 = 0xDEAD_BEEF;

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Float,
    Normalised,
    Integer,
    Double,
}

#[derive(Clone, Copy, PartialEq)]
struct Form {
    size: i32,
    kind: u32,
    reading: Reading,
    offset: u32,
    bytes: u32,
}

impl Form {
    fn new(size: i32, kind: GLenum, reading: Reading, offset: u32) -> Result<Self> {
        let format = Format::from_gl_attribute(kind.0, size.cast_unsigned(), false, false)
            .with_context(|| format!("an attribute cannot be {size} of {kind}"))?;
        let kind = if kind == GLenum::GL_HALF_FLOAT_OES { gl::HALF_FLOAT } else { kind.0 };
        Ok(Self { size, kind, reading, offset, bytes: format.block_bytes() })
    }
}

fn float(is_normalised: bool) -> Reading {
    if is_normalised { Reading::Normalised } else { Reading::Float }
}

#[derive(Clone, Copy, PartialEq)]
struct Attribute {
    is_enabled: bool,
    binding: u32,
    form: Form,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Binding {
    buffer: ResourceId,
    offset: u64,
    stride: u32,
    divisor: u32,
}

#[derive(Clone, PartialEq)]
pub struct VertexArray {
    attributes: [Attribute; SLOTS],
    bindings: [Binding; SLOTS],
    pub elements: ResourceId,
}

impl Default for VertexArray {
    fn default() -> Self {
        let form = Form { size: 4, kind: gl::FLOAT, reading: Reading::Float, offset: 0, bytes: 16 };
        let attributes = std::array::from_fn(|index| Attribute { is_enabled: false, binding: index as u32, form });
        Self { attributes, bindings: [Binding::default(); SLOTS], elements: ResourceId::NULL }
    }
}

pub struct VertexArrays {
    pub objects: Store<VertexArray>,
    pub bound: ResourceId,
    /// The ID that stands for vertex array 0.
    default: ResourceId,
    /// The driver's objects, each with what it has been given.
    live: HashMap<ResourceId, (gl::VertexArray, VertexArray)>,
}

impl Default for VertexArrays {
    fn default() -> Self {
        let (bound, default, live) = Default::default();
        let mut objects = Store::new("vertex array");
        objects.create_default(default);
        Self { objects, bound, default, live }
    }
}

impl VertexArrays {
    pub fn name_default(&mut self, id: ResourceId) {
        self.objects.create_default(id);
        self.default = id;
    }

    pub fn current(&self) -> Result<&VertexArray> {
        Ok(self.objects.get(self.bound)?)
    }
}

/// The last vertex and instance that a draw fetches, as far as its arguments tell.
#[derive(Clone, Copy)]
pub struct Reach {
    pub vertex: Option<u64>,
    pub base_instance: u64,
    pub more_instances: u64,
}

impl Player {
    pub fn bind_vertex_array(&mut self, id: ResourceId) -> Result<()> {
        let (gl, arrays) = (&*self.gl, &mut self.vertex_arrays);
        arrays.bound = id.non_null().unwrap_or(arrays.default);
        arrays.objects.create_default(arrays.bound);
        if self.current.eid.is_none() {
            return Ok(());
        }
        let (name, given) = match arrays.live.entry(arrays.bound) {
            Entry::Occupied(live) => live.into_mut(),
            Entry::Vacant(place) => {
                place.insert((unsafe { gl.create_vertex_array() }.map_err(Error::msg)?, VertexArray::default()))
            }
        };
        let wanted = arrays.objects.get(arrays.bound)?;
        unsafe {
            gl.bind_vertex_array(Some(*name));
            for (index, (given, &wanted)) in (0..).zip(given.bindings.iter_mut().zip(&wanted.bindings)) {
                if *given != wanted {
                    let buffer = self.buffers.raw_name(wanted.buffer);
                    gl.ext.glBindVertexBuffer(index, buffer, fit(wanted.offset)?, fit(wanted.stride)?)?;
                    gl.vertex_binding_divisor(index, wanted.divisor);
                    *given = wanted;
                }
            }
            for (index, (given, &attribute)) in (0..).zip(given.attributes.iter_mut().zip(&wanted.attributes)) {
                // With no buffer, a driver would take the offset for a pointer.
                let has_buffer = || self.buffers.name(wanted.bindings[attribute.binding as usize].buffer).is_some();
                let attribute = Attribute { is_enabled: attribute.is_enabled && has_buffer(), ..attribute };
                if *given != attribute {
                    give_attribute(gl, index, attribute)?;
                    *given = attribute;
                }
            }
            if std::mem::replace(&mut given.elements, wanted.elements) != wanted.elements {
                gl.bind_buffer(gl::ELEMENT_ARRAY_BUFFER, self.buffers.name(wanted.elements));
            }
        }
        Ok(())
    }

    fn edit_vertex_array(
        &mut self,
        id: ResourceId,
        slots: [u32; 2],
        edit: impl FnOnce(&mut Attribute, &mut Binding),
    ) -> Result<()> {
        let (id, most) = (id.non_null().unwrap_or(self.vertex_arrays.default), self.gl.limits.attributes);
        ensure!(slots.iter().all(|&slot| slot < most), "this device has only {most} vertex attributes and bindings");
        let array = self.vertex_arrays.objects.edit(id)?;
        edit(&mut array.attributes[slots[0] as usize], &mut array.bindings[slots[1] as usize]);
        if id == self.vertex_arrays.bound { self.bind_vertex_array(id) } else { Ok(()) }
    }

    pub fn set_element_buffer(&mut self, id: ResourceId, buffer: ResourceId) -> Result<()> {
        let id = id.non_null().unwrap_or(self.vertex_arrays.default);
        self.vertex_arrays.objects.edit(id)?.elements = buffer;
        if id == self.vertex_arrays.bound { self.bind_vertex_array(id) } else { Ok(()) }
    }

    fn set_form(&mut self, id: ResourceId, index: u32, form: Form) -> Result<()> {
        self.edit_vertex_array(id, [index; 2], |attribute, _| attribute.form = form)
    }

    fn set_vertex_buffer(
        &mut self,
        id: ResourceId,
        index: u32,
        buffer: ResourceId,
        offset: u64,
        stride: i32,
    ) -> Result<()> {
        let (offset, stride) = (if buffer.is_null() || offset == CLIENT_POINTER { 0 } else { offset }, fit(stride)?);
        self.edit_vertex_array(id, [index; 2], |_, binding| *binding = Binding { buffer, offset, stride, ..*binding })
    }

    fn set_pointer(
        &mut self,
        id: ResourceId,
        index: u32,
        form: Form,
        buffer: ResourceId,
        offset: u64,
        stride: i32,
    ) -> Result<()> {
        self.edit_vertex_array(id, [index; 2], |attribute, _| (attribute.form, attribute.binding) = (form, index))?;
        self.set_vertex_buffer(id, index, buffer, offset, if stride == 0 { form.bytes.cast_signed() } else { stride })
    }

    pub fn fill_vertex_array(&mut self, id: ResourceId, state: &api::VAOInitialData) -> Result<()> {
        for (index, (stored, source)) in (0..).zip(state.attributes.iter().zip(&state.bindings)) {
            self.set_vertex_buffer(id, index, source.buffer, source.offset, fit(source.stride)?)?;
            self.edit_vertex_array(id, [index; 2], |_, binding| binding.divisor = source.divisor)?;
            self.edit_vertex_array(id, [index, stored.binding], |attribute, _| {
                (attribute.is_enabled, attribute.binding) = (stored.enabled != 0, stored.binding);
            })?;
            let reading = match stored.type_.0 {
                gl::DOUBLE => Reading::Double,
                _ if stored.integer != 0 => Reading::Integer,
                _ => float(stored.normalized != 0),
            };
            let offset = if u64::from(stored.offset) == CLIENT_POINTER { 0 } else { stored.offset };
            if stored.size != 0 {
                self.set_form(id, index, Form::new(fit(stored.size)?, stored.type_, reading, offset)?)?;
            }
        }
        self.set_element_buffer(id, state.element_buffer)
    }

    /// The attributes in the mask `used` that are fetched from an array, each with the size of its buffer.
    fn fetched(&self, used: u32) -> Result<impl Iterator<Item = (usize, Form, Binding, u64)>> {
        let array = self.vertex_arrays.current()?;
        let fetched =
            array.attributes.iter().enumerate().filter(move |(index, it)| it.is_enabled && used >> index & 1 == 1);
        Ok(fetched.map(|(index, attribute)| {
            let binding = array.bindings[attribute.binding as usize];
            (index, attribute.form, binding, self.buffers.objects.find(binding.buffer).map_or(0, |buffer| buffer.size))
        }))
    }

    pub fn check_sources(&self, used: u32) -> Result<()> {
        let empty = self.fetched(used)?.find(|&(.., size)| size == 0);
        empty.map_or(Ok(()), |(index, ..)| bail!("attribute {index} is enabled, but has no buffer with data"))
    }

    pub fn check_vertices(&self, used: u32, reach: Reach) -> Result<()> {
        for (index, form, Binding { buffer: id, offset, stride, divisor }, room) in self.fetched(used)? {
            let last = match divisor {
                0 => reach.vertex,
                _ => Some(reach.base_instance + reach.more_instances / u64::from(divisor)),
            };
            if let Some(last) = last {
                let size = last * u64::from(stride) + u64::from(form.offset) + u64::from(form.bytes);
                inside(offset, size, room, format_args!("buffer {id}, the source of attribute {index}"))?;
            }
        }
        Ok(())
    }
}

fn give_attribute(gl: &Gl, index: u32, Attribute { is_enabled, binding, form }: Attribute) -> Result<()> {
    let Form { size, kind, reading, offset, .. } = form;
    unsafe {
        match reading {
            Reading::Integer => gl.vertex_attrib_format_i32(index, size, kind, offset),
            Reading::Double => gl.ext.glVertexAttribLFormat(index, size, kind, offset)?,
            _ => gl.vertex_attrib_format_f32(index, size, kind, reading == Reading::Normalised, offset),
        }
        gl.vertex_attrib_binding(index, binding);
        if is_enabled { gl.enable_vertex_attrib_array(index) } else { gl.disable_vertex_attrib_array(index) }
    }
    Ok(())
}

/// The value of an attribute whose array is off.
fn set_constant(gl: &Gl, c: &api::GlVertexAttrib) -> Result<()> {
    let has = |flag: AttribType| c.form.0 & flag.0 != 0;
    let (mut values, most) = match AttribType(c.form.0 & 0xF) {
        AttribType::Double => (c.doubles, 1.0),
        AttribType::Float => (c.floats.map(f64::from), 1.0),
        AttribType::Short => (c.shorts.map(f64::from), i16::MAX.into()),
        AttribType::UShort => (c.ushorts.map(f64::from), u16::MAX.into()),
        AttribType::Byte => (c.sbytes.map(f64::from), i8::MAX.into()),
        AttribType::Int => (c.ints.map(f64::from), i32::MAX.into()),
        AttribType::UInt => (c.uints.map(f64::from), u32::MAX.into()),
        AttribType::Packed => {
            let format = Format::from_gl_attribute(c.type_.0, 4, c.normalized, false).context("its type is unknown")?;
            let unpacked: Vec<_> = format.values(&c.uints[0].to_le_bytes()).map(|(_, value)| value.as_f64()).collect();
            (four(&unpacked), 1.0)
        }
        _ => (c.ubytes.map(f64::from), u8::MAX.into()),
    };
    for (index, value) in (0..).zip(&mut values) {
        if index >= c.count {
            *value = f64::from(index == 3);
        } else if has(AttribType::Normalized) {
            *value = (*value / most).max(-1.0);
        }
    }
    unsafe {
        if has(AttribType::Long) {
            gl.ext.glVertexAttribL4dv(c.index, values.as_ptr())?;
        } else if has(AttribType::Integer) {
            let [x, y, z, w] = values.map(|value| value as i64 as i32);
            gl.vertex_attrib_4_i32(c.index, x, y, z, w);
        } else {
            gl.vertex_attrib_4_f32_slice(c.index, &values.map(|value| value as f32));
        }
    }
    Ok(())
}

calls! { |p, c|
    GlGenVertexArrays | GlCreateVertexArrays => p.vertex_arrays.objects.create_default(c.array),
    GlBindVertexArray => p.bind_vertex_array(c.array)?,
    GlEnableVertexArrayAttribEXT => p.edit_vertex_array(c.array, [c.index; 2], |it, _| it.is_enabled = true)?,
    GlDisableVertexArrayAttribEXT => p.edit_vertex_array(c.array, [c.index; 2], |it, _| it.is_enabled = false)?,
    GlVertexArrayElementBuffer => p.set_element_buffer(c.array, c.buffer)?,
    GlVertexArrayVertexAttribDivisorEXT => p.edit_vertex_array(c.array, [c.index; 2], |attribute, binding| {
        (attribute.binding, binding.divisor) = (c.index, c.divisor);
    })?,
    GlVertexArrayVertexAttribOffsetEXT => {
        let form = Form::new(c.size, c.type_, float(c.normalized), 0)?;
        p.set_pointer(c.array, c.index, form, c.buffer, c.offset, c.stride)?;
    },
    GlVertexArrayVertexAttribIOffsetEXT => {
        p.set_pointer(c.array, c.index, Form::new(c.size, c.type_, Reading::Integer, 0)?, c.buffer, c.offset, c.stride)?;
    },
    GlVertexArrayVertexAttribLOffsetEXT => {
        p.set_pointer(c.array, c.index, Form::new(c.size, c.type_, Reading::Double, 0)?, c.buffer, c.offset, c.stride)?;
    },
    GlVertexArrayVertexAttribFormatEXT => {
        p.set_form(c.array, c.index, Form::new(c.size, c.type_, float(c.normalized), c.offset)?)?;
    },
    GlVertexArrayVertexAttribIFormatEXT => {
        p.set_form(c.array, c.index, Form::new(c.size, c.type_, Reading::Integer, c.offset)?)?;
    },
    GlVertexArrayVertexAttribLFormatEXT => {
        p.set_form(c.array, c.index, Form::new(c.size, c.type_, Reading::Double, c.offset)?)?;
    },
    GlVertexArrayVertexAttribBindingEXT => {
        p.edit_vertex_array(c.array, [c.index, c.binding], |attribute, _| attribute.binding = c.binding)?;
    },
    GlVertexArrayVertexBindingDivisorEXT => p.edit_vertex_array(c.array, [c.binding; 2], |_, it| it.divisor = c.divisor)?,
    GlVertexArrayBindVertexBufferEXT => p.set_vertex_buffer(c.array, c.binding, c.buffer, c.offset, c.stride)?,
    GlVertexArrayVertexBuffers => for (i, index) in binding_points(c.first, c.count)? {
        p.set_vertex_buffer(c.array, index, at(&c.buffers, i), at(&c.offsets, i), at(&c.strides, i))?;
    },
    GlVertexAttrib => set_constant(&p.gl, c)?,
}
