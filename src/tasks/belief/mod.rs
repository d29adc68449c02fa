//! Observe-to-Believe: where does another person think you are?
//!
//! A wears a camera and microphones, and B is someone else. From A's recording alone, the task is to say where B
//! believes A to be at the end of a clip. [`Clips::observe`] has a vision model describe the clip, [`bearings`] finds
//! B's voice, and [`Clips::solve`] turns that evidence into a belief. [`generate()`] makes scenes whose truth is known.
//!
//! Angles are in degrees: 0 is ahead, and positive is to the right.
//!
//! ```
//! use mishear::belief::{self, Clips, GenerateOptions, Level, Results, SolveOptions, Solver};
//!
//! # let folder = tempfile::tempdir()?;
//! let mut options = GenerateOptions::exact();
//! options.scenes = 16;
//! let clips = Clips::read(belief::generate(&folder, &options)?)?;
//! let beliefs = clips.solve(Solver::Geometry, &SolveOptions::default())?;
//! assert_eq!(Results::new(&clips, &[beliefs], Level::Hard, 0)?.accuracy(0).value, Some(1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod asking;
mod bearing;
mod clips;
mod direction;
mod evidence;
mod generate;
mod key_frames;
mod observe;
mod outputs;
mod pictures;
mod pose;
mod predictions;
mod results;
mod savvy;
mod solve;
mod sounds;
mod sources;
#[cfg(test)]
mod tests;
mod values;

pub use bearing::{Bearing, MicrophoneArray, bearings};
pub use clips::Clips;
pub use direction::Level;
pub use generate::{GenerateOptions, generate};
pub use observe::ObserveOptions;
pub use outputs::Outputs;
pub use pictures::Sampling;
pub use results::Results;
pub use solve::{Prompt, SolveOptions, Solver};
