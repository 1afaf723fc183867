//! `tfscan reach`, and the network examples, end to end.

mod common;

use common::{Project, Run, in_repository, matches_snapshot};

const DATABASE: &str = "aws_db_instance.orders";

fn three_tier() -> Project {
    Project::copy_of(&in_repository("examples/three-tier"))
}

/// The first word that is printed, and the exit status.
fn answer(project: &Project, args: &[&str]) -> (String, i32) {
    let run = project.run(&[&["reach"], args].concat());
    (
        run.stdout
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_owned(),
        run.status,
    )
}

fn assert_answer(project: &Project, args: &[&str], word: &str) {
    let status = ["reachable", "blocked", "", "depends"]
        .iter()
        .position(|known| *known == word)
        .unwrap();
    assert_eq!(
        answer(project, args),
        (word.to_owned(), status as i32),
        "{args:?}"
    );
}

fn findings(project: &Project, args: &[&str]) -> Vec<String> {
    let report = project.run(&[&["--format", "json"], args].concat()).json();
    let describe = |finding: &serde_json::Value| {
        format!(
            "{} {}",
            finding["level"].as_str().unwrap(),
            finding["check"].as_str().unwrap()
        )
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn each_tier_admits_only_the_one_before_it() {
    let project = three_tier();
    for (from, to, port, word) in [
        ("internet", "aws_lb.web", "443", "reachable"),
        ("198.51.100.7", "aws_lb.web", "443", "reachable"),
        ("internet", "aws_lb.web", "443/udp", "blocked"),
        ("::/0", "aws_lb.web", "443", "blocked"),
        ("aws_lb.web", "aws_ecs_service.app", "8080", "reachable"),
        ("internet", "aws_ecs_service.app", "8080", "blocked"),
        ("aws_ecs_service.app", DATABASE, "5432", "reachable"),
        ("aws_ecs_service.app", "aws_lb.web", "443", "reachable"),
        ("aws_ecs_service.app", "internet", "443", "reachable"),
        ("aws_ecs_service.app", "192.168.0.0/24", "443", "blocked"),
        ("aws_lb.web", DATABASE, "5432", "blocked"),
        ("10.0.10.0/24", DATABASE, "5432", "blocked"),
        (
            "module.network.aws_subnet.private",
            DATABASE,
            "5432",
            "blocked",
        ),
        (DATABASE, "internet", "443", "blocked"),
    ] {
        assert_answer(&project, &[from, to, port], word);
    }
}

#[test]
fn what_is_out_of_sight_makes_the_answer_depend() {
    let question = ["aws_lb.web", "aws_ecs_service.app", "8080"];
    let project = three_tier();
    let rule = "referenced_security_group_id = aws_security_group.web.id";
    let app = project.read("app.tf");
    project.write(
        "app.tf",
        app.replace(rule, "cidr_ipv4 = var.clients") + "variable \"clients\" {}\n",
    );
    assert_answer(&project, &question, "depends");
    assert_answer(
        &project,
        &[&question[..], &["--var", "clients=10.0.0.0/16"]].concat(),
        "reachable",
    );
    assert_answer(
        &project,
        &[&question[..], &["--var", "clients=10.9.0.0/16"]].concat(),
        "blocked",
    );

    project.write(
        "outputs.tf",
        "output \"group\" { value = aws_security_group.app.id }\n",
    );
    assert_answer(
        &project,
        &[&question[..], &["--var", "clients=10.9.0.0/16"]].concat(),
        "depends",
    );
    assert_eq!(
        findings(&project, &["--var", "clients=10.9.0.0/16"]),
        ["warning net-target-unreachable"]
    );
}

#[test]
fn a_public_address_is_reached_from_a_public_address() {
    let project = Project::copy_of(&in_repository("examples/cluster"));
    let inside = ["--var", "admin_cidr=10.0.0.0/16"];
    assert_answer(
        &project,
        &[
            &["aws_instance.worker", "aws_instance.seed", "80"],
            &inside[..],
        ]
        .concat(),
        "reachable",
    );
    assert_answer(
        &project,
        &[
            &[
                "aws_instance.worker[1]",
                "aws_instance.seed.public_ip",
                "80",
            ],
            &inside[..],
        ]
        .concat(),
        "blocked",
    );
    assert_answer(
        &project,
        &["203.0.113.7/32", "aws_instance.seed", "22"],
        "reachable",
    );
    assert_answer(
        &project,
        &["203.0.113.0/24", "aws_instance.seed", "22"],
        "depends",
    );
}

#[test]
fn ranges_add_up_and_block_public_access_overrides_them() {
    for (folder, word) in [
        (
            "tests/cases/network/ssh-open-in-two-halves/bad",
            "reachable",
        ),
        (
            "checks/net_open_to_internet/fixtures/fail_advice_blocked_public_access.tf",
            "depends",
        ),
        (
            "checks/net_open_to_internet/fixtures/fail_excluded_from_block.tf",
            "reachable",
        ),
    ] {
        let project = Project::copy_of(&in_repository(folder));
        assert_answer(&project, &["internet", "aws_instance.bastion", "22"], word);
    }
}

#[test]
fn wrong_usage_is_named() {
    let project = three_tier();
    for (args, cause) in [
        (
            ["aws_lb.gone", DATABASE, "5432"],
            "aws_lb.gone is no resource",
        ),
        (
            ["aws_ecs_cluster.shop", DATABASE, "5432"],
            "no network interface",
        ),
        (["internet", DATABASE, "70000"], "1 to 65535"),
        (["internet", DATABASE, "53/sctp"], "tcp or udp"),
        (["::/0", "10.0.0.0/24", "22"], "address families"),
    ] {
        let run = project.run(&[&["reach"], &args[..]].concat());
        assert!(
            run.status == 2 && run.stdout.is_empty() && run.stderr.contains(cause),
            "{run:?}"
        );
    }
}

#[test]
fn the_examples_scan_as_they_say() {
    assert_eq!(findings(&three_tier(), &[]), [""; 0]);
    let cluster = Project::copy_of(&in_repository("examples/cluster"));
    assert_eq!(findings(&cluster, &[]), ["error net-no-internal-route"]);
}

#[test]
fn one_fault_gives_one_finding() {
    for (file, old, new, finding) in [
        (
            "database.tf",
            "5432",
            "3306",
            "error net-service-unreachable",
        ),
        (
            "app.tf",
            "module.network.private_subnets",
            "module.network.data_subnets",
            "warning net-no-way-out",
        ),
        (
            "web.tf",
            "aws_security_group.app.id",
            "aws_security_group.database.id",
            "error net-target-unreachable",
        ),
        (
            "modules/network/main.tf",
            "aws_subnet.public[var",
            "aws_subnet.private[var",
            "error net-nat-in-private-subnet",
        ),
    ] {
        let project = three_tier();
        project.write(file, project.read(file).replace(old, new));
        assert_eq!(findings(&project, &[]), [finding], "{file}: {new}");
    }
}

#[test]
fn the_docs_show_what_reach_prints() {
    let mut command = Project::new(&[]).command();
    let run = Run::of(
        command
            .current_dir(in_repository("examples/three-tier"))
            .args(["reach", "aws_lb.web", DATABASE, "5432"]),
    );
    let path = in_repository("docs/network.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once("```text\n").unwrap();
    let (_, after) = rest.split_once("```\n").unwrap();
    matches_snapshot(
        &path,
        &format!("{before}```text\n{}```\n{after}", run.stdout),
    )
    .unwrap();
}
