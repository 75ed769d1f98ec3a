//! `throng list`.

use serde::Serialize;
use throng::Result;
use throng_bench::table::Table;
use throng_bench::workloads;
use throng_demos::content::effects::EFFECTS;
use throng_demos::scenes::SCENES;

use crate::Status;
use crate::outputs::{self, Json, Kind};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    json: Json,
}

#[derive(Serialize)]
struct Entry {
    kind: &'static str,
    name: &'static str,
    about: &'static str,
}

pub fn run(args: &Args) -> Result<Status> {
    outputs::check(&[args.json.of(Kind::List)], &[])?;
    let mut entries = Vec::new();
    entries.extend(SCENES.iter().map(|scene| Entry { kind: "scene", name: scene.name, about: scene.about }));
    entries.extend(EFFECTS.iter().map(|effect| Entry {
        kind: "effect",
        name: effect.name,
        about: effect.about,
    }));
    entries.extend(workloads::ALL.iter().map(|spec| Entry {
        kind: "workload",
        name: spec.name,
        about: spec.about,
    }));

    args.json.emit(&serde_json::json!({"format": 1, "entries": entries}), || {
        let mut table = Table::new(&["kind", "name", "about"]);
        for Entry { kind, name, about } in &entries {
            table.push([kind, name, about].map(ToString::to_string));
        }
        table.text()
    })?;
    Ok(Status::Success)
}
