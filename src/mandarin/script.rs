//! Traditional and Simplified script, through OpenCC and the dictionaries compiled into the binary.

use opencc_rust::{DefaultConfig, OpenCC, generate_static_dictionary};

use crate::error::{Error, FileContext, Result};
use crate::threads::Lazy;

/// Every conversion here gives exactly one character for each that it is given.
pub struct Script {
    to_taiwan: OpenCC,
    from_taiwan: OpenCC,
}

impl Script {
    pub fn shared() -> Result<&'static Self> {
        static SHARED: Lazy<Script> = Lazy::new();
        SHARED.get_or_try(|| {
            // OpenCC opens only files, and holds them in memory afterwards. A private folder that is
            // gone at once can be neither half written nor stale.
            let folder = tempfile::tempdir().cannot("create a folder in", &std::env::temp_dir())?;
            let open = |config: DefaultConfig| {
                let path = folder.path().join(config);
                path.to_str()
                    .ok_or("its path is not UTF-8.")
                    .and_then(|_| generate_static_dictionary(&folder, config))
                    .and_then(|()| OpenCC::new(&path))
                    .map_err(|cause| Error::Engine(format!("cannot load OpenCC's {}: {cause}", path.display())))
            };
            Ok(Self { to_taiwan: open(DefaultConfig::S2TW)?, from_taiwan: open(DefaultConfig::TW2S)? })
        })
    }

    pub fn simplified(&self, text: &str) -> String {
        convert(&self.from_taiwan, text)
    }

    /// One spelling for both scripts and their variants. For comparing only: the round trip
    /// damages some correct text.
    pub fn fold(&self, text: &str) -> String {
        self.simplified(&convert(&self.to_taiwan, text))
    }
}

fn convert(converter: &OpenCC, text: &str) -> String {
    // OpenCC takes C strings, and its binding panics on NUL.
    if text.contains('\0') {
        return text.split('\0').map(|part| convert(converter, part)).collect::<Vec<_>>().join("\0");
    }
    let converted = converter.convert(text);
    if converted.chars().count() == text.chars().count() {
        return converted;
    }
    text.chars().map(|c| converter.convert(c.to_string()).chars().next().unwrap_or(c)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_scripts_and_their_variants_fold_together() {
        let script = Script::shared().unwrap();
        for (a, b) in [("麵包", "面包"), ("臺北", "台北"), ("看著", "看着"), ("裡面", "裏面"), ("頭髮", "头发")]
        {
            assert_eq!(script.fold(a), script.fold(b));
        }
        assert_ne!(script.fold("書店"), script.fold("書電"));
    }

    #[test]
    fn nul_passes_through() {
        assert_eq!(Script::shared().unwrap().simplified("銀\0行\0"), "银\0行\0");
    }
}
