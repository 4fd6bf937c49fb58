//! Leave-one-domain-out tasks. They are known only once their table has been read, so one task stands for them until then.

use transom_core::{Error, Result, did_you_mean};

use super::data::{HeldOut, Part, Task};

/// The most domains that a column may have. More would be ids or measurements.
const MOST_DOMAINS: usize = 1000;

impl Task {
    /// Whether this is the task of that name, or may turn out to stand for it.
    pub(super) fn answers_to(&self, name: &str) -> bool {
        match &self.held_out {
            None => self.name == name,
            Some(HeldOut { only: Some(only), .. }) => only.iter().any(|own| own == name),
            Some(_) => name.strip_prefix(&self.name).is_some_and(|rest| rest.starts_with('-')),
        }
    }

    /// The tasks that it stands for, given the `domains` of its table. Each has one as its target and the rest as sources.
    pub(super) fn spelled_out(
        &self,
        HeldOut { column, only }: &HeldOut,
        domains: &[String],
    ) -> Result<Vec<Self>> {
        if !(2..=MOST_DOMAINS).contains(&domains.len()) {
            let count = domains.len();
            return Err(Error::input(format!(
                "leaving one domain out takes 2 to {MOST_DOMAINS} domains, and '{column}' has {count}"
            )));
        }
        let names: Vec<String> = domains.iter().map(|domain| format!("{}-{domain}", self.name)).collect();
        if let Some(name) = only.iter().flatten().find(|name| !names.contains(name)) {
            let hint = did_you_mean(name, names.iter().map(String::as_str));
            return Err(Error::input(format!("unknown task '{name}'; {hint}")));
        }
        let part = |values: Vec<String>| {
            let mut part = Part::clone(&self.target);
            part.filters.push((column.clone(), values));
            part
        };
        let task = |(name, domain): (String, &String)| Self {
            name,
            sources: vec![part(domains.iter().filter(|other| *other != domain).cloned().collect())],
            target: part(vec![domain.clone()]),
            ..self.clone()
        };
        let wanted = |(name, _): &(String, &String)| only.as_ref().is_none_or(|only| only.contains(name));
        Ok(names.into_iter().zip(domains).filter(wanted).map(task).collect())
    }
}
