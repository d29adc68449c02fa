//! Which of ggml's operations the backend takes, and the kernel that each goes to.
#![allow(unsafe_code)]

use mishear_simd::dispatch;
use rten_simd::{SimdUnaryOp, f16};
use rten_vecmath::{Gelu, Softmax};
use whisper_rs_sys as sys;

use super::attention::{Attention, HEAD};
use super::cast;
use super::dots::Dots;
use super::matrices::{Matrices, Values};
use super::pages::HugePages;
use super::product::Product;
use super::tensor::{F16, F32, Tensor};
use super::threads::Threads;

/// With fewer inputs than this, rearranging the weights costs more than it saves.
const MANY_INPUTS: usize = 24;
/// Fewer than this are quicker left to ggml, with the operations around them.
const MANY_VALUES: usize = 10_000;

/// What the backend keeps for one whisper.cpp state. No result depends on it.
#[derive(Default)]
pub struct Context {
    threads: Threads,
    pages: HugePages,
}

enum Operation<'a> {
    Product { weights: &'a Tensor, inputs: &'a Tensor },
    Softmax { scores: &'a Tensor, scale: f32 },
    Gelu(&'a Tensor),
    ToHalves { singles: &'a Tensor, columns: usize },
}

impl<'a> Operation<'a> {
    fn of(node: &'a Tensor) -> Option<Self> {
        let first = node.source(0)?;
        let (operation, is_supported) = match node.op() {
            sys::ggml_op_GGML_OP_MUL_MAT => {
                let (weights, inputs) = (first, node.source(1)?);
                let fits = weights.is_matrices() && inputs.is_matrices() && weights.shape()[2] == inputs.shape()[2];
                let has_kernel = has_many_rows(inputs) || (weights.kind(), inputs.kind()) == (F16, F32);
                (Self::Product { weights, inputs }, fits && has_kernel)
            }
            // Taken only so that attention comes to the backend in one piece.
            sys::ggml_op_GGML_OP_SOFT_MAX => {
                let is_plain = node.source(1).is_none() && node.source(2).is_none() && node.parameter(1) == 0;
                let scale = f32::from_bits(node.parameter(0));
                (Self::Softmax { scores: first, scale }, is_plain && first.is_dense() && has_many_rows(first))
            }
            sys::ggml_op_GGML_OP_UNARY => {
                let is_gelu = node.parameter(0) as sys::ggml_unary_op == sys::ggml_unary_op_GGML_UNARY_OP_GELU;
                (Self::Gelu(first), is_gelu && first.is_dense())
            }
            sys::ggml_op_GGML_OP_CPY if node.is_dense_of(F16) && node.count() >= MANY_VALUES => {
                return Some(Self::ToHalves { singles: first, columns: first.columns_before_transposing()? });
            }
            _ => return None,
        };
        (is_supported && node.is_dense()).then_some(operation)
    }
}

fn has_many_rows(tensor: &Tensor) -> bool {
    tensor.shape()[1] >= MANY_INPUTS
}

pub fn supports(node: &Tensor) -> bool {
    node.is_view() || Operation::of(node).is_some()
}

/// Computes the nodes in order, or gives `None` at one that it does not support.
///
/// # Safety
/// Each node and its sources have their memory, on the host, and no other thread writes to it.
pub unsafe fn compute(mut nodes: &[&Tensor], context: &mut Context) -> Option<()> {
    while let [node, rest @ ..] = nodes {
        if let Some(([queries, keys, values], scale)) = attention(nodes) {
            // SAFETY: the result may have been given the memory of the queries or keys, so it is written
            // only after they have been read.
            unsafe {
                let (queries, keys, values) = (queries.matrices(), keys.matrices(), values.matrices());
                let shares = Threads::shares(queries.heads, queries.heads * queries.rows * keys.rows * HEAD);
                let results = context.threads.map(shares, |heads, scratch| {
                    let [queries, keys, values] = [queries, keys, values].map(|all| all.only_heads(&heads));
                    dispatch(Attention { queries, keys, values, scale, scratch })
                });
                let outs = (*nodes[2].singles()).chunks_mut(results[0].len());
                outs.zip(results).for_each(|(out, result)| out.copy_from_slice(result));
            }
            nodes = &nodes[3..];
            continue;
        }
        if !node.is_view() {
            // SAFETY: the caller's promise.
            unsafe { compute_one(node, Operation::of(node)?, context) };
        }
        nodes = rest;
    }
    Some(())
}

/// The queries, keys, values and scale, if the first three nodes are attention.
///
/// The first two are then never computed, so it is not attention if anything else reads them.
fn attention<'a>(nodes: &[&'a Tensor]) -> Option<([&'a Tensor; 3], f32)> {
    let [first, second, third, later @ ..] = nodes else { return None };
    let Operation::Softmax { scores, scale } = Operation::of(second)? else { return None };
    let Operation::Product { weights: keys, inputs: queries } = Operation::of(first)? else { return None };
    let Operation::Product { weights: values, inputs: shares } = Operation::of(third)? else { return None };
    let is_chain = std::ptr::eq(scores, *first) && std::ptr::eq(shares, *second);
    let fits = keys.shape()[0] == HEAD && values.shape()[1] == HEAD && [F16, F32].contains(&values.kind());
    let is_needed = [first, second].iter().any(|node| node.is_output() || later.iter().any(|other| other.reads(node)));
    (is_chain && fits && !is_needed).then_some(([queries, keys, values], scale))
}

/// # Safety
/// As for [`compute`].
unsafe fn compute_one(node: &Tensor, operation: Operation, Context { threads, pages }: &mut Context) {
    let holding = |source: &Tensor| {
        let (from, to) = (source.singles(), node.singles());
        assert_eq!(from.len(), to.len());
        // SAFETY: the lengths are equal, and the source is not used after the copy.
        unsafe {
            if !std::ptr::eq(from, to) {
                std::ptr::copy(from.cast::<f32>(), to.cast(), to.len());
            }
            &mut *to
        }
    };
    match operation {
        Operation::Product { weights, inputs } => {
            let (is_few, buffer) = (!has_many_rows(inputs), weights.buffer());
            // SAFETY: ggml never gives a product the memory of its sources.
            let (weights, inputs, out) = unsafe { (weights.matrices(), inputs.matrices(), &mut *node.singles()) };
            match (weights.values, inputs.values) {
                (Values::Half(halves), Values::Single(singles)) if is_few => {
                    pages.ask_for(buffer);
                    dots((weights, halves), (inputs, singles), out, threads);
                }
                _ => product(weights, inputs, out, threads),
            }
        }
        Operation::Softmax { scores, scale } => {
            for row in holding(scores).chunks_exact_mut(scores.shape()[0]) {
                row.iter_mut().for_each(|score| *score *= scale);
                dispatch(Softmax::new_mut(row));
            }
        }
        // SAFETY: neither has gaps, and ggml never gives a copy the memory of its source.
        Operation::ToHalves { singles, columns } => unsafe {
            cast::transpose(&*singles.memory(), columns, &mut *node.memory())
        },
        // The exact function, as in OpenAI's Whisper. ggml looks up an approximation in a table of halves.
        Operation::Gelu(source) => {
            let values = holding(source);
            let each = Threads::shares(values.len(), values.len())[0].len();
            threads.map(values.chunks_mut(each).collect(), |values, _| Gelu {}.map_mut(values));
        }
    }
}

/// The threads share the heads if there are several, and otherwise the inputs.
fn product(weights: Matrices, inputs: Matrices, out: &mut [f32], threads: &mut Threads) {
    let (count, work) = (if inputs.heads > 1 { inputs.heads } else { inputs.rows }, out.len() * weights.columns);
    let shares = Threads::shares(count, work);
    let outs = out.chunks_mut(out.len() / count * shares[0].len());
    threads.map(shares.into_iter().zip(outs).collect(), |(share, out), scratch| {
        let (weights, inputs) = match inputs.heads {
            1 => (weights, inputs.only_rows(&share)),
            _ => (weights.only_heads(&share), inputs.only_heads(&share)),
        };
        dispatch(Product { weights, inputs, out, scratch });
    });
}

/// The threads share the weights, since reading those is the work.
fn dots((weights, halves): (Matrices, &[f16]), inputs: (Matrices, &[f32]), out: &mut [f32], threads: &mut Threads) {
    let shares = Threads::shares(weights.rows, out.len() * weights.columns);
    if shares.len() == 1 {
        return dispatch(Dots { weights: (weights, halves), inputs, out });
    }
    let count = out.len() / weights.rows;
    let results = threads.map(shares, |rows, scratch| {
        let out = scratch.singles.at_least(count * rows.len());
        dispatch(Dots { weights: (weights.only_rows(&rows), halves), inputs, out });
        (rows, &*out)
    });
    for (rows, result) in results {
        let outs = out.chunks_exact_mut(weights.rows).map(|out| &mut out[rows.clone()]);
        outs.zip(result.chunks_exact(rows.len())).for_each(|(out, result)| out.copy_from_slice(result));
    }
}
