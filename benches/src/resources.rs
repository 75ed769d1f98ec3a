//! What cases share: the device, the thread pools and the baked characters.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::ThreadPool;
use throng::asset::BakeOptions;
use throng::embed::{Gpu, GpuOptions};
use throng::internal::Context;
use throng::{Character, Error, Result};
use throng_demos::content::model::Model;
use throng_demos::system::{memory, workers};

use crate::device::Device;
use crate::generated_rig::RigShape;
use crate::results::Settings;

/// Which character a case uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CharacterSource {
    /// One of [`Resources::models`].
    Model(usize),
    /// One made to measure.
    Rig(RigShape),
    /// A rigid shape with morph targets.
    MorphingProp,
}

/// Which of a model's clips to bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClipChoice {
    /// At most so many of those given. If none is, a walk and a run, and then others.
    Given(usize),
    /// Those, and then others, up to so many.
    Filled(usize),
}

/// What the cases of one run share. Each is made when a case first asks for it.
pub struct Resources {
    models: Vec<Model>,
    clips: Vec<String>,
    gpu_options: GpuOptions,
    gpu: OnceLock<Result<Gpu>>,
    drawing_gpu: OnceLock<Result<Gpu>>,
    pools: Mutex<HashMap<usize, Arc<ThreadPool>>>,
    characters: Mutex<HashMap<(CharacterSource, ClipChoice), (Character, Settings)>>,
}

impl Resources {
    /// With no models, the built-in one is used. The device opens only when a case asks for it.
    pub fn new(mut models: Vec<Model>, clips: Vec<String>, gpu_options: GpuOptions) -> Result<Self> {
        if models.is_empty() {
            models.push(Model::open(None)?);
        }

        Ok(Self {
            models,
            clips,
            gpu_options,
            gpu: OnceLock::new(),
            drawing_gpu: OnceLock::new(),
            pools: Mutex::default(),
            characters: Mutex::default(),
        })
    }

    /// Never empty.
    pub fn models(&self) -> &[Model] {
        &self.models
    }

    /// The clips that were asked for, as typed.
    pub fn clips(&self) -> &[String] {
        &self.clips
    }

    /// How the device is chosen.
    pub fn gpu_options(&self) -> &GpuOptions {
        &self.gpu_options
    }

    /// Opens the device, once.
    pub fn gpu(&self) -> Result<&Gpu> {
        let open = || Gpu::open(&self.gpu_options).inspect(memory::count_device);
        self.gpu.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// A second device on the same adapter, for scenes. Once a device has drawn, lavapipe 22 stamps both
    /// ends of a lone compute pass together, which would make every later kernel look instant.
    pub fn drawing_gpu(&self) -> Result<&Gpu> {
        self.gpu()?;
        self.drawing_gpu.get_or_init(|| Gpu::open(&self.gpu_options)).as_ref().map_err(Error::clone)
    }

    /// The device, if something has opened it.
    pub fn gpu_in_use(&self) -> Option<&Gpu> {
        self.gpu.get()?.as_ref().ok()
    }

    /// The device, with timestamps and counters of the caller's own.
    pub fn device(&self) -> Result<Device> {
        let gpu = self.gpu()?.clone();
        Ok(Device { context: Context::new(&gpu.device, &gpu.queue)?, gpu })
    }

    /// Runs `work` on a pool of `threads` workers.
    pub fn on_threads<T: Send>(&self, threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        if !workers::HAS_THREADS {
            return work();
        }
        let known = lock(&self.pools).get(&threads).cloned();
        let pool = known.map_or_else(|| workers::thread_pool(threads).map(Arc::new), Ok)?;
        lock(&self.pools).insert(threads, Arc::clone(&pool));
        pool.install(work)
    }

    /// A character in full detail, baked once, and the settings that identify it.
    pub fn character(&self, source: CharacterSource, choice: ClipChoice) -> Result<(Character, Settings)> {
        if let Some(known) = lock(&self.characters).get(&(source, choice)) {
            return Ok(known.clone());
        }
        let generated;
        let mut settings = Settings::new();
        let model = match source {
            CharacterSource::Model(index) => {
                settings.insert("model_hash".into(), self.models[index].hash()?.into());
                &self.models[index]
            }
            CharacterSource::MorphingProp => {
                generated = Model::generated("shapeshifter", throng_demos::content::props::shapeshifter());
                &generated
            }
            CharacterSource::Rig(shape) => {
                generated = Model::generated("generated", shape.build());
                settings = shape.settings();
                &generated
            }
        };
        let mut clips =
            model.choose_clips(if source == CharacterSource::MorphingProp { &[] } else { &self.clips })?;
        let (ClipChoice::Given(most) | ClipChoice::Filled(most)) = choice;
        if matches!(choice, ClipChoice::Filled(_)) || self.clips.is_empty() {
            let others: Vec<_> = (0..model.raw.clips.len()).filter(|clip| !clips.contains(clip)).collect();
            clips.extend(others);
        }
        clips.truncate(most);
        // Without clips, baking makes one of the rest pose, which is none of the model's.
        let played = clips.len();
        let mut options = BakeOptions::default();
        options.clips = Some(clips);
        options.levels_of_detail = false;
        let character = model.bake(&options)?;
        settings.insert("model".into(), model.name.as_str().into());
        settings.insert(
            "clips".into(),
            character.clips().iter().take(played).map(|clip| clip.name.as_str()).collect(),
        );
        lock(&self.characters).insert((source, choice), (character.clone(), settings.clone()));
        Ok((character, settings))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
