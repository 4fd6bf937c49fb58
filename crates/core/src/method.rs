//! The contract between a method and everything that runs one.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;
use transom_linalg::{Matrix, View};

use crate::preprocess::{self, Profile, Step};
use crate::typed::Declared;
use crate::{Context, Domain, Domains, Error, Result, Samples, Setting, Settings, Shape, Supervision, Task};

type Fit = fn(&Domains, &Settings, &Context) -> Result<Box<dyn Fitted>>;

/// Something that a problem can bring and that a method must declare, or else is refused. Several sources are not
/// among these: a method with no use for their domains pools them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Accepts {
    Classes,
    Values,
    Weights,
    /// Weights, when the labels are values. [`Self::Weights`] includes it.
    WeightedValues,
    LabelledTarget,
    Photos,
}

impl Accepts {
    pub fn task(task: Task) -> Self {
        if task == Task::Values { Self::Values } else { Self::Classes }
    }

    /// What a method must accept to be fitted to such a problem.
    pub fn needed(supervision: &Supervision, samples: Samples) -> Vec<Self> {
        let task = supervision.response.task();
        let weights = if task == Task::Values { Self::WeightedValues } else { Self::Weights };
        let others = [
            (samples == Samples::Photos).then_some(Self::Photos),
            supervision.weights.is_some().then_some(weights),
            (supervision.labelled_target_rows() > 0).then_some(Self::LabelledTarget),
        ];
        others.into_iter().flatten().chain([Self::task(task)]).collect()
    }

    /// Its name in a sentence.
    pub fn words(self) -> &'static str {
        match self {
            Self::Classes => "classes",
            Self::Values => "values",
            Self::Weights => "weights",
            Self::WeightedValues => "weights for values",
            Self::LabelledTarget => "labelled target rows",
            Self::Photos => "photos",
        }
    }
}

/// A method with its settings: a struct of [`settings!`](crate::settings!) that knows how to fit.
pub trait Algorithm: Declared {
    type Model: Fitted + DeserializeOwned;

    /// An estimate of the bytes that a fit needs on top of the data.
    fn memory(&self, shape: Shape) -> f64;

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Self::Model>;
}

/// The one declaration of a method. The command line, experiment files, Python and the reference derive from it.
#[derive(Debug)]
pub struct Method {
    /// The name on the command line.
    pub name: &'static str,
    /// The name in print and in Python, such as `JDA`.
    pub title: &'static str,
    /// One line of help.
    pub summary: &'static str,
    pub settings: &'static [Setting],
    pub accepts: &'static [Accepts],
    /// Whether it cannot do without labelled target rows.
    pub needs_labelled_target: bool,
    /// Whether the seed can change the result on data small enough to need no approximation.
    pub seeded: bool,
    /// The preprocessing used when the user names none.
    pub preprocess: fn(&Profile) -> Vec<Step>,
    /// An estimate of the bytes that a fit needs on top of the data.
    pub memory: fn(Shape, &Settings) -> Result<f64>,
    pub fit: Fit,
    /// Reads what [`Stored::to_bytes`] wrote. Call [`Fitted::check`] before using it.
    pub load: fn(&[u8]) -> Result<Box<dyn Fitted>>,
}

impl Method {
    /// The declaration of `A` as a method for classes that needs no seed, with the preprocessing of those that
    /// adapt. Struct update syntax changes any of that.
    pub const fn new<A: Algorithm>(name: &'static str, title: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            title,
            summary,
            settings: A::SETTINGS,
            accepts: &[Accepts::Classes],
            needs_labelled_target: false,
            seeded: false,
            preprocess: preprocess::adapting,
            memory: |shape, settings| Ok(A::read(settings)?.memory(shape)),
            fit: |domains, settings, context| Ok(Box::new(A::read(settings)?.fit(domains, context)?)),
            load: load::<A::Model>,
        }
    }

    pub fn accepts(&self, need: Accepts) -> bool {
        self.accepts.contains(&need) || need == Accepts::WeightedValues && self.accepts(Accepts::Weights)
    }

    /// Whether it can be fitted to a problem that brings these things and no others.
    pub fn suits(&self, brought: &[Accepts]) -> bool {
        brought.iter().all(|&own| self.accepts(own))
            && (!self.needs_labelled_target || brought.contains(&Accepts::LabelledTarget))
    }

    /// Checks `(name, value)` pairs against the declaration, and fills in the defaults.
    pub fn configure(&self, given: &[(&str, &str)]) -> Result<Settings> {
        Settings::resolve(self.name, self.settings, given)
    }
}

/// A fitted method. Rows are preprocessed, finite and row-major; each row's result depends on that row alone.
///
/// The serialised fields of an implementation are part of the model file format.
pub trait Fitted: Stored + Any + Send + Sync + std::fmt::Debug {
    /// The rows in the space where the domains have been brought together.
    fn transform(&self, rows: View, domain: Domain) -> Matrix;

    /// A row of outputs for each row of that domain.
    ///
    /// For classes they are scores that sum to 1, of which the largest is the prediction and its confidence.
    /// For values there are two: the prediction, and the root mean square error to expect of it under the shift.
    fn outputs(&self, rows: View, domain: Domain) -> Matrix;

    /// For each row, the class that scores highest. A model may have a shorter way to it.
    fn classes(&self, rows: View, domain: Domain) -> Vec<usize> {
        transom_linalg::rows::argmax(self.outputs(rows, domain).view())
    }

    /// Checks a loaded model's parts against each other, so that no file can make the other methods panic.
    /// A model of values has 0 `classes`.
    fn check(&self, features: usize, classes: usize) -> Result<()>;

    /// What the fit found, in plain words, given the names of the preprocessed features and of the classes.
    fn describe(&self, _features: &[String], _classes: &[String]) -> Vec<String> {
        Vec::new()
    }
}

impl dyn Fitted {
    /// The concrete model, if it is a `T`.
    pub fn downcast<T: Fitted>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

/// Serialisation as MessagePack with named fields.
pub trait Stored {
    fn to_bytes(&self) -> Result<Vec<u8>>;
}

impl<T: Serialize> Stored for T {
    fn to_bytes(&self) -> Result<Vec<u8>> {
        rmp_serde::to_vec_named(self)
            .map_err(|error| Error::failed(format!("cannot store the model: {error}")))
    }
}

fn load<T: Fitted + DeserializeOwned>(bytes: &[u8]) -> Result<Box<dyn Fitted>> {
    match rmp_serde::from_slice::<T>(bytes) {
        Ok(model) => Ok(Box::new(model)),
        Err(error) => Err(Error::input(format!("the model is damaged: {error}"))),
    }
}

/// For [`Fitted::check`]: an error that names `part` unless it is `sound`.
pub fn require(sound: bool, part: &str) -> Result<()> {
    if sound {
        Ok(())
    } else {
        Err(Error::input(format!("the model is damaged: {part} does not fit the rest")))
    }
}
