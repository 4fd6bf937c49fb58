//! The shared eigenproblem and the projection methods built on it.
//!
//! A [`Lift`] turns rows into features, a `Space` holds those features in their cheapest form, a `Pencil`
//! finds directions in it, and a [`Projection`] is the fitted result. Each file in `methods` reads like its paper.

mod align;
mod ending;
mod lift;
mod memory;
pub mod methods;
mod pencil;
mod projection;
mod ridge;
mod settings;
mod shared;
mod space;

pub use lift::Lift;
pub use projection::{Affine, Projection};
pub use space::Space;
pub use transom_learn::kernel::Kernel;
