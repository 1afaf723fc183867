//! Roots that are kept for a Go test to run, as with Terratest.

use std::path::Path;

use super::name_of;
use crate::load::{Loader, Module};

/// How far above a root its tests are looked for.
const MAX_DEPTH: usize = 3;

/// What the tests that name a root do with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Testing {
    /// They plan or validate it, and none applies it.
    pub stops_at_plan: bool,
    pub sets_variables: bool,
}

impl Loader {
    /// A test beside a module may name that module's examples, which people apply too. So only the tests
    /// in a folder above the root that has no Terraform of its own count.
    pub fn testing_of(&self, root: &Module) -> Testing {
        let top = self.boundary.top_around(&root.dir);
        let above = root.dir.ancestors().skip(1).take(MAX_DEPTH);
        let folders = above.take_while(|dir| dir.starts_with(top));
        let tests: Vec<_> = folders
            .flat_map(|dir| self.tests_naming(&root.dir, dir))
            .collect();
        let any_has = |word: &str| tests.iter().any(|test| test.contains(word));
        let stops_early = |test: &String| test.contains("Plan") || test.contains("Validate");
        Testing {
            stops_at_plan: !tests.is_empty() && tests.iter().all(stops_early) && !any_has("Apply"),
            sets_variables: any_has("Vars"),
        }
    }

    /// The text of each function, in the tests in `dir`, that has the path from there to `root`.
    fn tests_naming(&self, root: &Path, dir: &Path) -> Vec<String> {
        let entries = self.files.list(dir).unwrap_or_default();
        let paths = entries.iter().map(|(path, _)| path);
        if paths.clone().any(|path| name_of(path).ends_with(".tf")) {
            return Vec::new();
        }
        let way = crate::source::relative(root, dir);
        let spellings = [format!("\"{way}\""), format!("\"./{way}\"")];
        let names_root = |function: &&str| spellings.iter().any(|it| function.contains(it));
        let files = paths.filter(|path| name_of(path).ends_with("_test.go"));
        let mut found = Vec::new();
        for bytes in files.filter_map(|path| self.bytes_of(path).ok()) {
            let text = String::from_utf8_lossy(&bytes);
            found.extend(text.split("\nfunc ").filter(names_root).map(str::to_owned));
        }
        found
    }
}
