//! A question about a file of predictions, which the command line prints and the app asks.

use std::fmt;

use super::AnswerOptions;

/// The file could be read in several ways, and a wrong one would give believable scores.
#[derive(Debug)]
pub struct Ambiguity {
    /// What the app puts above the choices.
    pub title: &'static str,
    pub cause: String,
    /// Which flag settles it on the command line.
    pub advice: String,
    pub choices: Vec<Resolution>,
}

/// One answer to an [`Ambiguity`]: the options to try again with.
#[derive(Debug)]
pub struct Resolution {
    pub name: String,
    pub detail: String,
    pub options: AnswerOptions,
}

impl AnswerOptions {
    pub fn resolved(
        &self,
        name: impl Into<String>,
        detail: impl Into<String>,
        change: impl FnOnce(&mut Self),
    ) -> Resolution {
        let mut options = self.clone();
        change(&mut options);
        Resolution { name: name.into(), detail: detail.into(), options }
    }

    pub fn resolved_in_order(&self) -> Resolution {
        let detail = "the rows are in the dataset's order";
        self.resolved("match by order", detail, |options| options.is_in_order = true)
    }

    pub fn resolved_counting_from(&self, first: usize) -> Resolution {
        let detail = format!("the dataset's first tweet is {first}");
        self.resolved(format!("count rows from {first}"), detail, |options| {
            options.count_from = Some(first)
        })
    }
}

impl std::error::Error for Ambiguity {}

impl fmt::Display for Ambiguity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}. {}", self.cause, self.advice)
    }
}
