//! Scenario files in `simulate`, `demo` and `bench`.

use serde_json::Value;

use crate::{Folder, has_gpu, number, paths};

/// A wall across the middle, with a gap at its far end.
pub const ROOMS: &str = "type octile\nheight 5\nwidth 5\nmap\n.....\n.....\n@@@..\n.....\n.....\n";
const WALK: &str = "[ground]\nmap = \"rooms.map\"\n\n[[group]]\nname = \"one\"\ncount = 1\narea = [0.5, 0.5, 0.5, 0.5]\ngoals = [[0, 4, 1, 5]]\n";

fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path().join("in")).unwrap();
    folder.write("in/rooms.map", ROOMS);
    folder.write("in/walk.toml", WALK);
    folder
}

fn first_agent(folder: &Folder, line: &str) -> Value {
    folder.json(line)["groups"][0]["agents"][0].take()
}

#[test]
fn an_agent_walks_round_the_wall_of_a_map_alike_on_every_path() {
    let folder = folder();
    let times = Vec::from_iter(paths().iter().map(|path| {
        let agent =
            first_agent(&folder, &format!("simulate in/walk.toml --time 9 --step 1/30 --path {path}"));
        assert!((6.1..8.0).contains(&number(&agent["walked"])), "{path}: {agent}");
        assert!(
            number(&agent["position"][0]) < 1.0 && number(&agent["position"][2]) > 4.0,
            "{path}: {agent}"
        );
        number(&agent["arrived_at"])
    }));
    assert!(times.iter().all(|time| (time - times[0]).abs() < 0.1), "{times:?}");
    assert!(first_agent(&folder, "simulate in/walk.toml --time 2")["arrived_at"].is_null());
}

#[test]
fn a_map_is_closed_all_round_unless_a_goal_is_outside_it() {
    let folder = folder();
    folder.write("in/rooms.map", ROOMS.replace("@@@..", "@@@@@"));
    let agent = first_agent(&folder, "simulate in/walk.toml --time 9");
    assert!(agent["unreachable"] == true && agent["arrived_at"].is_null(), "{agent}");
    folder.write("in/walk.toml", WALK.replace("[0, 4, 1, 5]", "[0, 6, 1, 7]"));
    assert!(first_agent(&folder, "simulate in/walk.toml --time 12")["arrived_at"].is_number());
}

#[test]
fn images_give_walls_and_heights_and_a_mesh_gives_heights() {
    let folder = folder();
    let picture = |name: &str, level: fn(usize, usize) -> u8| {
        let pixels = (0..25).map(|index| [level(index % 5, index / 5); 3]).collect();
        throng_demos::canvas::Picture { size: [5; 2], pixels }.save(&folder.path().join(name)).unwrap();
    };
    picture("in/rooms.png", |x, z| if z == 2 && x < 3 { 40 } else { 220 });
    picture("in/slope.png", |_, z| 51 * z as u8);
    let with_image = WALK.replace(
        "rooms.map\"",
        "rooms.png\"\nheights = { image = \"slope.png\", area = [0, 0, 4, 4], height = 1 }",
    );
    folder.write("in/walk.toml", with_image);
    let agent = first_agent(&folder, "simulate in/walk.toml --time 12");
    assert!(number(&agent["walked"]) > 6.1 && (number(&agent["position"][1]) - 0.8).abs() < 1e-4, "{agent}");

    // The test model's one triangle stands upright, so it has no top.
    folder.write_model("wall.gltf", "Rise");
    folder.write("mesh.toml", "[ground]\nheights = { mesh = \"wall.gltf\" }");
    folder.refuses("simulate mesh.toml", "line 2: ground.heights.mesh: a height map needs an area");
}

#[test]
fn a_mistake_names_its_line_and_the_near_spelling() {
    let folder = folder();
    let cases = [
        ("goals", "gaols", "line 8: group[0].gaols: no key is named \"gaols\"; the nearest are goals"),
        ("count = 1", "count = 2", "line 7: group[0].area: it has room for 1 agents"),
        ("count = 1", "count = 4000000000", "the limit is 10000000"),
        ("count = 1", "", "group[0].count: is missing"),
        ("0.5, 0.5, 0.5, 0.5", "0.5, 2.5, 0.5, 2.5", "it has room for 0 agents"),
        ("0.5, 0.5, 0.5, 0.5", "0.5, 0.5, 0.5", "line 7: group[0].area: expected 4 numbers"),
        ("[[group]]", "[group]", "write [[group]]"),
        ("rooms.map", "gone.map", "line 2: ground.map: cannot read \"gone.map\""),
        ("name = \"one\"", "radius = 0", "line 5: group[0].radius: must be from 0.01"),
        ("[ground]", "format = 2\n[ground]", "this version reads format 1, not 2"),
        ("[ground]", "[ground]\nwalls = [[0, 0, 9000, 9000]]", "give the ground a wider spacing"),
    ];
    for (right, wrong, cause) in cases {
        folder.write("in/bad.toml", WALK.replace(right, wrong).replace("9000]]", "-9000]]"));
        folder.refuses("simulate in/bad.toml", cause);
    }
    folder.refuses("simulate in/walk.toml --json in/rooms.map", "rooms.map");
    assert_eq!(folder.read("in/rooms.map"), ROOMS);
}

#[test]
fn a_group_varies_by_its_choices_and_a_wrong_name_has_its_line() {
    let folder = Folder::new();
    let group = "[[group]]\ncount = 9\narea = [0, 0, 9, 9]\nbuilds = [0.8, 1.2]\nparts = [['hair', '']]\n";
    folder.write(
        "varied.toml",
        format!("{group}palettes = [{{ of = ['shirt'], colors = [[1, 0, 0], [0, 0, 1]] }}]"),
    );
    assert_eq!(
        folder.json("simulate varied.toml --time 0.1")["groups"][0]["agents"].as_array().unwrap().len(),
        9
    );
    folder.write("wrong.toml", format!("{group}palettes = [{{ of = 'shrit', colors = [[1, 0, 0]] }}]"));
    folder.refuses("simulate wrong.toml", "line 6");
    folder.refuses("simulate wrong.toml", "Shirt");
}

#[test]
fn demo_and_bench_take_a_scenario_and_count_no_scenery() {
    if !has_gpu() {
        return;
    }
    let folder = folder();
    folder.write_model("sign.gltf", "Rise");
    let more = "[[scenery]]\nmodel = \"../sign.gltf\"\npositions = [[1, 0, 1], [2, 0, 1]]\n[[effect]]\neffect = \"smoke\"";
    folder.write("in/walk.toml", format!("{WALK}{more}"));
    let shown = folder.rows("demo in/walk.toml --headless --frames 2 --size 96x54").remove(0);
    let timed = folder
        .rows("bench in/walk.toml --path simd --size 96x54 --frames 1 --repeats 1 --warm-up 0")
        .remove(0);
    for row in [shown, timed] {
        assert!(row["workload"] == "walk.toml" && row["counts"]["simulated"] == 1, "{row}");
        assert!(row["settings"]["scenario_hash"].is_string(), "{row}");
    }
}

#[test]
fn a_fighter_fells_an_enemy_who_walks_away() {
    let folder = Folder::new();
    let group = |name: &str, x: u8, rest: &str| {
        format!("[[group]]\nname = \"{name}\"\ncount = 1\narea = [{x}, 0, {x}, 0]\nhealth = 1\n{rest}\n")
    };
    let chaser = group("chaser", 0, "team = 1\nchase = true\nspeed = 2.8");
    folder.write("flight.toml", chaser + &group("walker", 3, "team = 2\ngoals = [[60, -1, 62, 1]]"));
    let walker = &folder.json("simulate flight.toml --time 15 --step 1/30")["groups"][1]["agents"][0];
    assert!(number(&walker["walked"]) < 12.0, "{walker}");
}

#[test]
fn wide_hills_can_have_walls() {
    let folder = Folder::new();
    folder.write(
        "hills.toml",
        WALK.replace("map = \"rooms.map\"", "hills = { size = 120 }\nwalls = [[0, 2, 3, 3]]"),
    );
    assert!(number(&first_agent(&folder, "simulate hills.toml --time 0.5 --step 1/4")["walked"]) > 0.0);
}
