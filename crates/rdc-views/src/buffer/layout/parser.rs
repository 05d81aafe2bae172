//! The statements at the top of a layout's text, and the one record that they describe.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{
    Fault, RECORD_BYTES, Rules,
    cursor::Cursor,
    qualifiers::Qualifiers,
    types::{Base, Member, Type},
};

/// What the text declares, before it is laid out.
pub struct Record {
    pub members: Vec<Member>,
    pub rules: Rules,
    pub is_row_major: bool,
    pub stride: Option<u32>,
    /// A block is there once, where loose fields and structures repeat.
    pub is_block: bool,
}

struct Block {
    members: Vec<Member>,
    rules: Rules,
    is_row_major: Option<bool>,
    /// The tokens that open it.
    opening: Range<usize>,
}

pub struct Parser<'a> {
    pub cursor: Cursor<'a>,
    /// Structures and typedefs.
    pub types: BTreeMap<&'a str, Type>,
    pub last_struct: Option<Type>,
    /// The names that loose fields have used as the starts of paths.
    pub paths: BTreeSet<&'a str>,
    loose: Vec<Member>,
    block: Option<Block>,
    /// A `buffer_reference` block, which is the record only if nothing else is.
    pointee: Option<Block>,
    rules: Option<Rules>,
    is_row_major: bool,
    stride: Option<u32>,
}

pub fn parse(text: &str) -> Result<Record, Fault> {
    let mut parser = Parser {
        cursor: Cursor::new(text),
        types: BTreeMap::new(),
        last_struct: None,
        paths: BTreeSet::new(),
        loose: Vec::new(),
        block: None,
        pointee: None,
        rules: None,
        is_row_major: false,
        stride: None,
    };
    while !parser.cursor.peek().is_empty() {
        parser.statement(text)?;
    }
    parser.finish()
}

impl Parser<'_> {
    fn statement(&mut self, text: &str) -> Result<(), Fault> {
        let start = self.cursor.at;
        match self.cursor.take() {
            ";" => {}
            "#" => self.directive()?,
            "precision" => _ = self.cursor.take_before(&[]),
            "pack" => self.take_rules()?,
            "stride" => match self.cursor.number()? {
                0 => return Err(self.cursor.fault(start..self.cursor.at, "a record's stride cannot be 0")),
                stride if u64::from(stride) <= RECORD_BYTES => self.stride = Some(stride),
                _ => return Err(Fault::too_large(text, self.cursor.span(start..self.cursor.at))),
            },
            _ => {
                self.cursor.at = start;
                self.declaration()?;
            }
        }
        Ok(())
    }

    /// Takes what follows a `#`.
    pub fn directive(&mut self) -> Result<(), Fault> {
        let hash = self.cursor.at - 1;
        let line = self.cursor.take_line();
        let words: Vec<_> = line.clone().map(|index| self.cursor.token(index)).collect();
        match words[..] {
            ["define", name, ..] => self.cursor.define_macro(name, line.start + 2..line.end),
            ["pragma", "pack_matrix", "(", order @ ("row_major" | "column_major"), ")"] => {
                self.is_row_major = order == "row_major";
            }
            ["pack", "(", name, ")"] if Rules::named(name).is_some() => self.rules = Rules::named(name),
            ["version" | "extension" | "include" | "line", ..] | ["pragma", "once"] => {}
            _ => {
                let tokens = hash..line.end;
                let message = format!("the directive `{}` is not understood", self.cursor.source(tokens.clone()));
                return Err(self.cursor.fault(tokens, message));
            }
        }
        Ok(())
    }

    fn take_rules(&mut self) -> Result<(), Fault> {
        let unknown = || self.cursor.unexpected("std140, std430, scalar, cbuffer, structured or tight");
        self.rules = Some(Rules::named(self.cursor.peek()).ok_or_else(unknown)?);
        self.cursor.take();
        Ok(())
    }

    fn declaration(&mut self) -> Result<(), Fault> {
        let qualifiers = Qualifiers::take(&mut self.cursor)?;
        if !qualifiers.is_reference {
            self.rules = qualifiers.rules.or(self.rules);
        }
        match (self.cursor.peek(), self.cursor.peek_second()) {
            // Qualifiers alone set the defaults.
            (";" | "", _) => self.is_row_major = qualifiers.is_row_major.unwrap_or(self.is_row_major),
            ("cbuffer" | "tbuffer", _) => self.constant_buffer()?,
            ("ConstantBuffer" | "TextureBuffer", "<") => self.templated_buffer(Rules::Cbuffer)?,
            (name, "<") if name.ends_with("StructuredBuffer") => self.templated_buffer(Rules::Structured)?,
            (name, "{" | ";") if qualifiers.is_reference => {
                self.types.insert(name, Type::plain(Base::pointer()));
                self.glsl_block(qualifiers)?;
            }
            (name, "{") if qualifiers.block_rules.is_some() && name != "struct" => self.glsl_block(qualifiers)?,
            _ => {
                let members = self.members(qualifiers, 0)?;
                self.loose.extend(members);
            }
        }
        Ok(())
    }

    fn glsl_block(&mut self, qualifiers: Qualifiers) -> Result<(), Fault> {
        let opening = self.cursor.at..self.cursor.at + 1;
        self.cursor.name()?;
        if self.cursor.eat(";") {
            return Ok(());
        }
        let mut members = self.body(1)?;
        members.iter_mut().for_each(|member| member.align = member.align.or(qualifiers.align));
        // The instance's name, which says nothing of the layout.
        if self.cursor.name().is_ok() {
            self.lengths()?;
        }
        self.end_statement()?;
        let rules = qualifiers.rules.or(qualifiers.block_rules).unwrap_or_default();
        let block = Block { members, rules, is_row_major: qualifiers.is_row_major, opening };
        if qualifiers.is_reference {
            self.pointee = Some(block);
            return Ok(());
        }
        self.add_block(block)
    }

    fn constant_buffer(&mut self) -> Result<(), Fault> {
        let opening = self.cursor.at..self.cursor.at + 1;
        // Its name and its register.
        self.cursor.take_before(&["{"]);
        let members = self.body(1)?;
        self.add_block(Block { members, rules: Rules::Cbuffer, is_row_major: None, opening })
    }

    /// `ConstantBuffer<T> name`, or `StructuredBuffer<T> name` and its kin.
    fn templated_buffer(&mut self, rules: Rules) -> Result<(), Fault> {
        let opening = self.cursor.at..self.cursor.at + 1;
        self.cursor.at += 2;
        let is_row_major = Qualifiers::take(&mut self.cursor)?.is_row_major;
        let element = self.declared_type(0)?;
        self.cursor.expect(">")?;
        if element.is_empty() {
            return Err(self.cursor.fault(opening.start..self.cursor.at, "this buffer's type has no members"));
        }
        let name = self.cursor.name().unwrap_or_default();
        let span = self.cursor.span(opening.start..self.cursor.at);
        self.lengths()?;
        self.take_annotations()?;
        self.end_statement()?;
        let member = match rules {
            Rules::Structured => Member::new(name, span, element.in_arrays(vec![None])),
            _ => Member::new("", span, element),
        };
        self.add_block(Block { members: vec![member], rules, is_row_major, opening })
    }

    fn add_block(&mut self, block: Block) -> Result<(), Fault> {
        if self.block.is_some() {
            return Err(self
                .cursor
                .fault(block.opening, "this is a second block. Keep the one that is in this buffer"));
        }
        self.block = Some(block);
        Ok(())
    }

    fn finish(self) -> Result<Record, Fault> {
        let mut record = Record {
            members: self.loose,
            rules: self.rules.unwrap_or_default(),
            is_row_major: self.is_row_major,
            stride: self.stride,
            is_block: false,
        };
        let pointee = self.pointee.filter(|_| record.members.is_empty());
        if let Some(block) = self.block.or(pointee) {
            if !record.members.is_empty() {
                let message = "there are fields outside this block. Keep either the block or them";
                return Err(self.cursor.fault(block.opening, message));
            }
            record.members = block.members;
            record.rules = self.rules.unwrap_or(block.rules);
            record.is_row_major = block.is_row_major.unwrap_or(record.is_row_major);
            record.is_block = true;
        } else if let Some(Type { base: Base::Struct(members), .. }) = self.last_struct
            && record.members.is_empty()
        {
            record.members = members.to_vec();
        }
        Ok(record)
    }
}
