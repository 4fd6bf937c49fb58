//! Fitting a user's names into the room that a plot has for them.

use std::collections::HashMap;

/// The most room that a user's name takes.
pub const NAME_WIDTH: f64 = 150.0;

/// A generous estimate of the text's width, since the reader's font is not known.
pub fn width(text: &str) -> f64 {
    text.chars().map(letter_width).sum()
}

fn letter_width(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' | '(' | ')' | '-' => 4.5,
        'm' | 'w' | 'M' | 'W' | '%' => 11.0,
        '\u{1100}'.. => 12.0,
        _ if character.is_uppercase() => 8.7,
        '\u{370}'.. => 7.8,
        _ => 7.0,
    }
}

/// The room that the widest of `names` takes, once shortened to [`NAME_WIDTH`].
pub fn widest<'a>(names: impl IntoIterator<Item = &'a String>) -> f64 {
    names.into_iter().map(|name| width(name)).fold(0.0, f64::max).min(NAME_WIDTH)
}

/// As much of the start of `text` as fits.
fn start_of(text: &str, mut room: f64) -> &str {
    let beyond = text.char_indices().find(|&(_, character)| {
        room -= letter_width(character);
        room < 0.0
    });
    &text[..beyond.map_or(text.len(), |(end, _)| end)]
}

/// The text, less as much of its middle as it takes to fit. Names that are alike tend to differ at an end.
pub fn clipped(text: &str, room: f64) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let characters: Vec<char> = text.chars().collect();
    let keeping = |count: usize| {
        let (head, tail) = (&characters[..count.div_ceil(2)], &characters[characters.len() - count / 2..]);
        head.iter().chain(&['…']).chain(tail).collect::<String>()
    };
    (0..characters.len()).map(keeping).take_while(|text| width(text) <= room).last().unwrap_or_default()
}

/// The names [`clipped`], but so that different ones stay different. Those that would look alike show the place
/// where they part, and any that still do are numbered.
pub fn shortened(names: &[&str], room: f64) -> Vec<String> {
    let mut labels: Vec<String> = names.iter().map(|name| clipped(name, room)).collect();
    for group in alike(names, &labels) {
        let first = names[group[0]];
        let shared =
            |&index: &usize| first.bytes().zip(names[index].bytes()).take_while(|(a, b)| a == b).count();
        let common = &first[..first.floor_char_boundary(group.iter().map(shared).min().unwrap_or(0))];
        let head = start_of(common, room / 4.0);
        // A few letters lead up to the difference, from the start of its word if that is near.
        let near = common.char_indices().rev().take(6);
        let start = near.take_while(|(_, letter)| letter.is_alphanumeric()).last();
        let start = start.map_or(common.len(), |(start, _)| start).max(head.len());
        for index in group {
            let part = start_of(&names[index][start..], room - width(head) - width("……"));
            labels[index] = format!("{head}…{part}…");
        }
    }
    for index in alike(names, &labels).into_iter().flatten() {
        let number = format!(" #{}", index + 1);
        labels[index] = clipped(names[index], room - width(&number)) + &number;
    }
    labels
}

/// The groups of indices at which different names have one label.
fn alike(names: &[&str], labels: &[String]) -> Vec<Vec<usize>> {
    let mut groups: HashMap<&str, Vec<usize>> = HashMap::new();
    labels.iter().enumerate().for_each(|(index, label)| groups.entry(label).or_default().push(index));
    groups.into_values().filter(|group| group.iter().any(|&index| names[index] != names[group[0]])).collect()
}

/// The text in lines that fit, broken after a space or an underscore if there is one late enough.
pub fn lines(text: &str, room: f64) -> Vec<&str> {
    /// Beyond this many, the rest is left out.
    const MOST: usize = 12;
    let (mut lines, mut rest) = (Vec::new(), text);
    while !rest.is_empty() && lines.len() < MOST {
        let most = start_of(rest, room);
        let gap = most.rfind([' ', '_']).filter(|gap| most.len() < rest.len() && 2 * gap > most.len());
        let (line, others) = rest.split_at(gap.map_or(most.len(), |gap| gap + 1));
        lines.push(line);
        rest = others;
    }
    lines
}

/// The title's words in any script, joined by hyphens: a name that every file system takes.
pub fn file_name(title: &str) -> String {
    /// Bytes, well within the 255 of most file systems.
    const HALF: usize = 80;
    // Accents and vowel signs are not alphanumeric, and belong to their words. Punctuation and direction marks do not.
    let is_letter = |character: char| match character {
        '\u{2000}'..='\u{206f}' => false,
        '\u{300}'..='\u{1fff}' => !character.is_whitespace(),
        _ => character.is_alphanumeric(),
    };
    let words = title.split(|character| !is_letter(character)).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-").to_lowercase();
    if name.len() <= 2 * HALF {
        return name;
    }
    let (head, tail) = (name.floor_char_boundary(HALF), name.ceil_char_boundary(name.len() - HALF));
    format!("{}-{}", &name[..head], &name[tail..])
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_that_differ_only_in_their_middle_stay_apart_and_fit() {
        let filler = "a_long_run_of_the_same_words";
        let mut names = vec!["short".to_owned()];
        for (early, late) in [("left", "x"), ("right", "x"), ("right", "y"), ("左", "x"), ("巧", "x")] {
            names.push(format!("{filler}_{early}_{filler}_{late}_{filler}"));
        }
        let labels = shortened(&Vec::from_iter(names.iter().map(String::as_str)), NAME_WIDTH);
        assert_eq!(HashSet::<&String>::from_iter(&labels).len(), names.len(), "{labels:?}");
        assert!(labels.iter().all(|label| width(label) <= NAME_WIDTH), "{labels:?}");
        assert!(labels[0] == "short" && labels[1].contains("left") && labels[4].contains('左'), "{labels:?}");
    }

    #[test]
    fn lines_fit_and_lose_nothing() {
        for text in ["a few words ".repeat(9), "温度".repeat(40), "x".to_owned()] {
            let lines = lines(&text, 200.0);
            assert!(lines.concat() == text && lines.iter().all(|line| width(line) <= 200.0), "{lines:?}");
        }
    }

    #[test]
    fn file_names_keep_every_script_and_no_part_of_a_path() {
        let names = ["After, by class (t-SNE)", "In 温度/../Длина", "In वर्षा\u{202e}"].map(file_name);
        assert_eq!(names, ["after-by-class-t-sne", "in-温度-длина", "in-वर्षा"]);
        assert!(file_name(&"温".repeat(500)).len() < 200);
    }
}
