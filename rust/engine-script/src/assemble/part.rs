//! Reads the inputs of a built-in part. The library's `[types]` have already checked them.

use crate::interpreter::{Instance, InstanceIndex, Interpreter, ScriptResult, SourceSite, Value};

#[derive(Clone, Copy)]
pub struct BuiltInPart<'m> {
    interpreter: &'m Interpreter<'m>,
    pub id: InstanceIndex,
}

impl PartialEq for BuiltInPart<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'m> BuiltInPart<'m> {
    pub fn new(interpreter: &'m Interpreter<'m>, id: InstanceIndex) -> Self {
        Self { interpreter, id }
    }

    fn instance(self) -> &'m Instance<'m> {
        &self.interpreter.instances[self.id]
    }

    fn value(self, input: &str) -> &'m Value {
        (self.instance().value(input)).unwrap_or_else(|| self.mismatch(input))
    }

    fn mismatch(self, input: &str) -> ! {
        unreachable!("the library gives `{}` no such `{input}`", self.node())
    }

    /// The name of the node that made it.
    pub fn node(self) -> &'m str {
        &self.instance().definition.name
    }

    /// The call that made it.
    pub fn site(self) -> SourceSite {
        self.instance().call.expect("a part is made by a call")
    }

    /// The path of the file that holds that call.
    pub fn file(self) -> &'m str {
        &self.interpreter.program.files[self.site().at.file].path
    }

    /// The argument that set an input, or else the call.
    pub fn site_of(self, input: &str) -> SourceSite {
        self.instance().source(input).unwrap_or(self.site())
    }

    pub fn number(self, input: &str) -> f64 {
        (self.value(input).number()).unwrap_or_else(|| self.mismatch(input))
    }

    pub fn optional_number(self, input: &str) -> Option<f64> {
        self.value(input).number()
    }

    pub fn flag(self, input: &str) -> bool {
        matches!(self.value(input), Value::Bool(true))
    }

    pub fn text(self, input: &str) -> &'m str {
        match self.value(input) {
            Value::Text(text) => text,
            _ => self.mismatch(input),
        }
    }

    pub fn part(self, input: &str) -> Self {
        match self.value(input) {
            Value::Instance(id) => Self::new(self.interpreter, *id),
            _ => self.mismatch(input),
        }
    }

    /// The calls of one method on it, in order.
    pub fn calls(self, method: &str) -> impl DoubleEndedIterator<Item = Self> {
        (self.instance().methods.iter())
            .map(move |&id| Self::new(self.interpreter, id))
            .filter(move |call| call.node() == method)
    }

    /// The argument of the last call of a method that the part cannot do without.
    pub fn attached(self, method: &str, input: &str) -> ScriptResult<Self> {
        let call = self.calls(method).next_back();
        call.map(|call| call.part(input))
            .ok_or_else(|| self.lacks(method, input))
    }

    pub fn lacks(self, method: &str, what: &str) -> crate::interpreter::ScriptError {
        let node = self.node();
        (self.site()).error(format!(
            "this `{node}` has no `{what}`; call `{method}` on it"
        ))
    }
}

/// The index of `part` in `parts`, which gains it if it is new.
pub fn index_in<'m>(parts: &mut Vec<BuiltInPart<'m>>, part: BuiltInPart<'m>) -> usize {
    parts
        .iter()
        .position(|&known| known == part)
        .unwrap_or_else(|| {
            parts.push(part);
            parts.len() - 1
        })
}
