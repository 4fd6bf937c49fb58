//! Whether a row's overall size tells its class, as in a questionnaire, so that scaling rows to one size would lose it.

use ndarray::Axis;
use transom_linalg::{Matrix, Numbers, rows};

/// Rows enough to tell.
const ROWS: usize = 200;
/// The classes must explain this share of the variance of the sizes' logarithms for the question to arise.
const TELLING_SIZE: f64 = 0.25;
/// Size often changes between domains, so it is kept only where accuracy falls by this much without it.
const LOSS: f64 = 0.08;

/// For non-negative rows, of which the first have these `labels`.
pub(super) fn size_is_signal(stacked: &Numbers, labels: &[usize], classes: usize) -> bool {
    let count = labels.len().min(ROWS.max(10 * classes));
    if classes < 2 || count < 4 * classes {
        return false;
    }
    // A stride that shares no period with the order of the classes.
    let spread = |at: usize| ((at as f64 * 0.618_033_988_749_895).fract() * labels.len() as f64) as usize;
    let listed: Vec<usize> =
        if count < labels.len() { (0..count).map(spread).collect() } else { (0..count).collect() };
    let (some, labels) =
        (stacked.select(&listed).into_dense(), Vec::from_iter(listed.iter().map(|&row| labels[row])));
    let sizes = some.sum_axis(Axis(1)).mapv(|size| size.max(1e-300)).insert_axis(Axis(1));
    let logarithms = sizes.ln() - sizes.ln().mean().unwrap_or(0.0);
    let (means, counts) = rows::class_means(logarithms.view(), &labels, classes);
    if means.column(0).pow2().dot(&counts) <= TELLING_SIZE * logarithms.pow2().sum() {
        return false;
    }
    let shapes = (&some / &sizes).sqrt();
    nearest_mean_accuracy(&some.sqrt(), &labels, classes)
        > nearest_mean_accuracy(&shapes, &labels, classes) + LOSS
}

/// How often the nearest class mean, taken without the row itself, is that of a row's own class.
fn nearest_mean_accuracy(data: &Matrix, labels: &[usize], classes: usize) -> f64 {
    let (means, counts) = rows::class_means(data.view(), labels, classes);
    let mut nearness = -rows::squared_distances(data.view(), means.view());
    for (row, &label) in labels.iter().enumerate() {
        nearness[[row, label]] *= (counts[label] / (counts[label] - 1.0).max(1e-9)).powi(2);
    }
    rows::argmax(nearness.view()).iter().zip(labels).filter(|(found, label)| found == label).count() as f64
        / labels.len() as f64
}
