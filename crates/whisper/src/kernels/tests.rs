//! Graphs that ggml schedules on the backend, against the same graphs on ggml's own CPU code.
#![allow(unsafe_code)]

use std::ptr;

use mishear_base::threads::with_cores;
use whisper_rs_sys as sys;

use super::device;
use super::tensor::{F16, F32};
use super::testing::{assert_close, noise};

type Node = *mut sys::ggml_tensor;

struct Graph {
    context: *mut sys::ggml_context,
    inputs: Vec<(Node, Vec<u8>)>,
    /// The node whose values are wanted, if not the last.
    read: Option<Node>,
}

impl Graph {
    fn input(&mut self, kind: sys::ggml_type, [columns, rows, heads]: [i64; 3]) -> Node {
        let values = noise(self.inputs.len() as u64, (columns * rows * heads) as usize);
        // SAFETY: the context is alive, and `bytes` has the size of these values in this type.
        unsafe {
            let node = sys::ggml_new_tensor_3d(self.context, kind, columns, rows, heads);
            let mut bytes = vec![0; sys::ggml_nbytes(node)];
            sys::ggml_quantize_chunk(
                kind,
                values.as_ptr(),
                bytes.as_mut_ptr().cast(),
                0,
                rows * heads,
                columns,
                ptr::null(),
            );
            sys::ggml_set_input(node);
            self.inputs.push((node, bytes));
            node
        }
    }

    fn product(&mut self, weights: (sys::ggml_type, [i64; 3]), inputs: (sys::ggml_type, [i64; 3])) -> Node {
        // SAFETY: the context is alive.
        unsafe { sys::ggml_mul_mat(self.context, self.input(weights.0, weights.1), self.input(inputs.0, inputs.1)) }
    }

    /// As whisper.cpp's encoder builds it.
    fn attention(&mut self, head: i64) -> Node {
        let context = self.context;
        let [queries, keys, values] = [(); 3].map(|()| self.input(F32, [head, 2, 100]));
        // SAFETY: the context is alive.
        unsafe {
            let keys = sys::ggml_permute(context, sys::ggml_cast(context, keys, F16), 0, 2, 1, 3);
            let scores = sys::ggml_mul_mat(context, keys, sys::ggml_permute(context, queries, 0, 2, 1, 3));
            let values = sys::ggml_cast(context, sys::ggml_permute(context, values, 1, 2, 0, 3), F16);
            sys::ggml_mul_mat(context, values, sys::ggml_soft_max_ext(context, scores, ptr::null_mut(), 0.5, 0.0))
        }
    }

    /// The weights of that attention, as DTW reads them after the whole graph.
    fn attention_weights(&mut self) -> Node {
        let last = self.attention(64);
        // SAFETY: the product has its sources.
        self.read = Some(unsafe { (*last).src[1] });
        last
    }

    fn gelu(&mut self) -> Node {
        // SAFETY: the context is alive.
        unsafe { sys::ggml_gelu(self.context, sys::ggml_scale(self.context, self.input(F32, [37, 5, 1]), 4.0)) }
    }
}

/// The values of the last node, and whether it was given to the backend.
fn compute(build: fn(&mut Graph) -> Node, with_backend: bool) -> (Vec<f32>, bool) {
    // SAFETY: everything is made here, used in the order that ggml asks for, and freed at the end.
    unsafe {
        let context =
            sys::ggml_init(sys::ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true });
        let (mut built, graph) = (Graph { context, inputs: Vec::new(), read: None }, sys::ggml_new_graph(context));
        let last = build(&mut built);
        sys::ggml_build_forward_expand(graph, last);
        let last = built.read.unwrap_or(last);
        sys::ggml_set_output(last);

        let (ours, cpu) = (sys::ggml_backend_dev_init(device::as_ggml(), ptr::null()), sys::ggml_backend_cpu_init());
        sys::ggml_backend_cpu_set_n_threads(cpu, 1);
        let mut backends = if with_backend { vec![ours, cpu] } else { vec![cpu] };
        let scheduler =
            sys::ggml_backend_sched_new(backends.as_mut_ptr(), ptr::null_mut(), backends.len() as _, 64, false, true);
        assert!(sys::ggml_backend_sched_alloc_graph(scheduler, graph));
        for (node, bytes) in built.inputs {
            sys::ggml_backend_tensor_set(node, bytes.as_ptr().cast(), 0, bytes.len());
        }
        assert_eq!(sys::ggml_backend_sched_graph_compute(scheduler, graph), sys::ggml_status_GGML_STATUS_SUCCESS);
        let mut values = vec![0.0; sys::ggml_nelements(last) as usize];
        sys::ggml_backend_tensor_get(last, values.as_mut_ptr().cast(), 0, size_of_val(&*values));
        let is_ours = sys::ggml_backend_sched_get_tensor_backend(scheduler, last) == ours;

        sys::ggml_backend_sched_free(scheduler);
        sys::ggml_backend_free(ours);
        sys::ggml_backend_free(cpu);
        sys::ggml_free(context);
        (values, is_ours)
    }
}

#[test]
fn operations_are_taken_or_declined_and_agree_with_ggml() {
    const Q5: sys::ggml_type = sys::ggml_type_GGML_TYPE_Q5_1;
    const Q6: sys::ggml_type = sys::ggml_type_GGML_TYPE_Q6_K;
    type Case = (&'static str, fn(&mut Graph) -> Node, bool, f64);
    // ggml rounds the inputs of a product to the weights' kind of number, and GELU to halves.
    let cases: [Case; 12] = [
        ("encoder", |graph| graph.product((F16, [300, 40, 1]), (F32, [300, 30, 1])), true, 6e-3),
        ("convolution", |graph| graph.product((F16, [240, 50, 1]), (F16, [240, 32, 1])), true, 5e-3),
        ("single weights", |graph| graph.product((F32, [70, 40, 1]), (F32, [70, 30, 1])), true, 2e-3),
        ("small blocks", |graph| graph.product((Q5, [384, 40, 1]), (F32, [384, 30, 1])), true, 0.2),
        ("large blocks", |graph| graph.product((Q6, [512, 40, 1]), (F32, [512, 30, 1])), true, 0.2),
        ("decoder", |graph| graph.product((F16, [100, 41, 2]), (F32, [100, 3, 2])), true, 1e-3),
        ("quantised decoder", |graph| graph.product((Q5, [64, 40, 1]), (F32, [64, 1, 1])), false, 0.0),
        ("shared weights", |graph| graph.product((F16, [64, 40, 1]), (F32, [64, 30, 2])), false, 0.0),
        ("attention", |graph| graph.attention(64), true, 2e-3),
        ("attention in steps", |graph| graph.attention(40), true, 1e-3),
        ("weights of attention", Graph::attention_weights, true, 1e-3),
        ("GELU", Graph::gelu, true, 3e-3),
    ];
    for (name, build, is_taken, tolerance) in cases {
        let ((ours, is_ours), (ggmls, _)) = (compute(build, true), compute(build, false));
        assert_eq!(is_ours, is_taken, "{name}");
        assert_close(&ours, &ggmls.into_iter().map(f64::from).collect::<Vec<_>>(), tolerance, name);
    }
}

#[test]
fn several_threads_give_the_same_bits_as_one() {
    let cases: [fn(&mut Graph) -> Node; 5] = [
        |graph| graph.product((F16, [300, 70, 1]), (F32, [300, 101, 1])),
        |graph| graph.product((F16, [64, 200, 5]), (F32, [64, 30, 5])),
        |graph| graph.product((F16, [300, 1001, 2]), (F32, [300, 3, 2])),
        |graph| graph.attention(64),
        // SAFETY: the context is alive.
        |graph| unsafe { sys::ggml_gelu(graph.context, graph.input(F32, [1031, 1031, 1])) },
    ];
    for (index, build) in cases.into_iter().enumerate() {
        assert!(with_cores(3, || compute(build, true)) == compute(build, true), "case {index}");
    }
}
