//! The options that shape each row's answer, which `adapt` and `predict` share.

use transom::{Coverage, Decision};

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// For classes: add a column p_LABEL with the probability of each
    #[arg(long)]
    pub probabilities: bool,
    /// For classes: what it costs to miss a row of each. With balanced, a rare class counts as much as a common one
    #[arg(long, value_name = "balanced|equal|LABEL=COST,...", value_parser = Decision::costs, allow_hyphen_values = true)]
    costs: Option<Decision>,
    /// For classes: predict LABEL wherever its probability is at least P
    #[arg(long, value_name = "LABEL=P", value_parser = Decision::threshold, allow_hyphen_values = true)]
    #[arg(conflicts_with = "costs")]
    threshold: Option<Decision>,
    /// For values: the share of them that the intervals are meant to hold
    #[arg(long, value_name = "SHARE", default_value_t)]
    pub coverage: Coverage,
}

impl AnswerArgs {
    pub fn decision(&self) -> Option<&Decision> {
        self.costs.as_ref().or(self.threshold.as_ref())
    }
}
