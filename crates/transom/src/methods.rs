//! The one list of methods.

use transom_core::{Error, Method, Result, did_you_mean};

/// The first is the default.
static METHODS: &[&Method] = &[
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

/// The methods that only a build with the `deep` feature has.
const DEEP_NAMES: [&str; 10] =
    ["sacnet", "a-dada", "mca", "source-only", "dan", "jan", "dsan", "dann", "adda", "deep-coral"];

/// Every method of this build, the default first.
pub fn methods() -> impl Iterator<Item = &'static Method> + Clone {
    METHODS.iter().copied()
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
