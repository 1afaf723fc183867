//! A picture in Graphviz's DOT.

use std::io::{self, Write};

use itertools::Itertools;

use super::picture::{BORDER_COLOUR, Picture, Shape, State, TEXT_COLOUR};
use crate::report::View;

pub fn write(out: &mut dyn Write, picture: &Picture, view: &View) -> io::Result<()> {
    let text =
        format!("fontname=Helvetica, fontcolor=\"{TEXT_COLOUR}\", color=\"{BORDER_COLOUR}\"");
    writeln!(out, "digraph network {{")?;
    writeln!(
        out,
        "  graph [rankdir=LR, fontsize=12, labeljust=l, {text}]"
    )?;
    writeln!(out, "  node [style=filled, fontsize=11, {text}]")?;
    writeln!(out, "  edge [fontname=Helvetica, fontsize=10]")?;
    write_nodes(out, picture, &picture.outermost, "  ", view)?;
    for edge in &picture.edges {
        let style = match edge.state {
            State::Open => "style=solid",
            State::Depends => "style=dashed",
            State::SeemsBlocked => "style=dashed, arrowhead=tee",
            State::Blocked => "style=bold, arrowhead=tee",
        };
        let (label, colour) = (escape(&edge.label, view), edge.state.colour());
        writeln!(
            out,
            "  n{} -> n{} [label=\"{label}\", color=\"{colour}\", fontcolor=\"{colour}\", {style}]",
            edge.from, edge.to
        )?;
    }
    writeln!(out, "}}")
}

fn write_nodes(
    out: &mut dyn Write,
    picture: &Picture,
    indexes: &[usize],
    indent: &str,
    view: &View,
) -> io::Result<()> {
    for (index, node) in picture.select(indexes) {
        let label = node.lines.iter().map(|line| escape(line, view)).join("\\n");
        let looks = format!("label=\"{label}\", fillcolor=\"{}\"", node.shape.fill());
        if node.children.is_empty() {
            let shape = match node.shape {
                Shape::Vpc | Shape::Subnet | Shape::Workload => "box",
                Shape::Relay => "box, style=\"filled,rounded\"",
                Shape::Store => "cylinder",
                Shape::Outside => "ellipse",
            };
            writeln!(out, "{indent}n{index} [{looks}, shape={shape}]")?;
        } else {
            writeln!(out, "{indent}subgraph cluster_{index} {{")?;
            writeln!(out, "{indent}  graph [{looks}, style=filled]")?;
            write_nodes(out, picture, &node.children, &format!("{indent}  "), view)?;
            writeln!(out, "{indent}}}")?;
        }
    }
    Ok(())
}

/// Graphviz reads backslash sequences and HTML entities in a quoted label.
fn escape(text: &str, view: &View) -> String {
    view.line(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
