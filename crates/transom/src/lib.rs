//! Transfer learning from a labelled domain to a shifted, unlabelled one.
