//! Things about the two files that the user should know, whatever the fit does.

use std::collections::HashSet;

use transom_linalg::rows;

use crate::sample::hashes;
use crate::study::{FEW_ROWS, Study};

pub(crate) fn give(study: &Study) {
    shared_rows(study)
        .into_iter()
        .chain(domain_column(study))
        .for_each(|notice| study.context.notice(notice));
}

/// Counts the target's rows that are also in the source, if there are more than the source's own repeats would give.
fn shared_rows(study: &Study) -> Option<String> {
    let (source, target) = (hashes(study.all.source(), 0), hashes(study.all.target(), 0));
    let distinct: HashSet<u64> = source.iter().copied().collect();
    let shared = target.iter().filter(|hash| distinct.contains(hash)).count();
    // A row that has twins counts once among the repeats, and each twin would be met by a new row.
    let by_chance = 2.0 * (1.0 - distinct.len() as f64 / source.len() as f64) * target.len() as f64;
    (shared as f64 > by_chance + 3.0 * by_chance.sqrt() + 0.01 * target.len() as f64).then(|| {
        format!(
            "{shared} of the target's {} rows are also in the source, so accuracy on them says nothing of new rows",
            target.len()
        )
    })
}

/// Names a category of the source in which the target has new levels only, or a single one.
fn domain_column(study: &Study) -> Option<String> {
    let (sample, features) = (&study.sample, study.sample.features()?);
    if study.all.supervision().sources() > 1 || sample.target().nrows() < FEW_ROWS {
        return None;
    }
    let (source, target) = (rows::mean(sample.source()), rows::mean(sample.target()));
    let columns: Vec<usize> =
        (0..features.len()).filter(|&column| features[column].category.is_some()).collect();
    let mut categories = columns.chunk_by(|&a, &b| features[a].category == features[b].category);
    let levels = categories.find(|levels| {
        let large =
            levels.iter().filter(|&&level| source[level] * sample.source().nrows() as f64 >= FEW_ROWS as f64);
        let all_new = levels.iter().map(|&level| target[level]).sum::<f64>() < 0.05;
        large.count() >= 2
            && (all_new || levels.iter().any(|&level| target[level] == 1.0 && source[level] < 0.6))
    })?;
    // An indicator is named `column=level`, and either part may hold the sign too.
    let (first, last) = (&features[levels[0]].name, &features[levels[levels.len() - 1]].name);
    let end = first.rmatch_indices('=').map(|(at, _)| at).find(|&at| last.starts_with(&first[..=at]))?;
    let name = &first[..end];
    Some(format!(
        "column '{name}' looks like it names domains; with --domain '{name}', auto can rehearse on them"
    ))
}
