//! An empty folder to run misread in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const MISREAD: &str = env!("CARGO_BIN_EXE_misread");

/// The folder, and the variables that its commands are given.
pub struct Sandbox(TempDir, pub Vec<(&'static str, String)>);

/// A variable that a test needs. Where it is not set, this says that the test was skipped. It writes
/// to the stream itself, since the harness hides what a passing test prints.
pub fn needed_variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok();
    if value.is_none() {
        let thread = std::thread::current();
        let line = format!("SKIPPED {}: {name} is not set\n", thread.name().unwrap_or("a test"));
        std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
    }
    value
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap(), vec![("HF_HUB_OFFLINE", "1".into())]);
        for file in
            ["data/demo/demo-train.tsv", "data/demo/demo-test.tsv", "tests/fixtures/tiny.toml"]
        {
            let source = in_project(file);
            fs::copy(&source, sandbox.path().join(source.file_name().unwrap())).unwrap();
        }
        sandbox
    }

    pub fn with_demo() -> Self {
        let sandbox = Self::new();
        sandbox.ok("import demo-train.tsv demo-test.tsv");
        sandbox
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path().join(name)).unwrap()
    }

    /// `line` is split at spaces, except between `'` marks.
    pub fn command(&self, line: &str) -> Command {
        let parts = line.split('\'').enumerate();
        let words = parts.flat_map(|(place, part)| match place % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        let mut command = Command::new(MISREAD);
        command.args(words).current_dir(self.path());
        command.env("HF_HOME", self.path().join("hf")).envs(self.1.iter().cloned());
        command.env("MISREAD_CONFIG", self.path().join("config"));
        for name in ["HF_HUB_CACHE", "HF_TOKEN", "HF_TOKEN_PATH"] {
            command.env_remove(name);
        }
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a command that succeeds says on standard error.
    #[track_caller]
    pub fn messages(&self, line: &str) -> String {
        let output = self.run(line);
        let messages = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{line}: {messages}");
        messages
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let output = self.run(line);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(cause), "{line}: {error}");
    }

    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Value> {
        let output = self.ok(&format!("--json {line}"));
        output.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let [only] = self.rows(line).try_into().unwrap();
        only
    }

    #[track_caller]
    pub fn number(&self, line: &str, field: &str) -> f64 {
        self.json(line)[field].as_f64().unwrap()
    }
}
