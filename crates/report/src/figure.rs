//! A finished chart, as SVG and as PDF.

use std::path::PathBuf;

use mishear_base::error::{Error, Result};
use mishear_base::output::{IsOwn, Output};
use svg2pdf::usvg::{self, Group, Node};

use super::chart::{Chart, FONT};

const MARK: &str = "<!-- mishear -->";

/// For each format, its extension and what tells an earlier figure. An editor that saves one writes another start or
/// producer, so the user's changes are safe.
const FORMATS: [(&str, IsOwn); 2] = [
    ("svg", |start, end| start.starts_with(r#"<svg width="216pt" "#) && end.trim_end().ends_with(MARK)),
    ("pdf", |start, end| start.contains("/MediaBox [0 0 216 ") && end.contains("(svg2pdf)")),
];

/// A chart for a paper: three inches wide, with its text as text.
#[derive(Debug, Clone)]
pub struct Figure {
    name: String,
    svg: String,
}

impl Figure {
    #[doc(hidden)]
    pub fn new(name: &str, chart: &Chart) -> Result<Self> {
        let svg = chart.to_svg().map_err(|cause| undrawable(name, &cause))?;
        Ok(Self { name: name.into(), svg: format!("{svg}{MARK}\n") })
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

    /// Writes `NAME.svg` and `NAME.pdf` in the folder, and returns their paths. They replace an earlier figure. Any
    /// other file needs [`Output::overwrite`].
    pub fn save(&self, folder: impl Into<Output>) -> Result<[PathBuf; 2]> {
        let folder = folder.into();
        Self::save_all(std::slice::from_ref(self), folder.clone())?;
        Ok(outputs(&self.name, &folder).map(|output| output.path().into()))
    }

    /// [Saves](Self::save) each. If any may not be written or cannot be drawn, none is written.
    pub fn save_all(figures: &[Self], folder: impl Into<Output>) -> Result<Vec<PathBuf>> {
        let folder = folder.into();
        Self::check_all(figures, folder.clone())?;
        let (pdfs, mut paths) = (figures.iter().map(Self::to_pdf).collect::<Result<Vec<_>>>()?, Vec::new());
        for (figure, pdf) in figures.iter().zip(pdfs) {
            for (output, bytes) in outputs(&figure.name, &folder).into_iter().zip([figure.svg.as_bytes(), &pdf]) {
                output.write(bytes)?;
                paths.push(output.path().into());
            }
        }
        Ok(paths)
    }

    /// Refuses a folder in which these may not be saved, and touches nothing.
    pub fn check_all(figures: &[Self], folder: impl Into<Output>) -> Result<()> {
        Self::check_names(&Vec::from_iter(figures.iter().map(Self::name)), folder)
    }

    /// As [`check_all`](Self::check_all), for figures that are still to be drawn.
    pub fn check_names(names: &[&str], folder: impl Into<Output>) -> Result<()> {
        let folder = folder.into();
        folder.check_folder()?;
        names.iter().flat_map(|name| outputs(name, &folder)).try_for_each(|output| output.check())
    }
}

fn outputs(name: &str, folder: &Output) -> [Output; 2] {
    FORMATS.map(|(extension, is_own)| folder.join(format!("{name}.{extension}")).rewriting(is_own))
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
