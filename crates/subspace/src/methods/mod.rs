//! One file for each method.

mod cmms;
mod coral;
mod fimr;
mod gfk;
mod jda;
mod meda;
mod pca;
mod sa;
mod tjm;
mod tsl;

pub use cmms::CMMS;
pub use coral::CORAL;
pub use fimr::FIMR;
pub use gfk::GFK;
pub use jda::{JDA, TCA};
pub use meda::MEDA;
pub use pca::PCA;
pub use sa::SA;
pub use tjm::TJM;
pub use tsl::TSL;
