//! Rewrites the graph's convolutions as matrix products.
//!
//! cuDNN plans a convolution anew for each length of input, and every take has another. That takes 3 ms of a core for
//! each of Kokoro's 96, which is far longer than the card needs to compute them. A matrix product needs no plan.
//!
//! ONNX Runtime rearranges the weights and the biases once, as it loads them.

use crate::onnx_file::{Graph, Node};

const CHANNELS: i64 = 1;
const TIME: i64 = 2;

pub fn as_products(graph: &mut Graph) {
    for node in std::mem::take(&mut graph.nodes) {
        if replace(graph, &node).is_none() {
            graph.nodes.push(node);
        }
    }
}

/// Adds nodes that give the same output. `None`, with nothing added, for a node of any other kind.
fn replace(graph: &mut Graph, node: &Node) -> Option<()> {
    let [samples, weights, bias @ ..] = &node.inputs[..] else { return None };
    let kernel = Kernel::of(node)?;
    let product = match node.operator.as_str() {
        "Conv" => kernel.convolve(graph, samples, weights)?,
        "ConvTranspose" => kernel.convolve_transposed(graph, samples, weights)?,
        _ => return None,
    };
    let last = match bias.first() {
        Some(bias) => {
            let column = reshape(graph, bias, &[-1, 1]);
            graph.add("Add", &[&product, &column])
        }
        None => graph.add("Identity", &[&product]),
    };
    last.named(&node.output());
    Some(())
}

/// The attributes of a convolution over time.
#[derive(Clone, Copy)]
struct Kernel {
    taps: i64,
    stride: i64,
    dilation: i64,
    groups: i64,
    /// Before the first sample and after the last. A transposed convolution cuts as many from its output.
    pads: [i64; 2],
}

impl Kernel {
    fn of(node: &Node) -> Option<Self> {
        let one = |name, usual| node.attribute(name).unwrap_or(vec![usual]).try_into().ok().map(|[n]: [i64; 1]| n);
        let [taps] = node.attribute("kernel_shape")?.try_into().ok()?;
        let [before, after] = node.attribute("pads").unwrap_or(vec![0, 0]).try_into().ok()?;
        let pads = [before, after - one("output_padding", 0)?];
        Some(Self { taps, stride: one("strides", 1)?, dilation: one("dilations", 1)?, groups: one("group", 1)?, pads })
    }

    fn convolve(self, graph: &mut Graph, samples: &str, weights: &str) -> Option<String> {
        (self.groups == 1).then(|| {
            let seen = self.seen_by_taps(graph, samples);
            let by_tap = transpose(graph, weights, &[0, TIME, CHANNELS]);
            let matrix = reshape(graph, &by_tap, &[0, -1]);
            // With fewer axes than `seen`, the product would go to cuBLAS as a batch, after three copies to the card.
            let matrix = as_batch(graph, &matrix);
            graph.add("MatMul", &[&matrix, &seen]).output()
        })
    }

    /// Each input sample gives `stride` outputs, or phases. Each phase is a plain convolution with every `stride`-th tap.
    fn convolve_transposed(self, graph: &mut Graph, samples: &str, weights: &str) -> Option<String> {
        let Self { taps, stride, groups, pads: [before, after], dilation: 1 } = self else { return None };
        let phase_taps = (taps + stride - 1).checked_div(stride)?;
        let zeros = phase_taps * stride - taps;
        if zeros + after < 0 {
            return None;
        }
        let phase = Self { taps: phase_taps, stride: 1, pads: [phase_taps - 1; 2], ..self };
        let by_group = reshape(graph, samples, &[groups, -1, 0]);
        let seen = phase.seen_by_taps(graph, &by_group);

        // From [input, output, tap] to [group, output and phase, tap and input], with the last tap first.
        let mut matrix = pad(graph, weights, [0, zeros]);
        matrix = reshape(graph, &matrix, &[0, 0, phase_taps, stride]);
        matrix = slice(graph, &matrix, [-1, i64::MIN], -1);
        matrix = transpose(graph, &matrix, &[2, 0, 1, 3]);
        matrix = reshape(graph, &matrix, &[0, 0, 1, -1]);
        matrix = reshape(graph, &matrix, &[0, groups, -1, 0]);
        matrix = transpose(graph, &matrix, &[1, 3, 0, 2]);
        matrix = reshape(graph, &matrix, &[0, 0, -1]);

        // From [group, output and phase, time] to [1, output, time and phase].
        let mut out = graph.add("MatMul", &[&matrix, &seen]).output();
        out = reshape(graph, &out, &[-1, stride, 0]);
        out = transpose(graph, &out, &[0, 2, 1]);
        out = reshape(graph, &out, &[0, -1]);
        out = as_batch(graph, &out);
        Some(slice(graph, &out, [before, all_but(zeros + after)], 1))
    }

    /// What each tap sees, one under another.
    fn seen_by_taps(self, graph: &mut Graph, samples: &str) -> String {
        let Self { taps, stride, dilation, pads, .. } = self;
        let padded = pad(graph, samples, pads);
        let seen_by = |tap: i64| slice(graph, &padded, [tap * dilation, all_but((taps - 1 - tap) * dilation)], stride);
        let seen = Vec::from_iter((0..taps).map(seen_by));
        graph.add("Concat", &Vec::from_iter(seen.iter().map(String::as_str))).with_number("axis", CHANNELS).output()
    }
}

/// The end of a slice that leaves out the last `count`.
fn all_but(count: i64) -> i64 {
    if count == 0 { i64::MAX } else { -count }
}

fn slice(graph: &mut Graph, value: &str, [start, end]: [i64; 2], step: i64) -> String {
    let [start, end, axis, step] = [start, end, TIME, step].map(|number| graph.integers(&[number]));
    graph.add("Slice", &[value, &start, &end, &axis, &step]).output()
}

fn pad(graph: &mut Graph, value: &str, [before, after]: [i64; 2]) -> String {
    if before + after == 0 {
        return value.into();
    }
    let pads = graph.integers(&[0, 0, before, 0, 0, after]);
    graph.add("Pad", &[value, &pads]).output()
}

/// A 0 keeps the length of the axis at its place, and the -1 takes what is left.
fn reshape(graph: &mut Graph, value: &str, shape: &[i64]) -> String {
    let shape = graph.integers(shape);
    graph.add("Reshape", &[value, &shape]).output()
}

/// Adds a first axis, of length 1.
fn as_batch(graph: &mut Graph, value: &str) -> String {
    let first = graph.integers(&[0]);
    graph.add("Unsqueeze", &[value, &first]).output()
}

fn transpose(graph: &mut Graph, value: &str, axes: &[i64]) -> String {
    graph.add("Transpose", &[value]).with_list("perm", axes).output()
}
