//! The large files under `data/`. They are part of the program, unless it was built with the
//! `external-data` feature.

/// The bytes of a file under `data/`, as a `Result<&'static [u8]>`. Call it once for each file.
#[cfg(not(feature = "external-data"))]
macro_rules! built_in {
    ($name:literal) => {
        anyhow::Ok(&include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/", $name))[..])
    };
}

/// The bytes of a file under `data/`, as a `Result<&'static [u8]>`. Call it once for each file.
#[cfg(feature = "external-data")]
macro_rules! built_in {
    ($name:literal) => {
        crate::base::built_in::read($name)
    };
}

pub(crate) use built_in;

/// The files that [`built_in`] is asked for.
#[cfg(feature = "external-data")]
const FILES: [&str; 3] = ["lexicon.bin", "taggers.bin", "starter.model"];

/// The nearest `data/` that has all the files, at or above the program's folder or the current one.
#[cfg(feature = "external-data")]
pub fn folder() -> anyhow::Result<std::path::PathBuf> {
    use anyhow::Context;
    let starts = [std::env::current_exe()?, std::env::current_dir()?];
    let mut folders = starts.iter().flat_map(|start| start.ancestors()).map(|own| own.join("data"));
    folders.find(|folder| FILES.iter().all(|file| folder.join(file).is_file())).context(
        "this misread was built without its data; put the source's data folder beside it, or in the current folder",
    )
}

#[cfg(feature = "external-data")]
pub fn read(name: &str) -> anyhow::Result<&'static [u8]> {
    Ok(super::io::storage::read(&folder()?.join(name))?.leak())
}
