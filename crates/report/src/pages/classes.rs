//! Which classes a plot has room for.

use transom::{Outcome, Task, Truth};

use crate::layout::{largest, number, reading_order};
use crate::plot::{Layer, Style};

const OTHERS: &str = "other classes";

/// The groups that plots colour rows by: their classes, or the quarters of the labelled rows' values.
pub struct Grouping {
    /// What a group is called.
    pub noun: &'static str,
    pub names: Vec<String>,
    pub labelled: Vec<usize>,
    /// By the true label, or by the prediction where there is none.
    pub target: Vec<usize>,
}

impl Grouping {
    pub fn of(outcome: &Outcome) -> Self {
        let (domains, truth, predictions) =
            (outcome.prepared.domains(), outcome.truth.as_ref(), &outcome.seen);
        if domains.task() == Task::Classes {
            let names = truth.map_or(outcome.model.classes(), Truth::names).to_vec();
            let target = known_or(truth.map_or(&[], Truth::codes), &predictions.classes).collect();
            return Self { noun: "class", names, labelled: domains.labels().to_vec(), target };
        }
        let mut sorted = domains.values().to_vec();
        sorted.sort_by(f64::total_cmp);
        let mut tops = [1, 2, 3].map(|quarter| sorted[quarter * (sorted.len() - 1) / 4]).to_vec();
        tops.dedup();
        let mut ranges: Vec<String> = tops.iter().map(|&top| format!("up to {}", number(top, 4))).collect();
        ranges.extend(tops.last().map(|&top| format!("above {}", number(top, 4))));
        let group = |value: f64| tops.partition_point(|&top| top < value);
        Self {
            noun: "value",
            names: (1..).zip(ranges).map(|(index, range)| format!("{index}: {range}")).collect(),
            labelled: domains.values().iter().copied().map(group).collect(),
            target: known_or(truth.map_or(&[], Truth::values), &predictions.values).map(group).collect(),
        }
    }
}

fn known_or<T: Copy>(known: &[Option<T>], predicted: &[T]) -> impl Iterator<Item = T> {
    predicted.iter().enumerate().map(|(row, &own)| known.get(row).copied().flatten().unwrap_or(own))
}

/// The classes that have a style of their own: all, or else the largest.
pub struct Classes<'a> {
    pub names: &'a [String],
    /// In reading order.
    pub shown: Vec<usize>,
}

impl<'a> Classes<'a> {
    /// `labels` tell which classes are the largest.
    pub fn new(names: &'a [String], labels: &[usize]) -> Self {
        let mut sizes = vec![0.0; names.len()];
        labels.iter().for_each(|&class| sizes[class] += 1.0);
        let kept = largest(sizes, Style::DISTINCT);
        Self { names, shown: reading_order(names).into_iter().filter(|class| kept.contains(class)).collect() }
    }

    /// Says so if some classes are not shown.
    pub fn caveat(&self) -> String {
        match (self.shown.len(), self.names.len()) {
            (shown, all) if shown < all => {
                format!(
                    " The {shown} largest of the {all} classes are shown by name, and the rest together as '{OTHERS}'."
                )
            }
            _ => String::new(),
        }
    }

    /// The names of the shown classes, and then one for all the others if there are any.
    pub fn groups(&self) -> Vec<String> {
        let others = (self.shown.len() < self.names.len()).then(|| OTHERS.to_owned());
        self.shown.iter().map(|&class| self.names[class].clone()).chain(others).collect()
    }

    /// The place of a class among the [`groups`](Self::groups).
    pub fn group_of(&self, class: usize) -> usize {
        self.shown.iter().position(|&shown| shown == class).unwrap_or(self.shown.len())
    }

    /// A layer for each shown class, over one for all the others. `layer` gets a test for its classes.
    pub fn layers(&self, layer: impl Fn(&str, Style, &dyn Fn(usize) -> bool) -> Layer) -> Vec<Layer> {
        let others = layer(OTHERS, Style::OTHER, &|class| !self.shown.contains(&class));
        let own = |(index, &own): (usize, &usize)| {
            layer(&self.names[own], Style::nth(index), &|class| class == own)
        };
        std::iter::once(others).chain(self.shown.iter().enumerate().map(own)).collect()
    }
}
