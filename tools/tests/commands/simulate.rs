//! `throng simulate`.

use crate::Folder;

const SPARKS: &str =
    "[[emitter]]\nname = 'sparks'\ncapacity = 100\nrate = 20\nlifetime = 2.0\nposition = [0, 1, 0]
velocity = [3, 8, 0]\nforces = [{ kind = 'gravity', acceleration = [0, -10, 0] }]";

#[test]
fn it_lists_the_living_at_exactly_the_time_asked() {
    let folder = Folder::new();
    folder.write("sparks.toml", SPARKS);
    for options in ["", "--step 0.3 --path scalar", "--step 1/240", "--step 5"] {
        let state = folder.json(&format!("simulate sparks.toml --time 1 {options}"));
        let particles = state["emitters"][0]["particles"].as_array().unwrap();
        assert_eq!(state["time"], 1.0);
        assert_eq!(state["emitters"][0]["name"], "sparks");
        assert_eq!(particles.len(), 20);
        assert_eq!(particles[0]["id"], 0);
        assert_eq!(particles[0]["age"], 1.0);
        assert_eq!(particles[19]["age"], 0.05);
        assert!((particles[0]["position"][1].as_f64().unwrap() - 4.0).abs() < 1e-3, "{}", particles[0]);
    }
    assert!(folder.run("simulate Embers --time 0.1", 0).0.contains("trail"));
}

#[test]
fn it_warns_of_dropped_births_and_refuses_mistakes() {
    let folder = Folder::new();
    folder.write("full.toml", SPARKS.replace("100", "5"));
    assert!(folder.run("simulate full.toml", 0).1.contains("dropped 15 births"));
    folder.write("bad.toml", SPARKS.replace("2.0", "-2.0"));
    folder.refuses("simulate bad.toml", "bad.toml: line 5: emitter[0].lifetime");
    folder.refuses("simulate gone.toml", "gone.toml");
    folder.refuses("simulate firewroks", "the nearest are fireworks");
    folder.refuses("simulate rain --step 0", "--step is too short");
    folder.refuses("simulate rain --time -1", "expected seconds");
    folder.refuses("simulate rain --particles 10G", "the most that fit is");
    folder.refuses("simulate full.toml --json full.toml", "would be overwritten");
}

#[test]
fn a_parameter_is_set_or_swept_and_a_nan_is_counted() {
    let folder = Folder::new();
    folder.write(
        "root.toml",
        "parameters.x = { default = 4, range = [-1, 9] }\n[[emitter]]\ncapacity = 9\nrate = 5\nlifetime = 1.5\n\
         position = 'vec3(sqrt(x))'",
    );
    let emitter = |options: &str| folder.json(&format!("simulate root.toml {options}"))["emitters"][0].take();
    assert_eq!(emitter("")["particles"][0]["position"][0], 2.0);
    assert_eq!(emitter("--set x=9")["particles"][0]["position"][0], 3.0);
    assert_eq!(emitter("--set x=-1")["invalid"], 5);
    assert!(folder.run("simulate root.toml --set x=-1", 0).1.contains("lost 5 particles to a NaN"));
    folder.refuses("simulate root.toml --set x=10", "from -1 to 9, not 10");
    folder.refuses("simulate root.toml --set y=1", "parameter");
    folder.refuses("simulate root.toml --set x", "NAME=VALUE");

    if crate::has_gpu() {
        let rows = folder.rows(
            "bench particles-scene --effect root.toml --particles 10 --set x=1,9 --path simd --size 64x64 \
             --frames 2 --repeats 1 --warm-up 1",
        );
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["settings"]["set.x"])), [1.0, 9.0]);
    }
}
