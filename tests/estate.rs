//! Roots that read each other, and environments that nobody has set up.

mod common;

use common::{Project, Run, in_repository};
use itertools::Itertools;

fn example() -> Project {
    Project::copy_of(&in_repository("examples/estate"))
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{file} lacks {old}");
    project.write(file, text.replacen(old, new, 1));
}

fn scan(project: &Project, args: &[&str]) -> Run {
    project.run(&[&["--format", "json"], args].concat())
}

/// Each finding as `LEVEL CHECK FILE [ENVIRONMENTS]`.
fn findings(project: &Project, args: &[&str]) -> Vec<String> {
    let json = scan(project, args).json();
    assert_eq!(json["problems"], serde_json::json!([]));
    let describe = |finding: &serde_json::Value| {
        let instances = finding["instances"].as_array().unwrap().iter();
        let environments = instances.filter_map(|it| it["environment"].as_str());
        let parts = [
            &finding["level"],
            &finding["check"],
            &finding["location"]["path"],
        ];
        let parts = parts.map(|it| it.as_str().unwrap()).join(" ");
        format!("{parts} [{}]", environments.unique().join(" "))
    };
    json["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

fn environments(project: &Project) -> String {
    let json = scan(project, &[]).json();
    let names = json["summary"]["environments"].as_array().unwrap();
    names.iter().filter_map(|it| it.as_str()).join(" ")
}

/// What `eval` prints in a root, or `unknown`.
fn value(project: &Project, expression: &str, args: &[&str]) -> String {
    let run = project.run(&[&["eval", expression], args].concat());
    match run.status {
        0 => run.stdout.trim().to_owned(),
        3 => "unknown".to_owned(),
        _ => panic!("{run:?}"),
    }
}

const NONE: [&str; 0] = [];

fn backend(key: &str) -> String {
    format!("terraform {{\n backend \"s3\" {{\n bucket = \"state\"\n key = \"{key}\"\n }}\n}}\n")
}

fn reading(key: &str, more: &str) -> String {
    format!(
        "data \"terraform_remote_state\" \"other\" {{\n backend = \"s3\"\n {more}\n \
         config = {{ bucket = \"state\", key = \"{key}\" }}\n}}\n\
         locals {{ other = data.terraform_remote_state.other.outputs }}\n"
    )
}

#[test]
fn the_example_is_clean_and_wholly_resolved() {
    let project = example();
    assert_eq!(findings(&project, &[]), NONE);
    assert_eq!(
        scan(&project, &[]).json()["unresolved"],
        serde_json::json!([])
    );
    assert_eq!(environments(&project), "dev prod");
}

#[test]
fn faults_that_only_show_across_roots_are_found() {
    for (file, old, new, expected) in [
        (
            "network/main.tf",
            "output \"private_subnet_ids\"",
            "output \"subnet_ids\"",
            "error tf-unknown-state-output app/main.tf [dev prod]",
        ),
        (
            "network/main.tf",
            "local.zones[count.index]",
            "local.zones[0]",
            "error net-subnet-zones data/main.tf [dev prod]",
        ),
        (
            "app/main.tf",
            "\"sqs:DeleteMessage\", ",
            "",
            "iam-role-lacks-permission app/main.tf [dev prod]",
        ),
        (
            "data/main.tf",
            "\"postgres\"",
            "\"mysql\"",
            "net-service-unreachable data/main.tf [dev prod]",
        ),
        (
            "data/main.tf",
            "aws_sqs_queue.orders.arn",
            "aws_sqs_queue.orders.url",
            "app/main.tf [dev prod]",
        ),
    ] {
        let project = example();
        edit(&project, file, old, new);
        let found = findings(&project, &[]);
        assert!(
            found.iter().any(|it| it.ends_with(expected)),
            "{new}: {found:?}"
        );
    }
}

#[test]
fn a_fault_in_one_environment_is_reported_for_that_one() {
    let project = example();
    edit(
        &project,
        "network/envs/prod.tfvars",
        "10.20.0.0/16",
        "10.20.0.0/24",
    );
    let found = findings(&project, &[]);
    assert!(!found.is_empty());
    assert!(
        found
            .iter()
            .all(|it| it.contains(" network/") && it.ends_with("[prod]")),
        "{found:?}"
    );
    assert_eq!(findings(&project, &["--environment", "dev"]), NONE);
    let run = project.run(&["--environment", "prd"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("did you mean `prod`?"), "{run:?}");
}

#[test]
fn questions_span_the_roots_of_one_environment() {
    let project = example();
    let status = |args: &[&str]| {
        project
            .run(&[args, &["--environment", "prod"]].concat())
            .status
    };
    let (worker, database) = ("aws_lambda_function.worker", "data:aws_db_instance.orders");
    assert_eq!(status(&["reach", worker, database, "5432"]), 0);
    assert_eq!(status(&["reach", worker, database, "5433"]), 1);
    assert_eq!(
        status(&["reach", worker, database, "5432", "--root", "app"]),
        0
    );
    let (role, queue) = ("aws_iam_role.worker", "aws_sqs_queue.orders");
    assert_eq!(status(&["can", role, "sqs:DeleteMessage", queue]), 0);
    assert_eq!(status(&["can", role, "sqs:PurgeQueue", queue]), 1);
    assert_eq!(status(&["permissions", "app"]), 0);
    let drawn = project.run(&["graph", "--environment", "prod"]).stdout;
    assert!(
        drawn.contains("10.20.0.0/16") && !drawn.contains("10.10."),
        "{drawn}"
    );
    let unchosen = project.run(&["reach", worker, database, "5432"]);
    assert!(
        unchosen.stderr.contains("--environment: dev, prod"),
        "{unchosen:?}"
    );
}

#[test]
fn a_root_that_is_scanned_alone_still_reads_the_others() {
    let project = example();
    edit(
        &project,
        "data/main.tf",
        "output \"queue_arn\"",
        "output \"queue\"",
    );
    project.write("other/broken.tf", "resource {");
    let expected = "error tf-unknown-state-output app/main.tf [dev prod]";
    assert_eq!(
        findings(&project, &["app"])
            .into_iter()
            .dedup()
            .collect_vec(),
        [expected]
    );
    assert_eq!(scan(&project, &["app"]).json()["summary"]["roots"], 1);
}

#[test]
fn beyond_its_siblings_a_root_reads_only_within_a_checkout() {
    let writer = backend("far") + "output \"port\" { value = 443 }";
    let project = Project::new(&[
        ("global/far/main.tf", &writer),
        ("apps/a/main.tf", &reading("far", "")),
    ]);
    assert_eq!(
        value(&project, "local.other.port", &["--root", "apps/a"]),
        "unknown"
    );
    project.write(".git/HEAD", "");
    assert_eq!(
        value(&project, "local.other.port", &["--root", "apps/a"]),
        "443"
    );
}

#[test]
fn an_id_that_is_written_out_may_be_of_another_root() {
    let project = example();
    edit(
        &project,
        "app/main.tf",
        "local.network.vpc_id",
        "\"vpc-0123456789abcdef0\"",
    );
    edit(
        &project,
        "app/main.tf",
        "local.data.database_group_id",
        "\"sg-0123456789abcdef0\"",
    );
    assert_eq!(findings(&project, &[]), NONE);
}

const BY_WORKSPACE: &str = r#"
locals { ranges = { dev = "10.1.0.0/16", prod = "10.2.0.0/16" } }
output "range" { value = local.ranges[terraform.workspace] }
"#;

#[test]
fn a_state_is_read_in_the_workspace_that_is_named() {
    let network = backend("network") + BY_WORKSPACE;
    let project = Project::new(&[
        ("network/main.tf", &network),
        (
            "own/main.tf",
            &reading("network", "workspace = terraform.workspace"),
        ),
        ("fixed/main.tf", &reading("network", "workspace = \"dev\"")),
        ("by_key/main.tf", &reading("env:/prod/network", "")),
    ]);
    let range = |args: &[&str]| value(&project, "local.other.range", args);
    assert_eq!(
        range(&["--root", "own", "--environment", "prod"]),
        "\"10.2.0.0/16\""
    );
    assert_eq!(
        range(&["--root", "own", "--workspace", "dev"]),
        "\"10.1.0.0/16\""
    );
    assert_eq!(range(&["--root", "own"]), "unknown");
    assert_eq!(range(&["--root", "fixed"]), "\"10.1.0.0/16\"");
    assert_eq!(range(&["--root", "by_key"]), "\"10.2.0.0/16\"");
}

#[test]
fn each_kind_of_backend_is_matched() {
    for (settings, kind, config) in [
        ("", "local", r#"path = "../a/terraform.tfstate""#),
        (
            "backend \"local\" { path = \"../states/a\" }",
            "local",
            r#"path = "${path.module}/../states/a""#,
        ),
        (
            "backend \"gcs\" {\n bucket = \"b\"\n prefix = \"a/\"\n}",
            "gcs",
            r#"bucket = "b", prefix = "a""#,
        ),
        (
            "cloud {\n organization = \"o\"\n workspaces { name = \"a\" }\n}",
            "remote",
            r#"organization = "o", workspaces = { name = "a" }"#,
        ),
    ] {
        let writer = format!("terraform {{\n{settings}\n}}\noutput \"port\" {{ value = 443 }}");
        let reader = format!(
            "data \"terraform_remote_state\" \"a\" {{\n backend = \"{kind}\"\n config = {{ {config} }}\n}}"
        );
        let project = Project::new(&[("a/main.tf", &writer), ("b/main.tf", &reader)]);
        let port = value(
            &project,
            "data.terraform_remote_state.a.outputs.port",
            &["--root", "b"],
        );
        assert_eq!(port, "443", "{settings}");
    }
}

#[test]
fn cycles_and_ambiguous_states_stay_unknown() {
    let uses = "output \"own\" { value = 1 }\noutput \"read\" { value = local.other.missing }\n";
    let root = |own: &str, other: &str| backend(own) + &reading(other, "") + uses;
    let cycle = Project::new(&[
        ("a/main.tf", &root("a", "b")),
        ("b/main.tf", &root("b", "a")),
    ]);
    let twice = Project::new(&[
        ("a/main.tf", &root("a", "b")),
        ("b/main.tf", &backend("b")),
        ("c/main.tf", &backend("b")),
    ]);
    for project in [cycle, twice] {
        assert_eq!(findings(&project, &[]), NONE);
        assert_eq!(
            value(&project, "local.other.own", &["--root", "a"]),
            "unknown"
        );
    }
}

#[test]
fn a_state_whose_bucket_is_not_known_is_an_assumption() {
    let writer = "terraform {\n backend \"s3\" { key = \"network\" }\n}\n";
    let reader = reading("network", "") + "output \"a\" { value = local.other.missing }";
    let project = Project::new(&[("network/main.tf", writer), ("app/main.tf", &reader)]);
    assert_eq!(
        findings(&project, &[]),
        ["warning tf-unknown-state-output app/main.tf []"]
    );
    assert!(
        project
            .run(&[])
            .stdout
            .contains("reads the state of network")
    );
}

#[test]
fn what_a_state_holds_is_known_to_the_plan() {
    let writer = backend("n")
        + "resource \"aws_vpc\" \"a\" { cidr_block = \"10.0.0.0/16\" }\noutput \"ids\" { value = [aws_vpc.a.id] }";
    let reader = backend("a")
        + &reading("n", "defaults = { extra = 1 }")
        + "resource \"aws_route_table\" \"a\" {\n for_each = toset(local.other.ids)\n vpc_id = each.key\n tags = { a = local.other.extra }\n}";
    let project = Project::new(&[("n/main.tf", &writer), ("a/main.tf", &reader)]);
    assert_eq!(findings(&project, &[]), NONE);
}

#[test]
fn a_sensitive_value_of_another_root_stays_hidden() {
    let writer = backend("n")
        + "variable \"range\" {\n sensitive = true\n default = \"10.77.0.0/99\"\n}\n\
        output \"range\" {\n value = var.range\n sensitive = true\n}";
    let reader = reading("n", "") + "resource \"aws_vpc\" \"a\" { cidr_block = local.other.range }";
    let project = Project::new(&[("n/main.tf", &writer), ("a/main.tf", &reader)]);
    for args in [
        &["a"][..],
        &["."],
        &["eval", "local.other.range", "--root", "a"],
    ] {
        let run = project.run(args);
        assert!(
            !run.stdout.is_empty() && !format!("{run:?}").contains("10.77"),
            "{run:?}"
        );
    }
}

const PROVIDER: &str = "provider \"aws\" { region = \"eu-west-1\" }\n";
const TAGGED_VPC: &str = r#"
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "shop" }
}
resource "aws_ssm_parameter" "vpc" {
  name  = "/shop/vpc"
  type  = "String"
  value = aws_vpc.main.id
}
"#;

fn looking_up(lookup: &str, id: &str) -> String {
    format!(
        "{PROVIDER}{lookup}\nresource \"aws_subnet\" \"a\" {{\n vpc_id = {id}\n cidr_block = \"10.9.0.0/24\"\n}}"
    )
}

#[test]
fn a_lookup_finds_the_one_resource_that_matches() {
    let network = format!("{PROVIDER}{TAGGED_VPC}");
    for (lookup, id) in [
        (
            "data \"aws_vpc\" \"a\" { tags = { Name = \"shop\" } }",
            "data.aws_vpc.a.id",
        ),
        (
            "data \"aws_vpc\" \"a\" {\n filter {\n name = \"tag:Name\"\n values = [\"shop\"]\n }\n}",
            "data.aws_vpc.a.id",
        ),
        (
            "data \"aws_ssm_parameter\" \"a\" { name = \"/shop/vpc\" }",
            "data.aws_ssm_parameter.a.insecure_value",
        ),
    ] {
        let project = Project::new(&[
            ("network/main.tf", &network),
            ("app/main.tf", &looking_up(lookup, id)),
        ]);
        assert_eq!(
            findings(&project, &[]),
            ["warning net-subnet-outside-vpc app/main.tf []"],
            "{lookup}"
        );
        assert!(project.run(&[]).stdout.contains(".a finds network:aws_"));

        project.write("other/main.tf", &network);
        let outside = |it: &String| it.contains("net-subnet-outside-vpc");
        assert!(!findings(&project, &[]).iter().any(outside));
        project.write("other/main.tf", "");
        for elsewhere in ["region = \"us-east-1\"", "profile = \"other\""] {
            project.write(
                "network/main.tf",
                network.replace("region = \"eu-west-1\"", elsewhere),
            );
            assert_eq!(findings(&project, &[]), NONE, "{elsewhere}");
        }
    }
}

#[test]
fn a_lookup_stays_in_its_environment() {
    let app = looking_up(
        "data \"aws_vpc\" \"a\" { tags = { Name = \"shop\" } }",
        "data.aws_vpc.a.id",
    );
    let network = format!("{PROVIDER}{TAGGED_VPC}");
    let project = Project::new(&[
        ("dev/network/main.tf", &network),
        ("prod/app/main.tf", &app),
        ("dev/app/main.tf", &app),
    ]);
    assert_eq!(
        findings(&project, &[]),
        ["warning net-subnet-outside-vpc dev/app/main.tf []"]
    );
}

#[test]
fn the_deployer_may_be_a_role_in_another_root() {
    let role = r#"
resource "aws_iam_role" "ci" { name = "ci" }
resource "aws_iam_role_policy" "ci" {
  role   = aws_iam_role.ci.name
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["iam:*", "sns:*"], Resource = "*" }] })
}"#;
    let app = "resource \"aws_sqs_queue\" \"a\" { name = \"a\" }\nresource \"aws_sns_topic\" \"a\" { name = \"a\" }";
    let project = Project::new(&[("global/iam/main.tf", role), ("app/main.tf", app)]);
    for address in ["aws_iam_role.ci", "iam:aws_iam_role.ci"] {
        let found = findings(&project, &["--deployer", address, "--select", "deployer-"]);
        assert_eq!(found, ["error deployer-missing-permission app/main.tf []"]);
    }
    project.write(".git/HEAD", "");
    let alone = findings(
        &project,
        &[
            "app",
            "--deployer",
            "aws_iam_role.ci",
            "--select",
            "deployer-",
        ],
    );
    assert_eq!(alone, ["error deployer-missing-permission app/main.tf []"]);
}

const RANGE: &str =
    "variable \"range\" {}\nresource \"aws_vpc\" \"a\" { cidr_block = var.range }\n";
const GOOD: &str = "range = \"10.0.0.0/16\"";
const BAD: &str = "range = \"10.0.0.0/33\"";

#[test]
fn variable_files_are_found_in_their_usual_layouts() {
    for layout in [
        "root/envs/NAME.tfvars",
        "root/NAME.tfvars",
        "root/terraform.NAME.tfvars",
        "root/environments/NAME/terraform.tfvars",
        "root/NAME/values.tfvars",
        "tfvars/NAME.tfvars",
        "variables/NAME/root.tfvars",
        "envs/root/NAME.tfvars",
    ] {
        let (dev, prod) = (
            layout.replace("NAME", "dev"),
            layout.replace("NAME", "prod"),
        );
        let project = Project::new(&[
            ("root/main.tf", &format!("{PROVIDER}{RANGE}")),
            (&dev, GOOD),
            (&prod, BAD),
        ]);
        assert_eq!(environments(&project), "dev prod", "{layout}");
        let found = findings(&project, &[]);
        assert!(
            matches!(&found[..], [only] if only.starts_with("error") && only.ends_with("[prod]")),
            "{found:?}"
        );
    }
}

#[test]
fn a_file_that_adds_to_an_environment_is_none_itself() {
    let main = format!("{RANGE}variable \"clients\" {{}}\n");
    let project = Project::new(&[
        ("main.tf", &main),
        ("dev.tfvars", GOOD),
        ("dev-clients.tfvars", "clients = 1"),
        ("prod.tfvars", GOOD),
        ("prod-clients.tfvars", "clients = 2"),
        ("prod-west.tfvars", GOOD),
    ]);
    assert_eq!(environments(&project), "dev prod prod-west");
    assert_eq!(
        value(&project, "var.clients", &["--environment", "prod"]),
        "2"
    );
}

#[test]
fn files_that_are_not_environments_are_left_alone() {
    let project = Project::new(&[
        ("main.tf", RANGE),
        ("example.tfvars", BAD),
        ("network.tfvars", BAD),
        ("envs/prod.backend.tfvars", "bucket = \"state\""),
        ("envs/prod.tfvars", "\0GITCRYPT\0"),
        ("tests/prod.tfvars", BAD),
    ]);
    assert_eq!(
        (environments(&project), findings(&project, &[])),
        (String::new(), vec![])
    );
}

#[test]
fn a_variable_file_among_the_paths_is_applied_as_its_environment() {
    let project = Project::new(&[("main.tf", RANGE), ("envs/prod.tfvars", BAD)]);
    let run = project.run(&["envs/prod.tfvars"]);
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
}

#[test]
fn what_the_user_says_wins_over_what_is_found() {
    let project = Project::new(&[
        ("main.tf", RANGE),
        ("envs/dev.tfvars", GOOD),
        ("envs/prod.tfvars", BAD),
    ]);
    for args in [
        ["--var-file", "envs/dev.tfvars"],
        ["--var", "range=10.0.0.0/16"],
        ["--exclude", "prod.tfvars"],
    ] {
        assert_eq!(findings(&project, &args), NONE);
    }
    project.write(
        "tfscan.toml",
        "[environments.live]\nroot = \".\"\nvar-files = [\"envs/dev.tfvars\"]",
    );
    assert_eq!(
        (environments(&project), findings(&project, &[])),
        ("live".to_owned(), vec![])
    );
    assert_eq!(
        value(&project, "var.range", &["--environment", "live"]),
        "\"10.0.0.0/16\""
    );
}

#[test]
fn workspaces_are_found_from_the_keys_of_maps() {
    for (key, workspace) in [
        ("terraform.workspace", "prod"),
        ("trimprefix(terraform.workspace, \"shop-\")", "shop-prod"),
        (
            "replace(lower(terraform.workspace), \"-shop\", \"\")",
            "prod-shop",
        ),
    ] {
        let source = BY_WORKSPACE.replace("terraform.workspace", "local.key")
            + &format!("locals {{ key = {key} }}");
        let project = Project::new(&[("main.tf", &source)]);
        assert_eq!(environments(&project), "dev prod");
        let name = value(&project, "terraform.workspace", &["--environment", "prod"]);
        assert_eq!(name, format!("{workspace:?}"));
    }
}

#[test]
fn a_workspace_that_cannot_be_planned_may_be_unused() {
    let sizes = "locals { sizes = { dev = 1 } }\noutput \"size\" { value = local.sizes[terraform.workspace] }";
    let project = Project::new(&[("main.tf", &format!("{PROVIDER}{BY_WORKSPACE}{sizes}"))]);
    assert_eq!(
        findings(&project, &[]),
        ["warning tf-missing-key main.tf [prod]"]
    );
    assert_eq!(
        findings(&project, &["--workspace", "prod"]),
        ["error tf-missing-key main.tf []"]
    );
}

#[test]
fn any_failure_of_a_guessed_workspace_puts_it_in_doubt() {
    for (size, check) in [
        (
            "try(local.sizes[terraform.workspace].a, local.sizes[terraform.workspace].b)",
            "tf-failed-function",
        ),
        (
            "1 + lookup(local.sizes, terraform.workspace, { a = null }).a",
            "tf-wrong-type",
        ),
    ] {
        let sizes = format!(
            "locals {{ sizes = {{ dev = {{ a = 1 }} }} }}\noutput \"size\" {{ value = {size} }}"
        );
        let project = Project::new(&[("main.tf", &format!("{PROVIDER}{BY_WORKSPACE}{sizes}"))]);
        assert_eq!(
            findings(&project, &[]),
            [format!("warning {check} main.tf [prod]")]
        );
    }
}

#[test]
fn a_workspace_that_lacks_most_values_is_left_out() {
    let outputs = ["a", "b", "c", "d"]
        .map(|it| format!("output \"{it}\" {{ value = local.all[terraform.workspace].{it} }}\n"));
    let all = "locals { all = { prod = { a = 1, b = 2, c = 3, d = 4 }, test = {} } }\n";
    let project = Project::new(&[("main.tf", &format!("{PROVIDER}{all}{}", outputs.concat()))]);
    assert_eq!(findings(&project, &[]), NONE);
    assert!(project.run(&[]).stdout.contains("Left out 1 workspace"));
    assert_eq!(findings(&project, &["--environment", "test"]).len(), 1);
    edit(&project, "main.tf", "].d", "].e");
    assert_eq!(
        findings(&project, &["--min-level", "error"]),
        ["error tf-missing-key main.tf [prod]"]
    );
}

#[test]
fn a_baseline_without_environments_accepts_its_findings_in_each() {
    let source = "variable \"n\" {}\nresource \"aws_vpc\" \"a\" {\n count = var.n\n cidr_block = \"10.0.0.0/33\"\n}";
    let project = Project::new(&[("main.tf", source)]);
    project.run(&["--write-baseline", "base.json"]);
    project.write("envs/dev.tfvars", "n = 1");
    project.write("envs/prod.tfvars", "n = 2");
    assert_eq!(findings(&project, &[]).len(), 1);
    let json = scan(&project, &["--baseline", "base.json"]).json();
    assert_eq!(
        (&json["findings"], &json["mended"]),
        (&serde_json::json!([]), &serde_json::json!([]))
    );
}

#[test]
fn a_file_for_an_inner_root_is_no_environment_of_the_outer_one() {
    let variables = |names: &[&str]| {
        let blocks = names
            .iter()
            .map(|name| format!("variable \"{name}\" {{}}\n"));
        blocks.collect::<String>() + "provider \"aws\" { region = \"eu-west-1\" }"
    };
    let project = Project::new(&[
        ("main.tf", &variables(&["stage", "bucket"])),
        ("cluster/main.tf", &variables(&["stage", "nodes", "size"])),
        ("env/dev.tfvars", "stage = \"dev\"\nbucket = \"logs\""),
        (
            "env/dev-cluster.tfvars",
            "stage = \"dev\"\nnodes = 2\nsize = 1",
        ),
    ]);
    let output = project.run(&[]).stdout;
    assert!(
        output.contains("dev") && !output.contains("dev-cluster"),
        "{output}"
    );
}

#[test]
fn what_a_resource_of_another_root_needs_may_be_beside_it() {
    let cluster = r#"resource "aws_eks_cluster" "main" { name = "main" }
    output "name" { value = aws_eks_cluster.main.name }
    resource "aws_eks_addon" "agent" { addon_name = "eks-pod-identity-agent" }"#;
    let pods = r#"resource "aws_eks_pod_identity_association" "app" {
      cluster_name = data.terraform_remote_state.other.outputs.name
    }"#;
    let is_reported = |cluster: &str| {
        let project = Project::new(&[
            ("cluster/main.tf", &(backend("cluster") + cluster)),
            (
                "pods/main.tf",
                &(backend("pods") + &reading("cluster", "") + pods),
            ),
        ]);
        project
            .run(&["--min-level", "note"])
            .stdout
            .contains("lacks the add-on")
    };
    assert!(!is_reported(cluster));
    assert!(is_reported(
        &cluster.replace("eks-pod-identity-agent", "coredns")
    ));
}

#[test]
fn a_lookup_tells_a_private_zone_from_the_public_one_of_its_name() {
    let zone = r#"resource "aws_route53_zone" "inside" {
      name = "shop.example"
      vpc { vpc_id = "vpc-0123456789abcdef0" }
    }"#;
    let record = |name: &str, more: &str| {
        format!(
            r#"
            data "aws_route53_zone" "{name}" {{
              name = "shop.example"
              {more}
            }}
            resource "aws_route53_record" "{name}" {{
              zone_id = data.aws_route53_zone.{name}.zone_id
              name    = "www"
              type    = "A"
              ttl     = 60
              records = ["10.0.0.9"]
            }}"#
        )
    };
    let found = |more: &str| {
        let records = record("inside", "private_zone = true") + &record("other", more);
        let project = Project::new(&[
            ("dns/main.tf", &format!("{PROVIDER}{zone}")),
            ("app/main.tf", &format!("{PROVIDER}{records}")),
        ]);
        findings(&project, &[])
    };
    assert_eq!(found("private_zone = true").len(), 1);
    assert_eq!(found(""), NONE);
}
