//! Optimal transport, SOT and OTDA.
