//! Experiments through the library. The tests of killed runs and of fetching use the program, in tests/cli.

mod files;
mod real_data;
mod runs;
mod support;
mod tables;
mod tasks;
