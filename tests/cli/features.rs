//! `transom features`, and folders as input.

use std::f64::consts::TAU;
use std::fs;

use crate::support::Folder;

/// `slow` and `fast` hum at 4 and 12 cycles in 64 instants. Each file has a clock beside its signal.
fn recordings() -> Folder {
    let folder = Folder::new();
    for (class, cycles) in [("slow", 4.0), ("fast", 12.0)] {
        for (domain, loudness) in [("lab", 1.0), ("field", 1.5)] {
            let line = |t: i32| {
                format!(
                    "{t},{}\n",
                    loudness * (TAU * cycles * f64::from(t) / 64.0).sin() + 0.1 * f64::from(t * t % 7)
                )
            };
            let text = format!("time,shake\n{}", (0..650).map(line).collect::<String>());
            fs::create_dir_all(folder.path(&format!("{domain}/{class}"))).unwrap();
            folder.write(&format!("{domain}/{class}/run.csv"), &text);
            folder.write(&format!("{domain}/{class}/.hidden.csv"), "not a recording");
            folder.write(&format!("{class}_{domain}.csv"), &text);
        }
    }
    folder
}

#[test]
fn spectra_of_recordings_feed_a_shallow_method() {
    let folder = recordings();
    folder.run("features lab:window=64 --out source.csv").ok();
    folder.run("features *_field.csv:shake,window=64,step=32 --out target.csv").ok();
    let spectra = folder.text("source.csv");
    let lines: Vec<Vec<&str>> = spectra.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!((lines.len(), lines[0][11], lines[1][32], lines[20][32]), (21, "bin12", "fast", "slow"));
    assert!((lines[1][11].parse::<f64>().unwrap() - 1.0).abs() < 0.05);
    let fit = folder.fit("1nn", "--preprocess l2");
    assert_eq!((fit.accuracy(), fit.labels().len()), (1.0, 2 * 19));
}

#[test]
fn recordings_come_in_like_any_table() {
    let folder = recordings();
    let fit = folder.fit_files("lab:window=64", "field", "--method 1nn --save m");
    assert_eq!(fit.noted(&["field", "20 windows of 64"]).accuracy(), 1.0);
    assert_eq!(folder.run("predict m fast_field.csv:window=64").ok().stdout.matches("fast").count(), 10);
    let domains = "[data.hum.domains]\nlab = 'lab:window=64'\nfield = '*_field.csv:window=64'\n";
    folder.write("hum.toml", format!("{domains}[[method]]\nname = '1nn'\n"));
    assert!(folder.run("run hum.toml --data . --out results").ok().stdout.contains("100.0"));
}

#[test]
fn bad_recordings_are_named() {
    let folder = recordings();
    let features = |input: &str| folder.run(&format!("features {input} --out out.npz"));
    features("lab").refused(&["run.csv", "650 instants", "window=N"]);
    features("lab:windw=64").refused(&["did you mean 'window'"]);
    features("lab:window=0").refused(&["positive"]);
    features("lab:skip=1").refused(&["no file"]);
    features("lab:noise,window=64").refused(&["'noise'", "time, shake"]);
    features("*_sea.csv").refused(&["*_sea.csv", "no table, photo or recording"]);
    features("slow_lab.csv").refused(&["window=N"]);
    features("lab:window=64 --kind activity --rate 25").refused(&["three channels"]);
    folder.write("lab/slow/second.csv", "time,shake\n0,1\n1,\n2,0\n");
    features("lab:window=2").refused(&["second.csv", "instant 2"]);
    assert!(!folder.path("out.npz").exists());
}

#[cfg(not(feature = "deep"))]
#[test]
fn resnet_features_need_the_deep_feature() {
    recordings().run("features lab:window=64 --kind resnet --out out.npz").refused(&["--features deep"]);
}

#[cfg(feature = "deep")]
mod deep {
    use super::*;

    /// A 24-bit bitmap of 4 × 3 pixels in one shade.
    fn bitmap(shade: u8) -> Vec<u8> {
        let header = [90u32, 0, 54, 40, 4, 3, 24 << 16 | 1, 0, 36, 0, 0, 0, 0].map(u32::to_le_bytes).concat();
        [&b"BM"[..], &header, &[shade; 36]].concat()
    }

    #[test]
    fn photos_are_checked_before_any_weights_are_needed() {
        let folder = Folder::new();
        for (class, shade) in [("dark", 20), ("light", 220)] {
            fs::create_dir_all(folder.path(&format!("photos/{class}"))).unwrap();
            folder.write(&format!("photos/{class}/a.BMP"), bitmap(shade));
            folder.write(&format!("photos/{class}/b.png"), bitmap(shade + 9));
        }
        fs::create_dir(folder.path("empty")).unwrap();
        let adapt = |options: &str| {
            folder.run(&format!("adapt --source photos --target photos --set weights=./empty {options}"))
        };
        folder.run("adapt --source photos --target photos --method jda").refused(&["transom features"]);
        adapt("--method dan --preprocess l2").refused(&["no preprocessing"]);
        adapt("--method dan").refused(&["empty", "model.safetensors"]);
        folder
            .run("adapt --source photos --target photos --method dan --set weights=./none")
            .refused(&["./none", "no such file"]);
        folder.write("photos/light/c.jpg", &bitmap(0)[..60]);
        adapt("--method dan").refused(&["c.jpg", "cannot read the photo"]);
        folder.write("photos/light/c.jpg", b"\xff\xd8\xff\xe1\x00\x04\xff\xd9\xff\xda\x00\x02pixels");
        adapt("--method dan").refused(&["c.jpg", "cut off"]);
    }

    #[test]
    fn the_deep_experiments_are_sound() {
        for file in fs::read_dir(crate::support::in_repository("experiments/deep")).unwrap() {
            transom_lab::Experiment::read(&file.unwrap().path()).unwrap().with_device(Some("cuda")).unwrap();
        }
    }

    #[test]
    fn a_saved_network_predicts_recordings_in_a_new_process() {
        let folder = recordings();
        let fit = folder.fit_files(
            "lab:window=64",
            "field",
            "--method sacnet --set epochs=40 --set batch=8 --device cpu --save m",
        );
        assert_eq!(fit.accuracy(), 1.0);
        assert_eq!(folder.run("predict m field").ok().stdout, fit.csv);
    }
}

mod real_data {
    use transom_io::{Hint, read_table};

    use super::*;

    #[cfg(feature = "deep")]
    #[test]
    #[ignore = "needs the benchmark data in TRANSOM_DATA, and downloads ResNet-18"]
    fn a_fit_to_photos_is_scored_and_reported() {
        let (folder, data) = (Folder::new(), std::env::var("TRANSOM_DATA").expect("TRANSOM_DATA is set"));
        let mut command = folder.command("adapt --method source-only --set epochs=30 --report page.html");
        command.args(["--set", "weights=timm/resnet18.a1_in1k"]);
        command.arg(format!("--source={data}/office31/dslr:first=2"));
        command.arg(format!("--target={data}/office31/webcam:first=1"));
        let summary = crate::support::Run::new("adapt", command.output().unwrap()).ok().stdout;
        let accuracy =
            summary.lines().find_map(|line| line.strip_prefix("Accuracy")?.trim().strip_suffix('%'));
        assert!(accuracy.unwrap().parse::<f64>().unwrap() > 30.0, "{summary}");
        assert!(folder.text("page.html").contains("as thumbnails"));
    }

    /// The reference has six digits.
    #[test]
    #[ignore = "needs the benchmark data in TRANSOM_DATA"]
    fn activity_statistics_equal_the_published_table() {
        let (folder, data) = (Folder::new(), std::env::var("TRANSOM_DATA").expect("TRANSOM_DATA is set"));
        fs::copy(format!("{data}/activity/dsads_raw.npz"), folder.path("raw.npz")).unwrap();
        folder.run("features raw.npz:X --kind activity --rate 25 --out out.csv").ok();
        let paths = [folder.path("out.csv").display().to_string(), format!("{data}/activity/dsads.csv")];
        let [found, expected] = paths.map(|path| read_table(&path, &Hint::default()).unwrap());
        assert!(found.columns.iter().zip(&expected.columns).all(|(a, b)| a.name == b.name));
        let [found, expected] = [found, expected].map(|table| table.numbers.into_dense());
        let differs = |&(cell, value): &((usize, usize), &f64)| {
            (value - expected[cell]).abs() > 1e-3 * (1.0 + value.abs())
        };
        assert_eq!((found.dim(), found.indexed_iter().filter(differs).count()), ((1920, 38), 0));
    }
}
