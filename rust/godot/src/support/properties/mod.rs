//! Properties. One rule holds for all: a bad value is refused with one error, and the old one
//! stays. Only faults between properties wait for use, since a scene sets them in any order.

mod class;
mod limits;
mod storage;

use std::error::Error;

pub(crate) use self::class::{block_option, class, getter, node_class, setter, storage};
pub use self::limits::{Value, clamped};
pub use self::storage::{Choice, Stored};
use super::diagnostics::Class;

/// Why a value was refused. It names the property. `?` and `into` make one of a text or an error.
pub type Refusal = Box<dyn Error>;

/// Whether a property changed, or why its value was refused.
pub type SetResult = Result<bool, Refusal>;

/// What a row's own `set` may return. With no `bool`, it counts as a change.
pub trait SetOutcome {
    fn into_result(self) -> SetResult;
}

impl SetOutcome for () {
    fn into_result(self) -> SetResult {
        Ok(true)
    }
}

impl<E: Into<Refusal>> SetOutcome for Result<(), E> {
    fn into_result(self) -> SetResult {
        self.map(|()| true).map_err(Into::into)
    }
}

impl<E: Into<Refusal>> SetOutcome for Result<bool, E> {
    fn into_result(self) -> SetResult {
        self.map_err(Into::into)
    }
}

/// Runs a row's own `set`. Being a function, it gives a closure its types.
pub fn set_with<C, V, O: SetOutcome>(
    class: &mut C,
    value: V,
    set: impl FnOnce(&mut C, V) -> O,
) -> SetResult {
    set(class, value).into_result()
}

/// Runs a row's own `get`, likewise.
pub fn get_with<C, V>(class: &C, get: impl FnOnce(&C) -> V) -> V {
    get(class)
}

/// Puts `value` in its field, and takes it out again if the class then fails `check`.
pub fn store<C, V: Value, S: Stored<V>>(
    class: &mut C,
    name: &'static str,
    value: V,
    field: fn(&mut C) -> &mut S,
    check: fn(&C, &str) -> Result<(), Refusal>,
) -> SetResult {
    let old = std::mem::replace(field(class), S::from_shown(name, value)?);
    if let Err(refusal) = check(class, name) {
        *field(class) = old;
        return Err(refusal);
    }
    Ok(!old.shown().is_same(&field(class).shown()))
}

/// Ends a setter: logs a refusal, and returns whether the property changed. The same refusal is
/// not logged twice in a row, since a script may set a control in every tick.
pub fn settle(class: &impl Class, name: &str, result: SetResult) -> bool {
    match result {
        Ok(has_changed) => {
            class.diagnostics().forget(name);
            has_changed
        }
        Err(refusal) => {
            if class.diagnostics().is_news(name, refusal.to_string()) {
                class.error(refusal);
            }
            false
        }
    }
}
