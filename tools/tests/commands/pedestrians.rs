//! Scenarios that hold walking against measured people, with one set of parameters. `docs/navigation.md` has the sources.

use serde_json::Value;

use crate::{Folder, number};

/// The agents of a scenario's first group after so many seconds.
fn agents(walls: &str, group: &str, seconds: u32) -> Vec<Value> {
    let folder = Folder::new();
    folder.write("case.toml", format!("[ground]\nwalls = [{walls}]\n[[group]]\n{group}"));
    let mut state = folder.json(&format!("simulate case.toml --time {seconds} --step 1/30 --threads 1"));
    serde_json::from_value(state["groups"][0]["agents"].take()).unwrap()
}

/// In rising order. Every agent must have arrived.
fn arrivals(agents: &[Value]) -> Vec<f64> {
    let mut times = Vec::from_iter(agents.iter().map(|agent| number(&agent["arrived_at"])));
    times.sort_by(f64::total_cmp);
    times
}

#[test]
fn doors_pass_the_measured_flows() {
    for (width, measured) in [(0.9, 1.71), (1.0, 2.02), (1.5, 2.97), (2.0, 3.91), (2.5, 5.55)] {
        let half = width / 2.0;
        let walls = format!(
            "[0, -5, 1, -{half}], [0, {half}, 1, 5], [-10, -6, 1, -5], [-10, 5, 1, 6], [-11, -6, -10, 6]"
        );
        let group = "count = 150\narea = [-8, -4, -1, 4]\ngoals = [[3, -5, 5, 5]]\nleave = true";
        let times = arrivals(&agents(&walls, group, 200));
        let flow = 130.0 / (times[139] - times[9]);
        println!("{width} m: {flow:.2} persons a second");
        assert!((flow / measured - 1.0).abs() < 0.25, "{width} m: {flow}");
    }
}

#[test]
fn speed_in_a_corridor_follows_weidmanns_curve() {
    for (density, measured) in [(0.5, 1.30), (1.0, 1.06), (2.0, 0.61), (3.0, 0.33)] {
        let group = format!("count = {}\narea = [0, 0, 60, 4]\ngoals = [[95, 0, 100, 4]]", density * 240.0);
        let [early, late] =
            [4, 14].map(|seconds| agents("[-1, -1, 100, 0], [-1, 4, 100, 5]", &group, seconds));
        let x = |agent: &Value| number(&agent["position"][0]);
        let in_middle = early.iter().zip(&late).filter(|(early, _)| (24.0..36.0).contains(&x(early)));
        let speeds = Vec::from_iter(in_middle.map(|(early, late)| (x(late) - x(early)) / 10.0));
        let speed = speeds.iter().sum::<f64>() / speeds.len() as f64;
        println!("{density} a square metre: {speed:.2} m/s");
        assert!((speed - measured).abs() < 0.25, "{density}: {speed}");
    }
}

#[test]
fn one_walks_forty_metres_in_the_time_of_rimeas_first_test() {
    let group = "count = 1\narea = [0, 1, 0, 1]\ngoals = [[40, 0, 42, 2]]\nspeed = 1.33";
    let time = arrivals(&agents("[-1, -1, 42, 0], [-1, 2, 42, 3]", group, 40))[0];
    println!("{time:.1} s");
    assert!((26.0..34.0).contains(&time), "{time}");
}

#[test]
fn nobody_cuts_the_corner_of_rimeas_sixth_test() {
    let walls = "[-1, -1, 13, 0], [12, 0, 13, 13], [-1, 2, 10, 2], [10, 2, 10, 13], [-1, 0, -1, 2]";
    let all = agents(walls, "count = 20\narea = [0, 0, 6, 2]\ngoals = [[10, 12, 12, 13]]\nleave = true", 60);
    let starts = agents(walls, "count = 20\narea = [0, 0, 6, 2]", 0);
    assert_eq!(arrivals(&all).len(), 20);
    for (agent, start) in all.iter().zip(starts) {
        let to_corner = (10.0 - number(&start["position"][0])).hypot(2.0 - number(&start["position"][2]));
        assert!(number(&agent["walked"]) > to_corner + 10.0, "{agent}");
    }
}

#[test]
fn half_the_exits_take_twice_as_long_as_in_rimeas_ninth_test() {
    let side = |z: f32| format!("[0, {z}, 7, {0}], [8, {z}, 22, {0}], [23, {z}, 30, {0}]", z + 0.3);
    let ends = format!("[-1, -1, 0, 21], [30, -1, 31, 21], {}", side(-0.3));
    let [two, four] = ["[0, 20, 30, 20.3]".into(), side(20.0)].map(|far_side| {
        let group =
            "count = 1000\narea = [0, 0, 30, 20]\ngoals = [[0, -2, 30, -1], [0, 21, 30, 22]]\nleave = true";
        arrivals(&agents(&format!("{ends}, {far_side}"), group, 500))[999]
    });
    println!("{two:.0} s and {four:.0} s");
    assert!((1.6..2.4).contains(&(two / four)), "{two} and {four}");
}
