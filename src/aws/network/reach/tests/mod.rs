//! Compares answers with a simulation that forwards concrete packets through small random networks.

mod simulation;
mod world;

use fastrand::Rng;

use super::{End, Question, Verdict, Via};
use crate::aws::computed::Providers;
use crate::aws::network::{Network, Port};
use crate::eval::{Inputs, Setup, evaluate};
use crate::load::{Loader, VariableSources};
use simulation::{Attempt, Peer};
use world::{HOSTS, OUTSIDER, World};

const SEEDS: u64 = 40;
const PORTS: [u16; 2] = [22, 443];

fn attempts() -> Vec<Attempt> {
    let sources = (0..HOSTS).map(Peer::Private).chain([Peer::Outsider]);
    let destinations = (0..HOSTS)
        .flat_map(|host| [Peer::Private(host), Peer::Public(host)])
        .chain([Peer::Outsider]);
    let all = itertools::iproduct!(sources, destinations, PORTS).map(|(from, to, port)| Attempt {
        from,
        to,
        port,
    });
    all.filter(|attempt| {
        attempt.from != attempt.to
            && !matches!(
                (attempt.from, attempt.to),
                (Peer::Outsider, Peer::Private(_))
            )
    })
    .collect()
}

/// `Some` for a proven answer: whether it is reachable.
fn answers(source: &str, attempts: &[Attempt]) -> Vec<Option<bool>> {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path().canonicalize().unwrap();
    std::fs::write(dir.join("main.tf"), source).unwrap();
    let loader = Loader::new(std::slice::from_ref(&dir));
    let inputs = Inputs::Given {
        variables: &VariableSources::default(),
        workspace: None,
    };
    evaluate(
        Setup {
            loader: &loader,
            root: loader.module(&dir),
            inputs,
            provider: &Providers,
        },
        |config| {
            let network = Network::of(config);
            let end = |peer| match peer {
                Peer::Private(host) | Peer::Public(host) => {
                    End::Host(config.find(&format!("aws_instance.h{host}")).unwrap().id())
                }
                Peer::Outsider => End::Range(std::net::IpAddr::V4(OUTSIDER).into()),
            };
            let answer = |attempt: &Attempt| {
                let via = if matches!(attempt.to, Peer::Public(_)) {
                    Via::Public
                } else {
                    Via::Private
                };
                match network
                    .reach(
                        config,
                        Question::new(end(attempt.from), end(attempt.to), Port::tcp(attempt.port))
                            .via(via),
                    )
                    .verdict()
                {
                    Verdict::Reachable => Some(true),
                    Verdict::Blocked => Some(false),
                    Verdict::SeemsBlocked(_) | Verdict::Depends(_) => None,
                }
            };
            attempts.iter().map(answer).collect()
        },
    )
}

#[test]
fn answers_agree_with_forwarded_packets() {
    let attempts = attempts();
    let (mut reachable, mut blocked, mut open) = (0, 0, 0);
    for seed in 0..SEEDS {
        let world = World::random(&mut Rng::with_seed(seed));
        let source = world.render(&mut || false);
        for (attempt, answer) in attempts.iter().zip(answers(&source, &attempts)) {
            match answer {
                Some(true) => reachable += 1,
                Some(false) => blocked += 1,
                None => open += 1,
            }
            let outcomes = world.outcomes(attempt);
            let agrees =
                answer.is_none_or(|answer| outcomes.iter().all(|outcome| *outcome == answer));
            assert!(
                agrees,
                "seed {seed}: {attempt:?} is {answer:?}, but packets give {outcomes:?}\n{source}"
            );
        }
    }
    // Agreement would mean little if most answers were "it depends", or all the same.
    assert!(
        reachable > 5 * open && blocked > 20 * open,
        "{reachable} reachable, {blocked} blocked, {open} open"
    );
}

#[test]
fn hiding_values_never_flips_an_answer() {
    let attempts = attempts();
    let mut lost = 0;
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let world = World::random(&mut rng);
        let source = world.render(&mut || rng.u8(..12) == 0);
        for (attempt, answer) in attempts.iter().zip(answers(&source, &attempts)) {
            let outcomes = world.outcomes(attempt);
            lost += usize::from(answer.is_none());
            let agrees =
                answer.is_none_or(|answer| outcomes.iter().all(|outcome| *outcome == answer));
            assert!(
                agrees,
                "seed {seed}: {attempt:?} is {answer:?}, but packets give {outcomes:?}\n{source}"
            );
        }
    }
    assert!(
        lost > 200,
        "only {lost} answers were touched by what was hidden"
    );
}
