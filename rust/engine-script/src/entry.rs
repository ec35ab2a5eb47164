//! Finds the engine that a file means, whichever of the three entry styles it is written in.

use crate::interpreter::{InstanceIndex, Interpreter, ScriptResult, SourceSite, Value};
use crate::program::{LIBRARY, Program, ROOT};
use crate::syntax::{Call, Definition, NodeMember, OpKind};

/// Runs the script. None means that it holds no engine.
pub fn find_engine(
    interpreter: &mut Interpreter,
    node: Option<&str>,
) -> ScriptResult<Option<InstanceIndex>> {
    run_files(interpreter)?;
    let program = interpreter.program;
    if let Some(name) = node {
        return call_named(interpreter, name).map(Some);
    }
    let own_main = program.files[ROOT].script.definition("main");
    if let Some(engine) = chosen_by(interpreter, own_main)? {
        return Ok(Some(engine));
    }
    if let Some(engine) = last_engine_node(interpreter)? {
        return Ok(Some(engine));
    }
    if let Some(engine) = chosen_by(interpreter, program.find_bare(ROOT, "main"))? {
        return Ok(Some(engine));
    }
    own_main.map_or(Ok(None), |main| {
        SourceSite::top_level(main.at)
            .fail("`main` sets no engine; call `run` or `set_engine` in it")
    })
}

/// The script's `vehicle` or `transmission`, or else the library's default.
pub fn chosen_or_default(interpreter: &mut Interpreter, kind: &str) -> ScriptResult<InstanceIndex> {
    if let Some(&chosen) = interpreter.chosen.get(kind) {
        return Ok(chosen);
    }
    let default = interpreter
        .program
        .find_bare(LIBRARY, &format!("default_{kind}"));
    match interpreter.call_bare(default.expect("the library has this default"))? {
        Value::Instance(part) => Ok(part),
        _ => unreachable!("the library's defaults are parts"),
    }
}

fn run_files(interpreter: &mut Interpreter) -> ScriptResult<()> {
    let program = interpreter.program;
    for file in (ROOT..program.files.len()).rev() {
        let statements = &program.files[file].script.top_level.members;
        for (index, statement) in statements.iter().enumerate() {
            // An imported file may fill a curve for its nodes, but its `main()` is not ours.
            if file == ROOT || last_call(statement).is_some_and(|call| call.is_method) {
                interpreter.run_statement(file, index)?;
            }
        }
    }
    Ok(())
}

fn last_call(member: &NodeMember) -> Option<&Call> {
    match &member.code.last()?.kind {
        OpKind::Call(call) => Some(call),
        _ => None,
    }
}

/// The engine chosen so far, or else by a `main` that has not been called yet.
fn chosen_by<'p>(
    interpreter: &mut Interpreter<'p>,
    main: Option<&'p Definition>,
) -> ScriptResult<Option<InstanceIndex>> {
    let was_called = |main| {
        (interpreter.instances.iter()).any(|instance| std::ptr::eq(instance.definition, main))
    };
    if let Some(main) = main
        && !interpreter.chosen.contains_key("engine")
        && !was_called(main)
    {
        interpreter.call_bare(main)?;
    }
    Ok(interpreter.chosen.get("engine").copied())
}

fn call_for_engine<'p>(
    interpreter: &mut Interpreter<'p>,
    definition: &'p Definition,
) -> ScriptResult<Option<InstanceIndex>> {
    let value = interpreter.call_bare(definition)?;
    Ok(match (interpreter.part_kind(&value), value) {
        (Some("engine"), Value::Instance(engine)) => Some(engine),
        _ => None,
    })
}

fn call_named(interpreter: &mut Interpreter, name: &str) -> ScriptResult<InstanceIndex> {
    let program = interpreter.program;
    // The gearbox still comes from `main`.
    chosen_by(interpreter, program.files[ROOT].script.definition("main"))?;
    let Some(definition) = program.find_bare(ROOT, name) else {
        return start_of(program).fail(format!("there is no node named `{name}`"));
    };
    call_for_engine(interpreter, definition)?.ok_or_else(|| {
        SourceSite::top_level(definition.at).error(format!("`{name}` does not stand for an engine"))
    })
}

pub fn start_of(program: &Program) -> SourceSite {
    SourceSite::top_level(program.files[ROOT].script.top_level.at)
}

/// The last definition that needs no arguments and stands for an engine.
fn last_engine_node(interpreter: &mut Interpreter) -> ScriptResult<Option<InstanceIndex>> {
    let candidates = engine_nodes(interpreter.program)?;
    let Some(&definition) = candidates.first() else {
        return Ok(None);
    };
    let engine = call_for_engine(interpreter, definition)?;
    if let Some(other) = candidates.get(1) {
        let (used, other) = (&definition.name, &other.name);
        let message = format!(
            "this file has several engines, `{other}` among them; using the last, `{used}`"
        );
        interpreter.warn(SourceSite::top_level(definition.at), message);
    }
    Ok(engine)
}

/// The definitions that give an engine or fail in the attempt, last first. They are tried on an
/// interpreter of their own, so that those not chosen leave no trace.
fn engine_nodes(program: &Program) -> ScriptResult<Vec<&Definition>> {
    let mut trial = Interpreter::new(program);
    run_files(&mut trial)?;
    let (mut engines, mut failure) = (Vec::new(), None);
    for definition in program.files[ROOT].script.definitions.iter().rev() {
        let needs_arguments = (definition.inputs().iter()).any(|input| input.code.is_empty());
        if needs_arguments || definition.alias.is_none() {
            continue;
        }
        match call_for_engine(&mut trial, definition) {
            Ok(None) => {}
            Ok(Some(_)) => engines.push(definition),
            Err(_) if calls_engine(definition) => engines.push(definition),
            Err(_) => failure = failure.or(Some(definition)),
        }
        if engines.len() == 2 || trial.is_exhausted() {
            break;
        }
    }
    // A broken node that nothing uses is no error, unless it may be the only engine.
    engines.extend(failure.filter(|_| engines.is_empty()));
    Ok(engines)
}

fn calls_engine(definition: &Definition) -> bool {
    let mut ops = definition.members.iter().flat_map(|member| &member.code);
    ops.any(|op| matches!(&op.kind, OpKind::Call(call) if call.node.name == "engine"))
}
