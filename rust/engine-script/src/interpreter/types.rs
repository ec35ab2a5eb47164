//! Checks on ports that state a `[type]`.

use super::value::ScalarType;
use super::{Interpreter, Native, ScriptResult, SourceSite, Value};
use crate::program::LIBRARY;
use crate::syntax::Definition;

impl<'p> Interpreter<'p> {
    /// The kind of built-in part that a value is, such as `valvetrain`.
    pub fn part_kind(&self, value: &Value) -> Option<&'p str> {
        match value {
            Value::Instance(id) => match Native::of(self.instances[*id].definition)? {
                Native::BuiltInPart(kind) => Some(kind),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value as the port takes it. A type that a script defines is not checked: reading a
    /// port that the value lacks is an error of its own.
    pub(super) fn check_type(
        &mut self,
        definition: &Definition,
        member: usize,
        value: Value,
        site: SourceSite,
    ) -> ScriptResult<Value> {
        let member = &definition.members[member];
        let (Some(type_name), false) = (&member.type_name, matches!(value, Value::Unset)) else {
            return Ok(value);
        };
        let expected = if let Some(scalar) = ScalarType::named(&type_name.name) {
            let is_part = matches!(
                Native::of(definition),
                Some(Native::BuiltInPart(_) | Native::Method)
            );
            match value.converted(scalar) {
                Some(Value::Float(number)) if is_part && !number.is_finite() => {
                    "a finite number".into()
                }
                Some(converted) => return Ok(converted),
                None => scalar.description().to_string(),
            }
        } else {
            let kind = type_name.name.as_str();
            let (found, work) = self.program.find(definition.at.file, type_name);
            self.spend(work, site)?;
            let is_checked = definition.at.file == LIBRARY
                || found.is_some_and(|node| Native::of(node) == Some(Native::BuiltInPart(kind)));
            if !is_checked || self.part_kind(&value) == Some(kind) {
                return Ok(value);
            }
            format!("an instance of `{kind}`")
        };
        let (node, port, value) = (&definition.name, &member.name, self.show(&value));
        site.fail(format!(
            "`{port}` of `{node}` must be {expected}, but it is {value}"
        ))
    }
}
