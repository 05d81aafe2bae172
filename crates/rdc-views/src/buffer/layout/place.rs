//! Gives each number of a declared record its offset.

use rdc_shader::{
    limits::NAME_BYTES,
    placement::{Extent, align_up},
};

use super::{
    FIELDS, Fault, Layout, RECORD_BYTES, Rules,
    parser::Record,
    types::{Base, Member},
};
use crate::{
    buffer::field::{Field, FieldType},
    shader::{Numeric, Scalar},
};

/// A type that has been laid out. Its fields' names are what follows a variable's own name, such as `[2].colour`.
struct Placed {
    fields: Vec<Field>,
    extent: Extent,
}

#[derive(Clone, Copy)]
struct Placer<'a> {
    text: &'a str,
    rules: Rules,
    is_row_major: bool,
}

pub fn place(text: &str, record: &Record) -> Result<Layout, Fault> {
    let placer = Placer { text, rules: record.rules, is_row_major: record.is_row_major };
    let Some((last, head)) = record.members.split_last() else { return Ok(Layout::hex()) };
    let mut layout = match last.of.lengths.first() {
        Some(None) => placer.elements(head, last)?,
        // An array that is too long for one record is shown as one with no length is.
        Some(Some(_)) => match placer.whole(record) {
            Err(fault) if fault.is_too_large => placer.elements(head, last)?,
            outcome => outcome?,
        },
        None => placer.whole(record)?,
    };
    layout.stride = record.stride.map_or(layout.stride, u64::from);
    if !(1..=RECORD_BYTES).contains(&layout.stride) {
        return Err(Fault::new(text, last.span.clone(), "a record's stride must be from 1 to 65,536".into()));
    }
    for field in layout.head.iter_mut().chain(&mut layout.fields) {
        field.name = field.name.trim_start_matches('.').into();
    }
    Ok(layout)
}

impl Placer<'_> {
    /// The layout in which all the members are one record.
    fn whole(self, record: &Record) -> Result<Layout, Fault> {
        let Placed { fields, extent } = self.members(&record.members)?;
        let count = (record.is_block && record.stride.is_none()).then_some(1);
        Ok(Layout { fields, stride: self.rules.stride(extent), count, rules: self.rules, ..Layout::hex() })
    }

    /// The layout in which each element of `array` is a record.
    fn elements(self, head: &[Member], array: &Member) -> Result<Layout, Fault> {
        let (head, end) = self.members_and_end(head)?;
        let element = self.within(array).dimensions(array, 1)?;
        let stride = self.stride(array, 0, element.extent);
        Ok(Layout {
            head: head.fields,
            array: array.name.clone(),
            start: self.offset(array, end, self.rules.array(element.extent, stride, 1)),
            fields: element.fields,
            stride,
            count: array.of.lengths[0],
            rules: self.rules,
        })
    }

    fn members(self, members: &[Member]) -> Result<Placed, Fault> {
        Ok(self.members_and_end(members)?.0)
    }

    /// Also gives the end of the last member, which an explicit offset can put before that of another.
    fn members_and_end(self, members: &[Member]) -> Result<(Placed, u64), Fault> {
        let mut fields = Vec::new();
        let mut all = Extent { size: 0, alignment: 1 };
        let mut end = 0;
        for member in members {
            let placed = self.within(member).dimensions(member, 0)?;
            let offset = self.offset(member, end, placed.extent);
            end = offset + placed.extent.size;
            self.check_size(member, fields.len() + placed.fields.len(), end)?;
            all.size = all.size.max(end);
            all.alignment = all.alignment.max(placed.extent.alignment);
            fields.extend(placed.moved(&format!(".{}", member.name), offset));
        }
        Ok((Placed { fields, extent: self.rules.structure(all) }, end))
    }

    /// A member's majorness holds for all that is inside it.
    fn within(self, member: &Member) -> Self {
        Self { is_row_major: member.is_row_major.unwrap_or(self.is_row_major), ..self }
    }

    fn offset(self, member: &Member, end: u64, extent: Extent) -> u64 {
        let offset = member.offset.map_or_else(|| self.rules.offset(end, extent), u64::from);
        align_up(offset, member.align.unwrap_or(1).into())
    }

    fn stride(self, member: &Member, dimension: usize, element: Extent) -> u64 {
        member.strides.get(dimension).map_or_else(|| self.rules.stride(element), |&stride| stride.into())
    }

    /// A member's type without the dimensions before `first`.
    fn dimensions(self, member: &Member, first: usize) -> Result<Placed, Fault> {
        let Some(&length) = member.of.lengths.get(first) else { return self.base(member) };
        let Some(length) = length else {
            let message = "only the record's last member can be an array with no length, in its first brackets";
            return Err(Fault::new(self.text, member.span.clone(), message.into()));
        };
        let element = self.dimensions(member, first + 1)?;
        let stride = self.stride(member, first, element.extent);
        let extent = self.rules.array(element.extent, stride, length);
        self.check_size(member, element.fields.len().saturating_mul(length as usize), extent.size)?;
        let moved = |index: u32| element.moved(&format!("[{index}]"), u64::from(index) * stride);
        Ok(Placed { fields: (0..length).flat_map(moved).collect(), extent })
    }

    fn base(self, member: &Member) -> Result<Placed, Fault> {
        let placed = match member.of.base {
            Base::Struct(ref members) => self.members(members)?,
            // D3D's compilers make it a float, unless they are asked for 16-bit types.
            Base::Half(numeric) if matches!(self.rules, Rules::Cbuffer | Rules::Structured) => {
                self.numeric(member, Numeric { scalar: Scalar::Float(4), ..numeric })
            }
            Base::Half(numeric) | Base::Numeric(numeric) => self.numeric(member, numeric),
            Base::Format(format) => {
                Placed::one(FieldType::Format(format), Extent { size: format.block_bytes().into(), alignment: 1 })
            }
        };
        self.check_size(member, placed.fields.len(), placed.extent.size)?;
        Ok(placed)
    }

    fn numeric(self, member: &Member, mut numeric: Numeric) -> Placed {
        let stride = member.strides.get(member.of.lengths.len()).copied();
        let extent = match numeric.matrix {
            Some(_) => self.rules.place_matrix(&mut numeric, self.is_row_major, stride),
            None => self.rules.vector(numeric.scalar, numeric.columns),
        };
        Placed::one(FieldType::Numeric(numeric), extent)
    }

    fn check_size(self, member: &Member, fields: usize, bytes: u64) -> Result<(), Fault> {
        if fields > FIELDS || bytes > RECORD_BYTES {
            return Err(Fault::too_large(self.text, member.span.clone()));
        }
        Ok(())
    }
}

impl Placed {
    fn one(of: FieldType, extent: Extent) -> Self {
        Self { fields: vec![Field { name: String::new(), offset: 0, of }], extent }
    }

    /// Its fields as those of something that is called `name`, and lies at `offset`.
    fn moved(&self, name: &str, offset: u64) -> Vec<Field> {
        let moved = |field: &Field| {
            let mut path = format!("{}{}", &name[..name.floor_char_boundary(NAME_BYTES)], field.name);
            path.truncate(path.floor_char_boundary(NAME_BYTES));
            Field { name: path, offset: offset + field.offset, of: field.of }
        };
        self.fields.iter().map(moved).collect()
    }
}
