//! A picture as a Mermaid flowchart.

use std::io::{self, Write};

use itertools::Itertools;

use super::picture::{BORDER_COLOUR, Picture, Shape, State, TEXT_COLOUR};
use crate::report::View;

pub fn write(out: &mut dyn Write, picture: &Picture, view: &View) -> io::Result<()> {
    writeln!(out, "flowchart LR")?;
    write_nodes(out, picture, &picture.outermost, "  ", view)?;
    for edge in &picture.edges {
        let arrow = match edge.state {
            State::Open => "-->",
            State::Depends => "-.->",
            State::SeemsBlocked => "-.-x",
            State::Blocked => "==x",
        };
        writeln!(
            out,
            "  n{} {arrow}|\"{}\"| n{}",
            edge.from,
            escape(&edge.label, view),
            edge.to
        )?;
    }
    for state in picture.edges.iter().map(|edge| edge.state).sorted().dedup() {
        let edges = picture.edges.iter().positions(|edge| edge.state == state);
        writeln!(
            out,
            "  linkStyle {} stroke:{}",
            edges.format(","),
            state.colour()
        )?;
    }
    for (number, fill) in picture
        .nodes
        .iter()
        .map(|node| node.shape.fill())
        .unique()
        .enumerate()
    {
        let nodes = picture
            .nodes
            .iter()
            .positions(|node| node.shape.fill() == fill);
        writeln!(
            out,
            "  classDef c{number} fill:{fill},stroke:{BORDER_COLOUR},color:{TEXT_COLOUR}"
        )?;
        writeln!(out, "  class n{} c{number}", nodes.format(",n"))?;
    }
    Ok(())
}

fn write_nodes(
    out: &mut dyn Write,
    picture: &Picture,
    indexes: &[usize],
    indent: &str,
    view: &View,
) -> io::Result<()> {
    for (index, node) in picture.select(indexes) {
        let mut lines = node.lines.iter().map(|line| escape(line, view));
        if node.children.is_empty() {
            let (open, close) = match node.shape {
                Shape::Vpc | Shape::Subnet | Shape::Workload => ("[", "]"),
                Shape::Relay => ("{{", "}}"),
                Shape::Store => ("[(", ")]"),
                Shape::Outside => ("([", "])"),
            };
            writeln!(
                out,
                "{indent}n{index}{open}\"{}\"{close}",
                lines.join("<br>")
            )?;
        } else {
            // Mermaid leaves room for one line only above a frame's content.
            writeln!(
                out,
                "{indent}subgraph n{index}[\"{}\"]",
                lines.take(2).join(" ")
            )?;
            write_nodes(out, picture, &node.children, &format!("{indent}  "), view)?;
            writeln!(out, "{indent}end")?;
        }
    }
    Ok(())
}

/// Labels are read as HTML and as Markdown, so all but plain characters become entity codes.
fn escape(text: &str, view: &View) -> String {
    let mut escaped = String::new();
    let padded = format!(" {} ", view.line(text));
    for (before, c, after) in padded.chars().tuple_windows() {
        let is_plain = match c {
            '_' => before.is_alphanumeric() && after.is_alphanumeric(),
            // `fa:fa-car` would be an icon.
            ':' => after == ' ',
            _ => c.is_alphanumeric() || " .,/-()×".contains(c),
        };
        if is_plain {
            escaped.push(c);
        } else {
            escaped.push_str(&format!("#{};", u32::from(c)));
        }
    }
    escaped
}
