//! Turns a figure's SVG into a PDF with its fonts embedded.

use std::error::Error;

use svg2pdf::usvg::{self, Group, Node};

/// The machine's fonts are slow to list, so they are loaded only for a character that the built-in one lacks.
pub fn from_svg(name: &str, svg: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    // SVG's pixel becomes PDF's point.
    let mut options = usvg::Options { dpi: 72.0, font_family: "DejaVu Sans".into(), ..Default::default() };
    options.fontdb_mut().load_font_data(dejavu::sans::regular().into());
    let mut tree = usvg::Tree::from_str(svg, &options)?;
    if !without_a_glyph(tree.root()).is_empty() {
        options.fontdb_mut().load_system_fonts();
        tree = usvg::Tree::from_str(svg, &options)?;
    }
    let missing = without_a_glyph(tree.root());
    if !missing.is_empty() {
        tracing::warn!("{name}.pdf has boxes for {missing:?}; install a font that has them, such as Noto Sans CJK");
    }
    svg2pdf::to_pdf(&tree, Default::default(), Default::default()).map_err(|cause| cause.to_string().into())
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
