//! Runs each peer and Throng in turn on the same work, checks that they agree, and writes the usual results.

mod judge;
mod ours;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use ours::Variant;
use peer_task::{Report, Result, SIZE, Task, Work};
use throng_bench::resources::Resources;
use throng_bench::results::{Flag, Key, Results, Row, Settings};
use throng_bench::table::Table;
use throng_bench::units::{count, error, figure, time};
use throng_demos::canvas::Picture;
use throng_demos::content::model::Model;

const ROUNDS: usize = 3;

/// A glTF file, and the folder of its archives for ozz.
type Subject = (&'static str, &'static str);
const HOODIE: Subject = ("characters/Quaternius_Hoodie.glb", "hoodie");
const FOX: Subject = ("khronos/Fox.glb", "fox");

struct Contest {
    name: &'static str,
    work: Work,
    subject: Subject,
    count: usize,
    threads: usize,
    frames: usize,
    /// The ways in which Throng does it.
    variants: &'static [Variant],
}

const fn contest(
    name: &'static str,
    work: Work,
    subject: Subject,
    [count, threads, frames]: [usize; 3],
) -> Contest {
    Contest { name, work, subject, count, threads, frames, variants: &[Variant::Same] }
}

const CONTESTS: &[Contest] = &[
    contest("pose", Work::Pose, HOODIE, [10_000, 1, 60]),
    contest("pose", Work::Pose, FOX, [10_000, 1, 60]),
    contest("skin", Work::Skin, HOODIE, [256, 1, 40]),
    contest("skin", Work::Skin, FOX, [256, 1, 200]),
    contest("update", Work::Update, FOX, [10_000, 2, 40]),
    Contest { variants: &[Variant::Same, Variant::Lod], ..contest("draw", Work::Draw, FOX, [1000, 2, 12]) },
    contest("simulate", Work::Simulate, FOX, [1_000_000, 2, 30]),
    Contest {
        variants: &[Variant::Same, Variant::Points],
        ..contest("spray", Work::Spray, FOX, [1_000_000, 2, 6])
    },
];

/// The peer's program and its name.
fn peer_of(work: Work) -> (&'static str, &'static str) {
    match work {
        Work::Pose | Work::Skin => ("peer-ozz", "ozz-animation-rs 0.11"),
        Work::Update | Work::Draw => ("peer-bevy", "Bevy 0.19"),
        Work::Simulate | Work::Spray => ("peer-bevy", "bevy_hanabi 0.19"),
    }
}

fn ask_peer(task: &Task, folder: &Path) -> Result<Report> {
    let program = folder.join("release").join(peer_of(task.work).0);
    let answer = folder.join("report.json");
    // Throng asks for huge pages behind its poses and vertices, so ozz gets them too.
    let huge_pages =
        matches!(task.work, Work::Pose | Work::Skin).then_some(("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"));
    let mut child = Command::new(&program)
        .envs(huge_pages)
        .arg(&answer)
        .stdin(Stdio::piped())
        .spawn()
        .map_err(|cause| format!("{}: {cause}", program.display()))?;
    serde_json::to_writer(std::io::BufWriter::new(child.stdin.take().ok_or("the peer has no input")?), task)?;
    if !child.wait()?.success() {
        return Err(format!("{} failed", program.display()).into());
    }
    Ok(serde_json::from_slice(&std::fs::read(answer)?)?)
}

/// Where the files are, and where the peers' programs, the pictures and the results go.
struct Folders {
    models: PathBuf,
    archives: PathBuf,
    target: PathBuf,
}

fn hold(contest: &Contest, folders: &Folders, results: &mut Results, table: &mut Table) -> Result<()> {
    let Contest { name, work, count: items, threads, frames, .. } = *contest;
    let file = folders
        .models
        .join(contest.subject.0)
        .canonicalize()
        .map_err(|cause| format!("{}: {cause}", contest.subject.0))?;
    let model = Model::open(Some(&file))?;
    let mesh = judge::mesh_of(&model.raw);
    let task = Task {
        work,
        count: items,
        threads,
        frames,
        model: file,
        archives: folders.archives.join(contest.subject.1),
        mesh,
    };
    let resources =
        Resources::new(vec![model.clone()], peer_task::CLIPS.map(String::from).into(), Default::default())?;

    // The peer first, then each variant.
    let mut samples = vec![Vec::new(); contest.variants.len() + 1];
    let mut errors = vec![0.0_f64; contest.variants.len()];
    for round in 0..ROUNDS {
        eprintln!("{name}, round {} of {ROUNDS}", round + 1);
        let theirs = ask_peer(&task, &folders.target)?;
        let save = |report: &Report, who: &str| match &report.picture[..] {
            [] => Ok(()),
            pixels => Picture { size: SIZE, pixels: pixels.into() }
                .save(&folders.target.join(format!("{name}-{who}.png"))),
        };
        save(&theirs, "peer")?;
        for (nth, variant) in contest.variants.iter().enumerate() {
            let ours = ours::run(&task, *variant, &resources)?;
            save(&ours, variant.name())?;
            errors[nth] = errors[nth].max(judge::disagreement(&task, &model, &ours, &theirs)?);
            samples[nth + 1].push(ours.ms);
        }
        samples[0].push(theirs.ms);
    }

    let on_gpu = !matches!(work, Work::Pose | Work::Skin | Work::Update);
    let particles = matches!(work, Work::Simulate | Work::Spray);
    if on_gpu {
        results.machine = Results::new(Some(resources.gpu()?)).machine;
    }
    let software = on_gpu && results.machine.has_software_adapter();
    let row = |path: &str, engine: &str, samples| {
        let mut settings = Settings::from([("engine".into(), engine.into())]);
        settings.extend((!particles).then(|| ("model".into(), model.name.clone().into())));
        let mut row = Row::new(
            Key { workload: name.into(), path: path.into(), threads, count: items as u64, settings },
            samples,
        );
        row.flags.extend(software.then_some(Flag::Software));
        row
    };
    let peer = row("peer", peer_of(work).1, samples.remove(0));
    for ((variant, samples), found) in contest.variants.iter().zip(samples).zip(errors) {
        let mut own = row(if particles { "gpu" } else { "simd" }, variant.name(), samples);
        let bound = judge::bound(work);
        own.max_error = Some(found);
        own.error_bound = Some(bound);
        own.flags.extend((found > bound).then_some(Flag::Wrong));
        let [theirs, ours] = [&peer, &own].map(|row| row.p50().unwrap_or(f64::NAN));
        let flags = Vec::from_iter(std::collections::BTreeSet::from_iter(
            own.flags.iter().chain(&peer.flags).map(|flag| flag.name()),
        ));
        let subject = if particles { String::new() } else { model.name.clone() };
        table.push([
            name.into(),
            subject,
            count(items as u64),
            peer_of(work).1.into(),
            time(theirs),
            variant.name().into(),
            time(ours),
            figure(theirs / ours),
            error(found),
            flags.join(" "),
        ]);
        results.results.push(own);
    }
    results.results.push(peer);
    Ok(())
}

fn run() -> Result<bool> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [target, models, archives, chosen @ ..] = &arguments[..] else {
        return Err("this program is started by benches/peers/run".into());
    };
    for name in chosen {
        throng::names::choose("work", name, CONTESTS.iter().map(|contest| (contest.name, ())))?;
    }
    let folders = Folders { models: models.into(), archives: archives.into(), target: target.into() };
    let mut results = Results::new(None);
    let mut table = Table::new(&[
        "work",
        "model",
        "count",
        "peer",
        "its frame",
        "against",
        "frame",
        "times as fast",
        "difference",
        "",
    ]);
    let wanted = |contest: &&Contest| {
        chosen.is_empty() || chosen.iter().any(|name| name.eq_ignore_ascii_case(contest.name))
    };
    for contest in CONTESTS.iter().filter(wanted) {
        hold(contest, &folders, &mut results, &mut table)?;
        std::fs::write(folders.target.join("peers.json"), serde_json::to_string(&results)?)?;
    }
    println!("{}\nThe results and pictures are in {target}", table.text());
    Ok(!results.results.iter().any(|row| row.is(Flag::Wrong)))
}

fn main() -> ExitCode {
    run().map_or_else(
        |cause| {
            eprintln!("error: {cause}");
            ExitCode::from(2)
        },
        |agreed| ExitCode::from(u8::from(!agreed)),
    )
}
