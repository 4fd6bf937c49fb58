//! Deciding what each column of the source is.

use std::cell::LazyCell;

use transom_core::table::{Declared, Labels, Table};
use transom_core::{Error, Response, Result};
use transom_io::numbers_in;
use transom_linalg::{Numbers, column_medians, median};

use super::cells::{self, Lookup};
use super::outcomes::{Means, Outcomes};
use super::schema::{Field, Role};
use super::{times, words};
use crate::limits::MAX_LEVELS;

/// Fewer rows than this can count upwards, or all differ, by chance.
const CHANCE_ROWS: usize = 8;
/// The share of a column's cells whose values must recur, in the source and in the target, for their means to be of use.
const SHARED: f64 = 0.25;
/// The same for phrases, whose words would serve too.
const SHARED_PHRASES: f64 = 0.75;
const LACKED: &str = "left out, since the target lacks it";

/// Whether a column numbers or names the rows: its file says so, or it is unnamed under a header, is called an id, or comes
/// first and counts upwards.
pub fn is_index(table: &Table, column: usize) -> bool {
    if table.columns.is_empty() {
        return false;
    }
    let name = cells::name(table, column);
    if name
        .is_some_and(|name| name.is_empty() || name.starts_with("Unnamed: ") || name.starts_with("__index_"))
    {
        return true;
    }
    if table.columns[column].declared == Declared::Annotation {
        return true;
    }
    if let Some(levels) = cells::levels(table, column) {
        return name.is_some_and(is_id_name)
            && levels.iter().all(|level| level.bytes().all(|byte| byte.is_ascii_digit()));
    }
    let values = || cells::values(table, column);
    let whole = || values().all(|value| value.is_nan() || value.fract() == 0.0);
    // An empty row may have been put between two others, or in the place of one.
    let filled = || values().enumerate().filter(|(_, value)| !value.is_nan());
    let follows = |((row, value), (next_row, next)): ((usize, f64), (usize, f64))| {
        next == value + 1.0 || next == value + (next_row - row) as f64
    };
    let counts = || filled().zip(filled().skip(1)).all(follows) && filled().count() >= CHANCE_ROWS;
    (name.is_some_and(is_id_name) && whole()) || (column == 0 && counts())
}

fn is_id_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let camel_case = ["Id", "ID"].iter().filter_map(|end| name.strip_suffix(end));
    ["id", "idx", "index", "rowid", "row_number", "#", "subject", "participant", "patient", "user"]
        .contains(&lower.as_str())
        || lower.strip_suffix("id").is_some_and(|start| start.ends_with(['_', ' ', '.', '-']))
        || camel_case.into_iter().any(|start| start.ends_with(char::is_lowercase))
}

/// The source, and what it takes to judge its columns.
pub struct Survey<'a> {
    pub source: &'a Table,
    pub target: &'a Table,
    /// The source's labelled rows.
    pub rows: &'a [usize],
}

/// What becomes of a column, and the words in which the user is told.
type Fate = (Role, Option<&'static str>);

impl Survey<'_> {
    /// The role of each column. Those that depend on the labels are empty until [`Self::complete`].
    pub fn fields(
        &self,
        label: Option<usize>,
        ignored: &[usize],
        notices: &mut Vec<String>,
    ) -> Result<Vec<Field>> {
        let Self { source, rows, .. } = *self;
        let (mut fields, mut told) = (Vec::with_capacity(source.numbers.ncols()), Vec::new());
        for (column, median) in medians(&source.numbers, rows).into_iter().enumerate() {
            let mut unit = source.columns.get(column).and_then(|column| column.unit.clone());
            let (role, words) = match (median, cells::levels(source, column)) {
                _ if Some(column) == label => (Role::Label, None),
                _ if ignored.contains(&column) => (Role::Unused, None),
                (None, _) => (Role::Unused, Some("left out as empty")),
                _ if is_index(source, column) => (Role::Unused, Some("left out as an index or id")),
                (Some(median), None) => self.number_fate(column, median),
                (Some(_), Some(levels)) => self.text_fate(column, levels, &mut unit)?,
            };
            told.extend(words.map(|words| (words, column)));
            fields.push(Field { name: cells::name(source, column).map(str::to_owned), role, unit });
        }
        self.tell(told, notices);
        Ok(fields)
    }

    /// Fills in the roles that depend on the labels, and returns the means by which the source itself is encoded.
    pub fn complete(
        &self,
        fields: &mut [Field],
        response: &Response,
        classes: &[String],
        notices: &mut Vec<String>,
    ) -> Vec<Means> {
        let (outcomes, mut all_means, mut told) =
            (LazyCell::new(|| Outcomes::of(response)), Vec::new(), Vec::new());
        let has_others =
            fields.iter().any(|field| field.role.is_feature() && !matches!(field.role, Role::Words(_)));
        for (column, Field { role, .. }) in fields.iter_mut().enumerate() {
            if let Role::Means { .. } = role {
                let cells = self.cells(column);
                let means = outcomes.means(column, &cells);
                let classes = outcomes.classes.iter().map(|&class| classes[class].clone()).collect();
                *role = Role::Means {
                    levels: cells.names,
                    classes,
                    means: means.overall.iter().copied().collect(),
                };
                all_means.push(means);
            } else if let Role::Words(_) = role {
                let height = self.rows.len() + self.target.numbers.nrows();
                let words = words::vocabulary(&self.cells(column), height, has_others.then(|| &*outcomes));
                let silent = "left out as text whose words say nothing of the labels";
                told.push((if words.is_empty() { silent } else { "turned into counts of words" }, column));
                *role = if words.is_empty() { Role::Unused } else { Role::Words(words) };
            }
        }
        self.tell(told, notices);
        all_means
    }

    /// One notice for all the columns that share their words.
    fn tell(&self, mut told: Vec<(&str, usize)>, notices: &mut Vec<String>) {
        told.sort();
        for same in told.chunk_by(|a, b| a.0 == b.0) {
            let titles = cells::list(same.iter().map(|&(_, column)| cells::title(self.source, column)));
            notices.push(format!("{}: {}: column {titles}", self.source.origin, same[0].0));
        }
    }

    /// The column's cells in the labelled rows.
    fn cells(&self, column: usize) -> Labels {
        let all = cells::labels(self.source, column);
        Labels::from_text(self.rows.iter().map(|&row| all.get(row)))
    }

    /// The target's cells in the same column, if it has any.
    fn in_target(&self, column: usize) -> Option<Labels> {
        let own = match cells::name(self.source, column) {
            Some(name) if cells::has_header(self.target) => cells::find_name(self.target, name)?,
            _ => Some(column).filter(|&column| column < self.target.columns.len())?,
        };
        Some(cells::labels(self.target, own)).filter(|cells| !cells.names.is_empty())
    }

    fn number_fate(&self, column: usize, median: f64) -> Fate {
        let counted = times::counts_time(cells::name(self.source, column), median);
        let may_be_date = counted || !self.source.columns.is_empty() && times::may_be_compact(median);
        let fate = may_be_date.then(|| self.date_fate(column, &self.cells(column), counted));
        fate.flatten().unwrap_or((Role::Number(median), None))
    }

    fn date_fate(&self, column: usize, cells: &Labels, counted: bool) -> Option<Fate> {
        let in_target = LazyCell::new(|| self.in_target(column));
        let (cycles, dates) = times::survey(cells, counted, || in_target.clone())?;
        let words = match (cycles.is_empty(), dates.is_doubtful) {
            _ if in_target.is_none() => return Some((Role::Unused, Some(LACKED))),
            (_, true) => {
                "left out the day and the month, since either may come first (add :dates=day-first or \
                 :dates=month-first to the file's name)"
            }
            (true, false) => "left out as dates that go round no day, week or year as the target needs",
            (false, false) => "turned into the hour, weekday or season",
        };
        Some((
            if cycles.is_empty() { Role::Unused } else { Role::Time { cycles, order: dates.order } },
            Some(words),
        ))
    }

    /// A text column is numbers or truth values kept as text, dates, a category, free text, or ids.
    fn text_fate(&self, column: usize, levels: &[String], unit: &mut Option<String>) -> Result<Fate> {
        let (own, declared) = (self.cells(column), self.source.columns[column].declared);
        let is_nominal = declared == Declared::Category && own.names.len() > 2;
        let amounts = numbers_in(&own.names, false).or_else(|| cells::truth_values(&own.names));
        let is_nominal = is_nominal
            || amounts.as_ref().is_some_and(|amounts| self.are_long_codes(column, &amounts.values));
        if let Some(amounts) = amounts.filter(|_| !is_nominal) {
            *unit = amounts.unit;
            let median = median(own.codes.iter().flatten().map(|&code| amounts.values[code]).collect());
            return Ok(self.number_fate(column, median.unwrap_or(0.0)));
        }
        if let Some(fate) = self.date_fate(column, &own, false) {
            return Ok(fate);
        }
        let mut counts = vec![0usize; own.names.len()];
        own.codes.iter().flatten().for_each(|&code| counts[code] += 1);
        let (distinct, filled) = (counts.len(), counts.iter().sum::<usize>());
        let is_few =
            distinct <= MAX_LEVELS && (distinct < CHANCE_ROWS || 2 * distinct <= filled || is_nominal);

        // Measurements with a stray word must not pass for ids.
        let is_number = |level: &String| level.trim().parse::<f64>().is_ok();
        let mostly_numbers = !is_few
            && !is_nominal
            && 2 * levels.iter().filter(|level| is_number(level)).count() > levels.len();
        if self.source.columns[column].fault.is_some() || mostly_numbers {
            let stray = levels.iter().position(|level| !is_number(level)).unwrap_or(0);
            return Err(not_a_number(
                self.source,
                column,
                stray,
                "leave the column out with --ignore if it is no feature",
            ));
        }
        if is_few {
            let usual = (0..distinct).rev().max_by_key(|&index| counts[index]).unwrap_or(0);
            return Ok((
                Role::Category { levels: own.names, usual },
                Some("turned into one indicator per value"),
            ));
        }
        let recurring = counts.iter().filter(|&&count| count > 1).sum::<usize>() as f64 / filled as f64;
        Ok(self.varied_fate(column, &own, recurring))
    }

    /// Whether the distinct `values` are a few whole numbers that are too long for floats to tell apart.
    fn are_long_codes(&self, column: usize, values: &[f64]) -> bool {
        let is_lost = |(at, value): (usize, &f64)| {
            value.abs() >= (1u64 << f64::MANTISSA_DIGITS) as f64
                && values[..at].contains(value)
                && !times::counts_time(cells::name(self.source, column), *value)
        };
        values.len() <= MAX_LEVELS && values.iter().enumerate().any(is_lost)
    }

    /// For text with many values, of which `recurring` is the share of cells that are not alone with theirs.
    fn varied_fate(&self, column: usize, own: &Labels, recurring: f64) -> Fate {
        let is_text = words::is_free_text(own);
        if cells::name(self.source, column).is_some_and(is_id_name) || !is_text && recurring < SHARED {
            return (Role::Unused, Some("left out as ids"));
        }
        let Some(target) = self.in_target(column) else { return (Role::Unused, Some(LACKED)) };
        let lookup = Lookup::new(&own.names);
        let known: Vec<bool> = target.names.iter().map(|name| lookup.get(name).is_some()).collect();
        let cells = || target.codes.iter().flatten();
        let shared = cells().filter(|&&code| known[code]).count() as f64 / cells().count() as f64;
        if recurring.min(shared) >= if is_text { SHARED_PHRASES } else { SHARED } {
            let means = Role::Means { levels: Vec::new(), classes: Vec::new(), means: Vec::new() };
            (means, Some("turned into the mean label of each of its many values"))
        } else if is_text {
            (Role::Words(Vec::new()), None)
        } else {
            (Role::Unused, Some("left out, since the target shares few of its many values"))
        }
    }
}

/// The error for a `level` of a text column that should hold numbers. A reader's own account of it comes first.
pub fn not_a_number(table: &Table, column: usize, level: usize, remark: &str) -> Error {
    let fault = table.columns[column].fault.clone().unwrap_or_else(|| {
        let row = cells::values(table, column).position(|code| code == level as f64).unwrap_or(0);
        let text = cells::levels(table, column).map_or("", |levels| &levels[level]);
        let (row, title) = (table.rows_before + row + 1, cells::title(table, column));
        format!("row {row}, column {title}: '{text}' is not a number")
    });
    Error::input(format!("{fault} ({remark})")).at(&table.origin)
}

/// The median of each column over `rows`, or `None` where every cell is missing.
fn medians(numbers: &Numbers, rows: &[usize]) -> Vec<Option<f64>> {
    match numbers {
        Numbers::Dense(matrix) => column_medians(matrix.view(), rows),
        Numbers::Sparse(matrix) => {
            let columns = matrix.select(rows.iter().copied()).transpose();
            let of_column = |column| {
                if 2 * columns.row(column).len() < rows.len() {
                    return Some(0.0);
                }
                let stored = columns.row(column).map(|(_, value)| value);
                median(stored.chain(std::iter::repeat(0.0)).take(rows.len()).collect())
            };
            (0..matrix.ncols()).map(of_column).collect()
        }
    }
}
