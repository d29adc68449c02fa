//! What a model is asked: a text, and perhaps pictures.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use serde_json::{Value, json};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChatMessage {
    /// The role and the text of each message before it, such as a system message.
    pub earlier: Vec<(String, String)>,
    /// They come before the text.
    pub images: Vec<Image>,
    pub text: String,
    /// The JSON Schema that the reply must follow.
    pub schema: Option<Value>,
}

/// A picture on disk. It is in memory only while it is sent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Image {
    caption: String,
    path: PathBuf,
    media_type: &'static str,
    sha256: String,
}

impl Image {
    pub fn read(caption: String, path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).cannot("read", path)?;
        let media_type = match bytes[..] {
            [0xFF, 0xD8, 0xFF, ..] => "image/jpeg",
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            _ => return Err(Error::Input(message!("{} is not a JPEG or PNG picture", path.display()))),
        };
        Ok(Self { caption, path: path.into(), media_type, sha256: files::sha256(bytes) })
    }

    fn data_url(&self) -> Result<String> {
        let bytes = std::fs::read(&self.path).cannot("read", &self.path)?;
        Ok(format!("data:{};base64,{}", self.media_type, STANDARD.encode(bytes)))
    }
}

impl From<String> for ChatMessage {
    fn from(text: String) -> Self {
        Self { earlier: Vec::new(), images: Vec::new(), text, schema: None }
    }
}

impl ChatMessage {
    /// All its text, with each turn after its role if it has several.
    pub fn shown(&self) -> String {
        let earlier = String::from_iter(self.earlier.iter().map(|(role, text)| format!("[{role}] {text}\n")));
        if earlier.is_empty() { self.text.clone() } else { format!("{earlier}[user] {}", self.text) }
    }

    pub fn characters(&self) -> usize {
        self.earlier.iter().map(|(_, text)| text).chain([&self.text]).map(|text| text.chars().count()).sum()
    }

    pub(super) fn content_to_send(&self) -> Result<Value> {
        Ok(self.content(self.images.iter().map(Image::data_url).collect::<Result<_>>()?))
    }

    /// With each picture's hash in its place.
    pub(super) fn content_to_store(&self) -> Value {
        self.content(self.images.iter().map(|image| format!("sha256:{}", image.sha256)).collect())
    }

    fn content(&self, urls: Vec<String>) -> Value {
        if self.images.is_empty() {
            return self.text.as_str().into();
        }
        let text = |text: &str| json!({ "type": "text", "text": text });
        let picture = |(image, url): (&Image, _)| {
            [text(&image.caption), json!({ "type": "image_url", "image_url": { "url": url } })]
        };
        self.images.iter().zip(urls).flat_map(picture).chain([text(&self.text)]).collect()
    }
}
