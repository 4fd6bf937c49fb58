//! What the user says about the columns.

use transom_core::Task;

/// Each column is given by name, by number from 1, or as `first` or `last`.
#[derive(Debug, Clone, Default)]
pub struct ColumnChoices {
    /// The source's label column, where it is not evident.
    pub label: Option<String>,
    /// What the labels are. Without it, measurements and large counts are values.
    pub task: Option<Task>,
    /// Columns that are not features.
    pub ignore: Vec<String>,
    /// The source's column that tells its domains apart. It is no feature, and other tables need not have it.
    pub domain: Option<String>,
    /// The source's column of weights. It is no feature, and other tables need not have it.
    pub weight: Option<String>,
}
