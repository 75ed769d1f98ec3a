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
