//! What a frame costs: its time, its stages, its counts and the memory.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Ui, pos2, vec2};
use throng::profile::Stage;

use super::frame_graph;
use super::widgets::{CAUTION, TEXT, WEAK, section};
use crate::system::counts::grouped;
use crate::viewer::Viewer;
use crate::viewer::figures::milliseconds;

const CPU: Color32 = Color32::from_rgb(90, 165, 255);
const GPU: Color32 = Color32::from_rgb(255, 160, 70);

/// In points: the height of a line, and the widths of a stage's name and of each of its numbers.
const LINE: f32 = 16.0;
const NAME: f32 = 86.0;
const NUMBER: f32 = 42.0;

const MEMORY_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct FiguresCard {
    memory_measured: Option<Instant>,
}

impl FiguresCard {
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer) {
        section(ui, "Frame", |ui| frame(ui, viewer));
        section(ui, "Stages", |ui| stages(ui, viewer));
        section(ui, "Counts", |ui| counts(ui, viewer));
        section(ui, "Memory", |ui| {
            if self.memory_measured.is_none_or(|time| time.elapsed() >= MEMORY_PERIOD) {
                viewer.figures.measure_memory();
                self.memory_measured = Some(Instant::now());
            }
            let reading = &viewer.figures.reading;
            let size = |count: Option<u64>| count.map_or("unavailable".into(), bytes);
            figure(ui, "process", size(reading.memory));
            figure(ui, "allocated on the adapter", size(reading.device_memory));
            figure(ui, "uploaded each frame", bytes(viewer.figures.traffic.uploaded_bytes));
        });
    }
}

fn frame(ui: &mut Ui, viewer: &Viewer) {
    let reading = &viewer.figures.reading;
    ui.horizontal(|ui| {
        for (name, ms, color) in
            [("p50", reading.p50, frame_graph::P50), ("p99", reading.p99, frame_graph::P99)]
        {
            ui.label(RichText::new(format!("{name} {} ms", milliseconds(ms))).size(15.0).color(color));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.weak(
                reading
                    .p50
                    .map(|ms| format!("{:.*} fps", usize::from(ms > 100.0), 1e3 / ms))
                    .unwrap_or_default(),
            );
        });
    });
    frame_graph::show(ui, &viewer.figures);
    ui.add(egui::Label::new(RichText::new(viewer.gpu().adapter.get_info().name).small().weak()).truncate());
    if viewer.gpu().is_software() {
        ui.label(RichText::new("Software adapter: not a real GPU's times").small().color(CAUTION));
    }
}

fn stages(ui: &mut Ui, viewer: &Viewer) {
    let reading = &viewer.figures.reading;
    let software = viewer.gpu().is_software();
    ui.spacing_mut().item_spacing.y = 0.0;
    let times = |stage: Stage| [&reading.cpu, &reading.gpu].map(|times| times.get(&stage).copied());
    let of_engine =
        |stage: &&Stage| !matches!(stage, Stage::Script | Stage::Wait) && times(**stage) != [None; 2];
    let mut engine = Vec::from_iter(viewer.figures.zones.keys().filter(of_engine).copied());
    let total = [engine.iter().filter_map(|stage| times(*stage)[0]).reduce(|a, b| a + b), reading.gpu_total];
    // Their zones open even where there is nothing to do.
    engine.retain(|stage| {
        viewer.scene.info.particles.is_some() || !matches!(stage, Stage::Particles | Stage::DrawParticles)
    });
    let working = reading.cpu.iter().chain(&reading.gpu).filter(|(stage, _)| **stage != Stage::Wait);
    let longest = working.map(|(_, ms)| *ms).chain(reading.panel.into_iter().flatten()).fold(1e-3, f64::max);

    let (title, color) = if software { ("mean ms, software adapter", CAUTION) } else { ("mean ms", WEAK) };
    line(ui, title, color, [("CPU".into(), CPU), ("GPU".into(), GPU)]);
    for stage in engine {
        let zones = Vec::from_iter(viewer.figures.zones[&stage].iter().map(String::as_str));
        bars(ui, stage.name(), times(stage), Some(longest))
            .on_hover_text(format!("Zones and passes: {}", zones.join(", ")));
    }
    bars(ui, "engine, in all", total, None);
    ui.add_space(2.0);
    ui.separator();
    bars(ui, "scene's script", times(Stage::Script), Some(longest))
        .on_hover_text("The scene's own logic, which a game would bring");
    bars(ui, "panel, views", reading.panel, Some(longest))
        .on_hover_text("This panel, and laying out the debug views. It is in the frame's time, and in none of the engine's stages.");
    bars(ui, Stage::Wait.name(), times(Stage::Wait), None)
        .on_hover_text("Handing the frame to the driver, and waiting for the GPU and the display");
    if reading.lacks_timestamps {
        ui.label(RichText::new("GPU times are unavailable on this adapter").small().color(CAUTION));
    }
}

/// A stage's two times, and with `longest` a bar for each.
fn bars(ui: &mut Ui, name: &str, [cpu, gpu]: [Option<f64>; 2], longest: Option<f64>) -> egui::Response {
    let number = |ms: Option<f64>| (milliseconds(ms), if ms.is_some() { TEXT } else { WEAK });
    let response = line(ui, name, if longest.is_some() { WEAK } else { TEXT }, [number(cpu), number(gpu)]);
    let rect = response.rect;
    let room = response.rect.width() - NAME - 2.0 * NUMBER;
    for (ms, color, offset) in [(cpu, CPU, -5.0), (gpu, GPU, 0.0)] {
        if let Some((ms, longest)) = ms.zip(longest) {
            let size = vec2(((ms / longest) as f32 * room).max(1.0), 5.0);
            ui.painter().rect_filled(
                Rect::from_min_size(rect.left_center() + vec2(NAME, offset), size),
                0.0,
                color,
            );
        }
    }
    response
}

/// A name on the left, and columns on the right.
fn line<const N: usize>(
    ui: &mut Ui,
    name: &str,
    color: Color32,
    columns: [(String, Color32); N],
) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), LINE), Sense::hover());
    let font = FontId::proportional(12.5);
    ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, name, font.clone(), color);
    for (index, (text, color)) in columns.into_iter().rev().enumerate() {
        let right = pos2(rect.right() - index as f32 * NUMBER, rect.center().y);
        ui.painter().text(right, Align2::RIGHT_CENTER, text, font.clone(), color);
    }
    response
}

fn figure(ui: &mut Ui, name: &str, value: String) {
    ui.spacing_mut().item_spacing.y = 0.0;
    line(ui, name, WEAK, [(value, TEXT)]);
}

fn counts(ui: &mut Ui, viewer: &Viewer) {
    let counts = &viewer.figures.counts;
    let traffic = &viewer.figures.traffic;
    if viewer.scene.info.agents.is_some() || counts.simulated > 0 {
        for (name, count) in [
            ("agents simulated", counts.simulated),
            ("posed in this frame", counts.posed),
            ("drawn", counts.drawn),
            ("of those, in compute", counts.rasterised),
            ("of those, impostors", counts.impostors),
            ("triangles", counts.triangles),
        ] {
            figure(ui, name, grouped(count));
        }
    }
    if viewer.scene.info.particles.is_some() {
        figure(ui, "particles alive", grouped(counts.particles));
    }
    figure(ui, "draw calls, dispatches", format!("{}, {}", traffic.draws, traffic.dispatches));
}

fn bytes(count: u64) -> String {
    let (unit, size) =
        [("GB", 1e9), ("MB", 1e6)].into_iter().find(|(_, size)| count as f64 >= *size).unwrap_or(("kB", 1e3));
    format!("{:.1} {unit}", count as f64 / size)
}
