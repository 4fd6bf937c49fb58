//! The one training loop.

mod state;
mod step;

use std::collections::BTreeMap;
use std::path::Path;

use rand::seq::SliceRandom;

use transom_core::{Curve, Error, Result};
use transom_linalg::random::Rng;

pub use step::{Objective, Rows, Step, Term};

use self::state::State;
use crate::files::checkpoint::Checkpoint;
use crate::model::Trained;
use crate::setup::Setup;
use crate::tensor::{self, Loss};
use crate::weights::{Parameter, Role, Weights};

/// Epoch `n` draws from this stream plus `n`, so that a resumed fit sees the same batches.
const FIRST_EPOCH_STREAM: u64 = 1;

/// `count` of the rows from `first` on, in random order. No row repeats until all have been drawn.
fn draw(first: usize, rows: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    let (mut all, mut drawn) = ((first..first + rows).collect::<Vec<_>>(), Vec::with_capacity(count));
    while drawn.len() < count {
        drawn.extend_from_slice(all.partial_shuffle(rng, count - drawn.len()).0);
    }
    drawn
}

impl Setup<'_> {
    /// Trains for the set number of epochs, and returns the network as of the last.
    pub fn train(self, objective: &impl Objective) -> Result<Trained> {
        // Inside the pool, handing half of an operation to another thread costs far less.
        rayon::scope(|_| self.train_in_pool(objective))
    }

    fn train_in_pool(&self, objective: &impl Objective) -> Result<Trained> {
        let (context, device) = (self.context, &self.device);
        let heads = objective.heads(self.network.classes).into_iter();
        let mut parameters = self.network.parameters();
        parameters.extend(heads.flat_map(|head| head.parameters(self.network.width())));
        let mut weights = self.pretrained.clone();
        weights.initialize(&parameters, device, &mut context.rng(0));
        parameters.retain(|parameter| parameter.role != Role::Fixed);
        let mut state = State {
            epochs_done: 0,
            weights,
            memory: Weights::default(),
            source_weights: None,
            curves: Vec::new(),
        };

        let folder = Some(self.settings.checkpoint.as_str()).filter(|folder| *folder != "none");
        let open = |folder| {
            Checkpoint::new(Path::new(folder), self.method, self.domains, &self.identity, context.seed())
        };
        let mut checkpoint = folder.map(open).transpose()?;
        if let Some(saved) = checkpoint.as_ref().and_then(|checkpoint| checkpoint.load::<State>(context)) {
            context.notice(format!("training resumed after epoch {} of {}", saved.epochs_done, self.epochs));
            let source_weights = saved.source_weights.map(|weights| weights.to_device(device));
            let (weights, memory) = (saved.weights.to_device(device), saved.memory.to_device(device));
            state = State { weights, memory, source_weights, ..saved };
        }

        while state.epochs_done < self.epochs {
            self.epoch(objective, &parameters, &mut state)?;
            if let Some(checkpoint) = checkpoint.as_mut().filter(|_| state.epochs_done < self.epochs) {
                checkpoint.offer(&state)?;
            }
        }
        if !state.weights.is_finite(&parameters) {
            return Err(self.diverged("a weight", self.epochs));
        }
        for Curve { name, values } in &state.curves {
            values.iter().for_each(|&value| context.record(name, value));
        }
        let target = self.encoded.slice(ndarray::s![self.domains.labels().len().., ..]);
        let model = Trained::new(
            self.network,
            &state.weights,
            state.source_weights.as_ref(),
            self.domains.target(),
            target,
        );
        checkpoint.into_iter().for_each(Checkpoint::discard);
        Ok(model)
    }

    fn epoch(&self, objective: &impl Objective, parameters: &[Parameter], state: &mut State) -> Result<()> {
        let (shape, steps) = (self.domains.shape(), self.steps_per_epoch());
        let mut rng = self.context.rng(FIRST_EPOCH_STREAM + state.epochs_done as u64);
        let source = draw(0, shape.source_rows, steps * self.batch, &mut rng);
        let target = draw(shape.source_rows, shape.target_rows, steps * self.batch, &mut rng);
        let mut seen: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for (index, batches) in source.chunks(self.batch).zip(target.chunks(self.batch)).enumerate() {
            let done = state.epochs_done * steps + index;
            self.context.progress("training", done, self.epochs * steps)?;
            for (name, value) in self.step(objective, parameters, state, batches.into(), done, &mut rng)? {
                seen.entry(name).or_default().push(value);
            }
        }
        for (name, values) in seen {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            match state.curves.iter_mut().find(|curve| curve.name == name) {
                Some(curve) => curve.values.push(mean),
                None => state.curves.push(Curve { name: name.to_owned(), values: vec![mean] }),
            }
        }
        state.epochs_done += 1;
        Ok(())
    }

    /// One update, after `done` earlier ones. Returns the value of each term of the loss.
    fn step(
        &self,
        objective: &impl Objective,
        parameters: &[Parameter],
        state: &mut State,
        batches: [&[usize]; 2],
        done: usize,
        rng: &mut Rng,
    ) -> Result<Vec<(&'static str, f64)>> {
        let total = self.epochs * self.steps_per_epoch();
        let warm_up = (self.warm_up * total as f64).round() as usize;
        if done == warm_up && objective.keeps_source_network() {
            state.source_weights = Some(state.weights.clone());
        }
        let progress = done.saturating_sub(warm_up) as f64 / (total - warm_up).max(1) as f64;
        let mut step = Step::new(self, state.weights.tracking(parameters), state, batches, progress, rng);
        let terms = if done < warm_up { objective.warm_up(&mut step) } else { objective.adapt(&mut step) };

        let values: Vec<_> =
            terms.iter().map(|term| (term.name, f64::from(tensor::values(&term.loss)[0]))).collect();
        if let Some((name, _)) = values.iter().find(|(_, value)| !value.is_finite()) {
            return Err(self.diverged(&format!("the loss '{name}'"), state.epochs_done + 1));
        }
        let loss = terms.into_iter().map(|term| term.loss * term.weight).reduce(Loss::add);
        let mut gradients = loss.expect("an objective has a term").backward();
        let gradients: Vec<_> =
            parameters.iter().map(|p| step.weights[&p.name].grad_remove(&mut gradients)).collect();

        // Once the step has let go of the weights, they change in place.
        for (name, moments) in step.into_running_statistics(done) {
            state.weights.insert(&name, moments);
        }
        for (parameter, gradient) in parameters.iter().zip(gradients) {
            if let Some(gradient) = gradient {
                self.optimizer.update(
                    parameter,
                    &gradient,
                    &mut state.weights,
                    &mut state.memory,
                    (done, total),
                );
            }
        }
        Ok(values)
    }

    fn diverged(&self, what: &str, epoch: usize) -> Error {
        Error::failed(format!(
            "{} diverged: {what} became NaN or infinite in epoch {epoch}; lower the setting 'rate'",
            self.method
        ))
    }
}
