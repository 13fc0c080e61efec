//! Reads a query into a tree of terms. It knows nothing of what the terms mean.

use std::ops::Range;

const DEEPEST: usize = 32;

/// What is wrong with a query, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct QueryError {
    /// Bytes of the query.
    pub place: Range<usize>,
    pub message: String,
}

/// A query, parsed.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree<'q> {
    All(Vec<Tree<'q>>),
    Any(Vec<Tree<'q>>),
    Not(Box<Tree<'q>>),
    /// As typed, and its place.
    Term(&'q str, Range<usize>),
}

pub fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”')
}

/// A value as a query must have it.
pub fn quoted(value: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.%:#'".contains(c);
    if !value.is_empty() && value.chars().all(is_plain) {
        value.into()
    } else {
        format!("\"{}\"", value.replace(is_quote, "\"\""))
    }
}

/// The alternatives of `a|"b c"`, without their quotation marks. `""` inside them is one mark.
pub fn alternatives(value: &str) -> Vec<String> {
    let (mut all, mut current, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            _ if is_quote(c) && is_quoted && chars.next_if_eq(&'"').is_some() => current.push('"'),
            _ if is_quote(c) => is_quoted ^= true,
            '|' if !is_quoted => all.push(std::mem::take(&mut current)),
            _ => current.push(c),
        }
    }
    all.push(current);
    all
}

pub fn parse(query: &str) -> Result<Tree<'_>, QueryError> {
    Parser { query, at: 0, depth: 0 }.any()
}

/// Both queries at once.
pub fn both(first: &str, second: &str) -> String {
    let part = |query: &str| match parse(query) {
        Ok(Tree::Any(_)) => format!("({})", query.trim()),
        _ => query.trim().into(),
    };
    format!("{} {}", part(first), part(second)).trim().into()
}

struct Parser<'q> {
    query: &'q str,
    at: usize,
    /// The brackets that are open.
    depth: usize,
}

impl<'q> Parser<'q> {
    fn rest(&mut self) -> &'q str {
        let rest = self.query[self.at..].trim_start();
        self.at = self.query.len() - rest.len();
        rest
    }

    fn query_error<T>(place: Range<usize>, message: &str) -> Result<T, QueryError> {
        Err(QueryError { place, message: message.into() })
    }

    fn comes(&mut self, word: &str) -> bool {
        let next = self.rest().split(|c: char| c.is_whitespace() || c == '(' || c == ')').next();
        next.is_some_and(|next| next.eq_ignore_ascii_case(word))
    }

    fn any(&mut self) -> Result<Tree<'q>, QueryError> {
        let mut choices = vec![self.all()?];
        while self.comes("or") {
            let word = self.at..self.at + 2;
            self.at = word.end;
            choices.push(self.all()?);
            if choices.contains(&Tree::All(Vec::new())) {
                return Self::query_error(
                    word,
                    "'or' needs a term on each side; to find the word, put it in \"quotes\"",
                );
            }
        }
        Ok(if choices.len() == 1 { choices.remove(0) } else { Tree::Any(choices) })
    }

    fn all(&mut self) -> Result<Tree<'q>, QueryError> {
        let mut parts = Vec::new();
        while !(self.rest().is_empty()
            || self.comes("or")
            || self.depth > 0 && self.rest().starts_with(')'))
        {
            let is_joiner =
                self.comes("and") && !parts.is_empty() && self.rest().trim_end().len() > 3;
            if is_joiner {
                self.at += 3;
            } else {
                parts.push(self.one()?);
            }
        }
        Ok(Tree::All(parts))
    }

    fn one(&mut self) -> Result<Tree<'q>, QueryError> {
        let (rest, start) = (self.rest(), self.at);
        let negated = rest
            .strip_prefix('-')
            .filter(|term| term.starts_with(|c: char| !c.is_whitespace() && !"-_".contains(c)));
        if negated.is_some() {
            self.at += 1;
            return Ok(Tree::Not(self.one()?.into()));
        }
        if rest.starts_with('(') {
            if self.depth == DEEPEST {
                return Self::query_error(
                    start..start + 1,
                    "there are too many brackets inside each other",
                );
            }
            (self.at, self.depth) = (start + 1, self.depth + 1);
            let inner = self.any()?;
            if !self.rest().starts_with(')') {
                return Self::query_error(
                    start..start + 1,
                    "this bracket is not closed; to find one, put it in \"quotes\"",
                );
            }
            (self.at, self.depth) = (self.at + 1, self.depth - 1);
            return Ok(inner);
        }
        let (mut is_quoted, mut in_pattern, mut before) = (false, false, ' ');
        let ends = |&(at, c): &(usize, char)| {
            in_pattern ^= c == '/' && (at == 0 || in_pattern && before != '\\');
            is_quoted ^= is_quote(c) && !in_pattern;
            before = if before == '\\' { ' ' } else { c };
            !is_quoted && !in_pattern && (c.is_whitespace() || c == ')' && self.depth > 0 && at > 0)
        };
        self.at += rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
        Ok(Tree::Term(&self.query[start..self.at], start..self.at))
    }
}
