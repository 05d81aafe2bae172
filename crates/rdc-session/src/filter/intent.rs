//! Tells a filter from plain words, which share one search box.

use super::{
    fields::Operand,
    limits,
    syntax::{COMPARISONS, Tree, parse},
    tokens::{Form, Token, tokens},
};

/// Whether a search is meant as a filter, with or without mistakes. Otherwise it is plain words.
pub fn is_filter(text: &str) -> bool {
    if text.len() > limits::LENGTH || tokens(text).windows(3).any(|run| begins_test(&run[0], &run[1], &run[2])) {
        return true;
    }
    match parse(text) {
        // One word is a search, so that `blend` finds `glBlendFunc`.
        Ok(Tree::Flag(name)) => matches!(Operand::named(&name.text), Some(Operand::Row(_) | Operand::Constant(_))),
        Ok(tree) => joins_flags(&tree),
        Err(_) => false,
    }
}

/// Markers hold such text as `List<int>`, `Frame > Quads` and `size=2`, so an operator alone does not decide.
fn begins_test(name: &Token, operator: &Token, value: &Token) -> bool {
    let is_number = value.text.starts_with(char::is_numeric);
    if is_field(name) {
        return operator.is(COMPARISONS)
            || operator.is(&["contains"])
            || operator.is(&["not"]) && value.is(&["in", "contains"])
            || operator.is(&["in"]) && (is_number || value.is(&["("]));
    }
    let is_spaced = name.span.end < operator.span.start;
    let compares = operator.is(&["==", "!=", "<=", ">=", "!~"])
        || operator.is(COMPARISONS) && (is_spaced && is_number || is_misspelt_field(name));
    name.form == Form::Word && compares || name.is(&["has"]) && (is_field(operator) || is_misspelt_field(operator))
}

/// Such as `blend and not depth_test`, and unlike `copy and paste`.
fn joins_flags(tree: &Tree) -> bool {
    match tree {
        Tree::Any(trees) | Tree::All(trees) => trees.iter().any(joins_flags),
        Tree::Not(tree) => joins_flags(tree),
        Tree::Words(_) => true,
        Tree::Flag(name) => is_field(name) || is_misspelt_field(name),
        Tree::Has(_) | Tree::Test { .. } => false,
    }
}

fn is_field(token: &Token) -> bool {
    token.form == Form::Word && Operand::named(&token.text).is_some()
}

fn is_misspelt_field(token: &Token) -> bool {
    let typed = &token.text;
    Operand::names().any(|name| name.len().abs_diff(typed.len()) <= 1 && strsim::osa_distance(name, typed) == 1)
}
