//! Widens a query that selects only errors, by dropping what it asks of the model's answer.

use std::collections::BTreeMap;

use super::syntax::{Tree, alternatives, both, parse};
use super::{DEEPEST_SLICE, fields};

/// Says which terms to drop.
#[derive(Clone, Copy)]
pub struct Relaxation<'a> {
    /// Its `wrong` and `right` are dropped. Terms about other models stay.
    pub model: &'a str,
    /// Whether its `pred:` is dropped too.
    pub drops_predictions: bool,
    pub saved_slices: &'a BTreeMap<String, String>,
}

impl Relaxation<'_> {
    /// A query that selects all that this one does, and perhaps more. An empty one selects all.
    pub fn apply(self, query: &str) -> String {
        parse(query).map_or_else(|_| query.into(), |tree| self.tree(&tree, false, 0))
    }

    /// Negations move inwards to the terms, so that dropping a term can only widen the whole.
    fn tree(self, tree: &Tree, is_negated: bool, depth: usize) -> String {
        match tree {
            Tree::Not(inner) => self.tree(inner, !is_negated, depth),
            Tree::Term(term, _) => self.term(term, is_negated, depth),
            Tree::All(parts) | Tree::Any(parts) => {
                let parts = parts.iter().map(|part| self.tree(part, is_negated, depth));
                join(parts.collect(), matches!(tree, Tree::All(_)) != is_negated)
            }
        }
    }

    fn term(self, term: &str, is_negated: bool, depth: usize) -> String {
        let own = term.strip_suffix(&format!("@{}", self.model)).unwrap_or(term);
        let unchanged = if is_negated { format!("-{term}") } else { term.into() };
        match fields::split(own) {
            None if matches!(own.to_lowercase().as_str(), "wrong" | "right") => String::new(),
            Some((field, ..))
                if field == "pred" && self.drops_predictions && !own.contains('@') =>
            {
                String::new()
            }
            Some((field, _, names)) if field == "slice" && depth < DEEPEST_SLICE => {
                let expand = |typed: &String| {
                    let names = self.saved_slices.keys().map(String::as_str);
                    let name = fields::pick(typed, names, "saved slice").ok()?;
                    Some(self.tree(&parse(&self.saved_slices[name]).ok()?, is_negated, depth + 1))
                };
                let slices: Option<Vec<String>> = alternatives(names).iter().map(expand).collect();
                slices.map_or(unchanged, |slices| join(slices, is_negated))
            }
            _ => unchanged,
        }
    }
}

fn join(parts: Vec<String>, needs_all: bool) -> String {
    if let [only] = &parts[..] {
        only.clone()
    } else if needs_all {
        parts.iter().fold(String::new(), |all, part| both(&all, part))
    } else if parts.iter().any(String::is_empty) {
        String::new()
    } else {
        parts.join(" or ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_terms_about_the_models_answer_are_dropped() {
        let saved_slices = &BTreeMap::from([("bad".into(), "wrong len<9".into())]);
        let relaxation = Relaxation { model: "m", drops_predictions: true, saved_slices };
        for (query, relaxed) in [
            ("wrong word:love", "word:love"),
            ("gold:neg pred:pos", "gold:neg"),
            ("wrong@m right@other pred:pos@other", "right@other pred:pos@other"),
            ("-(right or has:link) \"wrong\"", "-has:link \"wrong\""),
            ("(wrong tea or slice:bad) conf>0.5", "(tea or len<9) conf>0.5"),
            ("wrong or tea", ""),
        ] {
            assert_eq!(relaxation.apply(query), relaxed);
        }
    }
}
