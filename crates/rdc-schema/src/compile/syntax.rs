//! A schema as it is written, with its names not yet looked up.

use super::Place;
use crate::{Operator, RecordKind};

#[derive(Default)]
pub struct Source {
    pub chunks: Vec<Chunk>,
    pub declarations: Vec<Declaration>,
}

pub struct Chunk {
    pub place: Place,
    pub id: u16,
    pub name: String,
    pub payload: Payload,
}

pub enum Payload {
    Layout(String),
    Unwritten,
    Opaque,
}

pub struct Declaration {
    pub place: Place,
    pub ident: String,
    pub shown: String,
    pub body: Body,
}

pub enum Body {
    Record { kind: RecordKind, structure_types: Vec<Expr>, statements: Vec<Statement> },
    Enum { is_flags: bool, number: String, constants: Vec<(String, u64)> },
    Handle,
    Alias(Type),
    Fields(Vec<Statement>),
}

pub struct Statement {
    pub place: Place,
    pub action: Action,
}

pub enum Action {
    Field(Field),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Switch { subject: Expr, cases: Vec<(Vec<Expr>, Vec<Statement>)>, otherwise: Vec<Statement> },
    Repeat(Expr, Vec<Statement>),
    Group { name: String, type_name: String, body: Vec<Statement> },
    Use(String),
    Unknown(String),
}

pub struct Field {
    pub name: String,
    pub member: String,
    pub ty: Type,
    pub hidden: bool,
    pub key: bool,
    pub creates: Option<String>,
}

pub enum Type {
    Named(String),
    Raw(Expr),
    Array(Box<Type>, Option<u32>),
    Nullable(Box<Type>),
    Computed(Box<Type>, Expr),
}

#[derive(Clone)]
pub enum Expr {
    Number(i64),
    Path(Vec<String>),
    Binary(Operator, Box<[Expr; 2]>),
    Choose(Box<[Expr; 3]>),
    In(Box<Expr>, Vec<Expr>),
    MipCount(Box<Expr>),
}
