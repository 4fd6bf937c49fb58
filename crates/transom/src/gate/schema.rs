//! What a model remembers of the source's columns.

use serde::{Deserialize, Serialize};
use transom_core::table::{Labels, Table};
use transom_core::{Domain, Result, require};
use transom_io::{Hint, KnownColumn};

use super::Matching;

/// The source's columns, what each became, and the classes. Part of the model file format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    fields: Vec<Field>,
    classes: Vec<String>,
    /// The source's format does not state its width, so later tables may have further columns.
    pub(super) open_ended: bool,
    /// The source's rows that were left out for want of a label, from 0 and in rising order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) unlabelled: Vec<usize>,
}

/// One column of the source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Field {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// One feature. The number is the source's median, which stands in for a missing cell.
    Number(f64),
    /// One indicator feature per level. The source's commonest level, `usual`, stands in for a missing cell.
    Category {
        levels: Vec<String>,
        usual: usize,
    },
    Label,
    /// An index, an id, or a column that the user left out.
    Unused,
}

impl Role {
    /// The number of features that the column becomes.
    pub fn features(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Category { levels, .. } => levels.len(),
            Self::Label | Self::Unused => 0,
        }
    }
}

impl Schema {
    pub(super) fn new(fields: Vec<Field>, classes: Vec<String>, open_ended: bool) -> Self {
        Self { fields, classes, open_ended, unlabelled: Vec::new() }
    }

    /// Every column of the source, in order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The labels as the source spells them, in order of first appearance. Class indices point into this.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of features before preprocessing.
    pub fn features(&self) -> usize {
        self.fields.iter().map(|field| field.role.features()).sum()
    }

    /// The features before preprocessing: `name`, `name=level`, or `x7` for an unnamed seventh column.
    pub fn feature_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            let name = field.name.clone().unwrap_or_else(|| format!("x{}", index + 1));
            match &field.role {
                Role::Number(_) => names.push(name),
                Role::Category { levels, .. } => {
                    names.extend(levels.iter().map(|level| format!("{name}={level}")))
                }
                Role::Label | Role::Unused => {}
            }
        }
        names
    }

    /// The number in the source's file of its labelled row `index`. The first row under the header is 1.
    pub fn source_row(&self, index: usize) -> usize {
        1 + self.unlabelled.iter().fold(index, |row, &skipped| row + usize::from(skipped <= row))
    }

    /// Whether the source had a header.
    pub fn has_names(&self) -> bool {
        self.fields.first().is_some_and(|field| field.name.is_some())
    }

    /// The name of the source's label column, if it had one.
    pub fn label_name(&self) -> Option<&str> {
        self.fields.iter().find(|field| field.role == Role::Label)?.name.as_deref()
    }

    /// For reading a file of new rows the way the source was read.
    pub fn hint(&self, domain: Domain) -> Hint {
        let is_text = |role: &Role| match role {
            Role::Category { .. } => true,
            Role::Label => self.classes.iter().any(|class| class.parse::<f64>().is_err()),
            Role::Number(_) | Role::Unused => false,
        };
        let known = |field: &Field| KnownColumn { name: field.name.clone(), text: is_text(&field.role) };
        let features = self.fields.iter().filter(|field| field.role.features() > 0).count();
        Hint {
            domain: Some(domain),
            features: Some(features),
            columns: self.fields.iter().map(known).collect(),
        }
    }

    /// The labels in a table of new rows, if it has a place for them.
    pub fn labels_in(&self, table: &Table) -> Result<Option<Labels>> {
        Ok(Matching::new(self, table, &[], &mut Vec::new())?.labels(table))
    }

    pub(crate) fn has_categories(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.role, Role::Category { .. }))
    }

    /// Checks a loaded schema.
    pub(crate) fn check(&self) -> Result<()> {
        let sound = |field: &Field| match &field.role {
            Role::Number(median) => median.is_finite(),
            Role::Category { levels, usual } => *usual < levels.len(),
            Role::Label | Role::Unused => true,
        };
        require(self.features() > 0 && self.fields.iter().all(sound), "the list of columns")?;
        require(!self.classes.is_empty(), "the list of classes")
    }
}
