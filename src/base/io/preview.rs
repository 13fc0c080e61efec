//! The first rows of a table, which the app shows when it asks what each column holds.

/// What a column of a file of tweets holds. Its number is its place in [`Preview::chosen`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    Text,
    Label,
    Id,
}

impl ColumnRole {
    pub const ALL: [Self; 3] = [Self::Text, Self::Label, Self::Id];

    /// How a sentence names the column's cells.
    pub fn contents(self) -> &'static str {
        match self {
            Self::Text => "tweets",
            Self::Label => "labels",
            Self::Id => "ids",
        }
    }
}

/// A table's first rows, and the columns that are likeliest to be its text, label and id.
#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub rows: Vec<Vec<String>>,
    pub has_header: bool,
    pub chosen: [Option<usize>; 3],
}

/// A heading made only of these words could be over any labels.
const GENERIC_LABEL_WORDS: [&str; 12] = [
    "label",
    "labels",
    "gold",
    "class",
    "target",
    "category",
    "annotation",
    "answer",
    "y",
    "true",
    "sentiment",
    "polarity",
];

impl Preview {
    pub fn heading(&self, column: usize) -> String {
        let own = self
            .rows
            .first()
            .and_then(|header| header.get(column))
            .filter(|own| self.has_header && !own.trim().is_empty());
        own.map_or(format!("column {}", column + 1), |own| own.trim().into())
    }

    /// The heading over the labels, in lower case, if it says what they are about: `irony` does, and
    /// `label` does not.
    pub fn label_topic(&self) -> Option<String> {
        let heading = self.rows.first()?.get(self.chosen[1]?).filter(|_| self.has_header)?;
        let heading = heading.trim().to_lowercase();
        let is_generic = |word: &str| word.is_empty() || GENERIC_LABEL_WORDS.contains(&word);
        let mut words = heading.split(|c: char| !c.is_alphabetic());
        (!words.all(is_generic)).then_some(heading)
    }
}
