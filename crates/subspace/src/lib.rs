//! The shared eigenproblem and the projection methods built on it.
