//! Tweets, label sets and the files that they come in.

mod columns;
mod dataset;
pub mod fingerprint;
mod formats;
mod keys;
mod labels;
mod naming;
pub mod read;
mod spans;
#[cfg(test)]
mod tests;
pub mod write;

pub use dataset::Dataset;
pub use fingerprint::{Fingerprint, FingerprintSet};
pub use formats::workbook::is_workbook;
pub use keys::TweetKey;
pub use labels::{Label, LabelSet};
pub use naming::{Role, data_files, dataset_name, extension, is_aside, is_data_file};
pub use read::builder::DatasetBuilder;
pub use read::escapes::{unescaped, unescaped_offset};
pub use read::notes::Notes;
pub use read::reader::{MAX_TEXT_LENGTH, Reader, Record};
pub use read::source::{
    AmbiguousInput, NO_COLUMN, Preview, Question, ReadOptions, Source, Texts, encoding,
};
pub use spans::{SPANS, TextSpan};
pub use write::relabelling::relabelled;
