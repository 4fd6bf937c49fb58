//! An experiment spelled out as cells, and cut into groups.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use transom_core::preprocess::Step;
use transom_core::{Error, Range, Result, Settings};

use crate::experiment::{Steps, Variant};
use crate::inputs::Inputs;
use crate::stored::{Cell, Design, FORMAT, Shard, TaskName, VERSION, one_kind};

use crate::{Experiment, checksum, unreadable};

const MOST_CELLS: usize = 1_000_000;

/// The same experiment, data and program give the same plan in any process.
#[derive(Debug)]
pub struct Plan {
    pub(crate) experiment: Experiment,
    pub(crate) inputs: Inputs,
    pub(crate) fits: Vec<Fit>,
    groups: Vec<Group>,
}

/// Cells with the same task and preprocessing, which share graphs and factorisations: the unit of work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// The task's name.
    pub task: String,
    /// Indices of the plan's cells, in the order in which they run.
    pub cells: Vec<usize>,
}

/// A cell, as indices into the experiment.
#[derive(Debug)]
pub(crate) struct Fit {
    pub task: usize,
    pub variant: usize,
    pub point: usize,
    pub seed: u64,
    pub key: String,
}

impl Plan {
    /// Finds the data in `data` or beside the experiment file, and takes its checksums.
    pub fn new(experiment: Experiment, data: &Path) -> Result<Self> {
        let per_task: usize =
            experiment.variants.iter().map(|v| v.entry.seeds.len() * v.entry.points.len()).sum();
        let count = per_task * experiment.tasks.len();
        if count > MOST_CELLS {
            return Err(Error::input(format!(
                "the experiment has {count} fits, and the limit is {MOST_CELLS}"
            )));
        }
        let inputs = Inputs::find(&experiment.tasks, data)?;
        let mut plan = Self { experiment, inputs, fits: Vec::new(), groups: Vec::new() };
        for task in 0..plan.experiment.tasks.len() {
            plan.add_task(task)?;
        }
        // Dealt out in this order, the large groups spread over the shards.
        plan.groups.sort_by_key(|group| Reverse(group.cells.len()));
        Ok(plan)
    }

    fn add_task(&mut self, index: usize) -> Result<()> {
        let Self { experiment, inputs, fits, groups } = self;
        let task = &experiment.tasks[index];
        let data = inputs.identity(task, &experiment.data[task.data]);
        let mut by_steps: Vec<(&Steps, Vec<usize>)> = Vec::new();
        for (variant_index, variant) in experiment.variants.iter().enumerate() {
            let (setup, first) = (&variant.setups[task.data], fits.len());
            let scores: Vec<_> =
                variant.entry.selections.iter().filter(|s| s.is_label_free_score()).collect();
            let steps = setup.preprocess.as_deref().map(Step::names);
            for (point, settings) in setup.settings.iter().enumerate() {
                let files = named_files(variant, settings)?;
                let parts = json!([
                    VERSION,
                    data,
                    steps,
                    variant.method.name,
                    settings,
                    files,
                    scores,
                    experiment.share
                ]);
                for &seed in &variant.entry.seeds {
                    let key = checksum::of_text(&format!("{parts} {seed}"))[..32].to_owned();
                    fits.push(Fit { task: index, variant: variant_index, point, seed, key });
                }
            }
            match by_steps.iter_mut().find(|(steps, _)| **steps == setup.preprocess) {
                Some((_, cells)) => cells.extend(first..fits.len()),
                None => by_steps.push((&setup.preprocess, (first..fits.len()).collect())),
            }
        }
        for (_, mut cells) in by_steps {
            // Shared work may depend on the seed, so each seed's cells run together.
            cells.sort_by_key(|&cell| fits[cell].seed);
            groups.push(Group { task: task.name.clone(), cells });
        }
        Ok(())
    }

    /// The groups of one shard.
    pub fn groups(&self, shard: Shard) -> impl Iterator<Item = &Group> {
        self.groups.iter().skip(shard.number - 1).step_by(shard.count)
    }

    /// Reads the data of a shard's tasks and passes it through the gate, so that a fault shows before any fit.
    pub fn check(&self, shard: Shard) -> Result<()> {
        let tasks = self
            .experiment
            .tasks
            .iter()
            .filter(|task| self.groups(shard).any(|group| group.task == task.name));
        let kinds = tasks
            .map(|task| Ok(self.inputs.admit(task, &self.experiment.data[task.data])?.0.schema().task()));
        one_kind(kinds.collect::<Result<Vec<_>>>()?).map(drop)
    }

    pub(crate) fn design(&self, shards: usize) -> Design {
        let Experiment { title, against, data, tasks, variants, .. } = &self.experiment;
        let mut shard_of = vec![0; self.fits.len()];
        for (index, group) in self.groups.iter().enumerate() {
            group.cells.iter().for_each(|&cell| shard_of[cell] = index % shards + 1);
        }
        let cell = |(fit, shard): (&Fit, usize)| Cell {
            task: tasks[fit.task].name.clone(),
            label: variants[fit.variant].entry.label.clone(),
            point: fit.point,
            seed: fit.seed,
            shard,
            key: fit.key.clone(),
        };
        Design {
            format: FORMAT,
            version: VERSION.to_owned(),
            title: title.clone(),
            against: against.clone(),
            checksums: self.inputs.checksums(),
            tasks: tasks
                .iter()
                .map(|task| TaskName { name: task.name.clone(), data: data[task.data].name.clone() })
                .collect(),
            entries: variants.iter().map(|variant| variant.entry.clone()).collect(),
            shards,
            cells: self.fits.iter().zip(shard_of).map(cell).collect(),
        }
    }
}

/// The checksums of files that settings name, such as a network's weights.
fn named_files(variant: &Variant, settings: &Settings) -> Result<Vec<String>> {
    let texts = variant.method.settings.iter().filter(|setting| setting.range == Range::Text);
    let paths = texts.filter_map(|setting| Some(PathBuf::from(settings.get(setting.name)?.to_string())));
    let paths = paths.filter(|path| path.is_file());
    paths.map(|path| checksum::of_file(&path).map_err(|error| unreadable(&path, error))).collect()
}
