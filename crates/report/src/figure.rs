//! A finished chart, as SVG and as PDF.

use std::path::PathBuf;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::{IsOwn, Output};

use super::chart::Chart;

const MARK: &str = "<!-- mishear -->";
const NO_PDF: &str = "this mishear was built without the feature `pdf`; build it with that, or use the SVG";

/// A chart for a paper: three inches wide, with its text as text.
#[derive(Debug, Clone)]
pub struct Figure {
    name: String,
    svg: String,
}

impl Chart {
    /// Draws it for a paper. `name` is what its files are called.
    pub fn to_figure(&self, name: &str) -> Result<Figure> {
        let svg = self.to_svg().map_err(|cause| undrawable(name, &cause))?;
        Ok(Figure { name: name.into(), svg: format!("{svg}{MARK}\n") })
    }
}

impl Figure {
    /// What its files are called, such as `histogram`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// As an SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// As a PDF, with its fonts embedded. A character that DejaVu Sans lacks needs a font on this machine, and a
    /// warning names any without. Without the feature `pdf` it is an error.
    pub fn to_pdf(&self) -> Result<Vec<u8>> {
        #[cfg(feature = "pdf")]
        return super::pdf::from_svg(&self.name, &self.svg).map_err(|cause| undrawable(&self.name, &cause));
        #[cfg(not(feature = "pdf"))]
        Err(self.needs_the_feature())
    }

    /// Writes `NAME.svg` and `NAME.pdf` in the folder, and returns their paths. They replace an earlier figure. Any
    /// other file needs [`Output::overwrite`]. Without the feature `pdf` it is an error, and nothing is written.
    pub fn save(&self, folder: impl Into<Output>) -> Result<[PathBuf; 2]> {
        if !Format::Pdf.is_built() {
            return Err(self.needs_the_feature());
        }
        let folder = folder.into();
        Self::save_all(std::slice::from_ref(self), folder.clone())?;
        Ok(Format::ALL.map(|format| format.output(&self.name, &folder).path().into()))
    }

    /// [Saves](Self::save) each. If any may not be written or cannot be drawn, none is written. Without the feature
    /// `pdf` it writes the SVG files alone, and warns of each PDF that they leave out of date.
    pub fn save_all(figures: &[Self], folder: impl Into<Output>) -> Result<Vec<PathBuf>> {
        let folder = folder.into();
        Self::check_all(figures, folder.clone())?;
        let mut files = Vec::new();
        for figure in figures {
            for format in Format::ALL {
                let output = format.output(&figure.name, &folder);
                if format.is_built() {
                    files.push((output, format.bytes(figure)?));
                } else if output.path().exists() {
                    tracing::warn!("{} is of an earlier figure: {NO_PDF}", output.path().display());
                }
            }
        }
        files.iter().map(|(output, bytes)| output.write(bytes).map(|()| output.path().into())).collect()
    }

    /// Refuses a folder in which these may not be saved, and touches nothing.
    pub fn check_all(figures: &[Self], folder: impl Into<Output>) -> Result<()> {
        Self::check_names(&Vec::from_iter(figures.iter().map(Self::name)), folder)
    }

    /// As [`check_all`](Self::check_all), for figures that are still to be drawn.
    pub fn check_names(names: &[&str], folder: impl Into<Output>) -> Result<()> {
        let folder = folder.into();
        folder.check_folder()?;
        let formats = || Format::ALL.into_iter().filter(|format| format.is_built());
        names.iter().try_for_each(|name| formats().try_for_each(|format| format.output(name, &folder).check()))
    }

    fn needs_the_feature(&self) -> Error {
        Error::Input(message!("cannot make {}.pdf: {NO_PDF}", self.name))
    }
}

#[derive(Clone, Copy)]
enum Format {
    Svg,
    Pdf,
}

impl Format {
    const ALL: [Self; 2] = [Self::Svg, Self::Pdf];

    fn is_built(self) -> bool {
        matches!(self, Self::Svg) || cfg!(feature = "pdf")
    }

    /// It may replace an earlier figure. An editor that saves one writes another start or producer, so the user's
    /// changes are safe.
    fn output(self, name: &str, folder: &Output) -> Output {
        let (extension, is_own): (_, IsOwn) = match self {
            Self::Svg => {
                ("svg", |start, end| start.starts_with(r#"<svg width="216pt" "#) && end.trim_end().ends_with(MARK))
            }
            Self::Pdf => ("pdf", |start, end| start.contains("/MediaBox [0 0 216 ") && end.contains("(svg2pdf)")),
        };
        folder.join(format!("{name}.{extension}")).rewriting(is_own)
    }

    fn bytes(self, figure: &Figure) -> Result<Vec<u8>> {
        match self {
            Self::Svg => Ok(figure.svg.clone().into()),
            Self::Pdf => figure.to_pdf(),
        }
    }
}

fn undrawable(name: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::Engine(format!("cannot draw the figure {name}: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Marks;

    fn figure() -> Figure {
        let marks = Marks::Columns(vec!["a".into()], vec![(String::new(), vec![1.0])]);
        Chart { notice: String::new(), axes: Default::default(), marks }.to_figure("bars").unwrap()
    }

    #[test]
    #[cfg(feature = "pdf")]
    fn a_figure_is_saved_as_svg_and_pdf() {
        let folder = tempfile::tempdir().unwrap();
        let [svg, pdf] = figure().save(folder.path()).unwrap().map(|path| std::fs::read(path).unwrap());
        assert!(svg == figure().svg().as_bytes() && pdf.starts_with(b"%PDF"));
    }

    #[test]
    #[cfg(not(feature = "pdf"))]
    fn without_the_feature_a_pdf_is_refused_and_svg_is_written() {
        let (figure, folder) = (figure(), tempfile::tempdir().unwrap());
        for error in [figure.to_pdf().unwrap_err(), figure.save(folder.path()).unwrap_err()] {
            assert!(error.to_string().contains("the feature `pdf`"), "{error}");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        std::fs::write(folder.path().join("bars.pdf"), "mine").unwrap();
        assert_eq!(Figure::save_all(&[figure], folder.path()).unwrap(), [folder.path().join("bars.svg")]);
        assert_eq!(std::fs::read(folder.path().join("bars.pdf")).unwrap(), b"mine");
    }
}
