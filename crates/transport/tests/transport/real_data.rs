use ndarray::{Axis, concatenate};
use transom_core::preprocess::{Preprocessor, Profile};
use transom_core::{Context, Domain, Domains};
use transom_eval::metrics::accuracy;
use transom_io::{Hint, read_table};
use transom_linalg::{Matrix, Numbers, rows};
use transom_transport::SOT;

const ACTIVITIES: [&str; 4] = ["lying", "walking", "upstairs", "downstairs"];

/// The 38 features and the activity of each window. The column between them names the subject.
fn activity(name: &str) -> (Matrix, Vec<usize>) {
    let folder = std::env::var("TRANSOM_DATA").expect("TRANSOM_DATA names the benchmark data");
    let table = read_table(&format!("{folder}/activity/{name}.csv"), &Hint::source()).unwrap();
    let (levels, cells) = (table.columns[39].levels.as_ref().unwrap(), table.numbers.into_dense());
    let class = |level: &f64| ACTIVITIES.iter().position(|name| *name == levels[*level as usize]).unwrap();
    (cells.slice(ndarray::s![.., ..38]).to_owned(), cells.column(39).iter().map(class).collect())
}

#[test]
#[ignore = "needs the benchmark data in TRANSOM_DATA"]
fn sot_averages_81_between_dsads_and_uci_har_with_its_defaults() {
    let mut accuracies = Vec::new();
    for (from, to) in [("dsads", "uci_har"), ("uci_har", "dsads")] {
        let ((source, labels), (target, truth)) = (activity(from), activity(to));
        let stacked = Numbers::Dense(concatenate![Axis(0), source, target]);
        let steps = (SOT.preprocess)(&Profile::of(&stacked, &labels.clone().into()));
        let (_, stacked) = Preprocessor::fit(&steps, stacked, labels.len(), &Context::default()).unwrap();
        let domains = Domains::new(stacked, labels).unwrap();
        for seed in 0..3 {
            let context = Context::new(seed);
            let model = (SOT.fit)(&domains, &SOT.configure(&[]).unwrap(), &context).unwrap();
            assert_eq!(context.take_notices(), [""; 0]);
            accuracies.push(accuracy(
                &truth,
                &rows::argmax(model.outputs(domains.target(), Domain::Target).view()),
            ));
        }
    }
    assert!(accuracies.iter().sum::<f64>() / 6.0 >= 0.81, "{accuracies:?}");
}
