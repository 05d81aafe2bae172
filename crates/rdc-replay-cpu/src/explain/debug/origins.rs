//! Where each word of an invocation came from.

use std::{collections::BTreeMap, rc::Rc};

use rdc_shader::ir::{Array, Expression, Shader, Statement, Value, Variable};

use crate::limits;

/// What a word was computed from.
#[derive(Clone, Default)]
pub struct Origin {
    /// The nearest entries, in order.
    pub entries: Rc<[u32]>,
    pub unwritten: Option<Unwritten>,
}

/// A read of something that nothing had written.
#[derive(Clone, Copy)]
pub struct Unwritten {
    pub place: Place,
    pub step: u32,
}

/// A word that can be set again and again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Variable(Variable),
    Element(Array, u32),
    Output(u32),
}

impl Origin {
    pub fn entry(index: u32) -> Self {
        Self { entries: [index].into(), unwritten: None }
    }

    pub fn with(self, other: &Self) -> Self {
        let unwritten = self.unwritten.or(other.unwritten);
        if other.entries.iter().all(|entry| self.entries.contains(entry)) {
            return Self { unwritten, ..self };
        }
        if self.entries.is_empty() {
            return Self { entries: other.entries.clone(), unwritten };
        }
        let mut entries = [&*self.entries, &*other.entries].concat();
        entries.sort_unstable();
        entries.dedup();
        Self { entries: entries[entries.len().saturating_sub(limits::ORIGINS)..].into(), unwritten }
    }
}

impl Place {
    /// Empty for what a front end made for itself, which counts on starting as zero.
    pub fn name(self, shader: &Shader) -> &str {
        match self {
            Self::Variable(variable) => &shader.variables[variable.0 as usize],
            Self::Element(array, _) => &shader.arrays[array.0 as usize].name,
            Self::Output(_) => "",
        }
    }
}

/// A name can come before the statements that set its variables, or after them.
pub struct Origins<'a> {
    shader: &'a Shader,
    values: Vec<Origin>,
    places: BTreeMap<Place, Origin>,
    /// What has been set in this step, by the value that it was given.
    just_set: BTreeMap<Value, Vec<Place>>,
    /// The words of this step's latest name, and its entry.
    just_named: Option<(&'a [Value], u32)>,
}

impl<'a> Origins<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let values = vec![Origin::default(); shader.constants.len()];
        Self { shader, values, places: BTreeMap::new(), just_set: BTreeMap::new(), just_named: None }
    }

    pub fn begin_step(&mut self) {
        self.just_set.clear();
        self.just_named = None;
    }

    pub fn of(&self, value: Value) -> &Origin {
        &self.values[value.0 as usize]
    }

    pub fn of_all(&self, values: impl IntoIterator<Item = Value>) -> Origin {
        values.into_iter().fold(Origin::default(), |all, value| all.with(self.of(value)))
    }

    /// That of a value which is being written. Even a constant has one, if it has just been named.
    pub fn of_written(&self, value: Value) -> Origin {
        match self.entry_naming(value) {
            Some(entry) => Origin { unwritten: self.of(value).unwritten, ..Origin::entry(entry) },
            None => self.of(value).clone(),
        }
    }

    /// The entry of the latest name, if that has the value.
    pub fn entry_naming(&self, value: Value) -> Option<u32> {
        self.just_named.filter(|(words, _)| words.contains(&value)).map(|(_, entry)| entry)
    }

    pub fn define(&mut self, value: Value, origin: Origin) {
        self.values[value.0 as usize] = origin;
    }

    pub fn read(&self, place: Place, step: u32) -> Origin {
        self.places.get(&place).cloned().unwrap_or_else(|| {
            let unwritten = (!place.name(self.shader).is_empty()).then_some(Unwritten { place, step });
            Origin { unwritten, ..Origin::default() }
        })
    }

    pub fn write(&mut self, place: Place, value: Value) {
        self.places.insert(place, self.of_written(value));
        self.just_set.entry(value).or_default().push(place);
    }

    /// From now on these words, and the places that they have just gone to, come from an entry.
    pub fn name(&mut self, words: &'a [Value], entry: u32) {
        let entries: Rc<[u32]> = [entry].into();
        for &word in words {
            if self.shader.constants[word.0 as usize].is_none() {
                self.values[word.0 as usize].entries = entries.clone();
            }
            for place in self.just_set.remove(&word).unwrap_or_default() {
                self.places.entry(place).or_default().entries = entries.clone();
            }
        }
        self.just_named = Some((words, entry));
    }
}

/// By value: whether an effect or a condition depends on it, or a name if those count.
pub fn used_values(shader: &Shader, sites: &[&Statement], names_count: bool) -> Vec<bool> {
    let mut is_used = vec![false; shader.constants.len()];
    // A value is defined before its uses, so one pass backwards finds all.
    for statement in sites.iter().rev() {
        match statement {
            Statement::Let { first, expression } => {
                let has_effect = matches!(expression, Expression::Atomic { .. } | Expression::TexelAtomic(..));
                let results = &is_used[first.0 as usize..][..expression.results() as usize];
                if has_effect || results.is_empty() || results.contains(&true) {
                    expression.clone().visit_operands(&mut |operand| is_used[operand.0 as usize] = true);
                }
            }
            Statement::If { condition, .. } => is_used[condition.0 as usize] = true,
            Statement::Name(named) if names_count => {
                named.words.iter().for_each(|word| is_used[word.0 as usize] = true)
            }
            _ => {}
        }
    }
    is_used
}
