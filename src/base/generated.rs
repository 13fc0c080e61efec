//! Keeps a page that is made from the code in step with it.

/// `INSTA_UPDATE=always` rewrites the page, as it does the snapshots.
#[track_caller]
pub fn check(path: &str, contents: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        std::fs::write(path, contents).unwrap();
    }
    let kept = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(kept == contents, "{path} is out of date; run the tests with INSTA_UPDATE=always");
}
