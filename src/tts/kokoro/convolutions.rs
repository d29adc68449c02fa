//! Rewrites the graph's convolutions as matrix products.
//!
//! cuDNN plans a convolution anew for each length of input, and every take has another. That takes 3 ms of a core for
//! each of Kokoro's 90, which is far longer than the card needs to compute them. A matrix product needs no plan.

use super::onnx_file::{Graph, Node};

const CHANNELS: i64 = 1;
const TIME: i64 = 2;

pub fn as_products(graph: &mut Graph) {
    for node in std::mem::take(&mut graph.nodes) {
        if replace(graph, &node).is_none() {
            graph.nodes.push(node);
        }
    }
}

/// Adds nodes that give the same output. `None`, with nothing added, unless it is a plain convolution over time.
fn replace(graph: &mut Graph, node: &Node) -> Option<()> {
    let (true, [samples, weights, bias @ ..]) = (node.operator == "Conv", &node.inputs[..]) else { return None };
    let one = |name| node.attribute(name).unwrap_or(vec![1]).try_into().ok().map(|[number]: [i64; 1]| number);
    let [taps] = node.attribute("kernel_shape")?.try_into().ok()?;
    let [before, after] = node.attribute("pads").unwrap_or(vec![0, 0]).try_into().ok()?;
    let (stride, dilation, 1) = (one("strides")?, one("dilations")?, one("group")?) else { return None };

    let mut padded = samples.clone();
    if before + after > 0 {
        let pads = graph.integers(&[0, 0, before, 0, 0, after]);
        padded = graph.add("Pad", &[samples, &pads]).output();
    }
    // What each tap sees, one under another.
    let (time, stride) = (graph.integers(&[TIME]), graph.integers(&[stride]));
    let mut seen_by = |tap: i64| {
        let end = if tap + 1 < taps { (tap + 1 - taps) * dilation } else { i64::MAX };
        let (start, end) = (graph.integers(&[tap * dilation]), graph.integers(&[end]));
        graph.add("Slice", &[&padded, &start, &end, &time, &stride]).output()
    };
    let seen = Vec::from_iter((0..taps).map(&mut seen_by));
    let seen =
        graph.add("Concat", &Vec::from_iter(seen.iter().map(String::as_str))).with_number("axis", CHANNELS).output();

    // ONNX Runtime rearranges the weights and the bias once, as it loads them.
    let (rows, column) = (graph.integers(&[0, -1]), graph.integers(&[-1, 1]));
    let by_tap = graph.add("Transpose", &[weights]).with_list("perm", &[0, TIME, CHANNELS]).output();
    let matrix = graph.add("Reshape", &[&by_tap, &rows]).output();
    let bias = bias.first().map(|bias| graph.add("Reshape", &[bias, &column]).output());
    let mut last = graph.add("MatMul", &[&matrix, &seen]);
    if let Some(bias) = bias {
        let product = last.output();
        last = graph.add("Add", &[&product, &bias]);
    }
    last.named(&node.output());
    Some(())
}
