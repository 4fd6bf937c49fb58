//! An experiment file, read and checked. Every mistake is reported with its line.

mod data;
mod file;
mod variant;

use std::collections::BTreeMap;
use std::path::Path;

pub(crate) use data::{DataSet, Part, Steps, Task};
use transom_core::{Error, Result, did_you_mean};
use transom_eval::NEAREST;
pub(crate) use variant::Variant;

use self::file::{File, in_order};
use crate::document::Document;
use crate::stored::{Published, is_baseline};

#[derive(Debug, Clone, Default)]
pub struct Experiment {
    pub(crate) title: String,
    pub(crate) against: Option<String>,
    /// Whether fits share graphs and factorisations.
    pub(crate) share: bool,
    /// Whether only some of the file's methods or tasks were asked for.
    pub(crate) is_part: bool,
    pub(crate) data: Vec<DataSet>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) variants: Vec<Variant>,
    seeds: Vec<u64>,
    published: BTreeMap<String, Published>,
}

impl Experiment {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let file: File = document.parse()?;
        let mut experiment = Self {
            title: file
                .title
                .clone()
                .unwrap_or_else(|| path.file_stem().unwrap_or_default().display().to_string()),
            share: file.share.unwrap_or(true),
            seeds: file.seeds.as_ref().map_or(Ok(vec![0]), |seeds| variant::read_seeds(&document, seeds))?,
            ..Self::default()
        };
        if let Some(name) = &file.base {
            let path = path.with_file_name(name.get_ref());
            let base = Document::read(&path).map_err(|error| error.at(document.place(name)))?;
            let base_file: File = base.parse()?;
            if base_file.base.is_some() {
                return Err(document.error(name, format!("'{name}' has a base of its own; name that one")));
            }
            experiment.add_data(&base, &base_file, &path)?;
        }
        experiment.add_data(&document, &file, path)?;
        if experiment.tasks.is_empty() {
            return Err(Error::input("there is no data set; add a [data.NAME] table").at(path.display()));
        }
        if let Some(names) = &file.tasks {
            experiment =
                experiment.with_tasks(names.get_ref()).map_err(|error| error.at(document.place(names)))?;
        }
        experiment.add_methods(&document, &file)?;
        Ok(Self { is_part: false, ..experiment })
    }

    /// Adds a file's data sets, tasks and published figures.
    fn add_data(&mut self, document: &Document, file: &File, path: &Path) -> Result<()> {
        for (name, written) in in_order(&file.data) {
            if self.data.iter().any(|set| set.name == *name.get_ref()) {
                return Err(document.error(name, format!("the base has a data set '{name}' already")));
            }
            let tasks = data::tasks(document, path.parent().unwrap_or(path), self.data.len(), written)?;
            if tasks.is_empty() {
                return Err(
                    document.error(name, format!("data set '{name}' has no task; one needs two domains"))
                );
            }
            for task in tasks {
                if self.tasks.iter().any(|other| other.name == task.name) {
                    return Err(Error::input(format!("two tasks are named '{}'", task.name)).at(task.place));
                }
                self.tasks.push(task);
            }
            self.data.push(DataSet::read(document, name, written)?);
        }
        for (name, written) in &file.published {
            let file::Published { source, accuracy, mean } = written;
            if !accuracy.values().chain(mean).all(|percent| (0.0..=100.0).contains(percent)) {
                return Err(document.error(name, "published figures are percentages, from 0 to 100"));
            }
            let published = Published { source: source.clone(), accuracy: accuracy.clone(), mean: *mean };
            self.published.insert(name.get_ref().clone(), published);
        }
        Ok(())
    }

    fn add_methods(&mut self, document: &Document, file: &File) -> Result<()> {
        if !file.method.iter().any(|written| is_baseline(written.name.get_ref())) {
            self.variants.push(Variant::plain(&NEAREST, &self.data, &self.seeds)?);
        }
        for written in &file.method {
            let variant = Variant::read(document, written, &self.data, &self.seeds, &self.published)?;
            if self.labels().any(|label| label == variant.entry.label) {
                let message = format!("'{}' is listed twice; give each its own 'label'", variant.entry.label);
                return Err(document.error(written.label.as_ref().unwrap_or(&written.name), message));
            }
            self.variants.push(variant);
        }
        if let Some(name) = &file.against {
            let single = |variant: &&Variant| variant.entry.is_single();
            let known: Vec<&str> =
                self.variants.iter().filter(single).map(|v| v.entry.label.as_str()).collect();
            if !known.contains(&name.get_ref().as_str()) {
                let hint = did_you_mean(name.get_ref(), known);
                return Err(document.error(name, format!("'{name}' is not a method with one column; {hint}")));
            }
            self.against = Some(name.get_ref().clone());
        }
        Ok(())
    }

    fn labels(&self) -> impl Iterator<Item = &str> {
        self.variants.iter().map(|variant| variant.entry.label.as_str())
    }

    /// Keeps the methods with these labels or names, and no adaptation. One that the file lacks is added with
    /// its default settings. An empty list keeps all.
    pub fn with_methods(mut self, names: &[String]) -> Result<Self> {
        let named =
            |variant: &Variant, name: &String| variant.entry.label == *name || variant.method.name == name;
        for name in names {
            if !self.variants.iter().any(|variant| named(variant, name)) {
                let method = transom::method(name).map_err(|error| {
                    let listed = self.labels().collect::<Vec<_>>().join(", ");
                    Error::input(format!("{error}; the experiment lists {listed}"))
                })?;
                self.variants.push(Variant::plain(method, &self.data, &self.seeds)?);
            }
        }
        if !names.is_empty() {
            self.is_part = true;
            self.variants.retain(|variant| {
                variant.entry.is_baseline() || names.iter().any(|name| named(variant, name))
            });
            self.against = self.against.take().filter(|against| self.labels().any(|label| label == against));
        }
        Ok(self)
    }

    /// Moves the deep methods to that device.
    pub fn with_device(mut self, device: Option<&str>) -> Result<Self> {
        let Some(device) = device else { return Ok(self) };
        for Variant { method, setups, .. } in
            self.variants.iter_mut().filter(|variant| transom::is_deep(variant.method.name))
        {
            for settings in setups.iter_mut().flat_map(|setup| &mut setup.settings) {
                let given = settings.iter().filter(|(name, _)| settings.given(name));
                let given: Vec<_> = given.map(|(name, value)| (name, value.to_string())).collect();
                let pairs =
                    given.iter().map(|(name, value)| (*name, value.as_str())).chain([("device", device)]);
                *settings = method.configure(&pairs.collect::<Vec<_>>())?;
            }
        }
        Ok(self)
    }

    /// Keeps the tasks with these names, and those of data sets with these names. An empty list keeps all.
    pub fn with_tasks(mut self, names: &[String]) -> Result<Self> {
        let named = |task: &Task, name: &String| task.name == *name || self.data[task.data].name == *name;
        if let Some(name) = names.iter().find(|name| !self.tasks.iter().any(|task| named(task, name))) {
            let known =
                self.tasks.iter().map(|task| &*task.name).chain(self.data.iter().map(|set| &*set.name));
            return Err(Error::input(format!("unknown task '{name}'; {}", did_you_mean(name, known))));
        }
        let before = self.tasks.len();
        self.tasks.retain(|task| names.is_empty() || names.iter().any(|name| named(task, name)));
        if self.tasks.len() < before {
            self.is_part = true;
            // A mean of all the tasks says nothing about some of them.
            let published = self.variants.iter_mut().filter_map(|variant| variant.entry.published.as_mut());
            published.for_each(|figures| figures.mean = None);
        }
        Ok(self)
    }
}
