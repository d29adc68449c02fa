//! Reading whisper.cpp's graph for one token as the layers that it was built from.
//!
//! The graph is followed from its logits back to its token. It is declined unless that accounts for every node which
//! computes anything, and every tensor is as the kernels need it.

use std::cell::RefCell;

use whisper_rs_sys::{self as sys, ggml_tensor as Tensor};

pub const HEAD: usize = 64;
pub const MOST_INPUTS: usize = 5120;
const MOST_POSITIONS: i64 = 1500;

/// A place in the card's memory, or 0 for none.
type Address = u64;

// These three are those of the kernels' decoder.cuh.

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Norm {
    gain: Address,
    shift: Address,
    epsilon: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Projection {
    weights: Address,
    bias: Address,
    cache: Address,
    cache_stride: i32,
    pub inputs: i32,
    pub outputs: i32,
    scale: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Attention {
    keys: Address,
    values: Address,
    mask: Address,
    positions: i32,
    key_stride: i32,
    value_stride: i32,
    scale: f32,
}

/// What is added to the state: `first` of the normalised state, an attention or else a GELU, and `last` of that.
pub struct Branch {
    pub norm: Norm,
    /// After the first, those that go to the caches of keys and values.
    pub first: Vec<Projection>,
    pub attention: Option<Attention>,
    pub last: Projection,
}

pub struct Step {
    /// The table of words and the token's place in it, then the same for its position.
    pub embedding: [Address; 4],
    pub branches: Vec<Branch>,
    pub logits: (Norm, Projection, Address),
}

impl Step {
    /// # Safety
    /// The nodes' sources are alive.
    pub unsafe fn read(nodes: &[&Tensor]) -> Option<Self> {
        let (reader, logits) = (Reader { nodes, read: RefCell::default() }, *nodes.last()?);
        let (projection, normalised) = reader.projection(logits)?;
        let ((norm, mut state), mut branches) = (reader.norm(normalised)?, Vec::new());
        let (words, places) = loop {
            let [added, before] = reader.sources(state, sys::ggml_op_GGML_OP_ADD)?;
            if added.op == sys::ggml_op_GGML_OP_GET_ROWS {
                break (added, before);
            }
            branches.insert(0, reader.branch(added, before)?);
            state = before;
        };
        let [[words, token], [places, place]] = [
            reader.sources(words, sys::ggml_op_GGML_OP_GET_ROWS)?,
            reader.sources(places, sys::ggml_op_GGML_OP_GET_ROWS)?,
        ];
        let embedding = [dense(words, F16)?, dense(token, I32)?, dense(places, F32)?, dense(place, I32)?];
        let is_whole = nodes.iter().filter(|node| !is_view(node)).count() == reader.read.borrow().len();
        is_whole.then_some(Self { embedding, branches, logits: (norm, projection, dense(logits, F32)?) })
    }
}

const F16: sys::ggml_type = sys::ggml_type_GGML_TYPE_F16;
const F32: sys::ggml_type = sys::ggml_type_GGML_TYPE_F32;
const I32: sys::ggml_type = sys::ggml_type_GGML_TYPE_I32;

fn is_view(tensor: &Tensor) -> bool {
    [
        sys::ggml_op_GGML_OP_VIEW,
        sys::ggml_op_GGML_OP_RESHAPE,
        sys::ggml_op_GGML_OP_PERMUTE,
        sys::ggml_op_GGML_OP_TRANSPOSE,
    ]
    .contains(&tensor.op)
}

/// Its address, if it has this type and no gaps.
fn dense(tensor: &Tensor, kind: sys::ggml_type) -> Option<Address> {
    // SAFETY: it only reads the tensor's shape.
    (tensor.type_ == kind && unsafe { sys::ggml_is_contiguous(tensor) }).then_some(tensor.data.addr() as u64)
}

fn parameter(node: &Tensor, index: usize) -> f32 {
    f32::from_bits(node.op_params[index] as u32)
}

fn source(node: &Tensor, index: usize) -> Option<&Tensor> {
    // SAFETY: the caller of `Step::read` vouches for it.
    unsafe { node.src[index].as_ref() }
}

/// The vector whose values a view shows in the same order.
fn viewed(tensor: &Tensor) -> &Tensor {
    source(tensor, 0).filter(|_| is_view(tensor) && tensor.op != sys::ggml_op_GGML_OP_VIEW).map_or(tensor, viewed)
}

struct Reader<'a> {
    nodes: &'a [&'a Tensor],
    read: RefCell<Vec<*const Tensor>>,
}

impl<'a> Reader<'a> {
    /// The first sources of a node that does this, which then counts as read.
    fn sources<const N: usize>(&self, node: &'a Tensor, op: sys::ggml_op) -> Option<[&'a Tensor; N]> {
        let sources = (0..N).map(|index| source(node, index).filter(|_| node.op == op)).collect::<Option<Vec<_>>>()?;
        self.read.borrow_mut().push(node);
        sources.try_into().ok()
    }

    /// With its input.
    fn norm(&self, node: &'a Tensor) -> Option<(Norm, &'a Tensor)> {
        let [scaled, shift] = self.sources(node, sys::ggml_op_GGML_OP_ADD)?;
        let [normalised, gain] = self.sources(scaled, sys::ggml_op_GGML_OP_MUL)?;
        let [input] = self.sources(normalised, sys::ggml_op_GGML_OP_NORM)?;
        Some((Norm { gain: dense(gain, F32)?, shift: dense(shift, F32)?, epsilon: parameter(normalised, 0) }, input))
    }

    /// A product with one vector, perhaps with a bias and then a scale. With that vector.
    fn projection(&self, mut node: &'a Tensor) -> Option<(Projection, &'a Tensor)> {
        let mut projection = Projection { scale: 1.0, ..Projection::default() };
        if let Some([unscaled]) = self.sources(node, sys::ggml_op_GGML_OP_SCALE) {
            (projection.scale, node) = ((parameter(node, 1) == 0.0).then(|| parameter(node, 0))?, unscaled);
        }
        if let Some([product, bias]) = self.sources(node, sys::ggml_op_GGML_OP_ADD) {
            (projection.bias, node) = (dense(bias, F32)?, product);
        }
        let [weights, input] = self.sources(node, sys::ggml_op_GGML_OP_MUL_MAT)?;
        let [inputs, outputs] = [weights.ne[0] as i32, weights.ne[1] as i32];
        let fits = input.ne[1..] == [1; 3] && inputs % 8 == 0 && inputs as usize <= MOST_INPUTS;
        fits.then_some((Projection { weights: dense(weights, F16)?, inputs, outputs, ..projection }, input))
    }

    /// With its query.
    fn attention(&self, node: &'a Tensor) -> Option<(Attention, &'a Tensor)> {
        let [heads] = self.sources(node, sys::ggml_op_GGML_OP_CONT)?;
        let [values, weights] = self.sources(viewed(heads), sys::ggml_op_GGML_OP_MUL_MAT)?;
        let [scores] = self.sources(weights, sys::ggml_op_GGML_OP_SOFT_MAX)?;
        let [keys, query] = self.sources(scores, sys::ggml_op_GGML_OP_MUL_MAT)?;
        let fits = [keys.type_, values.type_] == [F16; 2]
            && [keys.ne[0], values.ne[1]] == [HEAD as i64; 2]
            && [keys.nb[0], keys.nb[2], values.nb[0], values.nb[2]] == [2, 2 * HEAD, 2, HEAD * values.nb[1]]
            && keys.ne[1] <= MOST_POSITIONS
            && parameter(weights, 1) == 0.0;
        let attention = Attention {
            keys: keys.data.addr() as u64,
            values: values.data.addr() as u64,
            mask: source(weights, 1).map_or(Some(0), |mask| dense(mask, F32))?,
            positions: keys.ne[1] as i32,
            key_stride: keys.nb[1] as i32 / 2,
            value_stride: values.nb[1] as i32 / 2,
            scale: parameter(weights, 0),
        };
        fits.then_some((attention, viewed(query)))
    }

    fn branch(&self, node: &'a Tensor, state: &'a Tensor) -> Option<Branch> {
        let (last, middle) = self.projection(node)?;
        let (attention, inner) = match self.sources(middle, sys::ggml_op_GGML_OP_UNARY) {
            Some([inner]) => {
                (middle.op_params[0] == sys::ggml_unary_op_GGML_UNARY_OP_GELU as i32).then_some((None, inner))?
            }
            None => self.attention(middle).map(|(attention, query)| (Some(attention), query))?,
        };
        let (first, normalised) = self.projection(inner)?;
        let (norm, input) = self.norm(normalised)?;
        let first = Vec::from_iter([first].into_iter().chain(self.cached_from(normalised)?));
        (std::ptr::eq(input, state) && first.len() <= 3).then_some(Branch { norm, first, attention, last })
    }

    /// The projections of this vector that are copied into a cache.
    fn cached_from(&self, input: &Tensor) -> Option<Vec<Projection>> {
        let is_of_input = |copy: &&&Tensor| {
            let mut chain = std::iter::successors(Some(**copy), |node| source(node, 0));
            let product = chain.find(|node| node.op == sys::ggml_op_GGML_OP_MUL_MAT);
            product.and_then(|product| source(product, 1)).is_some_and(|own| std::ptr::eq(own, input))
        };
        let read = |&copy: &&'a Tensor| {
            let [from, to] = self.sources(copy, sys::ggml_op_GGML_OP_CPY)?;
            let (projection, _) = self.projection(viewed(from)).filter(|_| to.type_ == F16)?;
            let cache_stride = to.nb[usize::from(to.ne[0] == 1)] as i32 / 2;
            Some(Projection { cache: to.data.addr() as u64, cache_stride, ..projection })
        };
        self.nodes.iter().filter(|node| node.op == sys::ggml_op_GGML_OP_CPY).filter(is_of_input).map(read).collect()
    }
}
