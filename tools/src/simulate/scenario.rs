//! A scenario's agents after some time.

use serde::Serialize;
use throng::embed::{Gpu, ImageRenderer};
use throng::glam::{DVec3, Vec3};
use throng::{Error, Resident, Result};
use throng_bench::cli::progress::while_loading;
use throng_bench::table::Table;
use throng_demos::scenario::Scenario;
use throng_demos::scene::{Scene, SceneInfo, SceneOptions};
use throng_demos::scenes::scenario::Member;

use super::{Args, seconds};
use crate::console;
use crate::outputs::{self, Kind};

#[derive(Serialize)]
struct State<'a> {
    format: u32,
    time: f64,
    state_hash: String,
    groups: Vec<GroupState<'a>>,
}

#[derive(Serialize)]
struct GroupState<'a> {
    name: &'a str,
    agents: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    position: [f32; 3],
    walked: f64,
    arrived_at: Option<f64>,
    unreachable: bool,
    #[serde(skip)]
    is_watched: bool,
}

pub(super) fn run(args: &Args, info: &'static SceneInfo, scenario: &Scenario) -> Result<()> {
    let output = [args.json.of(Kind::Simulation)];
    outputs::check(&output, &scenario.files())?;
    if args.particles.is_some() || !args.set.is_empty() {
        return Err(Error::Invalid(
            "--particles and --set are for an effect, and for a scenario only its agents are computed".into(),
        ));
    }
    let mut options =
        SceneOptions { settings: args.settings(), particles: Some(0), drawn: false, ..Default::default() };
    options.settings.crowd_path = args.path;
    let gpu = args.open_gpu()?;
    let groups = scenario.groups.iter().map(|group| GroupState { name: &group.name, agents: Vec::new() });
    let mut state =
        State { format: 1, time: seconds(args.time), state_hash: String::new(), groups: groups.collect() };
    args.threads.pool()?.install(|| {
        let mut scene = while_loading(|status| {
            status.set("Building the scene");
            Scene::new(info, &options)
        })?;
        outputs::spare_inputs(&output, &scene.files)?;
        console::warn(&scene.warnings);
        play(args, scenario, &mut scene, gpu.as_ref(), &mut state.groups)?;
        state.state_hash = format!("{:016x}", scene.simulation.state_hash());
        Ok(())
    })?;
    args.json.emit(&state, || text(&state))
}

fn play(
    args: &Args,
    scenario: &Scenario,
    scene: &mut Scene,
    gpu: Option<&Gpu>,
    groups: &mut [GroupState<'_>],
) -> Result<()> {
    let mut renderer = gpu.map(ImageRenderer::new).transpose()?.map(|images| images.renderer);
    list_newcomers(scene, groups);
    // The first step takes no time, and finds those who start in their goal.
    for (now, step) in [(0.0, 0.0)].into_iter().chain(args.steps()) {
        scene.step(step)?;
        if let Some((renderer, gpu)) = renderer.as_mut().zip(gpu) {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.advance(&mut scene.simulation, &mut encoder)?;
            gpu.queue.submit([encoder.finish()]);
            renderer.read_steering(&mut scene.simulation)?;
        }
        list_newcomers(scene, groups);
        for (member, resident) in scene.world.query_mut::<(&Member, &Resident)>() {
            let Some(report) = scene.simulation.report(resident) else { continue };
            let group = &scenario.groups[member.group];
            let listed = &mut groups[member.group].agents[member.index];
            let position = report.transform.position;
            if listed.arrived_at.is_none() {
                listed.walked += DVec3::from(position - Vec3::from(listed.position)).length();
            } else if group.leaves {
                continue;
            }
            listed.position = position.into();
            listed.unreachable = report.goal_is_unreachable;
            listed.arrived_at =
                listed.arrived_at.or(group.has_reached(position, report.arrived).then_some(now));
        }
        if scene.simulation.agent_count() == 0
            && groups.iter().map(|group| group.agents.len()).sum::<usize>() == scene.agents
        {
            break;
        }
    }
    Ok(())
}

/// Lists and watches the agents that have come since the last call.
fn list_newcomers(scene: &mut Scene, groups: &mut [GroupState<'_>]) {
    for (member, resident) in scene.world.query_mut::<(&Member, &mut Resident)>() {
        let agents = &mut groups[member.group].agents;
        let unknown = || Listed {
            position: [0.0; 3],
            walked: 0.0,
            arrived_at: None,
            unreachable: false,
            is_watched: false,
        };
        agents.resize_with(agents.len().max(member.index + 1), unknown);
        let listed = &mut agents[member.index];
        if !std::mem::replace(&mut listed.is_watched, true) {
            listed.position = member.start.into();
            resident.watch(true);
        }
    }
}

fn text(state: &State<'_>) -> String {
    let mut table = Table::new(&["group", "agents", "arrived", "last at", "no way"]);
    for (GroupState { name, agents }, nth) in state.groups.iter().zip(0..) {
        let arrivals = || agents.iter().filter_map(|agent| agent.arrived_at);
        table.push([
            if name.is_empty() { format!("{nth}") } else { name.replace(char::is_control, " ") },
            agents.len().to_string(),
            arrivals().count().to_string(),
            arrivals().reduce(f64::max).map_or_else(String::new, |last| format!("{last:.1} s")),
            agents.iter().filter(|agent| agent.unreachable).count().to_string(),
        ]);
    }
    format!("{}\nAfter {} s. --json also lists each agent.\n", table.text(), state.time)
}
