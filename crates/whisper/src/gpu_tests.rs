//! The real model on stand-in GPUs.

use std::sync::atomic::Ordering;

use mishear_base::testing::passes_in_own_process;
use mishear_base::threads::{cores, try_map};

use super::kernels::stand_in::StandInGpu;
use super::*;

const MB: usize = 1_000_000;

fn states(gpus: [&StandInGpu; 3]) -> [usize; 3] {
    gpus.map(|gpu| gpu.states.swap(0, Ordering::SeqCst))
}

fn on(gpus: &[usize]) -> Engine {
    let mut engine = Engine::new(DEFAULT_MODEL.into());
    engine.gpus = gpus.into();
    engine
}

fn refusal(whisper: Engine) -> String {
    whisper.load().unwrap_err().to_string()
}

#[test]
#[cfg_attr(any(feature = "cuda", feature = "metal", feature = "vulkan"), ignore = "a real GPU would come first")]
fn cards_are_chosen_by_number_and_filled_no_further_than_their_memory() {
    if passes_in_own_process() {
        return;
    }
    let gpus @ [_, small, _] = [(c"integrated", true, 600), (c"small", false, 600), (c"large", false, 80_000)]
        .map(|(name, is_integrated, megabytes)| StandInGpu::register(name, is_integrated, megabytes * MB));
    assert_eq!(Gpu::all().iter().map(|gpu| &*gpu.description).collect::<Vec<_>>(), ["small", "large", "integrated"]);

    assert_eq!((&*on(&[]).device_names(), states(gpus)), ("small", [0, 1, 0]));
    assert_eq!((&*on(&[2]).device_names(), states(gpus)), ("integrated", [1, 0, 0]));
    assert!(refusal(on(&[0, 3])).contains("no GPU 3, only GPU 0 (small, mishear), GPU 1 (large"));

    // More threads than states share them, and no further state is made.
    let (both, on_large) = (on(&[0, 1]), cores().min(12));
    let tone: Vec<_> = (0..8000).map(|at| (at as f32 / 5.0).sin() / 4.0).collect();
    let heard = try_map(&vec![(); on_large + 2], on_large + 2, |()| {
        both.transcribe(&tone, &Decoding { trimmed: true, ..Decoding::default() })
    })
    .unwrap();
    assert!(heard.iter().all(|text| *text == heard[0]), "{heard:?}");
    assert_eq!(states(gpus), [0, 1, on_large]);
    assert_eq!(both.calls_on_gpus(), Some(2 * (1 + on_large)));

    // Room for the weights, and not for a state.
    small.free_bytes.store(300 * MB, Ordering::SeqCst);
    let refused = refusal(on(&[]));
    assert!(refused.contains("does not fit: GPU 0 (small, mishear) has 286.10 MiB free, and 4"), "{refused}");
    assert_eq!(states(gpus), [0; 3]);
}
