//! An HTTP service on the loopback address.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Response, Server};

#[derive(Clone)]
pub struct Asked {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
}

pub struct Mock {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Mock {
    /// `answer` gets each request and its number, and gives a status and a body. A status of 0 is
    /// never answered. Every answer claims to be WAV, and allows a retry at once.
    pub fn start(answer: impl Fn(usize, &Asked) -> (u16, Vec<u8>) + Send + 'static) -> Self {
        Self::with_retry_after(Some("0"), answer)
    }

    pub fn with_retry_after(
        retry_after: Option<&'static str>,
        answer: impl Fn(usize, &Asked) -> (u16, Vec<u8>) + Send + 'static,
    ) -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}/v1", server.server_addr()), asked: Arc::default() };
        let log = Arc::clone(&mock.asked);
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for (number, mut request) in server.incoming_requests().enumerate() {
                let headers = request
                    .headers()
                    .iter()
                    .map(|header| (header.field.to_string().to_lowercase(), header.value.to_string()))
                    .collect();
                let mut body = Vec::new();
                // Some tests kill the client.
                if request.as_reader().read_to_end(&mut body).is_err() {
                    continue;
                }
                let asked = Asked { path: request.url().into(), headers, body: String::from_utf8_lossy(&body).into() };
                log.lock().unwrap().push(asked.clone());
                let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
                match answer(number, &asked) {
                    (0, _) => hanging.push(request),
                    (status, body) => {
                        let mut reply = Response::from_data(body).with_status_code(status);
                        if let Some(wait) = retry_after {
                            reply.add_header(header("retry-after", wait));
                        }
                        let _ = request.respond(reply.with_header(header("content-type", "audio/wav")));
                    }
                }
            }
        });
        mock
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}
