//! gdext keeps each closure that is connected to a signal for hot reload, and warns of it as the
//! editor quits. It does not know one that has an argument bound.

use godot::prelude::*;

/// The form of `closure` to connect. It gets one more argument, after the signal's.
pub fn for_signal(closure: &Callable) -> Callable {
    closure.bind(vslice![true])
}

/// The signal's own arguments, out of what such a closure gets.
pub fn own_arguments<'a>(arguments: &'a [&'a Variant]) -> &'a [&'a Variant] {
    &arguments[..arguments.len() - 1]
}
