//! A web server on loopback, for as long as the tests run.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

pub enum Reply {
    Whole(Vec<u8>),
    /// With one more header.
    Headed(String, Vec<u8>),
    Missing,
    Raw(String),
    /// Sends a header and a few bytes, and then nothing.
    Stall,
}

/// Returns its address. `reply` is given each request's path.
pub fn serve(reply: impl Fn(&str) -> Reply + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let request: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let Some([method, path]) = request
                .first()
                .and_then(|line| line.split(' ').collect::<Vec<_>>().first_chunk().copied())
            else {
                continue;
            };
            let header = |status: &str, length: usize| {
                format!(
                    "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
                )
                .into_bytes()
            };
            let whole = |status: &str, bytes: Vec<u8>| {
                [header(status, bytes.len()), if method == "HEAD" { Vec::new() } else { bytes }]
                    .concat()
            };
            let sent = match reply(path) {
                Reply::Whole(bytes) => stream.write_all(&whole("200 OK", bytes)),
                Reply::Headed(more, bytes) => {
                    stream.write_all(&whole(&format!("200 OK\r\n{more}"), bytes))
                }
                Reply::Missing => stream.write_all(&header("404 Not Found", 0)),
                Reply::Raw(text) => stream.write_all(text.as_bytes()),
                Reply::Stall => stream
                    .write_all(&header("200 OK", 999))
                    .and_then(|()| stream.read_to_end(&mut Vec::new()).map(drop)),
            };
            sent.ok();
        }
    });
    address
}
