//! Both domains in two dimensions, before and after a fit.

use ndarray::{CowArray, Ix2};
use transom::{Context, Domain, Matrix, Numbers, Outcome, Result, Samples};
use transom_core::photo;
use transom_linalg::{random, rows};

use super::classes::{Classes, Grouping};
use crate::embedding::Embedding;
use crate::plot::{Axis, Chart, Layer, Mark, Style};
use crate::units::Units;
use crate::{Page, Plot};

/// The most rows of a domain that are plotted. More would hide each other.
const PLOTTED_ROWS: usize = 600;
const TSNE: &str = "t-SNE";

/// The plotted rows: the source's, and then the target's.
struct Sample {
    source: Matrix,
    target: Matrix,
    classes: Vec<usize>,
}

pub fn add(
    page: &mut Page,
    outcome: &Outcome,
    grouping: &Grouping,
    classes: &Classes,
    context: &Context,
) -> Result<()> {
    let (model, shape) = (&outcome.model, outcome.prepared.domains().shape());
    let sample = Sample::new(outcome, grouping);
    let (photos, noun) = (shape.samples == Samples::Photos, grouping.noun);
    let rescaled = sample.target_scaled_as_source(outcome);
    let unadapted = rescaled.as_ref().unwrap_or(&sample.target);
    let before = rows::stack(plain(&sample.source, photos).view(), plain(unadapted, photos).view());
    let after = rows::stack(
        model.fitted().transform(sample.source.view(), Domain::Source).view(),
        model.fitted().transform(sample.target.view(), Domain::Target).view(),
    );
    context.progress("plotting", 0, 1)?;
    let embed = |rows: &Matrix| Embedding::of(rows.view(), model.seed());
    let (before, after) = rayon::join(|| embed(&before), || embed(&after));
    let (before, after) = (before?, after?);
    context.check()?;

    page.heading("The domains before and after");
    page.paragraph(
        "Each point is a row, and similar rows lie close together. PCA shows the two directions in which the rows \
         vary most, and t-SNE keeps each row near its neighbours. Their axes have no units.",
    );
    if sample.classes.len() < shape.rows() {
        page.paragraph(&format!(
            "These plots show a random sample of {} of the {} source rows and {} of the {} target rows.",
            sample.source.nrows(),
            shape.source_rows,
            sample.target.nrows(),
            shape.target_rows
        ));
    }
    page.paragraph(&format!(
        "Before is the preprocessed data{}. After is the model's output, in which the domains should mix and the \
         classes should stay apart. By {noun}, source rows are filled and target rows are hollow, in their {} {noun}.{} \
         Point at a name in a legend to see it alone.",
        match rescaled {
            Some(_) => ", with both domains on the source's scale",
            None if photos => ", as thumbnails",
            None => "",
        },
        if outcome.truth.is_some() { "true (or, with no label, predicted)" } else { "predicted" },
        classes.caveat()
    ));
    let tsne = before.tsne.as_ref().zip(after.tsne.as_ref()).map(|pair| (TSNE, pair));
    for (method, (before, after)) in [("PCA", (&before.pca, &after.pca))].into_iter().chain(tsne) {
        let stages = [("Before", before), ("After", after)];
        page.show(stages.map(|(stage, points)| scatter(stage, "domain", method, sample.by_domain(points))));
        page.show(stages.map(|(stage, points)| {
            scatter(stage, noun, method, sample.by_class(points, classes, method == TSNE))
        }));
    }
    Ok(())
}

/// The rows as measurements. Those of photos are packed, so their thumbnails stand in for them.
fn plain(rows: &Matrix, photos: bool) -> CowArray<'_, f64, Ix2> {
    if photos { photo::thumbnails(rows.view()).into() } else { rows.into() }
}

fn scatter(stage: &str, grouping: &str, method: &str, layers: Vec<Layer>) -> Plot {
    let [x, y] = [1, 2].map(|axis| Axis::unmarked(format!("{method} axis {axis}")));
    Chart { title: format!("{stage}, by {grouping} ({method})"), x, y, layers }.draw()
}

impl Sample {
    fn new(outcome: &Outcome, grouping: &Grouping) -> Self {
        let (domains, mut rng) = (outcome.prepared.domains(), random::rng(outcome.model.seed(), 0));
        let [source, target] = [domains.source(), domains.target()]
            .map(|rows| random::sample(rows.nrows(), PLOTTED_ROWS, &mut rng));
        Self {
            source: rows::select(domains.source(), &source),
            target: rows::select(domains.target(), &target),
            classes: source
                .iter()
                .map(|&row| grouping.labelled[row])
                .chain(target.iter().map(|&row| grouping.target[row]))
                .collect(),
        }
    }

    /// Scaling each domain by itself is part of the adaptation, so "before" undoes it where it can.
    fn target_scaled_as_source(&self, outcome: &Outcome) -> Option<Matrix> {
        let preprocessor = outcome.model.preprocessor();
        let units = Units::of(preprocessor).filter(|units| units.differ())?;
        let restored = |at: (usize, usize)| units.restore(at.1, self.target[at], Domain::Target);
        Some(
            preprocessor
                .apply(Numbers::Dense(Matrix::from_shape_fn(self.target.dim(), restored)), Domain::Source),
        )
    }

    /// The points of one domain whose classes are `wanted`.
    fn points(&self, all: &Matrix, domain: Domain, wanted: &dyn Fn(usize) -> bool) -> Vec<(f64, f64)> {
        let rows =
            if domain == Domain::Source { 0..self.source.nrows() } else { self.source.nrows()..all.nrows() };
        rows.filter(|&row| wanted(self.classes[row])).map(|row| (all[[row, 0]], all[[row, 1]])).collect()
    }

    fn by_domain(&self, all: &Matrix) -> Vec<Layer> {
        vec![
            Layer::new("source", Style::SOURCE, Mark::Cloud, self.points(all, Domain::Source, &|_| true)),
            Layer::new("target", Style::TARGET, Mark::Cloud, self.points(all, Domain::Target, &|_| true)),
        ]
    }

    /// Captions suit an embedding that gives each class a place of its own.
    fn by_class(&self, all: &Matrix, classes: &Classes, captions: bool) -> Vec<Layer> {
        classes.layers(|name, style, wanted| {
            Layer::new(name, style, Mark::Cloud, self.points(all, Domain::Source, wanted))
                .and(Mark::HollowCloud, self.points(all, Domain::Target, wanted))
                .captioned(captions && style != Style::OTHER)
        })
    }
}
