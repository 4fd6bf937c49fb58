//! A user's names as parts of a path.

use crate::checksum;

/// The name with `%` and its code in place of each character that a file's name may not have, or that would be read as
/// a pattern. Different names stay different.
pub(crate) fn file_name(name: &str) -> String {
    /// Bytes. Most file systems take 255, and more may be joined to the name.
    const LONGEST: usize = 180;
    let spelled = |(index, character): (usize, char)| match character {
        '.' if index > 0 => ".".to_owned(),
        '-' | '_' | '+' | ' ' | '(' | ')' | '=' => character.to_string(),
        _ if character.is_ascii_alphanumeric() || !character.is_ascii() => character.to_string(),
        _ => format!("%{:02X}", u32::from(character)),
    };
    let safe: String = name.char_indices().map(spelled).collect();
    if safe.len() <= LONGEST {
        return safe;
    }
    format!("{}-{}", &safe[..safe.floor_char_boundary(LONGEST - 9)], &checksum::of_text(name)[..8])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_never_leaves_its_folder() {
        assert_eq!(["a+b-c", "../x:y", "東京-1.5"].map(file_name), ["a+b-c", "%2E.%2Fx%3Ay", "東京-1.5"]);
        let [one, other] = ["1", "2"].map(|end| file_name(&("温".repeat(99) + end)));
        assert!(one != other && one.len() <= 180);
    }
}
