//! The modules that a root calls, whatever their `count`.

use rustc_hash::FxHashSet;

use super::{Loader, Module};
use crate::syntax::Block;

pub struct CalledModule<'l> {
    pub module: &'l Module,
    /// The shortest chain of calls from the root to it. Empty for the root itself.
    pub calls: Vec<&'l Block>,
}

impl CalledModule<'_> {
    fn call_names(&self) -> impl Iterator<Item = &str> {
        let names = self.calls.iter().filter_map(|call| call.labels.first());
        names.map(|name| name.as_str())
    }

    /// As in `module.a.module.b.`, or empty for the root.
    pub fn prefix(&self) -> String {
        let steps = self.call_names().flat_map(|name| ["module.", name, "."]);
        steps.collect()
    }
}

impl Loader {
    /// The root, then each module that it leads to and that can be read, once.
    pub fn module_tree<'l>(&'l self, root: &'l Module) -> Vec<CalledModule<'l>> {
        let mut seen = FxHashSet::from_iter([&root.dir]);
        let mut tree = vec![CalledModule {
            module: root,
            calls: Vec::new(),
        }];
        let mut next = 0;
        while let Some(caller) = tree.get(next) {
            let mut callees = Vec::new();
            for (name, call) in &caller.module.calls {
                let names: Vec<&str> = caller.call_names().chain([name.as_str()]).collect();
                if let Some(module) =
                    self.written_callee(root, caller.module, &names.join("."), call)
                    && seen.insert(&module.dir)
                {
                    let calls = [caller.calls.as_slice(), &[call]].concat();
                    callees.push(CalledModule { module, calls });
                }
            }
            tree.extend(callees);
            next += 1;
        }
        tree
    }
}
