//! Joins the ways in which one value of a text column was typed.

use std::collections::HashMap;

use transom_core::table::{Declared, Labels, Table};
use transom_linalg::Numbers;

/// Columns with more values hold ids or free text.
const MOST_LEVELS: usize = 1000;
const MOST_NOTICES: usize = 3;
/// Case can tell values apart, as in `AB` and `ab`. A spelling is a slip only if it is this much rarer.
const SLIP_RATIO: usize = 4;

/// Gives each value its commonest spelling, and says so in a notice.
pub fn unify(table: &mut Table) {
    let Numbers::Dense(matrix) = &mut table.numbers else { return };
    for (column, mut cells) in table.columns.iter_mut().zip(matrix.columns_mut()) {
        let is_open = column.declared != Declared::Category;
        let Some(levels) = column.levels.as_mut().filter(|levels| is_open && levels.len() <= MOST_LEVELS)
        else {
            continue;
        };
        let mut counts = vec![0; levels.len()];
        cells.iter().filter(|code| !code.is_nan()).for_each(|&code| counts[code as usize] += 1);
        let mut notices = Vec::new();
        let meant = meant_levels(levels, &counts, &mut notices);
        table.notices.extend(notices.into_iter().take(MOST_NOTICES));

        let unified = Labels::from_text(meant.iter().map(|&level| Some(&levels[level])));
        if unified.names.len() < levels.len() {
            let recode = |code: f64| unified.codes[code as usize].map_or(f64::NAN, |code| code as f64);
            cells.mapv_inplace(|code| if code.is_nan() { code } else { recode(code) });
            *levels = unified.names;
        }
    }
}

/// The same for labels that are kept apart from the columns.
pub fn unify_labels(labels: &Labels, notices: &mut Vec<String>) -> Labels {
    let (mut counts, mut own) = (vec![0; labels.names.len()], Vec::new());
    labels.codes.iter().flatten().for_each(|&code| counts[code] += 1);
    let meant = meant_levels(&labels.names, &counts, &mut own);
    notices.extend(own.into_iter().take(MOST_NOTICES));
    Labels::from_text(labels.codes.iter().map(|&code| Some(&labels.names[meant[code?]])))
}

/// For each level, the level that it stands for.
fn meant_levels(levels: &[String], counts: &[usize], notices: &mut Vec<String>) -> Vec<usize> {
    let keys: Vec<String> = levels.iter().map(|level| Labels::loose_key(level)).collect();
    let mut commonest = HashMap::new();
    for (level, key) in keys.iter().enumerate() {
        let best = commonest.entry(key).or_insert(level);
        *best = if counts[level] > counts[*best] { level } else { *best };
    }
    let meant = |level: usize| {
        let usual = commonest[&keys[level]];
        let (own_text, usual_text) = (&levels[level], &levels[usual]);
        let is_code = Labels::key(own_text) == Labels::key(usual_text);
        if Labels::strict_key(own_text) == Labels::strict_key(usual_text) {
            usual
        } else if !is_code && keys[level].chars().count() > 2 && SLIP_RATIO * counts[level] <= counts[usual] {
            notices.push(format!("read '{own_text}' as '{usual_text}'"));
            usual
        } else {
            let remark = if is_code { " of a label or an id; in a feature they are one number" } else { "" };
            notices.push(format!("kept '{own_text}' and '{usual_text}' as different values{remark}"));
            level
        }
    };
    (0..levels.len()).map(meant).collect()
}
