//! Objects that wait for one another.

use itertools::Itertools;

use super::graph::{Edge, Graph, Node};
use super::mistake::{Condition, Mistake, Owner, Topic};
use super::outline::Outline;
use super::references::repetition_of;
use super::review::Review;

/// The most objects of a cycle that are named.
const MAX_SHOWN: usize = 8;
/// The most outputs that are followed into the modules that one module calls.
const MAX_FOLLOWED_OUTPUTS: usize = 2000;

pub fn judge<'m>(review: &Review<'m>, outline: &Outline<'m>) {
    let mut graph = Graph::of(review.module, outline);
    let outputs = graph.call_outputs();
    // Few modules have a cycle even if each output waits for all inputs, and those need no more work.
    let mut at_worst = graph.clone();
    for &(call, output) in &outputs {
        at_worst.imply(Node::CallOutput(call, output), Node::CallEnd(call));
    }
    if at_worst.cycles().is_empty() {
        return;
    }
    let by_call = outputs
        .into_iter()
        .take(MAX_FOLLOWED_OUTPUTS)
        .into_group_map();
    for (call, callee) in &review.callees {
        let Some(outputs) = by_call.get(call) else {
            continue;
        };
        let inside = Graph::of(callee, &Outline::of(callee, review.sources()));
        for output in outputs {
            for variable in inside.variables_behind(output) {
                graph.imply(
                    Node::CallOutput(call, output),
                    Node::CallInput(call, variable),
                );
            }
        }
    }
    let cycles = graph.cycles().into_iter();
    let mistakes = cycles.filter_map(|cycle| describe(review, &graph, cycle));
    mistakes.for_each(|mistake| review.report(mistake));
}

/// Terraform gives a cycle no place, so it is reported at its first reference.
fn describe(review: &Review, graph: &Graph, mut cycle: Vec<Edge>) -> Option<Mistake> {
    let written = cycle.iter().enumerate();
    let written = written.filter_map(|(position, edge)| Some((position, edge.written?)));
    let (first, (owner, span)) =
        written.min_by_key(|(_, (_, span))| review.sources().order(*span))?;
    cycle.rotate_left(first);
    let start = graph.node(cycle.last()?.to)?;
    if cycle.len() == 1 {
        let mistake = owner.mistake(Topic::Cycle, span, format!("`{start}` refers to itself"));
        let is_repeated = matches!(owner, Owner::Block(block) if repetition_of(block).is_some());
        return Some(match is_repeated {
            true => mistake.only(Condition::Unless("it has too few instances to meet that")),
            false => mistake,
        });
    }
    let nodes = cycle.iter().filter_map(|edge| graph.node(edge.to));
    let mut names = nodes.map(|node| format!("`{node}`")).dedup().collect_vec();
    if names.len() > MAX_SHOWN {
        names.splice(MAX_SHOWN - 1..names.len() - 1, ["...".to_owned()]);
    }
    let message = format!(
        "`{start}` waits for itself, in a cycle: {}",
        names.join(" -> ")
    );
    let mut mistake = owner.mistake(Topic::Cycle, span, message);
    let others = cycle.iter().skip(1).filter_map(|edge| edge.written);
    for (owner, span) in others.take(MAX_SHOWN) {
        mistake = mistake.related(span, format!("`{}` waits for this", owner.address()));
    }
    Some(mistake.help("remove one of these references, or move it to a resource of its own"))
}
