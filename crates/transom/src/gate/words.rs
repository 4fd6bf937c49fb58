//! Free text as counts of its words.

use std::collections::HashMap;

use transom_core::table::Labels;

use super::outcomes::Outcomes;

/// Text has at least this many words in an average cell. Less is a name or an id.
const FEWEST_WORDS: f64 = 1.9;
/// The words that are counted: as many as keep the table within [`MOST_CELLS`], inside this range.
const VOCABULARY: std::ops::RangeInclusive<usize> = 200..=2000;
const MOST_CELLS: usize = 1 << 26;
/// How often a column that says nothing of the labels passes for one that does, roughly.
const FALSE_ALARMS: f64 = 0.02;

/// Chinese and Japanese set no blanks between words, so each of their characters counts as one.
fn is_own_word(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Runs of two or more letters and digits, in lower case.
pub fn split(text: &str) -> impl Iterator<Item = String> {
    let runs = text
        .split(|c: char| !c.is_alphanumeric() || is_own_word(c))
        .filter(|run| run.chars().nth(1).is_some());
    runs.map(str::to_lowercase).chain(text.matches(is_own_word).map(str::to_owned))
}

pub fn is_free_text(cells: &Labels) -> bool {
    let words = |text: &String| text.split_whitespace().count() + text.matches(is_own_word).count() / 2;
    cells.names.iter().map(words).sum::<usize>() as f64 >= FEWEST_WORDS * cells.names.len() as f64
}

/// The commonest words of those that stand in two or more of the source's `cells`, for a table of `height` rows.
///
/// Given `outcomes`, there are none unless a word tells something about them: as noise they would drown other features.
pub fn vocabulary(cells: &Labels, height: usize, outcomes: Option<&Outcomes>) -> Vec<String> {
    let mut rows_with: HashMap<String, Vec<usize>> = HashMap::new();
    for (row, text) in (0..cells.codes.len()).filter_map(|row| Some((row, cells.get(row)?))) {
        for word in split(text) {
            let rows = rows_with.entry(word).or_default();
            rows.extend((rows.last() != Some(&row)).then_some(row));
        }
    }
    let mut words: Vec<(String, Vec<usize>)> =
        rows_with.into_iter().filter(|(_, rows)| rows.len() > 1).collect();
    words.sort_by(|a, b| b.1.len().cmp(&a.1.len()).then_with(|| a.0.cmp(&b.0)));
    words.truncate((MOST_CELLS / height).clamp(*VOCABULARY.start(), *VOCABULARY.end()));
    let tells = |outcomes: &Outcomes| {
        // The largest of many squared normal deviates stays below this.
        let by_chance = 2.0 * ((words.len() * outcomes.width()) as f64 / FALSE_ALARMS).ln();
        words.iter().any(|(_, rows)| outcomes.surprise(rows) > by_chance)
    };
    if outcomes.is_none_or(tells) { words.into_iter().map(|(word, _)| word).collect() } else { Vec::new() }
}
