//! Tweets, label sets and the files that they come in.

pub mod answer_file;
mod columns;
mod dataset;
mod escapes;
mod fingerprint;
mod labels;
mod layout;
mod naming;
mod reader;
#[cfg(test)]
mod tests;

pub use dataset::{Dataset, DatasetBuilder, TweetKey};
pub use fingerprint::{Fingerprint, FingerprintSet};
pub use labels::{Label, LabelSet};
pub use naming::{Role, data_files, dataset_name, extension, is_aside};
pub use reader::{LONGEST_TEXT, Reader, Record, Source};
