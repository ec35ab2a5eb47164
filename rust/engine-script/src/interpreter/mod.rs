//! Runs a program. Each member of an instance is worked out once, when first wanted.
//!
//! The interpreter keeps its own stack, so no script can overflow the thread's. It knows nothing of
//! engines: a built-in part is an instance with checked inputs and a list of the methods that were
//! called on it, and `assemble` reads those once the script has ended.

mod call;
mod error;
mod types;
mod value;

use std::collections::HashMap;

pub use call::Native;
pub use error::{ScriptError, ScriptResult, SourceSite};
pub use value::{InstanceIndex, Value};

use crate::limits;
use crate::program::{LIBRARY, Program};
use crate::syntax::{Definition, Op, OpKind, Operator};

pub struct Instance<'p> {
    pub definition: &'p Definition,
    /// Where it was called. None for a file's top level.
    pub call: Option<SourceSite>,
    depth: usize,
    /// One per member of the definition.
    slots: Vec<MemberSlot<'p>>,
    /// The built-in methods that were called on it, in order.
    pub methods: Vec<InstanceIndex>,
}

impl Instance<'_> {
    /// A port's value, if it has been worked out.
    pub fn value(&self, port: &str) -> Option<&Value> {
        match &self.slots[self.definition.port(port)?].state {
            SlotState::Done(value) => Some(value),
            _ => None,
        }
    }

    /// Where a port got its value: the argument, or else the definition.
    pub fn source(&self, port: &str) -> Option<SourceSite> {
        Some(self.slots[self.definition.port(port)?].source)
    }
}

struct MemberSlot<'p> {
    code: &'p [Op],
    source: SourceSite,
    state: SlotState,
}

enum SlotState {
    Waiting,
    Running,
    Done(Value),
}

#[derive(Clone, Copy)]
struct SlotId {
    instance: InstanceIndex,
    member: usize,
}

/// Work under way. Each frame leaves one value on the stack when it ends.
enum EvalFrame {
    /// Runs a member's code from op `next`.
    Evaluate { slot: SlotId, next: usize },
    /// Works through a new instance's members, from `next`.
    Run {
        instance: InstanceIndex,
        next: usize,
    },
    /// The exception: drops the value that the frame above it left.
    Discard,
}

pub struct Interpreter<'p> {
    pub program: &'p Program,
    pub instances: Vec<Instance<'p>>,
    /// The latest `engine`, `vehicle` and `transmission` that the script chose.
    pub chosen: HashMap<&'p str, InstanceIndex>,
    pub warnings: Vec<ScriptError>,
    frames: Vec<EvalFrame>,
    stack: Vec<Value>,
    steps: usize,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut interpreter = Self {
            program,
            instances: Vec::new(),
            chosen: HashMap::new(),
            warnings: Vec::new(),
            frames: Vec::new(),
            stack: Vec::new(),
            steps: 0,
        };
        for file in &program.files {
            interpreter.add_instance(&file.script.top_level, None);
        }
        interpreter
    }

    /// Runs one file-level statement, unless something has already needed it.
    pub fn run_statement(&mut self, file: usize, member: usize) -> ScriptResult<Value> {
        let slot = SlotId {
            instance: file,
            member,
        };
        self.demand(slot, self.slot(slot).source)?;
        self.finish()
    }

    /// Calls a definition with no arguments, as if from the top level of its file.
    pub fn call_bare(&mut self, definition: &'p Definition) -> ScriptResult<Value> {
        self.begin_call(definition, &[], None, SourceSite::top_level(definition.at))?;
        self.finish()
    }

    /// Whether a limit on the whole load has been passed, so that nothing more can run.
    pub fn is_exhausted(&self) -> bool {
        self.steps > limits::STEPS || self.instances.len() > limits::INSTANCES
    }

    fn finish(&mut self) -> ScriptResult<Value> {
        while let Some(frame) = self.frames.pop() {
            let outcome = match frame {
                EvalFrame::Evaluate { slot, next } => self.evaluate(slot, next),
                EvalFrame::Run { instance, next } => self.run(instance, next),
                EvalFrame::Discard => {
                    self.pop();
                    Ok(())
                }
            };
            outcome.inspect_err(|_| self.unwind())?;
        }
        Ok(self.pop())
    }

    /// Leaves the interpreter fit for another call after an error.
    fn unwind(&mut self) {
        self.stack.clear();
        while let Some(frame) = self.frames.pop() {
            if let EvalFrame::Evaluate { slot, .. } = frame {
                self.slot_mut(slot).state = SlotState::Waiting;
            }
        }
    }

    fn slot(&self, id: SlotId) -> &MemberSlot<'p> {
        &self.instances[id.instance].slots[id.member]
    }

    fn slot_mut(&mut self, id: SlotId) -> &mut MemberSlot<'p> {
        &mut self.instances[id.instance].slots[id.member]
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().expect("every operand leaves a value")
    }

    fn spend(&mut self, steps: usize, site: SourceSite) -> ScriptResult<()> {
        self.steps += steps;
        if self.steps > limits::STEPS {
            let limit = limits::STEPS;
            return site.fail(format!("the script passes the limit of {limit} steps"));
        }
        Ok(())
    }

    /// Puts a slot's value on the stack, now or once the frame that this starts has ended.
    fn demand(&mut self, id: SlotId, site: SourceSite) -> ScriptResult<()> {
        let name = &self.instances[id.instance].definition.members[id.member].name;
        let slot = self.slot(id);
        match &slot.state {
            SlotState::Done(value) => self.stack.push(value.clone()),
            SlotState::Running => return site.fail(format!("`{name}` depends on itself")),
            SlotState::Waiting if slot.code.is_empty() => {
                return site.fail(format!("the output `{name}` is given no value"));
            }
            SlotState::Waiting => {
                self.slot_mut(id).state = SlotState::Running;
                self.frames.push(EvalFrame::Evaluate { slot: id, next: 0 });
            }
        }
        Ok(())
    }

    fn evaluate(&mut self, id: SlotId, next: usize) -> ScriptResult<()> {
        let MemberSlot { code, source, .. } = *self.slot(id);
        let Some(op) = code.get(next) else {
            // Should the check fail, the slot must not be left running.
            self.slot_mut(id).state = SlotState::Waiting;
            let value = self.pop();
            let value = self.store(id, value)?;
            self.stack.push(value);
            return Ok(());
        };
        let next = next + 1;
        self.frames.push(EvalFrame::Evaluate { slot: id, next });
        let site = SourceSite {
            at: op.at,
            scope: source.scope,
        };
        self.spend(1, site)?;
        let value = match &op.kind {
            OpKind::Name(name) => return self.read_name(name, site),
            OpKind::Port(name) => return self.read_port(name, site),
            OpKind::Call(call) => {
                let instance = self.call(call, site)?;
                if next == code.len() {
                    self.offer_early(id, instance);
                }
                return Ok(());
            }
            OpKind::Int(number) => Value::Int(*number),
            OpKind::Float(number) => Value::Float(*number),
            OpKind::Bool(truth) => Value::Bool(*truth),
            OpKind::Text(text) => Value::Text(text.as_str().into()),
            OpKind::Negate => {
                let value = self.pop();
                let negated = value.negated();
                negated.ok_or_else(|| site.error(format!("cannot negate {}", self.show(&value))))?
            }
            OpKind::Arithmetic(operator) => self.calculate(*operator, site)?,
        };
        if let Value::Text(text) = &value {
            if text.len() > limits::TEXT_BYTES {
                let limit = limits::TEXT_BYTES;
                return site.fail(format!("this string passes the limit of {limit} bytes"));
            }
            self.spend(text.len() / 16, site)?;
        }
        self.stack.push(value);
        Ok(())
    }

    fn store(&mut self, id: SlotId, value: Value) -> ScriptResult<Value> {
        let definition = self.instances[id.instance].definition;
        let value = self.check_type(definition, id.member, value, self.slot(id).source)?;
        self.slot_mut(id).state = SlotState::Done(value.clone());
        Ok(value)
    }

    /// An instance that stands for itself can be named while its arguments are still being worked
    /// out, so two instances may read each other's ports.
    fn offer_early(&mut self, id: SlotId, instance: InstanceIndex) {
        let definition = self.instances[instance].definition;
        let is_itself = matches!(Native::of(definition), None | Some(Native::BuiltInPart(_)));
        let member = &self.instances[id.instance].definition.members[id.member];
        if is_itself && definition.alias.is_none() && member.type_name.is_none() {
            self.slot_mut(id).state = SlotState::Done(Value::Instance(instance));
        }
    }

    fn read_name(&mut self, name: &str, site: SourceSite) -> ScriptResult<()> {
        for instance in [site.scope, site.at.file] {
            if let Some(&member) = self.instances[instance].definition.member_by_name.get(name) {
                return self.demand(SlotId { instance, member }, site);
            }
        }
        let hint = match name {
            "units" | "constants" => format!("; add the line `{name} {name}()` to this file"),
            _ => String::new(),
        };
        site.fail(format!("nothing is named `{name}` here{hint}"))
    }

    fn read_port(&mut self, name: &str, site: SourceSite) -> ScriptResult<()> {
        let value = self.pop();
        if let Value::Instance(instance) = value {
            let definition = self.instances[instance].definition;
            let mut member = definition.port(name);
            if member.is_none() && definition.at.file == LIBRARY {
                match definition.name.as_str() {
                    "unit_names" => member = definition.port("any"),
                    "impulse_response_library" => {
                        let message = format!("no response is named `{name}`; using `default_0`");
                        self.warn(site, message);
                        member = definition.port("default_0");
                    }
                    _ => {}
                }
            }
            if let Some(member) = member {
                return self.demand(SlotId { instance, member }, site);
            }
        }
        let value = self.show(&value);
        site.fail(format!("{value} has no input or output named `{name}`"))
    }

    fn calculate(&mut self, operator: Operator, site: SourceSite) -> ScriptResult<Value> {
        let (right, left) = (self.pop(), self.pop());
        if let (Value::Int(_), Operator::Divide, Value::Int(_)) = (&left, operator, &right) {
            let message = "dividing two integers gives the true quotient here, but their \
                difference in engine-sim 0.1.11; write one of them with `.0`";
            self.warn(site, message);
        }
        left.combined(operator, &right).ok_or_else(|| {
            let (left, right) = (self.show(&left), self.show(&right));
            site.error(format!("cannot do arithmetic on {left} and {right}"))
        })
    }
}
