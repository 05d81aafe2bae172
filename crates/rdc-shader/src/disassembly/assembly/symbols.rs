//! The names that a DXBC container has for the program's registers.

use std::collections::BTreeMap;

use dxbc::shex::{ComponentSelect, Operand, OperandIndex, RegisterType, format_operand};

use super::{ALL_LANES, Lanes, variables};
use crate::{
    Resource, Stage,
    d3d::{self, container::Container, declarations, signature},
    limits::{self, Budget},
    locations::Direction,
};

/// The semantics in each register of a signature.
type Signature = BTreeMap<u32, Vec<signature::Element>>;

pub struct Symbols {
    /// By their first registers. A stripped shader has none.
    resources: BTreeMap<Register, Resource>,
    /// From shader model 5.1 on, the space of each range, by its class and ID.
    spaces: Option<BTreeMap<(char, u32), u32>>,
    inputs: Signature,
    outputs: Signature,
    budget: Budget,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Register {
    class: char,
    space: u32,
    number: u32,
}

/// A number, to which the program may add a register's value.
pub struct Index {
    pub fixed: u32,
    pub added: Option<String>,
}

impl Index {
    fn of(index: &OperandIndex) -> Option<Self> {
        Some(match index {
            OperandIndex::Imm32(fixed) => Self { fixed: *fixed, added: None },
            OperandIndex::Imm64(_) => return None,
            OperandIndex::Relative(added) => Self { fixed: 0, added: Some(format_operand(added)) },
            OperandIndex::RelativePlusImm(fixed, added) => Self { fixed: *fixed, added: Some(format_operand(added)) },
        })
    }

    /// Such as `[2]`, `[r0.x]` or `[r0.x + 2]`.
    pub fn subscript(&self) -> String {
        match (&self.added, self.fixed) {
            (None, fixed) => format!("[{fixed}]"),
            (Some(added), 0) => format!("[{added}]"),
            (Some(added), fixed) => format!("[{added} + {fixed}]"),
        }
    }
}

/// The resource that an operand names, and which one if it is an array.
struct Target<'a> {
    resource: &'a Resource,
    element: Option<Index>,
}

impl Target<'_> {
    fn name(&self) -> String {
        self.resource.name.clone() + &self.element.as_ref().map(Index::subscript).unwrap_or_default()
    }
}

impl Symbols {
    pub fn of(code: &[u8]) -> Option<Self> {
        let container = Container::new(code)?;
        let profile = container.profile()?;
        let named = container.part(b"RDEF").map(|_| d3d::reflect(code).resources).unwrap_or_default();
        let first_register =
            |it: &Resource| Register { class: it.register_class(), space: it.set, number: it.binding.unwrap_or(0) };
        let spaces = declarations::ranges(container.tokens()?).map(|(id, it)| ((it.register_class(), id), it.set));
        // A hull shader's phases use the same output registers for different signatures.
        let has_one_output_signature = profile.stage() != Some(Stage::TessControl);
        Some(Self {
            resources: named.into_iter().map(|resource| (first_register(&resource), resource)).collect(),
            spaces: profile.has_register_spaces().then(|| spaces.collect()),
            inputs: by_register(container, Direction::In),
            outputs: if has_one_output_signature { by_register(container, Direction::Out) } else { Signature::new() },
            budget: Budget::new(limits::NAMING_STEPS),
        })
    }

    /// The name of what a declaration's operand declares.
    pub fn declared(&self, operand: &Operand) -> Option<String> {
        let resource = self.target(operand).map(|target| target.resource.name.clone());
        resource.or_else(|| self.semantic(operand, ALL_LANES).map(String::from))
    }

    /// An operand's `text` with names in it, if the container has any for it.
    pub fn operand(&mut self, operand: &Operand, text: &str, lanes: Lanes) -> Option<String> {
        let name = match operand.reg_type {
            RegisterType::ConstantBuffer => return self.constant(operand, lanes),
            RegisterType::Output => format!("out.{}", self.semantic(operand, lanes)?),
            RegisterType::Input | RegisterType::InputControlPoint => {
                let vertex = if let [vertex, _] = &operand.indices[..] { Index::of(vertex) } else { None };
                format!("in{}.{}", vertex.map(|it| it.subscript()).unwrap_or_default(), self.semantic(operand, lanes)?)
            }
            _ => self.target(operand)?.name(),
        };
        let bare = Operand { components: ComponentSelect::ZeroComponent, negate: false, abs: false, ..operand.clone() };
        Some(text.replacen(&format_operand(&bare), &name, 1))
    }

    fn constant(&mut self, operand: &Operand, lanes: Lanes) -> Option<String> {
        let mut budget = Budget::new(self.budget.left());
        let target = self.target(operand)?;
        let mut contents = target.resource.contents.as_ref()?;
        // A `ConstantBuffer<T>` has one variable, with its own name.
        if let ([only], Some(_)) = (contents.members(), &target.element)
            && only.name == target.resource.name
        {
            contents = only.of.innermost();
        }
        let block = variables::Block { path: target.element.as_ref().map(|_| target.name()), contents };
        let name = block.name(&Index::of(operand.indices.last()?)?, &components(operand, lanes), &mut budget);
        self.budget = budget;
        let bar = if operand.abs { "|" } else { "" };
        Some(format!("{}{bar}{}{bar}", if operand.negate { "-" } else { "" }, name?))
    }

    fn target(&self, operand: &Operand) -> Option<Target<'_>> {
        let class = match operand.reg_type {
            RegisterType::ConstantBuffer => 'b',
            RegisterType::Resource => 't',
            RegisterType::Sampler => 's',
            RegisterType::Uav => 'u',
            _ => return None,
        };
        let first = Index::of(operand.indices.first()?)?;
        let (space, index) = match &self.spaces {
            Some(spaces) => (*spaces.get(&(class, first.fixed))?, Index::of(operand.indices.get(1)?)?),
            None => (0, first),
        };
        let lowest = Register { class, space, number: 0 };
        let (start, resource) =
            self.resources.range(lowest..=Register { number: index.fixed, ..lowest }).next_back()?;
        let element = Index { fixed: index.fixed - start.number, ..index };
        let is_inside = resource.count.is_none_or(|count| element.fixed < count);
        let is_indexed = resource.count != Some(1) || element.added.is_some();
        is_inside.then(|| Target { resource, element: is_indexed.then_some(element) })
    }

    /// `None` unless one semantic alone holds the components that are used.
    fn semantic(&self, operand: &Operand, lanes: Lanes) -> Option<&str> {
        let signature = match operand.reg_type {
            RegisterType::Input | RegisterType::InputControlPoint => &self.inputs,
            RegisterType::Output => &self.outputs,
            _ => return None,
        };
        let OperandIndex::Imm32(register) = operand.indices.last()? else { return None };
        let used = components(operand, lanes).into_iter().flatten().fold(0, |mask, component| mask | 1 << component);
        let mut holders = signature.get(register)?.iter().filter(|element| element.mask & used != 0);
        let only = holders.next().filter(|_| holders.next().is_none())?;
        Some(&only.parameter.name)
    }
}

fn by_register(container: Container, direction: Direction) -> Signature {
    /// Four components, in each of a geometry shader's four streams.
    const MOST_IN_REGISTER: usize = 16;
    let mut signature = Signature::new();
    for element in signature::elements(container, direction) {
        let sharers = element.parameter.location.map(|register| signature.entry(register).or_default());
        if let Some(sharers) = sharers.filter(|sharers| sharers.len() < MOST_IN_REGISTER) {
            sharers.push(element);
        }
    }
    signature
}

/// For each lane that is in use, the component of the operand's register.
fn components(operand: &Operand, lanes: Lanes) -> [Option<u8>; 4] {
    [0, 1, 2, 3].map(|lane: u8| match operand.components {
        ComponentSelect::Mask(mask) => (mask >> lane & 1 == 1).then_some(lane),
        ComponentSelect::Swizzle(swizzle) => (lanes >> lane & 1 == 1).then_some(swizzle[usize::from(lane)]),
        ComponentSelect::Scalar(component) => (lane == 0).then_some(component),
        ComponentSelect::ZeroComponent | ComponentSelect::OneComponent => None,
    })
}
