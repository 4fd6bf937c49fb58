//! Finding the source's labels.

use std::collections::HashSet;

use transom_core::table::{Declared, Labels, Table};
use transom_core::{Error, Result, Task};
use transom_linalg::Numbers;

use super::cells::{self, no_such_column};
use super::choices::ColumnChoices;
use super::{response, survey};

/// Looking down every column of a sparse table with more than these would take too long.
const MOST_SPARSE_CANDIDATES: usize = 256;

/// Whether the column has a name that label columns usually have. Beside `x` or `z`, `y` is a coordinate.
pub fn has_usual_name(table: &Table, column: usize) -> bool {
    let is = |name: &str, other: &str| name.eq_ignore_ascii_case(other);
    cells::name(table, column).is_some_and(|name| {
        let coordinate = is(name, "y") && cells::names(table).any(|other| is(other, "x") || is(other, "z"));
        !coordinate && transom_io::is_label_name(name)
    })
}

/// The source's labels, and the column that holds them unless the file keeps them apart.
pub fn find(
    source: &Table,
    target: &Table,
    choices: &ColumnChoices,
    ignored: &[usize],
    notices: &mut Vec<String>,
) -> Result<(Option<usize>, Labels)> {
    let column = match (choices.label.as_deref(), &source.labels) {
        (Some(name), _) => cells::find(source, name).ok_or_else(|| no_such_column(source, name))?,
        (None, Some(labels)) => return Ok((None, labels.clone())),
        (None, None) if source.columns.is_empty() => {
            let fault = "there are no labels; name their array, as in file.npz:X,y, their column with --label, or their file with --source-labels";
            return Err(Error::input(fault).at(&source.origin));
        }
        (None, None) => {
            let open = |column: &usize| !ignored.contains(column) && may_be_label(source, *column);
            let columns: Vec<usize> = (0..source.columns.len()).filter(open).collect();
            let evident = if cells::has_header(source) { by_name } else { by_position };
            let plausible = if choices.task == Some(Task::Values) { holds_numbers } else { holds_classes };
            let column =
                evident(source, target, &columns, plausible).map_err(|error| error.at(&source.origin))?;
            if !has_usual_name(source, column) {
                let title = cells::title(source, column);
                notices.push(format!("{}: took column {title} for the labels", source.origin));
            }
            column
        }
    };
    Ok((Some(column), cells::labels(source, column)))
}

/// An index is no label, but what a file keeps beside its features may be.
fn may_be_label(source: &Table, column: usize) -> bool {
    let is_vast =
        matches!(source.numbers, Numbers::Sparse(_)) && source.columns.len() > MOST_SPARSE_CANDIDATES;
    match source.columns[column].declared {
        Declared::Annotation => has_usual_name(source, column) || holds_classes(source, column),
        Declared::Nothing if is_vast && column + 1 < source.columns.len() => has_usual_name(source, column),
        _ => !survey::is_index(source, column),
    }
}

/// The column with a usual name, or the one that only the source fills.
fn by_name(source: &Table, target: &Table, columns: &[usize], plausible: Plausible) -> Result<usize> {
    let filled = cells::names(target).enumerate().filter(|(column, _)| !cells::is_empty(target, *column));
    let in_target: HashSet<String> = filled.map(|(_, name)| Labels::loose_key(name)).collect();
    let lacked = |column: usize| {
        cells::has_header(target)
            && cells::name(source, column).is_some_and(|name| !in_target.contains(&Labels::loose_key(name)))
            && !cells::is_empty(source, column)
    };
    let among = |test: &dyn Fn(usize) -> bool| -> Vec<usize> {
        columns.iter().copied().filter(|&column| test(column)).collect()
    };
    let (usual, own) = (among(&|column| has_usual_name(source, column)), among(&lacked));
    let own_labels: Vec<usize> = own.iter().copied().filter(|&column| plausible(source, column)).collect();
    if let [column] = among(&|column| has_usual_name(source, column) && lacked(column))[..] {
        return Ok(column);
    }
    match (&usual[..], &own[..], &own_labels[..]) {
        ([column], _, []) | ([], [column], _) | ([], _, [column]) => Ok(*column),
        // Weka takes the last attribute.
        ([], [], _)
            if source.columns.last().is_some_and(|last| last.declared == Declared::Category)
                && columns.last() == Some(&(source.columns.len() - 1)) =>
        {
            Ok(source.columns.len() - 1)
        }
        ([], [], _) => Err(unclear(source, &among(&|column| plausible(source, column)))),
        (_, _, []) => {
            Err(unclear(source, &among(&|column| usual.contains(&column) || own.contains(&column))))
        }
        _ => {
            let lacking = cells::list(own_labels.iter().map(|&column| cells::title(source, column)));
            let candidates = among(&|column| usual.contains(&column) || own_labels.contains(&column));
            Err(Error::input(format!("{}; {} lacks {lacking}", unclear(source, &candidates), target.origin)))
        }
    }
}

/// With no header: the first or last column, if it is the only one of text or the only one with few values.
fn by_position(source: &Table, target: &Table, columns: &[usize], plausible: Plausible) -> Result<usize> {
    let at_an_end = |column: &usize| [columns.first(), columns.last()].contains(&Some(column));
    // A target that is one column narrower shows that a label is there; otherwise every column competes.
    let narrower = target.numbers.ncols() + 1 == source.numbers.ncols();
    let competing = columns.iter().copied().filter(|column| !narrower || at_an_end(column));
    let candidates: Vec<usize> = competing.filter(|&column| plausible(source, column)).collect();
    let text: Vec<usize> =
        candidates.iter().copied().filter(|&column| cells::levels(source, column).is_some()).collect();
    let text_in_target = target.columns.iter().any(|column| column.levels.is_some());
    match (&candidates[..], &text[..]) {
        ([column], _) if at_an_end(column) => Ok(*column),
        (_, [column]) if at_an_end(column) && !(narrower && text_in_target) => Ok(*column),
        _ => Err(unclear(source, &candidates)),
    }
}

/// Whether a column's cells could be the labels.
type Plausible = fn(&Table, usize) -> bool;

fn holds_numbers(table: &Table, column: usize) -> bool {
    cells::levels(table, column).is_none()
}

/// Whether a column's cells could be classes: text or whole numbers, with several rows to a value.
fn holds_classes(table: &Table, column: usize) -> bool {
    if cells::values(table, column).any(|value| value.is_finite() && value.fract() != 0.0) {
        return false;
    }
    let Labels { names, codes } = cells::labels(table, column);
    names.len() >= 2 && names.len() <= (codes.len() / 2).max(5) && !response::too_varied(&names, codes.len())
}

fn unclear(source: &Table, candidates: &[usize]) -> Error {
    // Labels usually come last or first, so those are shown even when the list is cut short.
    let ordered = candidates.iter().rev().take(1).chain(candidates.iter().rev().skip(1).rev());
    let hint = match cells::list(ordered.map(|&column| cells::title(source, column))) {
        list if list.is_empty() => "no column looks like classes".to_owned(),
        list => format!("candidates: {list}"),
    };
    Error::input(format!("cannot tell which column holds the labels; name it with --label ({hint})"))
}
