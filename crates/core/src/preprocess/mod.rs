//! Preprocessing: the steps, the defaults for each kind of data, and their fitted form.

mod defaults;
mod fitted;
mod screen;
mod size;
mod step;

pub use defaults::{Kind, Profile, adapting, unadapted};
pub use fitted::{Preprocessor, Scaling, Stage};
pub use screen::Screen;
pub use step::Step;
