//! The GPUs that this build of whisper.cpp can use, and which of them are chosen.
#![allow(unsafe_code)]

use std::fmt;
use std::sync::Mutex;

use mishear_base::Remedy::{DeviceCpu, DeviceGpu};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::lock;
use whisper_rs_sys as sys;

use super::log::{self, text};

/// Held to read or add to ggml's list of devices, and while a GPU backend sets up its shared devices.
pub static DEVICES: Mutex<()> = Mutex::new(());

/// Where Whisper runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A GPU if this build can use one, and otherwise the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// A GPU. Having none is an error.
    Gpu,
}

#[derive(Debug, Clone)]
pub struct Gpu {
    /// What users call it. Discrete cards come before integrated ones.
    pub number: usize,
    /// Its place among ggml's GPUs.
    pub index: usize,
    /// `cuda`, `vulkan` or `metal`.
    pub backend: String,
    pub description: String,
}

impl Gpu {
    pub fn all() -> Vec<Self> {
        log::capture();
        let _turn = lock(&DEVICES);
        let mut found: Vec<_> = devices().enumerate().collect();
        found.sort_by_key(|(_, (_, is_integrated))| *is_integrated);
        // SAFETY: devices and their names last as long as the process.
        let describe = |(number, (index, (device, _)))| unsafe {
            let backend = text(sys::ggml_backend_reg_name(sys::ggml_backend_dev_backend_reg(device))).to_lowercase();
            Self { number, index, backend, description: text(sys::ggml_backend_dev_description(device)) }
        };
        found.into_iter().enumerate().map(describe).collect()
    }

    /// Those with these numbers, or else the first if `device` allows one. None means the CPU.
    pub fn choose(device: Device, numbers: &[usize]) -> Result<Vec<Self>> {
        let all = if device == Device::Cpu { Vec::new() } else { Self::all() };
        if device == Device::Gpu && all.is_empty() {
            return Err(Error::Device(message!("{DeviceGpu} was asked for, but {}, or use {DeviceCpu}", why_none())));
        } else if numbers.is_empty() || all.is_empty() {
            return Ok(all.into_iter().take(1).collect());
        }
        let listed = all.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        let find = |&number: &usize| {
            all.get(number).cloned().ok_or_else(|| Error::Engine(format!("there is no GPU {number}, only {listed}")))
        };
        let chosen = numbers.iter().map(find).collect::<Result<Vec<_>>>()?;
        if chosen.iter().any(|gpu| gpu.backend != chosen[0].backend) {
            return Err(Error::Engine(format!("a run's GPUs must share one compute backend; there are {listed}")));
        }
        Ok(chosen)
    }

    /// The caller holds [`DEVICES`].
    pub(crate) fn device(&self) -> Option<sys::ggml_backend_dev_t> {
        devices().nth(self.index).map(|(device, _)| device)
    }

    /// In bytes.
    pub fn free_memory(&self) -> u64 {
        let (_turn, mut free, mut total) = (lock(&DEVICES), 0, 0);
        if let Some(device) = self.device() {
            // SAFETY: the device is ggml's, and both places are ours.
            unsafe { sys::ggml_backend_dev_memory(device, &mut free, &mut total) };
        }
        // Vulkan subtracts what is used from a budget, which can wrap round.
        if free > total { 0 } else { free as u64 }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GPU {} ({}, {})", self.number, self.description, self.backend)
    }
}

/// Why [`Gpu::all`] is empty, and what to do about it.
pub fn why_none() -> String {
    let features =
        [("cuda", cfg!(feature = "cuda")), ("vulkan", cfg!(feature = "vulkan")), ("metal", cfg!(feature = "metal"))];
    match features.into_iter().filter_map(|(name, on)| on.then_some(name)).collect::<Vec<_>>().join(" and ") {
        none if none.is_empty() => "this build has no GPU support; build with --features cuda, vulkan or metal".into(),
        features => format!("{features} finds no GPU on this machine; check its driver"),
    }
}

/// In whisper.cpp's order, each with whether it is integrated. The caller holds [`DEVICES`].
fn devices() -> impl Iterator<Item = (sys::ggml_backend_dev_t, bool)> {
    // SAFETY: takes no argument.
    (0..unsafe { sys::ggml_backend_dev_count() }).filter_map(|index| {
        // SAFETY: the index is below the count.
        let device = unsafe { sys::ggml_backend_dev_get(index) };
        // SAFETY: the device is ggml's.
        match unsafe { sys::ggml_backend_dev_type(device) } {
            sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_GPU => Some((device, false)),
            sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_IGPU => Some((device, true)),
            _ => None,
        }
    })
}
