//! What each report shows.

mod classes;
mod confusion;
mod domains;
mod experiment;
mod fit;
mod rules;
mod sot;
mod surrogate;
mod values;

pub use experiment::experiment_page;
pub use fit::fit_page;
pub use rules::rules_page;
pub use surrogate::surrogate_page;
