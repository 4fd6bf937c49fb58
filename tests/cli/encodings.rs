//! Columns that are no plain numbers: truth values, units, dates, many values, free text, and raw signals.

use transom::Matrix;

use crate::sheet::{Sheet, noise, pair};
use crate::support::Folder;

/// 600 rows whose only signal is in `cell`, which gets a row's number and its class.
fn table(seed: u64, cell: impl Fn(usize, usize) -> String) -> Sheet {
    Sheet::of(&noise(600, 1, seed)).with(0, "clue", |row| cell(row + 600 * seed as usize, row % 3))
}

fn accuracy(cell: impl Fn(usize, usize) -> String, notice: &str) -> f64 {
    let folder = Folder::with(&table(0, &cell), &table(1, &cell));
    let fit = folder.fit("1nn", "--save m");
    assert_eq!(folder.run("predict m target.csv").ok().stdout, fit.csv);
    folder.write("one.csv", table(1, &cell).rows([5]).csv());
    assert_eq!(folder.run("predict m one.csv").ok().stdout.lines().nth(1), fit.csv.lines().nth(6));
    fit.noted(&[notice, "'clue'"]).accuracy()
}

/// A number below `count` that follows no order of the rows.
fn scattered(row: usize, count: usize) -> usize {
    crc32fast::hash(&(row * row).to_le_bytes()) as usize % count
}

#[test]
fn truth_values_meet_however_they_are_spelled() {
    let (source, target) = pair();
    let flagged = |sheet: &Sheet, words: [&str; 2]| sheet.with(1, "flag", |row| words[row / 2 % 2]);
    let fit = |own, other| Folder::with(&flagged(&source, own), &flagged(&target, other)).fit("1nn", "").csv;
    let (digits, words, answers) = (["0", "1"], ["False", "True"], ["no", "yes"]);
    for (own, other) in
        [(words, digits), (digits, ["FALSE", "TRUE"]), (words, ["0.0", "1.0"]), (digits, answers)]
    {
        assert_eq!(fit(own, other), fit(digits, digits), "{own:?}, {other:?}");
    }
    assert_eq!(fit(answers, digits), fit(answers, answers));
    let labelled =
        |sheet: &Sheet, words: [&str; 2]| sheet.edit("label", |_, old| words[usize::from(old == "1")]);
    let scored =
        |other| Folder::with(&labelled(&source, words), &labelled(&target, other)).fit("1nn", "").accuracy();
    assert_eq!(scored(digits), scored(words));
}

#[test]
fn codes_that_look_like_one_number_are_different_classes() {
    let ((source, target), clean) = (pair(), Folder::new().fit("1nn", "").accuracy());
    for names in [["1.1", "1.10", "1.2"], ["9007199254740992", "9007199254740993", "9007199254740994"]] {
        let coded = |sheet: &Sheet| sheet.edit("label", |_, old| names[old.parse::<usize>().unwrap() - 1]);
        let fit = Folder::with(&coded(&source), &coded(&target)).fit("1nn", "");
        assert_eq!(fit.accuracy(), clean);
        assert!(names.iter().all(|name| fit.labels().contains(&name.to_string())));
    }
}

#[test]
fn units_must_agree_between_the_files() {
    let ((source, target), clean) = (pair(), Folder::new().fit("1nn", "").csv);
    let spelled = |sheet: &Sheet, unit: &str| sheet.edit("mass", |_, old| format!("{old}{unit}"));
    let folder = |own, other| Folder::with(&spelled(&source, own), &spelled(&target, other));
    for (own, other) in [("%", "%"), ("", "%"), (" €", "")] {
        assert_eq!(folder(own, other).fit("1nn", "").csv, clean, "{own}, {other}");
    }
    folder("%", "").adapt("1nn", "").refused(&["target.csv", "'mass' is in plain numbers"]);
    folder(" €", " $").adapt("1nn", "").refused(&["target.csv", "'mass' is in $"]);
}

#[test]
fn dates_give_the_hour_the_weekday_and_the_season() {
    let year = |row: usize| 2021 + row / 600;
    let by_hour = |row, class| {
        format!("{}/{}/{} {}:15", 1 + scattered(row, 12), 1 + row % 28, year(row), 2 + 8 * class)
    };
    let by_season = |row, class| format!("{:02}.{:02}.{}", 1 + scattered(row, 28), 1 + 4 * class, year(row));
    // 2024 starts on a Monday.
    let by_weekday = |row, class| format!("{}", 20_240_101 + 7 * scattered(row, 4) + 2 * class);
    let serial = |row, class: usize| (45_292 + 7 * scattered(row, 4) + 2 * class).to_string();
    let fit = |cell: &dyn Fn(usize, usize) -> String| {
        Folder::with(&table(0, by_weekday), &table(1, cell)).fit("1nn", "").csv
    };
    assert_eq!(fit(&serial), fit(&by_weekday));
    assert!(accuracy(by_hour, "the hour") > 0.9);
    assert!(accuracy(by_season, "the hour") > 0.9);
    assert!(accuracy(by_weekday, "the hour") > 0.9);
}

#[test]
fn the_running_time_is_no_feature_and_a_doubtful_date_is_not_guessed() {
    let features = |cell: fn(usize, usize) -> String, source: &str| {
        let fit =
            Folder::with(&table(0, cell), &table(1, cell)).fit_files(source, "target.csv", "--method 1nn");
        (fit.summary["features"].as_u64().unwrap(), fit)
    };
    let (count, fit) =
        features(|row, _| format!("2024-{:02}-{:02}", 1 + row / 200, 1 + row % 28), "source.csv");
    assert_eq!(count, 3, "noise, and the weekday's two: {}", fit.summary["warnings"]);
    let doubtful = |row: usize, _| format!("{}/{}/2024", 1 + row % 12, 1 + row / 12 % 12);
    assert_eq!(features(doubtful, "source.csv").1.noted(&[":dates=day-first"]).summary["features"], 1);
    let folder = Folder::with(&table(0, doubtful), &table(1, doubtful));
    folder
        .run("adapt --source source.csv:dates=day-first --target target.csv")
        .refused(&["target.csv", ":dates="]);
    let told = folder.fit_files("source.csv:dates=day-first", "target.csv:dates=day-first", "--method 1nn");
    assert_eq!(told.summary["features"], 5);
}

#[test]
fn text_with_many_values_is_encoded_without_giving_labels_away() {
    assert!(accuracy(|row, class| format!("town{}", 3 * scattered(row, 50) + class), "mean label") > 0.9);
    let idle = |row, _| format!("town{}", scattered(row, 200));
    let options = transom::ColumnChoices::default();
    let read =
        |sheet: Sheet| transom_io::parse_text(sheet.csv().as_bytes(), &transom_io::Hint::source()).unwrap();
    let (problem, _) = transom::admit(read(table(0, idle)), read(table(1, idle)), &options).unwrap();
    let rows = problem.rows().clone().into_dense();
    let own_class: f64 = (0..600).map(|row| rows[(row, row % 3)]).sum::<f64>() / 600.0;
    assert!(
        own_class.abs() < 0.02,
        "with its own label in the mean, a row would have about 0.09, not {own_class}"
    );
    assert!(
        accuracy(|row, class| format!("site{}-{}", row / 600, 3 * scattered(row, 50) + class), "shares few")
            < 0.5
    );
}

#[test]
fn free_text_is_counted_if_it_says_something() {
    let remark =
        |row: usize, word: &str| format!("Case {row} was {word} {word}! See page p{}.", scattered(row, 4));
    assert!(accuracy(|row, class| remark(row, ["wet", "dry", "Cold"][class]), "counts of words") > 0.9);
    assert!(accuracy(|row, _| remark(row, "filed"), "say nothing") < 0.5);
}

#[test]
fn raw_windows_get_features_that_ignore_their_phase() {
    let folder = Folder::new();
    for (domain, seed) in [("lab", 0), ("field", 10)] {
        for class in 0..3 {
            let hum = |(t, _)| (t as f64 * (0.3 + 0.5 * class as f64) + (t / 256 * (t / 256)) as f64).sin();
            let signal = noise(256 * 12, 1, seed + class) + Matrix::from_shape_fn((256 * 12, 1), hum);
            folder.write(&format!("{domain}_{class}.csv"), Sheet::of(&signal).without("label").csv());
        }
    }
    let fit = |options: &str| {
        folder.fit_files("lab_*.csv:window=256", "field_*.csv", &format!("--method sa {options}"))
    };
    let default = fit("--save m --report page.html");
    assert!(default.accuracy() > 0.9 && default.summary["preprocess"][0] == "signal:1");
    assert_eq!(folder.run("predict m field_*.csv").ok().stdout, default.csv);
    assert_eq!(fit("--preprocess none").summary["preprocess"][0], "none");
}

#[test]
fn formatted_numbers_serve_as_values_and_weights() {
    let sheet = |seed| {
        Sheet::of(&noise(60, 2, seed))
            .edit("label", |row, _| 950 + 37 * row)
            .with(0, "w", |row| 0.5 + row as f64)
    };
    let options = "--method kmm --weight w --save m";
    let adapt = |folder: &Folder| {
        folder
            .run(&format!("adapt --source source.csv --target target.csv {options} --json --out out.csv"))
            .ok()
    };
    let plain = Folder::with(&sheet(0), &sheet(1));
    let summary = |folder: &Folder| serde_json::from_str::<serde_json::Value>(&adapt(folder).stdout).unwrap();
    let rmse = summary(&plain)["rmse"].as_f64().unwrap();
    for unit in ["", " €"] {
        let german = |sheet: Sheet| {
            let grouped = |_, old: &str| {
                format!("{}'{}{unit}", &old[..old.len() - 3], &old[old.len() - 3..])
                    .trim_start_matches('\'')
                    .to_owned()
            };
            sheet.edit("label", grouped).joined(";", "\n").replace('.', ",").replace('\'', ".")
        };
        let folder = Folder::new();
        folder.write("source.csv", german(sheet(0)));
        folder.write("target.csv", german(sheet(1)));
        assert_eq!(
            (summary(&folder)["rmse"].as_f64(), folder.text("out.csv")),
            (Some(rmse), plain.text("out.csv"))
        );
        folder.write("one.csv", "f0;f1\n1.250;2\n");
        plain.write("one.csv", "f0,f1\n1250,2\n");
        let read = |folder: &Folder| folder.run("transform m one.csv --out -").ok().stdout;
        assert_eq!(read(&folder), read(&plain));
    }
}

#[test]
fn classes_meet_across_decimal_signs() {
    let halved = |sheet: &Sheet| sheet.edit("label", |_, old| format!("{old}.5"));
    let (source, target) = pair();
    let folder = Folder::with(&halved(&source), &halved(&target));
    let clean = folder.fit("1nn", "").accuracy();
    folder.write("source.csv", halved(&source).joined(";", "\n").replace('.', ","));
    let summary = folder.adapt("1nn", "--json").ok().stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&summary).unwrap()["accuracy"], clean);
}

#[test]
fn a_few_long_numbers_that_share_a_float_are_categories() {
    assert!(accuracy(|_, class| ((1u64 << 60) + class as u64).to_string(), "one indicator") > 0.9);
}

#[test]
fn files_that_name_the_same_rows_are_told_of_transposing() {
    let folder = Folder::new();
    folder.write("source.csv", "gene,s1,s2,s3,s4\ng1,1.5,2,3,4\ng2,5,6,7,8\ntissue,u,u,v,v\n");
    folder.write("target.csv", "gene,t1,t2\ng1,1,2\ng2,3,4\n");
    folder.adapt("1nn", "").refused(&["--transpose"]);
    folder.write("bare.csv", "1.5,2,3,4\n5,6,7,8\n");
    folder.write("labels.txt", "u\nu\nv\nv\n");
    let fit =
        folder.fit_files("bare.csv", "target.csv", "--method 1nn --transpose --source-labels labels.txt");
    assert_eq!(fit.noted(&["left out as an index or id", "'gene'"]).labels(), ["u", "u"]);
}
