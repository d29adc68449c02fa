//! Where audio is held: in the folder beside a database, in memory, or on its way between machines.

mod bundle;
mod cache;
mod folder;
mod keyed_lock;
mod memory;

pub use bundle::{Courier, Parcel};
pub use cache::{Keeper, Kept};
pub use folder::Shelf;
pub use memory::Recent;
