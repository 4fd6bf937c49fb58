//! Domains, settings, the method contract, preprocessing and MMD weights.
