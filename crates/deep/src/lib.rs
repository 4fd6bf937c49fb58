//! SACNet, A-DADA, MCA and their baselines.
