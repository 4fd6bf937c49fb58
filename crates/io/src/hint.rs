//! What is already known about a file before it is read.

use transom_core::Domain;
use transom_core::table::Table;

/// Lets a target or a file of new rows be read the way the source was. The default knows nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hint {
    /// Picks the pair from a file that holds both domains, such as `X_src`, `Y_src`, `X_tar` and `Y_tar`.
    pub domain: Option<Domain>,
    /// The source's feature count, which tells whether an unlabelled array has its samples in rows.
    pub features: Option<usize>,
    /// The source's columns, which settle whether a first row is a header and which columns are text.
    pub columns: Vec<KnownColumn>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct KnownColumn {
    pub name: Option<String>,
    pub text: bool,
}

impl Hint {
    pub fn source() -> Self {
        Self { domain: Some(Domain::Source), ..Self::default() }
    }

    /// For the target that goes with `source`.
    pub fn target_of(source: &Table) -> Self {
        let columns = source
            .columns
            .iter()
            .map(|column| KnownColumn { name: column.name.clone(), text: column.levels.is_some() })
            .collect();
        // A source whose labels are one of its columns has one feature fewer than it has columns.
        let features = source.numbers.ncols().saturating_sub(usize::from(source.labels.is_none()));
        Self { domain: Some(Domain::Target), features: Some(features), columns }
    }
}
