//! From a method's rows to the learners' features, with a scaling for each domain.

use ndarray::{Axis, CowArray, Ix2};
use serde::{Deserialize, Serialize};
use transom_core::preprocess::{Kind, Preprocessor, Profile, Step};
use transom_core::{Context, Domain, Domains, Result, Task, require};
use transom_learn::{Answers, Scaling, Spread};
use transom_linalg::{Matrix, Numbers, View, rows};

/// An indicator's two values lie this many scales apart, however rare one of them is.
const INDICATOR_STEP: f64 = 1.4;
/// The most distinct whole numbers that are taken for codes, and the most indicators that all such columns get.
const CODES: (usize, usize) = (40, 200);
/// Codes get indicators where those explain this many times more than chance would, beyond a straight line.
const CODE_EVIDENCE: f64 = 3.0;
/// A domain's own scale is believed up to this factor from the source's.
const STRETCH: f64 = 20.0;
/// From this many columns on, a table whose columns have like scales is taken for an embedding.
const WIDE: usize = 64;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Encoding {
    /// Steps that act on each row alone.
    row_steps: Preprocessor,
    /// A column and a value for each added indicator.
    codes: Vec<(usize, f64)>,
    /// The columns in which the source had missing cells, each with the value that stands in for those.
    gaps: Vec<(usize, f64)>,
    /// Whether a last feature tells the target's rows from the source's, so that labelled ones can teach how they differ.
    marks_target: bool,
    source: Scaling,
    target: Scaling,
}

impl Encoding {
    fn after_steps<'a>(&self, data: View<'a>) -> CowArray<'a, f64, Ix2> {
        match self.row_steps.steps() {
            [] => data.into(),
            _ => self.row_steps.apply(Numbers::Dense(rows::copy(data)), Domain::Source).into(),
        }
    }

    /// The features of the `listed` rows, each with the domain and scaling that `treatment` gives for its place in the list.
    pub fn encode<'a>(
        &self,
        data: View,
        listed: &[usize],
        treatment: impl Fn(usize) -> (Domain, &'a Scaling) + Sync,
    ) -> Matrix {
        let (data, width) = (self.after_steps(data), data.ncols());
        rows::build(
            (listed.len(), self.width(width)),
            #[inline(always)]
            |at, out| {
                let (row, (scaled, indicators)) =
                    (rows::row(data.view(), listed[at]), out.split_at_mut(width));
                let (domain, scaling) = treatment(at);
                scaling.apply_row(row, scaled);
                indicators.fill(INDICATOR_STEP * f64::from(domain == Domain::Target));
                for &(column, _) in self.gaps.iter().filter(|(column, filler)| row[*column] == *filler) {
                    scaled[column] = 0.0;
                }
                for (out, &(column, code)) in indicators.iter_mut().zip(&self.codes) {
                    *out = INDICATOR_STEP * f64::from(row[column] == code);
                }
            },
        )
    }

    /// Encoded rows with NaN for their missing cells, which [`Self::encode`] puts at the very centre of their columns.
    pub fn with_gaps<'a>(&self, features: View<'a>) -> CowArray<'a, f64, Ix2> {
        as_missing(features, self.gaps.iter().map(|gap| (gap.0, 0.0)))
    }

    fn width(&self, columns: usize) -> usize {
        columns + self.codes.len() + usize::from(self.marks_target)
    }

    pub fn marking_target(self, marks_target: bool) -> Self {
        Self { marks_target, ..self }
    }

    pub fn scaling(&self, domain: Domain) -> &Scaling {
        if domain == Domain::Source { &self.source } else { &self.target }
    }

    pub fn apply(&self, data: View, domain: Domain) -> Matrix {
        self.encode(data, &Vec::from_iter(0..data.nrows()), |_| (domain, self.scaling(domain)))
    }

    /// The same, but for the target's columns having these spreads.
    pub fn with_target(&self, spreads: &[Spread]) -> Self {
        Self { target: Scaling::new(spreads), ..self.clone() }
    }

    /// Checks a loaded encoding against the width of its input, and returns that of its output.
    pub fn check(&self, features: usize) -> Result<usize> {
        let sound = self.row_steps.check(features)? == features
            && self.codes.iter().chain(&self.gaps).all(|own| own.0 < features)
            && self.source.fits(features)
            && self.target.fits(features);
        require(sound, "the encoding").map(|()| self.width(features))
    }
}

/// The rows with NaN wherever one of these columns has its value.
fn as_missing<'a>(data: View<'a>, gaps: impl Iterator<Item = (usize, f64)>) -> CowArray<'a, f64, Ix2> {
    let mut data = CowArray::from(data);
    for (column, value) in gaps {
        data.column_mut(column).mapv_inplace(|cell| if cell == value { f64::NAN } else { cell });
    }
    data
}

/// What the source shows of the columns.
pub(crate) struct Columns {
    pub kind: Kind,
    /// Whether there are many, all in one unit, as pixels, counts and embeddings are.
    pub one_unit: bool,
    /// The encoding that treats both domains alike.
    pub encoding: Encoding,
    spreads: Vec<Spread>,
    /// Which have two values only, and so cannot drift.
    binary: Vec<bool>,
}

impl Columns {
    pub fn survey(sample: &Domains, context: &Context) -> Result<Self> {
        let categories =
            sample.features().is_some_and(|all| all.iter().any(|feature| feature.category.is_some()));
        let stacked = Numbers::Dense(rows::copy(sample.rows()));
        let kind = if categories { Kind::Table } else { Profile::of(&stacked, sample.supervision()).kind };
        let steps: &[Step] = match (kind, sample.task()) {
            (Kind::Counts, Task::Classes) => &[Step::L1, Step::Sqrt],
            (Kind::Pixels, Task::Classes) => &[Step::L2],
            _ => &[],
        };
        let (row_steps, stacked) = Preprocessor::fit(steps, stacked, sample.shape().source_rows, context)?;
        let source = sample.split(stacked.view()).0;
        let others = rows::sum_of(stacked.view(), |_, cell| f64::from(cell != 0.0 && cell != 1.0));
        let binary: Vec<bool> = others.iter().map(|&count| count == 0.0).collect();

        let fillers = sample.features().unwrap_or_default().iter().enumerate();
        let gaps = fillers.filter_map(|(column, feature)| Some((column, feature.filled?)));
        // A row step has moved the fillers. In a column of few values, most cells that equal the filler were never missing.
        let is_filler = |&(column, filler): &(usize, f64)| {
            let mut known =
                source.column(column).into_iter().filter(|&&cell| cell != filler).map(|cell| cell.to_bits());
            let mut distinct = std::collections::HashSet::new();
            steps.is_empty() && known.any(|bits| distinct.insert(bits) && distinct.len() > CODES.0)
        };
        let gaps: Vec<(usize, f64)> = gaps.filter(is_filler).collect();

        let spreads = Spread::of_columns(as_missing(source, gaps.iter().copied()).view());
        let mut scales: Vec<f64> = spreads.iter().map(|spread| spread.scale).collect();
        scales.sort_by(f64::total_cmp);
        let (width, tenth) = (scales.len(), scales.len() / 10);
        let alike = scales[width - 1 - tenth] < 10.0 * scales[tenth]
            && 2 * binary.iter().filter(|&&own| own).count() < width;
        let one_unit = !categories && (kind != Kind::Table || (width >= WIDE && alike));

        let codes =
            if kind == Kind::Table { codes(source, Answers::of(sample.response())) } else { Vec::new() };
        let encoding = Encoding {
            row_steps,
            codes,
            gaps,
            marks_target: false,
            source: Scaling::new(&[]),
            target: Scaling::new(&[]),
        };
        let mut columns = Self { kind, one_unit, encoding, spreads: Vec::new(), binary };
        columns.spreads = columns.temper(spreads);
        columns.encoding.source = Scaling::new(&columns.spreads);
        columns.encoding.target = columns.encoding.source.clone();
        Ok(columns)
    }

    /// Whether most features are measurements. Rows of categories fall into clusters whatever their classes.
    pub fn are_measurements(&self) -> bool {
        3 * (self.binary.iter().filter(|&&binary| binary).count() + self.encoding.codes.len())
            < self.binary.len()
    }

    /// Keeps rare levels, and rare features among counts, from being blown up.
    fn temper(&self, mut spreads: Vec<Spread>) -> Vec<Spread> {
        let usual =
            (spreads.iter().map(|spread| spread.scale.powi(2)).sum::<f64>() / spreads.len() as f64).sqrt();
        for (spread, &binary) in spreads.iter_mut().zip(&self.binary) {
            if binary {
                spread.scale = 1.0 / INDICATOR_STEP;
            } else if self.kind != Kind::Table {
                spread.scale = spread.scale.hypot(usual) / std::f64::consts::SQRT_2;
            }
        }
        spreads
    }

    /// The spreads that standardise these rows by their own centres, and with `stretch` by their own scales too.
    pub fn own_spreads(&self, data: View, stretch: bool) -> Vec<Spread> {
        let data = self.encoding.after_steps(data);
        let own = self
            .temper(Spread::of_columns(as_missing(data.view(), self.encoding.gaps.iter().copied()).view()));
        let settle = |((own, &source), &binary): ((Spread, &Spread), &bool)| match own.scale {
            // A column with no known cell has no spread of its own.
            _ if binary || (own.center, own.scale) == (0.0, 0.0) => source,
            scale if stretch && scale > 0.0 => {
                Spread { scale: scale.clamp(source.scale / STRETCH, source.scale * STRETCH), ..own }
            }
            _ => Spread { center: own.center, ..source },
        };
        own.into_iter().zip(&self.spreads).zip(&self.binary).map(settle).collect()
    }

    /// The spreads that do what `spreads` and then `(feature − center) / scale` would.
    pub fn compose(&self, spreads: &[Spread], center: &[f64], scale: &[f64]) -> Vec<Spread> {
        let both = |(column, first): (usize, &Spread)| match self.binary[column] {
            true => *first,
            false => Spread {
                center: first.center + first.scale * center[column],
                scale: first.scale * scale[column],
            },
        };
        spreads.iter().enumerate().map(both).collect()
    }
}

/// The values of columns of few whole numbers whose effect on the answer is no straight line, as that of a code is not.
fn codes(source: View, answers: Answers) -> Vec<(usize, f64)> {
    let aims = answers.aims(&Vec::from_iter(0..source.nrows()));
    let aims = rows::centered(aims.view(), &rows::mean(aims.view()));
    let (total, mut found) = (aims.pow2().sum(), Vec::new());
    for (column, cells) in source.columns().into_iter().enumerate() {
        let mut values = Vec::new();
        let mut level = |&cell: &f64| {
            let known = values.iter().position(|&value| value == cell);
            values.extend(known.is_none().then_some(cell));
            (cell.fract() == 0.0 && values.len() <= CODES.0).then(|| known.unwrap_or(values.len() - 1))
        };
        let Some(levels) = cells.iter().map(&mut level).collect::<Option<Vec<usize>>>() else { continue };
        if values.len() < 3 || source.nrows() < 10 * values.len() || found.len() + values.len() > CODES.1 {
            continue;
        }
        let (means, counts) = rows::class_means(aims.view(), &levels, values.len());
        let by_levels = means.pow2().sum_axis(Axis(1)).dot(&counts);
        let centred = &cells - cells.mean().unwrap_or(0.0);
        let by_line = rows::combination(centred.view(), aims.view()).pow2().sum() / centred.dot(&centred);
        let by_chance =
            (total - by_levels) / (source.nrows() - values.len()) as f64 * (values.len() - 2) as f64;
        // A level that runs smoothly with the answer bends the line a little, and needs no indicators.
        if by_levels - by_line > (CODE_EVIDENCE * by_chance).max(by_line) {
            found.extend(values.into_iter().map(|value| (column, value)));
        }
    }
    found
}
