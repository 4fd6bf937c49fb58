//! The part of a fit's page that shows which classes were taken for which. Every labelled row counts.

use std::collections::BTreeMap;

use transom::{Matrix, Truth};

use crate::Page;
use crate::layout::{largest, percent, reading_order};
use crate::plot::{Band, Heatmap};

/// The most classes that have a row and a column of their own.
const NAMED_CLASSES: usize = 60;
/// With more classes than this the matrix is hard to scan, so as many of its mistakes are listed.
const LISTED: usize = 10;

/// How many rows have each pair of a true and a predicted class.
type Pairs = BTreeMap<(usize, usize), f64>;

pub fn add(page: &mut Page, truth: &Truth, predicted: &[usize]) {
    let (names, mut pairs) = (truth.names(), Pairs::new());
    for pair in truth.codes().iter().zip(predicted).filter_map(|(actual, &own)| Some(((*actual)?, own))) {
        *pairs.entry(pair).or_default() += 1.0;
    }
    let mut sizes = vec![0.0; names.len()];
    pairs.iter().for_each(|(&(actual, _), count)| sizes[actual] += count);
    let kept = largest(sizes.iter().copied(), NAMED_CLASSES);
    let named: Vec<usize> = reading_order(names).into_iter().filter(|class| kept.contains(class)).collect();
    let mistakes: Vec<_> = pairs.iter().filter(|((actual, own), _)| actual != own).collect();

    page.paragraph(&format!(
        "All {} labelled rows of the target, by true and predicted class. A number counts rows, and its shade is \
         their share of the true class. Those on the diagonal are right, and the {} off it are wrong.",
        sizes.iter().sum::<f64>(),
        mistakes.iter().fold(0.0, |sum, (_, count)| sum + *count)
    ));
    if named.len() < names.len() {
        page.paragraph(&format!(
            "The target's {} largest of the {} classes are named. The others share the last row, and the last two \
             columns, which part the right predictions of them from the wrong ones.",
            named.len(),
            names.len()
        ));
    }
    page.show([heatmap(counts(&pairs, &named, names.len()), &named, names).draw()]);
    if names.len() > LISTED && !mistakes.is_empty() {
        let row = |index: usize| {
            let (&(actual, own), count) = mistakes[index];
            vec![
                format!("{} → {}", names[actual], names[own]),
                count.to_string(),
                percent(count / sizes[actual]),
            ]
        };
        let titles =
            ["Commonest mistakes: true → predicted", "Rows", "Of the class"].map(String::from).to_vec();
        let commonest = largest(mistakes.iter().map(|(_, count)| **count), LISTED).into_iter().map(row);
        page.small_tables(std::iter::once([titles].into_iter().chain(commonest).collect()));
    }
}

/// The matrix of the `named` classes. If there are others, it has one more row for them, and two more columns: for
/// where one of them was predicted rightly, and wrongly.
fn counts(pairs: &Pairs, named: &[usize], classes: usize) -> Matrix {
    let (rest, more) = (named.len(), usize::from(named.len() < classes));
    let place = |class: usize| named.iter().position(|&own| own == class);
    let mut counts = Matrix::zeros((rest + more, rest + 2 * more));
    for (&(actual, own), count) in pairs {
        counts[[place(actual).unwrap_or(rest), place(own).unwrap_or(rest + usize::from(actual != own))]] +=
            count;
    }
    counts
}

fn heatmap(counts: Matrix, named: &[usize], names: &[String]) -> Heatmap {
    let bands = |others: &[&str], length: usize| {
        let all = named.iter().map(|&class| names[class].as_str()).chain(others.iter().copied());
        all.take(length).map(|name| Band { name: name.to_owned(), length: 1 }).collect()
    };
    let totals = counts.sum_axis(ndarray::Axis(1));
    Heatmap {
        title: "Confusion matrix".into(),
        rows: ("true class", bands(&["other classes"], counts.nrows())),
        columns: ("predicted class", bands(&["other, right", "other, wrong"], counts.ncols())),
        shares: Matrix::from_shape_fn(counts.dim(), |(i, j)| counts[[i, j]] / totals[i].max(1.0)),
        measure: "the true class",
        counts: Some(counts),
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_mistake_between_two_unnamed_classes_stays_off_the_diagonal() {
        let pairs = [((2, 2), 5.0), ((2, 0), 1.0), ((0, 0), 7.0), ((0, 1), 2.0), ((1, 2), 3.0)].into();
        assert_eq!(counts(&pairs, &[2], 3), array![[5.0, 0.0, 1.0], [3.0, 7.0, 2.0]]);
    }
}
