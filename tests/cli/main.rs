//! End-to-end tests: they run the built program on files in a folder of their own.
//!
//! Those that use `each_method` cover every shallow method in the list.

mod any_rules;
mod assessment;
mod browser;
mod columns;
mod commands;
mod decisions;
#[cfg(feature = "deep")]
mod deep_models;
mod defaults;
mod encodings;
mod errors;
mod experiments;
mod features;
mod fetch;
mod formats;
mod hard_data;
mod labels;
mod lines;
mod manual;
mod models;
mod new_rows;
mod outside;
mod peers;
mod process;
mod regression;
mod reports;
mod rules;
mod sheet;
mod suggest;
mod support;
mod training;
mod values;
