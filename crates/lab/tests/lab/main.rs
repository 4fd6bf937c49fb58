//! Experiments through the library. The tests of killed runs and of fetching use the program, in tests/cli.

mod files;
mod outside;
mod real_data;
mod rows;
mod runs;
mod support;
mod tables;
mod tasks;
