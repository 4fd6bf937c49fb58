//! The rows of one fit, and the source's model as it sees the target.

use ndarray::s;
use transom_core::{Context, Domain, Domains, Result};
use transom_eval::metrics::accuracy;
use transom_learn::{Folds, Scaling, Spread};
use transom_linalg::{Matrix, Vector, View, rows};

use crate::encoding::{Columns, Encoding};
use crate::learned::{HeldOut, Learned, Training};
use crate::sample::Order;
use crate::shares;

/// Fewer rows than this say too little about a domain's own scales, shares or clusters.
pub(crate) const FEW_ROWS: usize = 20;

/// Source domains are held out in at most this many groups, each of which costs a fit.
const GROUPS: usize = 4;

pub(crate) struct Study<'a> {
    pub all: &'a Domains,
    pub order: Order,
    /// Rows enough to study the shift, in an order that depends on their values alone.
    pub sample: Domains,
    pub columns: Columns,
    /// The class shares among the labelled rows. Empty for values.
    pub shares: Vector,
    /// With several source domains: the fit that treats them alike.
    pub across: Option<AcrossDomains>,
    pub context: &'a Context,
}

/// A fit to the sample's source in which whole domains were held out.
pub(crate) struct AcrossDomains {
    learned: Learned,
    pub features: Matrix,
    pub held_out: HeldOut,
}

/// A model of the labelled rows, under one scaling of the target.
pub(crate) struct Trial {
    pub learned: Learned,
    /// The source's held-out rows, and the labelled target's.
    pub source: HeldOut,
    pub known: HeldOut,
    /// The features and outputs of the `known` rows, and then of the sample's unlabelled target.
    pub features: Matrix,
    pub outputs: Matrix,
}

impl<'a> Study<'a> {
    pub fn new(all: &'a Domains, most: usize, context: &'a Context) -> Result<Self> {
        let order = Order::new(all, context.seed());
        let sample = order.draw(all, most)?;
        let columns = Columns::survey(&sample, context)?;
        let mut study =
            Self { all, order, sample, columns, shares: shares::of_labelled(all), across: None, context };
        if study.source_domains().len() >= 2 {
            study.across = Some(study.across_domains(None)?);
        }
        Ok(study)
    }

    /// Deals the source domains, largest first, each to the group that has fewest rows so far, and holds out each group.
    pub fn across_domains(&self, own_scalings: Option<&[Scaling]>) -> Result<AcrossDomains> {
        let (members, listed) = (self.source_domains(), Vec::from_iter(0..self.sample.shape().source_rows));
        let (mut sizes, mut group_of) = (vec![0; GROUPS.min(members.len())], vec![None; listed.len()]);
        for (_, own) in &members {
            let group = (0..sizes.len()).min_by_key(|&group| sizes[group]).unwrap_or(0);
            sizes[group] += own.len();
            own.iter().for_each(|&row| group_of[row] = Some(group as u8));
        }
        let encoding = self.columns.encoding.clone();
        let training =
            Training { domains: &self.sample, listed: &listed, encoding, own_scalings, across_domains: None };
        let features = training.features();
        let (learned, held_out) = training.fit(features.view(), Some(&Folds::new(group_of)), self.context)?;
        Ok(AcrossDomains { learned, features, held_out })
    }

    /// The sample's target rows, with a label or without.
    pub fn target(&self) -> View<'_> {
        self.sample.rows().slice_move(s![self.sample.shape().source_rows.., ..])
    }

    /// The source domains that have rows enough to stand for a target, largest first, each with its rows in the sample.
    pub fn source_domains(&self) -> Vec<(usize, Vec<usize>)> {
        let mut members = vec![Vec::new(); self.all.supervision().sources()];
        self.sample.source_domains().iter().enumerate().for_each(|(row, &domain)| members[domain].push(row));
        let mut large: Vec<_> =
            members.into_iter().enumerate().filter(|(_, rows)| rows.len() >= FEW_ROWS).collect();
        large.sort_by_key(|(_, rows)| (std::cmp::Reverse(rows.len()), rows[0]));
        large
    }

    /// For each source domain, the scaling by its own statistics, or by the whole source's if it has few rows.
    pub fn own_scalings(&self) -> Vec<Scaling> {
        let mut scalings =
            vec![self.columns.encoding.scaling(Domain::Source).clone(); self.all.supervision().sources()];
        for (domain, listed) in self.source_domains() {
            scalings[domain] = Scaling::new(
                &self.columns.own_spreads(rows::select(self.sample.rows(), &listed).view(), true),
            );
        }
        scalings
    }

    /// The model that treats both domains alike.
    pub fn unadapted(&self) -> Result<Trial> {
        self.learn(self.columns.encoding.clone(), None)
    }

    /// The model for a target whose columns have these spreads. With `several`, each source is put on its own scale too.
    pub fn rescaled(&self, unadapted: &Trial, spreads: &[Spread], several: bool) -> Result<Trial> {
        let encoding = self.columns.encoding.with_target(spreads);
        match (several, self.order.labelled_target.len()) {
            (true, _) => self.learn(encoding, Some(&self.own_scalings())),
            (_, 1..) => self.learn(encoding, None),
            _ => {
                let learned = Learned { encoding, ensemble: unadapted.learned.ensemble.clone() };
                Ok(self.try_out(learned, &unadapted.source))
            }
        }
    }

    fn learn(&self, encoding: Encoding, own_scalings: Option<&[Scaling]>) -> Result<Trial> {
        let across_domains = self.across.as_ref().map(|across| &*across.learned.ensemble);
        let training = Training {
            domains: self.all,
            listed: &self.order.labelled(),
            encoding: encoding.marking_target(!self.order.labelled_target.is_empty()),
            own_scalings,
            across_domains,
        };
        let features = training.features();
        let (learned, held_out) = training.fit(features.view(), None, self.context)?;
        Ok(self.try_out(learned, &held_out))
    }

    fn try_out(&self, learned: Learned, held_out: &HeldOut) -> Trial {
        let source_rows = self.all.shape().source_rows;
        let (source, known) =
            (held_out.filter(|row| row < source_rows), held_out.filter(|row| row >= source_rows));
        let of_known =
            learned.encoding.apply(rows::select(self.all.rows(), &known.rows).view(), Domain::Target);
        let of_rest = learned.encoding.apply(self.sample.target(), Domain::Target);
        let outputs = rows::stack(known.outputs.view(), learned.outputs_of_features(of_rest.view()).view());
        Trial { features: rows::stack(of_known.view(), of_rest.view()), outputs, learned, source, known }
    }

    pub fn labels_of(&self, held_out: &HeldOut) -> Vec<usize> {
        held_out.rows.iter().map(|&row| self.all.labels()[row]).collect()
    }

    pub fn values_of(&self, held_out: &HeldOut) -> Vec<f64> {
        held_out.rows.iter().map(|&row| self.all.values()[row]).collect()
    }

    /// The accuracy on held-out source rows.
    pub fn source_accuracy(&self, trial: &Trial) -> f64 {
        match trial.source.rows.len() {
            0 => self.commonest_share(),
            _ => accuracy(&self.labels_of(&trial.source), &rows::argmax(trial.source.outputs.view())),
        }
    }

    pub fn commonest_share(&self) -> f64 {
        self.shares.fold(0.0, |top, &share| share.max(top))
    }

    /// The share of the errors of always naming the commonest class that the model avoids, on held-out source rows.
    pub fn skill(&self, trial: &Trial) -> f64 {
        (self.source_accuracy(trial) - self.commonest_share()) / (1.0 - self.commonest_share()).max(1e-9)
    }
}

/// The mean of each row's largest probability.
pub(crate) fn mean_confidence(probabilities: View) -> f64 {
    let tops = probabilities.rows().into_iter().map(|row| row.fold(0.0, |top, &chance| chance.max(top)));
    tops.sum::<f64>() / probabilities.nrows().max(1) as f64
}
