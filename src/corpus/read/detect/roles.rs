//! Decides which column of a table is the text, which the label and which the id: by what the user
//! says, by their names, by the layouts of the public datasets, and then by what they hold.

use anyhow::{Result, bail, ensure};

use super::profile::{Profile, is_id, is_number, is_polarity, is_twitters_id, is_word};
use crate::base::io::preview::ColumnRole;
use crate::corpus::Preview;
use crate::corpus::read::ids::INDEX_NAMES;
use crate::corpus::read::predictions::{self, LabelNames};
use crate::corpus::read::source::{NO_COLUMN, ReadOptions};
use crate::error::{Problem, Remedy};

pub const TEXT_NAMES: [&str; 7] =
    ["text", "tweet", "tweet_text", "full_text", "content", "message", "sentence"];
pub const LABEL_NAMES: [&str; 6] = ["label", "sentiment", "polarity", "gold", "class", "target"];
pub const ID_NAMES: [&str; 4] = ["id_str", "id", "tweet_id", "tweetid"];
/// For the text, the label and the id.
pub const USUAL_NAMES: [&[&str]; 3] = [&TEXT_NAMES, &LABEL_NAMES, &ID_NAMES];
/// A heading with one of these words is likely to be over the texts, or over the labels.
const TEXT_WORDS: [&str; 8] =
    ["text", "tweet", "tweets", "body", "comment", "review", "post", "message"];
const LABEL_WORDS: [&str; 10] = [
    "label",
    "labels",
    "sentiment",
    "polarity",
    "gold",
    "class",
    "emotion",
    "category",
    "stance",
    "annotation",
];
const PREVIEWED_ROWS: usize = 30;

/// A table's own conventions for its labels and texts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Plain,
    /// Labels are 0, 2 and 4, texts have HTML entities, and the original is Latin-1.
    Sentiment140,
    FivePoint,
    /// Our own export, which guards what a spreadsheet would take for a formula.
    Guarded,
}

/// Which column of a table holds what.
#[derive(Clone, Default)]
pub struct Columns {
    /// None in a file of ids and labels.
    pub text: Option<usize>,
    pub label: Option<usize>,
    pub id: Option<usize>,
    /// The number of cells in the first row.
    pub count: usize,
    pub header: Option<Vec<String>>,
    pub dialect: Dialect,
    /// The places and names of the rest.
    pub others: Vec<(usize, String)>,
    /// Whether any was chosen by what it holds alone.
    pub is_guess: bool,
    /// Whether the ids are a data frame's index, taken because the table has no others.
    pub has_index_ids: bool,
}

/// What bears on the choice, besides the rows.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    pub options: &'a ReadOptions,
    /// If not, a doubt about the labels need not stop anything.
    pub needs_labels: bool,
    /// Whether the texts come from another file.
    pub has_texts: bool,
    /// The labels that it predicts, if it is a file of predictions.
    pub predictions: Option<&'a LabelNames<'a>>,
}

/// A heading as a query would name it.
pub fn column_name(heading: &str) -> String {
    let heading = heading.to_lowercase();
    heading
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// Whether some column can hardly be anything but labels.
pub fn has_labels(rows: &[Vec<String>]) -> bool {
    let is_labels = |own: Profile| {
        own.is_mostly(is_polarity)
            || own.0.len() >= 20 && own.is_mostly(is_word) && 3 * own.distinct() <= own.0.len()
    };
    rows.len() > 1 && (0..rows[0].len()).any(|column| is_labels(Profile::of(rows, column)))
}

/// Whether a row is surely a header. `alone` allows one that names nothing but its text.
pub fn is_header(row: &[String], brief: Brief, alone: bool) -> bool {
    let names: Vec<String> = row.iter().map(|cell| column_name(cell)).collect();
    let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
    let asked = brief.options.columns().into_iter().flatten().map(|name| column_name(name));
    let is_asked_for =
        asked.into_iter().any(|name| !is_number(&name) && name != NO_COLUMN && has(&[&name]));
    if let Some(labels) = brief.predictions {
        return is_asked_for || predictions::is_header(row, labels);
    }
    let kinds = USUAL_NAMES.map(has);
    is_asked_for
        || !row.iter().any(|cell| is_polarity(cell))
            && (alone && kinds[0] || kinds.iter().filter(|&&has| has).count() > 1)
}

/// Whether a heading such as `textID` could be over the tweets' own ids.
pub fn is_id_heading(name: &str) -> bool {
    let has_word = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    (has_word(&["id"]) || name.ends_with("id")) && !has_word(&["user", "author", "reply"])
}

/// R numbers its rows, and gives that column no heading. `rows` start with the header.
pub fn has_row_names(rows: &[Vec<String>]) -> bool {
    let Some((header, body)) = rows.split_first() else { return false };
    let count = header.len();
    let is_numbered = |row: &Vec<String>| {
        row.len() == count + 1 && is_number(row[0].trim_matches('"')) && !row[count].is_empty()
    };
    !body.is_empty() && body.iter().all(is_numbered) && header[0].starts_with('"')
}

/// The column that the user means among those with these `names`, which an error gives as `listed`.
pub fn find_column(typed: &str, names: &[String], listed: &str) -> Result<Option<usize>> {
    let is_named =
        |name: &String| !name.is_empty() && !typed.starts_with('#') && *name == column_name(typed);
    let number = typed.trim_start_matches('#').parse::<usize>().ok();
    let numbered = number.filter(|number| (1..=names.len()).contains(number));
    let found = names.iter().position(is_named).or(numbered.map(|number| number - 1));
    ensure!(
        found.is_some() || typed == NO_COLUMN,
        "there is no column '{typed}'; the columns are {listed}"
    );
    Ok(found)
}

impl Columns {
    /// `rows` are the table's first, with any header.
    pub fn choose(rows: &[Vec<String>], is_tabbed: bool, brief: Brief) -> Result<Self> {
        let options = brief.options;
        let has_header =
            options.header.unwrap_or_else(|| is_header(&rows[0], brief, true) || stands_out(rows));
        let (count, body) = (rows[0].len(), &rows[usize::from(has_header)..]);
        if has_header && has_row_names(rows) {
            let header = [&[String::new()], &rows[0][..]].concat();
            let columns = Self::choose(&[&[header], body].concat(), is_tabbed, brief)?;
            return Ok(Self { header: Some(rows[0].clone()), ..columns });
        }
        let names: Vec<String> = (0..count)
            .map(|at| if has_header { column_name(&rows[0][at]) } else { String::new() })
            .collect();
        let pattern = Self::of_pattern(rows, is_tabbed).filter(|_| !has_header);
        let list = |columns: &[usize]| {
            let name = |&at: &usize| {
                if names[at].is_empty() { (at + 1).to_string() } else { rows[0][at].trim().into() }
            };
            columns.iter().map(name).collect::<Vec<String>>()
        };
        let every: Vec<usize> = (0..count).collect();
        let asked = |typed: &String| find_column(typed, &names, &list(&every).join(", "));
        let mut given = [None; 3];
        for (given, typed) in given.iter_mut().zip(options.columns()) {
            *given = typed.as_ref().map(asked).transpose()?;
        }
        let table = Table {
            names: &names,
            profiles: every.iter().map(|&at| Profile::of(body, at)).collect(),
            has_header,
        };
        let (mut chosen, mut doubt, mut is_guess) = (given.map(Option::flatten), None, false);
        for role in 0..ColumnRole::ALL.len() {
            let free: Vec<usize> =
                every.iter().copied().filter(|&at| !chosen.contains(&Some(at))).collect();
            let (mut found, is_named) = match &pattern {
                _ if given[role].is_some() => continue,
                _ if role == 0 && brief.has_texts => (Vec::new(), true),
                Some(pattern) => {
                    (Vec::from_iter([pattern.text, pattern.label, pattern.id][role]), true)
                }
                None => table.candidates(role, &free),
            };
            found.retain(|at| free.contains(at));
            (chosen[role], is_guess) =
                (found.first().copied(), is_guess || !is_named && !found.is_empty());
            if found.len() > 1 && role < 1 + usize::from(brief.needs_labels) {
                doubt.get_or_insert((ColumnRole::ALL[role], list(&found)));
            }
        }
        let index = table.index(&chosen).filter(|_| given[2].is_none() && chosen[2].is_none());
        // An index beside labels alone is no reason to ask for a file of texts.
        let index = index.filter(|_| chosen[0].is_some() || brief.has_texts);
        chosen[2] = chosen[2].or(index);
        let [text, label, id] = chosen;
        let preview = Preview {
            rows: rows.iter().take(PREVIEWED_ROWS).cloned().collect(),
            has_header,
            chosen,
        };
        let ask = |cause: String, role: ColumnRole, names: Vec<String>| {
            Problem::new(cause, Remedy::ChooseColumn { role, names, preview: Some(preview) })
        };
        let unclear =
            |role: ColumnRole| format!("cannot tell which column holds the {}", role.contents());
        match (doubt, text, brief.has_texts) {
            (Some((role, names)), ..) => bail!(ask(unclear(role), role, names)),
            (None, None, false) if id.is_some() && label.is_some() => {
                bail!(Problem::new("this file has ids and labels but no tweets", Remedy::NameTexts))
            }
            (None, None, false) => {
                bail!(ask(unclear(ColumnRole::Text), ColumnRole::Text, list(&every)))
            }
            (None, _, true) if id.is_none() => {
                bail!(ask("joining it to its texts needs ids".into(), ColumnRole::Id, list(&every)))
            }
            _ => {}
        }
        let name = |at: usize| match &*names[at] {
            "" => format!("column_{}", at + 1),
            name if names[..at].contains(&names[at]) => format!("{name}_{}", at + 1),
            name => name.into(),
        };
        let is_worth_keeping = |&&at: &&usize| {
            // pandas and R put the rows' numbers first, with no heading.
            !names[at].is_empty() || (!has_header || at > 0) && !table.profiles[at].0.is_empty()
        };
        let mut others = match &pattern {
            Some(pattern) if brief.has_texts && pattern.text == Some(1) && label == Some(2) => {
                vec![(1, "topic".into())]
            }
            Some(pattern) => pattern.others.clone(),
            None => every.iter().filter(is_worth_keeping).map(|&at| (at, name(at))).collect(),
        };
        others.retain(|(at, _)| !chosen.contains(&Some(*at)));
        let dialect = match pattern {
            Some(pattern) if pattern.label == label => pattern.dialect,
            _ if names.iter().any(|name| name == "original_label") => Dialect::Guarded,
            _ => Dialect::Plain,
        };
        Ok(Self {
            text,
            label,
            id,
            count,
            header: has_header.then(|| rows[0].clone()),
            dialect,
            others,
            is_guess: is_guess || index.is_some(),
            has_index_ids: index.is_some(),
        })
    }

    pub fn preview(&self, rows: &[Vec<String>]) -> Preview {
        let rows = rows.iter().take(PREVIEWED_ROWS).cloned().collect();
        Preview {
            rows,
            has_header: self.header.is_some(),
            chosen: [self.text, self.label, self.id],
        }
    }
}

/// Whether the first row is unlike those beneath it, as a header in any language is.
fn stands_out(rows: &[Vec<String>]) -> bool {
    let (first, body) = (&rows[0], &rows[1..]);
    let is_unlike = |(at, cell): (usize, &String)| {
        let below = Profile::of(body, at);
        below.is_mostly(is_polarity)
            || below.is_mostly(is_number)
            || is_word(cell) && below.words() >= 4.0 && below.0.iter().all(|cell| !is_word(cell))
            || !is_id(cell) && below.is_mostly(is_id)
    };
    let is_datum = |(at, cell): (usize, &String)| {
        is_polarity(cell)
            || is_number(cell)
            || cell.split_whitespace().count() > 6
            || Profile::of(body, at).0.contains(&cell.trim())
    };
    !first.iter().enumerate().any(is_datum) && first.iter().enumerate().any(is_unlike)
}

struct Table<'r> {
    names: &'r [String],
    profiles: Vec<Profile<'r>>,
    has_header: bool,
}

impl Table<'_> {
    /// The column that is a data frame's index, if it has not been `chosen` for something else.
    fn index(&self, chosen: &[Option<usize>]) -> Option<usize> {
        (0..self.names.len()).find(|&at| {
            self.has_header
                && !chosen.contains(&Some(at))
                && INDEX_NAMES.contains(&self.names[at].as_str())
                && (at == 0 || !self.names[at].is_empty())
                && self.profiles[at].is_unique()
        })
    }

    /// Those of the `free` columns that may be the text (0), the label (1) or the id (2), best first,
    /// and whether they have the usual name for it.
    fn candidates(&self, role: usize, free: &[usize]) -> (Vec<usize>, bool) {
        let those = |test: &dyn Fn(usize, &Profile) -> bool| -> Vec<usize> {
            free.iter().copied().filter(|&at| test(at, &self.profiles[at])).collect()
        };
        let has_word =
            |at: usize, words: &[&str]| self.names[at].split('_').any(|word| words.contains(&word));
        let usual = USUAL_NAMES[role];
        let mut named: Vec<usize> =
            usual.iter().flat_map(|name| those(&|at, _| self.names[at] == *name)).collect();
        let is_predicted = |at: usize| {
            self.names[at].contains("pred") || has_word(at, &["model", "confidence", "score"])
        };
        let is_labelling = |at: usize, own: &Profile| {
            has_word(at, &LABEL_WORDS) && own.is_short() && !is_predicted(at)
        };
        if role == 0 && named.len() > 1 {
            named.retain(|&at| !self.profiles[at].is_mostly(is_number));
        }
        if let Some(&first) = named.first() {
            // A target may as well be what a stance is taken on.
            if self.names[first] == "target" {
                named.extend(those(&|at, own| at != first && is_labelling(at, own)));
            }
            let has_fuller = role == 0
                && named.iter().any(|&at| self.profiles[at].words() > self.profiles[first].words());
            let is_rival = |&at: &usize| {
                let (own, other) = (&self.profiles[at], &self.profiles[first]);
                let is_plain = role != 1 || self.names[first] == usual[0];
                at == first
                    || !own.0.is_empty()
                        && own.0 != other.0
                        && (self.names[at] == self.names[first] || !is_plain)
            };
            named.retain(is_rival);
            return (named, !has_fuller);
        }
        let tries: Vec<Vec<usize>> = match role {
            0 => {
                let most = free.iter().map(|&at| self.profiles[at].words()).fold(0.0, f32::max);
                vec![
                    those(&|at, own| has_word(at, &TEXT_WORDS) && own.words() >= 2.0),
                    those(&|_, own| {
                        own.words() >= 2.0 && 2.0 * own.words() > most && !own.is_categorical()
                    }),
                    those(&|at, own| {
                        own.words() > 0.0
                            && !own.is_mostly(is_polarity)
                            && !has_word(at, &LABEL_WORDS)
                            && !own.is_categorical()
                    }),
                ]
            }
            1 => vec![
                those(&|at, own| own.is_mostly(is_polarity) && !is_predicted(at)),
                those(&is_labelling),
                those(&|_, own| {
                    !self.has_header && (own.is_categorical() || own.is_short() && !own.is_unique())
                }),
            ],
            _ => vec![
                those(&|at, own| is_id_heading(&self.names[at]) && own.is_unique()),
                those(&|at, own| {
                    own.is_unique()
                        && (!self.has_header || at == 0 && own.is_mostly(is_twitters_id))
                }),
            ],
        };
        (tries.into_iter().find(|found| !found.is_empty()).unwrap_or_default(), false)
    }
}
