//! Adds statements to a shader, so that a whole draw at full speed records something of itself.

use rdc_shader::ir::{Expression, Handle, Memory, Shader, Statement, Value};

/// Writes the statements that follow one of the shader's own.
pub struct Addition<'a> {
    constants: &'a mut Vec<Option<u32>>,
    statements: &'a mut Vec<Statement>,
}

impl Addition<'_> {
    pub fn constant(&mut self, bits: u32) -> Value {
        self.constants.push(Some(bits));
        Value(self.constants.len() as u32 - 1)
    }

    /// Gives its first result, if it has any.
    pub fn add(&mut self, expression: Expression) -> Value {
        let first = Value(self.constants.len() as u32);
        self.constants.extend((0..expression.results()).map(|_| None));
        self.statements.push(Statement::Let { first, expression });
        first
    }
}

/// Offers `follow` each definition and each name, with its [site](rdc_pipeline::machine::sites).
pub fn add_after(shader: &mut Shader, follow: &mut dyn FnMut(u32, &Statement, &mut Addition)) {
    edit_body(&mut shader.body, &mut 0, &mut shader.constants, follow);
}

fn edit_body(
    body: &mut Vec<Statement>,
    next_site: &mut u32,
    constants: &mut Vec<Option<u32>>,
    follow: &mut dyn FnMut(u32, &Statement, &mut Addition),
) {
    for mut statement in std::mem::take(body) {
        let site = *next_site;
        *next_site += 1;
        let mut added = Vec::new();
        match &mut statement {
            Statement::If { then, otherwise, .. } => {
                edit_body(then, next_site, constants, follow);
                edit_body(otherwise, next_site, constants, follow);
            }
            Statement::Block { body, .. } | Statement::Loop { body, .. } => {
                edit_body(body, next_site, constants, follow)
            }
            Statement::Let { .. } | Statement::Name(_) => {
                follow(site, &statement, &mut Addition { constants, statements: &mut added });
            }
            Statement::Break(_) | Statement::Line(_) => {}
        }
        body.push(statement);
        body.append(&mut added);
    }
}

/// The descriptors that an expression uses.
pub fn handles(expression: &Expression) -> impl Iterator<Item = Handle> + use<> {
    use Expression::*;
    let handles = match *expression {
        Load { memory, .. } | Store { memory, .. } | Atomic { memory, .. } => match memory {
            Memory::Buffer(handle) | Memory::Counter(handle) => [Some(handle), None],
            Memory::Shared | Memory::Address(_) => [None; 2],
        },
        BufferSize(handle) | TextureSize { texture: handle, .. } => [Some(handle), None],
        Sample(ref sample) | LevelOfDetail(ref sample) => [Some(sample.texture), Some(sample.sampler)],
        Fetch(ref texel) | StoreTexel(ref texel, _) | TexelAtomic(ref texel, _) => [Some(texel.texture), None],
        _ => [None; 2],
    };
    handles.into_iter().flatten()
}
