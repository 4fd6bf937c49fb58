//! Transfer learning from a labelled domain to a shifted, unlabelled one.
//!
//! [`adapt`] takes two tables to a model and the target's predictions:
//!
//! ```
//! use transom::ndarray::array;
//! use transom::{Context, Labels, Options, adapt, table};
//!
//! let source = array![[0.0, 0.1], [0.2, 0.0], [5.0, 5.1], [5.2, 5.0]];
//! let labels = Labels::from_text(["low", "low", "high", "high"].map(Some));
//! let target = array![[0.9, 1.0], [6.0, 6.1]];
//!
//! let options = Options::new(transom::method("1nn")?, &[])?;
//! let (source, target) = (table("the source", &source).with_labels(labels), table("the target", &target));
//! let outcome = adapt(source, target, &options, &Context::new(0))?;
//! assert_eq!(outcome.model.labels(&outcome.predictions).collect::<Vec<_>>(), ["low", "high"]);
//! # Ok::<(), transom::Error>(())
//! ```
//!
//! Its stages are public, so that several fits can share work: [`admit`] turns tables into a
//! [`Problem`], [`Problem::prepare`] preprocesses it, and [`Prepared::fit`] gives a [`Model`].
//! [`Learner`], [`Classifier`] and [`Regressor`] offer the same through linfa's traits.

mod adapt;
mod assess;
mod gate;
mod learner;
pub mod limits;
mod matrices;
mod methods;
mod model;
mod pipeline;
mod reservoir;
mod scores;
mod threads;
mod watch;

pub use adapt::{Options, Outcome, adapt, fit};
pub use assess::Assessor;
pub use gate::{ColumnChoices, Cycle, Field, Role, Schema, Training, column};
pub use learner::{Classifier, FitError, Learner, Regressor, ValueLearner};
pub use matrices::{Rows, ToNalgebra, table};
pub use methods::{baseline, declaration, default_method, is_deep, method, methods};
pub use model::{Coverage, Decision, Encoded, Feed, Model, Predictions, Suggester};
pub use pipeline::{Prepared, Problem, admit};
pub use scores::{Scores, Truth};
pub use threads::thread_pool;
pub use watch::{Drift, Resemblance, Typical};

pub use linfa;
pub use nalgebra;
pub use ndarray;
pub use transom_core::assessment::{self, Assessment, Verdict};
pub use transom_core::preprocess::{Preprocessor, Step};
pub use transom_core::table::{Column, Labels, Table};
pub use transom_core::{
    Accepts, Context, Curve, Domain, Error, Fitted, Method, Progress, Result, Samples, Settings, Shape, Task,
};
#[cfg(feature = "deep")]
pub use transom_deep::{photo_crop, resnet_features};
pub use transom_eval::metrics::Errors;
pub use transom_eval::uncertainty::LEVEL as SCORE_LEVEL;
pub use transom_linalg::{Csr, Matrix, Numbers};
