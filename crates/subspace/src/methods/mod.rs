//! The list of methods that map features, and one file for each.

pub mod augment;
pub mod cmms;
pub mod coral;
pub mod dipls;
pub mod fimr;
pub mod gfk;
pub mod jda;
pub mod meda;
pub mod pca;
pub mod sa;
pub mod tjm;
pub mod tsl;

pub static ALL: &[&transom_core::Method] = &[
    &pca::PCA,
    &jda::TCA,
    &jda::JDA,
    &fimr::FIMR,
    &gfk::GFK,
    &tsl::TSL,
    &tjm::TJM,
    &sa::SA,
    &coral::CORAL,
    &meda::MEDA,
    &cmms::CMMS,
    &dipls::DIPLS,
    &augment::AUGMENT,
];
