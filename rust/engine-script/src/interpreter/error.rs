//! Errors and warnings while a script runs, and the chain of calls behind each.

use std::iter;

use super::{InstanceIndex, Interpreter, Value};
use crate::diagnostic::{Caller, Diagnostic};
use crate::limits;
use crate::program::LIBRARY;
use crate::syntax::SourcePosition;

/// A place in the text, as one instance reached it.
#[derive(Clone, Copy)]
pub struct SourceSite {
    pub at: SourcePosition,
    pub scope: InstanceIndex,
}

pub struct ScriptError {
    pub site: SourceSite,
    pub message: String,
}

pub type ScriptResult<T> = Result<T, ScriptError>;

impl SourceSite {
    pub fn top_level(at: SourcePosition) -> Self {
        Self { at, scope: at.file }
    }

    pub fn error(self, message: impl Into<String>) -> ScriptError {
        ScriptError {
            site: self,
            message: message.into(),
        }
    }

    pub fn fail<T>(self, message: impl Into<String>) -> ScriptResult<T> {
        Err(self.error(message))
    }
}

impl Interpreter<'_> {
    /// A place is warned of once, however often it runs.
    pub fn warn(&mut self, site: SourceSite, message: impl Into<String>) {
        let warning = self.in_users_text(site).error(message);
        let is_repeat = |other: &ScriptError| {
            other.site.at == warning.site.at && other.message == warning.message
        };
        if self.warnings.len() < limits::WARNINGS && !self.warnings.iter().any(is_repeat) {
            self.warnings.push(warning);
        }
    }

    /// `site`, then the call that made its scope, and so on outwards.
    fn chain(&self, site: SourceSite) -> impl Iterator<Item = SourceSite> {
        iter::successors(Some(site), |site| self.instances[site.scope].call)
    }

    /// Users cannot open the library, so a fault there belongs to their call of it.
    fn in_users_text(&self, site: SourceSite) -> SourceSite {
        let mut chain = self.chain(site);
        chain.find(|site| site.at.file != LIBRARY).unwrap_or(site)
    }

    pub fn explain(&self, error: &ScriptError) -> Diagnostic {
        let site = self.in_users_text(error.site);
        let calls = self.chain(site).zip(self.chain(site).skip(1));
        let describe = |(inside, call): (SourceSite, SourceSite)| {
            let location = self.program.locate(call.at);
            Caller {
                node: self.instances[inside.scope].definition.name.clone(),
                path: location.path,
                line: location.line,
                column: location.column,
            }
        };
        Diagnostic {
            message: error.message.clone(),
            location: Some(self.program.locate(site.at)),
            calls: calls.take(limits::SHOWN_CALLS).map(describe).collect(),
        }
    }

    /// A value as a message names it.
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Int(number) | Value::Float(number) => format!("the number {number}"),
            Value::Bool(truth) => format!("`{truth}`"),
            Value::Text(text) => format!("the string {text:?}"),
            Value::Instance(id) => {
                format!("an instance of `{}`", self.instances[*id].definition.name)
            }
            Value::Unset => "nothing".into(),
        }
    }
}
