//! A finished chart, as SVG and as PDF.

use std::path::{Path, PathBuf};

use svg2pdf::usvg::{self, Group, Node};

use super::chart::{Chart, FONT};
use crate::util::error::{Error, Result};
use crate::util::files;

/// For each format, its extension and what tells a file that may be replaced from one that may not.
const FORMATS: [(&str, &str); 2] = [("svg", "<!-- mishear -->\n"), ("pdf", "(svg2pdf)")];

/// A chart for a paper: three inches wide, with its text as text.
#[derive(Debug, Clone)]
pub struct Figure {
    name: String,
    svg: String,
}

impl Figure {
    pub(crate) fn new(name: &str, chart: &Chart) -> Result<Self> {
        let svg = chart.to_svg().map_err(|cause| undrawable(name, &cause))?;
        Ok(Self { name: name.into(), svg: svg + FORMATS[0].1 })
    }

    /// What its files are called, such as `histogram`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// As an SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// As a PDF, with its fonts embedded. Han characters need a font on this machine, and a warning names any without.
    pub fn to_pdf(&self) -> Result<Vec<u8>> {
        // SVG's pixel becomes PDF's point.
        let mut options = usvg::Options { dpi: 72.0, font_family: FONT.into(), ..Default::default() };
        options.fontdb_mut().load_font_data(dejavu::sans::regular().into());
        let parse = |options: &usvg::Options| {
            usvg::Tree::from_str(&self.svg, options).map_err(|cause| undrawable(&self.name, &cause))
        };
        let mut tree = parse(&options)?;
        if !without_a_glyph(tree.root()).is_empty() {
            options.fontdb_mut().load_system_fonts();
            tree = parse(&options)?;
        }
        if let missing = without_a_glyph(tree.root())
            && !missing.is_empty()
        {
            let name = &self.name;
            tracing::warn!("{name}.pdf has boxes for {missing:?}; install a font that has them, such as Noto Sans CJK");
        }
        svg2pdf::to_pdf(&tree, Default::default(), Default::default()).map_err(|cause| undrawable(&self.name, &cause))
    }

    /// Writes `NAME.svg` and `NAME.pdf` in the folder, and returns their paths. They replace an earlier figure, and no
    /// other file.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<[PathBuf; 2]> {
        let paths = FORMATS.map(|(extension, _)| folder.as_ref().join(format!("{}.{extension}", self.name)));
        for (path, (_, mark)) in paths.iter().zip(FORMATS) {
            if std::fs::read(path).is_ok_and(|bytes| !String::from_utf8_lossy(&bytes).contains(mark.trim_end())) {
                let path = path.display();
                return Err(Error::Input(format!(
                    "{path} is not an earlier figure; remove it, or name another folder"
                )));
            }
        }
        let pdf = self.to_pdf()?;
        files::write_output(&paths[0], self.svg.as_bytes())?;
        files::write_output(&paths[1], &pdf)?;
        Ok(paths)
    }
}

fn without_a_glyph(group: &Group) -> String {
    let missing = |node: &Node| match node {
        Node::Group(group) => without_a_glyph(group),
        Node::Text(text) => {
            let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
            glyphs.filter(|glyph| glyph.id.0 == 0).map(|glyph| glyph.text.as_str()).collect()
        }
        _ => String::new(),
    };
    group.children().iter().map(missing).collect()
}

fn undrawable(name: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::Engine(format!("cannot draw the figure {name}: {cause}"))
}
