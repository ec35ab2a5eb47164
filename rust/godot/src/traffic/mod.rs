//! Drivers, traffic, and putting a car back on the road.

mod bodies;
mod car;
mod driver;
mod junctions;
mod map;
mod node;
mod pool;
mod returning;
mod roads;
mod sight;

use backroads_traffic::Key;
use godot::prelude::*;

fn key_of<T: GodotClass>(node: &Gd<T>) -> Key {
    node.instance_id_unchecked().to_i64()
}

/// Emits later in this tick, when a handler may free anything. It is dropped if `node` or an
/// argument has been freed by then.
fn emit_later(node: &Gd<Node>, signal: &'static str, arguments: &[Variant]) {
    let (mut emitter, arguments) = (node.clone(), arguments.to_vec());
    let is_freed =
        |argument: &Variant| !argument.is_nil() && argument.try_to::<Gd<Object>>().is_err();
    let emit = move |_: &[&Variant]| {
        let mut objects = arguments
            .iter()
            .filter(|it| it.get_type() == VariantType::OBJECT);
        if !objects.any(is_freed) {
            emitter.emit_signal(signal, &arguments);
        }
    };
    node.linked_callable(signal, emit).call_deferred(&[]);
}

/// The node that a key names, unless it has been freed.
fn node_of<T: GodotClass>(key: Key) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(key)?).ok()
}
