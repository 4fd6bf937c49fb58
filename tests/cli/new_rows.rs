//! `predict` compares new rows with the target that the model was adapted to.

use serde_json::Value;
use transom::{Context, Labels, Matrix, Options, Verdict, table};

use crate::sheet::{Sheet, blobs, noise};
use crate::support::{Folder, in_repository};
use crate::values::measured;

/// Rows of the target domain, which lies apart from the source.
fn later(rows: usize, seed: u64) -> Sheet {
    Sheet::of(&(blobs(rows, 6, seed) + 2.0)).with(
        0,
        "site",
        |row| if row % 10 == 0 { "north" } else { "south" },
    )
}

fn fitted(target: &Sheet) -> Folder {
    let source = Sheet::of(&blobs(400, 6, 1)).with(0, "site", |row| ["north", "south"][row % 2]);
    let folder = Folder::with(&source, target);
    folder.fit("1nn", "--save m");
    folder
}

/// The assessment, and what was told on standard error.
fn predict(folder: &Folder, rows: &Sheet) -> (Value, String) {
    folder.write("new.csv", rows.csv());
    let run = folder.run("predict m new.csv --json --mark-unusual --out marked.csv").ok();
    (serde_json::from_str::<Value>(&run.stdout).unwrap()["assessment"].take(), run.stderr)
}

fn marked(folder: &Folder) -> Vec<usize> {
    let marks = Sheet::parse(&folder.text("marked.csv")).column("unusual");
    (0..marks.len()).filter(|&row| marks[row] == "1").collect()
}

fn scaled(factor: f64, offset: f64) -> impl Fn(usize, &str) -> f64 {
    move |_, old| old.parse::<f64>().unwrap() * factor + offset
}

#[test]
fn a_moved_feature_is_named_in_its_own_units() {
    let folder = fitted(&later(400, 2));
    let (said, told) = predict(&folder, &later(300, 3));
    assert!(said["verdict"] == "good" && told.is_empty(), "{said}\n{told}");

    let (said, told) = predict(&folder, &later(300, 3).edit("f4", scaled(1.0, 2.0)));
    let moved = &said["moved"][0];
    assert!(said["verdict"] == "check" && said["moved_features"] == 1 && moved["feature"] == "f4", "{said}");
    assert!((moved["change"].as_f64().unwrap() - 2.0).abs() < 0.4, "{said}");
    assert!(
        told.starts_with("warning: these rows no longer look like") && told.contains("f4 is about"),
        "{told}"
    );

    let (said, _) = predict(&folder, &later(300, 3).edit("site", |_, _| "north"));
    assert!(said["reasons"].to_string().contains("site=north holds for 100% of rows (was 10%)"), "{said}");
    assert_eq!(predict(&folder, &later(300, 3).edit("f0", scaled(1000.0, 5000.0))).0["verdict"], "poor");
    assert!(folder.run("predict m new.csv").ok().stdout.starts_with("prediction,confidence\n"));
}

#[test]
fn rows_unlike_any_class_are_marked_even_if_the_target_had_some() {
    let strange = |sheet: Sheet, every: usize| {
        ["f0", "f1", "f2", "f3"].into_iter().fold(sheet, |sheet, name| {
            sheet.edit(name, |row, old| scaled(1.0, if row % every == 7 { -12.0 } else { 0.0 })(row, old))
        })
    };
    for target in [later(400, 2), strange(later(400, 2), 15)] {
        let folder = fitted(&target);
        let (said, _) = predict(&folder, &strange(later(300, 3), 50));
        let rows = marked(&folder);
        assert!((7..300).step_by(50).all(|row| rows.contains(&row)) && rows.len() < 12, "{rows:?}");
        assert_eq!(said["unusual_rows"], rows.len());
        let (said, told) = predict(&folder, &strange(later(300, 3), 8).rows((7..300).step_by(8)));
        assert!(said["verdict"] == "poor" && told.contains("--mark-unusual"), "{said}");
    }
}

#[test]
fn a_class_that_the_target_lacked_is_not_unusual() {
    let folder = fitted(&later(900, 2).rows((0..900).step_by(3)));
    predict(&folder, &later(300, 3));
    // One row in ten is also from the rare site, and the two together may be unusual.
    let rows = marked(&folder);
    assert!(rows.iter().filter(|&row| row % 10 > 0).count() < 10, "{rows:?}");
}

#[test]
fn wild_cells_and_empty_rows_raise_no_alarm_and_hide_none() {
    let folder = fitted(&later(400, 2).set(5, "f4", "-999").set(9, "f4", "1e9"));
    let mut rows = later(300, 3).set(20, "f4", "-999");
    rows.0[1..200].iter_mut().step_by(2).skip(20).for_each(|row| row.fill("NA".into()));
    let (said, _) = predict(&folder, &rows);
    assert!(
        said["verdict"] == "good" && marked(&folder).contains(&20) && marked(&folder).len() < 6,
        "{said}"
    );
    assert_eq!(predict(&folder, &later(300, 3).edit("f4", scaled(1.0, 2.0))).0["moved"][0]["feature"], "f4");
}

#[test]
fn a_change_late_in_a_long_file_shows() {
    let (folder, rows) = (fitted(&later(400, 2)), later(3000, 3));
    let mut long = rows.rows((0..200_000).map(|row| row % 3000));
    assert_eq!(predict(&folder, &long).0["verdict"], "good");
    long.0[130_000..].iter_mut().for_each(|row| row[2] = "40".into());
    let (said, _) = predict(&folder, &long);
    assert!(said["moved"][0]["feature"] == "f1" && marked(&folder).contains(&199_999), "{said}");
}

#[test]
fn models_of_values_watch_too_and_old_models_do_without() {
    let folder = Folder::with(&measured(300, 0.0, 1), &measured(300, 0.3, 2));
    folder.adapt("1nn", "--label yield --save m").ok();
    assert_eq!(predict(&folder, &measured(300, 0.3, 3)).0["verdict"], "good");
    assert_eq!(predict(&folder, &measured(300, 1.3, 3)).0["moved_features"], 3);
    folder.run("predict m new.csv --json --out -").refused(&["--json", "--out"]);

    let folder = Folder::new();
    std::fs::copy(in_repository("tests/models/1nn.model"), folder.path("old")).unwrap();
    let said: Value = serde_json::from_str(&folder.run("predict old target.csv --json").ok().stdout).unwrap();
    assert!(said["assessment"].is_null() && said["rows"] == 45, "{said}");
    folder.run("predict old target.csv --mark-unusual").refused(&["no summary"]);
    folder.run("predict old target.csv --costs balanced").refused(&["LABEL=COST"]);
}

/// Batches of every size, for targets that are small, wide, skewed and coarse.
#[test]
fn rows_drawn_like_the_target_seldom_raise_an_alarm() {
    let kinds: [fn(Matrix) -> Matrix; 3] =
        [|x| x, |x| x.mapv(|v| (1.5 * v).exp()), |x| x.mapv(|v| f64::from(v > 1.8))];
    let (context, mut seeds, mut alarms, mut batches) = (Context::new(0), 0.., Vec::new(), 0);
    for (kind, shaped) in kinds.into_iter().enumerate() {
        for (target_rows, width) in [(12, 3), (30, 200), (100, 10), (1500, 5), (400, 60)] {
            let mut draw = |rows| table("rows", &shaped(noise(rows, width, seeds.next().unwrap())));
            let source =
                draw(200).with_labels(Labels::from_text((0..200).map(|row| Some(["a", "b"][row % 2]))));
            let options = Options::new(transom::method("1nn").unwrap(), &[]).unwrap();
            let model = transom::fit(source, draw(target_rows), &options, &context).unwrap();
            for rows in [1, 2, 3, 5, 10, 30, 200, 2500].repeat(3) {
                let Ok((found, _)) = model.check_rows(&draw(rows), &context) else {
                    panic!("{kind} {width}")
                };
                alarms.extend((found.verdict() != Verdict::Good).then_some((kind, target_rows, width, rows)));
                batches += 1;
            }
        }
    }
    assert!(100 * alarms.len() <= batches, "{alarms:?} of {batches}");
}
