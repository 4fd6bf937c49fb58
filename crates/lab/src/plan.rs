//! An experiment spelled out as cells, and cut into groups.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use transom_core::preprocess::Step;
use transom_core::{Error, Range, Result, Settings};
use transom_io::split_spec;

use crate::experiment::{Files, Origin, Outsider, Steps, Task, Variant};
use crate::inputs::Inputs;
use crate::stored::{Cell, Design, FORMAT, Shard, TaskName, VERSION, one_kind};

use crate::{Experiment, answers, checksum, unreadable};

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
    /// An index into its entries.
    pub variant: usize,
    pub point: usize,
    pub seed: u64,
    pub key: String,
}

impl Plan {
    /// Finds the data in `data` or beside the experiment file, and takes its checksums.
    pub fn new(mut experiment: Experiment, data: &Path) -> Result<Self> {
        let inputs = Inputs::find(&experiment.tasks, data)?;
        experiment.spell_out(|part, set, column| inputs.values(part, set, column))?;
        let per_task: usize = experiment.entries().map(|entry| entry.seeds.len() * entry.points.len()).sum();
        let count = per_task * experiment.tasks.len();
        if count > MOST_CELLS {
            return Err(Error::input(format!(
                "the experiment has {count} fits, and the limit is {MOST_CELLS}"
            )));
        }
        let mut plan = Self { experiment, inputs, fits: Vec::new(), groups: Vec::new() };
        for task in 0..plan.experiment.tasks.len() {
            plan.add_variants(task)?;
            plan.add_outsiders(task)?;
        }
        // Dealt out in this order, the large groups spread over the shards.
        plan.groups.sort_by_key(|group| Reverse(group.cells.len()));
        Ok(plan)
    }

    fn add_variants(&mut self, index: usize) -> Result<()> {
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
                    experiment.share,
                    experiment.assess
                ]);
                for &seed in &variant.entry.seeds {
                    fits.push(Fit {
                        task: index,
                        variant: variant_index,
                        point,
                        seed,
                        key: key(&parts, seed),
                    });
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

    /// Each method from outside has a group of its own, since it shares no work.
    fn add_outsiders(&mut self, index: usize) -> Result<()> {
        let Self { experiment, inputs, fits, groups } = self;
        let (task, set) = (&experiment.tasks[index], &experiment.data[experiment.tasks[index].data]);
        let data = json!([inputs.identity(task, set), set.preprocess.as_deref().map(Step::names)]);
        for (variant, Outsider { entry, origin }) in (experiment.variants.len()..).zip(&experiment.outsiders)
        {
            let first = fits.len();
            for &seed in &entry.seeds {
                let own = match origin {
                    Origin::Estimator(estimator) => json!([entry.label, estimator.identity]),
                    Origin::Files(files) => json!([
                        files.name(&task.name, seed),
                        predictions_checksum(files, task, seed, experiment.tasks.len())
                            .map_err(|error| error.at(&files.place))?
                    ]),
                };
                let key = key(&json!([VERSION, data, own, experiment.assess]), seed);
                fits.push(Fit { task: index, variant, point: 0, seed, key });
            }
            groups.push(Group { task: task.name.clone(), cells: (first..fits.len()).collect() });
        }
        Ok(())
    }

    /// The groups of one shard.
    pub fn groups(&self, shard: Shard) -> impl Iterator<Item = &Group> {
        self.groups.iter().skip(shard.number - 1).step_by(shard.count)
    }

    /// The task of a group, which may have come from another process.
    pub(crate) fn task_of(&self, group: &Group) -> Result<&Task> {
        let outsider =
            |cell: usize| self.experiment.outsider(self.fits[cell].variant).map(|own| &own.entry.label);
        let holds = |index: usize, cell: usize| {
            self.fits.get(cell).is_some_and(|fit| fit.task == index)
                && outsider(cell) == outsider(group.cells[0])
        };
        let index = self.experiment.tasks.iter().position(|task| task.name == group.task);
        let index = index.filter(|&index| group.cells.iter().all(|&cell| holds(index, cell)));
        let foreign = || Error::input(format!("the group of task '{}' is not of this plan", group.task));
        Ok(&self.experiment.tasks[index.ok_or_else(foreign)?])
    }

    /// The method from outside whose cells these are.
    pub(crate) fn outsider_of(&self, group: &Group) -> Option<&Outsider> {
        self.experiment.outsider(self.fits.get(*group.cells.first()?)?.variant)
    }

    /// Reads the data and the files of predictions of a shard's tasks, so that a fault shows before any fit.
    pub fn check(&self, shard: Shard) -> Result<()> {
        self.kind(shard).map(drop)
    }

    /// What the tasks predict, if they pass [`Self::check`].
    pub(crate) fn kind(&self, shard: Shard) -> Result<transom_core::Task> {
        let mut kinds = Vec::new();
        for task in &self.experiment.tasks {
            let groups = Vec::from_iter(self.groups(shard).filter(|group| group.task == task.name));
            if groups.is_empty() {
                continue;
            }
            let problem = self.inputs.admit(task, &self.experiment.data[task.data])?.problem;
            kinds.push(problem.schema().task());
            for group in groups {
                let Some(Outsider { origin: Origin::Files(files), .. }) = self.outsider_of(group) else {
                    continue;
                };
                for &cell in &group.cells {
                    answers::read(&files.spec(&task.name, self.fits[cell].seed), &problem)
                        .map_err(|error| error.at(format!("{}: task {}", files.place, task.name)))?;
                }
            }
        }
        one_kind(kinds)
    }

    pub(crate) fn design(&self, shards: usize) -> Design {
        let Experiment { title, file_name, against, data, tasks, .. } = &self.experiment;
        let mut shard_of = vec![0; self.fits.len()];
        for (index, group) in self.groups.iter().enumerate() {
            group.cells.iter().for_each(|&cell| shard_of[cell] = index % shards + 1);
        }
        let cell = |(fit, shard): (&Fit, usize)| Cell {
            task: tasks[fit.task].name.clone(),
            label: self.experiment.entry(fit.variant).label.clone(),
            point: fit.point,
            seed: fit.seed,
            shard,
            key: fit.key.clone(),
        };
        Design {
            format: FORMAT,
            version: VERSION.to_owned(),
            title: title.clone(),
            experiment: Some(file_name.clone()),
            against: against.clone(),
            checksums: self.inputs.checksums(),
            tasks: tasks
                .iter()
                .map(|task| TaskName { name: task.name.clone(), data: data[task.data].name.clone() })
                .collect(),
            entries: self.experiment.entries().cloned().collect(),
            shards,
            cells: self.fits.iter().zip(shard_of).map(cell).collect(),
        }
    }
}

fn key(parts: &Value, seed: u64) -> String {
    checksum::of_text(&format!("{parts} {seed}"))[..32].to_owned()
}

/// The checksum of the file of predictions for one of so many `tasks`.
fn predictions_checksum(files: &Files, task: &Task, seed: u64, tasks: usize) -> Result<String> {
    if tasks > 1 && !files.pattern.contains("{task}") {
        return Err(Error::input("each task has its own predictions, so their path needs {task} in it"));
    }
    let path = split_spec(&files.spec(&task.name, seed)).0;
    if !path.is_file() {
        return Err(Error::input(format!(
            "there is no file {} with the predictions for task {}; 'transom export' writes the rows to predict",
            path.display(),
            task.name
        )));
    }
    checksum::of_file(&path).map_err(|error| unreadable(&path, error))
}

/// The checksums of files that settings name, such as a network's weights.
fn named_files(variant: &Variant, settings: &Settings) -> Result<Vec<String>> {
    let texts = variant.method.settings.iter().filter(|setting| setting.range == Range::Text);
    let paths = texts.filter_map(|setting| Some(PathBuf::from(settings.get(setting.name)?.to_string())));
    let paths = paths.filter(|path| path.is_file());
    paths.map(|path| checksum::of_file(&path).map_err(|error| unreadable(&path, error))).collect()
}
