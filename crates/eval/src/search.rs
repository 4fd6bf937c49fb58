//! The setting of every method that searches for neighbours.

use transom_core::{Context, Domains, Setting, choices};
use transom_graph::{EXACT_ROWS, Search};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchChoice {
    Auto,
    Exact,
}

choices!(SearchChoice { Auto = "auto", Exact = "exact" });

pub const SEARCH: Setting = Setting::new(
    "auto",
    SearchChoice::CHOICES,
    "Neighbour search; auto is approximate in a domain of more than 30000 rows",
);

impl SearchChoice {
    /// The search in these domains. Tells the user when it is an approximation.
    pub fn on(self, domains: &Domains, context: &Context) -> Search {
        let search = if self == Self::Exact { Search::Exact } else { Search::Auto };
        if search.is_approximate(domains.labelled().nrows().max(domains.target().nrows())) {
            context.notice(format!(
                "neighbour search among more than {EXACT_ROWS} rows is approximate; the setting search=exact turns that off"
            ));
        }
        search
    }
}
