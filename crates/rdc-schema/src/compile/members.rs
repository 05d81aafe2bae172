//! A record as a Rust struct: its members, and what things are called there.

use std::{collections::HashSet, sync::LazyLock};

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::{Field, Record, Step, Type};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self static struct \
    super trait true try type typeof unsafe unsized use virtual where while yield";

/// All the fields of one name, from whichever branch.
pub struct Member<'a> {
    pub ident: String,
    /// The first of them.
    pub field: &'a Field,
    /// It stands inside `repeat`, so it is a `Vec` of its field's type.
    pub repeated: bool,
}

pub fn members(record: &Record) -> Vec<Member<'_>> {
    let mut members: Vec<Member> = Vec::new();
    for (field, repeated) in fields(&record.body, false) {
        let ident = member_ident(&field.member);
        match members.iter_mut().find(|member| member.ident == ident) {
            Some(member) => member.repeated |= repeated,
            None => members.push(Member { ident, field, repeated }),
        }
    }
    members
}

/// Fields that share a member must share its Rust type.
pub(super) fn check(record: &Record) -> Result<(), String> {
    let members = members(record);
    for (field, _) in fields(&record.body, false) {
        let ident = member_ident(&field.member);
        if members.iter().any(|member| member.ident == ident && stored(&member.field.ty) != stored(&field.ty)) {
            return Err(format!("`{}` has two types in `{}`: rename one with `as`", field.member, record.ident));
        }
    }
    Ok(())
}

fn stored(ty: &Type) -> Type {
    match ty {
        Type::Handle(_) => Type::Handle(0),
        Type::Raw(_) => Type::Bytes,
        Type::Computed(inner, _) => stored(inner),
        Type::Nullable(inner) => Type::Nullable(Box::new(stored(inner))),
        Type::Array { element, fixed } => Type::Array { element: Box::new(stored(element)), fixed: *fixed },
        other => other.clone(),
    }
}

fn fields<'a>(steps: &'a [Step], repeated: bool) -> Vec<(&'a Field, bool)> {
    let of_step = |step: &'a Step| match step {
        Step::Field(field) => vec![(field, repeated)],
        Step::If { then, otherwise, .. } => [fields(then, repeated), fields(otherwise, repeated)].concat(),
        Step::Repeat { body, .. } => fields(body, true),
        Step::Group { body, .. } => fields(body, repeated),
        Step::Unknown(_) => Vec::new(),
    };
    steps.iter().flat_map(of_step).collect()
}

pub(super) fn member_ident(name: &str) -> String {
    legal(name.to_snake_case())
}

pub fn type_ident(name: &str) -> String {
    name[..1].to_ascii_uppercase() + &name[1..]
}

pub fn constant_ident(name: &str) -> String {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    legal(if is_word { name.into() } else { name.to_upper_camel_case() })
}

fn legal(ident: String) -> String {
    static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split_whitespace().collect());
    if RESERVED.contains(ident.as_str()) {
        ident + "_"
    } else if ident.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        ident
    } else {
        format!("_{ident}")
    }
}
