use super::*;

#[test]
fn excerpts_have_the_line_numbers_of_their_files() {
    let calls = "\n".repeat(120) + &call("a", "a-*");
    let project = Project::new(&[("infra/main.tf", &calls), ("role/main.tf", ROLE_MODULE)]);
    let text = project.run(&[]).stdout;
    assert_holds(&text, "\n  10 │       Condition = ");
    assert_holds(&text, "\n 123 │   subject = ");
}

#[test]
fn an_annotation_is_one_line_with_its_path_from_the_repository() {
    let project = checkout(&[("a,b%/main.tf", &role("a", r#""100%\n::warning::-*""#))]);
    let mut command = project.command();
    command.current_dir(project.path().join("a,b%"));
    let run = Run::of(command.args(["--format", "github"]));
    let start = "::error file=a%2Cb%25/main.tf,line=8,endLine=8,col=21,endColumn=33,title=iam-wildcard-under-equals::";
    assert!(run.stdout.starts_with(start), "{run:?}");
    assert_eq!(run.stdout.lines().count(), 1);
}

#[test]
fn markdown_keeps_users_text_inside_code() {
    let subject = r#""```\n</details>@team [a](b) *""#;
    let project = Project::new(&[("`@team.tf", &role("a", subject))]);
    let text = project.run(&["--format", "markdown"]).stdout;
    assert!(text.starts_with("## tfscan: 1 error\n"));
    let (before, rest) = text.split_once("\n````text\n").unwrap();
    let (excerpt, after) = rest.split_once("\n````\n").unwrap();
    assert_holds(before, " at `` `@team.tf:8 ``\n");
    assert_holds(excerpt, "@team [a](b)");
    assert_eq!(
        (
            before.matches("@team").count(),
            after.matches("@team").count()
        ),
        (1, 0)
    );
}

#[test]
fn past_githubs_limits_the_most_severe_stay() {
    const GRAVE: &str = "iam-invalid-sid";
    let policy = |statements: &str| {
        format!(
            "resource \"aws_iam_policy\" \"a\" {{\n  policy = jsonencode({{ Statement = [{statements}] }})\n}}\n"
        )
    };
    let minor = "{ Condition = { StringEquals = { \"a:sub\" = \"*\" } } },\n".repeat(5001);
    let keys = format!("select = [\"{CHECK}\", \"{GRAVE}\"]\nlevels.{CHECK} = \"warning\"");
    let project = Project::new(&[
        ("a/main.tf", &policy(&minor)),
        ("z/main.tf", &policy("{ Sid = \"a b\" }")),
        ("tfscan.toml", &keys),
    ]);
    let run = project.run(&["--format", "sarif", "--markdown", "report.md"]);
    let log = &run.json()["runs"][0];
    let rules = each(&log["results"], "ruleId");
    assert_eq!((rules.len(), rules[0].as_str()), (5000, GRAVE));
    let said = "only the 5000 most severe of 5002 results";
    assert_holds(&run.stderr, said);
    assert_holds(&log["invocations"].to_string(), said);
    let markdown = project.read("report.md");
    assert!(markdown.len() <= 65_536);
    assert_holds(&markdown, GRAVE);
    assert_holds(&markdown, "Not shown here");
}

#[test]
fn kind_and_certainty_stay_whatever_level_is_configured() {
    let project = Project::new(&[
        ("main.tf", &faulty("a")),
        ("tfscan.toml", "levels.iam = \"warning\""),
    ]);
    let finding = &report(&project, &[])["findings"][0];
    let fields = ["level", "kind", "certainty"].map(|field| &finding[field]);
    assert_eq!(fields, ["warning", "broken", "proven"]);
    let log = project.run(&["--format", "sarif"]).json();
    assert_eq!(
        log["runs"][0]["results"][0]["properties"],
        serde_json::json!({ "kind": "broken", "certainty": "proven" })
    );
}
