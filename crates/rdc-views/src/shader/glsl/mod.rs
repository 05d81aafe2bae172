//! Reflection from GLSL source. Only the global declarations are parsed, and of functions only the names that they use.

mod layout;
mod preprocessor;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use self::{
    layout::{Base, Field, Layouts, Rules},
    syntax::{Cursor, Qualifiers, Scope},
    tokens::{Token, is_name, length_until},
};
use super::{Kind, Member, Packing, Parameter, Reflection, Resource, Shape, Stage, Type, limits};

pub fn reflect(source: &str, stage: Option<Stage>) -> Reflection {
    let source = tokens::join_continued_lines(source);
    let mut reflection = Reflection::default();
    let tokens = preprocessor::run(&source, &mut reflection);
    let (declarations, used) = split(&tokens);
    let mut reflector = Reflector {
        reflection,
        stage,
        used,
        scope: Scope::default(),
        layouts: Layouts { fields_left: limits::DECLARATIONS },
        defaults: BTreeMap::new(),
        loose: Vec::new(),
    };
    for declaration in declarations.into_iter().take(limits::DECLARATIONS) {
        reflector.declaration(&mut Cursor(declaration));
    }
    let Reflector { mut reflection, loose, layouts, scope, .. } = reflector;
    if layouts.is_over_limit() || scope.fields_read >= limits::DECLARATIONS {
        reflection.note(limits::TOO_MANY_DECLARATIONS);
    }
    reflection.resources.splice(..0, Resource::uniforms(loose));
    reflection
}

/// The statements other than functions, and the names that `main` can reach.
fn split<'t, 'a>(mut rest: &'t [Token<'a>]) -> (Vec<&'t [Token<'a>]>, BTreeSet<&'t str>) {
    let (mut declarations, mut bodies) = (Vec::new(), BTreeMap::<&str, Vec<&[Token]>>::new());
    while !rest.is_empty() {
        let head = &rest[..length_until(rest, &[";", "{", "="])];
        let mut cursor = Cursor(&rest[head.len()..]);
        if cursor.peek(0) == "{" && head.last().is_some_and(|last| last == ")") {
            let name = head.iter().rposition(|token| token == "(").and_then(|open| head.get(open.checked_sub(1)?));
            cursor.take();
            bodies.entry(name.map_or("", |name| name)).or_default().push(cursor.until("}"));
        } else {
            let is_initialised = cursor.peek(0) == "=";
            let tail = cursor.until(";");
            declarations.push(&rest[..head.len() + tail.len()]);
            bodies.entry("main").or_default().extend(is_initialised.then_some(tail));
        }
        rest = cursor.0;
    }
    let (mut used, mut pending) = (BTreeSet::new(), vec!["main"]);
    while let Some(function) = pending.pop() {
        let names = bodies.remove(function).into_iter().flatten().flatten().map(|token| &**token);
        pending.extend(names.filter(|&name| is_name(name) && used.insert(name)));
    }
    (declarations, used)
}

struct Reflector<'t> {
    reflection: Reflection,
    stage: Option<Stage>,
    used: BTreeSet<&'t str>,
    scope: Scope,
    layouts: Layouts,
    /// The packing and majorness that statements such as `layout(std140) uniform;` have set, by storage.
    defaults: BTreeMap<&'static str, (Option<Packing>, Option<bool>)>,
    loose: Vec<Member>,
}

impl Reflector<'_> {
    fn declaration(&mut self, cursor: &mut Cursor) {
        let mut qualifiers = self.scope.qualifiers(cursor);
        let (packing, is_row_major) = self.defaults.get(qualifiers.storage).copied().unwrap_or_default();
        qualifiers.packing = qualifiers.packing.or(packing);
        qualifiers.is_row_major = qualifiers.is_row_major.or(is_row_major);
        if cursor.0.is_empty() {
            self.defaults.insert(qualifiers.storage, (qualifiers.packing, qualifiers.is_row_major));
            let size = ["local_size_x", "local_size_y", "local_size_z"].map(|axis| qualifiers.number(axis));
            if size != [None; 3] {
                let size = size.map(|length| length.unwrap_or(1).to_string());
                self.reflection.facts.push(("Group size", size.join(" × ")));
            }
        } else if cursor.peek(1) == "{" && cursor.peek(0) != "struct" {
            self.block(cursor, &qualifiers);
        } else {
            for field in self.scope.variables(cursor, &qualifiers, 0) {
                self.variable(&field, &qualifiers);
            }
        }
    }

    fn variable(&mut self, field: &Field, qualifiers: &Qualifiers) {
        let is_vertex = self.stage == Some(Stage::Vertex);
        let parameters = match qualifiers.storage {
            "uniform" => {
                let of = self.layouts.field(field, Rules::default()).of;
                self.samplers(&field.name, &of, qualifiers.number("binding"), self.used.contains(&*field.name));
                let is_value = !matches!(field.base, Base::Opaque(_));
                return self.loose.extend(is_value.then(|| Member { name: field.name.clone(), offset: 0, of }));
            }
            "out" => &mut self.reflection.outputs,
            "varying" if is_vertex => &mut self.reflection.outputs,
            "in" | "attribute" | "varying" => &mut self.reflection.inputs,
            _ => return,
        };
        parameters.push(Parameter {
            name: field.name.clone(),
            type_name: self.layouts.field(field, Rules::default()).of.name.to_string(),
            location: qualifiers.number("location"),
            is_built_in: field.name.starts_with("gl_"),
        });
    }

    /// The samplers, images and counters in a uniform, under the names that GL gives them.
    fn samplers(&mut self, name: &str, of: &Type, binding: Option<u32>, is_used: bool) {
        let (element, count) = of.innermost();
        let Some(left) = self.layouts.fields_left.checked_sub(1).filter(|_| name.len() <= limits::NAME_BYTES) else {
            return;
        };
        self.layouts.fields_left = left;
        let kind = match &*element.name {
            "atomic_uint" => Kind::AtomicCounter,
            _ => Kind::Texture,
        };
        let is_storage = element.name.contains("image");
        if element.shape != Shape::Opaque {
            for member in element.members() {
                let index = if matches!(of.shape, Shape::Array { .. }) { "[0]" } else { "" };
                self.samplers(&format!("{name}{index}.{}", member.name), &member.of, None, is_used);
            }
        } else if is_storage || kind == Kind::AtomicCounter || element.name.contains("sampler") {
            let resource = Resource::new(name.into(), kind, &element.name);
            self.reflection.resources.push(Resource { binding, count, is_storage, is_used, ..resource });
        }
    }

    fn block(&mut self, cursor: &mut Cursor, qualifiers: &Qualifiers) {
        let name = cursor.take();
        let block = Rc::new(self.scope.structure(name, cursor, 0));
        let (instance, lengths) = (cursor.take(), self.scope.lengths(cursor));
        let kind = match qualifiers.storage {
            "uniform" => Kind::Constants,
            "buffer" => Kind::Buffer,
            storage => {
                let qualifiers = Qualifiers { storage, ..Qualifiers::default() };
                for field in &block.fields {
                    let is_bare = instance.is_empty() || field.name.starts_with("gl_");
                    let name = if is_bare { field.name.clone() } else { format!("{}.{}", block.name, field.name) };
                    self.variable(&Field { name, ..field.clone() }, &qualifiers);
                }
                return;
            }
        };
        let packing = qualifiers.packing.unwrap_or(Packing::Assumed);
        let rules = Rules {
            is_std430: packing == Packing::Std430,
            is_row_major: qualifiers.is_row_major.unwrap_or(false),
            align: qualifiers.number("align"),
        };
        let count = lengths.iter().try_fold(1_u32, |count, length| match length {
            layout::Length::Fixed(length) => count.checked_mul(*length),
            _ => None,
        });
        let is_named = |name: &str| self.used.contains(name);
        self.reflection.resources.push(Resource {
            binding: qualifiers.number("binding"),
            count,
            is_storage: kind == Kind::Buffer,
            is_used: is_named(instance)
                || instance.is_empty() && block.fields.iter().any(|field| is_named(&field.name)),
            contents: Some(self.layouts.structure(&block, rules).of),
            packing,
            ..Resource::new(block.name.clone(), kind, &block.name)
        });
    }
}
