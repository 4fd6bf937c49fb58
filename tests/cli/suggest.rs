//! `suggest`.

use std::collections::BTreeSet;

use crate::sheet::{Sheet, blobs};
use crate::support::{Folder, each_method};
use crate::values::measured;

/// The rows, from 0.
fn suggest(folder: &Folder, rows: &Sheet, options: &str) -> Vec<usize> {
    folder.write("new.csv", rows.csv());
    let listed = Sheet::parse(&folder.run(&format!("suggest m new.csv {options}")).ok().stdout);
    listed.column("row").iter().map(|cell| cell.parse::<usize>().unwrap() - 1).collect()
}

fn three_groups() -> (Folder, Sheet) {
    let target = Sheet::of(&blobs(150, 6, 2)).without("label");
    (Folder::with(&Sheet::of(&blobs(150, 6, 1)), &target), target)
}

#[test]
fn every_group_gets_a_row_and_a_wild_row_does_not_lead() {
    let (folder, target) = three_groups();
    each_method(|method| {
        folder.fit(method, "--save m");
        let rows = suggest(&folder, &target.set(4, "f1", "-9999"), "--count 12");
        assert_eq!(BTreeSet::from_iter(&rows).len(), 12);
        assert!(
            BTreeSet::from_iter(rows[..4].iter().map(|row| row % 3)).len() == 3 && !rows[..3].contains(&4),
            "{rows:?}"
        );
        assert_eq!(suggest(&folder, &target.set(4, "f1", "-9999"), "--count 5 --threads 1"), rows[..5]);
    });
}

#[test]
fn no_row_is_empty_or_a_repeat() {
    let (folder, target) = three_groups();
    folder.fit("1nn", "--save m");
    let mut rows = target.rows([0, 1, 0, 2, 1, 3, 4, 0]);
    rows.0[4].fill("NA".into());
    assert_eq!(BTreeSet::from_iter(suggest(&folder, &rows, "")), BTreeSet::from([0, 1, 5, 6]));
    assert!(folder.run("suggest m new.csv").ok().stderr.contains("only 4 distinct rows"));
    for count in ["0", "3001"] {
        folder.run(&format!("suggest m new.csv --count {count}")).refused(&["from 1 to 3000"]);
    }
    folder.run("suggest m new.csv --out new.csv").refused(&["an input"]);
}

#[test]
fn rows_that_have_a_label_and_their_like_are_passed_over() {
    let (folder, target) = three_groups();
    folder.fit("1nn", "--save m");
    let partly = target
        .with(6, "label", |row| if row % 3 < 2 && row < 60 { (row % 3).to_string() } else { String::new() });
    assert!(suggest(&folder, &partly, "--count 2").iter().all(|row| row % 3 == 2));
    assert_eq!(suggest(&folder, &partly, "--count 150").len(), 110);
}

#[test]
fn the_end_of_a_long_file_of_values_has_its_share() {
    let folder = Folder::with(&measured(200, 0.0, 1), &measured(200, 0.2, 2));
    folder.adapt("1nn", "--label yield --save m").ok();
    let mut long = measured(200_000, 0.0, 3);
    long.0.extend(measured(100_000, 8.0, 4).headless().0);
    let rows = suggest(&folder, &long, "");
    assert!(
        rows.len() == 20 && (4..16).contains(&rows.iter().filter(|&&row| row >= 200_000).count()),
        "{rows:?}"
    );
}
