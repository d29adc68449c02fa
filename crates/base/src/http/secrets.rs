//! Which parts of a URL are keys, where a key may be sent, and how it is kept out of messages.

use std::net::IpAddr;
use std::path::{MAIN_SEPARATOR, Path};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::Url;

use crate::error::{Error, Result};
use crate::message;

const TRUSTED_HOSTS: &str = "MISHEAR_TRUSTED_HOSTS";
/// Any value in a query or a command that is this long may be a key, whatever its name.
const SHORTEST_KEY: usize = 8;

/// Whether a field of this name holds a key. One such as `voice_key` or `language_code` chooses something, and does not.
pub fn names_a_key(name: &str) -> bool {
    const WHOLE: [&str; 11] =
        ["key", "token", "auth", "authorization", "bearer", "jwt", "sig", "code", "pass", "passwd", "pwd"];
    const ENDINGS: [&str; 13] = [
        "apikey",
        "appkey",
        "accesskey",
        "authkey",
        "secretkey",
        "subscriptionkey",
        "apitoken",
        "accesstoken",
        "authtoken",
        "securitytoken",
        "secret",
        "password",
        "signature",
    ];
    let name = name.replace(['-', '_', '.'], "").to_ascii_lowercase();
    WHOLE.contains(&&*name) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub fn holds_a_key(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some() || url.query_pairs().any(|(name, _)| names_a_key(&name))
}

/// Whether what is sent to this name or address stays on this machine.
pub fn is_this_machine(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>().map(|address| address.to_canonical());
    host.eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// The folder of an absolute path, which may name its user. `None` for the root.
pub fn private_folder(path: impl AsRef<Path>) -> Option<String> {
    let folder = path.as_ref().parent().filter(|folder| folder.is_absolute() && folder.parent().is_some())?;
    Some(format!("{}{MAIN_SEPARATOR}", folder.display()))
}

/// The hosts that the user allows a key to reach though the default would not. Each is `host` or `host:port`.
#[derive(Clone, Default)]
pub struct TrustedHosts(Vec<String>);

impl TrustedHosts {
    pub fn new(list: &str) -> Self {
        Self(list.split(',').map(|host| host.trim().to_lowercase()).collect())
    }

    pub fn from_env() -> Self {
        Self::new(&std::env::var(TRUSTED_HOSTS).unwrap_or_default())
    }

    pub fn has(&self, url: &Url) -> bool {
        let Some((host, port)) = url.host_str().zip(url.port_or_known_default()) else { return false };
        self.0.iter().any(|listed| listed == host || *listed == format!("{host}:{port}"))
    }

    /// Refuses a URL on the way to which others could read a key.
    pub fn require_private(&self, url: &Url) -> Result<()> {
        if url.scheme() == "https" || url.host_str().is_some_and(is_this_machine) || self.has(url) {
            return Ok(());
        }
        let host = url.host_str().unwrap_or_default();
        Err(Error::Input(message!(
            "a key or password would go to {host} unencrypted; use https://, or if the network is yours, \
             set {TRUSTED_HOSTS}={host}"
        )))
    }
}

/// Each form in which a server or a program may repeat a secret that it was given. Has no `Debug`.
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(url: &Url, key: Option<&str>) -> Self {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut forms = Vec::from_iter(key.map(String::from));
        let mut written = vec![url.password().unwrap_or(url.username())];
        if !written[0].is_empty() {
            let login = [url.username(), url.password().unwrap_or_default()].map(decode);
            forms.push(STANDARD_NO_PAD.encode(login.join(":")));
        }
        for pair in url.query().unwrap_or_default().split('&') {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            written.push(if names_a_key(&decode(name)) || value.len() >= SHORTEST_KEY { value } else { pair });
        }
        forms.extend(written.iter().flat_map(|&text| [text.into(), decode(text), decode(&text.replace('+', " "))]));
        let escaped = |form: &String| {
            let in_url = utf8_percent_encode(form, NON_ALPHANUMERIC).to_string();
            let unreserved = [("%2D", "-"), ("%2E", "."), ("%5F", "_"), ("%7E", "~")];
            [unreserved.iter().fold(in_url, |text, (from, to)| text.replace(from, to)), form.replace('/', "\\/")]
        };
        forms.extend(Vec::from_iter(forms.iter().flat_map(escaped)));
        forms.retain(|form| !form.is_empty());
        Self(forms)
    }

    /// Among a program's arguments: what follows a key's name, as in `--api-key K`, `TOKEN=K` or `Bearer K`, and
    /// any value that is long enough to be a key and is no file in `folder`.
    pub fn of_command(arguments: &[String], folder: &Path) -> Self {
        let words = arguments.iter().flat_map(|argument| argument.split([' ', '=', '?', '&', '"', '\'']));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let is_named = |name: &str| {
            let name = name.trim_end_matches(':');
            names_a_key(name) || name.rsplit(['-', '_']).next().is_some_and(names_a_key)
        };
        let named = words.windows(2).filter(|pair| is_named(pair[0])).map(|pair| pair[1]);
        let values = arguments.iter().filter_map(|argument| match argument.starts_with('-') {
            true => argument.split_once('=').map(|(_, value)| value),
            false => Some(&**argument),
        });
        let may_be_a_key = |value: &&str| value.len() >= SHORTEST_KEY && !folder.join(value).exists();
        Self(named.chain(values.filter(may_be_a_key)).map(String::from).collect())
    }

    /// The first `length` characters of the text, or a few more, with a mark in each secret's place.
    pub fn hidden_in(&self, mut text: &str, length: usize) -> String {
        let mut shown = String::new();
        for _ in 0..length {
            let Some(next) = text.chars().next() else { break };
            let secret = self.0.iter().filter(|form| text.starts_with(*form)).map(String::len).max();
            shown += if secret.is_some() { "[secret]" } else { &text[..next.len_utf8()] };
            text = &text[secret.unwrap_or(next.len_utf8())..];
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_unencrypted_only_to_this_machine_or_a_trusted_host() {
        let allowed = [
            "https://a.test",
            "http://localhost:1",
            "http://127.0.0.2",
            "http://[::1]",
            "http://GPU:9",
            "http://b.test:81",
        ];
        let refused = [
            "http://a.test",
            "http://192.0.2.1",
            "http://localhost.a.test",
            "http://127.0.0.1.a.test",
            "http://localhost@a.test",
            "http://gpu.a.test",
            "http://b.test:82",
        ];
        let check = |url: &str| TrustedHosts::new("Gpu, b.test:81").require_private(&url.parse().unwrap());
        assert_eq!(allowed.map(|url| check(url).is_ok()), [true; 6]);
        assert_eq!(refused.map(|url| check(url).is_ok()), [false; 7]);
        assert!(check("http://a.test").unwrap_err().to_string().ends_with("MISHEAR_TRUSTED_HOSTS=a.test"));
    }

    #[test]
    fn a_key_in_a_url_is_told_from_a_choice() {
        let holds = |rest| holds_a_key(&format!("http://{rest}").parse().unwrap());
        assert_eq!(["t@h", "u:p@h", "h?Api-Key=1", "h?a=1&access_token=2"].map(holds), [true; 4]);
        assert_eq!(["h", "h?voice_key=1", "h?language_code=zh", "h?max_tokens=9"].map(holds), [false; 4]);
    }

    #[test]
    fn a_secret_is_hidden_however_the_server_spells_it() {
        let url = "http://me:p%40ss@h/v1?key=a%2Fb%2Bc&k=xy&odd=0123456789".parse().unwrap();
        let secrets = Secrets::of(&url, Some("sk-1"));
        for form in
            ["sk-1", "p@ss", "bWU6cEBzcw", "a%2Fb%2Bc", "a/b+c", "a\\/b+c", "a%252Fb%252Bc", "k=xy", "0123456789"]
        {
            assert_eq!(secrets.hidden_in(&format!("no {form}!"), 200), "no [secret]!");
        }
        assert_eq!(secrets.hidden_in("no 0123456789 at all", 4), "no [secret]");
    }
}
