//! The training loop, and every objective on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use transom_core::{Context, Domain, Domains, Error};
use transom_deep::methods::ALL;
use transom_deep::methods::a_dada::A_DADA;
use transom_deep::methods::baselines::{ADDA, DAN, SOURCE_ONLY};
use transom_deep::methods::sacnet::SACNET;
use transom_linalg::Matrix;

use crate::support::Task;

const SMALL: &str = "width=32, epochs=30";

#[test]
fn every_method_learns_a_shifted_table() {
    let task = Task::table(9);
    for method in ALL {
        let context = Context::new(0);
        let model = task.try_fit(method, SMALL, &context).unwrap();
        assert!(task.accuracy(&*model) > 0.9, "{}", method.name);
        let curves = context.take_curves();
        assert!(!curves.is_empty() && curves.iter().all(|curve| (10..=30).contains(&curve.values.len())));
    }
}

#[test]
fn losses_combine_with_the_cnn() {
    let task = Task::signals(64);
    for (method, settings) in
        [(&SACNET, "width=64"), (&SACNET, "layer=dense, channels=2"), (&A_DADA, "backbone=cnn, width=64")]
    {
        assert!(
            task.accuracy(&*task.fit(method, &format!("{settings}, epochs=12, batch=8"))) > 0.9,
            "{settings}"
        );
    }
}

#[test]
fn source_only_learns_nothing_from_the_target() {
    let task = Task::signals(64);
    let target = task.domains.target().mapv(f64::abs);
    let other = Task {
        domains: Domains::from_parts(task.domains.source(), task.truth.clone(), target.view()).unwrap(),
        truth: vec![],
    };
    let [first, second] =
        [task, other].map(|task| task.fit(&SOURCE_ONLY, "backbone=cnn, epochs=2").to_bytes().unwrap());
    assert!(first == second);
}

#[test]
fn the_seed_decides_the_model_and_the_threads_do_not() {
    for (task, method) in [(Task::table(2100), &A_DADA), (Task::signals(300), &SACNET)] {
        let fit = |seed, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                task.try_fit(method, "epochs=2", &Context::new(seed)).unwrap().to_bytes().unwrap()
            })
        };
        let first = fit(0, 1);
        assert!(first == fit(0, 3) && first != fit(1, 1), "{}", method.name);
    }
}

#[test]
fn a_loss_that_is_not_finite_is_an_error() {
    let error = Task::table(9).try_fit(&DAN, "rate=1e6, decay=1", &Context::new(0)).map(drop).unwrap_err();
    assert!(matches!(&error, Error::Failed(message) if message.contains("diverged")), "{error}");
}

#[test]
fn degenerate_data_gives_finite_scores() {
    for rows in [Matrix::zeros((3, 40)), Matrix::from_elem((3, 40), 1e120), Matrix::eye(3)] {
        let task = Task { domains: Domains::new(rows, vec![0, 1]).unwrap(), truth: vec![] };
        for method in ALL {
            let scores =
                task.fit(method, "epochs=6, width=16, batch=2").outputs(task.domains.rows(), Domain::Target);
            assert!(scores.outer_iter().all(|row| (row.sum() - 1.0).abs() < 1e-9), "{}", method.name);
        }
    }
}

#[test]
fn settings_that_do_not_suit_the_data_are_refused() {
    let task = Task::table(9);
    for (settings, cause) in
        [("backbone=resnet", "photos"), ("backbone=cnn", "at least 32"), ("layer=capsules", "backbone=cnn")]
    {
        assert!(task.refusal(&DAN, settings).contains(cause), "{settings}");
    }
    #[cfg(not(feature = "cuda"))]
    assert!(task.refusal(&DAN, "device=cuda").contains("--features cuda"));
}

/// A context that is cancelled at this step, where the process might as well have been killed.
fn stopped_at(step: usize) -> Context {
    let flag = Arc::new(AtomicBool::new(false));
    let stop = move |flag: &AtomicBool, done| flag.store(done == step, Ordering::Relaxed);
    Context::new(0).with_cancel(flag.clone()).with_progress(move |progress| stop(&flag, progress.done))
}

#[test]
fn a_resumed_fit_equals_an_unbroken_one() {
    for (task, method) in [(Task::table(9), &ADDA), (Task::signals(64), &SACNET)] {
        let (folder, plain) = (tempfile::tempdir().unwrap(), "width=16, epochs=6, warmup=0.1");
        let settings = format!("{plain}, checkpoint={}", folder.path().display());
        let files =
            || std::fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path()).collect::<Vec<_>>();
        let unbroken = Context::new(0);
        let expected =
            (task.try_fit(method, plain, &unbroken).unwrap().to_bytes().unwrap(), unbroken.take_curves());
        for (damage, notice) in [(false, "resumed after epoch"), (true, "damaged")] {
            assert_eq!(task.try_fit(method, &settings, &stopped_at(7)).map(drop), Err(Error::Cancelled));
            if damage {
                std::fs::write(&files()[0], "cut off").unwrap();
            }
            let (other_seed, context) = (Context::new(1), Context::new(0));
            task.try_fit(method, &settings, &other_seed).unwrap();
            assert!(other_seed.take_notices().is_empty());
            let model = task.try_fit(method, &settings, &context).unwrap();
            assert!((model.to_bytes().unwrap(), context.take_curves()) == expected);
            assert!(context.take_notices()[0].contains(notice) && files().is_empty());
        }
    }
}
