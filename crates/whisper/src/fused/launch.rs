//! Running a step, with two or three kernels for each of its branches.

use std::sync::Arc;

use mishear_base::error::Result;
use mishear_cuda::{Buffer, Gpu, Kernels, Priority, Stream, launch};

use super::step::{Branch, HEAD, MOST_INPUTS, Norm, Projection, Step};

/// A warp for each output, up to this many blocks of eight. Only the logits have more.
const MOST_BLOCKS: usize = 1024;

pub struct Launcher {
    kernels: Kernels,
    stream: Arc<Stream>,
    /// The state, and two vectors within a branch. ggml's own places for them overlap.
    vectors: [Buffer; 3],
}

impl Launcher {
    pub fn new(card: &Gpu) -> Result<Self> {
        let stream = Stream::new(card, Priority::High)?;
        let vector = || Buffer::new(&stream, 4 * MOST_INPUTS);
        Ok(Self { kernels: Kernels::load(card)?, vectors: [vector()?, vector()?, vector()?], stream })
    }

    /// Returns once the logits and the caches are written.
    ///
    /// # Safety
    /// The step's tensors are on this card, and nothing else is using them.
    pub unsafe fn run(&self, Step { embedding, branches, logits }: &Step) -> Result<()> {
        let (Self { kernels, stream, vectors }, (norm, to_logits, logits)) = (self, *logits);
        let ([state, inner, attended], [words, token, places, place]) =
            (vectors.each_ref().map(Buffer::address), *embedding);
        // SAFETY: the arguments are those of decoder.cuh, and each vector is as long as any projection's input.
        unsafe {
            let project = |out: u64, input: u64, norm: Norm, some: &[Projection], [gelu, add]: [bool; 2]| {
                let all: [Projection; 3] = std::array::from_fn(|at| some.get(at).copied().unwrap_or_default());
                let blocks = [(all[0].outputs as usize).div_ceil(8).min(MOST_BLOCKS), some.len()];
                launch!(
                    kernels,
                    stream,
                    c"project",
                    (blocks, 256),
                    out,
                    input,
                    norm,
                    all,
                    i32::from(gelu),
                    i32::from(add)
                )
            };
            launch!(kernels, stream, c"embed", ([1, 1], 256), state, words, token, places, place, to_logits.inputs)?;
            for Branch { norm, first, attention, last } in branches {
                project(inner, state, *norm, first, [attention.is_none(), false])?;
                if let Some(attention) = *attention {
                    launch!(
                        kernels,
                        stream,
                        c"attend_once",
                        ([last.inputs as usize / HEAD, 1], 512),
                        attended,
                        inner,
                        attention
                    )?;
                }
                project(
                    state,
                    if attention.is_some() { attended } else { inner },
                    Norm::default(),
                    &[*last],
                    [false, true],
                )?;
            }
            project(logits, state, norm, &[to_logits], [false; 2])?;
        }
        stream.finish()
    }
}
