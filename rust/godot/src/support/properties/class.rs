//! The macro that declares a class. gdext wants a class's accessors, signals and constants in one
//! block, so one macro must write them all.

/// Declares a tool class, in these parts and this order. All but the first are optional.
///
/// ```ignore
/// class! {
///     /// The editor's help.
///     pub struct Horn: Node3D { ordinary: Fields }
///     properties(then: restart, check: validate) { rows }
///     fields { raw gdext fields, such as a tool button }
///     readings { loudness: f64 = |this| ...; }
///     hidden { unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore; }
///     members { constants and signals }
///     virtuals { more of `INode3D`, for a node }
/// }
/// ```
///
/// `properties` and `fields` may repeat. Methods go in a `#[godot_api(secondary)]` block. A node
/// implements [`Lifecycle`](crate::support::lifecycle::Lifecycle). A resource bumps its revision and
/// emits `changed` after each change. `: Base, with field: Type = function` makes a field from the
/// new base object. `: Base as internal` hides the class from the editor.
///
/// A row is its help and `#[export]`, then `name: Type`, then any of these, in this order:
///
/// | Part | Means |
/// |---|---|
/// | `= 5.6` | The default of the field `name`, which holds the value |
/// | `=> spec.mass_kg` | That field holds it instead, as any [`Stored`](super::Stored) type |
/// | `, in 0.0..=1.0` | The [`Limits`](super::limits::Limits) of each number. With none, it must be finite. |
/// | `, clamp 0.0..=1.0` | A control, which is clamped and not refused |
/// | `, get function` | Its own getter, of `&Self` |
/// | `, set function` | Its own setter, of `&mut Self` and the value. With both, no field is made. |
/// | `, then method` | Runs after a change |
///
/// `name(hint = ...)` adds to the row's `#[var]`. A block's `then` runs after a change of any row.
/// Its `check` is a core type's check of single fields: an error takes the new value out again.
/// In its place a `guard` does the same, and is given the property's name.
/// A `hidden` row is stored under `_name`, after all the others, for `duplicate()` and saving.
macro_rules! class {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident: $base:ident $(as $visibility:ident)?
            $(, with $made:ident: $made_type:ty = $make:path)? {
            $($fields:tt)*
        }
        $(
            properties $options:tt {$(
                $(#[$($attribute:tt)*])*
                $name:ident $(($($hint:tt)*))?: $shown:ty $(= $default:expr)? $(=> $($path:ident).+)?
                    $(, in $limits:expr)? $(, clamp $clamp:expr)?
                    $(, get $get:expr)? $(, set $set:expr)? $(, then $then:ident)?;
            )*}
            $(fields { $($raw_fields:tt)* })?
        )*
        $(readings {$(
            $(#[$($reading_attribute:tt)*])*
            $reading:ident $(($($reading_hint:tt)*))?: $reading_type:ty = $read:expr;
        )*})?
        $(hidden {$(
            $(#[$($hidden_attribute:tt)*])*
            $hidden:ident: $hidden_type:ty, get $save:expr, set $restore:expr;
        )*})?
        $(members { $($members:tt)* })?
        $(virtuals { $($virtuals:tt)* })?
    ) => { pastey::paste! {
        #[derive(GodotClass)]
        $(#[$($class_attribute)*])*
        #[class(tool, init, base = $base $(, $visibility)?)]
        pub struct $class {
            $($fields)*
            $(
                $(
                    $(#[$($attribute)*])*
                    #[var(get, set $(, $($hint)*)?)]
                    $(#[init(val = $default)])?
                    #[allow(dead_code)] // gdext cannot see a `PhantomVar` behind `storage!`.
                    pub(super) $name: $crate::support::properties::storage!(
                        $shown, [$($($path)+)?] [$($get)?] [$($set)?]
                    ),
                )*
                $($($raw_fields)*)?
            )*
            $($(
                $(#[$($reading_attribute)*])*
                #[var(get, no_set $(, $($reading_hint)*)?)]
                $reading: PhantomVar<$reading_type>,
            )*)?
            $($(
                /// The addon's own, for `duplicate()` and saving.
                $(#[$($hidden_attribute)*])*
                #[var(
                    get = [<get_ $hidden>], set = [<set_ $hidden>], usage_flags = [STORAGE, INTERNAL]
                )]
                [<_ $hidden>]: PhantomVar<$hidden_type>,
            )*)?
            $(#[init(val = $make(base.to_init_gd()))] pub(super) $made: $made_type,)?
            diagnostics: $crate::support::diagnostics::Diagnostics,
            revision: $crate::support::changes::Revision,
            base: Base<$base>,
        }

        impl $crate::support::diagnostics::Class for $class {
            fn diagnostics(&self) -> &$crate::support::diagnostics::Diagnostics {
                &self.diagnostics
            }

            fn revision(&self) -> &$crate::support::changes::Revision {
                &self.revision
            }
        }

        #[godot_api]
        impl $class {
            $($($members)*)?
            $($(
                #[func]
                pub fn [<get_ $name>](&self) -> $shown {
                    $crate::support::properties::getter!(self, $name [$($($path)+)?] [$($get)?])
                }

                #[func]
                pub fn [<set_ $name>](&mut self, value: $shown) {
                    use $crate::support::properties::{self, Value, block_option};
                    let name = stringify!($name);
                    $(let value = properties::clamped(value, $clamp);)?
                    #[allow(unused_variables)]
                    let limits = backroads_base::check::finite;
                    $(let limits = $limits;)?
                    let result = Value::check(&value, name, &limits).and_then(|()| {
                        properties::setter!(self, value, $options, $name [$($($path)+)?] [$($set)?])
                    });
                    if properties::settle(self, name, result) {
                        $(self.$then();)?
                        block_option!(then self, $options);
                        block_option!(announce self, $base);
                    }
                }
            )*)*
            $($(
                #[func]
                pub fn [<get_ $reading>](&self) -> $reading_type {
                    $crate::support::properties::get_with(self, $read)
                }
            )*)?
            $($(
                #[func(rename = [<_get_ $hidden>])]
                fn [<get_ $hidden>](&self) -> $hidden_type {
                    $crate::support::properties::get_with(self, $save)
                }

                #[func(rename = [<_set_ $hidden>])]
                fn [<set_ $hidden>](&mut self, value: $hidden_type) {
                    let result = $crate::support::properties::set_with(self, value, $restore);
                    $crate::support::properties::settle(self, stringify!($hidden), result);
                }
            )*)?
        }

        $crate::support::properties::node_class!($class, $base, { $($($virtuals)*)? });
    }};
}

/// The type of a row's field.
macro_rules! storage {
    ($shown:ty, [] [] $set:tt) => { $shown };
    ($shown:ty, [] $get:tt []) => { $shown };
    ($shown:ty, $($elsewhere:tt)*) => { PhantomVar<$shown> };
}

macro_rules! getter {
    ($this:ident, $name:ident [] []) => { Clone::clone(&$this.$name) };
    ($this:ident, $name:ident [$($path:ident)+] []) => {
        $crate::support::properties::Stored::shown(&$this$(.$path)+)
    };
    ($this:ident, $name:ident $path:tt [$get:expr]) => {
        $crate::support::properties::get_with($this, $get)
    };
}

macro_rules! setter {
    ($this:ident, $value:ident, $options:tt, $name:ident [] []) => {
        $crate::support::properties::setter!($this, $value, $options, $name[$name] [])
    };
    ($this:ident, $value:ident, $options:tt, $name:ident [$($path:ident)+] []) => {
        $crate::support::properties::store(
            $this,
            stringify!($name),
            $value,
            |this| &mut this$(.$path)+,
            $crate::support::properties::block_option!(check $options),
        )
    };
    ($this:ident, $value:ident, $options:tt, $name:ident $path:tt [$set:expr]) => {
        $crate::support::properties::set_with($this, $value, $set)
    };
}

/// What a block's options, and the class's base, add to each setter.
macro_rules! block_option {
    (then $this:ident, (then: $then:ident $($rest:tt)*)) => {
        $this.$then()
    };
    (then $this:ident, ($($option:ident: $check:ident)?)) => {};
    (check ($(then: $then:ident,)? check: $check:ident)) => {
        |this, _| this.$check().map(drop).map_err(Into::into)
    };
    (check ($(then: $then:ident,)? guard: $guard:ident)) => {
        Self::$guard
    };
    (check ($(then: $then:ident)?)) => {
        |_, _| Ok(())
    };
    (announce $this:ident, Resource) => {
        $crate::support::changes::announce($this)
    };
    (announce $this:ident, RefCounted) => {};
    (announce $this:ident, $node:ident) => {
        $crate::support::lifecycle::Lifecycle::refresh_warning_icon($this)
    };
}

/// Joins a node's class to its `Lifecycle`.
macro_rules! node_class {
    ($class:ident, Resource, {}) => {};
    ($class:ident, RefCounted, {}) => {};
    ($class:ident, Node, $virtuals:tt) => {
        $crate::support::properties::node_class!($class, Node, Node, $virtuals);
    };
    ($class:ident, MultiplayerSynchronizer, $virtuals:tt) => {
        $crate::support::properties::node_class!($class, MultiplayerSynchronizer, Node, $virtuals);
    };
    ($class:ident, Control, $virtuals:tt) => {
        $crate::support::properties::node_class!($class, Control, Control, $virtuals);
    };
    ($class:ident, $base:ident, $virtuals:tt) => {
        $crate::support::properties::node_class!($class, $base, Node3D, $virtuals);
    };
    ($class:ident, $base:ident, $notifier:ident, { $($virtuals:tt)* }) => { pastey::paste! {
        #[godot_api]
        impl godot::classes::[<I $base>] for $class {
            fn on_notification(&mut self, what: godot::classes::notify::[<$notifier Notification>]) {
                $crate::support::lifecycle::notify(self, what.into());
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                $crate::support::lifecycle::setup_warnings(self)
            }

            $($virtuals)*
        }

        #[godot_api(secondary)]
        impl $class {
            /// What is wrong with its set-up, each with its cure. The editor shows the same.
            #[func(gd_self)]
            fn get_setup_warnings(mut this: Gd<Self>) -> PackedStringArray {
                $crate::support::lifecycle::Lifecycle::update_warnings(&mut this);
                $crate::support::lifecycle::setup_warnings(&*this.bind())
            }
        }
    }};
}

pub(crate) use {block_option, class, getter, node_class, setter, storage};
