//! whisper.cpp's decoder, one step at a time, for any number of hypotheses that share their beginnings.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;

use mishear_base::Remedy::JobJobs;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use whisper_rs_sys::{self as sys, ggml_cgraph, ggml_tensor, whisper_context, whisper_state};

use super::beam::{Cell, Step};
use super::ffi::{State, checked};
use super::kernels::ggml_threads;
use super::timing::Attention;
use super::vocabulary::{TEXT_POSITIONS, TokenId};

// From internals.cpp.
unsafe extern "C" {
    fn mishear_encode_positions(state: *mut whisper_state, positions: c_int);
    fn mishear_last_advance(state: *const whisper_state) -> c_int;
    fn mishear_reserve_cells(context: *const whisper_context, state: *mut whisper_state, cells: c_int) -> bool;
    fn mishear_decoder_graph(
        context: *mut whisper_context,
        state: *mut whisper_state,
        first_cell: c_int,
        tokens: c_int,
    ) -> *mut ggml_cgraph;
    /// Drops the nodes after the first `nodes`.
    fn mishear_allocate(state: *mut whisper_state, graph: *mut ggml_cgraph, nodes: c_int) -> bool;
    fn mishear_compute(state: *mut whisper_state, graph: *mut ggml_cgraph, threads: c_int) -> bool;
}

/// Works on the window that its state encoded last.
pub struct Decoder<'a> {
    context: *mut whisper_context,
    state: *mut whisper_state,
    /// For each cell of the cache of keys and values, the one before it in its hypothesis, and its position there.
    cells: Vec<(Option<Cell>, usize)>,
    room: usize,
    borrowed: PhantomData<&'a mut State>,
}

impl<'a> Decoder<'a> {
    pub fn of(state: &'a mut State) -> Self {
        let (context, state) = state.pointers();
        // SAFETY: the result borrows the state, which keeps its model.
        unsafe { Self::new(context, state) }
    }

    /// # Safety
    /// Both are alive and belong together, and nothing else uses the state while the result does.
    pub unsafe fn new(context: *mut whisper_context, state: *mut whisper_state) -> Self {
        Self { context, state, cells: Vec::new(), room: 0, borrowed: PhantomData }
    }

    /// Encodes the window that starts at this frame of the state's spectrogram.
    pub fn encode(&mut self, frame: usize, positions: Option<usize>) -> Result<()> {
        // SAFETY: both are alive. It fills the part of the window that is past the spectrogram with zeros.
        checked(unsafe {
            mishear_encode_positions(self.state, positions.unwrap_or(0) as c_int);
            sys::whisper_encode_with_state(self.context, self.state, frame as c_int, ggml_threads())
        })
    }

    /// The frames by which whisper.cpp's own decoding moves on from the last window, unless that ends the clip.
    pub fn last_advance(&self) -> usize {
        // SAFETY: the state is alive.
        unsafe { mishear_last_advance(self.state) }.max(0) as usize
    }

    /// How much each of these tokens attends to each position of the window, in each `(layer, head)`.
    pub fn attention(&mut self, tokens: &[TokenId], heads: &[(usize, usize)]) -> Result<Vec<Attention>> {
        self.start(&[], tokens.len())?;
        let layers = self.run(&self.chain(tokens), |nodes| {
            // Only the attention to the audio has no mask.
            let is_wanted = |&node: &*mut ggml_tensor| {
                // SAFETY: it is a node of the graph.
                let node = unsafe { &*node };
                node.op == sys::ggml_op_GGML_OP_SOFT_MAX && node.src[1].is_null()
            };
            let layers = nodes.iter().copied().filter(is_wanted).enumerate();
            layers.filter(|(layer, _)| heads.iter().any(|head| head.0 == *layer)).collect()
        })?;
        let of_head = |&(layer, head): &(usize, usize)| {
            let &(_, node) = layers.iter().find(|found| found.0 == layer)?;
            // SAFETY: it is an output of the graph that has just been computed.
            let [positions, rows, heads, _] = unsafe { (*node).ne }.map(|length| length as usize);
            let length = positions * rows;
            // SAFETY: as above, and the part is within it.
            (head < heads).then(|| Attention { positions, weights: unsafe { read(node, head * length, length) } })
        };
        let found: Option<_> = heads.iter().map(of_head).collect();
        found.ok_or_else(|| Error::Engine("the Whisper model lacks one of its alignment heads".into()))
    }

    /// These tokens as one hypothesis, in the next cells.
    fn chain(&self, tokens: &[TokenId]) -> Vec<(Option<Cell>, TokenId)> {
        (self.cells.len()..).zip(tokens).map(|(cell, &token)| (cell.checked_sub(1), token)).collect()
    }

    /// Puts the tokens in the next cells, and computes the graph as far as the last of the nodes that `outputs` picks.
    fn run(
        &mut self,
        tokens: &[(Option<Cell>, TokenId)],
        outputs: impl FnOnce(&[*mut ggml_tensor]) -> Vec<(usize, *mut ggml_tensor)>,
    ) -> Result<Vec<(usize, *mut ggml_tensor)>> {
        let (first, end) = (self.cells.len(), self.cells.len() + tokens.len());
        let mut mask = vec![f32::NEG_INFINITY; tokens.len() * end];
        for (row, &(before, _)) in mask.chunks_exact_mut(end).zip(tokens) {
            self.cells.push((before, before.map_or(0, |before| self.cells[before].1 + 1)));
            std::iter::successors(Some(self.cells.len() - 1), |&cell| self.cells[cell].0)
                .for_each(|cell| row[cell] = 0.0);
        }
        let ids = Vec::from_iter(tokens.iter().map(|&(_, token)| token as i32));
        let positions = Vec::from_iter(self.cells[first..].iter().map(|&(_, position)| position as i32));
        // SAFETY: the context is alive.
        let vocabulary = unsafe { sys::whisper_n_vocab(self.context) };
        assert!(end <= self.room && ids.iter().all(|id| *id < vocabulary));
        assert!(positions.iter().all(|&position| position < TEXT_POSITIONS as i32));

        // SAFETY: the assertions cover the cache and the tables of embeddings. Each input has the size of its values.
        unsafe {
            let graph = mishear_decoder_graph(self.context, self.state, first as c_int, tokens.len() as c_int);
            let nodes = Vec::from_iter((0..sys::ggml_graph_n_nodes(graph)).map(|at| sys::ggml_graph_node(graph, at)));
            let outputs = outputs(&nodes);
            outputs.iter().for_each(|&(_, node)| sys::ggml_set_output(node));
            let last = nodes.iter().rposition(|node| outputs.iter().any(|output| output.1 == *node));
            if !mishear_allocate(self.state, graph, last.map_or(nodes.len(), |last| last + 1) as c_int) {
                return Err(out_of_memory());
            }
            write(graph, c"embd", &ids);
            write(graph, c"position", &positions);
            write(graph, c"KQ_mask", &mask);
            checked(c_int::from(!mishear_compute(self.state, graph, ggml_threads()))).map(|()| outputs)
        }
    }
}

impl Step for Decoder<'_> {
    fn start(&mut self, prefix: &[TokenId], more: usize) -> Result<Option<Cell>> {
        (self.cells, self.room) = (Vec::new(), 0);
        // SAFETY: both are alive.
        if !unsafe { mishear_reserve_cells(self.context, self.state, (prefix.len() + more) as c_int) } {
            return Err(out_of_memory());
        }
        self.room = prefix.len() + more;
        if !prefix.is_empty() {
            // All but the logits, which are half of the work.
            self.run(&self.chain(prefix), |nodes| vec![(0, nodes[nodes.len() - 2])])?;
        }
        Ok(prefix.len().checked_sub(1))
    }

    fn step(&mut self, tokens: &[(Option<Cell>, TokenId)]) -> Result<(Cell, Vec<f32>)> {
        let first = self.cells.len();
        let (_, logits) = self.run(tokens, |nodes| vec![(0, nodes[nodes.len() - 1])])?[0];
        // SAFETY: it is the output of the graph that has just been computed.
        Ok((first, unsafe { read(logits, 0, sys::ggml_nelements(logits) as usize) }))
    }
}

fn out_of_memory() -> Error {
    Error::Device(message!("Whisper's decoder has run out of memory; try fewer {JobJobs}"))
}

/// # Safety
/// The graph has its memory, and an input of this name and size.
unsafe fn write<T>(graph: *mut ggml_cgraph, name: &CStr, values: &[T]) {
    // SAFETY: the caller's promise.
    unsafe {
        let input = sys::ggml_graph_get_tensor(graph, name.as_ptr());
        sys::ggml_backend_tensor_set(input, values.as_ptr().cast(), 0, size_of_val(values));
    }
}

/// # Safety
/// The tensor has been computed, and has this many singles from `first` on.
unsafe fn read(tensor: *const ggml_tensor, first: usize, count: usize) -> Vec<f32> {
    let mut values = vec![0.0; count];
    // SAFETY: the caller's promise.
    unsafe {
        sys::ggml_backend_tensor_get(
            tensor,
            values.as_mut_ptr().cast(),
            first * size_of::<f32>(),
            size_of_val(&*values),
        );
    }
    values
}
