//! The order of the gate's checks.

use std::collections::HashSet;

use transom_core::table::{Declared, Labels, Samples, Table};
use transom_core::{Error, Result, Supervision, Task};
use transom_linalg::Numbers;

use super::cells::{self, Lookup, no_such_column};
use super::choices::ColumnChoices;
use super::encode::{Encoder, Repairs};
use super::matching::Matching;
use super::outcomes::Means;
use super::schema::Schema;
use super::survey::Survey;
use super::training::Training;
use super::{bases, empty, label, response, survey, weights};
use crate::limits::{MAX_COLUMNS, MAX_ROWS, require_memory};

/// All that a fit may see.
#[derive(Debug, Clone)]
pub struct Admitted {
    pub schema: Schema,
    /// The labelled rows and then the target's.
    pub stacked: Numbers,
    pub supervision: Supervision,
    /// The rows of the target's table that have nothing in them, and are not in `stacked`.
    pub empty_rows: Vec<usize>,
    pub notices: Vec<String>,
}

/// Checks the tables and turns them into features. The target's labels, if it has a place for them, come back apart.
pub fn admit(
    training: Training,
    target: Table,
    choices: &ColumnChoices,
) -> Result<(Admitted, Option<Labels>)> {
    check_tables(&training, &target)?;
    let Training { sources, target: taught, domains, weights } = training;
    let source = Source::new(sources, domains, weights, &target, choices)?;
    let tables = [&source.table].into_iter().chain(&taught).chain([&target]);
    let mut notices: Vec<String> = tables.flat_map(|table| table.notices.clone()).collect();
    let (mut schema, rows, mut supervision, means) = source
        .read(&target, choices, &mut notices)
        .map_err(|error| if_turned(error, &source.table, &target))?;

    let mut parts = vec![(Matching::of_source(&schema, &source.table), source.table, rows)];
    if let Some(table) = taught {
        let matching = Matching::new(&schema, &table, &choices.ignore, &mut notices)?;
        let rows = teach(&table, &matching, &mut schema, &mut supervision, &mut notices)?;
        parts.push((matching, table, rows));
    }
    let matching = Matching::new(&schema, &target, &choices.ignore, &mut notices)
        .map_err(|error| if_turned(error, &parts[0].1, &target))?;
    let empty_rows = matching.empty_rows(&schema, &target);
    let rows = empty::without(0..target.numbers.nrows(), &empty_rows);
    if rows.is_empty() {
        return Err(Error::input("every feature is missing in every row").at(&target.origin));
    }
    notices.extend(empty::notice(&target.origin, empty_rows.len()));
    let truth = labels_of(&target, &matching, &schema)
        .map(|labels| Labels { codes: rows.iter().map(|&row| labels.codes[row]).collect(), ..labels });
    parts.push((matching, target, rows));

    let stacked = encode(parts, &mut schema, &means, &mut notices)?;
    if truth.is_some() && taught_rows_are_scored(&stacked, &supervision) {
        notices.push("the labelled target rows are in the target too, so its scores are too good".to_owned());
    }
    Ok((Admitted { schema, stacked, supervision, empty_rows, notices }, truth))
}

/// Adds the likely cause to an error about two tables that agree in the names of their rows.
fn if_turned(error: Error, source: &Table, target: &Table) -> Error {
    let [own, other] = [source, target].map(|table| {
        let firsts = cells::levels(table, 0).filter(|firsts| firsts.len() == table.numbers.nrows());
        firsts.unwrap_or_default().iter().collect::<HashSet<_>>()
    });
    match error {
        Error::Input(fault) if other.len() > 1 && other.is_subset(&own) => Error::input(format!(
            "{fault}. Both files name the same rows, so if their samples are columns, give --transpose"
        )),
        error => error,
    }
}

/// The labels of target rows. In svmlight, 0 stands for none unless it is one of the source's classes.
fn labels_of(table: &Table, matching: &Matching, schema: &Schema) -> Option<Labels> {
    let labels = matching.labels(schema, table)?;
    if table.open_ended && schema.task() == Task::Classes && Lookup::new(schema.classes()).get("0").is_none()
    {
        return Some(Labels::from_text(
            (0..labels.codes.len()).map(|row| labels.get(row).filter(|&name| name != "0")),
        ));
    }
    Some(labels)
}

/// All sources as one table, with what is known of its rows besides their labels.
struct Source {
    table: Table,
    /// The columns that are neither features nor labels.
    ignored: Vec<usize>,
    domains: Vec<Option<usize>>,
    weights: Option<Vec<f64>>,
}

impl Source {
    fn new(
        mut sources: Vec<Table>,
        mut domains: Option<Labels>,
        mut weights: Option<Vec<f64>>,
        target: &Table,
        choices: &ColumnChoices,
    ) -> Result<Self> {
        let by_table =
            sources.iter().enumerate().map(|(index, table)| vec![Some(index); table.numbers.nrows()]);
        let by_table: Vec<Option<usize>> = by_table.flatten().collect();
        // Row numbers that start again in each table no longer count upwards once the tables are one.
        let numbered = sources.len() > 1 && sources.iter().all(|table| survey::is_index(table, 0));
        if let [first, others @ ..] = &mut sources[..] {
            others.iter_mut().for_each(|other| bases::line_up(other, first));
        }
        let mut table = transom_io::stack(sources)?;
        let mut ignored = ignored_columns(&table, target, &choices.ignore)?;
        if numbered && !survey::is_index(&table, 0) {
            table.notices.push(format!(
                "{}: left out as an index or id: column {}",
                table.origin,
                cells::title(&table, 0)
            ));
            ignored.push(0);
        }
        let find = |name: &str| cells::find(&table, name).ok_or_else(|| no_such_column(&table, name));
        let [label, domain, weight] = [&choices.label, &choices.domain, &choices.weight]
            .map(|name| name.as_deref().map(find).transpose());
        let (label, domain, weight) = (label?, domain?, weight?);
        if let Some(column) = label.filter(|_| label == domain || label == weight) {
            let fault = format!(
                "column {} cannot be both the label and the domain or weight",
                cells::title(&table, column)
            );
            return Err(Error::input(fault).at(&table.origin));
        }
        if let Some(column) = domain {
            domains = Some(cells::labels(&table, column));
        }
        if let Some(column) = weight {
            weights = Some(weights::in_column(&table, column)?);
        }
        ignored.extend(domain.into_iter().chain(weight));
        if table.labels.is_some() && label.is_none() {
            // With labels from another file, the table's own would give them away.
            let own: Vec<usize> =
                (0..table.columns.len()).filter(|&column| label::has_usual_name(&table, column)).collect();
            let titles = cells::list(own.iter().map(|&column| cells::title(&table, column)));
            let notice =
                format!("{}: left out, since the labels are given apart: column {titles}", table.origin);
            table.notices.extend((!own.is_empty()).then_some(notice));
            ignored.extend(own);
        }
        let (domains, rows) = (domains.map_or(by_table, |labels| labels.codes), table.numbers.nrows());
        for (count, what) in
            [(domains.len(), "domains"), (weights.as_ref().map_or(rows, Vec::len), "weights")]
        {
            if count != rows {
                return Err(
                    Error::input(format!("there are {rows} rows but {count} {what}")).at(&table.origin)
                );
            }
        }
        Ok(Self { table, ignored, domains, weights })
    }

    /// The schema, the rows to learn from, what is known of them, and the means that encode them.
    fn read(
        &self,
        target: &Table,
        choices: &ColumnChoices,
        notices: &mut Vec<String>,
    ) -> Result<(Schema, Vec<usize>, Supervision, Vec<Means>)> {
        let Self { table, ignored, .. } = self;
        let (column, labels) = label::find(table, target, choices, ignored, notices)?;
        let photos = (table.samples == Samples::Photos).then_some(Task::Classes);
        let nominal = column
            .and_then(|column| table.columns.get(column))
            .filter(|own| own.declared == Declared::Category);
        let amounts = cells::amounts(&labels, table, column);
        let task = choices
            .task
            .or(photos)
            .or(nominal.map(|_| Task::Classes))
            .unwrap_or_else(|| response::evident_task(&amounts));
        let labels = if task == Task::Values { amounts } else { labels };
        let mut rows = labelled_rows(table, &labels, notices);
        let fields = Survey { source: table, target, rows: &rows }.fields(column, ignored, notices);
        if let Ok(fields) = &fields {
            rows = with_features(table, rows, &empty::empty_rows(table, fields, (0..).map(Some)), notices);
        }
        let before = rows.len();
        let weights =
            self.weights.as_ref().filter(|_| before > 0).map(|all| weights::keep_weighty(all, &mut rows));
        let weights = weights.transpose().map_err(|error| error.at(&table.origin))?;
        notices.extend(left_out(table, before - rows.len(), "a weight of 0"));

        let place =
            column.map_or(String::new(), |column| format!(" in column {}", cells::title(table, column)));
        let (response, classes) = response::read(&labels, &rows, task, choices.task.is_some())
            .map_err(|error| error.at(format!("{}: the labels{place}", table.origin)))?;

        let mut fields = fields?;
        let means =
            Survey { source: table, target, rows: &rows }.complete(&mut fields, &response, &classes, notices);
        let shift = if table.open_ended { bases::settle_width(&mut fields, table, target) } else { 0 };
        let mut schema = Schema::new(fields, task, classes, table);
        (schema.target_shift, schema.decimal_comma) = (shift, target.decimal_comma);
        schema.unlabelled = (0..labels.codes.len()).filter(|row| rows.binary_search(row).is_err()).collect();
        if schema.features() == 0 {
            return Err(Error::input("no column is left to be a feature").at(&table.origin));
        }
        let source_domains = self.domains_of(&rows);
        Ok((schema, rows, Supervision { response, weights, source_domains }, means))
    }

    /// The domains of these rows, numbered in order of first appearance. Rows with none share one.
    fn domains_of(&self, rows: &[usize]) -> Vec<usize> {
        let slot = |row: &usize| self.domains[*row].map_or(0, |code| code + 1);
        let (mut numbers, mut fresh) = (vec![None; rows.iter().map(slot).max().unwrap_or(0) + 1], 0..);
        let number = |slot: usize| {
            numbers[slot] = numbers[slot].or_else(|| fresh.next());
            numbers[slot]
        };
        rows.iter().map(slot).filter_map(number).collect()
    }
}

fn labelled_rows(table: &Table, labels: &Labels, notices: &mut Vec<String>) -> Vec<usize> {
    let rows = response::labelled_rows(labels);
    notices.extend(left_out(table, labels.codes.len() - rows.len(), "no label"));
    rows
}

fn with_features(
    table: &Table,
    rows: Vec<usize>,
    empty_rows: &[usize],
    notices: &mut Vec<String>,
) -> Vec<usize> {
    let (before, rows) = (rows.len(), empty::without(rows, empty_rows));
    notices.extend(left_out(table, before - rows.len(), "no feature"));
    rows
}

fn left_out(table: &Table, count: usize, with: &str) -> Option<String> {
    (count > 0).then(|| format!("{}: left out {} with {with}", table.origin, cells::counted(count, "row")))
}

/// Takes in the labels of the target rows to learn from, and returns the rows that have one.
fn teach(
    table: &Table,
    matching: &Matching,
    schema: &mut Schema,
    supervision: &mut Supervision,
    notices: &mut Vec<String>,
) -> Result<Vec<usize>> {
    let mut labels = matching.labels(schema, table).unwrap_or_default();
    let (rows, known) = (labelled_rows(table, &labels, notices), schema.classes.len());
    let rows = with_features(table, rows, &matching.empty_rows(schema, table), notices);
    if rows.is_empty() {
        let place = schema.label_name().map_or(String::new(), |name| format!(" in a column '{name}'"));
        return Err(Error::input(format!("target rows to learn from need labels{place}")).at(&table.origin));
    }
    empty::without(0..labels.codes.len(), &rows).into_iter().for_each(|row| labels.codes[row] = None);
    response::extend(&mut supervision.response, &mut schema.classes, &labels)
        .map_err(|error| error.at(format!("{}: the labels", table.origin)))?;
    if let Some(weights) = &mut supervision.weights {
        weights.resize(supervision.response.rows(), 1.0);
    }
    if schema.classes.len() > known {
        let new = cells::list(schema.classes[known..].iter().map(|name| format!("'{name}'")));
        notices.push(format!("{}: it brings the class {new}, which the source lacks", table.origin));
    }
    Ok(rows)
}

/// The features of the listed rows of each table, one under another. The first is the source: `means` are for it, and
/// the schema learns of its gaps.
fn encode(
    parts: Vec<(Matching, Table, Vec<usize>)>,
    schema: &mut Schema,
    mut means: &[Means],
    notices: &mut Vec<String>,
) -> Result<Numbers> {
    if parts.iter().all(|(_, table, _)| matches!(table.numbers, Numbers::Dense(_))) {
        let (count, width) = (parts.iter().map(|(.., rows)| rows.len()).sum::<usize>(), schema.features());
        let work = || format!("holding {count} rows of {width} features");
        require_memory(8.0 * count as f64 * width as f64, work, "use fewer rows or columns")?;
    }
    let mut gaps = None;
    let features = |(matching, table, rows): (Matching, Table, Vec<usize>)| -> Result<Numbers> {
        let (mut repairs, origin) = (Repairs::default(), table.origin.clone());
        let mut encoder = Encoder::new(schema, &table, &matching, notices)?;
        encoder.cross_fit(&table, &rows, std::mem::take(&mut means));
        let numbers = encoder.consume(table, &rows, &mut repairs)?;
        gaps.get_or_insert_with(|| encoder.gaps());
        notices.extend(repairs.notices(&origin));
        Ok(numbers)
    };
    let parts: Vec<Numbers> = parts.into_iter().map(features).collect::<Result<_>>()?;
    schema.gaps = gaps.unwrap_or_default();
    Ok(parts.into_iter().reduce(|top, below| top.stack(&below)).expect("there are a source and a target"))
}

/// Whether every labelled target row recurs among the rows to predict.
fn taught_rows_are_scored(stacked: &Numbers, supervision: &Supervision) -> bool {
    let cells = |row: usize| {
        let mut cells = Vec::new();
        stacked.for_each_nonzero(row, |column, value| cells.push((column, value.to_bits())));
        cells
    };
    let labelled = supervision.response.rows();
    let mut unseen: HashSet<_> = (supervision.source_rows()..labelled).map(cells).collect();
    !unseen.is_empty()
        && (labelled..stacked.nrows()).any(|row| unseen.remove(&cells(row)) && unseen.is_empty())
}

/// The source's columns among `names`, each of which one of the tables must have.
fn ignored_columns(source: &Table, target: &Table, names: &[String]) -> Result<Vec<usize>> {
    let unknown =
        |name: &&String| [source, target].iter().all(|table| cells::find_all(table, name).is_empty());
    match names.iter().find(unknown) {
        Some(name) => Err(no_such_column(source, name)),
        None => Ok(names.iter().flat_map(|name| cells::find_all(source, name)).collect()),
    }
}

fn check_tables(training: &Training, target: &Table) -> Result<()> {
    let first = training.sources.first().ok_or_else(|| Error::input("there is no source"))?;
    let sources = training.sources.iter().map(|table| (table, "source"));
    let mut total = 0;
    for (table, domain) in
        sources.chain(training.target.iter().chain([target]).map(|table| (table, "target")))
    {
        let (rows, columns) = (table.numbers.nrows(), table.numbers.ncols());
        let labels = table.labels.as_ref().map_or(rows, |labels| labels.codes.len());
        total += rows;
        let fault = if rows == 0 {
            format!("the {domain} has no rows")
        } else if labels != rows {
            format!("there are {rows} rows but {labels} labels")
        } else if columns > MAX_COLUMNS {
            format!("there are {columns} columns, and the limit is {MAX_COLUMNS}")
        } else if total > MAX_ROWS {
            format!("with it there are {total} rows, and the limit is {MAX_ROWS}")
        } else {
            cells::require_samples(table, first.samples)?;
            continue;
        };
        return Err(Error::input(fault).at(&table.origin));
    }
    Ok(())
}
