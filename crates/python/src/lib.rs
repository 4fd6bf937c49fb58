//! `transom._engine`, the compiled part of the Python package. `transom/_engine.pyi` gives its types.

#![cfg(feature = "extension")]

mod model;
mod report;
mod rules;
mod sweep;
mod table;
mod trial;
mod work;

/// As in the program. Python's own memory is not affected.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _engine {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::report::{assessment_report, experiment_report, fit_report, resemblance_report, write};
    #[pymodule_export]
    use crate::rules::{row_report, rules_report};
    #[pymodule_export]
    use crate::sweep::{Plan, Store, data_folder};
    #[pymodule_export]
    use crate::trial::Trial;
    #[pymodule_export]
    use crate::work::{Notice, cores};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// What `transom methods --json` prints.
    #[pyfunction]
    fn methods() -> String {
        transom::methods().map(transom::declaration).collect::<serde_json::Value>().to_string()
    }

    /// Runs the `transom` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| transom_cli::run(args))
    }
}
