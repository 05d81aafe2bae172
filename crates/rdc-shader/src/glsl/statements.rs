//! Sorts a shader's global statements into declarations and functions.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    cursor::Cursor,
    lexer::{Token, is_name},
    preprocessor::Preprocessed,
};

pub struct Statements<'t, 'a> {
    /// Each statement that is no function, without its semicolon.
    pub declarations: Vec<&'t [Token<'a>]>,
    /// Every name in `main`, and in the functions that it can reach.
    pub used_names: BTreeSet<&'t str>,
}

/// The code under each function's name. Overloads share a name.
type Bodies<'t, 'a> = BTreeMap<&'t str, Vec<&'t [Token<'a>]>>;

impl<'t, 'a> Statements<'t, 'a> {
    /// `linked` has the tokens of the stage's other shaders, of which only the functions count.
    pub fn split(tokens: &'t [Token<'a>], linked: &'t [Preprocessed<'a>]) -> Self {
        let mut bodies = Bodies::new();
        let declarations = take_bodies(tokens, &mut bodies);
        for source in linked {
            take_bodies(&source.tokens, &mut bodies);
        }
        Self { declarations, used_names: names_reached_from_main(bodies) }
    }
}

/// Adds the functions to `bodies`, and returns the other statements.
fn take_bodies<'t, 'a>(tokens: &'t [Token<'a>], bodies: &mut Bodies<'t, 'a>) -> Vec<&'t [Token<'a>]> {
    let mut declarations = Vec::new();
    let mut cursor = Cursor::new(tokens);
    while !cursor.is_empty() {
        let statement = cursor.rest();
        let head = cursor.take_before(&[";", "{", "="]);
        let ends_in_parameters = head.last().is_some_and(|last| last == ")");
        if ends_in_parameters && cursor.eat("{") {
            // The program can choose any subroutine, so `main` can reach them all.
            let is_subroutine = head.iter().any(|token| token == "subroutine");
            let name = if is_subroutine { "main" } else { function_name(head).unwrap_or_default() };
            bodies.entry(name).or_default().push(cursor.take_until("}"));
            continue;
        }
        let has_initialiser = cursor.peek() == "=";
        let tail = cursor.take_until(";");
        declarations.push(&statement[..head.len() + tail.len()]);
        // A global's initialiser always runs, as if it were part of `main`.
        if has_initialiser {
            bodies.entry("main").or_default().push(tail);
        }
    }
    declarations
}

fn function_name<'t>(head: &'t [Token]) -> Option<&'t str> {
    let open = head.iter().rposition(|token| token == "(")?;
    head[..open].last().map(|name| &**name)
}

fn names_reached_from_main<'t>(mut bodies: Bodies<'t, '_>) -> BTreeSet<&'t str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec!["main"];
    while let Some(name) = pending.pop() {
        let overloads = bodies.remove(name).unwrap_or_default();
        for token in overloads.into_iter().flatten() {
            if is_name(token) && reached.insert(&**token) {
                pending.push(token);
            }
        }
    }
    reached
}
