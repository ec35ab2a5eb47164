//! Emits signals so that a handler may free any node, the emitter's ancestors too.

use godot::prelude::*;

use crate::compat::free_guard::Hold;

/// The caller must hold no borrow of `emitter`, and must afterwards expect it to be out of the tree.
pub fn emit<T: Inherits<Object>>(emitter: &Gd<T>, signal: &str, arguments: &[Variant]) {
    let _hold = Hold::new(emitter.instance_id());
    emitter.clone().upcast().emit_signal(signal, arguments);
}

/// Emits once the present tick's or frame's work is done, unless `emitter` or an argument has been
/// freed by then.
pub fn emit_later<T: GodotClass>(emitter: &Gd<T>, signal: &'static str, arguments: &[Variant]) {
    let id = emitter.instance_id();
    // It may be asked for on a loading thread, and is always called on the main one.
    let later = Callable::from_sync_fn(signal, move |arguments| {
        let is_freed = |argument: &&Variant| {
            argument.get_type() == VariantType::OBJECT
                && !argument.is_nil()
                && argument.try_to::<Gd<Object>>().is_err()
        };
        if let Ok(emitter) = Gd::<Object>::try_from_instance_id(id)
            && !arguments.iter().any(is_freed)
        {
            let arguments: Vec<_> = arguments.iter().copied().cloned().collect();
            emit(&emitter, signal, &arguments);
        }
    });
    later.call_deferred(arguments);
}
