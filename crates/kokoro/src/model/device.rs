//! The operations that the model is made of. A tensor has a row for each frame, and a column for each channel.

use mishear_base::error::Result;

use crate::input::STYLE_WIDTH;

/// The half of a style that steers a layer.
pub const STYLE: usize = STYLE_WIDTH / 2;
/// The width of an attention head.
pub const HEAD: usize = 64;
/// The state of an LSTM in one direction, and its gates in ONNX's order: input, output, forget and cell.
pub const HIDDEN: usize = 256;
pub const GATES: usize = 4 * HIDDEN;

pub trait Device: Sized {
    type Tensor;
    /// An utterance's phonemes.
    type Ids: ?Sized;
    type Convolution;
    type Lstm;

    fn tensor(&self, values: &[f32], columns: usize) -> Result<Self::Tensor>;

    /// `weight` takes an output, an input and a tap. An empty bias is none.
    fn convolution(
        &self,
        shape: Shape,
        weight: impl Fn(usize, usize, usize) -> f32,
        bias: &[f32],
    ) -> Result<Self::Convolution>;

    fn lstm(&self, weights: &LstmWeights) -> Result<Self::Lstm>;

    /// The table's row for each phoneme, with the row of `places` for its place added.
    fn embed(&self, table: &Self::Tensor, ids: &Self::Ids, places: Option<&Self::Tensor>) -> Result<Self::Tensor>;

    /// Each frame has the channels of both. If `right` has one row, every frame gets that.
    fn side_by_side(&self, left: &Self::Tensor, right: &Self::Tensor) -> Result<Self::Tensor>;

    /// Normalises each frame, and then applies a leaky ReLU. `gains` is one row: the gains, and then the shifts.
    fn layer_norm(&self, input: &Self::Tensor, gains: &Self::Tensor, epsilon: f32, slope: f32) -> Result<Self::Tensor>;

    /// Each channel's scale and shift, which normalise it over time and steer it by the style. The weights have a row
    /// for each channel's gain, and then one for each one's shift.
    fn affine(&self, input: &Self::Tensor, style: &Self::Tensor, steering: &[Self::Tensor; 2]) -> Result<Self::Tensor>;

    fn convolve(
        &self,
        convolution: &Self::Convolution,
        input: &Self::Tensor,
        steps: Steps<Self::Tensor>,
    ) -> Result<Self::Tensor>;

    /// A row of `input` has the queries, then the keys, then the values.
    fn attend(&self, input: &Self::Tensor) -> Result<Self::Tensor>;

    /// Forwards and backwards, with the two states side by side.
    fn recur(&self, lstm: &Self::Lstm, input: &Self::Tensor) -> Result<Self::Tensor>;

    /// Applies `affine` and a leaky ReLU. Then doubles the frame rate, by a transposed convolution with a row of three
    /// taps and a bias for each channel.
    fn double_rate(
        &self,
        input: &Self::Tensor,
        affine: &Self::Tensor,
        slope: f32,
        doubler: &[Self::Tensor; 2],
    ) -> Result<Self::Tensor>;

    /// Each row of `raised` is several frames. Half a row is cut from each end, and the rest is added to `input`. It
    /// is mirrored at its start, if that is a frame longer.
    fn add_raised(&self, input: Self::Tensor, raised: &Self::Tensor) -> Result<Self::Tensor>;
}

/// One utterance's way through a part of the model.
pub struct Pass<'a, D: Device> {
    pub device: &'a D,
    /// The half of the voice's style that steers this part.
    pub style: &'a D::Tensor,
}

impl<D: Device> Pass<'_, D> {
    pub fn convolve(&self, convolution: &D::Convolution, input: &D::Tensor) -> Result<D::Tensor> {
        self.device.convolve(convolution, input, Steps::default())
    }
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub inputs: usize,
    pub outputs: usize,
    pub taps: usize,
    pub dilation: usize,
    /// Silent frames at each end of the input.
    pub padding: usize,
    /// Whether it is one of the generator's 48 residual convolutions. They are nine tenths of the model's arithmetic,
    /// and each one's input is normalised.
    pub is_heavy: bool,
}

impl Shape {
    /// Padded to give as many frames as it takes, if its taps are odd.
    pub fn same(inputs: usize, outputs: usize, taps: usize) -> Self {
        Self { inputs, outputs, taps, dilation: 1, padding: taps / 2, is_heavy: false }
    }

    /// The frames that it gives for so many.
    pub fn frames(self, frames: usize) -> usize {
        frames + 2 * self.padding - (self.taps - 1) * self.dilation
    }
}

/// What is done to a convolution's input and then to its result, in this order.
pub struct Steps<'a, Tensor> {
    pub affine: Option<&'a Tensor>,
    /// Those of a Snake activation: `x + sin²(alpha × x) / alpha`.
    pub alpha: Option<&'a Tensor>,
    /// That of a leaky ReLU, which at 1 does nothing.
    pub slope: f32,
    pub gelu: bool,
    /// It is added. If it has half the rate, each of its frames is added to two.
    pub residual: Option<&'a Tensor>,
    pub scale: f32,
    /// It is added too.
    pub total: Option<&'a Tensor>,
}

impl<Tensor> Default for Steps<'_, Tensor> {
    fn default() -> Self {
        Self { affine: None, alpha: None, slope: 1.0, gelu: false, residual: None, scale: 1.0, total: None }
    }
}

/// Each list has the forward direction and then the backward one.
pub struct LstmWeights {
    pub inputs: usize,
    /// A row for each gate.
    pub of_input: Vec<f32>,
    pub of_state: Vec<f32>,
    pub bias: Vec<f32>,
}

impl LstmWeights {
    /// What the inputs give to the gates, for all frames at once.
    pub fn gates<D: Device>(&self, device: &D) -> Result<D::Convolution> {
        let weight = |gate, input, _| self.of_input[gate * self.inputs + input];
        device.convolution(Shape::same(self.inputs, 2 * GATES, 1), weight, &self.bias)
    }
}
