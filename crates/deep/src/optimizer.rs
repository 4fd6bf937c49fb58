//! The papers' optimisers and their schedules.

use crate::ops::{self, Update};
use crate::tensor::Tensor;
use crate::weights::{Parameter, Role, Weights};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// Momentum 0.9, at the rate `η / (1 + 10 t)^0.75` for progress `t`. The extractor has half the heads' rate.
    Sgd,
    /// The rate is divided by 10 after half and after five sixths of training.
    Adam,
}

transom_core::choices!(Rule { Sgd = "sgd", Adam = "adam" });

#[derive(Debug, Clone, Copy)]
pub struct Optimizer {
    pub rule: Rule,
    pub rate: f64,
    /// The rate of pretrained blocks as a share of `rate`.
    pub pace: f64,
    pub decay: f64,
}

impl Optimizer {
    fn rate(self, role: Role, progress: f64) -> f64 {
        let share = match (role, self.rule) {
            (Role::Tuned, _) => self.pace,
            (Role::Extractor, Rule::Sgd) => 0.5,
            _ => 1.0,
        };
        let divisor = match self.rule {
            Rule::Sgd => (1.0 + 10.0 * progress).powf(0.75),
            Rule::Adam => [0.5, 5.0 / 6.0].iter().filter(|&&from| progress >= from).map(|_| 10.0).product(),
        };
        self.rate * share / divisor
    }

    /// Moves one parameter, after `done` of `total` steps.
    pub fn update(
        self,
        parameter: &Parameter,
        gradient: &Tensor,
        weights: &mut Weights,
        memory: &mut Weights,
        (done, total): (usize, usize),
    ) {
        let name = &parameter.name;
        let update = Update {
            rate: self.rate(parameter.role, done as f64 / total as f64) as f32,
            decay: self.decay as f32,
        };
        let (weight, squares) =
            (weights.remove(name).expect("the parameter is declared"), format!("{name}.squares"));
        let mut recall = |name| memory.remove(name).unwrap_or_else(|| gradient.zeros_like());
        let [weight, momentum] = match self.rule {
            Rule::Sgd => ops::sgd([weight, recall(name)], gradient, update),
            Rule::Adam => {
                let [weight, mean, square] =
                    ops::adam([weight, recall(name), recall(&squares)], gradient, update, done + 1);
                memory.insert(&squares, square);
                [weight, mean]
            }
        };
        weights.insert(name, weight);
        memory.insert(name, momentum);
    }
}
