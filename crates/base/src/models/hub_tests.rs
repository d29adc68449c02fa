//! Tokens, redirects and broken downloads, against servers on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use super::tests::{COMMIT, weights};
use super::*;
use crate::http::TrustedHosts;

struct Server {
    address: String,
    /// Each one's head, in lower case.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets each request's number and head, and gives the whole reply from its status on.
    fn start(answer: impl Fn(usize, &str) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let log = Arc::clone(&server.requests);
        std::thread::spawn(move || {
            for (number, mut stream) in listener.incoming().map(Result::unwrap).enumerate() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let head = Vec::from_iter(lines).join("\n").to_lowercase();
                log.lock().unwrap().push(head.clone());
                let _ =
                    stream.write_all(format!("HTTP/1.1 {}", answer(number, &head).replace('\n', "\r\n")).as_bytes());
            }
        });
        server
    }

    /// The value of a header in each request.
    fn sent(&self, name: &str) -> Vec<String> {
        let value = |head: &String| head.lines().find_map(|line| Some(line.strip_prefix(name)?[2..].to_owned()));
        self.requests.lock().unwrap().iter().map(|head| value(head).unwrap_or_default()).collect()
    }

    fn cache(&self, trusted: &str) -> (Cache, tempfile::TempDir) {
        let (folder, endpoint) = (tempfile::tempdir().unwrap(), format!("http://{}", self.address));
        let hub = Hub { endpoint, token: Some("hf_x".into()), trusted: TrustedHosts::new(trusted), offline: false };
        (Cache { folder: folder.path().into(), hub }, folder)
    }
}

const WHOLE: &str = "200 OK\ncontent-length: 7\n\nweights";

#[test]
fn redirects_are_followed_to_other_hosts_and_only_a_trusted_one_gets_the_token() {
    let storage = Server::start(|_, _| WHOLE.into());
    let listing = format!("x-repo-commit: {COMMIT}\nx-linked-etag: \"{}\"\nx-linked-size: 7", weights().sha256);
    let redirect = |to: &Server, more: &str| {
        let reply = format!("302 Found\n{more}\nlocation: http://{}/file\ncontent-length: 0\n\n", to.address);
        Server::start(move |_, _| reply.clone())
    };
    let hub = redirect(&storage, &listing);
    let mirror = redirect(&hub, "server: mirror");
    let (cache, _folder) = mirror.cache(&hub.address);
    let file = cache.pin("org/model", "main", "weights.bin").unwrap().unwrap();
    assert_eq!((file.size, fs::read(cache.fetch(&file).unwrap()).unwrap()), (7, b"weights".into()));
    assert_eq!(
        [mirror, hub, storage].map(|server| server.sent("authorization").join(",")),
        [",", "bearer hf_x,bearer hf_x", ""]
    );

    let urls = ["https://huggingface.co/a", "http://huggingface.co", "https://huggingface.co.a.test", "https://a.test"];
    assert_eq!(urls.map(|url| cache.hub.may_have_token(&url.parse().unwrap())), [true, false, false, false]);
}

#[test]
fn an_expired_token_does_not_bar_a_public_model() {
    let hub = Server::start(|_, head| if head.contains("bearer") { "401 No\n\n" } else { WHOLE }.into());
    hub.cache(&hub.address).0.fetch(&weights()).unwrap();
    assert_eq!(hub.sent("authorization"), ["bearer hf_x", ""]);
}

#[test]
fn the_stored_token_is_read_unless_the_environment_has_one() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("huggingface");
    files::write_atomically(&home.join("token"), b"hf_stored\r\n").unwrap();
    let [cache, home] = [folder.path(), &home].map(|path| path.to_str().unwrap());
    let token = |variables: &[(&str, &str)]| {
        Hub::from_variables(|name| variables.iter().find(|each| each.0 == name).map(|each| each.1.into())).token
    };
    for place in [("XDG_CACHE_HOME", cache), ("HF_HOME", home), ("HF_TOKEN_PATH", &format!("{home}/token"))] {
        assert_eq!(token(&[place]).unwrap(), "hf_stored");
        assert_eq!(token(&[place, ("HF_TOKEN", "hf_set")]).unwrap(), "hf_set");
        assert_eq!(token(&[place, ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]), None);
    }
}

#[test]
fn the_wait_that_the_hub_asks_for_is_obeyed() {
    let hub = Server::start(|number, _| if number < 5 { "429 Busy\nretry-after: 0\n\n" } else { WHOLE }.into());
    hub.cache("").0.fetch(&weights()).unwrap();
    let hub = Server::start(|_, _| "503 Down\nretry-after: 900\n\n".into());
    assert!(hub.cache("").0.fetch(&weights()).unwrap_err().to_string().contains("a wait of 900 s"));
}

#[test]
fn a_download_goes_on_from_where_it_broke_off_however_often() {
    let hub = Server::start(|number, _| {
        let status = if number == 0 { 200 } else { 206 };
        format!("{status} OK\ncontent-length: {}\n\n{}", 7 - number, &"weights"[number..=number])
    });
    let (cache, _folder) = hub.cache("");
    assert_eq!(fs::read(cache.fetch(&weights()).unwrap()).unwrap(), b"weights");
    assert_eq!(hub.sent("range")[1..], [1, 2, 3, 4, 5, 6].map(|start| format!("bytes={start}-")));
}

#[test]
fn an_earlier_draft_is_finished_or_if_it_is_wrong_begun_again() {
    let rest = "206 OK\ncontent-length: 4\n\nghts";
    for (draft, reply, requests) in [("wei", rest, 1), ("bad", rest, 2), ("weights!", "416 No\n\n", 2)] {
        let hub = Server::start(move |_, head| if head.contains("range") { reply } else { WHOLE }.into());
        let (cache, _folder) = hub.cache("");
        files::write_atomically(&files::with_suffix(&cache.path(&weights()), ".part"), draft.as_bytes()).unwrap();
        assert_eq!(fs::read(cache.fetch(&weights()).unwrap()).unwrap(), b"weights");
        assert_eq!(hub.sent("range").len(), requests, "{draft}");
    }
}
