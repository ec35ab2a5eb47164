//! Scripts that would run for ever, or use all of the stack or the memory.

use std::collections::BTreeMap;

const TWIN: &str = include_str!("twin.mr");

/// Each one's files, of which `engine.mr` is to be loaded, and a part of the error that it earns.
pub fn all() -> Vec<(BTreeMap<String, Vec<u8>>, &'static str)> {
    let many = |count, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let doubling = many(40, &|n| format!("node d{n} {{ d{0}() d{0}() }}", n + 1)) + "node d40 {}";
    let long_sum = format!("node sum {{ output o: {}0; }}", "1+".repeat(200_000));
    let strings = many(60, &|n| format!("label s{}(s{n} + s{n})", n + 1));
    let ports = many(30_000, &|n| format!("input p{n}: 0;"));
    let ring = many(10_000, &|n| format!("label r{n}(r{})", (n + 1) % 10_000));
    let candidates = many(5_000, &|n| format!("node c{n} {{ alias output o: d0(); }}"));
    let cylinder =
        "front.add_cylinder(carburettor, pipe, piston(), connecting_rod(), pin, wires.wire1)";
    let inside_twin =
        |text: String| TWIN.replace("wires wires()", &format!("wires wires() {text}"));
    let name = "n".repeat(128);
    let names = format!(
        "label {name}(1) node sum {{ output o: {}0; }}",
        format!("{name}+").repeat(5000)
    );
    let ignored = format!("node noisy {{ fuel({}) }}", "x: 1,".repeat(100_000));
    let scripts = [
        (
            format!("{TWIN} {names} {}", "sum() ".repeat(1000)),
            "limit of 1000000 steps",
        ),
        (
            format!("{TWIN} {ignored} {}", "noisy() ".repeat(1000)),
            "limit of 1000000 steps",
        ),
        (
            format!("{TWIN} node again {{ again() }} again()"),
            "deeper than the limit of 64",
        ),
        (format!("{TWIN} {ring}"), "depends on itself"),
        (
            format!("{TWIN} {doubling} d0()"),
            "limit of 50000 instances",
        ),
        (
            format!("{doubling} {candidates}"),
            "limit of 50000 instances",
        ),
        (
            format!("{TWIN} {long_sum} {}", "sum() ".repeat(1000)),
            "limit of 1000000 steps",
        ),
        (
            format!("node wide {{ {ports} }} {}", "wide() ".repeat(1000)),
            "limit of 1000000 steps",
        ),
        (
            format!("{TWIN} label s0(\"ab\") {strings}"),
            "limit of 1024 bytes",
        ),
        ("n".repeat(500_000), "limit of 128 bytes"),
        ("9".repeat(500_000), "limit of 128 bytes"),
        ("(".repeat(500_000), "deeper than the limit of 32"),
        ("f(".repeat(500_000), "deeper than the limit of 32"),
        ("node n {".repeat(100_000), "that closes `n`"),
        (" ".repeat(2 << 20), "limit of 1024 KiB"),
        (inside_twin(cylinder.repeat(100)), "limit of 64 cylinders"),
        (
            inside_twin("timing.add_sample(0, 0)".repeat(3000)),
            "limit of 2048 samples",
        ),
    ];
    let alone = |(text, error): (String, _)| ([("engine.mr".into(), text.into())].into(), error);
    let mut all: Vec<_> = scripts.into_iter().map(alone).collect();

    let link = |n| {
        (
            format!("f{n}.mr"),
            format!("public import f{}", n + 1).into_bytes(),
        )
    };
    let mut chain: BTreeMap<_, _> = (0..1000).map(link).collect();
    chain.insert("engine.mr".into(), b"import f0".into());
    all.push((chain, "limit of 128 files"));

    let everything = many(100, &|n| format!("public import f{n}\n"));
    let mut web: BTreeMap<_, _> = (0..100)
        .map(|n| (link(n).0, everything.clone().into()))
        .collect();
    let root = format!(
        "{TWIN} {} {}",
        everything.repeat(200),
        "label(1)".repeat(40_000)
    );
    web.insert("engine.mr".into(), root.into());
    all.push((web, "limit of 1000000 steps"));
    all
}
