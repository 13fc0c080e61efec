//! All that differs between operating systems.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use thread_priority::{ThreadPriority, ThreadPriorityValue};

/// Lets the screen's threads go before this one, where the system allows it.
pub fn stand_back() {
    let low = ThreadPriorityValue::try_from(25u8).map(ThreadPriority::Crossplatform);
    low.map(thread_priority::set_current_thread_priority).ok();
}

/// A team's folder on Unix is marked by setgid. What is made in one gets the folder's group rights,
/// whatever the umask of whoever made it.
pub fn share_with_group(made: &File, folder: &Path) {
    #[cfg(not(unix))]
    let _ = (made, folder);
    #[cfg(unix)]
    if let (Ok(own), Ok(folder)) = (made.metadata(), folder.metadata()) {
        use std::os::unix::fs::PermissionsExt;
        let [mode, shared] = [&own, &folder].map(|metadata| metadata.permissions().mode());
        let rights = shared & if own.is_dir() { 0o070 } else { 0o060 };
        if shared & 0o2000 != 0 {
            made.set_permissions(std::fs::Permissions::from_mode(mode | rights)).ok();
        }
    }
}

/// Makes a new or renamed file's name survive a power cut. Windows cannot open a folder as a file.
pub fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use crate::base::io::storage::write;

    #[test]
    fn writing_keeps_a_link_a_private_file_and_a_pipe() {
        use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [file, link, pipe] = ["file", "link", "pipe"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        symlink(&file, &link).unwrap();
        write(&link, b"new").unwrap();
        assert!(link.is_symlink() && fs::read(&file).unwrap() == b"new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let other_end = pipe.clone();
        let reader = std::thread::spawn(|| fs::read(other_end).unwrap());
        write(&pipe, b"through").unwrap();
        assert!(pipe.metadata().unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), b"through");
    }
}
