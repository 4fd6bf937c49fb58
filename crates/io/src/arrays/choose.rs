//! Picks the features and the labels among a file's arrays, and turns samples into rows.

use ndarray::{ArrayD, Axis, Ix2};
use transom_core::table::{Labels, Table};
use transom_core::{Domain, Error, Result};
use transom_linalg::{Matrix, Numbers};

use super::array::{Array, Entry, long_axes};
use crate::columns::{Loose, append, named, text_column};
use crate::fault::{damaged, no_rows, shape_text};
use crate::hint::Hint;

const FEATURE_NAMES: [&str; 9] = ["x", "fts", "fea", "feas", "feat", "feats", "feature", "features", "data"];
const LABEL_NAMES: [&str; 9] = ["y", "label", "labels", "gnd", "gt", "target", "targets", "class", "classes"];

/// The one array that `names` asks for, or the only one.
pub fn single(mut entries: Vec<Entry>, names: &[String]) -> Result<Array> {
    let index = match names {
        [name] => find(&entries, name)?,
        [] if entries.len() == 1 => 0,
        _ => return Err(Error::input(format!("name one array, as in FILE:NAME; {}", listing(&entries)))),
    };
    entries.swap_remove(index).into_array()
}

/// The table made of the arrays in `names`, or of the evident ones.
pub fn choose(mut entries: Vec<Entry>, names: &[String], hint: &Hint) -> Result<Table> {
    let (features, labels) = match names {
        [] => {
            let candidates = candidates(&entries, hint.domain);
            if let Some(table) = as_columns(&entries, &Vec::from_iter(0..entries.len()))
                .or_else(|| as_columns(&entries, &candidates))
            {
                return Ok(table);
            }
            let features = evident_features(&entries, &candidates)?;
            let needs_labels = hint.labels.is_none();
            (features, if needs_labels { evident_labels(&entries, &candidates, features)? } else { None })
        }
        [name] => {
            let features = find(&entries, name)?;
            let candidates =
                candidates(&entries, Name::parse(&entries[features].name).domain.or(hint.domain));
            let needs_labels = hint.domain == Some(Domain::Source) && hint.labels.is_none();
            (features, if needs_labels { evident_labels(&entries, &candidates, features)? } else { None })
        }
        [features, labels] => (find(&entries, features)?, Some(find(&entries, labels)?)),
        _ => return Err(Error::input("name at most two arrays: the features and the labels")),
    };
    let mut notices = Vec::new();
    if let Some(guessed) =
        labels.map(|index| &entries[index]).filter(|entry| names.len() < 2 && !has_name(entry, &LABEL_NAMES))
    {
        notices.push(format!("took '{}' for the labels", guessed.name));
    }
    let labels = labels.map(|index| to_labels(entries[index].clone())).transpose()?;
    let features = entries.swap_remove(features);
    let (name, shape) = (features.name.clone(), features.shape());
    let features = features.into_array()?;
    if shape.contains(&0) {
        return Err(no_rows());
    }
    let is_square = matches!(shape[..], [height, width] if height == width && height > 1);
    let axis = match &labels {
        _ if is_square
            && hint.transpose == Some(true)
            && labels.as_ref().is_none_or(|own| own.codes.len() == shape[0]) =>
        {
            Samples::LastAxis
        }
        Some(labels) => labelled_axis(&shape, labels.codes.len()).ok_or_else(|| {
            Error::input(format!(
                "'{name}' is {}, but there are {} labels",
                shape_text(&shape),
                labels.codes.len()
            ))
        })?,
        None => unlabelled_axis(&shape, hint),
    };
    let numbers = to_rows(features, axis).map_err(|error| error.at(format_args!("'{name}'")))?;
    if shape.len() > 2 {
        let (size, width) = (shape_text(&shape), numbers.ncols());
        notices.push(format!("'{name}' is {size}; each sample was flattened to {width} features"));
    } else if is_square && hint.transpose.is_none() {
        notices.push(format!(
            "'{name}' is square; its rows were taken for the samples, unless --transpose is given"
        ));
    }
    let samples = match (&shape[..], axis) {
        ([_, channels, _], Samples::LastAxis) | ([_, _, channels], _) => {
            transom_core::Samples::Windows { channels: *channels }
        }
        _ => transom_core::Samples::Table,
    };
    Ok(Table { labels, samples, notices, ..Table::new("", numbers) })
}

/// The labels in a file that is there for them: the array in `names`, the only one, or the one with a usual name.
pub fn labels_among(mut entries: Vec<Entry>, names: &[String], domain: Option<Domain>) -> Result<Labels> {
    let usual = matching(&entries, &candidates(&entries, domain), |entry| has_name(entry, &LABEL_NAMES));
    match only(&usual) {
        Some(index) if names.is_empty() => to_labels(entries.swap_remove(index)),
        _ => to_labels(Entry { name: names.join(","), array: Ok(single(entries, names)?) }),
    }
}

/// The fields of one struct as a table's columns, if all are vectors of one length and none is called the features.
fn as_columns(entries: &[Entry], candidates: &[usize]) -> Option<Table> {
    let (record, _) = entries[*candidates.first()?].name.rsplit_once('.')?;
    let column = |entry: &Entry| {
        let name = entry.name.strip_prefix(record)?.strip_prefix('.')?;
        match entry.array.as_ref().ok().filter(|array| long_axes(&array.shape()) == 1)? {
            Array::Dense(numbers) => Some((named(name), numbers.iter().copied().collect())),
            Array::Text(cells) => Some(text_column(name, cells)),
            Array::Sparse { .. } => None,
        }
    };
    let columns: Vec<Loose> =
        candidates.iter().map(|&index| column(&entries[index])).collect::<Option<_>>()?;
    let height = columns[0].1.len();
    let is_pair =
        columns.len() == 2 && candidates.iter().any(|&index| has_name(&entries[index], &FEATURE_NAMES));
    (columns.len() > 1 && !is_pair && columns.iter().all(|(_, cells)| cells.len() == height)).then(|| {
        let mut table = Table::new("", Numbers::Dense(Matrix::zeros((height, 0))));
        append(&mut table, columns);
        table
    })
}

fn listing(entries: &[Entry]) -> String {
    let shown: Vec<String> = entries.iter().take(30).map(Entry::to_string).collect();
    match entries.len() - shown.len() {
        _ if shown.is_empty() => "the file holds no arrays".into(),
        0 => format!("the file holds {}", shown.join(", ")),
        more => format!("the file holds {} and {more} more", shown.join(", ")),
    }
}

/// The array of this name. A field may go without the name of its struct if that leaves no doubt.
fn find(entries: &[Entry], name: &str) -> Result<usize> {
    let field = format!(".{name}");
    let fields: Vec<usize> = (0..entries.len()).filter(|&i| entries[i].name.ends_with(&field)).collect();
    let found = entries.iter().position(|entry| entry.name == name).or(only(&fields));
    found.ok_or_else(|| Error::input(format!("no array is named '{name}'; {}", listing(entries))))
}

fn only(indices: &[usize]) -> Option<usize> {
    (indices.len() == 1).then(|| indices[0])
}

/// What an array's name says: `X_src` has the stem `x` and belongs to the source.
struct Name {
    stem: String,
    domain: Option<Domain>,
}

impl Name {
    fn parse(name: &str) -> Self {
        let domain_of = |word: &str| match word {
            "s" | "src" | "source" | "train" => Some(Domain::Source),
            "t" | "tar" | "tgt" | "trg" | "target" | "test" => Some(Domain::Target),
            _ => None,
        };
        let name = name.to_lowercase();
        let field = name.rsplit('.').next().unwrap_or_default();
        if field.starts_with(['x', 'y']) && domain_of(&field[1..]).is_some() {
            return Self { stem: field[..1].into(), domain: domain_of(&field[1..]) };
        }
        let stem: Vec<&str> = field.split('_').filter(|word| domain_of(word).is_none()).collect();
        let stem = if stem.is_empty() { field.into() } else { stem.join("_") };
        Self { stem, domain: name.split(['.', '_']).find_map(domain_of) }
    }
}

/// All arrays, or in a file that holds both domains, those of the wanted one.
fn candidates(entries: &[Entry], wanted: Option<Domain>) -> Vec<usize> {
    let domains: Vec<_> = entries.iter().map(|entry| Name::parse(&entry.name).domain).collect();
    let has_both = domains.contains(&Some(Domain::Source)) && domains.contains(&Some(Domain::Target));
    (0..entries.len()).filter(|&i| !has_both || wanted.is_none() || domains[i] == wanted).collect()
}

fn has_name(entry: &Entry, usual: &[&str]) -> bool {
    usual.contains(&Name::parse(&entry.name).stem.as_str())
}

fn matching(entries: &[Entry], among: &[usize], test: impl Fn(&Entry) -> bool) -> Vec<usize> {
    among.iter().copied().filter(|&i| test(&entries[i])).collect()
}

fn unclear(what: &str, entries: &[Entry]) -> Error {
    let listing = listing(entries);
    Error::input(format!(
        "cannot tell which array holds the {what}; {listing}. Name them as FILE:FEATURES,LABELS"
    ))
}

fn evident_features(entries: &[Entry], candidates: &[usize]) -> Result<usize> {
    let numeric = matching(entries, candidates, |entry| {
        matches!(entry.array, Ok(Array::Dense(_) | Array::Sparse { .. }))
    });
    let matrices = matching(entries, &numeric, |entry| long_axes(&entry.shape()) > 1);
    // An unsupported `X` is still the features, and its own message says most.
    let usual = matching(entries, candidates, |entry| has_name(entry, &FEATURE_NAMES));
    let usual_matrices = matching(entries, &matrices, |entry| has_name(entry, &FEATURE_NAMES));
    [&usual_matrices[..], &usual, &matrices, candidates]
        .into_iter()
        .find_map(only)
        .ok_or_else(|| unclear("features", entries))
}

fn evident_labels(entries: &[Entry], candidates: &[usize], features: usize) -> Result<Option<usize>> {
    let shape = entries[features].shape();
    let others: Vec<usize> = candidates.iter().copied().filter(|&i| i != features).collect();
    let usual = matching(entries, &others, |entry| has_name(entry, &LABEL_NAMES));
    let fitting = matching(entries, &others, |entry| {
        let (own, is_names) =
            (entry.shape(), ["name", "column"].iter().any(|word| entry.name.contains(word)));
        long_axes(&own) == 1 && labelled_axis(&shape, own.iter().product()).is_some() && !is_names
    });
    if usual.is_empty() && fitting.is_empty() {
        return Ok(None);
    }
    let usual_fitting = matching(entries, &fitting, |entry| has_name(entry, &LABEL_NAMES));
    [&usual_fitting[..], &usual, &fitting]
        .into_iter()
        .find_map(only)
        .map(Some)
        .ok_or_else(|| unclear("labels", entries))
}

fn to_labels(entry: Entry) -> Result<Labels> {
    let refusal = Error::input(format!("{entry} is neither a vector of labels nor a one-hot matrix"));
    let is_vector = long_axes(&entry.shape()) <= 1;
    match entry.into_array()? {
        Array::Text(cells) if is_vector => {
            Ok(Labels::from_text(cells.iter().map(|cell| Some(cell.trim()).filter(|cell| !cell.is_empty()))))
        }
        Array::Text(_) => Err(refusal),
        numbers if is_vector => Ok(Labels::from_numbers(numbers.into_numbers()?)),
        Array::Sparse { transposed }
            if transposed.values().len() != transposed.nrows().max(transposed.ncols()) =>
        {
            Err(refusal)
        }
        numbers => one_hot_positions(&numbers.into_numbers()?).map(Labels::from_numbers).ok_or(refusal),
    }
}

/// For a matrix with a single 1 in each row, or in each column: where it stands, counted from 0.
fn one_hot_positions(matrix: &ArrayD<f64>) -> Option<Vec<f64>> {
    let matrix = matrix.view().into_dimensionality::<Ix2>().ok()?;
    let position = |lane: ndarray::ArrayView1<f64>| {
        let is_single = lane.iter().filter(|&&value| value != 0.0).count() == 1;
        lane.iter().position(|&value| value == 1.0).filter(|_| is_single).map(|index| index as f64)
    };
    [Axis(0), Axis(1)].into_iter().find_map(|axis| matrix.axis_iter(axis).map(position).collect())
}

/// Where an array counts its samples.
#[derive(Clone, Copy, PartialEq)]
enum Samples {
    FirstAxis,
    LastAxis,
    /// The whole array is one sample.
    One,
}

fn labelled_axis(shape: &[usize], labels: usize) -> Option<Samples> {
    match shape {
        [first, ..] if *first == labels => Some(Samples::FirstAxis),
        [.., last] if *last == labels => Some(Samples::LastAxis),
        [] | [_] if labels == 1 => Some(Samples::One),
        _ => None,
    }
}

fn unlabelled_axis(shape: &[usize], hint: &Hint) -> Samples {
    let fits = |axes: &[usize]| Some(axes.iter().product()) == hint.features;
    match shape {
        [] => Samples::One,
        [_, rest @ ..] if fits(rest) => Samples::FirstAxis,
        [rest @ .., _] if fits(rest) => Samples::LastAxis,
        [_] if fits(shape) => Samples::One,
        [_, _] if hint.transpose == Some(true) => Samples::LastAxis,
        _ => Samples::FirstAxis,
    }
}

fn to_rows(array: Array, samples: Samples) -> Result<Numbers> {
    let array = match (array, samples) {
        (Array::Sparse { transposed }, Samples::LastAxis) => return Ok(Numbers::Sparse(transposed)),
        (Array::Sparse { transposed }, _) => return Ok(Numbers::Sparse(transposed.transpose())),
        (Array::Dense(array), Samples::LastAxis) => {
            let last = array.ndim() - 1;
            Array::Dense(array.permuted_axes(std::iter::once(last).chain(0..last).collect::<Vec<_>>()))
        }
        (Array::Dense(array), Samples::One) => Array::Dense(array.insert_axis(Axis(0))),
        (array, _) => array,
    };
    let array = array.into_numbers()?;
    let shape = (array.shape()[0], array.len() / array.shape()[0]);
    array.into_shape_with_order(shape).map(Numbers::Dense).map_err(damaged)
}
