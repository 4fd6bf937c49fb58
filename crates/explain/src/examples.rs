//! The rows and variables that rules are fitted to: a sample of the table's, and more that are mixed from those.

use rand::Rng as _;
use transom::Role;
use transom_linalg::random::Rng;
use transom_linalg::{Matrix, Numbers, View, rows};

use crate::learn::Scale;
use crate::variables::{Span, Variable, assemble, dense_row, read};

/// About this many of the table's rows are fitted to.
const SAMPLED_ROWS: usize = 3000;
/// Mixed rows bring them up to about this many, as far as their features stay within [`MOST_CELLS`].
const FITTED_ROWS: usize = 6000;
const MOST_CELLS: usize = 1 << 25;
/// A rare class has at least this many rows in the sample if the table has, and as many mixed from them.
const RARE_ROWS: usize = 100;
/// A row is mixed with the nearest of this many others, so that the result is one that could occur.
const PARTNERS: usize = 10;
const MOST_VARIABLES: usize = 200;

/// A row of the table, and how many it stands for.
#[derive(Clone, Copy)]
pub struct Drawn {
    pub row: usize,
    pub weight: f64,
    /// How many rows of its group were drawn.
    peers: usize,
}

/// The first rows of each of `groups`, which are in random order. A small group gets more than its share.
pub fn sample(groups: &[&[usize]]) -> Vec<Drawn> {
    let total: usize = groups.iter().map(|group| group.len()).sum();
    let rare = RARE_ROWS.min(SAMPLED_ROWS.div_ceil(groups.len()));
    let draw = |group: &&[usize]| {
        let peers = (SAMPLED_ROWS * group.len() / total).max(rare).min(group.len());
        Vec::from_iter(group[..peers].iter().map(|&row| Drawn {
            row,
            weight: group.len() as f64 / peers as f64,
            peers,
        }))
    };
    groups.iter().flat_map(draw).collect()
}

/// The variables that go most with any column of `answers`, which has a row for each of `listed`. Categories all stay.
pub fn screen(
    variables: Vec<Variable>,
    features: &Numbers,
    listed: &[usize],
    answers: View,
) -> Vec<Variable> {
    if variables.len() <= MOST_VARIABLES {
        return variables;
    }
    let answers = standardised(answers.to_owned());
    let mut links = Matrix::zeros((0, answers.ncols()));
    for some in variables.chunks(10 * MOST_VARIABLES) {
        let more = transom_linalg::matmul(standardised(read(some, features, listed)).t(), answers.view());
        links = rows::stack(links.view(), more.abs().view());
    }
    // A variable's rank is its best for any answer, so that each class brings its own.
    let mut ranks =
        Vec::from_iter(variables.iter().map(|own| if own.levels().is_some() { 0 } else { usize::MAX }));
    let mut order = Vec::from_iter(0..variables.len());
    for link in links.columns() {
        order.sort_by(|&a, &b| link[b].total_cmp(&link[a]));
        order.iter().enumerate().for_each(|(rank, &variable)| ranks[variable] = ranks[variable].min(rank));
    }
    order.sort_by_key(|&variable| (ranks[variable], variable));
    order[..MOST_VARIABLES].iter().map(|&variable| variables[variable].clone()).collect()
}

/// With each column's mean 0 and its deviation 1, or all 0 if it is constant. NaN counts as 0.
fn standardised(mut matrix: Matrix) -> Matrix {
    matrix.mapv_inplace(|value| if value.is_nan() { 0.0 } else { value });
    let (mean, variance) = rows::moments(matrix.view());
    (matrix - mean) / variance.mapv(|own| if own > 0.0 { own.sqrt() } else { f64::INFINITY })
}

/// New rows of features near the `sample`, and their weights. The model's answers for them show where its boundaries lie
/// far better than a small table can.
pub fn mixed(
    sample: &[Drawn],
    features: &Numbers,
    (variables, values): (&[Variable], View),
    spans: &[Span],
    rng: &mut Rng,
) -> (Numbers, Vec<f64>) {
    let room = FITTED_ROWS.min(MOST_CELLS / features.ncols());
    let each = (room / sample.len()).saturating_sub(1);
    let scaled = standardised(values.to_owned());
    let are_levels = Vec::from_iter(variables.iter().map(|own| matches!(own.scale(), Scale::Levels(_))));
    let distance = |a: usize, b: usize| -> f64 {
        let gaps =
            rows::row(scaled.view(), a).iter().zip(rows::row(scaled.view(), b)).map(|(a, b)| (a - b).abs());
        gaps.zip(&are_levels).map(|(gap, &levels)| if levels { f64::from(gap > 0.0) } else { gap }).sum()
    };
    let children = |own: &Drawn| if each == 0 { 0 } else { each.max(RARE_ROWS / own.peers) };
    let parents =
        Vec::from_iter((0..sample.len()).flat_map(|at| std::iter::repeat_n(at, children(&sample[at]))));
    let weights =
        parents.iter().map(|&at| sample[at].weight * each as f64 / children(&sample[at]) as f64).collect();
    let child = |&parent: &usize| {
        let others = (0..PARTNERS.min(sample.len() / PARTNERS).max(1))
            .map(|_| (parent + rng.gen_range(1..sample.len().max(2))) % sample.len());
        let partner = others.map(|other| (distance(parent, other), other)).min_by(|a, b| a.0.total_cmp(&b.0));
        let [own, other] =
            [parent, partner.map_or(parent, |own| own.1)].map(|at| dense_row(features, sample[at].row));
        mix(own, &other, spans, rng)
    };
    (assemble(features, parents.iter().map(child)), weights)
}

/// Half of the columns move towards the other row: a number part of the way, and anything else wholly.
fn mix(mut row: Vec<f64>, other: &[f64], spans: &[Span], rng: &mut Rng) -> Vec<f64> {
    for Span { role, features, .. } in spans {
        let (own, other) = (&mut row[features.clone()], &other[features.clone()]);
        if own == other || rng.gen_bool(0.5) {
            continue;
        }
        if let Role::Number(_) = role {
            let between = own[0] + rng.gen_range(0.0..1.0) * (other[0] - own[0]);
            own[0] = if own[0].fract() == 0.0 && other[0].fract() == 0.0 { between.round() } else { between };
        } else {
            own.copy_from_slice(other);
        }
    }
    row
}
