//! An experiment file, read and checked. Every mistake is reported with its line.

mod data;
mod file;
mod held_out;
mod outsider;
mod variant;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use data::{DataSet, Part, Steps, Task};
pub use outsider::Estimator;
pub(crate) use outsider::{Files, Origin, Outsider};
use transom_core::{Error, Method, Result, did_you_mean};
pub(crate) use variant::Variant;

use self::file::{File, in_order};
use crate::document::Document;
use crate::stored::{Entry, Published};

/// No adaptation where the usual baseline cannot be fitted. A file that lists it needs no other.
const ON_PHOTOS: &str = "source-only";

#[derive(Debug, Clone, Default)]
pub struct Experiment {
    pub(crate) title: String,
    /// Without its folder.
    pub(crate) file_name: String,
    pub(crate) against: Option<String>,
    /// Whether fits share graphs and factorisations.
    pub(crate) share: bool,
    /// Whether fits are assessed even where the target has labels.
    pub(crate) assess: bool,
    pub(crate) save_predictions: bool,
    /// Whether only some of the file's methods or tasks were asked for.
    pub(crate) is_part: bool,
    pub(crate) data: Vec<DataSet>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) variants: Vec<Variant>,
    pub(crate) outsiders: Vec<Outsider>,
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
            file_name: path.file_name().unwrap_or_default().display().to_string(),
            share: file.share.unwrap_or(true),
            assess: file.assess,
            save_predictions: file.save_predictions,
            seeds: file.seeds.as_ref().map_or(Ok(vec![0]), |seeds| variant::read_seeds(&document, seeds))?,
            ..Self::default()
        };
        let mut baseline = named_baseline(&document, &file)?;
        if let Some(name) = &file.base {
            let path = path.with_file_name(name.get_ref());
            let base = Document::read(&path).map_err(|error| error.at(document.place(name)))?;
            let base_file: File = base.parse()?;
            if base_file.base.is_some() {
                return Err(document.error(name, format!("'{name}' has a base of its own; name that one")));
            }
            baseline = baseline.or(named_baseline(&base, &base_file)?);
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
        experiment.add_methods(&document, &file, path.parent().unwrap_or(path), baseline)?;
        Ok(Self { is_part: false, ..experiment })
    }

    /// Adds a file's data sets, tasks and published figures.
    fn add_data(&mut self, document: &Document, file: &File, path: &Path) -> Result<()> {
        for (name, written) in in_order(&file.data) {
            if self.data.iter().any(|set| set.name == *name.get_ref()) {
                return Err(document.error(name, format!("the base has a data set '{name}' already")));
            }
            let tasks =
                data::tasks(document, path.parent().unwrap_or(path), (self.data.len(), name), written)?;
            if tasks.is_empty() {
                return Err(
                    document.error(name, format!("data set '{name}' has no task; one needs two domains"))
                );
            }
            tasks.into_iter().try_for_each(|task| self.add_task(task))?;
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

    /// `baseline` is the method that the file or its base names as no adaptation.
    fn add_methods(
        &mut self,
        document: &Document,
        file: &File,
        beside: &Path,
        baseline: Option<&'static Method>,
    ) -> Result<()> {
        let lists = |name: &str| {
            file.method.iter().any(|own| own.name.get_ref() == name && own.predictions.is_none())
        };
        let on_photos = || transom::method(ON_PHOTOS).ok().filter(|_| lists(ON_PHOTOS));
        let baseline = baseline.or_else(on_photos).unwrap_or_else(transom::baseline);
        if !lists(baseline.name) {
            self.variants.push(Variant::plain(baseline, &self.data, &self.seeds)?);
        }
        for written in &file.method {
            if let Some(pattern) = &written.predictions {
                let mut outsider = Outsider::read(document, written, pattern, beside, &self.seeds)?;
                self.complete(&mut outsider.entry, document, written)?;
                self.outsiders.push(outsider);
            } else {
                let mut variant = Variant::read(document, written, &self.data, &self.seeds)?;
                self.complete(&mut variant.entry, document, written)?;
                self.variants.push(variant);
            }
        }
        self.variants.iter_mut().for_each(|own| own.entry.baseline = own.method.name == baseline.name);
        if let Some(name) = &file.against {
            let known = Vec::from_iter(self.entries().filter(|own| own.is_single()).map(|own| &*own.label));
            if !known.contains(&name.get_ref().as_str()) {
                let hint = did_you_mean(name.get_ref(), known);
                return Err(document.error(name, format!("'{name}' is not a method with one column; {hint}")));
            }
            self.against = Some(name.get_ref().clone());
        }
        Ok(())
    }

    /// Reads the keys that any method takes, whether it is transom's or from outside.
    fn complete(&self, entry: &mut Entry, document: &Document, written: &file::Method) -> Result<()> {
        let label = written.label.as_ref().unwrap_or(&written.name);
        if self.labels().any(|known| known == label.get_ref()) {
            return Err(
                document.error(label, format!("'{label}' is listed twice; give each its own 'label'"))
            );
        }
        entry.label = label.get_ref().clone();
        if let Some(seeds) = &written.seeds {
            entry.seeds = variant::read_seeds(document, seeds)?;
        }
        if let Some(name) = &written.published {
            let figures = self.published.get(name.get_ref()).ok_or_else(|| {
                let hint = did_you_mean(name.get_ref(), self.published.keys().map(String::as_str));
                document.error(name, format!("there is no [published.{name}]; {hint}"))
            })?;
            entry.published = Some(figures.clone());
        }
        Ok(())
    }

    /// Those of the variants, and then those of the outsiders.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.variants.iter().map(|own| &own.entry).chain(self.outsiders.iter().map(|own| &own.entry))
    }

    /// The outsider at this place among the [`entries`](Self::entries), unless that is a variant's.
    pub(crate) fn outsider(&self, index: usize) -> Option<&Outsider> {
        self.outsiders.get(index.checked_sub(self.variants.len())?)
    }

    pub(crate) fn entry(&self, index: usize) -> &Entry {
        self.outsider(index).map_or_else(|| &self.variants[index].entry, |outsider| &outsider.entry)
    }

    fn labels(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|entry| entry.label.as_str())
    }

    /// Adds a method whose predictions are in files. In their path, `{task}` and `{seed}` stand for those of a fit.
    pub fn with_files(self, label: &str, pattern: &str) -> Result<Self> {
        let files =
            Files { pattern: pattern.to_owned(), beside: PathBuf::new(), place: format!("method '{label}'") };
        self.with_outsider(label, Origin::Files(files))
    }

    /// Adds a method that the caller fits. See [`Plan::trial`](crate::Plan::trial).
    pub fn with_estimator(self, label: &str, estimator: Estimator) -> Result<Self> {
        self.with_outsider(label, Origin::Estimator(estimator))
    }

    fn with_outsider(mut self, label: &str, origin: Origin) -> Result<Self> {
        if label.is_empty() || self.labels().any(|known| known == label) {
            let listed = self.labels().collect::<Vec<_>>().join(", ");
            return Err(Error::input(format!(
                "'{label}' cannot name another method; the experiment lists {listed}"
            )));
        }
        let mut outsider = Outsider::new(label, origin, &self.seeds);
        outsider.entry.added = true;
        self.outsiders.push(outsider);
        Ok(self)
    }

    /// Assesses every fit if that is `wanted`, whatever the file says.
    pub fn with_assessments(self, wanted: bool) -> Self {
        Self { assess: self.assess || wanted, ..self }
    }

    /// Keeps each fit's prediction for each row if that is `wanted`, whatever the file says.
    pub fn with_saved_predictions(self, wanted: bool) -> Self {
        Self { save_predictions: self.save_predictions || wanted, ..self }
    }

    /// Keeps the methods with these labels or names, those that were added from outside, and no adaptation. One that
    /// the file lacks is added with its default settings. An empty list keeps all.
    pub fn with_methods(mut self, names: &[String]) -> Result<Self> {
        let named = |entry: &Entry, name: &String| entry.label == *name || entry.method == *name;
        for name in names {
            if !self.entries().any(|entry| named(entry, name)) {
                let method = transom::method(name).map_err(|error| {
                    let listed = self.labels().collect::<Vec<_>>().join(", ");
                    Error::input(format!("{error}; the experiment lists {listed}"))
                })?;
                self.variants.push(Variant::plain(method, &self.data, &self.seeds)?);
            }
        }
        if !names.is_empty() {
            self.is_part = true;
            let kept =
                |entry: &Entry| entry.baseline || entry.added || names.iter().any(|name| named(entry, name));
            self.variants.retain(|variant| kept(&variant.entry));
            self.outsiders.retain(|outsider| kept(&outsider.entry));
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
        if names.is_empty() {
            return Ok(self);
        }
        let is_set = |name: &String| self.data.iter().any(|set| set.name == *name);
        // Of the tasks that may have a name, one that is spelled out has it, or else the one that spells most of it.
        let owner = |name: &String| {
            let answering = self
                .tasks
                .iter()
                .filter(|task| task.answers_to(name) && !(is_set(name) && task.held_out.is_some()));
            answering.max_by_key(|task| task.name.len()).map(|task| &task.name)
        };
        let in_set = |task: &Task, name: &String| self.data[task.data].name == *name;
        let known = |name: &String| owner(name).is_some() || self.tasks.iter().any(|task| in_set(task, name));
        if let Some(name) = names.iter().find(|name| !known(name)) {
            let known =
                self.tasks.iter().map(|task| &*task.name).chain(self.data.iter().map(|set| &*set.name));
            return Err(Error::input(format!("unknown task '{name}'; {}", did_you_mean(name, known))));
        }
        let (mut kept, mut narrowed) = (Vec::new(), false);
        for task in &self.tasks {
            let own = Vec::from_iter(names.iter().filter(|name| owner(name) == Some(&task.name)).cloned());
            let (whole, mut task) = (names.iter().any(|name| in_set(task, name)), task.clone());
            if !whole && own.is_empty() {
                narrowed = true;
                continue;
            }
            if let Some(held_out) = task.held_out.as_mut().filter(|_| !whole) {
                (held_out.only, narrowed) = (Some(own), true);
            }
            kept.push(task);
        }
        self.tasks = kept;
        if narrowed {
            self.is_part = true;
            // A mean of all the tasks says nothing about some of them.
            let entries = self.variants.iter_mut().map(|own| &mut own.entry);
            let entries = entries.chain(self.outsiders.iter_mut().map(|own| &mut own.entry));
            entries.filter_map(|entry| entry.published.as_mut()).for_each(|figures| figures.mean = None);
        }
        Ok(self)
    }

    /// Spells out the leave-one-domain-out tasks. `domains` gives the values of a column in a task's table.
    pub(crate) fn spell_out(
        &mut self,
        domains: impl Fn(&Part, &DataSet, &str) -> Result<Vec<String>>,
    ) -> Result<()> {
        for task in std::mem::take(&mut self.tasks) {
            let Some(held_out) = &task.held_out else {
                self.add_task(task)?;
                continue;
            };
            let domains = domains(&task.target, &self.data[task.data], &held_out.column)?;
            let tasks = task.spelled_out(held_out, &domains).map_err(|error| error.at(&task.place))?;
            tasks.into_iter().try_for_each(|task| self.add_task(task))?;
        }
        Ok(())
    }

    fn add_task(&mut self, task: Task) -> Result<()> {
        if self.tasks.iter().any(|other| other.name == task.name) {
            return Err(Error::input(format!("two tasks are named '{}'", task.name)).at(task.place));
        }
        self.tasks.push(task);
        Ok(())
    }
}

/// The method that a file names as no adaptation.
fn named_baseline(document: &Document, file: &File) -> Result<Option<&'static Method>> {
    let method =
        |name: &file::Text| transom::method(name.get_ref()).map_err(|error| error.at(document.place(name)));
    file.baseline.as_ref().map(method).transpose()
}
