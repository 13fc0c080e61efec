//! Works through a file of any size in constant memory, and answers a pipe line by line.

use std::sync::mpsc;
use std::thread;

use anyhow::Result;

use crate::corpus::{Record, Source};

const MAX_ROWS: usize = 4096;
const MAX_BYTES: usize = 1 << 20;

/// Calls `job` with as many rows as have arrived, until the input ends or a bad row is reached.
/// A row with no id is given its number.
pub fn in_batches(source: &Source, mut job: impl FnMut(&[Record]) -> Result<()>) -> Result<()> {
    let reader = source.stream()?;
    let (sender, receiver) = mpsc::sync_channel(MAX_ROWS);
    // Never joined: if `job` fails, the thread may be blocked on a pipe for good.
    thread::spawn(move || {
        for (mut record, number) in reader.zip(1u64..) {
            if let Some(record) = record.as_mut().ok().filter(|record| record.id.is_empty()) {
                record.id = number.to_string();
            }
            let is_last = record.is_err();
            if sender.send(record).is_err() || is_last {
                break;
            }
        }
    });
    while let Ok(first) = receiver.recv() {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for record in [first].into_iter().chain(receiver.try_iter()) {
            let record: Record = record.or_else(|error| job(&batch).and(Err(error)))?;
            bytes += record.text.len();
            batch.push(record);
            if batch.len() == MAX_ROWS || bytes > MAX_BYTES {
                break;
            }
        }
        job(&batch)?;
    }
    Ok(())
}
