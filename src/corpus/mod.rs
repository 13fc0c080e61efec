//! Tweets, label sets and the files that they come in.

#[cfg(feature = "app")]
mod columns;
#[cfg(feature = "app")]
mod dataset;
mod escapes;
pub mod fingerprint;
#[cfg(feature = "app")]
mod formats;
mod keys;
mod labels;
#[cfg(feature = "app")]
pub mod read;
#[cfg(feature = "app")]
mod spans;
#[cfg(test)]
mod tests;
#[cfg(feature = "app")]
pub mod write;

#[cfg(feature = "app")]
pub use crate::base::io::preview::Preview;
#[cfg(feature = "app")]
pub use dataset::Dataset;
pub use escapes::{unescaped, unescaped_offset};
pub use fingerprint::{Fingerprint, FingerprintSet};
#[cfg(feature = "app")]
pub use formats::workbook::is_workbook;
pub use keys::TweetKey;
pub use labels::{Label, LabelSet};
#[cfg(feature = "app")]
pub use read::builder::DatasetBuilder;
#[cfg(feature = "app")]
pub use read::naming::{Role, data_files, dataset_name, extension, is_aside, is_data_file};
#[cfg(feature = "app")]
pub use read::notes::Notes;
#[cfg(feature = "app")]
pub use read::reader::{MAX_TEXT_LENGTH, Reader, Record};
#[cfg(feature = "app")]
pub use read::source::{NO_COLUMN, ReadOptions, Source, Texts, encoding, numbered_column};
#[cfg(feature = "app")]
pub use spans::{SPANS, TextSpan};
#[cfg(feature = "app")]
pub use write::relabelling::relabelled;
