//! Labels that are kept in a file of their own.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use transom_core::table::{Labels, Table};
use transom_core::{Error, Result, did_you_mean};
use transom_linalg::Numbers;

use crate::cell::{self, is_label_name};
use crate::columns::column_labels;
use crate::format::{self, Contents};
use crate::hint::Hint;
use crate::{arrays, spelling, text};

/// A column of the file, from its first line on.
type Cells = Vec<String>;

pub struct LabelFile {
    origin: String,
    labels: Cells,
    /// The other columns, one of which may name the rows.
    others: Vec<Cells>,
    /// `None` until the number of rows tells.
    has_header: Option<bool>,
}

impl LabelFile {
    /// `names` is an array or a column, or a sheet and then perhaps a column.
    pub fn read(path: &Path, names: &[String], hint: &Hint) -> Result<Self> {
        let cells_of =
            |labels: Labels| (0..labels.codes.len()).map(move |row| labels.get(row).unwrap_or("").to_owned());
        let (contents, wanted) = match format::open(path, names) {
            Ok(contents @ Contents::Text(..)) => (contents, None),
            Err(error) if names.is_empty() => return Err(error),
            Ok(contents) => (contents, names.last()),
            Err(_) => (format::open(path, &names[..names.len() - 1])?, names.last()),
        };
        let (mut columns, mut has_header): (Vec<Cells>, _) = match contents {
            Contents::Arrays(entries) => {
                let labels = cells_of(arrays::labels_among(entries, names, hint.domain)?).collect();
                let origin = path.display().to_string();
                return Ok(Self { origin, labels, others: Vec::new(), has_header: Some(false) });
            }
            Contents::Table(table) => {
                let column = |j: usize| {
                    let name = table.columns[j].name.clone().unwrap_or_default();
                    [name].into_iter().chain(cells_of(column_labels(&table, j))).collect()
                };
                ((0..table.columns.len()).map(column).collect(), Some(true))
            }
            Contents::Text(blocks, delimiter) => (text::columns_of(*blocks, delimiter)?, None),
            Contents::Sound(_) => return Err(Error::input("this is a sound, not a list of labels")),
        };
        let own_label = hint.label.as_ref().filter(|name| columns.iter().any(|cells| cells[0] == **name));
        let chosen = choose(&columns, wanted.or(own_label))?;
        let labels: Cells = columns.remove(chosen).into_iter().map(shortened).collect();
        let first = labels[0].as_str();
        if is_label_name(first) && !labels[1..].contains(&labels[0])
            || wanted.is_some_and(|name| name == first)
        {
            has_header = Some(true);
        }
        Ok(Self { origin: path.display().to_string(), labels, others: columns, has_header })
    }

    /// Gives each row of `table` its label. An array is turned if its columns are what the labels count.
    pub fn attach(self, table: &mut Table) -> Result<()> {
        let (height, width) = (table.numbers.nrows(), table.numbers.ncols());
        let rows: Vec<usize> = if let Some(rows) = self.by_id(table)? {
            table.notices.push(format!("{}: matched the labels to the rows by their ids", self.origin));
            rows
        } else if let Some(rows) = self.in_order(height) {
            rows
        } else if let Some(rows) =
            self.in_order(width).filter(|_| table.columns.is_empty() && !table.open_ended)
        {
            table.numbers = match &table.numbers {
                Numbers::Dense(matrix) => Numbers::Dense(transom_linalg::rows::copy(matrix.t())),
                Numbers::Sparse(matrix) => Numbers::Sparse(matrix.transpose()),
            };
            rows
        } else {
            let count = self.labels.len() - usize::from(self.has_header == Some(true));
            let is_turned = [width, width.saturating_sub(1)].contains(&count);
            let remedy = match &self.labels[..] {
                [first, below @ ..] if self.has_header.is_none() && below.len() == height => {
                    format!("; if the first line is a header, give the file as FILE:{first}")
                }
                _ if is_turned => {
                    "; if it is text or a sheet whose samples are columns, give --transpose".to_owned()
                }
                _ => String::new(),
            };
            let fault = format!("there are {count} labels, but {} has {height} rows{remedy}", table.origin);
            return Err(Error::input(fault).at(&self.origin));
        };
        let label = |row: usize| self.labels.get(row).filter(|label| !cell::is_missing(label.as_bytes()));
        let mut notices = Vec::new();
        table.labels =
            Some(spelling::unify_labels(&Labels::from_text(rows.into_iter().map(label)), &mut notices));
        table.notices.extend(notices.iter().map(|notice| format!("{}: {notice}", self.origin)));
        Ok(())
    }

    /// The line of each of `count` rows, if there is one for each. Spreadsheets leave empty lines below them.
    fn in_order(&self, count: usize) -> Option<Vec<usize>> {
        let filled = self.labels.iter().rposition(|label| !label.is_empty()).map_or(0, |last| last + 1);
        [self.labels.len(), filled].into_iter().find_map(|lines| self.among_first(lines, count))
    }

    fn among_first(&self, lines: usize, count: usize) -> Option<Vec<usize>> {
        let (first, below) = self.labels[..lines].split_first()?;
        let is_number = |cell: &str| cell::resembles_number(cell.as_bytes());
        // pandas calls an unnamed series `0`, beside an index with no name.
        let beside_index = self.others.first().is_some_and(|cells| cells[0].is_empty());
        let may_be_name = beside_index || !below.contains(first) && (first == "0" || !is_number(first));
        let start = match self.has_header {
            Some(has_header) => usize::from(has_header),
            None => usize::from(below.len() == count && may_be_name),
        };
        (start + count == lines).then(|| (start..start + count).collect())
    }

    /// The line of each row, if both files have a column of the same ids. Past the end for an id with no label.
    fn by_id(&self, table: &Table) -> Result<Option<Vec<usize>>> {
        let is_count = |cells: &Cells| {
            let counts_from =
                |start: usize| cells[1..].iter().zip(start..).all(|(cell, i)| *cell == i.to_string());
            cells[0].is_empty() && (counts_from(0) || counts_from(1))
        };
        for ids in self.others.iter().filter(|cells| are_ids(cells) && !is_count(cells)) {
            let line_of: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
            let same_name = table.columns.iter().position(|column| column.name.as_ref() == Some(&ids[0]));
            let last_text = table.columns.iter().rposition(|column| column.levels.is_some());
            let first = (!table.columns.is_empty()).then_some(0);
            for column in [same_name, first, last_text].into_iter().flatten() {
                let own = column_labels(table, column);
                let lines: Vec<_> =
                    (0..own.codes.len()).map(|row| line_of.get(own.get(row)?).copied()).collect();
                let is_unique = own.names.len() == own.codes.iter().flatten().count();
                if is_unique && 2 * lines.iter().flatten().count() > lines.len() {
                    return Ok(Some(lines.into_iter().map(|line| line.unwrap_or(usize::MAX)).collect()));
                }
                if is_unique && Some(column) == same_name && !ids[0].is_empty() {
                    let fault =
                        format!("most of the ids in column '{}' of {} are not in it", ids[0], table.origin);
                    return Err(Error::input(fault).at(&self.origin));
                }
            }
        }
        Ok(None)
    }
}

/// `2` for the `2.000000000000000000e+00` that NumPy's `savetxt` and MATLAB's `save -ascii` write.
fn shortened(cell: String) -> String {
    let number = cell.parse::<f64>().ok().filter(|_| cell.contains("000e+") || cell.contains("000e-"));
    number.map_or(cell, |number| number.to_string())
}

fn are_ids(cells: &Cells) -> bool {
    let filled = || cells.iter().skip(1).filter(|cell| !cell.is_empty());
    !filled().any(|cell| *cell == cells[0]) && filled().collect::<HashSet<_>>().len() == filled().count()
}

/// The column that is `wanted`, has a usual name, or alone holds no ids.
fn choose(columns: &[Cells], wanted: Option<&String>) -> Result<usize> {
    let tops = || columns.iter().map(|cells| cells[0].as_str());
    if let Some(wanted) = wanted {
        let by_number = wanted.parse::<usize>().ok().filter(|number| (1..=columns.len()).contains(number));
        let found = tops().position(|name| name == wanted).or(by_number.map(|number| number - 1));
        return found.ok_or_else(|| {
            Error::input(format!("there is no column '{wanted}'; {}", did_you_mean(wanted, tops())))
        });
    }
    let has_fractions =
        |cells: &Cells| cells.iter().any(|cell| cell.parse().is_ok_and(|x: f64| x.fract() != 0.0));
    let tests: [&dyn Fn(&Cells) -> bool; 4] =
        [&|_| true, &|cells| is_label_name(&cells[0]), &|cells| !are_ids(cells), &has_fractions];
    let only = |test: &dyn Fn(&Cells) -> bool| {
        let mut passing = (0..columns.len()).filter(|&j| test(&columns[j]));
        passing.next().filter(|_| passing.next().is_none())
    };
    tests.into_iter().find_map(only).ok_or_else(|| {
        let shown = tops().take(10).collect::<Vec<_>>().join(", ");
        Error::input(format!("cannot tell which column holds the labels ({shown}); name it as FILE:COLUMN"))
    })
}
