//! What is drawn, in no particular language.

/// Nodes are named by their place in `nodes`, so that no user's text becomes an identifier.
#[derive(Default)]
pub struct Picture {
    /// Nodes are listed after the one that holds them.
    pub nodes: Vec<Node>,
    pub outermost: Vec<usize>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub shape: Shape,
    /// The name, then details. Not yet escaped.
    pub lines: Vec<String>,
    /// A node with children is drawn as a frame around them.
    pub children: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Vpc,
    Subnet,
    Workload,
    /// A balancer, a gateway or an endpoint.
    Relay,
    Store,
    /// The internet, or whoever runs Terraform.
    Outside,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub state: State,
    pub label: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Open,
    Depends,
    SeemsBlocked,
    Blocked,
}

impl Picture {
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn add(&mut self, parent: Option<usize>, shape: Shape, lines: Vec<String>) -> usize {
        let index = self.nodes.len();
        match parent.and_then(|parent| self.nodes.get_mut(parent)) {
            Some(parent) => parent.children.push(index),
            None => self.outermost.push(index),
        }
        self.nodes.push(Node {
            shape,
            lines,
            children: Vec::new(),
        });
        index
    }

    pub fn select<'p>(&'p self, indexes: &'p [usize]) -> impl Iterator<Item = (usize, &'p Node)> {
        indexes
            .iter()
            .filter_map(|index| Some((*index, self.nodes.get(*index)?)))
    }
}

impl Shape {
    /// Light, for dark text. Both are always stated, so that a dark theme changes neither.
    pub fn fill(self) -> &'static str {
        match self {
            Shape::Vpc => "#f6f8fa",
            Shape::Subnet => "#ddf4ff",
            Shape::Workload | Shape::Relay | Shape::Store => "#ffffff",
            Shape::Outside => "#fff8c5",
        }
    }
}

pub const TEXT_COLOUR: &str = "#1f2328";
pub const BORDER_COLOUR: &str = "#8c959f";

impl State {
    pub fn colour(self) -> &'static str {
        match self {
            State::Open => "#1a7f37",
            State::Depends => "#6e7781",
            State::SeemsBlocked => "#bc4c00",
            State::Blocked => "#cf222e",
        }
    }

    /// Says in words what the colour says.
    pub fn prefix(self) -> &'static str {
        match self {
            State::Open => "",
            State::Depends => "depends: ",
            State::SeemsBlocked => "likely blocked: ",
            State::Blocked => "blocked: ",
        }
    }
}
