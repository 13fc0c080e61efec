//! Tweets, label sets and the files that they come in.

mod builder;
mod columns;
mod dataset;
mod escapes;
pub mod fingerprint;
mod ids;
mod json;
mod keys;
mod labels;
mod layout;
mod naming;
mod notes;
mod patterns;
pub mod predictions;
mod profile;
mod reader;
mod relabelling;
mod roles;
mod source;
mod spans;
mod table;
#[cfg(test)]
mod tests;
mod tweeteval;
mod workbook;
pub mod writing;

pub use builder::DatasetBuilder;
pub use dataset::Dataset;
pub use escapes::{unescaped, unescaped_offset};
pub use fingerprint::{Fingerprint, FingerprintSet};
pub use keys::TweetKey;
pub use labels::{Label, LabelSet};
pub use naming::{Role, data_files, dataset_name, extension, is_aside, is_data_file};
pub use notes::Notes;
pub use reader::{MAX_TEXT_LENGTH, Reader, Record};
pub use relabelling::relabelled;
pub use source::{
    AmbiguousInput, NO_COLUMN, Preview, Question, ReadOptions, Source, Texts, encoding,
};
pub use spans::{SPANS, TextSpan};
pub use workbook::is_workbook;
