//! Generates the lists that would otherwise be kept by hand.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const CHECKS: &str = "checks/mod.rs";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    list_checks()
}

/// Each check then needs only its `mod` line. A macro could do that too, but rustfmt does not visit
/// the modules that a macro declares.
fn list_checks() -> Result<()> {
    println!("cargo::rerun-if-changed={CHECKS}");
    let calls: String = fs::read_to_string(CHECKS)?
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .map(|module| format!("{module}::define(),"))
        .collect();
    let list = Path::new(&env::var("OUT_DIR")?).join("checks.rs");
    Ok(fs::write(list, format!("vec![{calls}]"))?)
}
