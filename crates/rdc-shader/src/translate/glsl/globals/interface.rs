//! A stage's inputs and outputs, as slots.

use crate::{
    Numeric, Scalar, Stage,
    glsl::qualifiers::{Qualifiers, Storage},
    ir::{BuiltIn, Interpolation, Recording, Result, Slot},
    limits,
    locations::Direction,
    translate::glsl::{
        built_ins,
        compiler::Compiler,
        invalid,
        places::{Home, Place, WORD_BYTES},
        types::{FLOAT, Member, Type, words_of},
        unsupported, within,
    },
};

const LOCATION_WORDS: u32 = 4;

/// Adds the slots of one variable or block.
#[derive(Clone)]
struct SlotWriter {
    direction: Direction,
    /// What the next slot inherits. Its `location` moves on.
    next: Slot,
    feedback_buffer: u32,
    /// `None` while the slots are not recorded.
    feedback_offset: Option<u32>,
}

impl Compiler<'_> {
    /// `None` for the redeclaration of a built-in input.
    pub fn declare_varying(
        &mut self,
        direction: Direction,
        name: &str,
        of: Type,
        qualifiers: &Qualifiers,
    ) -> Result<Option<Place>> {
        if direction == Direction::In && name.starts_with("gl_") {
            self.globals.has_upper_origin |= qualifiers.others.contains_key("origin_upper_left");
            self.globals.has_integer_centres |= qualifiers.others.contains_key("pixel_center_integer");
            return Ok(None);
        }
        let place = self.varying(direction, name, of, qualifiers)?;
        if qualifiers.storage == Storage::InOut {
            let colour = self.last_colours(&place.of, qualifiers.location.unwrap_or(0))?;
            self.write(&place, &colour)?;
        }
        Ok(Some(place))
    }

    pub fn varying(
        &mut self,
        direction: Direction,
        name: &str,
        mut of: Type,
        qualifiers: &Qualifiers,
    ) -> Result<Place> {
        let is_per_vertex = self.is_per_vertex(direction, &of, qualifiers) && built_ins::varying(name).is_none();
        if !is_per_vertex {
            of = self.sized_varying(name, of)?;
        }
        let mut writer = self.slot_writer(direction, qualifiers);
        let first_slot = self.slots(direction).len() as u32;
        let one = if is_per_vertex { of.element().unwrap_or(Type::Void) } else { of.clone() };
        self.add_slots(&mut writer, name, &one)?;
        self.varying_place(direction, name, of, first_slot, is_per_vertex)
    }

    /// Stages match their blocks by the block's name, whatever the instances are called, so that is in each slot's.
    pub fn varying_block(
        &mut self,
        direction: Direction,
        name: &str,
        of: Type,
        qualifiers: &Qualifiers,
    ) -> Result<Place> {
        let is_per_vertex = self.is_per_vertex(direction, &of, qualifiers);
        let mut members = Vec::new();
        for member in of.innermost().members() {
            let of = self.sized_varying(&member.name, member.of.clone())?;
            members.push(Member { name: member.name.clone(), of, qualifiers: member.qualifiers.clone() });
        }
        let block = Type::structure(name, members)?;
        let of = of.with_innermost(&block);
        let one = if is_per_vertex { of.element().unwrap_or(Type::Void) } else { of.clone() };
        self.afford(&one)?;

        let mut writer = self.slot_writer(direction, qualifiers);
        let first_slot = self.slots(direction).len() as u32;
        for instance in self.leaves(name, &one.with_innermost(&Type::vector(FLOAT, 1)))? {
            for member in block.members() {
                let is_built_in = member.name.starts_with("gl_");
                let name = if is_built_in { member.name.clone() } else { format!("{}.{}", instance.name, member.name) };
                let mut own = writer.clone();
                self.qualify(&mut own, &member.qualifiers);
                self.add_slots(&mut own, &name, &member.of)?;
                writer.next.location = own.next.location;
                writer.feedback_offset = writer.feedback_offset.and(own.feedback_offset);
            }
        }
        self.varying_place(direction, name, of, first_slot, is_per_vertex)
    }

    fn is_per_vertex(&self, direction: Direction, of: &Type, qualifiers: &Qualifiers) -> bool {
        direction.is_per_vertex(Some(self.stage)) && !qualifiers.is_patch && matches!(of, Type::Array(..))
    }

    /// Gives a length to an array that is declared without one.
    fn sized_varying(&mut self, name: &str, of: Type) -> Result<Type> {
        match built_ins::varying(name) {
            Some(built_in) if of.length().is_none() => built_in.of(),
            _ => self.with_implied_length(name, of),
        }
    }

    fn slots(&mut self, direction: Direction) -> &mut Vec<Slot> {
        match direction {
            Direction::In => &mut self.builder.shader.inputs,
            Direction::Out => &mut self.builder.shader.outputs,
        }
    }

    fn varying_place(
        &mut self,
        direction: Direction,
        name: &str,
        of: Type,
        first_slot: u32,
        is_per_vertex: bool,
    ) -> Result<Place> {
        let home = match direction {
            Direction::In => Home::Input { first_slot, at: None },
            Direction::Out if self.stage == Stage::TessControl => Home::Patch { first_slot },
            Direction::Out => Home::Output { first_slot, copy: self.variables(name, &of)?.first },
        };
        Ok(Place { instance_dimensions: is_per_vertex.into(), ..Place::new(of, home) })
    }

    fn slot_writer(&mut self, direction: Direction, qualifiers: &Qualifiers) -> SlotWriter {
        let next = Slot { stream: self.globals.stream, ..Slot::new("", FLOAT, 0) };
        let feedback_buffer = self.globals.feedback.default_buffer;
        let mut writer = SlotWriter { direction, next, feedback_buffer, feedback_offset: None };
        self.qualify(&mut writer, qualifiers);
        writer
    }

    fn qualify(&mut self, writer: &mut SlotWriter, qualifiers: &Qualifiers) {
        let next = &mut writer.next;
        next.location = qualifiers.location.or(next.location);
        next.component = qualifiers.value("component").unwrap_or(0) % LOCATION_WORDS;
        next.interpolation = qualifiers.interpolation.unwrap_or(next.interpolation);
        next.sampled_at = qualifiers.sampled_at.unwrap_or(next.sampled_at);
        next.is_patch |= qualifiers.is_patch;
        next.stream = qualifiers.value("stream").unwrap_or(next.stream);
        if qualifiers.value("index") == Some(1) {
            next.built_in = Some(BuiltIn::SecondColour);
        }
        writer.feedback_buffer = self.globals.feedback.buffer(qualifiers, writer.feedback_buffer);
        writer.feedback_offset = qualifiers.value("xfb_offset").or(writer.feedback_offset);
    }

    fn add_slots(&mut self, writer: &mut SlotWriter, name: &str, of: &Type) -> Result<()> {
        let total = self.slots(writer.direction).len().saturating_add(of.words() as usize);
        within(total, limits::GLSL_SLOTS, "words of inputs or outputs")?;
        let first_slot = self.slots(writer.direction).len();
        for leaf in self.leaves(name, of)? {
            let numeric = match leaf.of {
                Type::Numeric(numeric) => numeric,
                Type::Opaque(_) => return unsupported("bindless textures"),
                _ => return invalid(format!("`{name}` has no type")),
            };
            if numeric.matrix.is_none() {
                self.add_vector(writer, &leaf.name, numeric);
                continue;
            }
            for column in 0..numeric.columns {
                self.add_vector(
                    writer,
                    &format!("{}[{column}]", leaf.name),
                    Numeric::vector(numeric.scalar, numeric.rows),
                );
            }
        }
        if let Some(built_in) = built_ins::varying(name) {
            self.slots(writer.direction)[first_slot..]
                .iter_mut()
                .zip(0..)
                .for_each(|(slot, word)| built_in.mark(slot, word));
        }
        let added = self.slots(writer.direction)[first_slot..].to_vec();
        self.check_locations(&added, of)
    }

    fn add_vector(&mut self, writer: &mut SlotWriter, name: &str, vector: Numeric) {
        let Numeric { scalar, columns, .. } = vector;
        let start = writer.next.component;
        let end = start + u32::from(columns) * words_of(scalar);
        let is_vertex_input = self.stage == Stage::Vertex && writer.direction == Direction::In;
        let location_words = if writer.next.location.is_none() || is_vertex_input { end } else { LOCATION_WORDS };
        let is_interpolated = matches!(scalar, Scalar::Float(2 | 4));
        let interpolation = if is_interpolated { writer.next.interpolation } else { Interpolation::Flat };
        writer.feedback_offset = writer.feedback_offset.and_then(|it| it.checked_next_multiple_of(scalar.size()));
        for word in start..end {
            let recording =
                writer.feedback_offset.map(|offset| Recording { buffer: writer.feedback_buffer, offset, stride: 0 });
            writer.feedback_offset = writer.feedback_offset.map(|offset| offset.saturating_add(WORD_BYTES));
            let location = writer.next.location.map(|first| first.saturating_add(word / location_words));
            let component = word % location_words;
            let slot = Slot { name: name.into(), location, component, scalar, interpolation, recording, ..writer.next };
            self.slots(writer.direction).push(slot);
        }
        writer.next.location = writer.next.location.map(|first| first.saturating_add(end.div_ceil(location_words)));
    }
}
