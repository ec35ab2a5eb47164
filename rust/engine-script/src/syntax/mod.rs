//! A script as parsed. Expressions are flat lists in postfix order, so a chain of a thousand
//! methods is no deeper than one.

mod expression;
mod lexer;
mod parser;

use std::collections::HashMap;

pub use parser::parse;

/// A byte in one of a program's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    pub file: usize,
    pub offset: usize,
}

pub struct SyntaxError {
    pub at: SourcePosition,
    pub message: String,
}

pub struct Script {
    pub imports: Vec<Import>,
    pub definitions: Vec<Definition>,
    pub definition_by_name: HashMap<String, usize>,
    /// The file-level statements, as the body of a node.
    pub top_level: Definition,
}

impl Script {
    pub fn definition(&self, name: &str) -> Option<&Definition> {
        Some(&self.definitions[*self.definition_by_name.get(name)?])
    }
}

pub struct Import {
    pub at: SourcePosition,
    pub path: String,
    pub is_public: bool,
    /// The name after `as`.
    pub prefix: Option<String>,
}

pub struct Definition {
    pub at: SourcePosition,
    pub name: String,
    pub is_public: bool,
    /// The name after `=>`.
    pub native: Option<String>,
    /// Inputs, then statements, then outputs: the order in which a call works through them.
    pub members: Vec<NodeMember>,
    pub member_by_name: HashMap<String, usize>,
    pub input_count: usize,
    pub alias: Option<usize>,
}

impl Definition {
    pub fn inputs(&self) -> &[NodeMember] {
        &self.members[..self.input_count]
    }

    pub fn input(&self, name: &str) -> Option<usize> {
        let index = *self.member_by_name.get(name)?;
        (index < self.input_count).then_some(index)
    }

    /// An input or an output.
    pub fn port(&self, name: &str) -> Option<usize> {
        let index = *self.member_by_name.get(name)?;
        (self.members[index].role != MemberRole::Statement).then_some(index)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemberRole {
    Input,
    Statement,
    Output,
}

/// A port or a statement.
pub struct NodeMember {
    pub at: SourcePosition,
    pub role: MemberRole,
    /// Empty for an anonymous statement.
    pub name: String,
    pub is_alias: bool,
    pub type_name: Option<TypeName>,
    /// Empty for a port with no value.
    pub code: Vec<Op>,
}

pub struct Op {
    pub at: SourcePosition,
    pub kind: OpKind,
}

pub enum OpKind {
    Int(f64),
    Float(f64),
    Bool(bool),
    Text(String),
    Name(String),
    Port(String),
    Call(Call),
    Negate,
    Arithmetic(Operator),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

pub struct TypeName {
    /// The name before `::`.
    pub prefix: Option<String>,
    pub name: String,
}

pub struct Call {
    pub node: TypeName,
    /// Takes the value before it as `this`.
    pub is_method: bool,
    pub arguments: Vec<Argument>,
}

pub struct Argument {
    pub at: SourcePosition,
    pub name: Option<String>,
    pub code: Vec<Op>,
}
