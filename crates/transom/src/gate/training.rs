//! The tables that a fit may learn labels from.

use transom_core::table::{Labels, Table};

/// One source or several, and perhaps labelled rows of the target. A single [`Table`] converts into it.
#[derive(Debug, Clone, Default)]
pub struct Training {
    /// Each is a source domain, unless `domains` or a column says otherwise. Columns are matched by name.
    pub sources: Vec<Table>,
    /// Labelled rows of the target domain. They are the only target labels that a fit can see.
    pub target: Option<Table>,
    /// The domain of each row of the sources, for tables that have no column for it.
    pub domains: Option<Labels>,
    /// The weight of each row of the sources, for tables that have no column for it.
    pub weights: Option<Vec<f64>>,
}

impl From<Table> for Training {
    fn from(source: Table) -> Self {
        vec![source].into()
    }
}

impl From<Vec<Table>> for Training {
    fn from(sources: Vec<Table>) -> Self {
        Self { sources, ..Self::default() }
    }
}
