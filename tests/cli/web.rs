//! A web server on loopback, which stands for a forge, a site or an image host.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

pub struct Web {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Web {
    /// `answer` gets the path without its leading slash and its query, and gives the status and any headers after it.
    pub fn start(answer: impl Fn(&str) -> String + Send + 'static) -> Self {
        let (listener, requests) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let web =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: requests.clone() };
        thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let request = lines.collect::<Vec<_>>().join("\n");
                let status =
                    answer(request.split([' ', '?']).nth(1).unwrap_or_default().trim_start_matches('/'));
                requests.lock().unwrap().push(request);
                let headers = "content-type: image/png\r\ncontent-length: 3\r\nconnection: close";
                // A client may hang up once it has the status.
                let _ = write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\nPNG");
            }
        });
        web
    }

    pub fn answering(status: &'static str) -> Self {
        Self::start(move |_| status.to_owned())
    }

    /// Each with its headers.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
