//! Subroutine uniforms, and calls through them.
//!
//! A capture holds only numbers for them. Where the code states no `index` or `location`, the driver is taken to have
//! numbered them in the order of the source.

use std::{collections::BTreeSet, rc::Rc};

use crate::{
    glsl::qualifiers::Qualifiers,
    ir::{Binary, Builder, Result},
    translate::glsl::{
        calls::Argument,
        compiler::Compiler,
        functions::Function,
        invalid,
        places::{Home, Place},
        scopes::Symbol,
        syntax::Call,
        types::{Datum, Type},
    },
};

/// Stands for the index at a location that the program has not set. The first function that fits is then called.
const UNCHOSEN: u32 = u32::MAX;

struct Subroutine<'a> {
    index: u32,
    function: Rc<Function<'a>>,
}

impl<'a> Compiler<'a> {
    /// Each element is a handle whose second word is the chosen index.
    pub(super) fn subroutine_uniform(&mut self, of: Type, qualifiers: &Qualifiers) -> Result<Place> {
        let elements = self.afford(&of)? / 2;
        let first = qualifiers.location.unwrap_or(self.globals.next_subroutine_location);
        self.globals.next_subroutine_location = first.saturating_add(elements);
        let mut chosen = self.globals.chosen_subroutines.iter().copied().skip(first as usize);
        let handles = (0..elements).map(|_| [Builder::ZERO, self.builder.constant(chosen.next().unwrap_or(UNCHOSEN))]);
        Ok(Place::new(of, Home::Words(handles.flatten().collect())))
    }

    /// `None` if the name is no subroutine uniform's.
    pub fn call_subroutine(&mut self, call: &Call<'a>, arguments: &[Argument]) -> Result<Option<Datum>> {
        let Some(Symbol::Variable(uniform)) = self.scopes.find(call.name) else { return Ok(None) };
        if !uniform.of.has_opaque() || self.functions.subroutines.is_empty() {
            return Ok(None);
        }
        let uniform = uniform.clone();
        let element = call.brackets.iter().flatten().try_fold(uniform, |place, index| self.index(place, index))?;
        let candidates = self.subroutines_of(&element.of.to_string())?;
        let [first, others @ ..] = &candidates[..] else { return Ok(None) };
        let index = self.read(&element)?.numbers[0].words[1];
        if let Some(index) = self.builder.known(index) {
            let wanted = if index == UNCHOSEN { first.index } else { index };
            return match candidates.iter().find(|candidate| candidate.index == wanted) {
                Some(chosen) => self.inline(&chosen.function, arguments).map(Some),
                None => invalid(format!("subroutine {index} does not fit `{}`", call.name)),
            };
        }
        let of = self.signature(&first.function)?.result.clone();
        let result = self.local("", of)?;
        for other in others {
            let is_chosen = self.builder.binary_with(Binary::Equal, index, other.index);
            self.builder.begin_if(is_chosen);
            self.inline_into(&result, other, arguments)?;
            self.builder.begin_else();
        }
        self.inline_into(&result, first, arguments)?;
        others.iter().for_each(|_| self.builder.end());
        self.read(&result).map(Some)
    }

    fn inline_into(&mut self, result: &Place, subroutine: &Subroutine<'a>, arguments: &[Argument]) -> Result<()> {
        let datum = self.inline(&subroutine.function, arguments)?;
        let datum = self.coerce(datum, &result.of)?;
        self.write(result, &datum)
    }

    /// The functions that a uniform of a subroutine type can stand for.
    fn subroutines_of(&mut self, type_name: &str) -> Result<Vec<Subroutine<'a>>> {
        let functions = self.functions.subroutines.clone();
        let qualifiers = functions.iter().map(|function| self.qualifiers(function.definition.qualifiers));
        let qualifiers: Vec<_> = qualifiers.collect::<Result<_>>()?;
        let stated: BTreeSet<_> = qualifiers.iter().filter_map(|it| it.value("index")).collect();
        let mut free = (0..UNCHOSEN).filter(|index| !stated.contains(index));
        let mut subroutines = Vec::new();
        for (function, qualifiers) in functions.into_iter().zip(qualifiers) {
            let index = qualifiers.value("index").or_else(|| free.next()).unwrap_or(UNCHOSEN);
            if qualifiers.subroutine_types.iter().flatten().any(|name| name == type_name) {
                subroutines.push(Subroutine { index, function });
            }
        }
        Ok(subroutines)
    }
}
