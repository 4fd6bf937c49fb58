//! What a model remembers of its target and its classes.

use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use transom_core::{Result, require};

use super::region::Region;
use super::sample::{Sample, Shuffled};
use super::spread::{Sorted, Spread};

/// A target with fewer rows says too little of what is usual.
const FEWEST_ROWS: usize = 10;

/// Part of the model file format.
#[derive(Debug, Serialize, Deserialize)]
pub struct Portrait {
    /// The watched features, in rising order.
    pub(super) features: Vec<usize>,
    pub(super) spreads: Vec<Spread>,
    pub(super) region: Region,
}

impl Portrait {
    fn of(sample: &Sample) -> Option<Self> {
        let Shuffled { features, source, labels, held_out_from, target } = sample.shuffled();
        if target.nrows() < FEWEST_ROWS || features.is_empty() {
            return None;
        }
        let spreads = target.columns().into_iter().map(|column| Spread::of(&Sorted::new(column.to_vec())));
        let region = Region::fit(source.view(), &labels, held_out_from, target.view());
        Some(Self { features, spreads: spreads.collect(), region })
    }
}

/// A portrait that is made when it is first needed, so that a fit pays only for the sample. It is stored as the portrait.
#[derive(Debug, Default)]
pub struct Memory {
    sample: Option<Sample>,
    portrait: OnceLock<Option<Portrait>>,
}

impl Memory {
    pub fn new(sample: Option<Sample>) -> Self {
        Self { sample, portrait: OnceLock::new() }
    }

    pub fn portrait(&self) -> Option<&Portrait> {
        // Making it runs parallel work, which could come back here on this thread if the lock were held.
        if self.portrait.get().is_none() {
            let _ = self.portrait.set(self.sample.as_ref().and_then(Portrait::of));
        }
        self.portrait.get()?.as_ref()
    }

    /// Checks a loaded portrait against the model's number of features.
    pub fn check(&self, width: usize) -> Result<()> {
        let sound = self.portrait().is_none_or(|Portrait { features, spreads, region }| {
            features.is_sorted_by(|earlier, later| earlier < later)
                && features.last().is_some_and(|&last| last < width)
                && spreads.len() == features.len()
                && region.has_width(features.len())
        });
        require(sound, "the summary of the target")
    }
}

impl Serialize for Memory {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.portrait().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Memory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Ok(Self { sample: None, portrait: Option::deserialize(deserializer)?.into() })
    }
}
