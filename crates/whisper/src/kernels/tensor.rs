//! A node of a ggml graph: its shape, its sources and its memory.
#![allow(unsafe_code)]

use std::slice;

use whisper_rs_sys as sys;

use super::matrices::{Matrices, Quantised, Values};

pub const F32: sys::ggml_type = sys::ggml_type_GGML_TYPE_F32;
pub const F16: sys::ggml_type = sys::ggml_type_GGML_TYPE_F16;

#[repr(transparent)]
pub struct Tensor(sys::ggml_tensor);

// SAFETY: through a reference it is only read.
unsafe impl Sync for Tensor {}

impl Tensor {
    /// # Safety
    /// The tensor and its sources are ggml's, and stay as they are for `'a`.
    pub unsafe fn new<'a>(tensor: *const sys::ggml_tensor) -> &'a Self {
        // SAFETY: the caller's promise, and `Self` is transparent.
        unsafe { &*tensor.cast() }
    }

    pub fn op(&self) -> sys::ggml_op {
        self.0.op
    }

    pub fn kind(&self) -> sys::ggml_type {
        self.0.type_
    }

    /// The bits of one of the operation's parameters.
    pub fn parameter(&self, index: usize) -> u32 {
        self.0.op_params[index].cast_unsigned()
    }

    pub fn source(&self, index: usize) -> Option<&Self> {
        // SAFETY: a source is null or lasts as long as this tensor.
        unsafe { self.0.src[index].cast::<Self>().as_ref() }
    }

    pub fn reads(&self, other: &Self) -> bool {
        self.0.src.iter().any(|&source| std::ptr::eq(source, &other.0))
    }

    /// Whether its values are read after the graph has been computed.
    pub fn is_output(&self) -> bool {
        self.0.flags & sys::ggml_tensor_flag_GGML_TENSOR_FLAG_OUTPUT as i32 != 0
    }

    /// Its columns, rows and heads.
    pub fn shape(&self) -> [usize; 3] {
        [self.0.ne[0] as usize, self.0.ne[1] as usize, self.0.ne[2] as usize]
    }

    /// Whether it only gives another shape to its source's memory.
    pub fn is_view(&self) -> bool {
        use sys::{ggml_op_GGML_OP_NONE as NONE, ggml_op_GGML_OP_VIEW as VIEW};
        use sys::{ggml_op_GGML_OP_PERMUTE as PERMUTE, ggml_op_GGML_OP_RESHAPE as RESHAPE};
        matches!(self.op(), NONE | VIEW | PERMUTE | RESHAPE | sys::ggml_op_GGML_OP_TRANSPOSE)
    }

    /// Whether it is `f32` with no gaps, as [`Self::singles`] needs.
    pub fn is_dense(&self) -> bool {
        self.is_dense_of(F32)
    }

    pub fn is_dense_of(&self, kind: sys::ggml_type) -> bool {
        // SAFETY: only reads the shape.
        self.kind() == kind && self.is_matrices() && unsafe { sys::ggml_is_contiguous(&self.0) }
    }

    /// If it is the transpose of a matrix of `f32` with no gaps, that one's columns. A dense tensor is that of one column.
    pub fn columns_before_transposing(&self) -> Option<usize> {
        let ([_, rows, heads], [value, row, head, _], size) = (self.shape(), self.0.nb, size_of::<f32>());
        let fits = row == size && (heads == 1 || head == rows * size) && value == rows * heads * size;
        if self.is_dense() {
            Some(1)
        } else {
            (self.kind() == F32 && self.0.ne[3] == 1 && fits).then_some(rows * heads)
        }
    }

    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    /// Its memory, if that has no gaps and holds values of this type.
    pub fn memory<T>(&self) -> *mut [T] {
        assert!(!self.0.data.is_null() && self.traits().type_size == size_of::<T>());
        std::ptr::slice_from_raw_parts_mut(self.0.data.cast(), self.count())
    }

    /// Whether [`Self::matrices`] can describe it.
    pub fn is_matrices(&self) -> bool {
        let traits = self.traits();
        let is_readable = [F32, F16].contains(&self.kind()) || traits.is_quantized && traits.to_float.is_some();
        let [value, row, head, _] = self.0.nb;
        is_readable
            && self.0.ne[3] == 1
            && !self.shape().contains(&0)
            && value == traits.type_size
            && row.is_multiple_of(value)
            && head.is_multiple_of(value)
    }

    fn traits(&self) -> &'static sys::ggml_type_traits {
        // SAFETY: a tensor's type is an index into this static table.
        unsafe { &*sys::ggml_get_type_traits(self.kind()) }
    }

    /// # Safety
    /// It has its memory, on the host, and nothing writes to that while the result is in use.
    pub unsafe fn matrices(&self) -> Matrices<'_> {
        assert!(self.is_matrices() && !self.0.data.is_null());
        let ([columns, rows, heads], traits) = (self.shape(), self.traits());
        let stride = |axis: usize| self.0.nb[axis] / traits.type_size * traits.blck_size as usize;
        let (row_stride, head_stride) = (stride(1), stride(2));
        let length = (heads - 1) * head_stride + (rows - 1) * row_stride + columns;
        // SAFETY: the length ends at the tensor's last value, and ggml aligns a tensor for its type.
        let values = unsafe {
            match self.kind() {
                F32 => Values::Single(slice::from_raw_parts(self.0.data.cast(), length)),
                F16 => Values::Half(slice::from_raw_parts(self.0.data.cast(), length)),
                _ => Values::Quantised(self),
            }
        };
        Matrices { values, heads, rows, columns, first: 0, head_stride, row_stride }
    }

    /// The whole buffer that it lies in.
    pub fn buffer(&self) -> *mut [u8] {
        assert!(!self.0.buffer.is_null());
        // SAFETY: a buffer lasts longer than its tensors.
        let (base, size) = unsafe {
            (sys::ggml_backend_buffer_get_base(self.0.buffer), sys::ggml_backend_buffer_get_size(self.0.buffer))
        };
        std::ptr::slice_from_raw_parts_mut(base.cast(), size)
    }

    /// Its memory, which may be that of its source too.
    pub fn singles(&self) -> *mut [f32] {
        assert!(self.is_dense());
        self.memory()
    }
}

impl Quantised for Tensor {
    fn expand(&self, first: usize, out: &mut [f32]) {
        let traits = self.traits();
        let (block, to_float) = (traits.blck_size as usize, traits.to_float.expect("checked by is_matrices"));
        assert!(first.is_multiple_of(block) && out.len().is_multiple_of(block));
        // SAFETY: it is reached only through `matrices`, and the blocks are checked to lie in the tensor.
        unsafe {
            assert!((first + out.len()) / block * traits.type_size <= sys::ggml_nbytes(&self.0));
            to_float(self.0.data.byte_add(first / block * traits.type_size), out.as_mut_ptr(), out.len() as i64);
        }
    }
}
