//! The transom command.
