//! `fetch`, against servers of the tests' own on loopback.

use std::path::Path;

use crate::sandbox::Sandbox;
use crate::server::{Reply, serve};

#[test]
fn the_list_gives_the_terms_and_makes_no_workspace() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("fetch").contains("CC BY 3.0") && sandbox.rows("fetch").len() == 2);
    assert!(!sandbox.path().join(".misread").exists());
}

#[test]
fn a_wrong_short_silent_or_missing_file_is_refused_and_nothing_is_kept() {
    type Server = fn(&str) -> Reply;
    let replies: [(Server, &str); 5] = [
        (|_| Reply::Whole(b"1\tpositive\tnot the real file\n".into()), "checksum"),
        (|_| Reply::Raw("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\ncut".into()), "broke off"),
        (|_| Reply::Stall, "timeout"),
        (|_| Reply::Raw("HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n".into()), "503"),
        (|_| Reply::Missing, "does not have"),
    ];
    for (reply, cause) in replies {
        let sandbox = Sandbox::new();
        sandbox.refuses(&format!("fetch semeval --timeout 1 --mirror {}", serve(reply)), cause);
        assert!(sandbox.rows("datasets").is_empty());
        assert_eq!(
            sandbox.path().join(".misread/downloads").read_dir().into_iter().flatten().count(),
            0
        );
    }
}

#[test]
fn the_real_files_come_from_a_url_or_a_folder_and_are_downloaded_once() {
    let Some(data) = crate::sandbox::needed_variable("MISREAD_DATA") else { return };
    let (sandbox, folder) = (Sandbox::new(), Path::new(&data).join("semeval"));
    let file = move |path: &str| {
        std::fs::read(folder.join(path.rsplit('/').next().unwrap()))
            .map_or(Reply::Missing, Reply::Whole)
    };
    let imports = sandbox.rows(&format!("fetch semeval --mirror {}", serve(file)));
    assert_eq!(imports.iter().map(|import| import["rows"].as_u64().unwrap()).sum::<u64>(), 50_334);
    assert_eq!(
        sandbox.rows(&format!("fetch semeval --mirror {}", serve(|_| Reply::Missing))).len(),
        11
    );
    assert!(
        sandbox
            .messages(&format!("--workspace other fetch semeval --mirror '{data}'"))
            .contains("does not have SemEval2017")
    );
}
