//! Which classes a plot has room for.

use crate::layout::{largest, reading_order};
use crate::plot::{Layer, Style};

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
                format!(" The {shown} largest of the {all} classes are shown by name.")
            }
            _ => String::new(),
        }
    }

    /// A layer for each shown class, over one for all the others. `layer` gets a test for its classes.
    pub fn layers(&self, layer: impl Fn(&str, Style, &dyn Fn(usize) -> bool) -> Layer) -> Vec<Layer> {
        let others = layer("other classes", Style::OTHER, &|class| !self.shown.contains(&class));
        let own = |(index, &own): (usize, &usize)| {
            layer(&self.names[own], Style::nth(index), &|class| class == own)
        };
        std::iter::once(others).chain(self.shown.iter().enumerate().map(own)).collect()
    }
}
