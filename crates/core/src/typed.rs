//! Settings as a struct of the method's own, whose fields the compiler checks against their declarations.

use crate::error::{Error, Result};
use crate::settings::{Range, Setting, Settings, Value};

/// Declares a struct of settings. A field's type is `usize`, `f64`, `bool`, `String` or one of [`choices!`], in an
/// `Option` if its default is `auto`, or in a [`Given`]. A last line `..name: Struct` takes in another such struct.
///
/// ```
/// use transom_core::{Range, Setting, settings};
///
/// settings! {
///     pub struct Ridge {
///         rounds: usize = Setting::new("10", Range::Count(1, 1000), "Most rounds"),
///         lambda: Option<f64> = Setting::new("auto", Range::Real(0.0, 1e9), "Weight of the norm"),
///     }
/// }
/// ```
#[macro_export]
macro_rules! settings {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($field:ident: $type:ty = $setting:expr,)*
        $(..$rest:ident: $group:ty $(,)?)?
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone)]
        $visibility struct $name {
            $(pub $field: $type,)*
            $(pub $rest: $group,)?
        }

        impl $crate::typed::Declared for $name {
            const SETTINGS: &'static [$crate::Setting] = {
                const OWN: &[$crate::Setting] =
                    &[$($crate::typed::declare::<$type>(stringify!($field), $setting)),*];
                const PARTS: &[&[$crate::Setting]] = &[OWN, $(<$group as $crate::typed::Declared>::SETTINGS)?];
                &$crate::typed::join::<{ OWN.len() $(+ <$group as $crate::typed::Declared>::SETTINGS.len())? }>(PARTS)
            };

            fn read(_settings: &$crate::Settings) -> $crate::Result<Self> {
                Ok(Self {
                    $($field: $crate::typed::read(_settings, stringify!($field))?,)*
                    $($rest: $crate::typed::Declared::read(_settings)?,)?
                })
            }
        }
    };
}

/// Names the variants of an enum, so that it can be a field of [`settings!`]. `Enum::CHOICES` is then its range.
#[macro_export]
macro_rules! choices {
    ($type:ty { $($variant:ident = $name:literal),+ $(,)? }) => {
        impl $type {
            pub const CHOICES: $crate::Range = $crate::Range::Choice(&[$($name),+]);
        }

        impl $crate::typed::Field for $type {
            const RANGE: $crate::Range = Self::CHOICES;

            fn read(value: &$crate::Value, _: bool) -> Option<Self> {
                match value.to_string().as_str() {
                    $($name => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}

/// A struct of [`settings!`].
pub trait Declared: Sized {
    const SETTINGS: &'static [Setting];

    /// Fails only on the settings of another method.
    fn read(settings: &Settings) -> Result<Self>;
}

/// A type that a setting can have.
pub trait Field: Sized {
    /// The widest range that it can hold.
    const RANGE: Range;
    /// Whether it has a place for `auto`.
    const AUTO: bool = false;

    fn read(value: &Value, given: bool) -> Option<Self>;
}

/// A setting's value, and whether the user set it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Given<T> {
    pub value: T,
    pub given: bool,
}

impl Field for usize {
    const RANGE: Range = Range::Count(0, usize::MAX);

    fn read(value: &Value, _: bool) -> Option<Self> {
        if let Value::Count(count) = *value { Some(count) } else { None }
    }
}

impl Field for f64 {
    const RANGE: Range = Range::Real(f64::MIN, f64::MAX);

    fn read(value: &Value, _: bool) -> Option<Self> {
        if let Value::Real(number) = *value { Some(number) } else { None }
    }
}

impl Field for String {
    const RANGE: Range = Range::Text;

    fn read(value: &Value, _: bool) -> Option<Self> {
        Some(value.to_string())
    }
}

impl Field for bool {
    const RANGE: Range = Range::Choice(&["yes", "no"]);

    fn read(value: &Value, _: bool) -> Option<Self> {
        Some(value.to_string() == "yes")
    }
}

/// `None` is `auto`.
impl<T: Field> Field for Option<T> {
    const RANGE: Range = T::RANGE;
    const AUTO: bool = true;

    fn read(value: &Value, given: bool) -> Option<Self> {
        if value.to_string() == "auto" { Some(None) } else { T::read(value, given).map(Some) }
    }
}

impl<T: Field> Field for Given<T> {
    const RANGE: Range = T::RANGE;
    const AUTO: bool = T::AUTO;

    fn read(value: &Value, given: bool) -> Option<Self> {
        T::read(value, given).map(|value| Self { value, given })
    }
}

#[doc(hidden)]
pub fn read<T: Field>(settings: &Settings, name: &str) -> Result<T> {
    let value = settings.get(name).and_then(|value| T::read(value, settings.given(name)));
    value.ok_or_else(|| Error::input(format!("these are another method's settings: '{name}' does not fit")))
}

/// Names a setting. A field whose type cannot hold all of its values does not compile.
#[doc(hidden)]
pub const fn declare<T: Field>(name: &'static str, setting: Setting) -> Setting {
    match (setting.range, T::RANGE) {
        (Range::Count(..), Range::Count(..)) | (Range::Real(..), Range::Real(..)) => {
            assert!(T::AUTO == same(setting.default, "auto"), "a default of auto goes with an Option");
        }
        (Range::Choice(choices), Range::Choice(held)) => {
            let mut index = 0;
            while index <= choices.len() {
                let choice = if index < choices.len() { choices[index] } else { setting.default };
                assert!(T::AUTO && same(choice, "auto") || lists(held, choice), "the type lacks a choice");
                index += 1;
            }
        }
        (Range::Text, Range::Text) => {}
        _ => panic!("the field's type does not suit its range"),
    }
    Setting { name, ..setting }
}

/// The `COUNT` settings of all `parts`, in order.
#[doc(hidden)]
pub const fn join<const COUNT: usize>(mut parts: &[&[Setting]]) -> [Setting; COUNT] {
    let (mut all, mut filled) = ([Setting::new("", Range::Text, ""); COUNT], 0);
    while let [part, rest @ ..] = parts {
        all.split_at_mut(filled).1.split_at_mut(part.len()).0.copy_from_slice(part);
        (filled, parts) = (filled + part.len(), rest);
    }
    all
}

/// A copy of `settings` in which the one called `name` has another default.
pub const fn with_default<const COUNT: usize>(
    settings: &[Setting],
    name: &str,
    default: &'static str,
) -> [Setting; COUNT] {
    let (mut all, mut index) = (join(&[settings]), 0);
    while !same(all[index].name, name) {
        index += 1;
    }
    all[index].default = default;
    all
}

const fn same(name: &str, other: &str) -> bool {
    name.eq_ignore_ascii_case(other)
}

const fn lists(names: &[&str], name: &str) -> bool {
    matches!(names, [first, rest @ ..] if same(first, name) || lists(rest, name))
}
