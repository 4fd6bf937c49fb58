//! The options that save a report, which several commands share.

use std::path::{Path, PathBuf};

use transom::{Error, Result};
use transom_io::{check_folder, make_folder, write_atomic};
use transom_report::Page;

use crate::outputs;

#[derive(clap::Args)]
pub struct PageArgs {
    /// Write a report: one HTML page that loads nothing from outside
    #[arg(long, value_name = "PAGE")]
    pub report: Option<PathBuf>,
    /// Write each plot of the report as an SVG file in this folder
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
}

impl PageArgs {
    pub fn wanted(&self) -> bool {
        self.report.is_some() || self.svg.is_some()
    }

    /// As [`outputs::check`], for the report together with the command's other outputs.
    pub fn check<'a>(&'a self, others: impl IntoIterator<Item = &'a PathBuf>, inputs: &[&str]) -> Result<()> {
        if self.report.as_deref().is_some_and(outputs::is_stdout) {
            return Err(Error::input("--report needs the name of a file"));
        }
        self.svg.iter().try_for_each(|folder| check_folder(folder))?;
        outputs::check(others.into_iter().chain(&self.report), inputs)
    }

    /// Saves what was asked for. The page is made only if something was.
    pub fn save(&self, page: impl FnOnce() -> Result<Page>) -> Result<()> {
        if !self.wanted() {
            return Ok(());
        }
        let page = page()?;
        self.report.iter().try_for_each(|path| write_atomic(path, page.html().as_bytes()))?;
        self.svg.iter().try_for_each(|folder| save_plots(&page, folder))
    }
}

fn save_plots(page: &Page, folder: &Path) -> Result<()> {
    make_folder(folder)?;
    page.plots()
        .iter()
        .try_for_each(|plot| write_atomic(folder.join(format!("{}.svg", plot.name)), plot.svg.as_bytes()))
}
