//! What a model remembers of the source's columns.

use serde::{Deserialize, Serialize};
use transom_core::table::{Samples, Table};
use transom_core::{Domain, Feature, Result, Task, photo, require};
use transom_io::{DateOrder, Hint, KnownColumn};

use super::times::Cycle;

/// The source's columns, what each became, and the classes. Part of the model file format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    fields: Vec<Field>,
    #[serde(default)]
    task: Task,
    #[serde(default)]
    samples: Samples,
    /// For photos: the share of the shorter side that the model sees. Models without it were fitted at ImageNet's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    crop: Option<f64>,
    /// For sounds: the instants a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rate: Option<u32>,
    /// The target had decimal commas, so new rows have them unless they show otherwise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) decimal_comma: bool,
    pub(super) classes: Vec<String>,
    /// The source's format does not state its width, so later tables may have further columns.
    pub(super) open_ended: bool,
    /// The source's rows that were left out for want of a label, of weight or of features, from 0 and in rising order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) unlabelled: Vec<usize>,
    /// What an svmlight target's indices were more than the source's.
    #[serde(default)]
    pub(super) target_shift: isize,
    /// The features, in rising order, whose cells are missing in some rows of the source. Only a fit asks.
    #[serde(skip)]
    pub(super) gaps: Vec<usize>,
}

/// One column of the source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Field {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub role: Role,
    /// What stood beside its numbers, such as `%` or `$`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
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
    /// Text with many values. `means` holds, level after level, how far the labels of its rows lie from the overall mean:
    /// a feature for the share of each of `classes`, or one for values.
    Means {
        levels: Vec<String>,
        classes: Vec<String>,
        means: Vec<f64>,
    },
    /// Free text. Each of these words is a feature, which counts it.
    Words(Vec<String>),
    /// Dates or times. Each cycle is a sine and a cosine. `order` is how the source wrote `01/02/2024`, if it did.
    Time {
        cycles: Vec<Cycle>,
        order: Option<DateOrder>,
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
            Self::Means { classes, .. } => classes.len().max(1),
            Self::Words(words) => words.len(),
            Self::Time { cycles, .. } => 2 * cycles.len(),
            Self::Label | Self::Unused => 0,
        }
    }

    pub(super) fn is_feature(&self) -> bool {
        !matches!(self, Self::Label | Self::Unused)
    }
}

impl Schema {
    pub(super) fn new(fields: Vec<Field>, task: Task, classes: Vec<String>, source: &Table) -> Self {
        let Table { samples, crop, rate, open_ended, .. } = *source;
        Self {
            fields,
            task,
            samples,
            crop,
            rate,
            decimal_comma: false,
            classes,
            open_ended,
            unlabelled: Vec::new(),
            target_shift: 0,
            gaps: Vec::new(),
        }
    }

    pub fn task(&self) -> Task {
        self.task
    }

    pub fn samples(&self) -> Samples {
        self.samples
    }

    /// Every column of the source, in order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The labels as the source spells them, in order of first appearance. Class indices point into this.
    /// Classes that only the labelled target rows have come last. Values have none.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of features before preprocessing.
    pub fn features(&self) -> usize {
        self.fields.iter().map(|field| field.role.features()).sum()
    }

    /// The features before preprocessing: `name`, `name=level`, `name:word`, `name:hour_sin`, `name:share_of_class`, or `x7` for an unnamed seventh column.
    pub fn feature_names(&self) -> Vec<String> {
        self.feature_list().into_iter().map(|feature| feature.name).collect()
    }

    pub(crate) fn feature_list(&self) -> Vec<Feature> {
        let mut features = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            let name = field.name.clone().unwrap_or_else(|| format!("x{}", index + 1));
            let part = |part: &str| Feature { name: format!("{name}:{part}"), category: None, filled: None };
            match &field.role {
                &Role::Number(median) => {
                    let filled = self.gaps.binary_search(&features.len()).is_ok().then_some(median);
                    features.push(Feature { name, category: None, filled });
                }
                Role::Means { classes, .. } if classes.is_empty() => features.push(part("mean_label")),
                Role::Means { classes, .. } => {
                    features.extend(classes.iter().map(|class| part(&format!("share_of_{class}"))))
                }
                Role::Words(words) => features.extend(words.iter().map(|word| part(word))),
                Role::Time { cycles, .. } => {
                    features.extend(cycles.iter().flat_map(|cycle| {
                        ["sin", "cos"].map(|wave| part(&format!("{}_{wave}", cycle.name())))
                    }));
                }
                Role::Category { levels, .. } => {
                    let indicator = |level| Feature {
                        name: format!("{name}={level}"),
                        category: Some(index),
                        filled: None,
                    };
                    features.extend(levels.iter().map(indicator));
                }
                Role::Label | Role::Unused => {}
            }
        }
        features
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

    /// The source's label column by its name, or else by its number from 1. `None` if labels came apart from the columns.
    pub fn label_column(&self) -> Option<String> {
        let column = self.fields.iter().position(|field| field.role == Role::Label)?;
        Some(self.label_name().map_or_else(|| (column + 1).to_string(), str::to_owned))
    }

    /// For reading a file of new rows the way the source was read.
    pub fn hint(&self, domain: Domain) -> Hint {
        let is_text = |role: &Role| match role {
            Role::Category { .. } | Role::Means { .. } | Role::Words(_) | Role::Time { .. } => true,
            Role::Label => self.classes.iter().any(|class| class.parse::<f64>().is_err()),
            Role::Number(_) | Role::Unused => false,
        };
        let known = |field: &Field| {
            let values = match &field.role {
                Role::Category { levels, .. } | Role::Means { levels, .. } => &levels[..],
                Role::Label => &self.classes[..],
                _ => &[],
            };
            KnownColumn::new(field.name.clone(), is_text(&field.role), values)
        };
        let features = self.fields.iter().filter(|field| field.role.features() > 0).count();
        Hint {
            domain: Some(domain),
            features: Some(features),
            columns: self.fields.iter().map(known).collect(),
            crop: self.crop.or(Some(photo::IMAGENET_CROP)),
            rate: self.rate,
            expects_comma: self.decimal_comma,
            ..Hint::default()
        }
    }

    /// Whether the features are of several kinds, or of a kind that only tables have. Words alone are counts.
    pub(crate) fn is_mixed(&self) -> bool {
        let has = |test: fn(&Role) -> bool| self.fields.iter().any(|field| test(&field.role));
        has(|role| matches!(role, Role::Category { .. } | Role::Means { .. } | Role::Time { .. }))
            || has(|role| matches!(role, Role::Words(_))) && has(|role| matches!(role, Role::Number(_)))
    }

    /// Checks a loaded schema.
    pub(crate) fn check(&self) -> Result<()> {
        let sound = |field: &Field| match &field.role {
            Role::Number(median) => median.is_finite(),
            Role::Category { levels, usual } => *usual < levels.len(),
            Role::Means { levels, means, .. } => {
                means.len() == levels.len() * field.role.features()
                    && means.iter().all(|mean| mean.is_finite())
            }
            Role::Words(_) | Role::Time { .. } => field.role.features() > 0,
            Role::Label | Role::Unused => true,
        };
        require(self.features() > 0 && self.fields.iter().all(sound), "the list of columns")?;
        require(self.crop.is_none_or(|crop| (0.1..=1.0).contains(&crop)), "the crop of photos")?;
        require(self.classes.is_empty() == (self.task == Task::Values), "the list of classes")
    }

    /// Version 1 of the model file has no `samples`. Its photos show in their medians, which have bit 48 set.
    pub(crate) fn upgrade_version_1(&mut self) {
        let marked = |field: &Field| matches!(field.role, Role::Number(median) if median as u64 >> 48 == 1);
        if self.fields.len() == photo::WIDTH && self.fields.iter().all(marked) {
            self.samples = Samples::Photos;
        }
    }
}
