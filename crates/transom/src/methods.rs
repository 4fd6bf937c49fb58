//! The one list of methods.

use serde_json::{Value, json};
use transom_core::{Error, Method, Range, Result, Setting, did_you_mean};

/// The first is the default.
static METHODS: &[&Method] = &[
    &transom_auto::AUTO,
    &transom_eval::NEAREST,
    &transom_subspace::PCA,
    &transom_subspace::TCA,
    &transom_subspace::JDA,
    &transom_subspace::FIMR,
    &transom_transport::SOT,
    &transom_subspace::GFK,
    &transom_subspace::TSL,
    &transom_subspace::TJM,
    &transom_subspace::SA,
    &transom_subspace::CORAL,
    &transom_transport::OTDA,
    &transom_subspace::MEDA,
    &transom_subspace::CMMS,
];

#[cfg(feature = "deep")]
static DEEP_METHODS: &[&Method] = &[
    &transom_deep::SACNET,
    &transom_deep::A_DADA,
    &transom_deep::MCA,
    &transom_deep::SOURCE_ONLY,
    &transom_deep::DAN,
    &transom_deep::JAN,
    &transom_deep::DSAN,
    &transom_deep::DANN,
    &transom_deep::ADDA,
    &transom_deep::DEEP_CORAL,
];
#[cfg(not(feature = "deep"))]
static DEEP_METHODS: &[&Method] = &[];

/// The methods that only a build with the `deep` feature has.
const DEEP_NAMES: [&str; 10] =
    ["sacnet", "a-dada", "mca", "source-only", "dan", "jan", "dsan", "dann", "adda", "deep-coral"];

/// Every method of this build, the default first.
pub fn methods() -> impl Iterator<Item = &'static Method> + Clone {
    METHODS.iter().chain(DEEP_METHODS).copied()
}

/// The method used when none is named.
pub fn default_method() -> &'static Method {
    METHODS[0]
}

/// No adaptation: what the other methods are compared with.
pub fn baseline() -> &'static Method {
    &transom_eval::NEAREST
}

/// Whether the method of that name trains a neural network, and so needs the `deep` feature.
pub fn is_deep(name: &str) -> bool {
    DEEP_NAMES.iter().any(|deep| deep.eq_ignore_ascii_case(name))
}

/// The method of that name or title, in any case.
pub fn method(name: &str) -> Result<&'static Method> {
    let same = |known: &str| known.eq_ignore_ascii_case(name);
    methods().find(|method| same(method.name) || same(method.title)).ok_or_else(|| {
        Error::input(if is_deep(name) {
            format!("method '{name}' needs the deep feature; build transom with `--features deep`")
        } else {
            format!("unknown method '{name}'; {}", did_you_mean(name, methods().map(|method| method.name)))
        })
    })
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
        "seeded": method.seeded,
        "deep": is_deep(method.name),
        "settings": method.settings.iter().map(setting).collect::<Value>(),
    })
}
