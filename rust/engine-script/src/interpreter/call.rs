//! Calls: finding the definition, binding its inputs and running its body.

use super::{
    EvalFrame, Instance, InstanceIndex, Interpreter, MemberSlot, ScriptResult, SlotId, SlotState,
    SourceSite, Value,
};
use crate::limits;
use crate::program::LIBRARY;
use crate::syntax::{Argument, Call, Definition, MemberRole, TypeName};

/// What a definition's `=> name` does. Only the library has these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Native<'p> {
    /// Is recorded on its `this`, which it returns.
    Method,
    /// Makes each of its inputs the script's choice of that name.
    Choose,
    /// Takes any arguments, and evaluates none.
    Ignore,
    /// Gives `Value::Unset`.
    Unset,
    /// Any other name: a part of that kind.
    BuiltInPart(&'p str),
}

impl<'p> Native<'p> {
    pub fn of(definition: &'p Definition) -> Option<Self> {
        Some(match definition.native.as_deref()? {
            "method" => Self::Method,
            "choose" => Self::Choose,
            "ignore" => Self::Ignore,
            "unset" => Self::Unset,
            kind => Self::BuiltInPart(kind),
        })
    }
}

impl<'p> Interpreter<'p> {
    pub(super) fn add_instance(&mut self, definition: &'p Definition, call: Option<SourceSite>) {
        let scope = self.instances.len();
        let slots = definition.members.iter().map(|member| MemberSlot {
            code: &member.code,
            source: SourceSite {
                at: member.at,
                scope,
            },
            state: SlotState::Waiting,
        });
        self.instances.push(Instance {
            definition,
            call,
            depth: call.map_or(0, |call| self.instances[call.scope].depth + 1),
            slots: slots.collect(),
            methods: Vec::new(),
        });
    }

    pub(super) fn call(&mut self, call: &'p Call, site: SourceSite) -> ScriptResult<InstanceIndex> {
        let receiver = call.is_method.then(|| self.pop());
        let definition = self.find(&call.node, site)?;
        self.begin_call(definition, &call.arguments, receiver, site)
    }

    fn find(&mut self, node: &TypeName, site: SourceSite) -> ScriptResult<&'p Definition> {
        let name = node.name.as_str();
        let (found, work) = self.program.find(site.at.file, node);
        self.spend(work, site)?;
        let in_library = |name| self.program.find_public(&[LIBRARY], name);
        // A missing theme is imported as the library, which cannot know the theme's name.
        let is_theme = name.starts_with("use_") && name.ends_with("_theme");
        if let Some(found) = found.or_else(|| in_library("use_default_theme").filter(|_| is_theme))
        {
            return Ok(found);
        }
        let hint = if name.contains("wankel") || name == "add_rotor" {
            "; rotary engines are not supported"
        } else if in_library(name).is_some() {
            "; add `import \"engine_sim.mr\"` to this file"
        } else {
            ""
        };
        let prefix = (node.prefix.as_ref()).map_or(String::new(), |prefix| format!("{prefix}::"));
        site.fail(format!("there is no node named `{prefix}{name}`{hint}"))
    }

    pub(super) fn begin_call(
        &mut self,
        definition: &'p Definition,
        arguments: &'p [Argument],
        receiver: Option<Value>,
        site: SourceSite,
    ) -> ScriptResult<InstanceIndex> {
        let name = &definition.name;
        if definition.native.is_some() && definition.at.file != LIBRARY {
            return site.fail(format!("`{name}` uses `=>`, which only the library may"));
        }
        if self.instances[site.scope].depth >= limits::CALL_DEPTH {
            let limit = limits::CALL_DEPTH;
            return site.fail(format!(
                "calls nest deeper than the limit of {limit}; does `{name}` call itself?"
            ));
        }
        if self.instances.len() > limits::INSTANCES {
            let limit = limits::INSTANCES;
            return site.fail(format!("the script passes the limit of {limit} instances"));
        }
        self.spend(definition.members.len() + arguments.len(), site)?;
        let instance = self.instances.len();
        self.add_instance(definition, Some(site));
        if Native::of(definition) != Some(Native::Ignore) {
            self.bind(instance, arguments, receiver, site)?;
        }
        self.frames.push(EvalFrame::Run { instance, next: 0 });
        Ok(instance)
    }

    fn bind(
        &mut self,
        instance: InstanceIndex,
        arguments: &'p [Argument],
        receiver: Option<Value>,
        call: SourceSite,
    ) -> ScriptResult<()> {
        let definition = self.instances[instance].definition;
        let node = &definition.name;
        if let Some(receiver) = receiver {
            let Some(member) = definition.input("this") else {
                return call.fail(format!("`{node}` is not a method: it has no input `this`"));
            };
            let slot = SlotId { instance, member };
            self.slot_mut(slot).source = call;
            self.store(slot, receiver)?;
        }
        for (index, Argument { at, name, code }) in arguments.iter().enumerate() {
            let source = SourceSite { at: *at, ..call };
            let member = match name.as_ref().map(|name| (name, definition.input(name))) {
                Some((_, Some(member))) => member,
                Some((name, None)) if definition.at.file == LIBRARY => {
                    self.warn(
                        source,
                        format!("`{node}` has no input `{name}`; ignoring it"),
                    );
                    continue;
                }
                Some((name, None)) => {
                    return source.fail(format!("`{node}` has no input `{name}`"));
                }
                None if index < definition.input_count => index,
                None => {
                    let count = definition.input_count;
                    return source.fail(format!("too many arguments: `{node}` takes {count}"));
                }
            };
            let slot = SlotId { instance, member };
            if self.is_bound(slot) {
                let name = &definition.members[member].name;
                return source.fail(format!("the input `{name}` of `{node}` is given twice"));
            }
            let state = SlotState::Waiting;
            *self.slot_mut(slot) = MemberSlot {
                code,
                source,
                state,
            };
        }
        for (member, input) in definition.inputs().iter().enumerate() {
            if input.code.is_empty() && !self.is_bound(SlotId { instance, member }) {
                let name = &input.name;
                return call.fail(format!("`{node}` needs a value for its input `{name}`"));
            }
        }
        Ok(())
    }

    fn is_bound(&self, slot: SlotId) -> bool {
        self.slot(slot).source.scope != slot.instance
    }

    pub(super) fn run(&mut self, instance: InstanceIndex, next: usize) -> ScriptResult<()> {
        let definition = self.instances[instance].definition;
        let is_wanted = |member: usize| {
            let id = SlotId { instance, member };
            let slot = self.slot(id);
            // A script's defaults wait until they are read. A part's are read after the script.
            let is_idle_default = definition.members[member].role == MemberRole::Input
                && definition.native.is_none()
                && !self.is_bound(id);
            matches!(slot.state, SlotState::Waiting) && !slot.code.is_empty() && !is_idle_default
        };
        let wanted = (next..definition.members.len()).find(|&member| is_wanted(member));
        if let Some(member) = wanted {
            let next = member + 1;
            self.frames.push(EvalFrame::Run { instance, next });
            self.frames.push(EvalFrame::Discard);
        }
        if let Some(member) = wanted.or(definition.alias) {
            let slot = SlotId { instance, member };
            return self.demand(slot, self.slot(slot).source);
        }
        let value = self.conclude(instance);
        self.stack.push(value);
        Ok(())
    }

    /// The value of a call that has no alias, with its effect.
    fn conclude(&mut self, id: InstanceIndex) -> Value {
        let definition = self.instances[id].definition;
        match Native::of(definition) {
            Some(Native::Method) => {
                if let Some(&Value::Instance(receiver)) = self.instances[id].value("this") {
                    self.instances[receiver].methods.push(id);
                    return Value::Instance(receiver);
                }
            }
            Some(Native::Choose) => {
                for input in definition.inputs() {
                    if let Some(&Value::Instance(choice)) = self.instances[id].value(&input.name) {
                        self.chosen.insert(&input.name, choice);
                    }
                }
            }
            Some(Native::Unset) => return Value::Unset,
            Some(Native::Ignore | Native::BuiltInPart(_)) | None => {}
        }
        Value::Instance(id)
    }
}
