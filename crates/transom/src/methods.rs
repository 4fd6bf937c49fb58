//! Every method of this build. Each family has its own list, beside its methods' files.

use serde_json::{Value, json};
use transom_core::{Accepts, Error, Method, Range, Result, Setting, did_you_mean};

pub(crate) const TO_FEATURES: &str =
    "turn each folder into a table first, with `transom features FOLDER --out FILE.npz`";

static SHALLOW: [&[&Method]; 4] = [
    &[&transom_auto::AUTO, &transom_auto::UNADAPTED, &transom_eval::NEAREST],
    transom_subspace::methods::ALL,
    transom_transport::ALL,
    transom_reweight::ALL,
];
#[cfg(feature = "deep")]
static DEEP: &[&Method] = transom_deep::methods::ALL;
#[cfg(not(feature = "deep"))]
static DEEP: &[&Method] = &[];

/// Every method of this build, the default first.
pub fn methods() -> impl Iterator<Item = &'static Method> + Clone {
    SHALLOW.into_iter().flatten().chain(DEEP).copied()
}

/// The method used when none is named.
pub fn default_method() -> &'static Method {
    &transom_auto::AUTO
}

/// No adaptation: what the other methods are compared with.
pub fn baseline() -> &'static Method {
    &transom_auto::UNADAPTED
}

/// Whether this build has a method of that name that trains a neural network.
pub fn is_deep(name: &str) -> bool {
    DEEP.iter().any(|method| method.name.eq_ignore_ascii_case(name))
}

/// The method of that name or title, in any case.
pub fn method(name: &str) -> Result<&'static Method> {
    let same = |known: &str| known.eq_ignore_ascii_case(name);
    methods().find(|method| same(method.name) || same(method.title)).ok_or_else(|| {
        let hint = did_you_mean(name, methods().map(|method| method.name));
        let absent = ". Deep methods, such as sacnet, a-dada and mca, need a build with `--features deep`";
        Error::input(format!("unknown method '{name}'; {hint}{}", if DEEP.is_empty() { absent } else { "" }))
    })
}

/// Refuses a method that does not suit a problem with these `needs`, and names the methods that do.
pub(crate) fn require_accepts(method: &Method, needs: &[Accepts]) -> Result<()> {
    if method.suits(needs) {
        return Ok(());
    }
    let fitting = methods().filter(|other| other.suits(needs));
    let choice = match fitting.map(|other| other.name).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => {
            format!(
                "no method takes {}",
                needs.iter().map(|need| need.words()).collect::<Vec<_>>().join(" and ")
            )
        }
        names => format!("these methods fit: {names}"),
    };
    let Some(&lacked) = needs.iter().find(|&&need| !method.accepts(need)) else {
        let fault = "needs labelled target rows, and there are none; give some with --target-train";
        return Err(Error::input(format!("'{}' {fault}. Without them {choice}", method.name)));
    };
    let remedy = match lacked {
        Accepts::Values => ". If the labels are classes, say so with --task classes".to_owned(),
        Accepts::Photos => format!(". Or {TO_FEATURES}"),
        _ => String::new(),
    };
    Err(Error::input(format!("'{}' cannot take {}; {choice}{remedy}", method.name, lacked.words())))
}

/// A method's names and settings as JSON, for other programs and for the Python package.
pub fn declaration(method: &Method) -> Value {
    let setting = |setting: &Setting| {
        let range = match setting.range {
            Range::Count(min, max) => json!({ "type": "integer", "min": min, "max": max }),
            Range::Real(min, max) => json!({ "type": "number", "min": min, "max": max }),
            Range::Choice(choices) => json!({ "type": "choice", "choices": choices }),
            Range::Text => json!({ "type": "text" }),
        };
        let default = setting.parse(setting.default).ok();
        json!({ "name": setting.name, "default": default, "range": range, "help": setting.help })
    };
    json!({
        "name": method.name,
        "title": method.title,
        "summary": method.summary,
        "accepts": method.accepts,
        "needs_labelled_target": method.needs_labelled_target,
        "seeded": method.seeded,
        "deep": is_deep(method.name),
        "settings": method.settings.iter().map(setting).collect::<Value>(),
    })
}
