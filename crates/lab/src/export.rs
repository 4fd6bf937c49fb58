//! Each task's inputs as files, for a method in any language.

use std::fs;
use std::path::Path;

use transom_core::{Context, Error, Result};
use transom_io::{check_folder, csv_line, make_folder, write_atomic};

use crate::paths::file_name;
use crate::{Experiment, Handout, Plan, Shard};

const INDEX: &str = "tasks.csv";
const COLUMNS: [&str; 3] = ["task", "folder", "predicts"];

/// Writes a [`Handout`] for each task in a folder of its own, and a list of them. Returns how many there are.
pub fn export(mut experiment: Experiment, data: &Path, folder: &Path, context: &Context) -> Result<usize> {
    let mut index = csv_line(COLUMNS);
    let is_ours = fs::read_to_string(folder.join(INDEX)).is_ok_and(|text| text.starts_with(&index));
    if !is_ours && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(
            Error::input("it holds files that no export wrote; choose a new folder").at(folder.display())
        );
    }
    check_folder(folder)?;
    // Their files are made from what is written here, so they need not exist yet.
    experiment.outsiders.clear();
    let plan = Plan::new(experiment, data)?;
    let kind = plan.kind(Shard::ALL)?;

    let tasks = &plan.experiment.tasks;
    index.extend(tasks.iter().map(|task| csv_line([&task.name, &file_name(&task.name), kind.name()])));
    make_folder(folder)?;
    write_atomic(folder.join(INDEX), index)?;
    for (done, task) in tasks.iter().enumerate() {
        context.progress(&task.name, done, tasks.len())?;
        let set = &plan.experiment.data[task.data];
        let handout =
            Handout::new(plan.inputs.admit(task, set)?.problem, set.preprocess.as_deref(), context)?;
        handout.write(&folder.join(file_name(&task.name)))?;
    }
    Ok(tasks.len())
}
