//! The part of a fit's page that shows SOT's substructures.

use transom::{Domain, Matrix, Result};
use transom_cluster::Clusters;
use transom_core::Principal;
use transom_transport::{Sot, Substructure};

use super::classes::Classes;
use crate::plot::{Axis, Band, Chart, Heatmap, Layer, Mark, Style};
use crate::{Page, Plot};

pub fn add(page: &mut Page, sot: &Sot, classes: &Classes) -> Result<()> {
    let (source, target) = (sot.substructures(Domain::Source), sot.substructures(Domain::Target));
    let curves = bic_plots(sot, classes);
    if !curves.is_empty() {
        page.heading("How many substructures");
        page.paragraph(
            "A substructure is a cluster of similar rows. BIC weighs how well a number of them fits against how many they \
             are. Each curve shows it for the numbers that were tried, less its lowest value, which is the one chosen.",
        );
        page.show(curves);
    }
    page.heading("Substructures and the plan");
    page.paragraph(&format!(
        "The centres of the source's substructures are filled. The target's are hollow, in the class that each was \
         given. In the plan, a row shows where one source substructure sends its weight.{}",
        classes.caveat()
    ));
    page.show([centers(&source, &target, classes)?, plan(sot, &source, &target, classes)]);
    Ok(())
}

/// The points of a BIC curve, or none if there was no choice.
fn bic(clusters: &Clusters) -> Vec<(f64, f64)> {
    let lowest = clusters.curve.iter().map(|candidate| candidate.bic).fold(f64::INFINITY, f64::min);
    let tried = clusters.curve.iter().filter(|_| clusters.curve.len() > 1);
    tried
        .map(|candidate| (candidate.count as f64, (candidate.bic - lowest) / clusters.sampled_rows as f64))
        .collect()
}

fn bic_plots(sot: &Sot, classes: &Classes) -> Vec<Plot> {
    let of_class = |(index, &class): (usize, &usize)| {
        let points = Some(bic(sot.source_clusters().get(class)?)).filter(|points| !points.is_empty())?;
        Some(Layer::new(&classes.names[class], Style::nth(index), Mark::Line, points))
    };
    let source: Vec<Layer> = classes.shown.iter().enumerate().filter_map(of_class).collect();
    let target = Some(bic(sot.target_clusters())).filter(|points| !points.is_empty());
    let target = Vec::from_iter(target.map(|points| Layer::new("", Style::nth(0), Mark::Line, points)));
    let plot = |(title, layers): (&str, Vec<Layer>)| {
        let (x, y) = (Axis::counts("substructures"), Axis::linear("BIC per row, above the lowest"));
        (!layers.is_empty()).then(|| Chart { title: title.into(), x, y, layers }.draw())
    };
    [("BIC in each source class", source), ("BIC in the target", target)]
        .into_iter()
        .filter_map(plot)
        .collect()
}

fn centers<'a>(source: &[Substructure<'a>], target: &[Substructure<'a>], classes: &Classes) -> Result<Plot> {
    let all: Vec<&Substructure> = source.iter().chain(target).collect();
    let centers = Matrix::from_shape_fn((all.len(), all[0].center.len()), |(part, j)| all[part].center[j]);
    let plane = Principal::fit(centers.view(), 2)?.project(centers.view());
    let point = |part: usize| [0, 1].map(|axis| plane.get((part, axis)).copied().unwrap_or(0.0)).into();
    let layers = classes.layers(|name, style, wanted| {
        let points = |parts: std::ops::Range<usize>| parts.filter(|&part| wanted(all[part].class)).map(point);
        Layer::new(name, style, Mark::Markers, points(0..source.len()))
            .and(Mark::HollowCloud, points(source.len()..all.len()))
    });
    let [x, y] = [1, 2].map(|axis| Axis::unmarked(format!("PCA axis {axis}")));
    Ok(Chart { title: "Centres of the substructures".into(), x, y, layers }.draw())
}

fn plan(sot: &Sot, source: &[Substructure], target: &[Substructure], classes: &Classes) -> Plot {
    let by_class = |parts: &[Substructure]| {
        let (mut order, mut bands) = (Vec::new(), Vec::new());
        for (group, name) in classes.groups().into_iter().enumerate() {
            let before = order.len();
            order.extend((0..parts.len()).filter(|&part| classes.group_of(parts[part].class) == group));
            let length = order.len() - before;
            bands.extend((length > 0).then_some(Band { name, length }));
        }
        (order, bands)
    };
    let ((rows, row_bands), (columns, column_bands)) = (by_class(source), by_class(target));
    Heatmap {
        title: "The transport plan".into(),
        rows: ("source substructures, by class", row_bands),
        columns: ("target substructures, by the class given", column_bands),
        shares: Matrix::from_shape_fn((rows.len(), columns.len()), |(i, j)| {
            sot.plan().shares[[rows[i], columns[j]]]
        }),
        measure: "the row's weight",
        counts: None,
    }
    .draw()
}
