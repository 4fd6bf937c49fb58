//! The three kinds of evidence for a recipe: the target's own rows, rehearsal on source domains, and labelled target rows.

pub(crate) mod drift;
pub(crate) mod labels;
pub(crate) mod rehearsal;
pub(crate) mod shift;
pub(crate) mod structure;
