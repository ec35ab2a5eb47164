//! What expressions evaluate to.

use std::rc::Rc;

use crate::syntax::Operator;

/// An index into the interpreter's instances. File `n`'s top level is instance `n`.
pub type InstanceIndex = usize;

#[derive(Clone, Debug)]
pub enum Value {
    /// Always whole. It is kept as a float so that no sum can overflow.
    Int(f64),
    Float(f64),
    Bool(bool),
    Text(Rc<str>),
    Instance(InstanceIndex),
    /// An optional input of the library that was left out.
    Unset,
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) | Self::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn negated(&self) -> Option<Self> {
        match *self {
            Self::Int(number) => Some(Self::Int(-number)),
            _ => Some(Self::Float(-self.number()?)),
        }
    }

    pub fn combined(&self, operator: Operator, other: &Self) -> Option<Self> {
        if let (Self::Text(left), Operator::Add, Self::Text(right)) = (self, operator, other) {
            return Some(Self::Text(format!("{left}{right}").into()));
        }
        let (left, right) = (self.number()?, other.number()?);
        let result = match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide => return Some(Self::Float(left / right)),
        };
        Some(match (self, other) {
            (Self::Int(_), Self::Int(_)) => Self::Int(result),
            _ => Self::Float(result),
        })
    }

    pub fn converted(&self, to: ScalarType) -> Option<Self> {
        match (to, self) {
            (ScalarType::Bool, Self::Bool(_)) | (ScalarType::Text, Self::Text(_)) => {
                Some(self.clone())
            }
            (ScalarType::Float, _) => self.number().map(Self::Float),
            (ScalarType::Int, _) => self.number().map(|number| Self::Int(number.trunc())),
            (ScalarType::Bool, _) => self.number().map(|number| Self::Bool(number != 0.0)),
            (ScalarType::Text, _) => (self.number()).map(|n| Self::Text(n.to_string().into())),
        }
    }
}

/// The types that are not nodes.
#[derive(Clone, Copy)]
pub enum ScalarType {
    Float,
    Int,
    Bool,
    Text,
}

impl ScalarType {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "float" => Some(Self::Float),
            "int" => Some(Self::Int),
            "bool" => Some(Self::Bool),
            "string" => Some(Self::Text),
            _ => None,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Float | Self::Int => "a number",
            Self::Bool => "`true` or `false`",
            Self::Text => "a string",
        }
    }
}
