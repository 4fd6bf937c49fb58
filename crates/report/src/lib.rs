//! Rules in words, plots and self-contained pages.
//!
//! [`Surrogate`] reads any model as rules, [`Attribution`] explains one of its predictions, and [`Rules`] reads a FIMR
//! model's own. Each gives text or JSON. [`fit_page`], [`surrogate_page`], [`rules_page`] and [`experiment_page`] each
//! give a [`Page`], which is one HTML document and a list of SVG [`Plot`]s.
//! Nothing here reads or writes a file.
//!
//! ```
//! use transom::ndarray::Array2;
//! use transom::{Context, Labels, Options, adapt, table};
//! use transom_report::{Attribution, Rules, Surrogate, fit_page};
//!
//! let rows = Array2::from_shape_fn((40, 2), |(i, j)| (i % 2 * 10) as f64 + ((i + 7 * j) as f64).sin());
//! let labels = Labels::from_text((0..40).map(|i| Some(["off", "on"][i % 2])));
//! let (source, target) = (table("source", &rows).with_labels(labels), table("target", &(&rows + 1.0)));
//! let (options, context) = (Options::new(transom::method("fimr")?, &[("rules", "2")])?, Context::new(0));
//! let outcome = adapt(source, target.clone(), &options, &context)?;
//!
//! assert!(Rules::of(&outcome.model)?.text().contains("x1 is high"));
//! assert_eq!(Surrogate::fit(&outcome.model, &target, &context)?.found.fidelity.share, 1.0);
//! assert!(Attribution::of(&outcome.model, &target, 2, &target, &context)?.text().contains("predicted as on"));
//! assert!(fit_page(&outcome, &context)?.html().contains("<svg"));
//! # Ok::<(), transom::Error>(())
//! ```

pub mod assessment;
mod attribution;
mod embedding;
mod html;
pub mod layout;
mod pages;
mod plot;
pub mod resemblance;
mod rules;
pub mod summary;
mod surrogate;
mod units;

pub use attribution::Attribution;
pub use html::Page;
pub use pages::{experiment_page, fit_page, rules_page, surrogate_page};
pub use plot::Plot;
pub use rules::{Explanation, Rules, Verdict};
pub use surrogate::Surrogate;
